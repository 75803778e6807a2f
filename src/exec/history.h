/* The outcomes that a vector's values depend on, until they are known to be good. A history is a
 * node of a graph that all share, so merging two costs the same however long they are. */
#ifndef ELSTAR_EXEC_HISTORY_H
#define ELSTAR_EXEC_HISTORY_H

#include "exec/outcome.h"

/* A runtime's nodes whose outcomes may not all have finished, oldest first. */
struct ledger {
    pthread_mutex_t lock;
    struct history_node *first, *last;
};

/* Releases the oldest nodes, as far as their outcomes have finished. */
void ledger_settle(struct ledger *ledger);

/* All zero is empty. */
struct history {
    struct history_node *node;
};

/* Of one outcome. */
elstar_status history_begin(struct history *history, struct ledger *ledger,
                            struct outcome *outcome);
void history_clear(struct history *history);
elstar_status history_merge(struct history *history, const struct history *other);

/* The earliest failure so far. */
elstar_status history_check(const struct history *history);

#endif
