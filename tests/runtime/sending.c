/* Mirror buffers leave once they are gathered, so that they travel while the cores compute. */
#include "runtime/fixtures.h"

#include "batch/exchange.h"

enum { SIDE = 24, BATCHES = 8 };

static elstar_status gather_only(elstar_runtime *runtime, elstar_vector *y)
{
    SUBMISSION(submission, runtime);
    for (int b = 0; b < BATCHES; b++)
        TRY(exchange_submit_gather(&submission, y, b));
    return ELSTAR_OK;
}

static void buffers_arrive_before_any_scatter_asks_for_them(void **state)
{
    elstar_runtime *runtime = runtime_of_several(*state);
    const model *op = stored_operator(runtime, SIDE, BATCHES);
    const data *x = data_random(op->input->layout), *y = data_of_nans(op->input->layout);
    assert_ok(elstar_operator_apply(op->op, x->vector, y->vector)); /* brings the data home */
    assert_ok(elstar_runtime_wait(runtime));
    const int64_t before = test_statistics(runtime).bytes_moved;

    assert_ok(gather_only(runtime, y->vector));
    assert_ok(elstar_runtime_wait(runtime));
    elstar_layout_info info = {.size = sizeof info};
    assert_ok(elstar_layout_describe(op->input->layout, &info));
    assert_true(info.exchange_bytes > 0);
    assert_int_equal(test_statistics(runtime).bytes_moved - before, info.exchange_bytes);
}

int main(int argc, char **argv)
{
    if (on_two_nodes(argc, argv)) {
        TEST_WITH(buffers_arrive_before_any_scatter_asks_for_them, "cpu0=1,cpu1=1");
    } else {
        TEST_WITH(buffers_arrive_before_any_scatter_asks_for_them, "cuda=1");
        TEST_WITH(buffers_arrive_before_any_scatter_asks_for_them, "cuda=1,cpu=1");
    }
    return test_run();
}
