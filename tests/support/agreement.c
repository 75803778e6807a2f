/* Runs an operator on each device, graph and batching, and compares it with the reference. */
#include <math.h>
#include <string.h>

#include "support/model.h"

static const struct {
    int count;
    grid_cut cut;
} batchings[] = {
    {1, CUT_CURVE}, {2, CUT_CURVE}, {3, CUT_SCATTERED}, {7, CUT_CONNECTIVITY}, {47, CUT_ORDER}};

void test_add_settings(CMUnitTestFunction function, const char *name, setting common)
{
    static const char *const devices[] = {"cpu", "cuda"};
    for (int i = 0; i < 4; i++) {
        common.devices = devices[i / 2];
        common.graph = i % 2 ? ELSTAR_GRAPH_STAGED : ELSTAR_GRAPH_FUSED;
        test_add(function, &common, sizeof common, "%s/%dd%s/%s/%s", name, common.dimension,
                 common.precision == ELSTAR_SINGLE ? "/single" : "", i % 2 ? "staged" : "fused",
                 common.devices);
    }
}

static const grid *cut_grid(const setting *where, int batch_count, grid_cut cut)
{
    const grid *cells =
        grid_create((grid){.runtime = test_runtime(where->devices),
                           .dimension = where->dimension,
                           .extent = {where->extent[0], where->extent[1], where->extent[2]},
                           .batch_count = batch_count,
                           .cut = cut,
                           .precision = where->precision,
                           .graph = where->graph});
    for (int batch = 0; batch < batch_count; batch++) {
        int home = -1;
        elstar_device_info device = {.size = sizeof device};
        assert_ok(elstar_partition_describe_batch(cells->partition, batch, NULL, &home));
        assert_ok(elstar_runtime_describe_device(cells->runtime, home, &device));
        assert_contains(device.name, where->devices);
    }
    return cells;
}

const grid *setting_grid(const setting *where, int batch_count)
{
    return cut_grid(where, batch_count, CUT_CURVE);
}

/* The same operator for every batching, since the random numbers start again. */
static const model *build(const setting *where, int batching)
{
    test_random_restart();
    const grid *cells = cut_grid(where, batchings[batching].count, batchings[batching].cut);
    if (where->build)
        return where->build(cells);
    const gather *u = gather_nodes(cells, where->basis.nodes, 1);
    return model_helmholtz(u, shape_create(cells, where->basis));
}

static elstar_graph prepare(const setting *where, const model *op)
{
    elstar_graph graph = ELSTAR_GRAPH_DEFAULT;
    const char *reason = NULL;
    assert_ok(elstar_operator_prepare(op->op, &graph, &reason));
    assert_that(reason, "prepare gave no reason");
    const bool may_not_fit = strcmp(where->devices, "cuda") == 0 && where->dimension == 3 &&
                             (where->basis.nodes > 12 || where->basis.points > 12);
    if (graph == ELSTAR_GRAPH_STAGED && may_not_fit && strstr(reason, "shared memory"))
        return graph;
    assert_that(graph == where->graph, "the other graph was chosen: \"%s\"", reason);
    if (graph == ELSTAR_GRAPH_FUSED)
        assert_string_equal(reason, "");
    return graph;
}

static void assert_graph_ran(elstar_graph graph, elstar_statistics before, elstar_statistics after)
{
    if (graph == ELSTAR_GRAPH_FUSED) {
        assert_true(after.fused_tasks > before.fused_tasks);
        assert_int_equal(after.qfunction_tasks, before.qfunction_tasks);
        assert_int_equal(after.basis_tasks, before.basis_tasks);
    } else {
        assert_true(after.qfunction_tasks > before.qfunction_tasks);
        assert_int_equal(after.fused_tasks, before.fused_tasks);
    }
    assert_int_equal(after.conversions, before.conversions);
}

/* One vector that the operator writes, and what an application gives it. */
typedef struct result {
    elstar_vector *vector;
    int64_t length;
    const double *expected;
} result;

typedef struct results {
    int count;
    result items[MIX_FIELDS + 1];
} results;

/* Keeps the expected values that `list` already has. Returns y. */
static elstar_vector *list_results(const model *op, const data *x, results *list)
{
    const data *targets[MIX_FIELDS + 1];
    const data *y = op->output ? data_of_nans(op->output->layout) : NULL;
    list->count = 0;
    if (y)
        targets[list->count++] = y;
    for (int i = 0; i < op->context.fields.output_count; i++)
        if (op->outputs[i].passive)
            targets[list->count++] = op->outputs[i].passive;
    assert_true(list->count > 0);

    for (int i = 0; i < list->count; i++) {
        result *item = &list->items[i];
        item->vector = targets[i]->vector;
        item->length = targets[i]->length;
        if (!item->expected)
            item->expected = reference_apply(op, x ? x->values : NULL, CONSTRAINED,
                                             targets[i] == y ? NULL : targets[i]);
    }
    return y ? y->vector : NULL;
}

/* Values of the size of `expected`, so that neither hides the other in their sum. */
static double *old_values(const result *item)
{
    double largest = 0, *values = test_random_array(item->length);
    for (int64_t i = 0; i < item->length; i++)
        largest = fmax(largest, fabs(item->expected[i]));
    assert_true(largest > 0);
    for (int64_t i = 0; i < item->length; i++)
        values[i] = ldexp(values[i], ilogb(largest));
    return values;
}

static void check_applications(const model *op, results *list)
{
    const double tolerance = tolerance_of(op->elements->precision);
    const int batches = op->elements->batch_count;
    const data *input = op->input ? data_random(op->input->layout) : NULL;
    elstar_vector *x = input ? input->vector : NULL, *y = list_results(op, input, list);

    for (int i = 0; i < list->count; i++)
        assert_ok(elstar_vector_fill(list->items[i].vector, NAN));
    assert_ok(elstar_operator_apply(op->op, x, y));
    double *sums[COUNT(list->items)];
    for (int i = 0; i < list->count; i++) {
        const result *item = &list->items[i];
        check_vector(__FILE__, __LINE__, test_format("apply, %d batches, output %d", batches, i),
                     item->vector, item->expected, tolerance);
        sums[i] = old_values(item);
        assert_ok(elstar_vector_write(item->vector, item->length, sums[i]));
    }

    assert_ok(elstar_operator_apply_add(op->op, x, y));
    for (int i = 0; i < list->count; i++) {
        const result *item = &list->items[i];
        for (int64_t k = 0; k < item->length; k++)
            sums[i][k] += item->expected[k];
        check_vector(__FILE__, __LINE__, test_format("add, %d batches, output %d", batches, i),
                     item->vector, sums[i], tolerance);
    }
    if (input)
        assert_vector(x, input->values, 0);
}

void assert_applies(const model *op)
{
    check_applications(op, &(results){0});
}

void agrees_with_reference(void **state)
{
    const setting *where = *state;
    results list = {0};
    for (int batching = 0; batching < COUNT(batchings); batching++) {
        const model *op = build(where, batching);
        const elstar_graph graph = prepare(where, op);
        const elstar_statistics before = test_statistics(op->elements->runtime);
        check_applications(op, &list);
        assert_graph_ran(graph, before, test_statistics(op->elements->runtime));
    }
}

void diagonal_agrees_with_reference(void **state)
{
    const setting *where = *state;
    const double *expected = NULL;
    for (int batching = 0; batching < COUNT(batchings); batching++) {
        const model *op = build(where, batching);
        const data *diagonal = data_of_nans(op->output->layout);
        expected = expected ? expected : reference_diagonal(op);
        assert_ok(elstar_operator_diagonal(op->op, diagonal->vector));
        check_vector(__FILE__, __LINE__,
                     test_format("diagonal, %d batches", batchings[batching].count),
                     diagonal->vector, expected, tolerance_of(where->precision));
    }
}
