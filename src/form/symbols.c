/* What the variables of a form's expressions stand for. */
#include "form/symbols.h"

static void symbols_clear(void *data)
{
    symbols *self = data;
    object_release(self->graph);
    table_clear(&self->numbers);
    free(self->items);
}

elstar_status symbols_create(symbols **self)
{
    SCOPED_OBJECT symbols *made = NULL;
    TRY(OBJECT_CREATE(made, symbols_clear));
    TRY(graph_create(&made->graph));
    *self = TAKE(made);
    return ELSTAR_OK;
}

/* Symbols that a kernel gets from one input have neighbouring keys. */
static int64_t key_of(struct symbol symbol)
{
    return (int64_t)symbol.kind << 56 | (int64_t)symbol.role << 52 | (int64_t)symbol.owner << 24 |
           symbol.index;
}

expr symbols_get(symbols *self, struct symbol symbol)
{
    const table_entry *known = table_find(&self->numbers, key_of(symbol));
    if (known)
        return expr_variable(self->graph, (int)known->value);
    if (RESERVE(self->items, self->capacity, self->count + 1) != ELSTAR_OK ||
        table_add(&self->numbers, key_of(symbol), self->count) != ELSTAR_OK) {
        self->lacked_memory = true;
        return EXPR_ZERO;
    }
    self->items[self->count] = symbol;
    return expr_variable(self->graph, (int)self->count++);
}

elstar_status symbols_status(const symbols *self)
{
    if (self->lacked_memory)
        return FAIL(ELSTAR_ERROR_MEMORY, "out of host memory for a form's expressions");
    return graph_status(self->graph);
}

void symbol_list_clear(struct symbol_list *list)
{
    free(list->items);
    *list = (struct symbol_list){0};
}

static int compare_listed(const void *left, const void *right)
{
    const int64_t a = key_of(((const struct listed_symbol *)left)->symbol);
    const int64_t b = key_of(((const struct listed_symbol *)right)->symbol);
    return (a > b) - (a < b);
}

elstar_status symbols_list(const symbols *self, int count, const expr *roots,
                           struct symbol_list *list)
{
    SCOPED bool *used = NULL;
    TRY(symbols_status(self));
    TRY(ALLOCATE(used, self->count));
    TRY(graph_find_variables(self->graph, count, roots, used));
    int length = 0;
    for (int v = 0; v < self->count; v++)
        length += used[v];
    TRY(ALLOCATE(list->items, length));
    list->count = 0;
    for (int v = 0; v < self->count; v++)
        if (used[v])
            list->items[list->count++] = (struct listed_symbol){self->items[v], v};
    qsort(list->items, (size_t)list->count, sizeof *list->items, compare_listed);
    return ELSTAR_OK;
}

static elstar_status apply_rule(symbols *self, int count, const expr *roots, symbol_rule rule,
                                void *data, expr **by_variable)
{
    SCOPED_SYMBOL_LIST struct symbol_list list = {0};
    TRY(symbols_list(self, count, roots, &list));
    TRY(ALLOCATE(*by_variable, self->count));
    for (const struct listed_symbol *item = list.items; item < list.items + list.count; item++)
        (*by_variable)[item->variable] =
            rule(data, item->symbol, expr_variable(self->graph, item->variable));
    return symbols_status(self);
}

elstar_status symbols_substitute(symbols *self, int count, const expr *roots, symbol_rule rule,
                                 void *data, expr *results)
{
    SCOPED expr *replacements = NULL;
    TRY(apply_rule(self, count, roots, rule, data, &replacements));
    return graph_substitute(self->graph, count, roots, replacements, results);
}

elstar_status symbols_differentiate(symbols *self, int count, const expr *roots, symbol_rule rule,
                                    void *data, expr *results)
{
    SCOPED expr *directions = NULL;
    TRY(apply_rule(self, count, roots, rule, data, &directions));
    return graph_differentiate(self->graph, count, roots, directions, results);
}

static expr along_one(void *variable, struct symbol symbol, expr own)
{
    (void)symbol;
    return own == *(const expr *)variable ? EXPR_ONE : EXPR_ZERO;
}

elstar_status symbols_differentiate_by(symbols *self, int count, const expr *roots, expr variable,
                                       expr *results)
{
    return symbols_differentiate(self, count, roots, along_one, &variable, results);
}
