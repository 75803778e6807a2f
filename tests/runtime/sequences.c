/* Any sequence of public calls gives what the calls would give one by one, however they are grouped
 * into tasks, and it runs without being asked. */
#include <math.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "runtime/fixtures.h"

enum { VECTORS = 5, NUMBERS = 4, STRETCHES = 8, CALLS = 50, SIDE = 7 };

/* Vectors and numbers, each beside the values that it should have. */
typedef struct state {
    const model *op;
    int64_t length;
    data *vectors[VECTORS];
    elstar_number *numbers[NUMBERS];
    double values[NUMBERS];
} state;

static double dot(const state *s, const data *x, const data *y)
{
    double sum = 0;
    for (int64_t i = 0; i < s->length; i++)
        sum += x->values[i] * y->values[i];
    return sum;
}

static void take_squares(state *s, int first_vector, int first_number)
{
    elstar_vector *vectors[2];
    elstar_number *numbers[2];
    for (int i = 0; i < 2; i++) {
        const data *x = s->vectors[(first_vector + i) % VECTORS];
        vectors[i] = x->vector;
        numbers[i] = s->numbers[(first_number + i) % NUMBERS];
        s->values[(first_number + i) % NUMBERS] = dot(s, x, x);
    }
    assert_ok(elstar_vector_dots(2, vectors, vectors, numbers));
}

/* The factors are such that neither term is lost in the other, and nothing grows. */
static void blend(state *s, const data *x, data *y, int n)
{
    const int m = (n + 1) % NUMBERS;
    const double alpha = 1 / sqrt(dot(s, x, x)), beta = -0.7 / sqrt(dot(s, y, y));
    assert_ok(elstar_vector_update(
        (elstar_factor){alpha * s->values[m] / s->values[n], s->numbers[n], s->numbers[m]},
        x->vector, (elstar_factor){beta / s->values[m], s->numbers[m]}, y->vector));
    for (int64_t i = 0; i < s->length; i++)
        y->values[i] = alpha * x->values[i] + beta * y->values[i];
}

static void call_at_random(state *s)
{
    const int v = (int)test_random_below(VECTORS), n = (int)test_random_below(NUMBERS);
    data *x = s->vectors[v], *y = s->vectors[(v + 1 + test_random_below(VECTORS - 1)) % VECTORS];
    const int64_t choice = test_random_below(32);
    double value = 0;
    if (choice < 8) {
        assert_ok(elstar_operator_apply(s->op->op, x->vector, y->vector));
        y->values = reference_apply(s->op, x->values, CONSTRAINED, NULL);
    } else if (choice < 18) {
        blend(s, x, y, n);
    } else if (choice < 24) {
        take_squares(s, v, n);
    } else if (choice < 27) {
        assert_ok(elstar_number_compute(ELSTAR_ROOT, s->numbers[v % NUMBERS], NULL, s->numbers[n]));
        s->values[n] = sqrt(s->values[v % NUMBERS]);
    } else if (choice < 29) {
        data_renew(y);
    } else if (choice < 30) {
        assert_vector(x->vector, x->values, 1e-9);
    } else if (choice < 31) {
        assert_ok(elstar_number_read(s->numbers[n], &value));
        assert_close(value, s->values[n], 1e-9);
    } else {
        usleep(300); /* the devices catch up */
    }
}

/* Rounding errors grow from call to call, so the host goes on from the library's values. */
static void compare_and_adopt(state *s)
{
    for (int i = 0; i < VECTORS; i++) {
        assert_vector(s->vectors[i]->vector, s->vectors[i]->values, 1e-9);
        s->vectors[i]->values = vector_values(s->vectors[i]->vector);
    }
    for (int i = 0; i < NUMBERS; i++) {
        const double expected = s->values[i];
        assert_ok(elstar_number_read(s->numbers[i], &s->values[i]));
        assert_close(s->values[i], expected, 1e-9);
    }
}

static void random_calls_agree_with_the_host(void **parameter)
{
    static const int batch_counts[] = {1, 2, 9, 40};
    elstar_runtime *runtime = test_runtime(*parameter);
    for (int round = 0; round < COUNT(batch_counts); round++) {
        state s = {.op = stored_operator(runtime, SIDE, batch_counts[round])};
        s.length = s.op->input->length;
        for (int i = 0; i < VECTORS; i++)
            s.vectors[i] = data_random(s.op->input->layout);
        for (int i = 0; i < NUMBERS; i++) {
            s.values[i] = 1 + i;
            assert_ok(elstar_number_create(runtime, s.values[i], &s.numbers[i]));
            DEFER(elstar_number_destroy, s.numbers[i]);
        }
        for (int stretch = 0; stretch < STRETCHES; stretch++) {
            for (int call = 0; call < CALLS; call++)
                call_at_random(&s);
            compare_and_adopt(&s);
        }
    }
}

static atomic_bool gate_is_closed;
static atomic_int calls_through_gate;

/* The limits only turn a deadlock into a failure. */
static int copy_after_gate(void *context, int n, const double *const *in, double *const *out)
{
    (void)context;
    for (int i = 0; i < 20000 && gate_is_closed; i++)
        usleep(1000);
    memcpy(out[0], in[0], (size_t)n * sizeof **in);
    calls_through_gate++;
    return gate_is_closed;
}

static elstar_operator *gated_copy(elstar_runtime *runtime, const gather *values)
{
    elstar_qfunction *qfunction = NULL;
    elstar_operator *op = NULL;
    const elstar_field field = {.size = sizeof field, .restriction = values->restriction};
    assert_ok(elstar_qfunction_create(
        runtime,
        ELSTAR_OPTIONS(elstar_qfunction_options, .name = "gate", .function = copy_after_gate),
        &qfunction));
    DEFER(elstar_qfunction_destroy, qfunction);
    assert_ok(elstar_operator_create(qfunction, &op));
    DEFER(elstar_operator_destroy, op);
    assert_ok(elstar_operator_add_input(op, &field));
    assert_ok(elstar_operator_add_output(op, &field));
    return op;
}

static void calls_gather_while_the_device_is_busy_and_then_start_by_themselves(void **parameter)
{
    enum { UPDATES = 200 };
    (void)parameter;
    elstar_runtime *runtime = test_runtime("cpu");
    const grid *cells =
        grid_create((grid){.runtime = runtime, .dimension = 1, .extent = {1}, .batch_count = 1});
    const gather *values = gather_strided(cells, 1, 1, NULL);
    elstar_operator *op = gated_copy(runtime, values);
    double x = 0, y = 0;
    elstar_vector *one = data_random(values->layout)->vector,
                  *copy = data_of_nans(values->layout)->vector;
    elstar_vector *sum = NULL;
    assert_ok(elstar_vector_read(one, 1, &x));
    assert_ok(elstar_vector_borrow(values->layout, &y, &sum));
    assert_ok(elstar_operator_prepare(op, NULL, NULL));
    gate_is_closed = true;
    assert_ok(elstar_operator_apply(op, one, copy));
    const int64_t before = test_statistics(runtime).starpu_tasks;
    for (int i = 0; i < UPDATES; i++)
        assert_ok(elstar_vector_axpby(1, copy, 1, sum));
    assert_true(atomic_exchange(&gate_is_closed, false));
    for (int i = 0; i < 20000 && *(volatile double *)&y != UPDATES * x; i++)
        usleep(1000);
    assert_near(*(volatile double *)&y, UPDATES * x, 0);
    assert_in_range(test_statistics(runtime).starpu_tasks - before, 1, 4);
    assert_ok(elstar_vector_give_back(sum));
}

static int64_t count_commands(elstar_statistics all)
{
    return all.restriction_tasks + all.basis_tasks + all.qfunction_tasks + all.mirror_tasks +
           all.fused_tasks + all.vector_tasks;
}

static void the_staged_graph_has_a_task_for_each_stage_and_batch(void **parameter)
{
    elstar_runtime *runtime = test_new_runtime(ELSTAR_OPTIONS(
        elstar_runtime_options, .devices = *parameter, .graph = ELSTAR_GRAPH_STAGED));
    const model *op = stored_operator(runtime, SIDE, 3);
    elstar_vector *x = data_random(op->input->layout)->vector,
                  *y = data_of_nans(op->input->layout)->vector;
    assert_ok(elstar_operator_apply(op->op, x, y));
    assert_ok(elstar_runtime_wait(runtime));
    const elstar_statistics before = test_statistics(runtime);
    assert_ok(elstar_operator_apply(op->op, x, y));
    const elstar_statistics after = test_statistics(runtime);
    assert_true(count_commands(after) - count_commands(before) >= 3 * 7);
    assert_int_equal(after.starpu_tasks - before.starpu_tasks,
                     count_commands(after) - count_commands(before));
}

static int64_t tasks_of_solve(const model *op, int iterations)
{
    elstar_runtime *runtime = op->elements->runtime;
    elstar_vector *b = data_random(op->input->layout)->vector,
                  *x = data_random(op->input->layout)->vector;
    assert_ok(elstar_runtime_wait(runtime));
    const int64_t before = test_statistics(runtime).starpu_tasks;
    assert_ok(elstar_cg_solve(ELSTAR_OPTIONS(elstar_cg_options, .op = op->op, .tolerance = -1,
                                             .max_iterations = iterations),
                              b, x, NULL));
    return test_statistics(runtime).starpu_tasks - before;
}

/* The start of a solve takes a few more. */
static void an_iteration_of_cg_is_two_tasks_on_each_device(void **parameter)
{
    enum { ITERATIONS = 160, START = 40 };
    elstar_runtime *runtime = runtime_of_several(*parameter);
    int devices = 0;
    for (int d = 0; d < test_runtime_info(runtime).device_count; d++)
        devices += device_info(runtime, d).share > 0;
    const model *op = stored_operator(runtime, SIDE, 3 * devices);
    assert_in_range(tasks_of_solve(op, ITERATIONS), 2 * devices * ITERATIONS,
                    devices * (2 * ITERATIONS + START));
}

/* The sum is on all devices, and a new number on one. Reading it would show only that one. */
static void a_number_that_is_updated_in_place_is_the_same_on_all_devices(void **parameter)
{
    elstar_runtime *runtime = runtime_of_several(*parameter);
    const gather *nodes = stored_operator(runtime, SIDE, 4)->input;
    const data *ones = data_of_nans(nodes->layout), *y = data_of_nans(nodes->layout);
    assert_ok(elstar_vector_fill(ones->vector, 1));
    elstar_number *sum = NULL, *total = NULL;
    assert_ok(elstar_number_create(runtime, 0, &sum));
    DEFER(elstar_number_destroy, sum);
    assert_ok(elstar_number_create(runtime, 3, &total));
    DEFER(elstar_number_destroy, total);
    assert_ok(elstar_vector_dots(1, &ones->vector, &ones->vector, &sum));
    assert_ok(elstar_number_compute(ELSTAR_ADD, total, sum, total));
    assert_ok(elstar_vector_update((elstar_factor){1, total}, ones->vector, (elstar_factor){0},
                                   y->vector));
    for (int64_t i = 0; i < nodes->length; i++)
        y->values[i] = 3.0 + (double)nodes->length;
    assert_vector(y->vector, y->values, 0);
}

int main(int argc, char **argv)
{
    if (on_two_nodes(argc, argv)) {
        TEST_WITH(random_calls_agree_with_the_host, "cpu0=1,cpu1=1");
        TEST_WITH(a_number_that_is_updated_in_place_is_the_same_on_all_devices, "cpu0=1,cpu1=1");
        TEST_WITH(an_iteration_of_cg_is_two_tasks_on_each_device, "cpu0=1,cpu1=1");
        return test_run();
    }
    TEST_WITH(random_calls_agree_with_the_host, "cpu");
    TEST_WITH(random_calls_agree_with_the_host, "cuda=1");
    TEST_WITH(random_calls_agree_with_the_host, "cuda=1,cpu=1");
    TEST_WITH(a_number_that_is_updated_in_place_is_the_same_on_all_devices, "cuda=1,cpu=1");
    TEST(calls_gather_while_the_device_is_busy_and_then_start_by_themselves);
    TEST_ON_DEVICES(the_staged_graph_has_a_task_for_each_stage_and_batch);
    TEST_WITH(an_iteration_of_cg_is_two_tasks_on_each_device, "cuda=1");
    return test_run();
}
