/* What the variables of a form's expressions stand for. */
#ifndef ELSTAR_FORM_SYMBOLS_H
#define ELSTAR_FORM_SYMBOLS_H

#include "base/table.h"
#include "symbolic/graph.h"

enum symbol_kind {
    /* The same on all elements of a kernel. */
    SYMBOL_TIME,
    SYMBOL_PER_UNIT, /* 1 over the unit of length */
    SYMBOL_FACTOR,   /* an operator's own number, by enum operator_factor */
    SYMBOL_AREA,     /* [direction], from side_reference_area() */
    SYMBOL_UNIFORM,  /* an expression of those and of parameters, as a kernel gets it */
    /* At least the same within an element. */
    SYMBOL_PARAMETER,
    SYMBOL_GROUP,
    /* At a point, in physical space. */
    SYMBOL_POSITION, /* [axis], in the mesh's unit */
    SYMBOL_FIELD,    /* by field_slot() */
    SYMBOL_SAMPLE,   /* of a parameter that the host evaluates */
    SYMBOL_NORMAL,
    SYMBOL_SIZE,
    SYMBOL_INVERSE, /* [direction][3]: the gradients of the reference coordinates */
    SYMBOL_MEASURE, /* with the weight */
    /* At a point, as kernels get them. */
    SYMBOL_WEIGHT,
    SYMBOL_JACOBIAN, /* [direction][axis] */
    SYMBOL_SLOPE,    /* a field's gradient on the reference element, by field_slot() */
    SYMBOL_STORED
};

enum operator_factor { FACTOR_SHIFT, FACTOR_SIGN, FACTOR_COUNT };

/* What a symbol of a field stands for. The direction is the vector to which a Jacobian is applied.
 */
enum role { ROLE_VALUE, ROLE_RATE, ROLE_DIRECTION };

struct symbol {
    enum symbol_kind kind;
    int index;
    int owner; /* a field or a parameter */
    enum role role;
};

/* Each component has its value, and then three derivatives. */
enum { SLOTS_PER_COMPONENT = 4, NO_DERIVATIVE = -1 };

static inline int field_slot(int component, int derivative)
{
    return component * SLOTS_PER_COMPONENT + 1 + derivative;
}

static inline int slot_component(int slot)
{
    return slot / SLOTS_PER_COMPONENT;
}

static inline int slot_derivative(int slot)
{
    return slot % SLOTS_PER_COMPONENT - 1;
}

static inline bool symbol_is_gradient(struct symbol symbol)
{
    return symbol.kind == SYMBOL_FIELD && slot_derivative(symbol.index) != NO_DERIVATIVE;
}

static inline bool symbol_varies(struct symbol symbol)
{
    return symbol.kind >= SYMBOL_POSITION;
}

/* Whether they are parts of one array. */
static inline bool symbols_share_source(struct symbol a, struct symbol b)
{
    return a.kind == b.kind && a.owner == b.owner && a.role == b.role;
}

static inline bool symbols_are_same(struct symbol a, struct symbol b)
{
    return symbols_share_source(a, b) && a.index == b.index;
}

/* A graph with the meanings of its variables. */
typedef struct symbols {
    object counted;
    graph *graph;
    table numbers;
    int64_t count, capacity;
    struct symbol *items; /* [variable] */
    bool lacked_memory;
} symbols;

elstar_status symbols_create(symbols **self);

/* As with the graph's own calls, a failure is reported by the next call that has a status. */
expr symbols_get(symbols *self, struct symbol symbol);
#define SYMBOL(self, ...) symbols_get(self, (struct symbol){__VA_ARGS__})

/* Reports that failure. Once there has been one, it always does. */
elstar_status symbols_status(const symbols *self);

/* The variables that some roots depend on, in an order that depends only on their meanings. */
struct symbol_list {
    int count;
    struct listed_symbol {
        struct symbol symbol;
        int variable;
    } * items;
};

void symbol_list_clear(struct symbol_list *list);
#define SCOPED_SYMBOL_LIST __attribute__((cleanup(symbol_list_clear)))

elstar_status symbols_list(const symbols *self, int count, const expr *roots,
                           struct symbol_list *list);

/* Says what takes a symbol's place, or its direction. `own` is the symbol itself. */
typedef expr (*symbol_rule)(void *data, struct symbol symbol, expr own);

/* `results` may be `roots`. */
elstar_status symbols_substitute(symbols *self, int count, const expr *roots, symbol_rule rule,
                                 void *data, expr *results);
elstar_status symbols_differentiate(symbols *self, int count, const expr *roots, symbol_rule rule,
                                    void *data, expr *results);

/* The derivatives by one symbol. */
elstar_status symbols_differentiate_by(symbols *self, int count, const expr *roots, expr variable,
                                       expr *results);

static inline bool exprs_are_zero(int count, const expr *roots)
{
    for (int i = 0; i < count; i++)
        if (roots[i] != EXPR_ZERO)
            return false;
    return true;
}

/* sum + a b */
static inline expr expr_add_product(graph *g, expr sum, expr a, expr b)
{
    return expr_add(g, sum, expr_multiply(g, a, b));
}

#endif
