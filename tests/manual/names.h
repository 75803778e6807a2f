/* The names that the manual's code uses without declaring them. code.sh includes this file in the
 * function around a block, with PAGE_name defined. A block may declare any of them again. */
elstar_runtime *runtime;
elstar_mesh *mesh;
elstar_space *space;
elstar_region *region;
elstar_partition *partition;
elstar_layout *layout;
elstar_operator *op;
elstar_vector *u, *b;

#ifdef PAGE_embedding
double *x, *y;
elstar_vector *input, *output;
#else
elstar_vector *x, *y;
#endif

#if defined(PAGE_assembly)
elstar_vector *blocks[3], *values;
int64_t *rows, *columns;
double *array;
#elif defined(PAGE_dg)
elstar_qfunction *two_point_flux, *riemann_flux, *speed, *densities;
elstar_dg *dg;
const double *start;
elstar_clock clock;
elstar_dg_measurements asked;
double integrals[3];
#elif defined(PAGE_elements)
elstar_basis *basis;
elstar_points *points;
elstar_restriction *nodes, *at_points;
elstar_qfunction *copy;
elstar_operator *sample;
elstar_vector *samples;
int64_t count, *cells;
const double *reference_coordinates;
#elif defined(PAGE_forms)
elstar_form *form;
elstar_probe *probe;
elstar_space *pressure;
#elif defined(PAGE_geometry)
elstar_partition *cells;
int64_t cell_count;
const double *coordinates;
#elif defined(PAGE_spaces)
elstar_operator *laplacian(elstar_region *block);
#elif defined(PAGE_multigrid)
elstar_operator *operators[3];
elstar_transfer *transfers[2];
elstar_multigrid *multigrid;
#elif defined(PAGE_operators)
elstar_qfunction *volume, *mass;
elstar_operator *setup;
elstar_region *cells;
#elif defined(PAGE_solvers)
elstar_operator *stiffness, *mass;
elstar_multigrid *multigrid;
elstar_vector *r, *q, *boundary_values;
__typeof__((elstar_newton_options){0}.residual) find_residual;
__typeof__((elstar_newton_options){0}.solve) solve_jacobian;
__typeof__((elstar_stepper_options){0}.residual) find_imbalance;
__typeof__((elstar_stepper_options){0}.solve) solve_shifted;
#elif defined(PAGE_ranks)
int argc;
char **argv;
#endif
