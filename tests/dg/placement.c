/* The same results wherever tasks run, and what crosses between memory nodes. With the argument
 * "two-nodes", the devices are the two CPU nodes that two-nodes.sh presents. */
#include <stdio.h>
#include <string.h>

#include "dg/problem.h"

#define RUNTIME(...) test_new_runtime(ELSTAR_OPTIONS(elstar_runtime_options, __VA_ARGS__))

enum { BATCHES = 8 };

static problem *problem_of(const law_kind *law, int dimension)
{
    return PROBLEM(LATTICE(.dimension = dimension, .extent = {dimension == 2 ? 13 : 4, 5, 3},
                           .periodic = {true}, .turned = true),
                   *law, .degree = 3);
}

static void assert_computes_with(const scheme *s)
{
    const problem *p = s->problem;
    scheme_load(s);
    assert_rate(s, 1, reference_rate(p, p->u, 1));
    assert_advances(s, ADVANCE(.final_time = 1, .max_steps = 3, .cfl = 0.5, .floor = 0.85),
                    CLOCK(.time = 0));
}

static void assert_computes_on(elstar_runtime *runtime)
{
    assert_computes_with(scheme_create(problem_of(&FULL_LAW, 2), runtime, BATCHES));
    assert_computes_with(scheme_create(problem_of(&FULL_LAW, 3), runtime, 3));
    assert_computes_with(scheme_create(problem_of(&SMOOTH_LAW, 2), runtime, 2));
    assert_computes_with(scheme_create(problem_of(&SMOOTH_LAW, 2), runtime, 70));
}

static void results_agree_at_home(void **state)
{
    assert_computes_on(test_runtime(*state));
}

static void results_agree_with_free_placement(void **state)
{
    assert_computes_on(RUNTIME(.devices = *state, .placement = ELSTAR_PLACEMENT_FREE));
}

static void reproducible_runs_have_the_same_bits(void **state)
{
    const problem *p = problem_of(&FULL_LAW, 2);
    const double *first = NULL;
    for (int run = 0; run < 3; run++) {
        const scheme *s =
            scheme_create(p, RUNTIME(.devices = *state, .reproducible = true), BATCHES);
        assert_ok(elstar_dg_advance(s->dg, ADVANCE(.final_time = 1, .max_steps = 5, .floor = 0.85),
                                    s->u, &CLOCK(.time = 0)));
        if (first)
            assert_vector(s->u, first, 0);
        first = vector_values(s->u);
    }
}

static void a_nan_is_found_on_every_device(void **state)
{
    problem *p = problem_of(&SMOOTH_LAW, 2);
    const scheme *s = scheme_create(p, test_runtime(*state), BATCHES);
    for (int64_t node = 5; node < p->node_count; node += 3 * p->nodes_per_cell) {
        problem_renew(p);
        p->u[entry_of(p, p->law->variables, node, 2)] = NAN;
        scheme_load(s);
        assert_fails(elstar_dg_advance(s->dg, ADVANCE(.final_time = 1, .max_steps = 2), s->u,
                                       &CLOCK(.time = 0)),
                     ELSTAR_ERROR_BREAKDOWN);
    }
}

/* [cell] */
static const int *homes_of_cells(const scheme *s)
{
    const problem *p = s->problem;
    int *homes = NEW(int, p->cells->cell_count);
    for (int batch = 0; batch < s->options.batch_count; batch++) {
        int home = -1;
        int64_t length = 0;
        assert_ok(elstar_partition_describe_batch(s->info.cells, batch, NULL, &home));
        assert_ok(elstar_layout_describe_batch(s->info.layout, batch, &length, NULL, NULL));
        int64_t *entries = NEW(int64_t, length);
        assert_ok(elstar_layout_describe_batch(s->info.layout, batch, NULL, NULL, entries));
        for (int64_t i = 0; i < length; i++)
            if (entries[i] >= 0)
                homes[entries[i] / (p->law->variables * p->nodes_per_cell)] = home;
    }
    return homes;
}

/* Nodes of sides, counted from both, that face a cell on another device. */
static int64_t facing_nodes(const scheme *s)
{
    const problem *p = s->problem;
    const int *homes = homes_of_cells(s);
    int64_t count = 0;
    for (int64_t node = 0; node < p->node_count; node++)
        for (int side = 0; side < 2 * p->dimension; side++) {
            const int64_t other = p->across[6 * node + side];
            count += index_along(p, node, side / 2) == side % 2 * p->degree && other >= 0 &&
                     homes[other / p->nodes_per_cell] != homes[node / p->nodes_per_cell];
        }
    return count;
}

static int64_t bytes_of_steps(const scheme *s, elstar_runtime *runtime, int steps)
{
    assert_ok(elstar_runtime_wait(runtime));
    const int64_t before = test_statistics(runtime).bytes_moved;
    assert_ok(elstar_dg_advance(s->dg, ADVANCE(.final_time = 1, .max_steps = steps, .cfl = 0.25),
                                s->u, &CLOCK(.time = 0)));
    assert_ok(elstar_runtime_wait(runtime));
    return test_statistics(runtime).bytes_moved - before;
}

/* A trace is the state, at most with the fields or as prepared. The slack is for blending factors
 * and for the few numbers that size a step. */
static void a_stage_moves_only_the_face_traces(void **state)
{
    enum { STAGES = 5, STEPS = 4 };
    elstar_runtime *runtime = test_runtime(*state);
    const law_kind *const laws[] = {&SMOOTH_LAW, &FULL_LAW};
    for (int i = 0; i < COUNT(laws); i++) {
        const problem *p =
            PROBLEM(LATTICE(.dimension = 2, .extent = {32, 32}, .periodic = {true, true}), *laws[i],
                    .degree = 3);
        const scheme *s = scheme_create(p, runtime, 4);
        const int64_t per_value = facing_nodes(s) * (int64_t)sizeof(double);
        bytes_of_steps(s, runtime, 2);
        const int64_t few = bytes_of_steps(s, runtime, 2);
        const int64_t per_stage = (bytes_of_steps(s, runtime, 2 + STEPS) - few) / (STEPS * STAGES);
        printf("# %g values for each node of a cut face\n", (double)per_stage / (double)per_value);
        assert_true(per_value > 0);
        assert_in_range(per_stage, per_value * laws[i]->variables,
                        per_value * (laws[i]->variables + laws[i]->fields) + per_value / 2);
    }
}

/* The shares are lopsided, so an operator on the same cells finds batches to move. */
static void results_agree_after_rebalancing(void **state)
{
    elstar_runtime *runtime = RUNTIME(.devices = *state);
    const problem *p = problem_of(&FULL_LAW, 2);
    const scheme *s = scheme_create(p, runtime, BATCHES);
    assert_computes_with(s);
    const double *before = vector_values(s->u);

    const grid cells = {
        .runtime = runtime, .partition = s->info.cells, .count = s->info.cell_count};
    const gather *values = gather_strided(&cells, 4096, 1, NULL);
    const model *op = model_create(&cells, FIELDS({.gather = values}), FIELDS({.gather = values}));
    int moved = 0;
    for (int attempt = 0; attempt < 5 && moved == 0; attempt++)
        assert_ok(elstar_operator_rebalance(op->op, &moved));
    printf("# %d batches moved\n", moved);
    assert_vector(s->u, before, 0);
    assert_computes_with(s);
}

int main(int argc, char **argv)
{
    const bool two_nodes = argc > 1 && strcmp(argv[1], "two-nodes") == 0;
    const char *both = two_nodes ? "cpu0=1,cpu1=1" : "cuda=1,cpu=1";
    if (!two_nodes) {
        TEST_ON_DEVICES(results_agree_with_free_placement);
        TEST_ON_DEVICES(reproducible_runs_have_the_same_bits);
    }
    TEST_WITH(results_agree_at_home, both);
    TEST_WITH(results_agree_with_free_placement, both);
    TEST_WITH(reproducible_runs_have_the_same_bits, both);
    TEST_WITH(a_nan_is_found_on_every_device, both);
    TEST_WITH(a_stage_moves_only_the_face_traces, both);
    TEST_WITH(results_agree_after_rebalancing, two_nodes ? "cpu0=7,cpu1=1" : "cuda=1,cpu=7");
    return test_run();
}
