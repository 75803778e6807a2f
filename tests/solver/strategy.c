/* The solver that chooses its own method. tests/ranks/multigrid.c also runs these cases on several
 * ranks. */
#include <math.h>
#include <stdio.h>

#include "solver/sheet.h"

static elstar_solver *create(const sheet *given, elstar_solver_options options)
{
    elstar_solver *solver = NULL;
    options.size = sizeof options;
    assert_ok(elstar_solver_create(given->op, given->space, &options, &solver));
    DEFER(elstar_solver_destroy, solver);
    return solver;
}

#define SOLVER(given, ...) create(given, (elstar_solver_options){.tolerance = 1e-10, __VA_ARGS__})

static elstar_solver_info describe(const elstar_solver *solver)
{
    elstar_solver_info info = {.size = sizeof info};
    assert_ok(elstar_solver_describe(solver, &info));
    assert_int_equal(info.multigrid != NULL, info.method == ELSTAR_METHOD_MULTIGRID);
    return info;
}

static int64_t solve(const sheet *given, elstar_solver *solver)
{
    const task solved = sheet_task(given);
    elstar_cg_result result = {.size = sizeof result};
    assert_ok(elstar_solver_solve(solver, solved.b, solved.x, &result));
    printf("# %d iterations, %d switches\n", (int)result.iterations, describe(solver).switches);
    assert_near(result.residual, 0, 1e-10);
    assert_solved(solved, 1e-6);
    return result.iterations;
}

static void each_method_that_is_named_is_used(void **state)
{
    static const int fewest[] = {0, 40, 4, 1}, most[] = {0, 200, 15, 2};
    const sheet *given = SHEET(.cells = 6, .degree = 4);
    const elstar_method last = HAS_CHOLMOD ? ELSTAR_METHOD_DIRECT : ELSTAR_METHOD_MULTIGRID;
    for (elstar_method method = ELSTAR_METHOD_JACOBI; method <= last; method++) {
        elstar_solver *solver = SOLVER(given, .method = method);
        assert_in_range(solve(given, solver), fewest[method], most[method]);
        assert_true(describe(solver).method == method && describe(solver).switches == 0);
    }
}

static void only_a_small_problem_of_a_higher_degree_is_factored_at_once(void **state)
{
    assert_int_equal(describe(SOLVER(SHEET(.cells = 6, .degree = 2))).method,
                     HAS_CHOLMOD ? ELSTAR_METHOD_DIRECT : ELSTAR_METHOD_MULTIGRID);
    assert_int_equal(describe(SOLVER(SHEET(.cells = 6, .degree = 1))).method,
                     ELSTAR_METHOD_MULTIGRID);
    assert_int_equal(describe(SOLVER(SHEET(.cells = 90, .degree = 4))).method,
                     ELSTAR_METHOD_MULTIGRID);
}

struct log {
    int calls;
    int64_t latest;
};

static void note(void *data, int64_t iteration, double residual)
{
    struct log *log = data;
    assert_true(residual >= 0 && (log->calls == 0 || iteration > log->latest));
    log->calls++;
    log->latest = iteration;
}

/* It has many fields of little energy besides the rigid ones, and aggregates miss them. */
static const sheet *rubber(void **state)
{
    return SHEET(.cells = 20, .degree = 1, .elastic = true, .support = HELD_LEFT,
                 .shape = ELSTAR_SIMPLEX, .prelude = "#define LAMBDA 10000");
}

static void a_slow_solve_moves_to_a_factor_and_keeps_it(void **state)
{
    NEEDS_CHOLMOD();
    const sheet *given = rubber(state);
    struct log log = {0};
    elstar_solver *solver = SOLVER(given, .monitor = note, .data = &log);
    assert_int_equal(describe(solver).method, ELSTAR_METHOD_MULTIGRID);
    const int64_t iterations = solve(given, solver);
    assert_in_range(iterations, 11, 45);
    assert_in_range(log.latest, iterations - 3, iterations);
    assert_true(describe(solver).method == ELSTAR_METHOD_DIRECT && describe(solver).switches == 1);
    log.calls = 0;
    assert_in_range(solve(given, solver), 1, 4);
    assert_int_equal(describe(solver).switches, 1);
}

static void multigrid_that_is_named_strengthens_itself(void **state)
{
    NEEDS_CHOLMOD();
    const sheet *given = rubber(state);
    elstar_solver *solver = SOLVER(given, .method = ELSTAR_METHOD_MULTIGRID);
    assert_in_range(solve(given, solver), 11, 60);
    assert_int_equal(describe(solver).method, ELSTAR_METHOD_MULTIGRID);
    assert_true(multigrid_info(describe(solver).multigrid).direct);
}

/* Some of the limits come before the switch, and some after. */
static void the_limit_counts_the_iterations_of_all_methods(void **state)
{
    const sheet *given = rubber(state);
    for (int64_t limit = 9; limit <= 17; limit += 2) {
        const task solved = sheet_task(given);
        elstar_cg_result result = {.size = sizeof result};
        const elstar_status status = elstar_solver_solve(SOLVER(given, .max_iterations = limit),
                                                         solved.b, solved.x, &result);
        if (status == ELSTAR_OK) {
            assert_in_range(result.iterations, 11, limit);
            assert_solved(solved, 1e-6);
        } else {
            assert_fails(status, ELSTAR_ERROR_CONVERGENCE,
                         test_format("%d iterations", (int)limit));
            assert_int_equal(result.iterations, limit);
        }
    }
}

static void a_negative_tolerance_runs_all_iterations_with_one_method(void **state)
{
    const sheet *given = rubber(state);
    const task solved = sheet_task(given);
    elstar_cg_result result = {.size = sizeof result};
    elstar_solver *solver =
        create(given, (elstar_solver_options){.tolerance = -1, .max_iterations = 25});
    assert_ok(elstar_solver_solve(solver, solved.b, solved.x, &result));
    assert_int_equal(result.iterations, 25);
    assert_int_equal(describe(solver).switches, 0);
}

static void a_changed_operator_is_solved_with_or_without_renewal(void **state)
{
    const sheet *given = SHEET(.cells = 5, .degree = 2, .coefficient = BY_FIELD);
    double *values = NEW(double, given->length);
    for (int64_t node = 0; node < given->length; node++)
        values[node] = exp(4 * given->coordinates[2 * node]);
    for (elstar_method method = 0; method <= ELSTAR_METHOD_MULTIGRID; method++) {
        sheet_set_coefficient(given, 1);
        elstar_solver *solver = SOLVER(given, .method = method);
        const int64_t before = solve(given, solver);
        assert_ok(elstar_vector_write(given->passive, given->length, values));
        solve(given, solver);
        assert_int_equal(describe(solver).switches, 0);
        assert_ok(elstar_solver_renew(solver));
        assert_in_range(solve(given, solver), 1, 2 * before);
    }
}

#define CREATE(...)                                                                                \
    elstar_solver_create(given->op, given->space,                                                  \
                         ELSTAR_OPTIONS(elstar_solver_options, __VA_ARGS__), &made)

static void bad_operators_and_options_are_refused(void **state)
{
    const elstar_status refused = ELSTAR_ERROR_ARGUMENT;
    const sheet *given = SHEET(.cells = 5, .degree = 2, .coefficient = BY_CONTEXT);
    elstar_solver *made = NULL;
    assert_fails(
        elstar_solver_create(SHEET(.cells = 5, .degree = 2)->op, given->space, NULL, &made),
        refused, "the space that is given");
    assert_fails(CREATE(.method = 4), refused, "method 4");
    assert_fails(CREATE(.tolerance = NAN), refused, "tolerance");
    assert_fails(CREATE(.max_iterations = -1), refused, "max_iterations");
    assert_fails(CREATE(.multigrid = ELSTAR_OPTIONS(elstar_hierarchy_options, .smoother = 3)),
                 refused, "smoother");
    if (!HAS_CHOLMOD)
        assert_fails(CREATE(.method = ELSTAR_METHOD_DIRECT), refused, "CHOLMOD");
    sheet_set_coefficient(given, -1);
    assert_fails(CREATE(.method = ELSTAR_METHOD_AUTOMATIC), ELSTAR_ERROR_BREAKDOWN, "positive");
    assert_fails(CREATE(.method = ELSTAR_METHOD_MULTIGRID), ELSTAR_ERROR_BREAKDOWN, "positive");
    assert_null(made);
}

int main(void)
{
    TEST_ON_DEVICES(each_method_that_is_named_is_used);
    TEST_WITH(only_a_small_problem_of_a_higher_degree_is_factored_at_once, "cpu");
    TEST_ON_DEVICES(a_slow_solve_moves_to_a_factor_and_keeps_it);
    TEST_ON_DEVICES(multigrid_that_is_named_strengthens_itself);
    TEST_ON_DEVICES(the_limit_counts_the_iterations_of_all_methods);
    TEST_ON_DEVICES(a_negative_tolerance_runs_all_iterations_with_one_method);
    TEST_ON_DEVICES(a_changed_operator_is_solved_with_or_without_renewal);
    TEST_WITH(bad_operators_and_options_are_refused, "cpu");
    return test_run();
}
