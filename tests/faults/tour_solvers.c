/* The tour of the summed matrix and of the solvers, on a small operator of degree 2. */
#include "faults/tour.h"

/* b is the operator's image of ones. */
typedef struct equation {
    elstar_operator *op;
    elstar_space *space;
    elstar_vector *b, *x;
    double length;
} equation;

static void visit_rows(const equation *given)
{
    elstar_csr *matrix = NULL;
    elstar_csr_info info = {.size = sizeof info};
    double sum = 0;
    CALL(elstar_operator_assemble, NEEDED(given->op), POSITIVE(4), NEEDED(&matrix));
    KEEP(elstar_csr_destroy, matrix);
    CALL(elstar_csr_describe, NEEDED(matrix), SIZED(&info));
    for (int64_t e = 0; e < info.entry_count; e++)
        sum += info.values[e];
    assert_sum(given->b, sum);
}

static void visit_inverses(const equation *given)
{
    elstar_multigrid *algebraic = NULL;
    elstar_map *factor = NULL, *lu = NULL;
    CALL(elstar_multigrid_create_algebraic, NEEDED(given->op),
         OPTIONAL(ELSTAR_OPTIONS(elstar_algebraic_options, .mode_count = NOT_NEGATIVE(0))),
         NEEDED(&algebraic));
    KEEP(elstar_multigrid_destroy, algebraic);
    CALL(elstar_multigrid_renew, NEEDED(algebraic));
    CALL(elstar_multigrid_apply, algebraic, given->b, given->x);
    assert_sum(given->x, given->length);
    if (!HAS_CHOLMOD)
        return;
    CALL(elstar_map_from_factor, NEEDED(given->op), NEEDED(&factor));
    tour_keep_map(factor);
    FILL(given->x, 0);
    CALL(elstar_map_apply, factor, given->b, given->x);
    assert_sum(given->x, given->length);
    CALL(elstar_map_from_lu, NEEDED(given->op), NEEDED(&lu));
    tour_keep_map(lu);
    FILL(given->x, 0);
    CALL(elstar_map_apply, lu, given->b, given->x);
    assert_sum(given->x, given->length);
}

/* The attempts take the square of a call's allocations, and Schwarz's smoother has many. */
static void visit_hierarchy(const equation *given)
{
    const int smoother = test_all_requested() ? ELSTAR_SMOOTHER_SCHWARZ : ELSTAR_SMOOTHER_JACOBI;
    elstar_multigrid *multigrid = NULL;
    elstar_multigrid_info info = {.size = sizeof info};
    CALL(elstar_multigrid_create_for, NEEDED(given->op), NEEDED(given->space),
         OPTIONAL(ELSTAR_OPTIONS(elstar_hierarchy_options, .smoother = NOT_NEGATIVE(smoother),
                                 .smoother_degree = NOT_NEGATIVE(1))),
         NEEDED(&multigrid));
    KEEP(elstar_multigrid_destroy, multigrid);
    CALL(elstar_multigrid_describe, NEEDED(multigrid), SIZED(&info));
    assert_true((int)info.smoother == smoother && info.smoother_degree == 1);
}

static void visit_solver(const equation *given)
{
    elstar_solver *solver = NULL;
    elstar_solver_info info = {.size = sizeof info};
    elstar_cg_result result = {.size = sizeof result};
    CALL(elstar_solver_create, NEEDED(given->op), NEEDED(given->space),
         OPTIONAL(ELSTAR_OPTIONS(elstar_solver_options, .tolerance = 1e-12,
                                 .max_iterations = NOT_NEGATIVE(50))),
         NEEDED(&solver));
    KEEP(elstar_solver_destroy, solver);
    CALL(elstar_solver_renew, NEEDED(solver));
    CALL_AFTER(FILL(given->x, 0), elstar_solver_solve, NEEDED(solver), NEEDED(given->b),
               NEEDED(given->x), OPTIONAL(&result));
    assert_sum(given->x, given->length);
    CALL(elstar_solver_describe, NEEDED(solver), SIZED(&info));
    assert_int_equal(info.method, HAS_CHOLMOD ? ELSTAR_METHOD_DIRECT : ELSTAR_METHOD_MULTIGRID);
}

void tour_solvers(elstar_operator *op, elstar_space *space, elstar_layout *layout)
{
    equation given = {op, space, tour_vector(layout, 0), tour_vector(layout, 1)};
    given.length = tour_sum(given.x);
    assert_ok(elstar_operator_apply(op, given.x, given.b));
    visit_rows(&given);
    visit_inverses(&given);
    visit_hierarchy(&given);
    visit_solver(&given);
}
