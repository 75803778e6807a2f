/* The V-cycle, on a square with the degrees 4, 2 and 1. */
#include <malloc.h>
#include <math.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "solver/laplacian.h"

enum { LEVELS = 3, COARSE = LEVELS - 1 };

typedef struct cycle {
    const laplacian *levels[LEVELS];
    elstar_operator *operators[LEVELS];
    elstar_transfer *transfers[COARSE];
    elstar_multigrid *multigrid;
    int applications, coarse_solves;
    elstar_status coarse_status;
} cycle;

/* Levels from `first_single` on have single precision. */
static cycle *levels_create(laplacian finest, int first_single)
{
    cycle *made = NEW(cycle, 1);
    finest.dimension = 2;
    finest.degree = 4;
    finest.precision = first_single == 0 ? ELSTAR_SINGLE : ELSTAR_DOUBLE;
    made->levels[0] = laplacian_create(finest);
    for (int l = 1; l < LEVELS; l++) {
        made->levels[l] = laplacian_like(made->levels[0], finest.degree >> l,
                                         l >= first_single ? ELSTAR_SINGLE : ELSTAR_DOUBLE);
        made->transfers[l - 1] = laplacian_transfer(made->levels[l], made->levels[l - 1]);
    }
    for (int l = 0; l < LEVELS; l++)
        made->operators[l] = made->levels[l]->op;
    return made;
}

static cycle *levels_on(const char *devices, int cells, int batch_count)
{
    return levels_create(
        (laplacian){.runtime = test_runtime(devices), .cells = cells, .batch_count = batch_count},
        LEVELS);
}

#define TRY_CREATE(made, ...)                                                                      \
    elstar_multigrid_create(ELSTAR_OPTIONS(elstar_multigrid_options, .data = (made), __VA_ARGS__), \
                            &(made)->multigrid)

static cycle *complete(cycle *made, int smoother_degree, elstar_apply_callback coarse_solve)
{
    assert_ok(TRY_CREATE(made, .level_count = LEVELS, .operators = made->operators,
                         .transfers = made->transfers, .smoother_degree = smoother_degree,
                         .coarse_solve = coarse_solve));
    DEFER(elstar_multigrid_destroy, made->multigrid);
    return made;
}

static elstar_vector *new_vector(const cycle *c, int level)
{
    return data_of_nans(c->levels[level]->layout)->vector;
}

static elstar_vector *applied(const cycle *c, elstar_vector *b)
{
    elstar_vector *x = new_vector(c, 0);
    assert_ok(elstar_multigrid_apply(c->multigrid, b, x));
    return x;
}

/* The textbook's recursion, from the parts that the other programs here check. */
static elstar_vector *reference_cycle(const cycle *c, int l, elstar_vector *b)
{
    elstar_chebyshev_info info = {.size = sizeof info};
    elstar_chebyshev *smoother = NULL;
    assert_ok(elstar_multigrid_describe_level(c->multigrid, l, &info));
    assert_ok(elstar_chebyshev_create(
        ELSTAR_OPTIONS(elstar_chebyshev_options, .op = c->operators[l], .degree = info.degree,
                       .upper = info.upper, .range = info.upper / info.lower),
        &smoother));
    DEFER(elstar_chebyshev_destroy, smoother);
    elstar_vector *x = new_vector(c, l), *r = new_vector(c, l);
    assert_ok(elstar_chebyshev_apply(smoother, b, x));
    if (l == COARSE)
        return x;
    elstar_vector *coarse = new_vector(c, l + 1);
    assert_ok(elstar_operator_apply(c->operators[l], x, r));
    assert_ok(elstar_vector_axpby(1, b, -1, r));
    assert_ok(elstar_transfer_apply_transpose(c->transfers[l], r, coarse));
    assert_ok(elstar_transfer_apply(c->transfers[l], reference_cycle(c, l + 1, coarse), r));
    assert_ok(elstar_vector_axpby(1, r, 1, x));
    assert_ok(elstar_chebyshev_smooth(smoother, b, x));
    return x;
}

/* On two batches of a CPU, the finest level is large enough for tasks of its own. */
static void the_cycle_is_the_textbooks_on_any_batches(void **state)
{
    const double *values = NULL, *expected = NULL;
    for (int batches = 1; batches <= 42; batches *= batches + 1) {
        const cycle *c = complete(levels_on(*state, 17, batches), 3, NULL);
        const int64_t length = c->levels[0]->length;
        elstar_vector *b = new_vector(c, 0);
        values = values ? values : test_random_array(length);
        assert_ok(elstar_vector_write(b, length, values));
        expected = expected ? expected : vector_values(reference_cycle(c, 0, b));
        for (int again = 0; again < 2; again++)
            assert_vector(applied(c, b), expected, 1e-10);
    }
}

/* The pivots of a symmetric matrix have the signs of its eigenvalues. */
static void the_cycles_matrix_is_symmetric_and_positive_definite(void **state)
{
    for (int floating = 0; floating <= 1; floating++) {
        const laplacian finest = {
            .runtime = test_runtime(*state), .cells = 2, .batch_count = 2, .floating = floating};
        const cycle *c = complete(levels_create(finest, LEVELS), 1 + floating, NULL);
        const int64_t n = c->levels[0]->length;
        elstar_vector *b = new_vector(c, 0);
        double **rows = NEW(double *, n);
        for (int64_t i = 0; i < n; i++) {
            double *unit = NEW(double, n);
            unit[i] = 1;
            assert_ok(elstar_vector_write(b, n, unit));
            rows[i] = vector_values(applied(c, b));
            for (int64_t j = 0; j < i; j++)
                assert_near(rows[i][j], rows[j][i], 1e-12);
        }
        for (int64_t k = 0; k < n; k++) {
            assert_true(rows[k][k] > 1e-3);
            for (int64_t i = k + 1; i < n; i++)
                for (int64_t j = k + 1; j < n; j++)
                    rows[i][j] -= rows[i][k] * rows[k][j] / rows[k][k];
        }
    }
}

static elstar_status precondition(void *pointer, elstar_vector *r, elstar_vector *z)
{
    cycle *c = pointer;
    c->applications++;
    return elstar_multigrid_apply(c->multigrid, r, z);
}

/* Solves in double precision for a random solution. No cycle's result is left unused. */
static void assert_converges(cycle *c)
{
    const laplacian *problem = laplacian_like(c->levels[0], 4, ELSTAR_DOUBLE);
    const data *solution = data_random(problem->layout);
    elstar_vector *b = data_of_nans(problem->layout)->vector;
    elstar_vector *x = data_of_nans(problem->layout)->vector;
    elstar_cg_result result = {.size = sizeof result};
    assert_ok(elstar_operator_apply(problem->op, solution->vector, b));
    assert_ok(elstar_vector_fill(x, 0));
    assert_ok(
        elstar_cg_solve(ELSTAR_OPTIONS(elstar_cg_options, .op = problem->op,
                                       .precondition = precondition, .data = c, .tolerance = 1e-12),
                        b, x, &result));
    assert_in_range(result.iterations, 5, 15);
    assert_int_equal(c->applications, result.iterations);
    assert_vector(x, solution->values, 1e-9);
}

static void few_iterations_suffice_with_any_levels_in_single_precision(void **state)
{
    for (int first_single = 0; first_single <= LEVELS; first_single++) {
        const laplacian finest = {.runtime = test_runtime(*state), .cells = 24, .batch_count = 3};
        assert_converges(complete(levels_create(finest, first_single), 0, NULL));
    }
}

static elstar_status solve_coarse(void *pointer, elstar_vector *b, elstar_vector *x)
{
    cycle *c = pointer;
    c->coarse_solves++;
    if (c->coarse_status != ELSTAR_OK)
        return c->coarse_status;
    assert_ok(elstar_vector_fill(x, 0));
    return elstar_cg_solve(
        ELSTAR_OPTIONS(elstar_cg_options, .op = c->operators[COARSE], .tolerance = 1e-13), b, x,
        NULL);
}

static void the_callers_coarse_solver_may_wait_and_fail(void **state)
{
    cycle *c = complete(levels_on(*state, 8, 2), 0, solve_coarse);
    assert_converges(c);
    assert_int_equal(c->coarse_solves, c->applications);

    elstar_vector *b = data_random(c->levels[0]->layout)->vector;
    const double *expected = vector_values(applied(c, b));
    c->coarse_status = ELSTAR_ERROR_FILE;
    assert_fails(elstar_multigrid_apply(c->multigrid, b, new_vector(c, 0)), ELSTAR_ERROR_FILE,
                 "coarse solver");
    c->coarse_status = ELSTAR_OK;
    assert_vector(applied(c, b), expected, 1e-10);
}

/* An idle device starts early, so that it need not wait for the host to submit the rest. */
static void a_cycle_on_one_device_is_few_tasks(void **state)
{
    for (int batches = 1; batches <= 6; batches += 5) {
        const cycle *c =
            complete(levels_on(strcmp(*state, "cuda") ? "cpu0" : "cuda0", 8, batches), 0, NULL);
        elstar_runtime *runtime = c->levels[0]->runtime;
        elstar_vector *b = data_random(c->levels[0]->layout)->vector, *x = applied(c, b);
        assert_ok(elstar_runtime_wait(runtime));
        const elstar_statistics before = test_statistics(runtime);
        assert_ok(elstar_multigrid_apply(c->multigrid, b, x));
        assert_ok(elstar_runtime_wait(runtime));
        const elstar_statistics after = test_statistics(runtime);
        assert_in_range(
            after.starpu_tasks - before.starpu_tasks, 1,
            (after.fused_tasks + after.vector_tasks - before.fused_tasks - before.vector_tasks) /
                8);
    }
}

static int64_t heap_bytes(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return (int64_t)(heap.uordblks + heap.hblkhd);
}

static void cycles_without_a_wait_hold_little_memory(void **state)
{
    const cycle *c = complete(levels_on(*state, 4, 1), 0, NULL);
    elstar_vector *b = data_random(c->levels[0]->layout)->vector, *x = applied(c, b);
    const double *expected = vector_values(x);
    const int64_t before = heap_bytes();
    if (before == 0)
        test_skip("the sanitizers' heap is not counted");
    for (int i = 0; i < 2000; i++) {
        assert_ok(elstar_multigrid_apply(c->multigrid, b, x));
        if (i % 100 == 99)
            assert_that(heap_bytes() - before < 16 << 20, "%d cycles hold %d MiB", i + 1,
                        (int)((heap_bytes() - before) >> 20));
    }
    assert_vector(x, expected, 1e-12);
}

static atomic_bool gate_is_closed;

/* It fails if the gate stays closed, which only turns a deadlock into a failure. */
static int wait_at_gate(void *context, int n, const double *const *in, double *const *out)
{
    for (int i = 0; i < 20000 && gate_is_closed; i++)
        usleep(1000);
    return atomic_exchange(&gate_is_closed, false) ? 1 : laplacian_function(context, n, in, out);
}

static void a_cycle_is_submitted_before_any_operator_has_run(void **state)
{
    (void)state;
    const laplacian finest = {
        .runtime = test_runtime("cpu"), .cells = 3, .batch_count = 2, .function = wait_at_gate};
    const cycle *c = complete(levels_create(finest, LEVELS), 0, NULL);
    elstar_vector *b = data_random(c->levels[0]->layout)->vector, *x = new_vector(c, 0);
    assert_ok(elstar_runtime_wait(finest.runtime));
    gate_is_closed = true;
    assert_ok(elstar_multigrid_apply(c->multigrid, b, x));
    assert_true(atomic_exchange(&gate_is_closed, false));
    assert_vector(x, vector_values(reference_cycle(c, 0, b)), 1e-12);
}

static void a_failure_on_any_level_reaches_the_result_and_does_not_stay(void **state)
{
    const cycle *c = complete(levels_on(*state, 4, 2), 0, NULL);
    elstar_vector *b = data_random(c->levels[0]->layout)->vector;
    const double *expected = vector_values(applied(c, b));
    for (int l = 0; l < LEVELS; l++) {
        laplacian_scale(c->levels[l], 0);
        assert_fails(elstar_vector_wait(applied(c, b)), ELSTAR_ERROR_QFUNCTION, "diffuse");
        laplacian_scale(c->levels[l], 1);
        assert_vector(applied(c, b), expected, 1e-12);
    }
}

static void levels_that_do_not_fit_are_refused(void **state)
{
    (void)state;
    const elstar_status refused = ELSTAR_ERROR_ARGUMENT;
    cycle *c = complete(levels_on("cpu", 2, 1), 0, NULL);
    elstar_operator *const *ops = c->operators, *const holed[] = {ops[0], NULL};
    elstar_transfer *const *transfers = c->transfers, *const none[] = {NULL};
    elstar_vector *b = data_random(c->levels[0]->layout)->vector;
    elstar_chebyshev_info info = {.size = sizeof info};
    assert_fails(elstar_multigrid_apply(c->multigrid, b, b), refused, "same vector");
    assert_fails(elstar_multigrid_apply(c->multigrid, b, new_vector(c, 1)), refused, "25", "81");
    assert_fails(elstar_multigrid_describe_level(c->multigrid, LEVELS, &info), refused, "level 3");
    assert_fails(TRY_CREATE(c, .operators = ops), refused, "at least one level");
    assert_fails(TRY_CREATE(c, .level_count = 1), refused, "operators");
    assert_fails(TRY_CREATE(c, .level_count = 2, .operators = ops), refused, "transfers");
    assert_fails(TRY_CREATE(c, .level_count = 2, .operators = holed, .transfers = transfers),
                 refused, "level 1", "NULL");
    assert_fails(TRY_CREATE(c, .level_count = 2, .operators = ops, .transfers = none), refused,
                 "level 0", "NULL");
    assert_fails(TRY_CREATE(c, .level_count = 2, .operators = ops, .transfers = transfers + 1),
                 refused, "from a length of 9 to 25", "25 to 81");
    assert_fails(TRY_CREATE(c, .level_count = 1, .operators = ops, .coarse_degree = 3,
                            .coarse_solve = solve_coarse),
                 refused, "at most one");
    assert_fails(TRY_CREATE(c, .level_count = 1, .operators = ops, .coarse_degree = -3), refused,
                 "-3");
    assert_null(c->multigrid);
}

int main(void)
{
    TEST_ON_DEVICES(the_cycle_is_the_textbooks_on_any_batches);
    TEST_ON_DEVICES(the_cycles_matrix_is_symmetric_and_positive_definite);
    TEST_ON_DEVICES(few_iterations_suffice_with_any_levels_in_single_precision);
    TEST_ON_DEVICES(the_callers_coarse_solver_may_wait_and_fail);
    TEST_ON_DEVICES(a_cycle_on_one_device_is_few_tasks);
    TEST_ON_DEVICES(cycles_without_a_wait_hold_little_memory);
    TEST(a_cycle_is_submitted_before_any_operator_has_run);
    TEST_ON_DEVICES(a_failure_on_any_level_reaches_the_result_and_does_not_stay);
    TEST(levels_that_do_not_fit_are_refused);
    return test_run();
}
