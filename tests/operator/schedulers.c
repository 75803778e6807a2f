/* The same results under every scheduler and placement, on each mix of devices. With the argument
 * "two-nodes", the CPU is presented to StarPU as two memory nodes. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/model.h"

enum { BATCHES = 8 };

typedef struct device_mix {
    const char *name, *devices;
    double *first_bits[2]; /* of the first reproducible run of each graph */
} device_mix;

typedef struct trial {
    const char *scheduler;
    device_mix *mix;
    elstar_placement placement;
} trial;

/* Keeps StarPU started for as long as the cases ask for the same scheduler. */
static elstar_runtime *anchor;

static void stop_starpu(void *unused)
{
    (void)unused;
    elstar_runtime_destroy(anchor);
    anchor = NULL;
}

static elstar_runtime *runtime_for(const trial *t, const char *devices, bool reproducible)
{
    if (!anchor || strcmp(test_runtime_info(anchor).scheduler, t->scheduler) != 0) {
        stop_starpu(NULL);
        setenv("STARPU_SCHED", t->scheduler, 1);
        assert_ok(elstar_runtime_create(NULL, &anchor));
    }
    if (strstr(devices, "cuda") && test_runtime_info(anchor).cuda_workers == 0)
        test_skip("there is no GPU");

    elstar_runtime *runtime = NULL;
    assert_ok(elstar_runtime_create(ELSTAR_OPTIONS(elstar_runtime_options, .devices = devices,
                                                   .placement = t->placement,
                                                   .reproducible = reproducible),
                                    &runtime));
    DEFER(elstar_runtime_destroy, runtime);
    assert_string_equal(test_runtime_info(runtime).scheduler, t->scheduler);
    return runtime;
}

/* A constrained, symmetric sum with stored data, which has every kind of task and buffer. */
static const model *problem_on(elstar_runtime *runtime, elstar_graph graph)
{
    test_random_restart();
    const grid *cells = grid_create((grid){.runtime = runtime,
                                           .dimension = 2,
                                           .extent = {23, 17},
                                           .batch_count = BATCHES,
                                           .graph = graph});
    const space *nodes = space_create(cells, (space){.nodes = 4, .components = 2});
    const uint8_t *mask = constrain_entries(nodes);
    const shape *basis = shape_gauss(cells, 4, 5);
    const model *setup = model_create(cells, FIELDS({.mode = ELSTAR_WEIGHT, .shape = basis}),
                                      FIELDS({.components = 1}));
    const field u = {.mode = ELSTAR_GRADIENT,
                     .gather = gather_create(nodes, (gather){.constrained = mask}),
                     .shape = basis};
    const grid *faces = grid_faces(cells, 60);
    model *volume = model_create(cells, FIELDS(u, {.derived = setup}), FIELDS(u));
    model *boundary =
        model_helmholtz(gather_create(nodes, (gather){.elements = faces, .constrained = mask}),
                        shape_gauss(faces, 4, 5));
    model_set_context(volume, 1, 0);
    model_set_context(boundary, 2, 0);
    return model_sum(2, (const model *[]){volume, boundary});
}

static void list_homes(const model *op, int homes[BATCHES])
{
    for (int batch = 0; batch < BATCHES; batch++)
        assert_ok(
            elstar_partition_describe_batch(op->elements->partition, batch, NULL, &homes[batch]));
}

static bool is_spread(const model *op)
{
    int homes[BATCHES];
    list_homes(op, homes);
    return memcmp(homes, homes + 1, sizeof homes - sizeof homes[0]) != 0;
}

static elstar_vector *iterate(const model *op, const data *b)
{
    elstar_vector *x = data_of_nans(op->input->layout)->vector;
    assert_ok(elstar_vector_fill(x, 0));
    assert_ok(elstar_cg_solve(ELSTAR_OPTIONS(elstar_cg_options, .op = op->op, .jacobi = true,
                                             .tolerance = -1, .max_iterations = 6),
                              b->vector, x, NULL));
    return x;
}

/* Nothing waits between these steps, so a missing dependency shows. */
static void assert_chain(const model *op, const data *x, const data *y)
{
    double *expected = NEW(double, x->length);
    memcpy(expected, x->values, (size_t)x->length * sizeof *expected);
    for (int step = 0; step < 4; step++) {
        const double *product = reference_apply(op, expected, CONSTRAINED, NULL);
        for (int64_t i = 0; i < x->length; i++)
            expected[i] = 0.5 * expected[i] + 0.01 * product[i];
    }
    for (int step = 0; step < 4; step++) {
        assert_ok(elstar_operator_apply(op->op, x->vector, y->vector));
        assert_ok(elstar_vector_axpby(0.01, y->vector, 0.5, x->vector));
    }
    assert_vector(x->vector, expected, 1e-12);
}

static void results_agree(void **state)
{
    const trial *t = *state;
    elstar_runtime *runtime = runtime_for(t, t->mix->devices, false);
    for (elstar_graph graph = ELSTAR_GRAPH_FUSED; graph <= ELSTAR_GRAPH_STAGED; graph++) {
        const model *op = problem_on(runtime, graph);
        const int64_t bytes_before = test_statistics(runtime).bytes_moved;
        assert_applies(op);
        assert_chain(op, data_random(op->input->layout), data_of_nans(op->input->layout));
        if (strchr(t->mix->devices, ',') && t->placement == ELSTAR_PLACEMENT_HOME) {
            assert_true(is_spread(op));
            assert_true(test_statistics(runtime).bytes_moved > bytes_before);
        }
    }
}

/* Each run is compared with the program's first on those devices, whatever its scheduler was. */
static void reproducible_runs_have_the_same_bits(void **state)
{
    const trial *t = *state;
    for (int run = 0; run < 4; run++) {
        const model *op = problem_on(runtime_for(t, t->mix->devices, true),
                                     run % 2 ? ELSTAR_GRAPH_STAGED : ELSTAR_GRAPH_FUSED);
        const double *bits = vector_values(iterate(op, data_random(op->input->layout)));
        const size_t bytes = (size_t)op->input->length * sizeof *bits;
        double **first = &t->mix->first_bits[run % 2];
        if (*first) {
            assert_all_close(op->input->length, bits, *first, 0);
        } else {
            *first = malloc(bytes);
            assert_that(*first, "out of memory");
            test_defer_to_exit(free, memcpy(*first, bits, bytes));
        }
        assert_applies(op);
    }
}

static void rebalancing_keeps_vectors_and_results(void **state)
{
    const trial *t = *state;
    elstar_runtime *runtime = runtime_for(t, t->mix->devices, false);
    for (elstar_graph graph = ELSTAR_GRAPH_FUSED; graph <= ELSTAR_GRAPH_STAGED; graph++) {
        const model *op = problem_on(runtime, graph);
        const data *x = data_random(op->input->layout), *y = data_of_nans(op->input->layout);
        const data *at_points = data_random(gather_strided(op->elements, 25, 2, NULL)->layout);
        int before[BATCHES], after[BATCHES], moved = -1, changed = 0;
        list_homes(op, before);
        assert_ok(elstar_operator_apply(op->op, x->vector, y->vector));
        assert_ok(elstar_operator_rebalance(op->op, &moved));
        list_homes(op, after);
        for (int batch = 0; batch < BATCHES; batch++)
            changed += before[batch] != after[batch];
        printf("# %d batches moved\n", moved);
        assert_int_equal(moved, changed);

        assert_vector(y->vector, reference_apply(op, x->values, CONSTRAINED, NULL), 1e-12);
        assert_vector(at_points->vector, at_points->values, 0);
        assert_chain(op, x, y);
        assert_applies(op);
    }
}

static void add(CMUnitTestFunction function, const char *name, trial t)
{
    test_add(function, &t, sizeof t, "%s/%s/%s/%s", name, t.scheduler,
             t.placement == ELSTAR_PLACEMENT_FREE ? "free" : "home", t.mix->name);
}

#define ADD(function, ...) add(function, #function, (trial){__VA_ARGS__})

int main(int argc, char **argv)
{
    static const char *const schedulers[] = {"dmda", "dmdas", "dmdar", "lws", "eager", "random"};
    static device_mix mixes[] = {{.name = "cpu", .devices = "cpu"},
                                 {.name = "cuda", .devices = "cuda"},
                                 {.name = "cuda+cpu", .devices = "cuda=1,cpu=1"}};
    static device_mix lopsided[] = {{.name = "cpu", .devices = "cpu"},
                                    {.name = "cuda+cpu", .devices = "cuda=1,cpu=7"}};
    const bool two_nodes = argc > 1 && strcmp(argv[1], "two-nodes") == 0;
    if (two_nodes) {
        unsetenv("HWLOC_COMPONENTS"); /* with which hwloc ignores the next */
        setenv("HWLOC_SYNTHETIC", "pack:2 numa:1(memory=4GB) core:1 pu:1", 1);
        setenv("STARPU_USE_NUMA", "1", 1);
        setenv("STARPU_HOSTNAME", "two-nodes", 1);
        setenv("STARPU_NCPU", "2", 1);
        setenv("STARPU_NCUDA", "0", 1);
        mixes[0] = (device_mix){.name = "cpu0+cpu1", .devices = "cpu0=1,cpu1=1"};
        lopsided[0] = (device_mix){.name = "cpu0+cpu1", .devices = "cpu0=7,cpu1=1"};
    }

    for (int m = 0; m < (two_nodes ? 1 : COUNT(lopsided)); m++)
        ADD(rebalancing_keeps_vectors_and_results, "dmda", &lopsided[m], ELSTAR_PLACEMENT_HOME);
    for (int s = 0; s < COUNT(schedulers); s++)
        for (int m = 0; m < (two_nodes ? 1 : COUNT(mixes)); m++) {
            ADD(results_agree, schedulers[s], &mixes[m], ELSTAR_PLACEMENT_HOME);
            ADD(results_agree, schedulers[s], &mixes[m], ELSTAR_PLACEMENT_FREE);
            ADD(reproducible_runs_have_the_same_bits, schedulers[s], &mixes[m],
                ELSTAR_PLACEMENT_HOME);
        }
    test_defer_to_exit(stop_starpu, NULL);
    return test_run();
}
