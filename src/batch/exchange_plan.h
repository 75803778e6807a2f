/* The tables of a layout's mirror exchange, for the present homes of its batches. */
#ifndef ELSTAR_BATCH_EXCHANGE_PLAN_H
#define ELSTAR_BATCH_EXCHANGE_PLAN_H

#include "batch/sharing.h"
#include "codelets/mirror/mirror.h"

/* The sources of a sum are the parcels from earlier ranks, the layout's own batches, and the
 * parcels from later ranks, numbered in that order. */
struct exchange_batch {
    int destination; /* its memory node, counted among the layout's */
    struct scatter_table scatter;
    int source_count, *sources; /* ascending */
};

struct exchange {
    object base;
    int64_t generation, bytes_sent; /* to other memory nodes and ranks */
    int batch_count, destination_count;
    int memory_nodes[MAX_DEVICES]; /* [destination] */
    struct exchange_batch *batches;
    /* The nodes to pack: [batch][destination], and then [parcel that goes out]. */
    int64_t gather_count;
    struct buffer *gathers;
};

/* The layout keeps it. */
elstar_status exchange_of(elstar_layout *layout, struct exchange **found);

/* An empty one for a single rank. */
const struct sharing *layout_sharing(const elstar_layout *layout);

static inline int64_t exchange_first_parcel(const struct exchange *exchange)
{
    return (int64_t)exchange->batch_count * exchange->destination_count;
}

#endif
