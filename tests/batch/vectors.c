/* Updates, reductions, conversions and borrowed arrays, on every kind of layout. */
#include <math.h>

#include "support/model.h"

/* Layouts of one length and precision, which all store their entries differently. */
typedef struct family {
    elstar_runtime *runtime;
    elstar_precision precision;
    double tolerance;
    int64_t length;
    elstar_layout *layouts[6];
} family;

typedef struct place {
    const char *devices;
    elstar_precision precision;
} place;

static family family_at(const place *where)
{
    family made = {.runtime = test_runtime(where->devices),
                   .precision = where->precision,
                   .tolerance = tolerance_of(where->precision),
                   .length = 35 * 9 * 2};
    static const int batch_counts[] = {7, 1, 40, 1};
    grid options = {.runtime = made.runtime, .dimension = 2, .precision = made.precision};
    for (int i = 0; i < COUNT(batch_counts); i++) {
        options.batch_count = batch_counts[i];
        const space nodes = {.nodes = 3,
                             .components = 2,
                             .ordering = i == 2 ? ELSTAR_BLOCKED : ELSTAR_INTERLACED,
                             .keep_numbering = i == 3,
                             .spare_nodes = 35 * 9 - 15 * 11};
        made.layouts[i] = space_create(grid_create(options), nodes)->layout;
    }
    options.batch_count = 3;
    made.layouts[4] = gather_strided(grid_create(options), 9, 2, "nec")->layout;
    made.layouts[5] = plain_layout(made.runtime, made.length, made.precision);
    return made;
}

static void a_new_vector_is_zero_and_keeps_what_is_written(void **state)
{
    const family all = family_at(*state);
    for (int i = 0; i < COUNT(all.layouts); i++) {
        elstar_vector *x = NULL;
        assert_ok(elstar_vector_create(all.layouts[i], &x));
        DEFER(elstar_vector_destroy, x);
        assert_vector(x, NEW(double, all.length), 0);
        const double *values = test_random_array(all.length);
        assert_ok(elstar_vector_write(x, all.length, values));
        assert_vector(x, values, 0);
    }
}

static void assert_updates(const family *all, const data *x, const data *y)
{
    double *expected = NEW(double, all->length);
    assert_ok(elstar_vector_axpby(0.3, x->vector, -1.7, y->vector));
    assert_ok(elstar_vector_multiply(x->vector, y->vector, y->vector));
    assert_ok(elstar_vector_axpby(2, y->vector, 1, y->vector));
    assert_ok(elstar_vector_multiply(y->vector, y->vector, y->vector));
    assert_ok(elstar_vector_multiply(y->vector, x->vector, y->vector));
    for (int64_t k = 0; k < all->length; k++) {
        const double a = x->values[k], b = 3 * a * (0.3 * a - 1.7 * y->values[k]);
        expected[k] = b * b * a;
    }
    assert_vector(y->vector, expected, all->tolerance);
    assert_vector(x->vector, x->values, 0);
}

static void updates_work_between_any_layouts(void **state)
{
    const family all = family_at(*state);
    for (int i = 0; i < COUNT(all.layouts); i++)
        for (int j = 0; j < COUNT(all.layouts); j++)
            assert_updates(&all, data_random(all.layouts[i]), data_random(all.layouts[j]));
}

/* The random values are exact in both precisions. */
static void precisions_are_converted_between_any_layouts(void **state)
{
    const place *where = *state;
    const family all = family_at(where);
    const family others = family_at(&(place){where->devices, (elstar_precision)!where->precision});
    for (int i = 0; i < COUNT(all.layouts); i++)
        for (int j = 0; j < COUNT(all.layouts); j++) {
            const data *x = data_random(others.layouts[i]), *y = data_of_nans(all.layouts[j]);
            assert_ok(elstar_vector_copy(x->vector, y->vector));
            assert_vector(y->vector, x->values, 0);
            assert_updates(&all, x, data_random(all.layouts[j]));
        }
}

/* Of two layouts on the same cells, only the one with the same nodes needs no table. */
static void a_change_of_precision_alone_is_a_vector_task(void **state)
{
    const place *where = *state;
    elstar_runtime *runtime = test_runtime(where->devices);
    const grid *cells = grid_create((grid){
        .runtime = runtime, .dimension = 2, .batch_count = 3, .precision = where->precision});
    grid recast = *cells;
    recast.precision = (elstar_precision)!where->precision;
    const space nodes = {.nodes = 3, .components = 2};
    test_random_restart();
    const space *from = space_create(cells, nodes);
    test_random_restart();
    const space *same = space_create(&recast, nodes), *shuffled = space_create(&recast, nodes);
    const data *x = data_random(from->layout);
    for (int alike = 0; alike <= 1; alike++) {
        const data *y = data_of_nans((alike ? same : shuffled)->layout);
        const int64_t before = test_statistics(runtime).mirror_tasks;
        assert_ok(elstar_vector_copy(x->vector, y->vector));
        assert_int_equal(test_statistics(runtime).mirror_tasks - before, alike ? 0 : 3);
        assert_vector(y->vector, x->values, 0);
    }
}

static void what_is_overwritten_is_not_read(void **state)
{
    const family all = family_at(*state);
    for (int i = 0; i < COUNT(all.layouts); i++) {
        const data *x = data_random(all.layouts[0]), *y = data_of_nans(all.layouts[i]);
        assert_ok(elstar_vector_axpby(1, x->vector, 0, y->vector));
        assert_vector(y->vector, x->values, 0);

        y = data_of_nans(all.layouts[i]);
        assert_ok(elstar_vector_copy(x->vector, y->vector));
        assert_ok(elstar_vector_copy(y->vector, y->vector));
        assert_vector(y->vector, x->values, 0);

        const data *ones = data_of_nans(all.layouts[i]);
        y = data_of_nans(all.layouts[i]);
        assert_ok(elstar_vector_fill(ones->vector, 1));
        assert_ok(elstar_vector_multiply(ones->vector, x->vector, y->vector));
        assert_vector(y->vector, x->values, 0);
    }
}

static void inverting_leaves_zeros(void **state)
{
    const family all = family_at(*state);
    for (int i = 0; i < COUNT(all.layouts); i++) {
        const data *y = data_random(all.layouts[i]);
        double *expected = NEW(double, all.length);
        for (int64_t k = 0; k < all.length; k++) {
            y->values[k] = (double)(k % 9 - 4);
            expected[k] = k % 9 == 4 ? 0 : 1 / y->values[k];
        }
        assert_ok(elstar_vector_write(y->vector, all.length, y->values));
        assert_ok(elstar_vector_invert(y->vector));
        assert_vector(y->vector, expected, all.tolerance);
    }
}

static void assert_reductions(const data *x, const data *y, double tolerance)
{
    double dot = 0, sum = 0, squares = 0, magnitudes = 0, largest = 0, result;
    for (int64_t k = 0; k < x->length; k++) {
        dot += x->values[k] * y->values[k];
        sum += x->values[k];
        squares += x->values[k] * x->values[k];
        magnitudes += fabs(x->values[k]);
        largest = fmax(largest, fabs(x->values[k]));
    }
    assert_ok(elstar_vector_dot(x->vector, y->vector, &result));
    assert_near(result, dot, tolerance * sqrt(magnitudes));
    assert_ok(elstar_vector_sum(x->vector, &result));
    assert_near(result, sum, tolerance * sqrt(magnitudes));
    assert_ok(elstar_vector_dot(x->vector, x->vector, &result));
    assert_close(result, squares, tolerance);
    assert_ok(elstar_vector_norm(x->vector, ELSTAR_NORM_2, &result));
    assert_close(result, sqrt(squares), tolerance);
    assert_ok(elstar_vector_norm(x->vector, ELSTAR_NORM_1, &result));
    assert_close(result, magnitudes, tolerance);
    assert_ok(elstar_vector_norm(x->vector, ELSTAR_NORM_MAX, &result));
    assert_close(result, largest, 0);
}

static void reductions_count_each_entry_once(void **state)
{
    const family all = family_at(*state);
    for (int i = 0; i < COUNT(all.layouts); i++) {
        for (int j = 0; j < COUNT(all.layouts); j++)
            assert_reductions(data_random(all.layouts[i]), data_random(all.layouts[j]),
                              all.tolerance);
        const data *filled = data_of_nans(all.layouts[i]);
        double sum = 0;
        assert_ok(elstar_vector_fill(filled->vector, 0.5));
        assert_ok(elstar_vector_sum(filled->vector, &sum));
        assert_close(sum, 0.5 * (double)all.length, 0);
    }
}

static void short_and_long_vectors_work(void **state)
{
    static const int64_t lengths[] = {0, 1, 33, 1025, 700001};
    const place *where = *state;
    for (int i = 0; i < COUNT(lengths); i++) {
        const family one = {.length = lengths[i], .tolerance = tolerance_of(where->precision)};
        elstar_layout *layout =
            plain_layout(test_runtime(where->devices), one.length, where->precision);
        const data *x = data_random(layout), *y = data_random(layout);
        assert_reductions(x, y, one.tolerance);
        if (one.length > 0)
            assert_updates(&one, x, y);
    }
}

static void every_norm_shows_a_nan(void **state)
{
    const family all = family_at(*state);
    for (int i = 0; i < COUNT(all.layouts); i++)
        for (int64_t k = 0; k < all.length; k += 37) {
            const data *x = data_random(all.layouts[i]);
            x->values[k] = NAN;
            assert_ok(elstar_vector_write(x->vector, all.length, x->values));
            for (elstar_norm norm = ELSTAR_NORM_2; norm <= ELSTAR_NORM_MAX; norm++) {
                double result = 0;
                assert_ok(elstar_vector_norm(x->vector, norm, &result));
                assert_that(isnan(result), "norm %d in layout %d is %g", norm, i, result);
            }
        }
}

static void only_conversions_are_counted_as_such(void **state)
{
    const family all = family_at(*state);
    const data *x = data_random(all.layouts[0]), *same = data_random(all.layouts[0]);
    const data *other = data_random(all.layouts[2]);
    const elstar_statistics before = test_statistics(all.runtime);
    assert_ok(elstar_vector_axpby(1, x->vector, 1, same->vector));
    assert_true(test_statistics(all.runtime).vector_tasks > before.vector_tasks);
    assert_int_equal(test_statistics(all.runtime).conversions, before.conversions);
    assert_ok(elstar_vector_axpby(1, x->vector, 1, other->vector));
    assert_int_equal(test_statistics(all.runtime).conversions, before.conversions + 1);
}

static void writing_waits_for_earlier_readers_and_copies_its_array(void **state)
{
    const family all = family_at(*state);
    const data *x = data_random(all.layouts[0]), *sum = data_random(all.layouts[0]);
    for (int step = 0; step < 20; step++) {
        for (int64_t k = 0; k < all.length; k++) {
            x->values[k] = test_random();
            sum->values[k] += x->values[k];
        }
        assert_ok(elstar_vector_write(x->vector, all.length, x->values));
        assert_ok(elstar_vector_axpby(1, x->vector, 1, sum->vector));
    }
    assert_vector(sum->vector, sum->values, all.tolerance);
}

static void a_borrowed_array_comes_back_with_the_results(void **state)
{
    const family all = family_at(*state);
    const bool single = all.precision == ELSTAR_SINGLE;
    for (int i = 0; i < COUNT(all.layouts); i++) {
        const data *x = data_random(all.layouts[i]);
        double *doubles = test_random_array(all.length), *expected = NEW(double, all.length);
        float *floats = NEW(float, all.length);
        for (int64_t k = 0; k < all.length; k++) {
            floats[k] = (float)doubles[k];
            expected[k] = x->values[k] - 2 * doubles[k];
        }
        elstar_vector *y = NULL;
        assert_ok(elstar_vector_borrow(all.layouts[i], single ? (void *)floats : doubles, &y));
        assert_ok(elstar_vector_axpby(1, x->vector, -2, y));
        assert_ok(elstar_vector_copy(y, x->vector));
        assert_ok(elstar_vector_give_back(y));
        for (int64_t k = 0; k < all.length; k++) {
            assert_near(single ? floats[k] : doubles[k], expected[k], all.tolerance);
            doubles[k] = floats[k] = NAN;
        }
        assert_vector(x->vector, expected, all.tolerance);
    }
}

static void vectors_that_do_not_fit_are_refused(void **state)
{
    (void)state;
    elstar_runtime *runtime = test_runtime("cpu");
    const data *x = data_random(plain_layout(runtime, 41, ELSTAR_DOUBLE));
    elstar_vector *longer = data_random(plain_layout(runtime, 43, ELSTAR_DOUBLE))->vector;
    elstar_layout *floats = plain_layout(runtime, 41, ELSTAR_SINGLE);
    elstar_vector *made = NULL;
    double values[43] = {0};
    assert_fails(elstar_vector_write(x->vector, 43, values), ELSTAR_ERROR_ARGUMENT, "41", "43");
    assert_fails(elstar_vector_read(x->vector, 40, values), ELSTAR_ERROR_ARGUMENT, "41", "40");
    assert_fails(elstar_vector_read(x->vector, 41, NULL), ELSTAR_ERROR_ARGUMENT);
    assert_fails(elstar_vector_copy(longer, x->vector), ELSTAR_ERROR_ARGUMENT, "41", "43");
    assert_fails(elstar_vector_multiply(x->vector, longer, x->vector), ELSTAR_ERROR_ARGUMENT);
    assert_fails(elstar_vector_dot(x->vector, longer, values), ELSTAR_ERROR_ARGUMENT);
    assert_fails(elstar_vector_dot(x->vector, x->vector, NULL), ELSTAR_ERROR_ARGUMENT);
    assert_fails(elstar_vector_norm(x->vector, (elstar_norm)9, values), ELSTAR_ERROR_ARGUMENT);
    assert_fails(elstar_vector_borrow(floats, NULL, &made), ELSTAR_ERROR_ARGUMENT);
    assert_fails(elstar_vector_create(NULL, &made), ELSTAR_ERROR_ARGUMENT);
    assert_vector(x->vector, x->values, 0);
}

static void the_length_neither_underflows_nor_overflows(void **state)
{
    const family all = family_at(*state);
    const bool single = all.precision == ELSTAR_SINGLE;
    const double sizes[] = {0, single ? 0x1p-140 : 0x1p-1060, single ? 0x1p-70 : 0x1p-530,
                            single ? 0x1p120 : 0x1p1010};
    elstar_vector *x = data_of_nans(all.layouts[0])->vector;
    for (int i = 0; i < COUNT(sizes); i++) {
        double norm = -1;
        assert_ok(elstar_vector_fill(x, -sizes[i]));
        assert_ok(elstar_vector_norm(x, ELSTAR_NORM_2, &norm));
        assert_close(norm, sizes[i] * sqrt((double)all.length), 1e-14);
    }
}

static void an_array_that_is_lent_twice_can_only_be_read(void **state)
{
    (void)state;
    double array[6] = {1, 2, 3, 4, 5, 6}, product = 0;
    elstar_layout *layout = plain_layout(test_runtime("cpu"), 3, ELSTAR_DOUBLE);
    elstar_vector *x = NULL, *y = NULL, *beside = NULL;
    assert_ok(elstar_vector_borrow(layout, array, &x));
    assert_ok(elstar_vector_borrow(layout, array + 2, &y));
    assert_ok(elstar_vector_dot(x, y, &product));
    assert_near(product, 3 + 8 + 15, 0);
    assert_fails(elstar_vector_copy(x, y), ELSTAR_ERROR_ARGUMENT, "also lent");
    assert_fails(elstar_vector_write(x, 3, array), ELSTAR_ERROR_ARGUMENT, "also lent");
    assert_ok(elstar_vector_give_back(y));

    assert_ok(elstar_vector_borrow(layout, array + 3, &beside));
    assert_ok(elstar_vector_copy(beside, x));
    assert_fails(elstar_vector_borrow(layout, array, &y), ELSTAR_ERROR_ARGUMENT, "already lent");
    assert_ok(elstar_vector_give_back(x));
    assert_ok(elstar_vector_give_back(beside));
    assert_all_close(6, array, ((double[]){4, 5, 6, 4, 5, 6}), 0);
}

static void a_mirror_does_not_write_to_an_array_that_is_lent_twice(void **state)
{
    (void)state;
    double array[3] = {1, 2, 3}, reversed[3] = {0};
    elstar_runtime *runtime = test_runtime("cpu");
    elstar_layout *layout = plain_layout(runtime, 3, ELSTAR_DOUBLE);
    elstar_vector *x = NULL, *y = NULL;
    elstar_mirror *mirror = NULL;
    assert_ok(elstar_mirror_create(
        runtime,
        ELSTAR_OPTIONS(elstar_mirror_options, .count = 3, .indices32 = (const int32_t[]){2, 1, 0}),
        &mirror));
    assert_ok(elstar_vector_borrow(layout, array, &x));
    assert_ok(elstar_vector_borrow(layout, array, &y));
    assert_fails(elstar_mirror_gather(mirror, x, y, 0), ELSTAR_ERROR_ARGUMENT, "also lent");
    assert_fails(elstar_mirror_scatter(mirror, 1, x, 0, y), ELSTAR_ERROR_ARGUMENT, "also lent");
    assert_ok(elstar_vector_give_back(y));

    elstar_vector *again = NULL;
    assert_ok(elstar_vector_borrow(layout, reversed, &y));
    assert_ok(elstar_mirror_gather(mirror, x, y, 0));
    assert_fails(elstar_vector_borrow(layout, reversed, &again), ELSTAR_ERROR_ARGUMENT,
                 "already lent");
    assert_ok(elstar_vector_give_back(x));
    assert_ok(elstar_vector_give_back(y));
    elstar_mirror_destroy(mirror);
    assert_all_close(3, reversed, ((double[]){3, 2, 1}), 0);
}

static void add_everywhere(CMUnitTestFunction function, const char *name)
{
    for (int i = 0; i < 4; i++) {
        const place where = {i / 2 ? "cuda" : "cpu", i % 2 ? ELSTAR_SINGLE : ELSTAR_DOUBLE};
        test_add(function, &where, sizeof where, "%s/%s/%s", name, i % 2 ? "single" : "double",
                 where.devices);
    }
}

#define TEST_EVERYWHERE(function) add_everywhere(function, #function)

int main(void)
{
    TEST_EVERYWHERE(a_new_vector_is_zero_and_keeps_what_is_written);
    TEST_EVERYWHERE(updates_work_between_any_layouts);
    TEST_EVERYWHERE(precisions_are_converted_between_any_layouts);
    TEST_EVERYWHERE(a_change_of_precision_alone_is_a_vector_task);
    TEST_EVERYWHERE(what_is_overwritten_is_not_read);
    TEST_EVERYWHERE(inverting_leaves_zeros);
    TEST_EVERYWHERE(reductions_count_each_entry_once);
    TEST_EVERYWHERE(short_and_long_vectors_work);
    TEST_EVERYWHERE(every_norm_shows_a_nan);
    TEST_EVERYWHERE(only_conversions_are_counted_as_such);
    TEST_EVERYWHERE(writing_waits_for_earlier_readers_and_copies_its_array);
    TEST_EVERYWHERE(a_borrowed_array_comes_back_with_the_results);
    TEST_EVERYWHERE(the_length_neither_underflows_nor_overflows);
    TEST(an_array_that_is_lent_twice_can_only_be_read);
    TEST(a_mirror_does_not_write_to_an_array_that_is_lent_twice);
    TEST(vectors_that_do_not_fit_are_refused);
    return test_run();
}
