/* The fused family: all of a plan's stages in one generated kernel. */
#ifndef ELSTAR_CODELETS_FUSED_H
#define ELSTAR_CODELETS_FUSED_H

#include "codelets/builtin.h"
#include "codelets/fused/fused_shape.h"

/* For batches of one number of lanes. */
struct fused_kernel {
    struct kernel kernel;
    size_t scratch_bytes;
};

/* The lanes of a batch whose home is a CPU. */
int fused_cpu_lanes(elstar_precision precision);

/* For a GPU with `shape`, and for the CPU with NULL. */
elstar_status fused_source(const struct plan *plan, const struct fused_shape *shape, char **source);

/* Adds what is missing for these devices. ELSTAR_ERROR_COMPILE says why the plan cannot be fused.
 */
elstar_status fused_load(elstar_runtime *runtime, const struct plan *plan, int lanes,
                         device_set devices, struct fused_kernel *kernel);

/* For one GPU, compiled side by side. */
elstar_status fused_load_variants(elstar_runtime *runtime, const struct plan *plan, int lanes,
                                  int device, int count, const struct fused_variant *variants,
                                  struct cuda_launch *launches);

struct fused_binding {
    const struct buffer *data, *table;
    const struct buffer *matrices; /* of its basis, in the dense form */
    int64_t component_stride;
    bool masked;
    bool stores; /* a sink may store what no other element writes */
};

/* Does elements `first` to `end` of a batch. `bindings` has the plan's fields, and then each call's
 * context. */
void fused_add(struct commands *commands, const struct fused_kernel *kernel,
               const struct plan *plan, struct elements elements, int32_t first, int32_t end,
               const struct fused_binding *bindings);

#endif
