/* The numbers that are the same at all points of a kernel. */
#include "form/context.h"

#include "form/parameters.h"
#include "space/side_basis.h"

void context_clear(struct context *self)
{
    object_release(self->qfunction);
    object_release(self->evaluator);
    symbol_list_clear(&self->inputs);
    free(self->values);
    free(self->variables);
    free(self->scratch);
}

struct parts {
    symbols *all;
    int count;
    expr *items;
};

static expr take_part(void *data, expr part)
{
    struct parts *self = data;
    self->items[self->count] = part;
    return SYMBOL(self->all, .kind = SYMBOL_UNIFORM, .index = self->count++);
}

static void set_areas(struct context *self, const element_set *elements)
{
    double area[3] = {0};
    if (elements->seen_from)
        side_reference_area(elements->shape, elements->seen_from - 1, area);
    for (int i = 0; i < self->inputs.count; i++)
        if (self->inputs.items[i].symbol.kind == SYMBOL_AREA)
            self->variables[self->inputs.items[i].variable] =
                area[self->inputs.items[i].symbol.index];
}

elstar_status context_take(struct context *self, const elstar_form *form, symbols *all,
                           const struct piece *piece, int count, expr *roots)
{
    SCOPED_SYMBOL_LIST struct symbol_list used = {0};
    SCOPED bool *is_uniform = NULL;
    SCOPED expr *items = NULL;
    int64_t operations = 0;
    TRY(symbols_list(all, count, roots, &used));
    TRY(graph_cost(all->graph, count, roots, &operations));
    TRY(ALLOCATE(is_uniform, all->count));
    TRY(ALLOCATE(items, used.count + 2 * operations + count));
    for (int i = 0; i < used.count; i++)
        is_uniform[used.items[i].variable] = symbol_is_uniform(
            form, used.items[i].symbol, piece->where->boundary && !piece->cell_groups);
    struct parts parts = {all, 0, items};
    TRY(graph_replace_parts(all->graph, count, roots, is_uniform, take_part, &parts, roots));
    self->count = parts.count;
    TRY(symbols_list(all, parts.count, items, &self->inputs));
    TRY(evaluator_create(all->graph, parts.count, items, &self->evaluator));
    TRY(ALLOCATE(self->scratch, evaluator_scratch_length(self->evaluator)));
    TRY(ALLOCATE(self->variables, all->count));
    set_areas(self, piece->elements);
    return ALLOCATE(self->values, parts.count);
}

elstar_status context_update(struct context *self, const elstar_form *form,
                             const double factors[FACTOR_COUNT])
{
    for (int i = 0; i < self->inputs.count; i++) {
        const struct symbol symbol = self->inputs.items[i].symbol;
        double *kept = &self->variables[self->inputs.items[i].variable];
        double value = symbol.kind == SYMBOL_FACTOR ? factors[symbol.index] : *kept;
        symbol_update(form, symbol, &value);
        self->is_set = self->is_set && value == *kept;
        *kept = value;
    }
    if (self->is_set || self->count == 0)
        return ELSTAR_OK;
    evaluator_run(self->evaluator, self->variables, self->scratch, self->values);
    TRY(elstar_qfunction_set_context(self->qfunction, self->values,
                                     (size_t)self->count * sizeof *self->values));
    self->is_set = true;
    return ELSTAR_OK;
}
