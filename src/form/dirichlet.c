/* The values of a form's Dirichlet conditions, from their expressions at the nodes. */
#include "form/dirichlet.h"

#include <string.h>

#include "form/parameters.h"
#include "linalg/vector.h"

struct dirichlet {
    object counted;
    elstar_form *form;
    int64_t count;
    struct host_function *functions; /* [fix]; all zeros for one without an expression */
    bool are_zero, follow_time, follow_parameters, follow_fields[MOST_FORM_FIELDS];
    elstar_vector *values;
    /* The time and the version of the inputs for which `values` were found. */
    double time;
    int64_t version;
};

static void dirichlet_clear(void *data)
{
    struct dirichlet *self = data;
    for (int64_t f = 0; f < self->count; f++)
        host_function_clear(&self->functions[f]);
    free(self->functions);
    object_release(self->values);
}

static bool has_same_nodes(const elstar_space *a, const elstar_space *b)
{
    return a->numbering->topology == b->numbering->topology &&
           a->numbering->degree == b->numbering->degree && a->node_rule == b->node_rule;
}

static elstar_status note_input(struct dirichlet *self, const struct fix *fix, struct symbol symbol)
{
    const elstar_form *form = self->form;
    const struct form_field *field =
        symbol.kind == SYMBOL_FIELD ? &form->fields[symbol.owner] : NULL;
    const bool is_at_nodes = field && field->known && !field->space->turns &&
                             slot_derivative(symbol.index) == NO_DERIVATIVE &&
                             has_same_nodes(field->space, form->fields[fix->unknown].space);
    REQUIRE(is_at_nodes || symbol.kind == SYMBOL_POSITION || symbol_is_uniform(form, symbol, true),
            "the Dirichlet value \"%s\" may use only x, t, parameters that do not vary by group, "
            "and the values of known fields with the nodes of %s",
            fix->expression, form->fields[fix->unknown].name);
    self->follow_time = self->follow_time || symbol.kind == SYMBOL_TIME;
    self->follow_parameters = self->follow_parameters || symbol.kind == SYMBOL_PARAMETER;
    if (field)
        self->follow_fields[symbol.owner] = true;
    return ELSTAR_OK;
}

elstar_status dirichlet_create(elstar_form *form, struct dirichlet **self)
{
    TRY(OBJECT_CREATE(*self, dirichlet_clear));
    struct dirichlet *made = *self;
    TRY(ALLOCATE(made->functions, form->fix_count));
    made->form = form;
    made->count = form->fix_count;
    made->are_zero = true;
    for (int64_t f = 0; f < form->fix_count; f++) {
        const struct fix *fix = &form->fixes[f];
        struct host_function *function = &made->functions[f];
        if (!fix->expression)
            continue;
        const int count = fix_value_count(form, fix);
        TRY(host_function_create(form,
                                 &(elstar_term){.expression = fix->expression, .boundary = true},
                                 count, true, function));
        for (int i = 0; i < function->inputs.count; i++)
            TRY(note_input(made, fix, function->inputs.items[i].symbol));
        made->are_zero = made->are_zero && exprs_are_zero(count, function->physics.values);
    }
    return ELSTAR_OK;
}

/* ---- The nodes ---- */

/* The directions in which a node's entries have their values so far. They are orthonormal. */
struct settled {
    int count;
    vec3 directions[3];
};

struct filler {
    struct dirichlet *owner;
    const elstar_space *space;
    double *values;                   /* the space's entries */
    double *fields[MOST_FORM_FIELDS]; /* those that the expressions read */
    int64_t *fixes;                   /* [group] of the present visit */
    uint8_t *is_set;                  /* [entry], in a space that does not turn */
    table places;                     /* in one that does: from a node to its place in `nodes` */
    int64_t capacity;
    struct settled *nodes;
    elstar_status status;
};

static void filler_clear(struct filler *self)
{
    for (int f = 0; f < MOST_FORM_FIELDS; f++)
        free(self->fields[f]);
    free(self->fixes);
    free(self->is_set);
    table_clear(&self->places);
    free(self->nodes);
}

/* Gives the vector a value along a direction in space, by moving the node's entries only in a
 * direction that is not yet settled. If there is none, it has a value there already. */
static elstar_status settle(struct filler *self, const elstar_node_view *view, vec3 along,
                            double value)
{
    if (!table_find(&self->places, view->node)) {
        TRY(RESERVE(self->nodes, self->capacity, self->places.count + 1));
        self->nodes[self->places.count] = (struct settled){0};
        TRY(table_add(&self->places, view->node, self->places.count));
    }
    struct settled *own = &self->nodes[table_find(&self->places, view->node)->value];
    const int components = self->space->components;
    vec3 rest = {{0}};
    for (int c = 0; c < components; c++) {
        const vec3 column = {{view->frame[0][c], view->frame[1][c], view->frame[2][c]}};
        rest.x[c] = view->constrained[c] ? vec3_dot(along, column) : 0;
        value -= rest.x[c] * self->values[space_entry(self->space, view->node, c)];
    }
    for (int k = 0; k < own->count; k++)
        rest = vec3_reject(rest, own->directions[k]);
    const double length = vec3_length(rest);
    if (length <= TURNS_NEGLIGIBLE_ANGLE || own->count == components)
        return ELSTAR_OK;
    own->directions[own->count++] = vec3_scale(1 / length, rest);
    for (int c = 0; c < components; c++)
        self->values[space_entry(self->space, view->node, c)] +=
            value * rest.x[c] / (length * length);
    return ELSTAR_OK;
}

static elstar_status evaluate(struct filler *self, const elstar_node_view *view, int64_t f)
{
    const elstar_form *form = self->owner->form;
    struct host_function *function = &self->owner->functions[f];
    host_function_place(function, form, view->place);
    for (int i = 0; i < function->inputs.count; i++) {
        const struct symbol symbol = function->inputs.items[i].symbol;
        if (symbol.kind == SYMBOL_FIELD)
            function->variables[function->inputs.items[i].variable] =
                self->fields[symbol.owner][space_entry(form->fields[symbol.owner].space, view->node,
                                                       slot_component(symbol.index))];
    }
    TRY(host_function_run(function, form_mesh(form)->axes, view->place));
    for (int i = 0; i < function->physics.count; i++)
        if (!isfinite(function->results[i])) {
            char text[PLACE_BYTES];
            text_of_place(form_mesh(form)->axes, view->place, PLACE_DIGITS, text);
            return FAIL(ELSTAR_ERROR_BREAKDOWN, "the Dirichlet value \"%s\" is %s at %s",
                        form->fixes[f].expression, isnan(function->results[i]) ? "NaN" : "infinite",
                        text);
        }
    return ELSTAR_OK;
}

static elstar_status fill_node(struct filler *self, const elstar_node_view *view)
{
    const int64_t f = self->fixes[view->group];
    const struct fix *fix = &self->owner->form->fixes[f];
    const int first = MAX(fix->component, 0);
    const int end =
        fix->component == ELSTAR_ALL_COMPONENTS ? self->space->components : fix->component + 1;
    bool is_evaluated = !fix->expression;
    for (int c = first; c < end; c++) {
        const int64_t entry = space_entry(self->space, view->node, c);
        if (self->is_set && self->is_set[entry])
            continue;
        if (!is_evaluated)
            TRY(evaluate(self, view, f));
        is_evaluated = true;
        const double value = fix->expression ? self->owner->functions[f].results[c - first] : 0;
        if (self->is_set) {
            self->is_set[entry] = 1;
            self->values[entry] = value;
        } else {
            TRY(settle(self, view, (vec3){{c == 0, c == 1, c == 2}}, value));
        }
    }
    for (int k = 0;
         !self->is_set && fix->component == ELSTAR_NORMAL_COMPONENT && k < view->normal_count; k++)
        TRY(settle(self, view,
                   (vec3){{view->normals[k][0], view->normals[k][1], view->normals[k][2]}}, 0));
    return ELSTAR_OK;
}

static void visit_node(void *data, const elstar_node_view *view)
{
    struct filler *self = data;
    if (self->status == ELSTAR_OK)
        self->status = fill_node(self, view);
}

/* The conditions go from last to first, so that the later one holds. Rollers take what is left. */
static elstar_status fill_unknown(struct filler *self, int unknown)
{
    const elstar_form *form = self->owner->form;
    SCOPED const char **groups = NULL;
    TRY(ALLOCATE(groups, form->fix_count));
    int count = 0;
    for (int rollers = 0; rollers < 2; rollers++)
        for (int64_t f = form->fix_count - 1; f >= 0; f--)
            if (form->fixes[f].unknown == unknown &&
                (form->fixes[f].component == ELSTAR_NORMAL_COMPONENT) == rollers) {
                groups[count] = form->fixes[f].group;
                self->fixes[count++] = f;
            }
    self->space = form->fields[unknown].space;
    free(TAKE(self->is_set));
    table_clear(&self->places);
    self->places = (table){0};
    if (!self->space->turns)
        TRY(ALLOCATE(self->is_set, self->space->layout->length));
    TRY(elstar_space_visit_nodes(self->space, true, count, groups, visit_node, self));
    return self->status;
}

static elstar_status fill_all(struct dirichlet *self, double *values)
{
    const elstar_form *form = self->form;
    __attribute__((cleanup(filler_clear))) struct filler filler = {.owner = self, .values = values};
    TRY(ALLOCATE(filler.fixes, form->fix_count));
    for (int f = MOST_UNKNOWNS; f < MOST_FORM_FIELDS; f++) {
        if (!self->follow_fields[f])
            continue;
        const int64_t length = form->fields[f].space->layout->length;
        TRY(ALLOCATE(filler.fields[f], length));
        TRY(elstar_vector_read(form->fields[f].known, length, filler.fields[f]));
    }
    for (int k = 0; k < form->unknown_count;
         filler.values += form->fields[k++].space->layout->length)
        TRY(fill_unknown(&filler, k));
    return ELSTAR_OK;
}

elstar_status dirichlet_values(struct dirichlet *self, elstar_vector **values)
{
    const elstar_form *form = self->form;
    const double time = self->follow_time ? form->time : 0;
    int64_t version = 1 + (self->follow_parameters ? form->version : 0);
    for (int f = MOST_UNKNOWNS; f < MOST_FORM_FIELDS; f++)
        version += self->follow_fields[f] ? form->fields[f].known->version : 0;
    if (!self->values)
        TRY(elstar_vector_create(form->layout, &self->values));
    *values = self->values;
    if (self->are_zero || (version == self->version && time == self->time))
        return ELSTAR_OK;
    SCOPED double *entries = NULL;
    TRY(ALLOCATE(entries, form->layout->length));
    TRY_TOGETHER(form_team(form), fill_all(self, entries));
    TRY(elstar_vector_write(self->values, form->layout->length, entries));
    self->version = version;
    self->time = time;
    return ELSTAR_OK;
}
