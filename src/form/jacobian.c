/* The derivatives of a form's terms. What does not depend on the direction is either recomputed in
 * each application or stored: as the matrix at each point, or as the state there. */
#include "form/jacobian.h"

#include <string.h>

#include "form/geometry.h"

/* ---- In physical space ---- */

struct differentiation {
    symbols *all;
    enum derivative by;
};

static expr direction_of(void *data, struct symbol symbol, expr own)
{
    (void)own;
    const struct differentiation *self = data;
    const bool is_rate = symbol.role == ROLE_RATE;
    if (symbol.kind != SYMBOL_FIELD || symbol.owner >= MOST_UNKNOWNS ||
        self->by == (is_rate ? BY_VALUE : BY_RATE))
        return EXPR_ZERO;
    const expr weight = is_rate && self->by == BY_BOTH
                            ? SYMBOL(self->all, .kind = SYMBOL_FACTOR, .index = FACTOR_SHIFT)
                            : EXPR_ONE;
    symbol.role = ROLE_DIRECTION;
    return expr_multiply(self->all->graph, weight, symbols_get(self->all, symbol));
}

static expr without_rate(void *data, struct symbol symbol, expr own)
{
    (void)data;
    return symbol.role == ROLE_RATE ? EXPR_ZERO : own;
}

static elstar_status find_action(symbols *all, const struct physics *physics, enum derivative by,
                                 expr *action)
{
    TRY(symbols_differentiate(all, physics->count, physics->values, direction_of,
                              &(struct differentiation){all, by}, action));
    return by == BY_BOTH
               ? ELSTAR_OK
               : symbols_substitute(all, physics->count, action, without_rate, NULL, action);
}

elstar_status jacobian_matrix(struct equations *equations, const struct integral *integral,
                              enum derivative by, expr *matrix)
{
    const elstar_form *form = equations->form;
    const int slots = form->slot_count;
    expr action[MOST_SLOTS], column[MOST_SLOTS];
    TRY(find_action(equations->all, &integral->physics, by, action));
    for (int j = 0; j < slots; j++) {
        const expr direction =
            symbols_get(equations->all, form_slot_symbol(form, j, ROLE_DIRECTION));
        TRY(symbols_differentiate_by(equations->all, slots, action, direction, column));
        for (int i = 0; i < slots; i++)
            matrix[i * slots + j] = column[i];
    }
    return ELSTAR_OK;
}

elstar_status jacobian_is_symmetric(struct equations *equations, enum derivative by,
                                    bool *symmetric)
{
    const int slots = equations->form->slot_count;
    SCOPED expr *matrix = NULL;
    SCOPED uint64_t *prints = NULL;
    TRY(ALLOCATE(matrix, slots * slots));
    TRY(ALLOCATE(prints, slots * slots));
    *symmetric = true;
    for (int64_t k = 0; k < equations->count && *symmetric; k++) {
        TRY(jacobian_matrix(equations, &equations->integrals[k], by, matrix));
        TRY(graph_fingerprint(equations->all->graph, slots * slots, matrix, prints));
        for (int i = 0; i < slots; i++)
            for (int j = 0; j < i; j++)
                *symmetric = *symmetric && prints[i * slots + j] == prints[j * slots + i];
    }
    return ELSTAR_OK;
}

/* ---- What to store ---- */

/* An action on the reference element, in terms of stored values. */
struct split {
    symbols *all;
    int count;
    expr *stored;
    expr action[MOST_SLOTS];
    int64_t cost;
};

static void split_clear(struct split *self)
{
    free(self->stored);
}

static expr store(struct split *self, expr value)
{
    self->stored[self->count] = value;
    return SYMBOL(self->all, .kind = SYMBOL_STORED, .index = self->count++);
}

static expr store_if_varying(void *self, struct symbol symbol, expr own)
{
    const bool is_due = symbol.role != ROLE_DIRECTION && symbol.kind != SYMBOL_STORED;
    return symbol_varies(symbol) && is_due ? store(self, own) : own;
}

static expr store_call(void *self, expr call)
{
    return store(self, call);
}

/* The results of logarithms and the like are stored too, since one such call keeps a CPU's whole
 * kernel from using vectors. The action is linear in the direction, so no call depends on that. */
static elstar_status split_by_state(int slots, const expr *action, struct split *self)
{
    int64_t operations = 0;
    TRY(graph_cost(self->all->graph, slots, action, &operations));
    TRY(ALLOCATE(self->stored, self->all->count + operations));
    TRY(graph_replace_calls(self->all->graph, slots, action, store_call, self, self->action));
    return symbols_substitute(self->all, slots, self->action, store_if_varying, self, self->action);
}

/* Entries that are equal, as in a symmetric matrix, are stored once. */
static elstar_status split_by_matrix(int slots, const expr *action,
                                     const struct symbol_list *inputs, struct split *self)
{
    graph *g = self->all->graph;
    SCOPED_TABLE table places = {0};
    TRY(ALLOCATE(self->stored, slots * inputs->count));
    for (const struct listed_symbol *input = inputs->items; input < inputs->items + inputs->count;
         input++) {
        if (input->symbol.role != ROLE_DIRECTION)
            continue;
        const expr direction = expr_variable(g, input->variable);
        expr column[MOST_SLOTS];
        uint64_t prints[MOST_SLOTS];
        TRY(symbols_differentiate_by(self->all, slots, action, direction, column));
        TRY(graph_fingerprint(g, slots, column, prints));
        for (int i = 0; i < slots; i++) {
            if (prints[i] == 0)
                continue;
            if (!table_find(&places, (int64_t)prints[i]))
                TRY(table_add(&places, (int64_t)prints[i], store(self, column[i])));
            const expr entry = (expr)table_find(&places, (int64_t)prints[i])->value;
            self->action[i] = expr_add_product(g, self->action[i], entry, direction);
        }
    }
    return ELSTAR_OK;
}

/* Reading a value takes as long as this many operations: fewer on a CPU, and more on a GPU. */
static elstar_status find_cost(int slots, struct split *self)
{
    enum { OPERATIONS_PER_VALUE = 24 };
    TRY(graph_cost(self->all->graph, slots, self->action, &self->cost));
    self->cost += (int64_t)OPERATIONS_PER_VALUE * self->count;
    return ELSTAR_OK;
}

static elstar_status add_stored(struct kernel_request kernel, const expr *action,
                                const struct symbol_list *inputs)
{
    const elstar_form *form = kernel.owner->form;
    const int slots = form->slot_count;
    __attribute__((cleanup(split_clear))) struct split state = {.all = kernel.all};
    __attribute__((cleanup(split_clear))) struct split matrix = {.all = kernel.all};
    TRY(split_by_state(slots, action, &state));
    TRY(split_by_matrix(slots, action, inputs, &matrix));
    TRY(find_cost(slots, &state));
    TRY(find_cost(slots, &matrix));
    struct split *best = matrix.cost <= state.cost ? &matrix : &state;
    if (best->count == 0)
        return ELSTAR_OK;
    SCOPED_OBJECT elstar_operator *setup = NULL;
    struct kernel_request setting_up = kernel;
    setting_up.name = "form_setup";
    TRY(geometry_resolve(form, kernel.all, kernel.piece, best->count, best->stored, best->stored));
    TRY(kernel_create(&setting_up, best->count, best->stored, &setup));
    TRY(elstar_operator_add_output(setup, ELSTAR_OPTIONS(elstar_field, .components = best->count)));
    kernel.setup = setup;
    return kernel_add_member(&kernel, best->action);
}

/* How an action's coefficients vary within an element. */
struct variation {
    bool with_place, with_fields, has_values;
};

static struct variation find_variation(int slots, const expr *action,
                                       const struct symbol_list *inputs)
{
    struct variation found = {0};
    for (int i = 0; i < inputs->count; i++) {
        const struct symbol symbol = inputs->items[i].symbol;
        const bool is_field = symbol.kind == SYMBOL_FIELD;
        found.with_place = found.with_place || symbol.kind == SYMBOL_POSITION ||
                           symbol.kind == SYMBOL_SAMPLE || symbol.kind == SYMBOL_SIZE;
        found.with_fields = found.with_fields || (is_field && symbol.role != ROLE_DIRECTION);
        found.has_values = found.has_values || (is_field && symbol.role == ROLE_DIRECTION);
    }
    for (int slot = 0; slot < slots; slot += SLOTS_PER_COMPONENT)
        found.has_values = found.has_values || action[slot] != EXPR_ZERO;
    return found;
}

static expr at_one_place(void *data, struct symbol symbol, expr own)
{
    (void)data;
    return symbol.kind == SYMBOL_POSITION || symbol.kind == SYMBOL_SIZE ? EXPR_ONE : own;
}

/* Recomputing trades memory traffic for arithmetic. A GPU can spare that for straight-sided cells,
 * and a CPU only for affine ones. Sides are few, so they always store. */
static elstar_status choose_storage(const struct kernel_request *kernel, const expr *action,
                                    struct variation variation, elstar_storage *storage)
{
    enum { CHEAP_OPERATIONS = 24 };
    const elstar_form *form = kernel->owner->form;
    const elstar_mesh *mesh = form_mesh(form);
    elstar_runtime *runtime = form->domain->runtime;
    *storage = kernel->piece->where->boundary ? ELSTAR_STORED : form->given.storage;
    if (*storage)
        return ELSTAR_OK;
    expr uniform[MOST_SLOTS];
    int64_t with_place = 0, without = 0;
    TRY(symbols_substitute(kernel->all, form->slot_count, action, at_one_place, NULL, uniform));
    TRY(graph_cost(kernel->all->graph, form->slot_count, action, &with_place));
    TRY(graph_cost(kernel->all->graph, form->slot_count, uniform, &without));
    const bool on_gpu = runtime_device(runtime, runtime_lead_device(runtime))->ordinal >= 0;
    const bool recomputes = mesh->order == 1 && (on_gpu || mesh_is_affine(mesh)) &&
                            !variation.with_fields && with_place - without <= CHEAP_OPERATIONS;
    *storage = team_sum(form_team(form), !recomputes) == 0 ? ELSTAR_RECOMPUTED : ELSTAR_STORED;
    return ELSTAR_OK;
}

/* On straight simplices, products of gradients with constant coefficients need fewer points. */
static elstar_status reduce_points(const elstar_form *form, struct variation variation,
                                   struct piece *piece, elstar_region **reduced)
{
    const struct point_rule own = region_rule(piece->region);
    int exactness = 1;
    for (int k = 0; k < form->unknown_count; k++)
        exactness = MAX(exactness, 2 * form->fields[k].space->numbering->degree - 2);
    if (piece->where->boundary || piece->elements->shape->family != ELSTAR_SIMPLEX ||
        !form_mesh(form)->blocks[ELSTAR_SIMPLEX].affine || variation.with_place ||
        variation.with_fields || variation.has_values || exactness >= own.exactness)
        return ELSTAR_OK;
    TRY(region_create_on(form->fields[0].space, piece->elements,
                         (struct point_rule){.exactness = exactness}, reduced));
    piece->region = *reduced;
    return ELSTAR_OK;
}

elstar_status jacobian_add_action(struct form_operator *owner, symbols *all,
                                  const struct integral *integral, const expr *action,
                                  elstar_storage *storage)
{
    const elstar_form *form = owner->form;
    const int slots = form->slot_count;
    for (int p = 0; !exprs_are_zero(slots, action) && p < integral->pieces.count; p++) {
        struct piece piece = integral->pieces.items[p];
        const struct kernel_request kernel = {owner, all, &piece, "form_jacobian", NULL};
        SCOPED_SYMBOL_LIST struct symbol_list inputs = {0};
        SCOPED_OBJECT elstar_region *reduced = NULL;
        expr pulled[MOST_SLOTS];
        TRY(geometry_pull_back(form, all, &piece, action, pulled));
        TRY(symbols_list(all, slots, pulled, &inputs));
        const struct variation variation = find_variation(slots, pulled, &inputs);
        TRY(reduce_points(form, variation, &piece, &reduced));
        TRY(choose_storage(&kernel, pulled, variation, storage));
        if (*storage == ELSTAR_STORED) {
            TRY(add_stored(kernel, pulled, &inputs));
        } else {
            TRY(geometry_resolve(form, all, &piece, slots, pulled, pulled));
            TRY(kernel_add_member(&kernel, pulled));
        }
    }
    return ELSTAR_OK;
}

elstar_status jacobian_create(struct equations *equations, enum derivative by,
                              struct form_operator **jacobian, elstar_storage *storage)
{
    SCOPED_OBJECT struct form_operator *made = NULL;
    TRY(form_operator_create(equations->form, STATE_OF_JACOBIAN, &made));
    *storage = ELSTAR_STORAGE_AUTOMATIC;
    for (int64_t k = 0; k < equations->count; k++) {
        const struct integral *integral = &equations->integrals[k];
        expr action[MOST_SLOTS];
        elstar_storage chosen = ELSTAR_STORAGE_AUTOMATIC;
        TRY(find_action(equations->all, &integral->physics, by, action));
        TRY(jacobian_add_action(made, equations->all, integral, action, &chosen));
        if (!*storage && !integral->where->boundary)
            *storage = chosen;
    }
    REQUIRE(made->member_count > 0, "no term of the form depends on %s%s, so its %s is zero",
            by == BY_RATE ? "dt_" : "", equations->form->fields[0].name,
            by == BY_RATE ? "mass" : "Jacobian");
    TRY(form_operator_finish(made));
    *jacobian = TAKE(made);
    return ELSTAR_OK;
}
