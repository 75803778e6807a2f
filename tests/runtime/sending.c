/* Mirror buffers leave once they are gathered, so that they travel while the cores compute. */
#include "runtime/fixtures.h"

#include <unistd.h>

#include "exec/sending.h"
#include "linalg/node_exchange.h"
#include "trace/record.h"

enum { SIDE = 24, BATCHES = 8 };

static elstar_status gather_only(elstar_runtime *runtime, elstar_vector *y)
{
    SUBMISSION(submission, runtime);
    TRY(node_exchange_begin(y));
    for (int b = 0; b < BATCHES; b++)
        TRY(node_exchange_gather(&submission, y, b));
    return ELSTAR_OK;
}

static elstar_status scatter_only(elstar_runtime *runtime, elstar_vector *y)
{
    SUBMISSION(submission, runtime);
    return node_exchange_scatter(&submission, y);
}

/* For LeakSanitizer: StarPU 1.3 keeps the list in which a task has waited for the host. */
const char *__lsan_default_suppressions(void) // NOLINT(bugprone-reserved-identifier)
{
    return "leak:libstarpu-1.3";
}

/* The host holds y, as a long core would. The limit only turns a hang into a failure. */
static void buffers_arrive_while_their_scatters_wait(void **state)
{
    elstar_runtime *runtime = runtime_of_several(*state);
    const model *op = stored_operator(runtime, SIDE, BATCHES);
    const data *x = data_random(op->input->layout), *y = data_of_nans(op->input->layout);
    assert_ok(elstar_operator_apply(op->op, x->vector, y->vector)); /* brings the data home */
    elstar_layout_info info = {.size = sizeof info};
    assert_ok(elstar_layout_describe(op->input->layout, &info));
    assert_ok(gather_only(runtime, y->vector));
    void *contents = NULL;
    for (int b = 0; b < BATCHES; b++)
        assert_ok(buffer_open(&y->vector->buffers[b], ACCESS_UPDATE,
                              layout_host_node(op->input->layout, b), &contents));
    const int64_t before = test_statistics(runtime).bytes_moved;

    assert_ok(scatter_only(runtime, y->vector));
    int64_t moved = 0;
    for (int i = 0; i < 20000 && moved < info.exchange_bytes; i++) {
        usleep(1000);
        moved = test_statistics(runtime).bytes_moved - before;
    }
    for (int b = 0; b < BATCHES; b++)
        buffer_close(&y->vector->buffers[b], layout_host_node(op->input->layout, b));
    assert_true(info.exchange_bytes > 0);
    assert_int_equal(moved, info.exchange_bytes);
}

struct long_core {
    elstar_runtime *runtime;
    int64_t bytes_before;
    bool *saw_a_transfer;
};

static void wait_for_a_transfer(const void *arguments)
{
    const struct long_core *core = arguments;
    for (int i = 0; i < 20000 && record_bytes_moved() == core->bytes_before; i++)
        usleep(1000);
    *core->saw_a_transfer = record_bytes_moved() > core->bytes_before;
}

/* Only batch 0 sends, and then it has a core that lasts until something has moved. */
static elstar_status send_before_a_long_core(elstar_vector *y, struct long_core core)
{
    SUBMISSION(submission, core.runtime);
    TRY(node_exchange_gather(&submission, y, 0));
    struct commands commands =
        commands_begin(&submission, layout_site(y->layout, 0),
                       (struct label){FAMILY_FUSED, "core", 0, URGENCY_NORMAL});
    commands_add(&commands, &(struct kernel){.cpu = wait_for_a_transfer}, 1, (struct cost){0},
                 &core, sizeof core);
    TRY(commands_submit(&commands));
    return node_exchange_scatter(&submission, y);
}

static void a_buffer_leaves_in_the_middle_of_its_task(void **state)
{
    if (!sending_is_possible())
        test_skip("StarPU is older than 1.4");
    elstar_runtime *runtime = runtime_of_several(*state);
    const model *op = stored_operator(runtime, SIDE, 2);
    const data *x = data_random(op->input->layout), *y = data_of_nans(op->input->layout);
    assert_ok(elstar_operator_apply(op->op, x->vector, y->vector));
    assert_ok(elstar_runtime_wait(runtime));
    const int64_t tasks_before = test_statistics(runtime).starpu_tasks;
    bool saw_a_transfer = false;

    assert_ok(send_before_a_long_core(
        y->vector, (struct long_core){runtime, record_bytes_moved(), &saw_a_transfer}));
    assert_ok(elstar_runtime_wait(runtime));
    assert_true(saw_a_transfer);
    /* Each device has one: the first was not cut after its gather. */
    assert_int_equal(test_statistics(runtime).starpu_tasks - tasks_before, 2);
}

int main(int argc, char **argv)
{
    if (on_two_nodes(argc, argv)) {
        TEST_WITH(buffers_arrive_while_their_scatters_wait, "cpu0=1,cpu1=1");
        TEST_WITH(a_buffer_leaves_in_the_middle_of_its_task, "cpu0=1,cpu1=1");
    } else {
        TEST_WITH(buffers_arrive_while_their_scatters_wait, "cuda=1");
        TEST_WITH(buffers_arrive_while_their_scatters_wait, "cuda=1,cpu=1");
    }
    return test_run();
}
