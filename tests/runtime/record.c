/* The timeline and the task graph of a recorded application. */
#include <stdlib.h>
#include <string.h>

#include "examples/programs.h"
#include "runtime/fixtures.h"

enum { BATCHES = 8 };

/* Of a batch that has something to overlap with its core, and of one that has not. */
static const char *const split_stages[] = {"rim", "mirror gather", "core", "mirror scatter", NULL};
static const char *const whole_stages[] = {"fused", "mirror gather", "mirror scatter", NULL};

typedef struct record {
    const json *timeline;
    const char *graph;
    int event_count;
    int64_t bytes_moved, starpu_tasks;
    int homes[BATCHES];
} record;

static const char *path_of(int event, const char *key)
{
    return test_format("traceEvents.%d.%s", event, key);
}

static double number(const record *r, int event, const char *key)
{
    return json_number(r->timeline, path_of(event, key));
}

static bool is(const record *r, int event, const char *key, const char *value)
{
    return strcmp(json_string(r->timeline, path_of(event, key)), value) == 0;
}

static record record_application(elstar_runtime *runtime)
{
    const model *op = stored_operator(runtime, 32, BATCHES);
    const data *x = data_random(op->input->layout), *y = data_of_nans(op->input->layout);
    const char *timeline = test_format("%s/timeline.json", test_directory());
    const char *graph = test_format("%s/graph.dot", test_directory());
    assert_ok(elstar_operator_apply(op->op, x->vector, y->vector));
    assert_ok(elstar_runtime_wait(runtime));

    const elstar_statistics before = test_statistics(runtime);
    assert_ok(elstar_runtime_record(runtime));
    assert_ok(elstar_operator_apply(op->op, x->vector, y->vector));
    assert_ok(elstar_runtime_write_record(runtime, timeline, graph));
    record r = {.timeline = json_parse(test_read_file(timeline, NULL)),
                .graph = test_read_file(graph, NULL),
                .bytes_moved = test_statistics(runtime).bytes_moved - before.bytes_moved,
                .starpu_tasks = test_statistics(runtime).starpu_tasks - before.starpu_tasks};
    for (int b = 0; b < BATCHES; b++)
        assert_ok(elstar_partition_describe_batch(op->elements->partition, b, NULL, &r.homes[b]));
    while (json_has(r.timeline, path_of(r.event_count, "ph")))
        r.event_count++;
    assert_vector(y->vector, reference_apply(op, x->values, CONSTRAINED, NULL), 1e-12);
    return r;
}

static const char *row_of(const record *r, int event)
{
    for (int i = 0; i < r->event_count; i++)
        if (is(r, i, "name", "thread_name") && number(r, i, "pid") == number(r, event, "pid") &&
            number(r, i, "tid") == number(r, event, "tid"))
            return json_string(r->timeline, path_of(i, "args.name"));
    fail_with("event %d is in a row without a name", event);
}

static int only_task(const record *r, const char *name, int batch)
{
    int found = -1;
    for (int i = 0; i < r->event_count; i++)
        if (is(r, i, "name", name) && number(r, i, "args.batch") == batch) {
            assert_that(found < 0, "batch %d has two %s tasks", batch, name);
            found = i;
        }
    assert_that(found >= 0, "batch %d has no %s task", batch, name);
    return found;
}

static const char *const *stages_of(const record *r, int batch)
{
    return strstr(r->graph, test_format("rim\\nbatch %d", batch)) ? split_stages : whole_stages;
}

static void the_timeline_has_rows_for_workers_and_transfers(void **state)
{
    elstar_runtime *runtime = test_runtime(*state);
    const elstar_runtime_info info = test_runtime_info(runtime);
    const record r = record_application(runtime);
    int worker_rows = 0;
    double bytes = 0;
    for (int i = 0; i < r.event_count; i++) {
        if (is(&r, i, "name", "thread_name"))
            worker_rows += strstr(row_of(&r, i), " worker ") != NULL;
        if (!is(&r, i, "ph", "X"))
            continue;
        const bool transfer = is(&r, i, "cat", "transfer");
        assert_contains(row_of(&r, i), transfer ? " to " : " worker ");
        assert_true(number(&r, i, "dur") >= 0);
        bytes += transfer ? number(&r, i, "args.bytes") : 0;
    }
    assert_int_equal(worker_rows, info.cpu_workers + info.cuda_workers);
    /* Beside GPUs, small buffers cross the bus without a transfer. */
    assert_in_range((int64_t)bytes, info.cuda_workers > 0 ? 0 : r.bytes_moved, r.bytes_moved);
    assert_true(r.bytes_moved > 0 || !strchr(*state, ','));
}

static void the_timeline_has_a_batchs_tasks_in_order(void **state)
{
    const double resolution = 2; /* in µs, of a GPU's events */
    const record r = record_application(test_runtime(*state));
    for (int batch = 0; batch < BATCHES; batch++) {
        const char *const *stages = stages_of(&r, batch);
        for (int stage = 1; stages[stage]; stage++) {
            const int earlier = only_task(&r, stages[stage - 1], batch);
            const double gap = number(&r, only_task(&r, stages[stage], batch), "ts") -
                               number(&r, earlier, "ts") - number(&r, earlier, "dur");
            assert_that(gap >= -resolution, "batch %d: %s starts %g µs before %s ends", batch,
                        stages[stage], -gap, stages[stage - 1]);
        }
    }
}

static long graph_node(const record *r, const char *name, int batch)
{
    const char *at = strstr(r->graph, test_format(" [label=\"%s\\nbatch %d\"", name, batch));
    assert_that(at, "batch %d has no %s task", batch, name);
    while (at > r->graph && at[-1] != '\n')
        at--;
    return strtol(at, NULL, 10);
}

static bool has_edge(const record *r, const char *from, int from_batch, const char *to, int batch)
{
    return strstr(r->graph, test_format(" %ld -> %ld;", graph_node(r, from, from_batch),
                                        graph_node(r, to, batch))) != NULL;
}

/* A core waits for no other batch, which is what lets the buffers travel meanwhile. */
static void the_graph_joins_batches_at_their_scatters_only(void **state)
{
    elstar_runtime *runtime = test_runtime(*state);
    const record r = record_application(runtime);
    assert_contains(r.graph, "digraph");
    for (int batch = 0; batch < BATCHES; batch++) {
        const char *const *stages = stages_of(&r, batch);
        int neighbours = 0;
        for (int stage = 1; stages[stage]; stage++)
            assert_true(has_edge(&r, stages[stage - 1], batch, stages[stage], batch));
        for (int other = 0; other < BATCHES; other++) {
            if (other == batch)
                continue;
            const bool sends = has_edge(&r, "mirror gather", other, "mirror scatter", batch);
            neighbours += sends;
            if (sends && r.homes[other] != r.homes[batch] &&
                device_info(runtime, r.homes[batch]).cuda_ordinal < 0)
                assert_ptr_equal(stages,
                                 split_stages); /* on a GPU, so short a core would hide nothing */
            for (const char *const *stage = stages_of(&r, other); stages == split_stages && *stage;
                 stage++)
                assert_false(has_edge(&r, *stage, other, "core", batch));
        }
        assert_true(neighbours > 0);
    }
}

static void the_record_shows_which_commands_shared_a_task(void **state)
{
    const record r = record_application(test_runtime(*state));
    int tasks = 0;
    for (int i = 0; i < r.event_count; i++) {
        if (!is(&r, i, "ph", "X") || is(&r, i, "cat", "transfer"))
            continue;
        const int node = (int)number(&r, i, "args.node"), first = (int)number(&r, i, "args.task");
        tasks += node == first;
        if (node != first)
            assert_contains(r.graph, test_format("cluster_%d { %d; %d; }", first, first, node));
    }
    assert_int_equal(tasks, r.starpu_tasks);
}

static void a_record_needs_a_start_and_a_place(void **state)
{
    elstar_runtime *runtime = test_runtime(*state);
    const char *path = test_format("%s/missing/timeline.json", test_directory());
    assert_fails(elstar_runtime_write_record(runtime, NULL, NULL), ELSTAR_ERROR_ARGUMENT,
                 "elstar_runtime_record");
    assert_ok(elstar_runtime_record(runtime));
    assert_fails(elstar_runtime_write_record(runtime, path, NULL), ELSTAR_ERROR_FILE, path);
}

static void add_cases(const char *devices)
{
    TEST_WITH(the_timeline_has_rows_for_workers_and_transfers, devices);
    TEST_WITH(the_timeline_has_a_batchs_tasks_in_order, devices);
    TEST_WITH(the_graph_joins_batches_at_their_scatters_only, devices);
    TEST_WITH(the_record_shows_which_commands_shared_a_task, devices);
}

int main(int argc, char **argv)
{
    if (on_two_nodes(argc, argv)) {
        add_cases("cpu0=1,cpu1=1");
    } else {
        add_cases("cpu");
        add_cases("cuda=1");
        add_cases("cuda=1,cpu=1");
        TEST_WITH(a_record_needs_a_start_and_a_place, "cpu");
    }
    return test_run();
}
