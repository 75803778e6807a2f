/* Forms: physics that is written at a point, and the solves and results that follow from it.
 * <elstar.h> includes this header and states the rules that hold for it.
 *
 * A form is the residual F(u; v) = Σ ∫ test_u · v + test_grad_u : ∇v. Each of its terms is a C
 * function that fills those two, which start at 0:
 *
 *     void heat(double u, const double grad_u[3], double source, double test_u[1],
 *               double test_grad_u[3])
 *     {
 *         for (int a = 0; a < 3; a++)
 *             test_grad_u[a] = (1 + u * u) * grad_u[a];
 *         test_u[0] = -source;
 *     }
 *
 * A function takes what it needs, by name and in any order:
 *
 *     x[3], t                          the place and the time
 *     normal[3]                        on a side: its outward unit normal
 *     cell_size                        the edge of a cube as large as the cell
 *     group                            the element's index among the term's `groups`
 *     NAME                             a parameter
 *     NAME[component]                  an unknown or a known field
 *     grad_NAME[component][axis]       its gradient in space; on a side, that of the side's cell
 *     dt_NAME, grad_dt_NAME            an unknown's rate of change, which is 0 in a steady solve
 *     test_NAME, test_grad_NAME        the results, for an unknown
 *
 * A single component needs no index. An extent that counts axes may always be 3: the surplus reads
 * as 0, and is dropped from results. All ranks make each call together, with the same arguments,
 * and one thread at a time may use a form. */
#ifndef ELSTAR_H
#include <elstar.h>
#elif !defined(ELSTAR_FORM_H)
#define ELSTAR_FORM_H

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Stating a problem ----------------------------------------------------------------------- */

typedef struct elstar_form elstar_form;

/** Makes a `source` of the functions between its parentheses. It cannot hold directives. */
#define ELSTAR_SOURCE(...) #__VA_ARGS__

/** Where the Jacobian's kernels get their geometry and coefficients. */
typedef enum elstar_storage {
    ELSTAR_STORAGE_AUTOMATIC = 0, /**< whichever should be faster */
    ELSTAR_STORED,
    ELSTAR_RECOMPUTED
} elstar_storage;

typedef struct elstar_form_options {
    size_t size;
    /** The functions, as in elstar_qfunction_options. The ready-made ones need no source. */
    const char *source;
    const char *source_name;
    int source_line;
    const char *path;
    const char *unknown; /**< the name of the first; "u" by default */
    /** For terms that name none, as in elstar_region_options. By default they make the measure, the
     * masses of straight cells and linear solutions exact. */
    int points, exactness;
    elstar_storage storage;
    /** The functions see all lengths as multiples of this one, which is 1 by default. */
    double length_unit;
} elstar_form_options;

/** The first unknown is a function of `space`. `options` may be NULL. */
elstar_status elstar_form_create(elstar_space *space, const elstar_form_options *options,
                                 elstar_form **form);
void elstar_form_destroy(elstar_form *form);

/** Another unknown, until the form is prepared. Its space is `like` the first one's, and has the
 * same precision. A vector of the form has the entries of each unknown in turn. */
elstar_status elstar_form_add_unknown(elstar_form *form, const char *name, elstar_space *space);

/** A function, and where it holds. */
typedef struct elstar_term {
    size_t size;
    /** One of the source's, or a ready-made one. */
    const char *function;
    /** For results, in place of a function: C expressions between commas, such as "u * x[0], 1".
     * They use the names above, and may call the source's functions. */
    const char *expression;
    /** As in elstar_region_options. */
    bool boundary;
    const char *group;
    const char *const *groups;
    int group_count;
    const char *const *excluded;
    int excluded_count;
    bool repeated; /**< each copy of an element then prefers the parameters of its own group */
    int points, exactness;
} elstar_term;

/** Adds a term to the residual. These functions are ready-made, for an unknown named u:
 *
 *     elstar_mass                test_u = mass u
 *     elstar_capacity            test_u = capacity dt_u
 *     elstar_source              test_u = -source, in cells or on sides
 *     elstar_diffusion           test_grad_u = conductivity grad_u
 *     elstar_advection           test_u = velocity · grad_u
 *     elstar_linear_elasticity   test_grad_u = the stress, from young and poisson_ratio
 *     elstar_neo_hookean         the same for large displacements
 *
 * Other functions may call them. */
elstar_status elstar_form_add(elstar_form *form, const elstar_term *term);

/** Gives a parameter its values on a group of cells, or with NULL wherever no group gives it any.
 * Where groups overlap, the latest holds. Values are data, so they never cause a compilation. */
elstar_status elstar_form_set(elstar_form *form, const char *name, const char *group, int count,
                              const double *values);

/** The same on a group of sides. A side without a value of its own has its cell's. */
elstar_status elstar_form_set_on_sides(elstar_form *form, const char *name, const char *group,
                                       int count, const double *values);

/** Fills a parameter's values at x[3], in double precision and in the mesh's own unit. */
typedef void (*elstar_parameter_function)(void *data, const double *x, double *values);

/** As those two, for values that the host gives at each quadrature point, such as measured ones.
 * They are data too. The form may call `function` from the caller's thread in any later call. */
elstar_status elstar_form_set_function(elstar_form *form, const char *name, bool on_sides,
                                       const char *group, int count,
                                       elstar_parameter_function function, void *data);

/** A known field, on a space as for an unknown. The form keeps the vector, and follows it. */
elstar_status elstar_form_set_field(elstar_form *form, const char *name, elstar_space *space,
                                    elstar_vector *vector);

/** The time is 0 at first. */
elstar_status elstar_form_set_time(elstar_form *form, double time);

/** A Dirichlet condition, until the form is prepared. `group` and `component` are as for
 * elstar_space_constrain(). `expression` gives a value for each component that is held, or one for
 * all, from x, t, parameters and known fields of the unknown's degree. NULL stands for 0, which is
 * also the value of the space's own constraints. Where groups meet, the latest holds, except
 * that a normal component yields to the others. */
elstar_status elstar_form_fix(elstar_form *form, const char *unknown, const char *group,
                              int component, const char *expression);

/** Constrains the spaces, and checks the functions against the names. Each call below does so. */
elstar_status elstar_form_prepare(elstar_form *form);

typedef struct elstar_form_info {
    size_t size;
    elstar_layout *layout; /**< of its vectors; it lives as long as the form */
    int64_t length, total_length;
    int unknown_count;
    double time;
    /** These are proved from the functions, for all values of the parameters. */
    bool linear, symmetric;
    /** The solver of the latest solve's first unknown, or NULL. It lives until the next call. */
    const elstar_solver *solver;
    elstar_storage storage; /**< of the latest Jacobian's first term on cells */
} elstar_form_info;

elstar_status elstar_form_describe(elstar_form *form, elstar_form_info *info);

/** A vector of zeros, for all unknowns. */
elstar_status elstar_form_create_vector(elstar_form *form, elstar_vector **vector);

/** Copy one unknown between a vector of the form and one of that unknown's space. With a single
 * unknown, the form's vectors are its space's already. */
elstar_status elstar_form_extract(elstar_form *form, const char *unknown, elstar_vector *whole,
                                  elstar_vector *part);
elstar_status elstar_form_insert(elstar_form *form, const char *unknown, elstar_vector *part,
                                 elstar_vector *whole);

/* ---- The residual and the Jacobian ----------------------------------------------------------- */

/** Gives the constrained entries of u their Dirichlet values. */
elstar_status elstar_form_impose(elstar_form *form, elstar_vector *u);

/** r = F(u), where a constrained entry is u less its Dirichlet value. NULL stands for zeros, as `u`
 * or as `rate`. If a function calls elstar_require(), it waits, and fails where that is broken. */
elstar_status elstar_form_residual(elstar_form *form, elstar_vector *u, elstar_vector *rate,
                                   elstar_vector *r);

/** ∂F/∂u + shift ∂F/∂rate, for the caller to destroy. Constrained rows and columns are those of
 * the identity, so it is exact for a u that has its Dirichlet values. It is an ordinary operator,
 * and with one unknown it suits elstar_solver_create(). The form's next Jacobian, also in a solve,
 * may be the same operator at the new state. */
elstar_status elstar_form_jacobian(elstar_form *form, elstar_vector *u, elstar_vector *rate,
                                   double shift, elstar_operator **jacobian);

/* ---- Solves ---------------------------------------------------------------------------------- */

typedef struct elstar_solve_options {
    size_t size;
    /** Relative. By default 1e-10, or 1e-5 in single precision. */
    double tolerance;
    /** Of the linear solves, as in elstar_solver_options. */
    elstar_method method;
    const elstar_hierarchy_options *multigrid;
    int64_t max_iterations;
    int max_newton_iterations;
    /** For elstar_form_advance(): a fixed step, or else the error that a step may make. */
    double time_step, time_tolerance;
    /** Called in linear solves and for eigenpairs, at the start and after each iteration. */
    void (*monitor)(void *data, int64_t iteration, double residual);
    /** Likewise for Newton's method in elstar_form_solve(). */
    void (*newton_monitor)(void *data, int64_t iteration, double residual);
    void *data;
} elstar_solve_options;

typedef struct elstar_solve_result {
    size_t size;
    int64_t iterations; /**< of all linear solves, or of the eigenvalue solver */
    int64_t newton_iterations;
    int64_t steps, rejected_steps;
    double residual;      /**< the last, relative */
    elstar_method method; /**< of the last preconditioner */
} elstar_solve_result;

/** Solves F(u) = 0 from the u given, by Newton's method unless the form is linear. The form keeps
 * its preconditioner, and renews it when that pays. `options` and `result` may be NULL. */
elstar_status elstar_form_solve(elstar_form *form, const elstar_solve_options *options,
                                elstar_vector *u, elstar_solve_result *result);

/** Takes u and the form's time to `final_time`, in implicit steps. With error control, steps do
 * not pass over the short pulses of formulas in t, nor over narrow peaks of formulas in u. The
 * results below see the rate of the final state. Until the next steady solve, those that need a
 * rate refuse any other u. */
elstar_status elstar_form_advance(elstar_form *form, const elstar_solve_options *options,
                                  elstar_vector *u, double final_time, elstar_solve_result *result);

/** The lowest λ for which ∂F/∂u v = λ ∂F/∂rate v at u, which may be NULL for zeros. So for
 * vibrations, multiply dt_u by the density, and λ is ω². `vectors` may be NULL. */
elstar_status elstar_form_eigenpairs(elstar_form *form, const elstar_solve_options *options,
                                     elstar_vector *u, int count, double *values,
                                     elstar_vector *const *vectors, elstar_solve_result *result);

/* ---- Results --------------------------------------------------------------------------------- */

/* A quantity is a term with an expression, or with a function that returns a number or fills an
 * array named `result`. `u` may be NULL for zeros. All ranks get all numbers. */

/** Fills values[count] with the quantity's integrals. */
elstar_status elstar_form_integrate(elstar_form *form, const elstar_term *quantity,
                                    elstar_vector *u, int count, double *values);

/** Fills values[point][count] with the quantity at a probe's points. */
elstar_status elstar_form_probe(elstar_form *form, const elstar_term *quantity, elstar_vector *u,
                                elstar_probe *probe, int count, double *values);

/** Sets a vector of a space, which is like an unknown's, to the quantity at its nodes. Where cells
 * disagree, a node gets their mean. Nodes outside the quantity's cells get 0. */
elstar_status elstar_form_interpolate(elstar_form *form, const elstar_term *quantity,
                                      elstar_vector *u, elstar_space *space, elstar_vector *vector);

/** The same by the L2 projection, in which the space's constrained entries are 0. */
elstar_status elstar_form_project(elstar_form *form, const elstar_term *quantity, elstar_vector *u,
                                  elstar_space *space, elstar_vector *vector);

/** Fills values[group][component] with what each support supplies to an unknown: the force on the
 * body, or the heat that flows in. These come from the residual, so they balance the loads to the
 * solver's tolerance. Name all supports in one call, so that they share the nodes at which they
 * meet. A group that is NULL stands for the whole boundary. If rounding keeps the latest steady
 * solution from that balance, as beside a very stiff part, the call corrects it by a solve. */
elstar_status elstar_form_reactions(elstar_form *form, elstar_vector *u, const char *unknown,
                                    int group_count, const char *const *groups, double *values);

/** For a scalar, fills values[group] with what flows out through each group of sides: the terms on
 * those sides, less what the conditions of elstar_form_fix() supply there. These balance the loads
 * as reactions do, but the groups may be any, and may overlap. A group of curves or points has what
 * is supplied at its nodes, unless a fixed side or an earlier group has them too. */
elstar_status elstar_form_fluxes(elstar_form *form, elstar_vector *u, const char *unknown,
                                 int group_count, const char *const *groups, double *values);

#ifdef __cplusplus
}
#endif

#endif
