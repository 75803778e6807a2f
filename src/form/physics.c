/* Runs a term's function on symbols: each argument gets those that its name stands for. */
#include "form/physics.h"

#include <string.h>

#include "base/text.h"

void physics_clear(struct physics *self)
{
    free(self->values);
    free(self->requirements);
    *self = (struct physics){0};
}

/* What a name stands for: numbers, or with `has_axis` their gradients. */
struct meaning {
    enum { IS_INPUT, IS_TEST, IS_RESULT } use;
    struct symbol first;
    int components;
    bool counts_axes, has_axis;
};

struct binding {
    struct meaning meaning;
    int rows, columns; /* as the function sees it */
    expr *values;
};

struct binder {
    elstar_form *form;
    symbols *all;
    const elstar_term *term;
    int result_count; /* 0 for a term of the residual */
    int64_t count, capacity;
    struct binding *items;
    struct script_run run;
};

static void binder_clear(struct binder *self)
{
    for (int64_t i = 0; i < self->count; i++)
        free(self->items[i].values);
    free(self->items);
    script_run_clear(&self->run);
}

/* ---- Names ---- */

static bool take_prefix(const char **name, const char *prefix)
{
    const bool found = strncmp(*name, prefix, strlen(prefix)) == 0;
    *name += found ? strlen(prefix) : 0;
    return found;
}

static elstar_status list_names(FILE *stream, void *data)
{
    const elstar_form *form = data;
    fputs("x, t, normal, cell_size, group", stream);
    for (int f = 0; f < MOST_FORM_FIELDS; f++)
        if (form->fields[f].name)
            fprintf(stream, ", the %s %s", f < MOST_UNKNOWNS ? "unknown" : "field",
                    form->fields[f].name);
    for (int p = 0; p < form->parameter_count; p++)
        fprintf(stream, ", the parameter %s", form->parameters[p].name);
    return ELSTAR_OK;
}

static elstar_status refuse_name(elstar_form *form, const char *name)
{
    SCOPED char *names = NULL;
    TRY(text_collect(&names, list_names, form));
    return FAIL(ELSTAR_ERROR_ARGUMENT,
                "the form has nothing called \"%s\"; give it a value with elstar_form_set() or "
                "elstar_form_set_field(). It has %s",
                name, names);
}

static elstar_status find_field(const struct binder *self, const char *name,
                                struct meaning *meaning)
{
    const char *rest = name;
    const bool tests = take_prefix(&rest, "test_"), derives = take_prefix(&rest, "grad_");
    const bool is_rate = !tests && take_prefix(&rest, "dt_");
    const int f = form_find_field(self->form, rest);
    if (f < 0)
        return refuse_name(self->form, name);
    struct form_field *field = &self->form->fields[f];
    REQUIRE(!field->known || (!tests && !is_rate), "there is no %s, since %s is no unknown", name,
            rest);
    REQUIRE(!tests || self->result_count == 0,
            "a quantity has no %s; return its value, or fill an array named result", name);
    field->is_used = true;
    const elstar_space *space = field->space;
    *meaning = (struct meaning){
        .use = tests ? IS_TEST : IS_INPUT,
        .first = {.kind = SYMBOL_FIELD, .owner = f, .role = is_rate ? ROLE_RATE : ROLE_VALUE},
        .components = space->components,
        .counts_axes =
            space->components == form_mesh(self->form)->axes && space->kind != ELSTAR_SCALARS,
        .has_axis = derives};
    return ELSTAR_OK;
}

static elstar_status find_meaning(const struct binder *self, const char *name,
                                  struct meaning *meaning)
{
    static const struct {
        const char *name;
        enum symbol_kind kind;
    } own[] = {{"x", SYMBOL_POSITION},
               {"normal", SYMBOL_NORMAL},
               {"t", SYMBOL_TIME},
               {"cell_size", SYMBOL_SIZE},
               {"group", SYMBOL_GROUP}};
    const int axes = form_mesh(self->form)->axes, p = form_find_parameter(self->form, name);
    for (size_t i = 0; i < sizeof own / sizeof *own; i++) {
        if (strcmp(name, own[i].name) != 0)
            continue;
        REQUIRE(own[i].kind != SYMBOL_NORMAL || self->term->boundary,
                "only a side has a normal; set the term's `boundary`");
        const bool is_vector = own[i].kind == SYMBOL_POSITION || own[i].kind == SYMBOL_NORMAL;
        *meaning = (struct meaning){
            IS_INPUT, {.kind = own[i].kind}, is_vector ? axes : 1, is_vector, false};
        return ELSTAR_OK;
    }
    const bool is_sampled = p >= 0 && self->form->parameters[p].is_sampled;
    const int count = p >= 0 ? self->form->parameters[p].count : self->result_count;
    *meaning = (struct meaning){p >= 0 ? IS_INPUT : IS_RESULT,
                                {.kind = is_sampled ? SYMBOL_SAMPLE : SYMBOL_PARAMETER, .owner = p},
                                count,
                                count == axes,
                                false};
    if (p >= 0)
        self->form->parameters[p].is_used = true;
    else if (count == 0 || strcmp(name, "result") != 0)
        return find_field(self, name, meaning);
    return ELSTAR_OK;
}

/* ---- Shapes ---- */

static void shape_for_expression(struct argument *argument, struct meaning meaning, int axes)
{
    const bool is_place =
        meaning.first.kind == SYMBOL_POSITION || meaning.first.kind == SYMBOL_NORMAL;
    argument->rank = 0;
    if (meaning.components > 1 || is_place)
        argument->extents[argument->rank++] = is_place ? 3 : meaning.components;
    if (meaning.has_axis)
        argument->extents[argument->rank++] = axes;
}

/* Parameters and results may have any shape with the right number of items. */
static elstar_status fit_shape(struct argument *argument, int axes, struct binding *binding)
{
    const struct meaning meaning = binding->meaning;
    const int rank = argument->rank, outer = rank - meaning.has_axis;
    int *extents = argument->extents, inner = 1;
    for (int r = 1; r < outer; r++)
        inner *= MAX(extents[r], 1);
    if (rank > 0 && extents[0] == 0)
        extents[0] = outer == 0 ? axes : MAX(meaning.components / inner, 1);
    binding->rows = outer > 0 ? extents[0] * inner : 1;
    binding->columns = meaning.has_axis && rank > 0 ? extents[rank - 1] : 1;
    const bool rows_fit =
        binding->rows == meaning.components || (meaning.counts_axes && binding->rows == 3);
    if (meaning.has_axis)
        REQUIRE(outer >= 0 && rows_fit && (binding->columns == axes || binding->columns == 3),
                "%s is declared with another shape than its own, which is [%d][%d] on this mesh",
                argument->name, meaning.components, axes);
    REQUIRE(rows_fit, "%s is declared with %d value%s, but has %d", argument->name, binding->rows,
            binding->rows == 1 ? "" : "s", meaning.components);
    return ELSTAR_OK;
}

static expr input_at(const struct binder *self, struct meaning meaning, int row, int column)
{
    const elstar_form *form = self->form;
    graph *g = self->all->graph;
    struct symbol symbol = meaning.first;
    symbol.index = symbol.kind == SYMBOL_FIELD
                       ? field_slot(row, meaning.has_axis ? column : NO_DERIVATIVE)
                       : row;
    const bool exists = row < meaning.components && column < form_mesh(form)->axes;
    if (symbol.kind != SYMBOL_POSITION)
        return exists ? symbols_get(self->all, symbol) : EXPR_ZERO;
    const expr place =
        exists ? symbols_get(self->all, symbol) : expr_constant(g, form_mesh(form)->place[row]);
    return form->given.length_unit == 1
               ? place
               : expr_multiply(g, place, SYMBOL(self->all, .kind = SYMBOL_PER_UNIT));
}

static elstar_status bind(void *data, struct argument *argument)
{
    struct binder *self = data;
    const int axes = form_mesh(self->form)->axes;
    struct binding binding = {0};
    TRY(find_meaning(self, argument->name, &binding.meaning));
    REQUIRE(binding.meaning.use == IS_INPUT || (argument->declared && argument->writable),
            "%s is a result, so it must be a function's array or pointer, without const",
            argument->name);
    if (!argument->declared)
        shape_for_expression(argument, binding.meaning, axes);
    TRY(fit_shape(argument, axes, &binding));
    TRY(RESERVE(self->items, self->capacity, self->count + 1));
    TRY(ALLOCATE(binding.values, binding.rows * binding.columns));
    self->items[self->count++] = binding;
    for (int i = 0; binding.meaning.use == IS_INPUT && i < binding.rows * binding.columns; i++)
        binding.values[i] =
            input_at(self, binding.meaning, i / binding.columns, i % binding.columns);
    argument->values = binding.values;
    return ELSTAR_OK;
}

/* ---- Runs ---- */

static elstar_status keep_requirements(const struct script_run *run, struct physics *physics)
{
    int64_t capacity = physics->requirement_count;
    for (int i = 0; i < run->requirement_count; i++) {
        const struct requirement added = run->requirements[i];
        int r = 0;
        while (r < physics->requirement_count &&
               strcmp(physics->requirements[r].message, added.message) != 0)
            r++;
        if (r == physics->requirement_count) {
            TRY(RESERVE(physics->requirements, capacity, r + 1));
            physics->requirements[physics->requirement_count++] =
                (struct requirement){EXPR_ZERO, added.message};
        }
        expr *broken = &physics->requirements[r].broken;
        *broken = expr_or(run->graph, *broken, added.broken);
    }
    return ELSTAR_OK;
}

static elstar_status run(struct binder *self, struct physics *physics)
{
    script *source = self->form->script;
    self->run = (struct script_run){.graph = self->all->graph, .bind = bind, .data = self};
    TRY(self->term->function ? script_run_function(source, self->term->function, &self->run)
                             : script_run_expression(source, self->term->expression, &self->run));
    return keep_requirements(&self->run, physics);
}

elstar_status physics_add_term(elstar_form *form, symbols *all, const elstar_term *term,
                               struct physics *self)
{
    __attribute__((cleanup(binder_clear))) struct binder binder = {
        .form = form, .all = all, .term = term};
    if (!self->values)
        TRY(ALLOCATE(self->values, form->slot_count));
    self->count = form->slot_count;
    TRY(run(&binder, self));
    bool has_tests = false;
    for (const struct binding *item = binder.items; item < binder.items + binder.count; item++) {
        const struct meaning meaning = item->meaning;
        has_tests = has_tests || meaning.use == IS_TEST;
        for (int c = 0; meaning.use == IS_TEST && c < meaning.components; c++)
            for (int a = 0; a < MIN(item->columns, form_mesh(form)->axes); a++) {
                expr *sum = &self->values[form_slot(form, meaning.first.owner, c,
                                                    meaning.has_axis ? a : NO_DERIVATIVE)];
                *sum = expr_add(all->graph, *sum, item->values[c * item->columns + a]);
            }
    }
    REQUIRE(has_tests,
            "%s adds nothing to the residual: it has no argument test_%s or test_grad_%s",
            term->function, form->fields[0].name, form->fields[0].name);
    return graph_status(all->graph);
}

elstar_status physics_of_quantity(elstar_form *form, symbols *all, const elstar_term *term,
                                  int count, bool spreads, struct physics *self)
{
    REQUIRE(count > 0 && count <= MOST_SLOTS, "a quantity has 1 to %d values, not %d", MOST_SLOTS,
            count);
    __attribute__((cleanup(binder_clear))) struct binder binder = {
        .form = form, .all = all, .term = term, .result_count = count};
    TRY(run(&binder, self));
    const expr *values = binder.run.values;
    int given = binder.run.value_count;
    for (const struct binding *item = binder.items; item < binder.items + binder.count; item++)
        if (item->meaning.use == IS_RESULT) {
            values = item->values;
            given = item->rows;
        }
    REQUIRE(given == count || (given == 1 && spreads) ||
                (given == 3 && count == form_mesh(form)->axes && count > 1),
            "\"%s\" gives %d value%s, but %d %s needed", term_name(term), given,
            given == 1 ? "" : "s", count, count == 1 ? "is" : "are");
    TRY(ALLOCATE(self->values, count));
    for (self->count = 0; self->count < count; self->count++)
        self->values[self->count] = values[given == 1 ? 0 : self->count];
    return graph_status(all->graph);
}

expr physics_broken(const struct physics *self, graph *g)
{
    expr broken = EXPR_ZERO;
    for (int r = 0; r < self->requirement_count; r++)
        broken = expr_or(g, broken, self->requirements[r].broken);
    return broken;
}

void physics_guard(const struct physics *self, graph *g, expr *values)
{
    const expr broken = physics_broken(self, g), invalid = expr_constant(g, NAN);
    const bool all_zero = exprs_are_zero(self->count, self->values);
    for (int i = 0; i < self->count; i++)
        values[i] = self->values[i] == EXPR_ZERO && (i > 0 || !all_zero)
                        ? EXPR_ZERO
                        : expr_select(g, broken, invalid, self->values[i]);
}
