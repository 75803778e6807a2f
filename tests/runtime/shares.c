/* The user's choice of devices and shares, and rebalancing from a bad one. */
#include <string.h>

#include "runtime/fixtures.h"

#define CHOICE(text) ELSTAR_OPTIONS(elstar_runtime_options, .devices = (text))

/* Of the devices whose names begin with `prefix`. */
static double share_of(elstar_runtime *runtime, const char *prefix)
{
    double share = 0;
    for (int d = 0; d < test_runtime_info(runtime).device_count; d++) {
        const elstar_device_info device = device_info(runtime, d);
        share += strncmp(device.name, prefix, strlen(prefix)) == 0 ? device.share : 0;
    }
    return share;
}

static int64_t cells_on(const grid *cells, const char *prefix)
{
    int64_t total = 0;
    for (int batch = 0; batch < cells->batch_count; batch++) {
        int64_t count = 0;
        int home = -1;
        assert_ok(elstar_partition_describe_batch(cells->partition, batch, &count, &home));
        if (strncmp(device_info(cells->runtime, home).name, prefix, strlen(prefix)) == 0)
            total += count;
    }
    return total;
}

static const grid *line_of_400(elstar_runtime *runtime)
{
    return grid_create(
        (grid){.runtime = runtime, .dimension = 1, .extent = {400}, .batch_count = 16});
}

static void default_shares_sum_to_one(void **state)
{
    (void)state;
    assert_near(share_of(test_runtime(NULL), ""), 1, 1e-14);
}

static void a_chosen_device_gets_every_cell(void **state)
{
    elstar_runtime *runtime = test_runtime(*state);
    assert_near(share_of(runtime, *state), 1, 1e-14);
    assert_int_equal(cells_on(line_of_400(runtime), *state), 400);
}

static void cells_follow_the_given_shares(void **state)
{
    elstar_runtime *runtime =
        test_new_runtime(CHOICE(test_format("%s=1.5, cpu0=0.5", (const char *)*state)));
    assert_near(share_of(runtime, *state), 0.75, 1e-14);
    assert_near(share_of(runtime, "cpu0"), 0.25, 1e-14);
    const grid *cells = line_of_400(runtime);
    assert_int_equal(cells_on(cells, *state), 300);
    assert_int_equal(cells_on(cells, "cpu0"), 100);
}

static void the_environment_chooses_unless_the_program_does(void **state)
{
    test_runtime(*state);
    test_setenv("ELSTAR_DEVICES", *state);
    assert_near(share_of(test_new_runtime(NULL), *state), 1, 1e-14);
    assert_near(share_of(test_new_runtime(CHOICE("cpu0")), "cpu0"), 1, 1e-14);
}

static void bad_choices_are_refused(void **state)
{
    static const char *const choices[][2] = {
        {"gpu", "no device \"gpu\""},   {"cpu99", "cpu0"},
        {"cpu,cuda99", "cuda99"},       {"=1", "no device"},
        {"cpu=", "positive number"},    {"cpu=0", "positive number"},
        {"cpu=-1", "\"-1\""},           {"cpu=nan", "positive number"},
        {"cpu=inf", "positive number"}, {"cpu=1x", "\"1x\""}};
    (void)state;
    elstar_runtime *good = test_runtime(NULL);
    for (int i = 0; i < COUNT(choices); i++) {
        elstar_runtime *runtime = NULL;
        assert_fails(elstar_runtime_create(CHOICE(choices[i][0]), &runtime), ELSTAR_ERROR_ARGUMENT,
                     choices[i][1]);
        assert_null(runtime);
    }
    assert_computes(good);
}

static void shares_are_for_all_or_none(void **state)
{
    elstar_runtime *runtime = NULL;
    test_runtime(*state);
    assert_fails(
        elstar_runtime_create(CHOICE(test_format("%s=2,cpu0", (const char *)*state)), &runtime),
        ELSTAR_ERROR_ARGUMENT, "all or to none");
}

static void a_device_named_twice_needs_a_share_both_times(void **state)
{
    (void)state;
    elstar_runtime *runtime = NULL;
    assert_fails(elstar_runtime_create(CHOICE("cpu=1,cpu0"), &runtime), ELSTAR_ERROR_ARGUMENT,
                 "all or to none");
}

/* At this size a GPU is many times as fast as the few cores that tests get. */
static void rebalancing_moves_batches_to_the_gpu(void **state)
{
    elstar_runtime *runtime = test_runtime(*state);
    const model *op = stored_operator(runtime, 256, 8);
    const data *x = data_random(op->input->layout), *y = data_of_nans(op->input->layout);
    const data *at_points = data_random(gather_strided(op->elements, 25, 1, NULL)->layout);
    const double *expected = reference_apply(op, x->values, CONSTRAINED, NULL);
    const int before = share_of_gpus(runtime, op->elements->partition).batches;
    int moved = 0;
    assert_ok(elstar_operator_apply(op->op, x->vector, y->vector));
    assert_ok(elstar_operator_rebalance(op->op, &moved));

    const int gained = share_of_gpus(runtime, op->elements->partition).batches - before;
    assert_in_range(gained, 1, moved);
    assert_vector(x->vector, x->values, 0);
    assert_vector(at_points->vector, at_points->values, 0);
    assert_vector(y->vector, expected, 1e-12);
    assert_ok(elstar_vector_fill(y->vector, 0));
    assert_ok(elstar_operator_apply(op->op, x->vector, y->vector));
    assert_vector(y->vector, expected, 1e-12);
}

int main(int argc, char **argv)
{
    const bool two_nodes = on_two_nodes(argc, argv);
    const char *other = two_nodes ? "cpu1" : "cuda0";
    TEST(default_shares_sum_to_one);
    TEST(a_device_named_twice_needs_a_share_both_times);
    TEST(bad_choices_are_refused);
    TEST_WITH(a_chosen_device_gets_every_cell, "cpu");
    TEST_WITH(a_chosen_device_gets_every_cell, other);
    TEST_WITH(cells_follow_the_given_shares, other);
    TEST_WITH(the_environment_chooses_unless_the_program_does, other);
    TEST_WITH(shares_are_for_all_or_none, other);
    if (!two_nodes)
        TEST_WITH(rebalancing_moves_batches_to_the_gpu, "cuda=1,cpu=1");
    return test_run();
}
