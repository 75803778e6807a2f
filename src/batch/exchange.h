/* The mirror exchange: afterwards, every copy of a shared node holds the sum of all its copies.
 *
 * A batch gathers one buffer for each memory node that has a neighbour, itself included, and one
 * for each other rank that has. It then sums the buffers for its own memory node and those that
 * other ranks have sent, in the order of ranks and batches, so that all copies get the same bits.
 */
#ifndef ELSTAR_BATCH_EXCHANGE_H
#define ELSTAR_BATCH_EXCHANGE_H

#include "batch/vector.h"

static inline bool batch_has_shared_nodes(const elstar_layout *layout, int batch)
{
    return layout->batches[batch].first_shared < layout->batches[batch].node_count;
}

/* All batches' gathers must be submitted before the scatters. */
elstar_status exchange_submit_gather(struct submission *submission, elstar_vector *y, int batch);
elstar_status exchange_submit_scatters(struct submission *submission, elstar_vector *y);

/* Both, for all batches. */
elstar_status exchange_submit(struct submission *submission, elstar_vector *y);

/* Gives the nodes that ranks share their owners' values. */
elstar_status exchange_submit_from_owners(struct submission *submission, elstar_vector *y);

#endif
