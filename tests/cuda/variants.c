/* Every variant that tuning may choose gives the reference's result, and the choice is kept. */
#include "support/builders.h"

#include "operator/operator.h"

/* Stored data of an odd length, so that bulk copies begin and end between multiples of 16 bytes. */
static const model *with_stored_and_trilinear_fields(elstar_runtime *runtime, int batch_count,
                                                     elstar_precision precision)
{
    const grid *cells = grid_create((grid){
        .runtime = runtime, .dimension = 3, .batch_count = batch_count, .precision = precision});
    const space *nodes = space_create(cells, (space){.nodes = 4});
    const gather *u = gather_create(nodes, (gather){.constrained = constrain_nodes(nodes)});
    const gather *x = gather_nodes(cells, 2, 2);
    const gather *one = gather_strided(cells, 125, 1, NULL),
                 *three = gather_strided(cells, 125, 3, NULL);
    const shape *basis = shape_gauss(cells, 4, 5);
    const field value = {.mode = ELSTAR_VALUE, .gather = u, .shape = basis};
    const field gradient = {.mode = ELSTAR_GRADIENT, .gather = u, .shape = basis};
    return model_create(cells,
                        FIELDS(value, gradient,
                               {.gather = one, .passive = data_random(one->layout)},
                               {.gather = three, .passive = data_random(three->layout)},
                               {.mode = ELSTAR_GRADIENT,
                                .gather = x,
                                .shape = shape_gauss(cells, 2, 5),
                                .passive = data_random(x->layout)}),
                        FIELDS(value, gradient));
}

static elstar_status use_variant(elstar_operator *op, struct fused_variant variant)
{
    SUBMISSION(submission, op->runtime);
    TRY(operator_prepare(op));
    for (int d = 0; d < op->runtime->machine.device_count; d++)
        if (device_set_has(op->runtime->machine.gpus, d))
            TRY(fused_load_variants(op->runtime, &op->term->gpu_plan, 1, d, 1, &variant,
                                    &op->term->fused[1].kernel.cuda[d]));
    return ELSTAR_OK;
}

static void each_variant_agrees(void **state)
{
    for (int i = 0; i < 2 * FETCH_COUNT; i++) {
        const model *op = with_stored_and_trilinear_fields(
            test_runtime(*state), 1 + (i + i / FETCH_COUNT) % 2,
            i == FETCH_BULK || i == FETCH_PADDED ? ELSTAR_SINGLE : ELSTAR_DOUBLE);
        assert_ok(use_variant(op->op, (struct fused_variant){.most_threads = 64 << i % 3,
                                                             .spare_registers = 16,
                                                             .fetch = i % FETCH_COUNT,
                                                             .in_shared = (i + i / FETCH_COUNT) % 2,
                                                             .keeps_tables = i < FETCH_COUNT}));
        assert_applies(op);
    }
}

/* The cells share so few nodes that many meet in a warp, up to all of its threads in one. */
static void merged_additions_agree(void **state)
{
    const space kinds[] = {{.nodes = 2, .components = 3},
                           {.nodes = 3, .components = 2, .pinched = true},
                           {.nodes = 2, .one_for_all = true},
                           {.nodes = 4, .components = 2}};
    for (int i = 0; i < 3 * COUNT(kinds); i++) {
        const grid *cells = grid_create((grid){.runtime = test_runtime(*state),
                                               .dimension = 1 + i % 3,
                                               .batch_count = 1 + i % 2,
                                               .precision = i % 5 ? ELSTAR_DOUBLE : ELSTAR_SINGLE});
        const space *nodes = space_create(cells, kinds[i / 3]);
        const gather *u =
            gather_create(nodes, (gather){.constrained = i / 3 == 2   ? NULL
                                                         : i / 3 == 3 ? constrain_entries(nodes)
                                                                      : constrain_nodes(nodes),
                                          .oriented = i / 3 == 1});
        const field value = {ELSTAR_VALUE, u, shape_gauss(cells, nodes->nodes, 3)};
        const model *op = model_create(cells, FIELDS(value), FIELDS(value));
        assert_ok(use_variant(
            op->op,
            (struct fused_variant){.most_threads = 128, .spare_registers = 32, .merges = true}));
        assert_applies(op);
    }
}

/* Their nodes and points fill no whole tiles, and their elements no whole warps. */
static void dense_variants_agree(void **state)
{
    const model *(*const builders[])(const grid *) = {dense_helmholtz, vector_elements,
                                                      tensor_beside_dense};
    for (int i = 0; i < 4 * COUNT(builders); i++) {
        const int way = i / COUNT(builders);
        const model *op = builders[i % COUNT(builders)](grid_create((grid){
            .runtime = test_runtime(*state), .dimension = 2 + i % 2, .batch_count = 1 + way % 2}));
        assert_ok(use_variant(op->op, (struct fused_variant){.most_threads = 32 << i % 3,
                                                             .spare_registers = 40,
                                                             .fetch = way % 3,
                                                             .run = 1 + (i + way) % 2,
                                                             .tiles = way < 3}));
        assert_applies(op);
    }
}

static elstar_runtime *new_runtime(const char *devices)
{
    return test_new_runtime(ELSTAR_OPTIONS(elstar_runtime_options, .devices = devices));
}

static void a_second_runtime_recalls_the_tuning(void **state)
{
    test_setenv("ELSTAR_TUNE", "1");
    test_setenv("ELSTAR_CACHE_DIR", test_directory());
    for (int run = 0; run < 2; run++) {
        elstar_runtime *runtime = new_runtime(*state);
        const model *op = with_stored_and_trilinear_fields(runtime, 1, ELSTAR_DOUBLE);
        assert_ok(elstar_operator_prepare(op->op, NULL, NULL));
        const elstar_statistics counts = test_statistics(runtime);
        assert_int_equal(counts.fused_tasks > 0, run == 0);
        assert_int_equal(counts.compilations > 0, run == 0);
        assert_applies(op);
    }
}

/* Returns the fused stages that one application has run, which are many if it has searched. */
static int64_t stages_of_application(const model *op, elstar_vector *x, elstar_vector *y)
{
    const int64_t before = test_statistics(op->op->runtime).fused_tasks;
    assert_ok(elstar_operator_apply(op->op, x, y));
    return test_statistics(op->op->runtime).fused_tasks - before;
}

static void a_large_operator_is_tuned_once_that_repays(void **state)
{
    test_setenv("ELSTAR_TUNE", NULL);
    test_setenv("ELSTAR_CACHE_DIR", test_directory());
    for (int run = 0; run < 2; run++) {
        const grid *cells = grid_create((grid){.runtime = new_runtime(*state),
                                               .dimension = 3,
                                               .extent = {16, 16, 17},
                                               .batch_count = 1});
        const gather *nodes = gather_nodes(cells, 2, 1);
        const field u = {ELSTAR_VALUE, nodes, shape_gauss(cells, 2, 8)};
        const model *op = model_create(cells, FIELDS(u), FIELDS(u));
        elstar_vector *x = data_random(nodes->layout)->vector;
        elstar_vector *y = data_random(nodes->layout)->vector;
        assert_int_equal(stages_of_application(op, x, y), 1);
        struct tuning_state *tuning = &op->op->term->tuning;
        assert_int_equal(tuning->applications, 1);
        assert_int_equal(tuning->untuned != 0, run == 0);
        tuning->applications = (int64_t)tuning->enough_applications;
        assert_int_equal(stages_of_application(op, x, y), 1);
        assert_int_equal(stages_of_application(op, x, y) > 1, run == 0);
        assert_int_equal(stages_of_application(op, x, y), 1);
    }
}

/* Compute capability 7.5 is known to every NVRTC from 11 to 13. */
static void a_card_newer_than_nvrtc_runs_from_ptx(void **state)
{
    test_setenv("ELSTAR_CUDA_ARCHITECTURE", "75");
    elstar_runtime *runtime = new_runtime(*state);
    const model *op = with_stored_and_trilinear_fields(runtime, 2, ELSTAR_DOUBLE);
    elstar_graph graph = ELSTAR_GRAPH_DEFAULT;
    assert_ok(elstar_operator_prepare(op->op, &graph, NULL));
    assert_int_equal(graph, ELSTAR_GRAPH_FUSED);
    assert_applies(op);
}

/* A launch that asks for more than its card has is refused, so this limit is as good as a card's.
 */
static void a_card_with_48_kib_runs_large_elements_staged(void **state)
{
    elstar_runtime *runtime = new_runtime(*state);
    for (int d = 0; d < runtime->machine.device_count; d++)
        runtime->machine.devices[d].card.shared_bytes_per_block = 48 << 10;
    for (int nodes = 15; nodes <= 17; nodes += 2) {
        const grid *cells = grid_create(
            (grid){.runtime = runtime, .dimension = 3, .extent = {2, 1, 1}, .batch_count = 1});
        const model *op =
            model_helmholtz(gather_nodes(cells, nodes, 2), shape_gauss(cells, nodes, 32 - nodes));
        elstar_graph graph = ELSTAR_GRAPH_DEFAULT;
        const char *reason = NULL;
        assert_ok(elstar_operator_prepare(op->op, &graph, &reason));
        assert_int_equal(graph, ELSTAR_GRAPH_STAGED);
        assert_contains(reason, "48 KiB");
        assert_applies(op);
    }
}

int main(void)
{
    TEST_WITH(each_variant_agrees, "cuda");
    TEST_WITH(merged_additions_agree, "cuda");
    TEST_WITH(dense_variants_agree, "cuda");
    TEST_WITH(a_second_runtime_recalls_the_tuning, "cuda");
    TEST_WITH(a_large_operator_is_tuned_once_that_repays, "cuda");
    TEST_WITH(a_card_newer_than_nvrtc_runs_from_ptx, "cuda");
    TEST_WITH(a_card_with_48_kib_runs_large_elements_staged, "cuda");
    return test_run();
}
