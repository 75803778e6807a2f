/* What an application submits, and what may happen to its objects while the tasks are in flight. */
#include <math.h>
#include <pthread.h>

#include "support/model.h"

static model *helmholtz_on(const grid *cells, space options)
{
    options.nodes = 4;
    options.components = 2;
    return model_helmholtz(gather_create(space_create(cells, options), (gather){0}),
                           shape_gauss(cells, 4, 5));
}

static void each_graph_submits_its_own_families(void **state)
{
    const setting *where = *state;
    const model *op = helmholtz_on(setting_grid(where, 4), (space){0});
    const elstar_statistics before = test_statistics(op->elements->runtime);
    assert_applies(op);
    const elstar_statistics after = test_statistics(op->elements->runtime);
    const bool staged = where->graph == ELSTAR_GRAPH_STAGED;
    assert_int_equal(after.restriction_tasks > before.restriction_tasks, staged);
    assert_int_equal(after.basis_tasks > before.basis_tasks, staged);
    assert_int_equal(after.qfunction_tasks > before.qfunction_tasks, staged);
    assert_int_equal(after.fused_tasks > before.fused_tasks, !staged);
    assert_true(after.mirror_tasks > before.mirror_tasks);
}

static elstar_graph graph_under(elstar_graph of_runtime, elstar_graph of_operator)
{
    elstar_runtime *runtime = test_new_runtime(
        ELSTAR_OPTIONS(elstar_runtime_options, .graph = of_runtime, .devices = "cpu"));
    const grid *cells =
        grid_create((grid){.runtime = runtime, .dimension = 2, .graph = of_operator});
    elstar_graph graph = ELSTAR_GRAPH_DEFAULT;
    assert_ok(elstar_operator_prepare(helmholtz_on(cells, (space){0})->op, &graph, NULL));
    return graph;
}

static void the_graph_is_the_operators_or_the_runtimes_or_fused(void **state)
{
    (void)state;
    assert_int_equal(graph_under(ELSTAR_GRAPH_DEFAULT, ELSTAR_GRAPH_DEFAULT), ELSTAR_GRAPH_FUSED);
    assert_int_equal(graph_under(ELSTAR_GRAPH_STAGED, ELSTAR_GRAPH_DEFAULT), ELSTAR_GRAPH_STAGED);
    assert_int_equal(graph_under(ELSTAR_GRAPH_STAGED, ELSTAR_GRAPH_FUSED), ELSTAR_GRAPH_FUSED);
}

/* The second application reads the copies of shared nodes, which no read of a vector shows. */
static void a_result_feeds_the_next_application(void **state)
{
    const model *op = helmholtz_on(setting_grid(*state, 7), (space){0});
    const data *x = data_random(op->input->layout), *y = data_random(op->input->layout);
    assert_ok(elstar_operator_apply_add(op->op, x->vector, y->vector));
    assert_ok(elstar_operator_apply(op->op, y->vector, x->vector));
    assert_ok(elstar_operator_apply(op->op, x->vector, y->vector));

    double *expected = reference_apply(op, x->values, CONSTRAINED, NULL);
    for (int64_t i = 0; i < y->length; i++)
        expected[i] += y->values[i];
    for (int step = 0; step < 2; step++)
        expected = reference_apply(op, expected, CONSTRAINED, NULL);
    assert_vector(y->vector, expected, 1e-12);
}

static void an_application_keeps_the_context_that_it_had(void **state)
{
    enum { STEPS = 12 };
    model *op = helmholtz_on(setting_grid(*state, 3), (space){0});
    const data *x = data_random(op->input->layout), *results[STEPS];
    for (int step = 0; step < STEPS; step++)
        results[step] = data_of_nans(op->input->layout);
    for (int step = 0; step < STEPS; step++) {
        model_set_context(op, 1 + step, 1);
        assert_ok(elstar_operator_apply(op->op, x->vector, results[step]->vector));
    }
    for (int step = 0; step < STEPS; step++) {
        op->context.scale = 1 + step;
        assert_vector(results[step]->vector, reference_apply(op, x->values, CONSTRAINED, NULL),
                      1e-12);
    }
}

static void vectors_of_other_layouts_are_converted(void **state)
{
    const model *op = helmholtz_on(setting_grid(*state, 3), (space){0});
    elstar_runtime *runtime = op->elements->runtime;
    const data *x = data_random(plain_layout(runtime, op->input->length, ELSTAR_DOUBLE));
    const data *y = data_of_nans(gather_nodes(setting_grid(*state, 5), 4, 2)->layout);
    const int64_t before = test_statistics(runtime).conversions;
    assert_ok(elstar_operator_apply(op->op, x->vector, y->vector));
    assert_int_equal(test_statistics(runtime).conversions, before + 2);
    assert_ok(elstar_operator_apply_add(op->op, x->vector, y->vector));

    double *expected = reference_apply(op, x->values, CONSTRAINED, NULL);
    for (int64_t i = 0; i < y->length; i++)
        expected[i] *= 2;
    assert_vector(y->vector, expected, 1e-12);
}

static void an_operator_applies_to_borrowed_arrays(void **state)
{
    for (int i = 0; i < 4; i++) {
        const model *op =
            helmholtz_on(setting_grid(*state, i / 2 ? 7 : 1), (space){.keep_numbering = i % 2});
        const int64_t length = op->input->length;
        /* Not aligned beyond a double. */
        double *in = test_random_array(length + 1) + 1, *out = test_random_array(length + 1) + 1;
        const double *expected = reference_apply(op, in, CONSTRAINED, NULL);
        elstar_vector *x = NULL, *y = NULL;
        assert_ok(elstar_vector_borrow(op->input->layout, in, &x));
        assert_ok(elstar_vector_borrow(op->input->layout, out, &y));
        assert_ok(elstar_operator_apply(op->op, x, y));
        assert_ok(elstar_vector_give_back(x));
        for (int64_t k = 0; k < length; k++)
            in[k] = NAN;
        assert_ok(elstar_vector_give_back(y));
        assert_all_close(length, out, expected, 1e-12);
    }
}

static void a_compiled_in_qfunction_alone_runs_staged_and_says_why(void **state)
{
    for (int batches = 1; batches < 100; batches *= 7) {
        const grid *cells = grid_create(
            (grid){.runtime = test_runtime(*state), .dimension = 2, .batch_count = batches});
        const shape *basis = shape_gauss(cells, 4, 5);
        const model *setup =
            model_create_from(FROM_POINTER, cells, FIELDS({.mode = ELSTAR_WEIGHT, .shape = basis}),
                              FIELDS({.components = 2}));
        const field u = {
            .mode = ELSTAR_GRADIENT, .gather = gather_nodes(cells, 4, 2), .shape = basis};
        const model *ops[] = {
            model_create_from(FROM_POINTER, cells, FIELDS(u, {.derived = setup}), FIELDS(u)),
            model_create(cells, FIELDS(u, {.derived = setup, .recomputed = true}), FIELDS(u))};

        elstar_graph graph = ELSTAR_GRAPH_DEFAULT;
        const char *reason = NULL;
        assert_ok(elstar_operator_prepare(ops[0]->op, &graph, &reason));
        assert_int_equal(graph, ELSTAR_GRAPH_STAGED);
        assert_contains(reason, "source");
        assert_applies(ops[0]);
        assert_applies(ops[1]);

        const data *diagonal = data_of_nans(u.gather->layout);
        assert_ok(elstar_operator_diagonal(ops[0]->op, diagonal->vector));
        assert_vector(diagonal->vector, reference_diagonal(ops[0]), 1e-12);
    }
}

typedef struct owned {
    void (*destroy)(void *);
    void *object;
} owned;

#define OWNED(destroy, object) ((owned){(void (*)(void *))(destroy), object})

enum { LINE_CELLS = 2001, LINE_STEPS = 10, LINE_OBJECTS = 8 };

/* Submits y += M x ten times, where M is the mass matrix of linear elements of length 2 on a line
 * and x is 1. Returns y, and lists all other objects. */
static elstar_vector *submit_on_a_line(const setting *where, owned objects[LINE_OBJECTS])
{
    static const char source[] =
        "ELSTAR_QFUNCTION(mass)(void *context, int n, const elstar_scalar *const *in,\n"
        "                       elstar_scalar *const *out)\n"
        "{\n"
        "    for (int i = 0; i < n; i++)\n"
        "        out[0][i] = *(const double *)context * in[0][i] * in[1][i];\n"
        "    return 0;\n"
        "}\n";
    int64_t *nodes = NEW(int64_t, 2 * LINE_CELLS);
    for (int i = 0; i < 2 * LINE_CELLS; i++)
        nodes[i] = (i + 1) / 2;
    elstar_runtime *runtime;
    elstar_partition *cells;
    elstar_layout *layout;
    elstar_restriction *restriction;
    elstar_basis *basis;
    elstar_qfunction *qfunction;
    elstar_operator *op;
    elstar_vector *x, *y;
    assert_ok(elstar_runtime_create(
        ELSTAR_OPTIONS(elstar_runtime_options, .devices = where->devices, .graph = where->graph),
        &runtime));
    assert_ok(elstar_partition_create(
        runtime,
        ELSTAR_OPTIONS(elstar_partition_options, .cell_count = LINE_CELLS, .batch_count = 5),
        &cells));
    assert_ok(
        elstar_layout_create(cells,
                             ELSTAR_OPTIONS(elstar_layout_options, .node_count = LINE_CELLS + 1,
                                            .nodes = nodes, .nodes_per_cell = 2),
                             &layout));
    assert_ok(elstar_restriction_create(
        layout, ELSTAR_OPTIONS(elstar_restriction_options, .nodes = nodes, .nodes_per_element = 2),
        &restriction));
    assert_ok(elstar_basis_create(
        runtime, ELSTAR_OPTIONS(elstar_basis_options, .dimension = 1, .nodes = 2, .points = 2),
        &basis));
    assert_ok(elstar_qfunction_create(
        runtime, ELSTAR_OPTIONS(elstar_qfunction_options, .name = "mass", .source = source),
        &qfunction));
    assert_ok(elstar_qfunction_set_context(qfunction, &(double){1}, sizeof(double)));
    assert_ok(elstar_operator_create(qfunction, &op));
    const elstar_field u = {
        .size = sizeof u, .mode = ELSTAR_VALUE, .restriction = restriction, .basis = basis};
    assert_ok(elstar_operator_add_input(op, &u));
    assert_ok(elstar_operator_add_input(
        op, ELSTAR_OPTIONS(elstar_field, .mode = ELSTAR_WEIGHT, .basis = basis)));
    assert_ok(elstar_operator_add_output(op, &u));
    assert_ok(elstar_vector_create(layout, &x));
    assert_ok(elstar_vector_create(layout, &y));
    assert_ok(elstar_vector_fill(x, 1));
    for (int step = 0; step < LINE_STEPS; step++)
        assert_ok(elstar_operator_apply_add(op, x, y));

    objects[0] = OWNED(elstar_runtime_destroy, runtime);
    objects[1] = OWNED(elstar_partition_destroy, cells);
    objects[2] = OWNED(elstar_layout_destroy, layout);
    objects[3] = OWNED(elstar_restriction_destroy, restriction);
    objects[4] = OWNED(elstar_basis_destroy, basis);
    objects[5] = OWNED(elstar_qfunction_destroy, qfunction);
    objects[6] = OWNED(elstar_operator_destroy, op);
    objects[7] = OWNED(elstar_vector_destroy, x);
    return y;
}

static void objects_may_be_destroyed_in_any_order_with_tasks_in_flight(void **state)
{
    const setting *where = *state;
    test_runtime(where->devices);
    double *expected = NEW(double, LINE_CELLS + 1);
    for (int i = 0; i <= LINE_CELLS; i++)
        expected[i] = LINE_STEPS * (i % LINE_CELLS == 0 ? 1 : 2);

    for (int round = 0; round < 8; round++) {
        const bool abandoned = round % 4 == 3;
        const int64_t *order = test_random_order(LINE_OBJECTS);
        owned objects[LINE_OBJECTS];
        elstar_vector *y = submit_on_a_line(where, objects);
        if (abandoned)
            elstar_vector_destroy(y);
        for (int i = 0; i < LINE_OBJECTS; i++) {
            const owned *next = &objects[round == 0 ? i : order[i]];
            next->destroy(next->object);
        }
        if (!abandoned) {
            assert_vector(y, expected, 1e-12);
            elstar_vector_destroy(y);
        }
    }
}

typedef struct job {
    const model *op;
    const data *x, *y;
    elstar_status status;
} job;

static void *apply_repeatedly(void *pointer)
{
    job *work = pointer;
    for (int step = 0; step < 30 && work->status == ELSTAR_OK; step++)
        work->status = elstar_operator_apply(work->op->op, work->x->vector, work->y->vector);
    return NULL;
}

static void two_threads_use_operators_that_share_a_restriction(void **state)
{
    const model *first = helmholtz_on(setting_grid(*state, 7), (space){0});
    const model *ops[] = {first, model_helmholtz(first->input, first->inputs[0].shape)};
    job jobs[2];
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        jobs[i] = (job){ops[i], data_random(first->input->layout),
                        data_of_nans(first->input->layout), ELSTAR_OK};
    for (int i = 0; i < 2; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, apply_repeatedly, &jobs[i]), 0);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < 2; i++) {
        assert_int_equal(jobs[i].status, ELSTAR_OK);
        assert_vector(jobs[i].y->vector,
                      reference_apply(ops[i], jobs[i].x->values, CONSTRAINED, NULL), 1e-12);
    }
}

int main(void)
{
    TEST_ON_GRAPHS(each_graph_submits_its_own_families);
    TEST(the_graph_is_the_operators_or_the_runtimes_or_fused);
    TEST_ON_GRAPHS(a_result_feeds_the_next_application);
    TEST_ON_GRAPHS(an_application_keeps_the_context_that_it_had);
    TEST_ON_GRAPHS(vectors_of_other_layouts_are_converted);
    TEST_ON_GRAPHS(an_operator_applies_to_borrowed_arrays);
    TEST_ON_DEVICES(a_compiled_in_qfunction_alone_runs_staged_and_says_why);
    TEST_ON_GRAPHS(objects_may_be_destroyed_in_any_order_with_tasks_in_flight);
    TEST_ON_GRAPHS(two_threads_use_operators_that_share_a_restriction);
    return test_run();
}
