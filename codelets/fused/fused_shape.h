/* Chooses a fused CUDA kernel's variant and launch shape for a card, by a model. */
#ifndef ELSTAR_CODELETS_FUSED_SHAPE_H
#define ELSTAR_CODELETS_FUSED_SHAPE_H

#include "machine/cuda.h"
#include "plan/plan.h"

/* A kernel's arguments may take 4 KiB. */
enum { FUSED_MOST_OPERANDS = 120 };

/* Blocks are sized so that a multiprocessor's shared memory holds at least this many. */
enum { FEWEST_RESIDENT_BLOCKS = 4 };

/* Where a tensor field's z-lines are while the qfunctions run. */
enum holding {
    HOLD_POINTS,    /* in registers */
    HOLD_NODES,     /* in registers, and evaluated at each point; for a source of very few nodes */
    HOLD_IN_SHARED, /* when there are too many for the registers */
    HOLD_CORNERS /* as HOLD_NODES, for a trilinear source, which each thread contracts by itself */
};

/* How stored data reach the threads. */
enum fetch {
    FETCH_AT_USE,
    FETCH_TO_CACHE,
    FETCH_BULK,   /* to shared memory, by the copy engine */
    FETCH_PADDED, /* to shared memory, by the threads, and with room between the elements */
    FETCH_COUNT
};

/* The choices that a model predicts poorly, and that tuning tries. */
struct fused_variant {
    int32_t most_threads;
    int32_t spare_registers; /* for each thread, beyond its lines */
    int32_t fetch;
    int32_t in_shared;    /* hold lines in shared memory */
    int32_t keeps_tables; /* in registers, from the gather to the scatter */
    int32_t merges;       /* sum within a warp what its elements add to the same node */
    int32_t
        run; /* in the dense form, the elements that a thread takes together: with tiles, 1 or 2 */
    int32_t tiles; /* in the dense form, multiply on FP64 tensor cores */
};

struct fused_variant fused_variant_default(const struct plan *plan, const struct cuda_card *card);

/* The default for a card without tensor cores. */
struct fused_variant fused_plain_variant(const struct plan *plan);

/* Whether the card has tensor cores for the plan. */
bool fused_can_tile(const struct plan *plan, const struct cuda_card *card);

/* Whether the plan has stored data, so that the way to fetch them matters. */
bool fused_fetches(const struct plan *plan);

/* Whether several elements' threads read stored data at once. Unpadded, these may share banks. */
bool fused_wants_padding(const struct plan *plan);

/* Whether a warp adds several elements into a vector at once. */
bool fused_can_merge(const struct plan *plan);

struct fused_shape {
    int lanes;
    int elements, threads, resident_blocks;
    int row_stride, plane_stride, element_stride; /* of shared memory, in scalars */
    int shared_bytes;
    enum fetch fetch;
    bool keeps_tables, merges, tiles;
    int ahead; /* the elements in all resident blocks */
    int bulk_copies, barrier_place;
    int run;
    struct {
        enum holding holding;
        int first_plane, depth;
        int copy_place, copy_stride; /* of stored data in shared memory */
        int place, stride;           /* in the other forms: of its part of shared memory */
    } fields[FUSED_MOST_OPERANDS];
};

/* Fails if one element does not fit in the card's shared memory. */
elstar_status fused_shape_choose(const struct plan *plan, const struct cuda_card *card, int lanes,
                                 struct fused_variant variant, struct fused_shape *shape);

void fused_shape_write(FILE *stream, const struct plan *plan, const struct fused_shape *shape);

/* The default variant and the shape of the dense and the scattered form, in fused_shape_flat.c. */
int fused_flat_run(const struct plan *plan);
elstar_status fused_flat_shape(const struct plan *plan, const struct cuda_card *card,
                               struct fused_variant variant, struct fused_shape *shape);

/* Likewise on tensor cores, in fused_shape_tiles.c. A run of 0 says that they are unlikely to pay.
 */
struct fused_variant fused_tiled_variant(const struct plan *plan, const struct cuda_card *card);
void fused_tiled_shape(const struct plan *plan, const struct cuda_card *card,
                       struct fused_variant variant, struct fused_shape *shape);

/* What all forms share, in fused_occupancy.c. `scalars` are those that a thread holds. */
elstar_status fused_check_fit(int64_t element_bytes, const struct cuda_card *card);
int64_t fused_most_elements(int64_t element_bytes, const struct cuda_card *card);
void fused_choose_occupancy(const struct plan *plan, const struct cuda_card *card,
                            int spare_registers, int scalars, struct fused_shape *shape);

#endif
