/* The inside of a graph. */
#ifndef ELSTAR_SYMBOLIC_NODE_H
#define ELSTAR_SYMBOLIC_NODE_H

#include "symbolic/graph.h"
#include "symbolic/operation.h"

struct node {
    uint64_t hash; /* of the structure below it, and so the same in any graph */
    double value;  /* of a constant, or the number of a variable */
    expr operands[MOST_OPERANDS];
    enum operation operation;
};

struct graph {
    object object;
    elstar_status status;
    int64_t count, capacity;
    struct node *nodes;
    int64_t slot_count; /* a power of two */
    expr *slots;        /* an open hash table of nodes plus 1 */
};

/* Finds or adds exactly this node. Operands beyond the arity are EXPR_ZERO. */
expr graph_node(graph *self, enum operation operation, expr a, expr b, expr c);

/* The same with all simplifications. */
expr expr_apply(graph *self, enum operation operation, expr a, expr b, expr c);

static inline expr expr_unary(graph *self, enum operation operation, expr a)
{
    return expr_apply(self, operation, a, EXPR_ZERO, EXPR_ZERO);
}

static inline expr expr_binary(graph *self, enum operation operation, expr a, expr b)
{
    return expr_apply(self, operation, a, b, EXPR_ZERO);
}

/* Whether it can only be 0 or 1. */
bool expr_is_truth(const graph *self, expr a);

/* 1 where `a` is not 0. */
expr expr_truth(graph *self, expr a);

#endif
