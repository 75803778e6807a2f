/* Conjugate gradients: solutions, iterates, and each way to fail. */
#include <math.h>
#include <string.h>

#include "support/model.h"

/* A constrained, positive definite system with a known solution, and x = 0. */
typedef struct problem {
    model *op;
    const double *solution;
    const data *b, *x;
    elstar_vector *inverse_diagonal;
    int applications, preconditionings, failing_application;
    int64_t reports, last_reported;
    bool reports_are_sound;
} problem;

static problem problem_on(const grid *cells)
{
    const space *nodes = space_create(cells, (space){.nodes = 4, .components = 2});
    const gather *u = gather_create(nodes, (gather){.constrained = constrain_entries(nodes)});
    problem made = {.op = model_helmholtz(u, shape_gauss(cells, 4, 5)),
                    .solution = test_random_array(u->length),
                    .last_reported = -1,
                    .reports_are_sound = true};
    model_set_context(made.op, 1, 0);
    data *b = data_of_nans(u->layout);
    b->values = reference_apply(made.op, made.solution, CONSTRAINED, NULL);
    assert_ok(elstar_vector_write(b->vector, b->length, b->values));
    made.b = b;
    made.x = data_of_nans(u->layout);
    assert_ok(elstar_vector_fill(made.x->vector, 0));
    return made;
}

static problem problem_create(const char *devices, int batch_count)
{
    return problem_on(grid_create(
        (grid){.runtime = test_runtime(devices), .dimension = 2, .batch_count = batch_count}));
}

static void invert_diagonal(problem *p)
{
    p->inverse_diagonal = data_of_nans(p->op->input->layout)->vector;
    assert_ok(elstar_operator_diagonal(p->op->op, p->inverse_diagonal));
    assert_ok(elstar_vector_invert(p->inverse_diagonal));
}

static elstar_status apply(void *pointer, elstar_vector *x, elstar_vector *y)
{
    problem *p = pointer;
    if (++p->applications == p->failing_application)
        return ELSTAR_ERROR_FILE;
    return elstar_operator_apply(p->op->op, x, y);
}

static elstar_status precondition(void *pointer, elstar_vector *x, elstar_vector *y)
{
    problem *p = pointer;
    p->preconditionings++;
    return elstar_vector_multiply(p->inverse_diagonal, x, y);
}

static void monitor(void *pointer, int64_t iteration, double residual)
{
    problem *p = pointer;
    p->reports++;
    p->reports_are_sound &= iteration > p->last_reported && residual > 0 && residual < 10;
    p->last_reported = iteration;
}

static double dot(int64_t length, const double *a, const double *b)
{
    double sum = 0;
    for (int64_t i = 0; i < length; i++)
        sum += a[i] * b[i];
    return sum;
}

static double true_residual(const problem *p)
{
    const int64_t length = p->b->length;
    double *r = reference_apply(p->op, vector_values(p->x->vector), CONSTRAINED, NULL);
    for (int64_t i = 0; i < length; i++)
        r[i] -= p->b->values[i];
    return sqrt(dot(length, r, r) / dot(length, p->b->values, p->b->values));
}

/* The textbook's iterate number `steps`, from x = 0. */
static double *reference_iterate(const problem *p, bool jacobi, int steps)
{
    const int64_t n = p->b->length;
    const double *diagonal = jacobi ? reference_diagonal(p->op) : NULL;
    double *x = NEW(double, n), *r = NEW(double, n), *z = NEW(double, n), *d = NEW(double, n);
    memcpy(r, p->b->values, (size_t)n * sizeof *r);
    double previous = 1;
    for (int step = 0; step < steps; step++) {
        for (int64_t i = 0; i < n; i++)
            z[i] = diagonal ? r[i] / diagonal[i] : r[i];
        const double current = dot(n, r, z);
        for (int64_t i = 0; i < n; i++)
            d[i] = z[i] + current / previous * d[i];
        const double *q = reference_apply(p->op, d, CONSTRAINED, NULL);
        const double alpha = current / dot(n, d, q);
        for (int64_t i = 0; i < n; i++) {
            x[i] += alpha * d[i];
            r[i] -= alpha * q[i];
        }
        previous = current;
    }
    return x;
}

#define SOLVE(p, result, ...)                                                                      \
    elstar_cg_solve(ELSTAR_OPTIONS(elstar_cg_options, .data = &(p), __VA_ARGS__), (p).b->vector,   \
                    (p).x->vector, result)

#define NO_RESULT ((elstar_cg_result){sizeof(elstar_cg_result), -1, -1})

static void a_solve_reaches_the_tolerance_and_the_solution(void **state)
{
    for (int batches = 1; batches < 100; batches *= 7) {
        problem p = problem_on(setting_grid(*state, batches));
        elstar_cg_result result = NO_RESULT;
        assert_ok(SOLVE(p, &result, .op = p.op->op, .jacobi = true, .tolerance = 1e-12));
        assert_true(result.residual <= 1e-12);
        assert_near(true_residual(&p), result.residual, 1e-14);
        assert_vector(p.x->vector, p.solution, 1e-9);
    }
}

static void single_precision_solves(void **state)
{
    problem p = problem_on(grid_create((grid){.runtime = test_runtime(*state),
                                              .dimension = 2,
                                              .batch_count = 3,
                                              .precision = ELSTAR_SINGLE}));
    assert_ok(SOLVE(p, NULL, .op = p.op->op, .jacobi = true, .tolerance = 1e-5));
    assert_true(true_residual(&p) <= 2e-5);
}

static void iterates_are_the_textbooks_with_each_preconditioner(void **state)
{
    for (int choice = 0; choice < 7; choice++) {
        const bool callback = choice > 3;
        const int kind = choice % 4;
        problem p = problem_create(*state, 3);
        elstar_cg_result result = NO_RESULT;
        invert_diagonal(&p);
        assert_ok(SOLVE(p, &result, .op = callback ? NULL : p.op->op,
                        .apply = callback ? apply : NULL,
                        .inverse_diagonal = kind == 1 ? p.inverse_diagonal : NULL,
                        .precondition = kind == 2 ? precondition : NULL, .jacobi = kind == 3,
                        .tolerance = -1, .max_iterations = 7));
        assert_int_equal(result.iterations, 7);
        assert_int_equal(p.applications >= 7, callback);
        assert_int_equal(p.preconditionings >= 7, kind == 2);
        assert_vector(p.x->vector, reference_iterate(&p, kind > 0, 7), 1e-12);
        assert_close(result.residual, true_residual(&p), 1e-10);
    }
}

static void the_default_tolerance_stops_at_the_first_iterate_below_it(void **state)
{
    problem p = problem_create(*state, 2);
    elstar_cg_result result = NO_RESULT, earlier = NO_RESULT;
    assert_ok(SOLVE(p, &result, .op = p.op->op, .monitor = monitor));
    assert_true(result.residual <= 1e-8);
    assert_close(true_residual(&p), result.residual, 1e-4);
    assert_true(p.reports > 0 && p.reports_are_sound && p.last_reported <= result.iterations);

    assert_ok(elstar_vector_fill(p.x->vector, 0));
    assert_ok(SOLVE(p, &earlier, .op = p.op->op, .tolerance = -1,
                    .max_iterations = result.iterations - 2));
    assert_true(earlier.residual > 1e-8);
}

static void a_solve_starts_from_the_x_given(void **state)
{
    problem p = problem_create(*state, 3);
    elstar_cg_result result = NO_RESULT;
    assert_ok(elstar_vector_write(p.x->vector, p.x->length, test_random_array(p.x->length)));
    assert_ok(SOLVE(p, &result, .op = p.op->op, .tolerance = 1e-12));
    assert_vector(p.x->vector, p.solution, 1e-9);

    assert_ok(elstar_vector_write(p.x->vector, p.x->length, p.solution));
    assert_ok(SOLVE(p, &result, .op = p.op->op));
    assert_int_equal(result.iterations, 0);
    assert_vector(p.x->vector, p.solution, 0);
}

static void a_zero_right_hand_side_gives_zero(void **state)
{
    for (int start = 0; start <= 1; start++) {
        problem p = problem_create(*state, 3);
        elstar_cg_result result = NO_RESULT;
        assert_ok(elstar_vector_fill(p.b->vector, 0));
        assert_ok(elstar_vector_fill(p.x->vector, start));
        assert_ok(SOLVE(p, &result, .op = p.op->op, .jacobi = true));
        assert_near(result.residual, 0, 0);
        assert_vector(p.x->vector, NEW(double, p.x->length), 0);
    }
}

static void vectors_of_another_layout_are_solved_for(void **state)
{
    problem p = problem_create(*state, 3);
    elstar_layout *plain = plain_layout(test_runtime(*state), p.b->length, ELSTAR_DOUBLE);
    const data *b = data_of_nans(plain);
    assert_ok(elstar_vector_copy(p.b->vector, b->vector));
    p.b = b;
    p.x = data_random(plain);
    assert_ok(SOLVE(p, NULL, .op = p.op->op, .jacobi = true, .tolerance = 1e-12));
    assert_vector(p.x->vector, p.solution, 1e-9);
}

static elstar_status scale(void *factors, elstar_vector *x, elstar_vector *y)
{
    return elstar_vector_multiply(factors, x, y);
}

/* With one, the residual becomes exactly 0, which iterations already submitted must survive. */
static void k_eigenvalues_take_k_iterations(void **state)
{
    elstar_layout *layout = plain_layout(test_runtime(*state), 1000, ELSTAR_DOUBLE);
    for (int k = 1; k <= 4; k++) {
        const data *eigenvalues = data_random(layout), *b = data_random(layout);
        const data *x = data_random(layout);
        for (int i = 0; i < 1000; i++) {
            eigenvalues->values[i] = 2 + i % k;
            x->values[i] = b->values[i] / eigenvalues->values[i];
        }
        assert_ok(elstar_vector_write(eigenvalues->vector, 1000, eigenvalues->values));
        assert_ok(elstar_vector_fill(x->vector, 0));
        elstar_cg_result result = NO_RESULT;
        assert_ok(elstar_cg_solve(
            ELSTAR_OPTIONS(elstar_cg_options, .apply = scale, .data = eigenvalues->vector),
            b->vector, x->vector, &result));
        assert_int_equal(result.iterations, k);
        assert_vector(x->vector, x->values, 1e-12);
    }
}

static void running_out_of_iterations_is_reported_with_the_last_iterate(void **state)
{
    problem p = problem_create(*state, 3);
    elstar_cg_result result = NO_RESULT;
    /* Boundary values would be set before the first iteration, which the textbook does not do. */
    assert_ok(elstar_operator_lift(p.op->op, p.x->vector, p.b->vector));
    memcpy(p.b->values, vector_values(p.b->vector), (size_t)p.b->length * sizeof(double));
    assert_fails(SOLVE(p, &result, .op = p.op->op, .max_iterations = 11), ELSTAR_ERROR_CONVERGENCE,
                 "11", "residual");
    assert_int_equal(result.iterations, 11);
    assert_close(result.residual, true_residual(&p), 1e-10);
    assert_vector(p.x->vector, reference_iterate(&p, false, 11), 1e-12);
}

static void a_nan_is_a_breakdown(void **state)
{
    for (int place = 0; place < 4; place++) {
        problem p = problem_create(*state, 3);
        elstar_cg_result result = NO_RESULT;
        invert_diagonal(&p);
        double *values = test_random_array(p.b->length);
        values[123] = NAN;
        elstar_vector *const spoiled[] = {p.b->vector, p.x->vector, p.inverse_diagonal};
        if (place < COUNT(spoiled))
            assert_ok(elstar_vector_write(spoiled[place], p.b->length, values));
        else
            model_set_context(p.op, NAN, 0);
        assert_fails(SOLVE(p, &result, .op = p.op->op, .inverse_diagonal = p.inverse_diagonal),
                     ELSTAR_ERROR_BREAKDOWN, "NaN");
        assert_in_range(result.iterations, 0, 1);
    }
}

static void an_indefinite_operator_is_a_breakdown(void **state)
{
    problem p = problem_create(*state, 3);
    elstar_cg_result result = NO_RESULT;
    model_set_context(p.op, -0.01, 0);
    assert_fails(SOLVE(p, &result, .op = p.op->op), ELSTAR_ERROR_BREAKDOWN, "definite");
    assert_in_range(result.iterations, 0, 20);
}

/* With only a gradient term the constants are in the kernel, and b is not orthogonal to them. */
static void a_problem_without_a_solution_is_not_reported_as_solved(void **state)
{
    const grid *cells = grid_create((grid){.runtime = test_runtime(*state), .dimension = 1});
    const field u = {.mode = ELSTAR_GRADIENT,
                     .gather = gather_nodes(cells, 2, 1),
                     .shape = shape_gauss(cells, 2, 2)};
    problem p = {.op = model_create(cells, FIELDS(u), FIELDS(u)),
                 .b = data_random(u.gather->layout),
                 .x = data_random(u.gather->layout)};
    model_set_context(p.op, 1, 0);
    assert_ok(elstar_vector_fill(p.b->vector, 1));
    const elstar_status status = SOLVE(p, NULL, .op = p.op->op, .max_iterations = 500);
    assert_that(status == ELSTAR_ERROR_BREAKDOWN || status == ELSTAR_ERROR_CONVERGENCE,
                "the status is %d", status);
}

/* y = x plus three times a quarter turn of each pair of entries. */
static elstar_status turn(void *pointer, elstar_vector *x, elstar_vector *y)
{
    const int64_t length = ((const problem *)pointer)->b->length;
    const double *in = vector_values(x);
    double *out = NEW(double, length);
    for (int64_t i = 0; i < length; i++)
        out[i] = in[i] + (i % 2 ? 3 : -3) * in[i ^ 1];
    return elstar_vector_write(y, length, out);
}

static elstar_status stretch(void *pointer, elstar_vector *x, elstar_vector *y)
{
    return elstar_vector_multiply(((const problem *)pointer)->inverse_diagonal, x, y);
}

static void a_map_that_is_not_symmetric_is_named_early(void **state)
{
    elstar_layout *layout = plain_layout(test_runtime(*state), 100, ELSTAR_DOUBLE);
    for (int in_operator = 0; in_operator < 2; in_operator++) {
        const data *factors = data_random(layout);
        problem p = {.b = data_random(layout),
                     .x = data_random(layout),
                     .inverse_diagonal = factors->vector};
        elstar_cg_result result = NO_RESULT;
        assert_ok(elstar_vector_multiply(factors->vector, factors->vector, factors->vector));
        assert_fails(SOLVE(p, &result, .apply = in_operator ? turn : stretch,
                           .precondition = in_operator ? NULL : turn),
                     ELSTAR_ERROR_BREAKDOWN, in_operator ? "operator is" : "preconditioner is",
                     "not symmetric", "GMRES");
        assert_in_range(result.iterations, 0, in_operator ? 0 : 1000);
    }
}

/* The recurrence loses the solution beside such a start, and would never notice. */
static void a_start_that_is_far_off_leaves_no_error(void **state)
{
    problem p = problem_create(*state, 3);
    assert_ok(elstar_vector_axpby(1e14, data_random(p.op->input->layout)->vector, 0, p.x->vector));
    assert_ok(SOLVE(p, NULL, .op = p.op->op, .jacobi = true, .tolerance = 1e-10));
    assert_vector(p.x->vector, p.solution, 1e-7);
}

static void a_callbacks_failure_ends_the_solve(void **state)
{
    problem p = problem_create(*state, 3);
    p.failing_application = 4;
    assert_int_equal(SOLVE(p, NULL, .apply = apply), ELSTAR_ERROR_FILE);
    assert_int_equal(p.applications, 4);
}

static void contradictory_options_are_refused(void **state)
{
    (void)state;
    problem p = problem_create("cpu", 1);
    elstar_operator *op = p.op->op;
    const data *shorter = data_random(plain_layout(test_runtime("cpu"), 41, ELSTAR_DOUBLE));
    const elstar_status refused = ELSTAR_ERROR_ARGUMENT;
    assert_fails(SOLVE(p, NULL, .jacobi = false), refused);
    assert_fails(SOLVE(p, NULL, .op = op, .apply = apply), refused);
    assert_fails(SOLVE(p, NULL, .apply = apply, .jacobi = true), refused);
    assert_fails(SOLVE(p, NULL, .op = op, .jacobi = true, .precondition = precondition), refused);
    assert_fails(SOLVE(p, NULL, .op = op, .inverse_diagonal = shorter->vector), refused, "41");
    assert_fails(SOLVE(p, NULL, .op = op, .max_iterations = -1), refused);
    assert_fails(SOLVE(p, NULL, .op = op, .tolerance = NAN), refused);
    assert_vector(p.x->vector, NEW(double, p.x->length), 0);
    p.x = p.b;
    assert_fails(SOLVE(p, NULL, .op = op), refused);
    p.x = shorter;
    assert_fails(SOLVE(p, NULL, .op = op), refused, "41");
}

int main(void)
{
    TEST_ON_GRAPHS(a_solve_reaches_the_tolerance_and_the_solution);
    TEST_ON_DEVICES(single_precision_solves);
    TEST_ON_DEVICES(iterates_are_the_textbooks_with_each_preconditioner);
    TEST_ON_DEVICES(the_default_tolerance_stops_at_the_first_iterate_below_it);
    TEST_ON_DEVICES(a_solve_starts_from_the_x_given);
    TEST_ON_DEVICES(a_zero_right_hand_side_gives_zero);
    TEST_ON_DEVICES(vectors_of_another_layout_are_solved_for);
    TEST_ON_DEVICES(k_eigenvalues_take_k_iterations);
    TEST_ON_DEVICES(running_out_of_iterations_is_reported_with_the_last_iterate);
    TEST_ON_DEVICES(a_nan_is_a_breakdown);
    TEST_ON_DEVICES(an_indefinite_operator_is_a_breakdown);
    TEST_ON_DEVICES(a_problem_without_a_solution_is_not_reported_as_solved);
    TEST_ON_DEVICES(a_map_that_is_not_symmetric_is_named_early);
    TEST_ON_DEVICES(a_start_that_is_far_off_leaves_no_error);
    TEST_ON_DEVICES(a_callbacks_failure_ends_the_solve);
    TEST(contradictory_options_are_refused);
    return test_run();
}
