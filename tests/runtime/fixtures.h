/* What the tests of the runtime share. Everything here ends with the case. */
#ifndef ELSTAR_TESTS_RUNTIME_FIXTURES_H
#define ELSTAR_TESTS_RUNTIME_FIXTURES_H

#include "support/model.h"

/* Whether two-nodes.sh started the program. */
bool on_two_nodes(int argc, char **argv);

/* A runtime that starts StarPU, in the case's environment, and stops it at the end. It skips the
 * case if `devices` names CUDA and there is no GPU. */
elstar_runtime *sole_runtime(const char *devices, elstar_placement placement);

/* test_runtime(), which also skips if `devices` comes to one device only. */
elstar_runtime *runtime_of_several(const char *devices);

elstar_device_info device_info(elstar_runtime *runtime, int device);

typedef struct gpu_share {
    int batches;
    int64_t cells;
} gpu_share;

gpu_share share_of_gpus(elstar_runtime *runtime, const elstar_partition *partition);

/* A constrained, symmetric, positive operator with stored data, on `side` x `side` cells. */
const model *stored_operator(elstar_runtime *runtime, int side, int batch_count);

/* A few tasks, and a check of their result. */
void assert_computes(elstar_runtime *runtime);

#endif
