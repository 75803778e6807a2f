/* Stores each node of a graph once. */
#include "symbolic/node.h"

#include <math.h>

#include "base/hash.h"

static void clear_graph(void *data)
{
    graph *self = data;
    free(self->nodes);
    free(self->slots);
}

elstar_status graph_create(graph **self)
{
    SCOPED_OBJECT graph *made = NULL;
    TRY(OBJECT_CREATE(made, clear_graph));
    expr_constant(made, 0);
    expr_constant(made, 1);
    TRY(graph_status(made));
    *self = TAKE(made);
    return ELSTAR_OK;
}

elstar_status graph_status(const graph *self)
{
    if (self->status == ELSTAR_ERROR_MEMORY)
        return FAIL(self->status, "out of host memory for a graph of expressions");
    if (self->status != ELSTAR_OK)
        return FAIL(self->status,
                    "the functions and their derivatives take more than %d operations",
                    MOST_GRAPH_NODES);
    return ELSTAR_OK;
}

static uint64_t bits_of(double value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static bool are_alike(const struct node *a, const struct node *b)
{
    return a->hash == b->hash && a->operation == b->operation &&
           bits_of(a->value) == bits_of(b->value) &&
           memcmp(a->operands, b->operands, sizeof a->operands) == 0;
}

/* The slot that has the node, or the empty one where it belongs. */
static expr *slot_of(const graph *self, const struct node *node)
{
    const uint64_t mask = (uint64_t)self->slot_count - 1;
    uint64_t at = node->hash & mask;
    while (self->slots[at] && !are_alike(&self->nodes[self->slots[at] - 1], node))
        at = (at + 1) & mask;
    return &self->slots[at];
}

static elstar_status make_room(graph *self)
{
    if (self->count == MOST_GRAPH_NODES)
        return ELSTAR_ERROR_COMPILE;
    TRY(RESERVE(self->nodes, self->capacity, self->count + 1));
    if (2 * self->count < self->slot_count)
        return ELSTAR_OK;
    const int64_t slot_count = MAX(256, 2 * self->slot_count);
    expr *slots = NULL;
    TRY(ALLOCATE(slots, slot_count));
    free(self->slots);
    self->slots = slots;
    self->slot_count = slot_count;
    for (expr i = 0; i < self->count; i++)
        *slot_of(self, &self->nodes[i]) = i + 1;
    return ELSTAR_OK;
}

static expr intern(graph *self, struct node node)
{
    if (self->status == ELSTAR_OK)
        self->status = make_room(self);
    if (self->status != ELSTAR_OK)
        return EXPR_ZERO;
    node.hash = hash_word(hash_word(node.operation) ^ bits_of(node.value));
    for (int i = 0; i < operation_infos[node.operation].arity; i++)
        node.hash = hash_word(3 * node.hash + self->nodes[node.operands[i]].hash);
    expr *slot = slot_of(self, &node);
    if (!*slot) {
        self->nodes[self->count++] = node;
        *slot = (expr)self->count;
    }
    return *slot - 1;
}

expr graph_node(graph *self, enum operation operation, expr a, expr b, expr c)
{
    return intern(self, (struct node){.operation = operation, .operands = {a, b, c}});
}

/* There is one zero and one NaN. */
expr expr_constant(graph *self, double value)
{
    const double plain = value == 0 ? 0 : isnan(value) ? (double)NAN : value;
    return intern(self, (struct node){.operation = OP_CONSTANT, .value = plain});
}

expr expr_variable(graph *self, int variable)
{
    return intern(self, (struct node){.operation = OP_VARIABLE, .value = variable});
}

bool expr_is_constant(const graph *self, expr a, double *value)
{
    if (self->nodes[a].operation != OP_CONSTANT)
        return false;
    if (value)
        *value = self->nodes[a].value;
    return true;
}

bool expr_is_truth(const graph *self, expr a)
{
    const enum operation operation = self->nodes[a].operation;
    return a == EXPR_ZERO || a == EXPR_ONE || (operation >= OP_LESS && operation <= OP_OR);
}
