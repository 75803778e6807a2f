/* Chooses a fused CUDA kernel's variant and launch shape for a card, by a model. */
#ifndef ELSTAR_CODELETS_FUSED_SHAPE_H
#define ELSTAR_CODELETS_FUSED_SHAPE_H

#include "plan/plan.h"
#include "runtime/cuda.h"

/* A kernel's arguments may take 4 KiB. */
enum { FUSED_MOST_OPERANDS = 120 };

/* Where a tensor field's z-lines are while the qfunctions run. */
enum holding {
    HOLD_POINTS,   /* in registers */
    HOLD_NODES,    /* in registers, and evaluated at each point; for a source of very few nodes */
    HOLD_IN_SHARED /* when there are too many for the registers */
};

struct fused_shape {
    int lanes;
    int elements, threads, resident_blocks;
    int row_stride, plane_stride, element_stride; /* of shared memory, in scalars */
    int shared_bytes;
    int prefetch, ahead;
    struct {
        enum holding holding;
        int first_plane, depth;
    } fields[FUSED_MOST_OPERANDS];
};

/* Fails if one element does not fit in the card's shared memory. */
elstar_status fused_shape_choose(const struct plan *plan, const struct cuda_card *card, int lanes,
                                 struct fused_shape *shape);

void fused_shape_write(FILE *stream, const struct plan *plan, const struct fused_shape *shape);

#endif
