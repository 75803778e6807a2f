/* The nodes that a layout shares with other ranks, and the messages in which they travel. None of
 * it depends on the batches' homes, so a rank can move batches without telling the others. */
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
struct message {
    struct route route;
    int batch; /* the sender's */
    int64_t count;
    int64_t *items;
};

struct messages {
    int64_t count, capacity;
    struct message *items;
};

/* Adds a batch's messages, and describes them in the payloads for their receivers. For each rank,
 * `lists` has two words for each item: its number here, and its number there. They are emptied. */
elstar_status messages_announce(struct messages *out, int64_t channel, int batch,
                                struct payloads *lists, struct payloads *payloads);

/* Adds the messages that such payloads describe. */
elstar_status messages_expect(struct messages *in, int64_t channel,
                              const struct payloads *payloads);
void messages_clear(struct messages *messages);

/* The first of a batch, among messages that are sorted by batch. */
int64_t messages_first_of(const struct messages *messages, int batch);

struct sharing {
    object base;
    struct messages out; /* by batch and rank; the items are the batch's numbers of nodes */
    struct messages in;  /* by rank and batch; the items are the caller's numbers */
    int64_t lower_count; /* of those, the ones from ranks before this */
};

/* For a layout whose nodes are numbered. All ranks call it together. */
elstar_status sharing_create(const elstar_layout *layout, const struct sharers *sharers,
                             struct sharing **sharing);

#endif
