/* The nodes that a layout shares with other ranks, and the parcels in which they travel. None of it
 * depends on the batches' homes, so a rank can move batches without telling the others. */
#ifndef ELSTAR_BATCH_SHARING_H
#define ELSTAR_BATCH_SHARING_H

#include "batch/layout.h"
#include "exec/message.h"

/* One for each node and each other rank that has it, sorted by both. */
struct sharers {
    int64_t count;
    struct sharer {
        int64_t node, rank, node_there; /* in the callers' numberings */
    } * items;
};

void sharers_clear(struct sharers *sharers);

/* All ranks call it together. `global_nodes` is as in elstar_layout_options. */
elstar_status sharers_find(elstar_team *team, int64_t node_count, const int64_t *global_nodes,
                           struct sharers *sharers);

/* What one batch sends to one other rank, in each exchange. */
struct parcel {
    struct line line;
    int batch; /* the sender's */
    int64_t count;
    int64_t *items;
};

struct parcels {
    int64_t count, capacity;
    struct parcel *items;
};

/* Adds a batch's parcels, and tells of them in the letters. For each rank, `lists` has two words
 * for each item: as this rank knows it, and as that one. They are emptied. */
elstar_status parcels_announce(struct parcels *out, int64_t channel, int batch,
                               struct letters *lists, struct letters *letters);

/* Adds those that such letters tell of. */
elstar_status parcels_expect(struct parcels *in, int64_t channel, const struct letters *letters);
void parcels_clear(struct parcels *parcels);

/* The first of a batch, among parcels that are sorted by batch. */
int64_t parcels_first_of(const struct parcels *parcels, int batch);

struct sharing {
    object base;
    struct parcels out;  /* by batch and rank; the items are the batch's numbers of nodes */
    struct parcels in;   /* by rank and batch; the items are the caller's numbers */
    int64_t lower_count; /* of those, the ones from ranks before this */
};

/* For a layout whose nodes are numbered. All ranks call it together. */
elstar_status sharing_create(const elstar_layout *layout, const struct sharers *sharers,
                             struct sharing **sharing);

#endif
