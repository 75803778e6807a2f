/* With home placement, only mirror buffers and scalars cross between memory nodes. */
#include <stdio.h>

#include "runtime/fixtures.h"

enum { SIDE = 160, BATCHES = 8 };

static int64_t bytes_moved(elstar_runtime *runtime)
{
    assert_ok(elstar_runtime_wait(runtime));
    return test_statistics(runtime).bytes_moved;
}

/* The devices part the square, so at least one line of nodes across it goes both ways. But most
 * nodes stay where they are. */
static int64_t exchange_bytes(const model *op)
{
    const int64_t line = (3 * SIDE + 1) * (int64_t)sizeof(double[2]);
    elstar_layout_info info = {.size = sizeof info};
    assert_ok(elstar_layout_describe(op->input->layout, &info));
    assert_in_range(info.exchange_bytes, line, 16 * line);
    return info.exchange_bytes;
}

static void an_application_moves_the_mirror_buffers(void **state)
{
    enum { APPLICATIONS = 5 };
    elstar_runtime *runtime = runtime_of_several(*state);
    const model *op = stored_operator(runtime, SIDE, BATCHES);
    const data *x = data_random(op->input->layout), *y = data_of_nans(op->input->layout);
    assert_ok(elstar_operator_apply(op->op, x->vector, y->vector)); /* brings the data home */

    const int64_t before = bytes_moved(runtime);
    for (int i = 0; i < APPLICATIONS; i++)
        assert_ok(elstar_operator_apply(op->op, x->vector, y->vector));
    const int64_t moved = bytes_moved(runtime) - before;
    assert_int_equal(moved, APPLICATIONS * exchange_bytes(op));
    assert_vector(y->vector, reference_apply(op, x->values, CONSTRAINED, NULL), 1e-12);
}

static int64_t bytes_of_solve(const model *op, const data *b, const data *x, int iterations)
{
    const int64_t before = bytes_moved(op->elements->runtime);
    elstar_cg_result result = {.size = sizeof result};
    assert_ok(elstar_vector_fill(x->vector, 0));
    assert_ok(elstar_cg_solve(ELSTAR_OPTIONS(elstar_cg_options, .op = op->op, .tolerance = -1,
                                             .max_iterations = iterations),
                              b->vector, x->vector, &result));
    assert_int_equal(result.iterations, iterations);
    return bytes_moved(op->elements->runtime) - before;
}

/* Two solves differ by their iterations alone, once a first has brought the data home. */
static void an_iteration_of_cg_moves_little_more(void **state)
{
    enum { FEW = 4, MORE = 20 };
    const model *op = stored_operator(runtime_of_several(*state), SIDE, BATCHES);
    const data *b = data_random(op->input->layout), *x = data_of_nans(op->input->layout);
    bytes_of_solve(op, b, x, FEW);
    const int64_t shorter = bytes_of_solve(op, b, x, FEW);
    const double each = (double)(bytes_of_solve(op, b, x, FEW + MORE) - shorter) / MORE;
    const double mirrors = (double)exchange_bytes(op);
    printf("# %.0f bytes per iteration, %.0f of them in mirror buffers\n", each, mirrors);
    /* For each of two sums, every device reads 32 doubles from each of the others. */
    const int devices = test_runtime_info(op->elements->runtime).device_count;
    const double sums = 2.0 * devices * (devices - 1) * sizeof(double[32]);
    assert_true(each >= mirrors && each <= mirrors + sums);
}

static void add_cases(const char *devices)
{
    TEST_WITH(an_application_moves_the_mirror_buffers, devices);
    TEST_WITH(an_iteration_of_cg_moves_little_more, devices);
}

int main(int argc, char **argv)
{
    if (on_two_nodes(argc, argv)) {
        add_cases("cpu0=1,cpu1=1");
    } else {
        add_cases("cuda=1");
        add_cases("cuda=1,cpu=1");
    }
    return test_run();
}
