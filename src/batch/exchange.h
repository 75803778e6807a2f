/* The exchange between batches, on any devices and ranks.
 *
 * A batch gathers one send buffer for each memory node that has a neighbour, its own included, and
 * one for each other rank that has. It then scatters the buffers for its own memory node and those
 * that other ranks have sent. What is gathered, and where it goes, is the planner's business. */
#ifndef ELSTAR_BATCH_EXCHANGE_H
#define ELSTAR_BATCH_EXCHANGE_H

#include "batch/sharing.h"
#include "codelets/mirror/mirror.h"

enum exchange_mode {
    EXCHANGE_ADDS,  /* each shared node of a vector becomes the sum of its copies */
    EXCHANGE_COPIES /* a halo is filled with the traces of its neighbours */
};

struct exchange_shape {
    enum exchange_mode mode;
    const elstar_partition *cells;
    elstar_precision precision;
    int gather_block, scatter_block; /* scalars for each index of a gather and each row */
    const struct messages *out, *in;
    int64_t lower_count; /* the first messages of `in`, which come from lower ranks */
};

/* The sources of a scatter are the messages from lower ranks, the batches, and the other messages,
 * in that order. */
struct exchange_batch {
    int destination; /* its memory node, counted among the exchange's */
    bool sends;      /* some of its buffers take a transfer or a message, which its core can hide */
    int64_t first;   /* the scalar of its target at which the scatter's rows begin */
    struct scatter_table scatter;
    int source_count, *sources; /* ascending */
};

/* For the present homes of the batches. */
struct exchange {
    object base;
    struct exchange_shape shape;
    int64_t generation, bytes_sent; /* to other memory nodes and ranks */
    int batch_count, destination_count;
    struct exchange_batch *batches;
    /* The indices to gather: [batch][destination], and then [message that goes out]. */
    int64_t gather_count;
    struct buffer *gathers;
};

/* ---- Planning ---- */

/* One that moves nothing yet. The partition and the messages must outlive its use. */
elstar_status exchange_create(struct exchange_shape shape, struct exchange **exchange);

static inline int64_t exchange_gather_for_batch(const struct exchange *exchange, int from, int to)
{
    return (int64_t)from * exchange->destination_count + exchange->batches[to].destination;
}

static inline int64_t exchange_gather_for_message(const struct exchange *exchange, int64_t message)
{
    return (int64_t)exchange->batch_count * exchange->destination_count + message;
}

elstar_status exchange_set_gather(struct exchange *exchange, int64_t gather,
                                  const uint32_t *indices, int64_t count);

/* `slots` has the sources of the lists' entries, and is overwritten. */
elstar_status exchange_set_scatter(struct exchange *exchange, int batch, int64_t first,
                                   struct scatter_lists lists, uint32_t *slots);

/* ---- Running ---- */

/* One array's send and receive buffers. */
struct exchange_buffers;

/* Starts a round, with new buffers if `*buffers` is NULL or another exchange's. Release them with
 * object_release(). */
elstar_status exchange_begin(struct exchange *exchange, struct exchange_buffers **buffers);

/* In a round, every batch gathers and then sends. Receiving comes after all sends, and before the
 * scatters. */
void exchange_add_gather(struct commands *commands, const struct exchange_buffers *buffers,
                         int batch, const struct buffer *array);
elstar_status exchange_send(const struct exchange_buffers *buffers, int batch);
void exchange_receive(const struct exchange_buffers *buffers);
void exchange_add_scatter(struct commands *commands, const struct exchange_buffers *buffers,
                          int batch, const struct buffer *target);

/* Whether the batch gains by doing its rim apart from its core. */
bool exchange_can_overlap(const struct exchange *exchange, int batch, struct site site);

#endif
