/* Runtimes and an operator for the tests of the runtime. */
#include "runtime/fixtures.h"

#include <stdlib.h>
#include <string.h>

bool on_two_nodes(int argc, char **argv)
{
    return argc > 1 && strcmp(argv[1], "two-nodes") == 0;
}

elstar_runtime *sole_runtime(const char *devices, elstar_placement placement)
{
    elstar_runtime *runtime = NULL;
    if (devices && strstr(devices, "cuda")) {
        const elstar_runtime_info info = test_runtime_info(sole_runtime(NULL, placement));
        if (info.cuda_workers == 0)
            test_skip(info.cuda_version ? "there is no GPU" : "this build has no CUDA");
    }
    assert_ok(elstar_runtime_create(
        ELSTAR_OPTIONS(elstar_runtime_options, .devices = devices, .placement = placement),
        &runtime));
    DEFER(elstar_runtime_destroy, runtime);
    return runtime;
}

elstar_runtime *runtime_of_several(const char *devices)
{
    elstar_runtime *runtime = test_runtime(devices);
    const elstar_runtime_info info = test_runtime_info(runtime);
    const char *presented = getenv("ELSTAR_TEST_GPUS");
    if (presented) /* or several-gpus.sh would pass on one GPU */
        assert_int_equal(info.cuda_workers, strtol(presented, NULL, 10));
    int sharing = 0;
    for (int d = 0; d < info.device_count; d++)
        sharing += device_info(runtime, d).share > 0;
    if (sharing == 1 && !strchr(devices, ','))
        test_skip("there is one GPU only");
    return runtime;
}

elstar_device_info device_info(elstar_runtime *runtime, int device)
{
    elstar_device_info info = {.size = sizeof info};
    assert_ok(elstar_runtime_describe_device(runtime, device, &info));
    return info;
}

gpu_share share_of_gpus(elstar_runtime *runtime, const elstar_partition *partition)
{
    elstar_partition_info info = {.size = sizeof info};
    assert_ok(elstar_partition_describe(partition, &info));
    gpu_share share = {0};
    for (int batch = 0; batch < info.batch_count; batch++) {
        int64_t cells = 0;
        int home = -1;
        assert_ok(elstar_partition_describe_batch(partition, batch, &cells, &home));
        if (device_info(runtime, home).cuda_ordinal >= 0) {
            share.batches++;
            share.cells += cells;
        }
    }
    return share;
}

const model *stored_operator(elstar_runtime *runtime, int side, int batch_count)
{
    const grid *cells = grid_create((grid){
        .runtime = runtime, .dimension = 2, .extent = {side, side}, .batch_count = batch_count});
    const space *nodes =
        space_create(cells, (space){.nodes = 4, .components = 2, .keep_numbering = true});
    const shape *basis = shape_gauss(cells, 4, 5);
    const model *setup = model_create(cells, FIELDS({.mode = ELSTAR_WEIGHT, .shape = basis}),
                                      FIELDS({.components = 1}));
    const field u = {.mode = ELSTAR_GRADIENT,
                     .gather =
                         gather_create(nodes, (gather){.constrained = constrain_entries(nodes)}),
                     .shape = basis};
    model *op = model_create(cells, FIELDS(u, {.derived = setup}), FIELDS(u));
    model_set_context(op, 1, 0);
    return op;
}

void assert_computes(elstar_runtime *runtime)
{
    enum { LENGTH = 1000 };
    elstar_layout *layout = NULL;
    elstar_vector *x = NULL;
    double sum = 0;
    assert_ok(elstar_layout_create_plain(runtime, LENGTH, ELSTAR_DOUBLE, &layout));
    assert_ok(elstar_vector_create(layout, &x));
    assert_ok(elstar_vector_fill(x, 3));
    assert_ok(elstar_vector_dot(x, x, &sum));
    elstar_vector_destroy(x); /* not deferred, since they would keep the runtime alive */
    elstar_layout_destroy(layout);
    assert_near(sum, 9 * LENGTH, 0);
}
