/* The exchange of a vector's shared nodes: afterwards, every copy holds the sum of all copies. Each
 * adds them in the order of ranks and batches, so that all get the same bits. */
#ifndef ELSTAR_LINALG_NODE_EXCHANGE_H
#define ELSTAR_LINALG_NODE_EXCHANGE_H

#include "batch/exchange.h"
#include "linalg/vector.h"

/* The layout keeps it. It is NULL if there can be no shared nodes. */
elstar_status node_exchange_of(elstar_layout *layout, struct exchange **found);

/* One round is begun, gathered for every batch, and then scattered. */
elstar_status node_exchange_begin(elstar_vector *y);
elstar_status node_exchange_gather(struct submission *submission, const elstar_vector *y,
                                   int batch);
elstar_status node_exchange_scatter(struct submission *submission, const elstar_vector *y);

/* During a round. As exchange_can_overlap(). */
bool node_exchange_can_overlap(const elstar_vector *y, int batch);

/* A whole round. */
elstar_status node_exchange_submit(struct submission *submission, elstar_vector *y);

/* Gives the nodes that ranks share their owners' values. */
elstar_status node_exchange_from_owners(struct submission *submission, elstar_vector *y);

#endif
