/* The nodes that some roots need, each after its operands. The order depends only on the roots'
 * structure. Every pass over a graph is a loop over such a listing. */
#ifndef ELSTAR_SYMBOLIC_LISTING_H
#define ELSTAR_SYMBOLIC_LISTING_H

#include "symbolic/node.h"

struct listing_line {
    enum operation operation;
    expr node;
    int operands[MOST_OPERANDS]; /* earlier lines, and 0 beyond the arity */
    double value;                /* as in the node */
};

/* All zeros is an empty one. */
struct listing {
    int64_t count, capacity;
    struct listing_line *lines;
    int *roots; /* their lines */
};

void listing_clear(struct listing *self);
#define SCOPED_LISTING __attribute__((cleanup(listing_clear)))

elstar_status listing_make(const graph *source, int count, const expr *roots, struct listing *self);

#endif
