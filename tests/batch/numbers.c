/* Numbers on the devices, and the sums and updates that use them. */
#include <math.h>

#include "solver/laplacian.h"

static elstar_number *number(elstar_runtime *runtime, double value)
{
    elstar_number *made = NULL;
    assert_ok(elstar_number_create(runtime, value, &made));
    DEFER(elstar_number_destroy, made);
    return made;
}

static double value_of(elstar_number *given)
{
    double value = NAN;
    assert_ok(elstar_number_read(given, &value));
    return value;
}

static const space *nodes_on(const char *devices, int batch_count, elstar_precision precision)
{
    return space_create(grid_create((grid){.runtime = test_runtime(devices),
                                           .dimension = 2,
                                           .extent = {9, 8},
                                           .batch_count = batch_count,
                                           .precision = precision}),
                        (space){.nodes = 3, .components = 2});
}

static void arithmetic_is_that_of_doubles(void **state)
{
    static const struct {
        elstar_arithmetic operation;
        double a, b, result;
    } cases[] = {{ELSTAR_ADD, 0.1, 0.2, 0.1 + 0.2},
                 {ELSTAR_SUBTRACT, 1, 3, -2},
                 {ELSTAR_MULTIPLY, 1e150, -3, -3 * 1e150},
                 {ELSTAR_DIVIDE, 1, 3, 1.0 / 3},
                 {ELSTAR_DIVIDE, 0, 0, 0},
                 {ELSTAR_DIVIDE, -1, 0, -INFINITY},
                 {ELSTAR_ROOT, 2, 0, M_SQRT2},
                 {ELSTAR_COPY, -7, 0, -7}};
    elstar_runtime *runtime = test_runtime(*state);
    elstar_number *a = number(runtime, 5), *b = number(runtime, 6);
    assert_true(value_of(a) == 5);
    for (int i = 0; i < COUNT(cases); i++) {
        assert_ok(elstar_number_write(a, cases[i].a));
        assert_ok(elstar_number_write(b, cases[i].b));
        elstar_number *result = i % 2 ? a : b;
        assert_ok(elstar_number_compute(cases[i].operation, a,
                                        cases[i].operation < ELSTAR_ROOT ? b : NULL, result));
        assert_that(value_of(result) == cases[i].result, "case %d gives %g", i, value_of(result));
    }
}

/* There are more sums than a part has words, and more batches than a kernel has terms. */
static void many_sums_are_taken_at_once(void **state)
{
    enum { SUMS = 35 };
    for (int batches = 1; batches <= 70; batches += 69) {
        const space *nodes = nodes_on(*state, batches, ELSTAR_DOUBLE);
        elstar_runtime *runtime = nodes->cells->runtime;
        const data *y = data_random(plain_layout(runtime, nodes->length, ELSTAR_SINGLE));
        elstar_vector *xs[SUMS], *ys[SUMS];
        elstar_number *sums[SUMS];
        double expected[SUMS] = {0};
        for (int i = 0; i < SUMS; i++) {
            const data *x = data_random(nodes->layout);
            xs[i] = x->vector;
            ys[i] = y->vector;
            sums[i] = number(runtime, NAN);
            for (int64_t j = 0; j < nodes->length; j++)
                expected[i] += x->values[j] * y->values[j];
        }
        assert_ok(elstar_vector_dots(SUMS, xs, ys, sums));
        for (int i = 0; i < SUMS; i++)
            assert_near(value_of(sums[i]), expected[i], 1e-11);
    }
}

static void each_sum_keeps_the_precision_of_its_own_vectors(void **state)
{
    const space *coarse = nodes_on(*state, 3, ELSTAR_SINGLE),
                *fine = nodes_on(*state, 3, ELSTAR_DOUBLE);
    elstar_runtime *runtime = fine->cells->runtime;
    elstar_vector *x[] = {data_of_nans(coarse->layout)->vector, data_of_nans(fine->layout)->vector};
    elstar_number *sums[] = {number(runtime, 0), number(runtime, 0)};
    assert_ok(elstar_vector_fill(x[0], 2));
    assert_ok(elstar_vector_fill(x[1], 0x1p-200));
    assert_ok(elstar_vector_dots(2, x, x, sums));
    assert_true(value_of(sums[0]) == 4.0 * fine->length);
    assert_true(value_of(sums[1]) == 0x1p-400 * fine->length);
}

static void an_update_takes_its_factors_as_they_were_when_it_was_called(void **state)
{
    for (elstar_precision precision = ELSTAR_DOUBLE; precision <= ELSTAR_SINGLE; precision++) {
        const space *nodes = nodes_on(*state, 11, precision);
        elstar_runtime *runtime = nodes->cells->runtime;
        elstar_number *three = number(runtime, 3), *four = number(runtime, 4),
                      *zero = number(runtime, 0);
        const data *x = data_random(nodes->layout), *y = data_of_nans(nodes->layout);
        const elstar_factor one = {.constant = 1};
        assert_ok(elstar_vector_update((elstar_factor){2, three, four}, x->vector,
                                       (elstar_factor){0, three}, y->vector));
        assert_ok(elstar_vector_update((elstar_factor){1, NULL, four}, x->vector,
                                       (elstar_factor){-1, three}, y->vector));
        assert_ok(elstar_vector_update((elstar_factor){5, zero, zero}, x->vector, one, y->vector));
        assert_ok(elstar_number_write(three, NAN));
        for (int64_t i = 0; i < nodes->length; i++)
            y->values[i] = (0.25 - 3 * 1.5) * x->values[i];
        assert_vector(y->vector, y->values, tolerance_of(precision));
    }
}

static void a_failure_travels_through_a_number_and_does_not_stay(void **state)
{
    const laplacian *op = laplacian_create((laplacian){.runtime = test_runtime(*state),
                                                       .dimension = 2,
                                                       .degree = 2,
                                                       .cells = 3,
                                                       .batch_count = 2});
    elstar_vector *x = data_random(op->layout)->vector, *y = data_of_nans(op->layout)->vector;
    elstar_number *sum = number(op->runtime, 0), *root = number(op->runtime, 0);
    double value = 0;
    laplacian_scale(op, 0);
    assert_ok(elstar_operator_apply(op->op, x, y));
    assert_ok(elstar_vector_dots(1, &y, &y, &sum));
    assert_ok(elstar_number_compute(ELSTAR_ROOT, sum, NULL, root));
    assert_ok(elstar_vector_update((elstar_factor){1, root}, x, (elstar_factor){0}, y));
    elstar_number *foreign =
        number(test_new_runtime(ELSTAR_OPTIONS(elstar_runtime_options, .devices = "cpu")), 1);
    assert_fails(elstar_vector_dots(2, (elstar_vector *[]){x, x}, (elstar_vector *[]){x, x},
                                    (elstar_number *[]){root, foreign}),
                 ELSTAR_ERROR_ARGUMENT);
    assert_fails(elstar_number_read(root, &value), ELSTAR_ERROR_QFUNCTION);
    assert_fails(elstar_vector_wait(y), ELSTAR_ERROR_QFUNCTION);
    assert_ok(elstar_vector_dots(1, &x, &x, &sum));
    assert_true(value_of(sum) > 0);
}

static void wrong_arguments_are_refused(void **state)
{
    (void)state;
    const elstar_status refused = ELSTAR_ERROR_ARGUMENT;
    elstar_runtime *runtime = test_runtime("cpu");
    elstar_number *a = number(runtime, 1), *none = NULL;
    elstar_number *foreign =
        number(test_new_runtime(ELSTAR_OPTIONS(elstar_runtime_options, .devices = "cpu")), 1);
    elstar_vector *x = data_random(plain_layout(runtime, 5, ELSTAR_DOUBLE))->vector;
    elstar_vector *longer = data_random(plain_layout(runtime, 6, ELSTAR_DOUBLE))->vector;
    assert_fails(elstar_number_compute(ELSTAR_ADD, a, NULL, a), refused, "takes two");
    assert_fails(elstar_number_compute(ELSTAR_ROOT, a, a, a), refused, "takes one");
    assert_fails(elstar_number_compute(ELSTAR_COPY + 1, a, NULL, a), refused, "no operation");
    assert_fails(elstar_number_compute(ELSTAR_ADD, a, foreign, a), refused, "another runtime");
    assert_fails(elstar_vector_dots(-1, &x, &x, &a), refused, "negative");
    assert_fails(elstar_vector_dots(1, &x, &x, &none), refused, "results[0]");
    assert_fails(elstar_vector_dots(1, &x, &x, &foreign), refused, "another runtime");
    assert_fails(elstar_vector_dots(1, &x, &longer, &a), refused, "6", "5");
    assert_fails(elstar_vector_update((elstar_factor){1, foreign}, x, (elstar_factor){0}, x),
                 refused, "another runtime");
    assert_true(value_of(a) == 1 && value_of(foreign) == 1);
}

int main(void)
{
    TEST_ON_DEVICES(arithmetic_is_that_of_doubles);
    TEST_ON_DEVICES(many_sums_are_taken_at_once);
    TEST_ON_DEVICES(each_sum_keeps_the_precision_of_its_own_vectors);
    TEST_ON_DEVICES(an_update_takes_its_factors_as_they_were_when_it_was_called);
    TEST_ON_DEVICES(a_failure_travels_through_a_number_and_does_not_stay);
    TEST(wrong_arguments_are_refused);
    return test_run();
}
