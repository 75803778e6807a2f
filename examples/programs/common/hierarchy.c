/* A problem at falling degrees, as a multigrid preconditioner. */
#include "common/hierarchy.h"

#include "common/nodes.h"
#include "common/program.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_LEVELS = 5 }; /* 16, 8, 4, 2, 1 */

typedef struct hierarchy {
    const discretization *problem;
    elstar_precision precision;
    bool affine_and_constant; /**< so that the fewest points are exact */
    int count;
    quadrature rule; /**< of the latest level */
    elstar_space *spaces[MOST_LEVELS];
    elstar_operator *operators[MOST_LEVELS];
    elstar_transfer *transfers[MOST_LEVELS];
} hierarchy;

static double energy(elstar_operator *op, const elstar_space *space, elstar_vector *x)
{
    double product = 0;
    elstar_vector *y = nodes_create_vector(space);
    check(elstar_operator_apply(op, x, y));
    check(elstar_vector_dot(x, y, &product));
    elstar_vector_destroy(y);
    return product;
}

/* Random signs, scaled so that the operator gives each entry the same energy. */
static elstar_vector *create_probe(elstar_operator *op, const elstar_space *space)
{
    const int64_t length = nodes_describe(space).length;
    elstar_vector *x = nodes_create_vector(space);
    check(elstar_operator_diagonal(op, x));
    double *values = nodes_read(x);
    unsigned short seed[3] = {0};
    for (int64_t i = 0; i < length; i++)
        values[i] = (jrand48(seed) < 0 ? -1 : 1) / sqrt(values[i]);
    check(elstar_vector_write(x, length, values));
    free(values);
    return x;
}

/* Few points may miss a coefficient's jump or peak. The level is then too soft, and its corrections
 * overshoot by the contrast. They may also meet a coefficient's pole, which gives a NaN here. */
static bool is_stiff_enough(const hierarchy *levels, int l)
{
    const double tolerated = 1.25;
    elstar_vector *x = create_probe(levels->operators[l], levels->spaces[l]);
    elstar_vector *finer = nodes_create_vector(levels->spaces[l - 1]);
    check(elstar_transfer_apply(levels->transfers[l - 1], x, finer));
    const bool enough = energy(levels->operators[l - 1], levels->spaces[l - 1], finer) <=
                        tolerated * energy(levels->operators[l], levels->spaces[l], x);
    elstar_vector_destroy(finer);
    elstar_vector_destroy(x);
    return enough;
}

/* With the fewest points that keep it regular, or else with those of the level before. */
static void add_level(hierarchy *levels, int degree)
{
    const discretization *problem = levels->problem;
    const int l = levels->count++;
    check(
        elstar_space_create(problem->runtime, problem->mesh,
                            ELSTAR_OPTIONS(elstar_space_options, .degree = degree,
                                           .components = nodes_describe(problem->space).components,
                                           .kind = nodes_describe(problem->space).kind,
                                           .precision = levels->precision, .like = problem->space),
                            &levels->spaces[l]));
    elstar_space *space = levels->spaces[l];
    problem->constrain(problem->data, space);
    if (l > 0) {
        check(elstar_transfer_create_between(space, levels->spaces[l - 1],
                                             &levels->transfers[l - 1]));
        levels->operators[l] =
            problem->create_operator(problem->data, space, quadrature_least(degree));
        if (levels->affine_and_constant || is_stiff_enough(levels, l)) {
            levels->rule = quadrature_least(degree);
            return;
        }
        elstar_operator_destroy(levels->operators[l]);
    }
    levels->operators[l] = problem->create_operator(problem->data, space, levels->rule);
}

elstar_multigrid *hierarchy_create(const discretization *problem, elstar_precision precision,
                                   int smoother_degree, int *level_count)
{
    const elstar_space_info finest = nodes_describe(problem->space);
    elstar_mesh_info mesh = {.size = sizeof mesh};
    elstar_layout_info layout = {.size = sizeof layout};
    check(elstar_mesh_describe(problem->mesh, &mesh));
    check(elstar_layout_describe(finest.layout, &layout));
    const int borrowed = precision == layout.precision;
    hierarchy levels = {.problem = problem,
                        .precision = precision,
                        .affine_and_constant = mesh.affine && !problem->varies,
                        .count = borrowed,
                        .rule = problem->rule,
                        .spaces = {problem->space},
                        .operators = {problem->op}};
    if (!borrowed)
        add_level(&levels, finest.degree);
    /* On a single periodic cell, degree 1 may have only the constants, for an operator of zero. */
    const int lowest = mesh.periodic && nodes_cubes(&mesh) <= 1 ? 2 : 1;
    for (int degree = finest.degree; degree > lowest;) {
        degree = (degree + 1) / 2;
        add_level(&levels, degree);
    }

    elstar_multigrid *multigrid = NULL;
    check(elstar_multigrid_create(
        ELSTAR_OPTIONS(elstar_multigrid_options, .level_count = levels.count,
                       .operators = levels.operators, .transfers = levels.transfers,
                       .smoother_degree = smoother_degree),
        &multigrid));
    for (int l = 0; l < levels.count; l++)
        elstar_transfer_destroy(levels.transfers[l]);
    for (int l = borrowed; l < levels.count; l++) {
        elstar_operator_destroy(levels.operators[l]);
        elstar_space_destroy(levels.spaces[l]);
    }
    *level_count = levels.count;
    return multigrid;
}
