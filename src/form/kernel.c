/* Operators whose qfunctions are written from expressions. Each symbol that is left in those comes
 * from the context or from an input. */
#include "form/kernel.h"

#include <string.h>

#include "base/text.h"
#include "form/context.h"
#include "form/geometry.h"
#include "form/parameters.h"
#include "form/samples.h"
#include "form/unknowns.h"

static void form_operator_clear(void *data)
{
    struct form_operator *self = data;
    for (int64_t m = 0; m < self->member_count; m++)
        object_release(self->members[m]);
    for (int64_t c = 0; c < self->context_count; c++)
        context_clear(&self->contexts[c]);
    free((void *)self->members);
    free(self->contexts);
    free((void *)self->read);
    object_release(self->op);
}

elstar_status form_operator_create(elstar_form *form, enum state state, struct form_operator **self)
{
    TRY(OBJECT_CREATE(*self, form_operator_clear));
    (*self)->form = form;
    (*self)->state = state;
    return ELSTAR_OK;
}

elstar_status form_operator_finish(struct form_operator *self)
{
    if (self->member_count != 1)
        return elstar_operator_create_sum(self->form->domain->runtime, (int)self->member_count,
                                          self->members, &self->op);
    self->op = object_retain(self->members[0]);
    return ELSTAR_OK;
}

elstar_status form_operator_update(struct form_operator *self)
{
    for (int64_t c = 0; c < self->context_count; c++)
        TRY(context_update(&self->contexts[c], self->form, self->factors));
    return ELSTAR_OK;
}

int64_t form_operator_version(const struct form_operator *self)
{
    int64_t version = 0;
    for (int64_t c = 0; c < self->context_count; c++)
        version += self->contexts[c].qfunction->version;
    for (int64_t v = 0; v < self->read_count; v++)
        version += self->read[v]->version;
    return version;
}

/* ---- Where each symbol comes from ---- */

enum { NAME_BYTES = 48 };

struct wiring {
    const struct kernel_request *kernel;
    int root_count, output_count;
    const expr *roots;
    const int *output_sizes;
    expr *local_roots; /* without the parts that the context has */
    struct context context;
    /* The uniform symbols come first, then those of elements, and then those of points. */
    struct symbol_list list;
    int uniform_count, element_count;
    char (*texts)[NAME_BYTES]; /* [listed symbol], and then [root] */
};

static void wiring_clear(struct wiring *self)
{
    symbol_list_clear(&self->list);
    context_clear(&self->context);
    free(self->local_roots);
    free(self->texts);
}

static int place_in_input(const elstar_form *form, struct symbol symbol)
{
    if (symbol.kind != SYMBOL_FIELD && symbol.kind != SYMBOL_SLOPE)
        return symbol.index;
    return slot_component(symbol.index) +
           MAX(slot_derivative(symbol.index), 0) * form->fields[symbol.owner].space->components;
}

static elstar_status wire(struct wiring *self)
{
    const elstar_form *form = self->kernel->owner->form;
    TRY(ALLOCATE(self->local_roots, self->root_count));
    memcpy(self->local_roots, self->roots, (size_t)self->root_count * sizeof *self->roots);
    self->roots = self->local_roots;
    TRY(context_take(&self->context, form, self->kernel->all, self->kernel->piece, self->root_count,
                     self->local_roots));
    TRY(symbols_list(self->kernel->all, self->root_count, self->roots, &self->list));
    TRY(ALLOCATE(self->texts, self->list.count + self->root_count));
    const struct listed_symbol *items = self->list.items;
    for (int i = 0; i < self->list.count; i++) {
        const bool is_uniform = items[i].symbol.kind == SYMBOL_UNIFORM;
        self->uniform_count += is_uniform;
        self->element_count += !is_uniform && !symbol_varies(items[i].symbol);
    }
    const int first_varying = self->uniform_count + self->element_count;
    for (int i = 0, input = self->element_count > 0; i < self->list.count; i++) {
        input += i > first_varying && !symbols_share_source(items[i - 1].symbol, items[i].symbol);
        if (i < self->uniform_count)
            snprintf(self->texts[i], NAME_BYTES, "c%d", items[i].symbol.index);
        else
            snprintf(self->texts[i], NAME_BYTES, "in[%d][i + n * %d]",
                     i < first_varying ? 0 : input,
                     i < first_varying ? i - self->uniform_count
                                       : place_in_input(form, items[i].symbol));
    }
    for (int output = 0, root = 0; output < self->output_count; output++)
        for (int k = 0; k < self->output_sizes[output]; k++)
            snprintf(self->texts[self->list.count + root++], NAME_BYTES, "out[%d][i + n * %d]",
                     output, k);
    return ELSTAR_OK;
}

/* ---- The qfunction ---- */

static elstar_status write_source(FILE *stream, void *data)
{
    const struct wiring *self = data;
    const symbols *all = self->kernel->all;
    SCOPED const char **variables = NULL, **targets = NULL;
    TRY(ALLOCATE(variables, all->count));
    TRY(ALLOCATE(targets, self->root_count));
    for (int i = 0; i < self->list.count; i++)
        variables[self->list.items[i].variable] = self->texts[i];
    for (int r = 0; r < self->root_count; r++)
        targets[r] = self->texts[self->list.count + r];
    fprintf(stream,
            "ELSTAR_QFUNCTION(%s)(void *context, int n, const elstar_scalar *const *in,\n"
            "    elstar_scalar *const *out)\n{\n",
            self->kernel->name);
    for (int i = 0; i < self->context.count; i++)
        fprintf(stream, "const elstar_scalar c%d = (elstar_scalar)((const double *)context)[%d];\n",
                i, i);
    fputs("for (int i = 0; i < n; i++) {\n", stream);
    TRY(graph_write(all->graph, stream, self->root_count, self->roots, variables, targets));
    fputs("}\nreturn 0;\n}\n", stream);
    return ELSTAR_OK;
}

static elstar_status add_context(struct wiring *self, elstar_qfunction *qfunction)
{
    struct form_operator *owner = self->kernel->owner;
    TRY(RESERVE(owner->contexts, owner->context_capacity, owner->context_count + 1));
    self->context.qfunction = object_retain(qfunction);
    owner->contexts[owner->context_count++] = self->context;
    self->context = (struct context){0};
    return ELSTAR_OK;
}

/* ---- Fields ---- */

static elstar_status add_active(const struct kernel_request *kernel, elstar_operator *op,
                                int unknown, bool derives, bool is_output)
{
    elstar_form *form = kernel->owner->form;
    elstar_space *space = form->fields[unknown].space;
    elstar_region *region = kernel->piece->region;
    if (!form->product || kernel->owner->is_block)
        return (is_output ? elstar_region_add_output : elstar_region_add_input)(
            region, op, derives ? ELSTAR_SPACE_GRADIENT : ELSTAR_SPACE_VALUE, space, NULL);
    elstar_field field = {.size = sizeof field, .mode = derives ? ELSTAR_GRADIENT : ELSTAR_VALUE};
    TRY(unknowns_restriction(form, unknown, kernel->piece->elements, &field.restriction));
    TRY(region_basis(region, space->node_rule, space->numbering->degree, &field.basis));
    return (is_output ? elstar_operator_add_output : elstar_operator_add_input)(op, &field);
}

static elstar_status add_passive(const struct kernel_request *kernel, elstar_operator *op,
                                 struct symbol symbol)
{
    struct form_operator *owner = kernel->owner;
    elstar_vector *vector = NULL;
    TRY(unknowns_copy(owner->form, owner->state, symbol.owner, symbol.role, &vector));
    TRY(RESERVE(owner->read, owner->read_capacity, owner->read_count + 1));
    TRY(elstar_region_add_input(kernel->piece->region, op,
                                symbol.kind == SYMBOL_SLOPE ? ELSTAR_SPACE_GRADIENT
                                                            : ELSTAR_SPACE_VALUE,
                                owner->form->fields[symbol.owner].space, vector));
    owner->read[owner->read_count++] = vector;
    return ELSTAR_OK;
}

static elstar_status add_input(const struct kernel_request *kernel, elstar_operator *op,
                               struct symbol symbol)
{
    if (symbol.kind == SYMBOL_SAMPLE)
        return samples_add_input(kernel->owner->form, kernel->piece, symbol.owner, op);
    if (symbol.kind == SYMBOL_STORED)
        return elstar_operator_add_input(op,
                                         ELSTAR_OPTIONS(elstar_field, .derived = kernel->setup));
    if (symbol.kind == SYMBOL_FIELD || symbol.kind == SYMBOL_SLOPE)
        return symbol.role == ROLE_DIRECTION
                   ? add_active(kernel, op, symbol.owner, symbol.kind == SYMBOL_SLOPE, false)
                   : add_passive(kernel, op, symbol);
    const elstar_quantity quantity = symbol.kind == SYMBOL_WEIGHT     ? ELSTAR_POINT_WEIGHT
                                     : symbol.kind == SYMBOL_JACOBIAN ? ELSTAR_POINT_JACOBIAN
                                                                      : ELSTAR_POINT_POSITION;
    return elstar_region_add_input(kernel->piece->region, op, quantity, NULL, NULL);
}

static elstar_status add_constants(const struct wiring *self, elstar_operator *op)
{
    const struct piece *piece = self->kernel->piece;
    const elstar_form *form = self->kernel->owner->form;
    SCOPED double *values = NULL;
    TRY(ALLOCATE(values, piece->elements->count * self->element_count));
    TRY_TOGETHER(form_team(form),
                 parameters_on_elements(form, piece, self->element_count,
                                        &self->list.items[self->uniform_count], values));
    return elstar_region_add_constants(piece->region, op, self->element_count, values);
}

static elstar_status create_operator(struct wiring *self, elstar_operator **op)
{
    const struct kernel_request *kernel = self->kernel;
    SCOPED char *source = NULL;
    SCOPED_OBJECT elstar_qfunction *qfunction = NULL;
    TRY(wire(self));
    TRY(text_collect(&source, write_source, self));
    TRY(elstar_qfunction_create(
        kernel->owner->form->domain->runtime,
        ELSTAR_OPTIONS(elstar_qfunction_options, .name = kernel->name, .source = source),
        &qfunction));
    if (self->uniform_count > 0)
        TRY(add_context(self, qfunction));
    TRY(elstar_operator_create(qfunction, op));
    if (self->element_count > 0)
        TRY(add_constants(self, *op));
    const struct listed_symbol *items = self->list.items;
    for (int first = self->uniform_count + self->element_count, i = first; i < self->list.count;
         i++)
        if (i == first || !symbols_share_source(items[i - 1].symbol, items[i].symbol))
            TRY(add_input(kernel, *op, items[i].symbol));
    /* Fused kernels need a source, also for a constant. */
    return (*op)->inputs.count > 0 ? ELSTAR_OK
                                   : add_input(kernel, *op, (struct symbol){.kind = SYMBOL_WEIGHT});
}

elstar_status kernel_create(const struct kernel_request *kernel, int count, const expr *roots,
                            elstar_operator **op)
{
    __attribute__((cleanup(wiring_clear))) struct wiring wiring = {.kernel = kernel,
                                                                   .root_count = count,
                                                                   .roots = roots,
                                                                   .output_count = 1,
                                                                   .output_sizes = &count};
    return create_operator(&wiring, op);
}

elstar_status kernel_add_member(const struct kernel_request *kernel, const expr *roots)
{
    struct form_operator *owner = kernel->owner;
    const elstar_form *form = owner->form;
    const int directions = kernel->piece->elements->shape->dimension;
    expr packed[MOST_SLOTS];
    int sizes[2 * MOST_UNKNOWNS] = {0}, meanings[2 * MOST_UNKNOWNS] = {0};
    __attribute__((cleanup(wiring_clear))) struct wiring wiring = {
        .kernel = kernel, .roots = packed, .output_sizes = sizes};
    /* The gradient of each unknown, and then its value. */
    for (int meaning = 0; meaning < 2 * form->unknown_count; meaning++) {
        const int unknown = meaning / 2, components = form->fields[unknown].space->components;
        const int size = meaning % 2 ? components : components * directions;
        for (int k = 0; k < size; k++)
            packed[wiring.root_count + k] = roots[form_slot(
                form, unknown, k % components, meaning % 2 ? NO_DERIVATIVE : k / components)];
        if (exprs_are_zero(size, &packed[wiring.root_count]))
            continue;
        wiring.root_count += size;
        sizes[wiring.output_count] = size;
        meanings[wiring.output_count++] = meaning;
    }
    if (wiring.output_count == 0)
        return ELSTAR_OK;
    SCOPED_OBJECT elstar_operator *op = NULL;
    TRY(create_operator(&wiring, &op));
    for (int i = 0; i < wiring.output_count; i++)
        TRY(add_active(kernel, op, meanings[i] / 2, meanings[i] % 2 == 0, true));
    TRY(RESERVE(owner->members, owner->member_capacity, owner->member_count + 1));
    owner->members[owner->member_count++] = TAKE(op);
    return ELSTAR_OK;
}

elstar_status kernel_integrate(const struct kernel_request *kernel, int count, const expr *roots,
                               const elstar_space *space, double **values)
{
    const elstar_form *form = kernel->owner->form;
    const element_set *elements = kernel->piece->elements;
    const int degree = space ? space->numbering->degree : 0;
    SCOPED expr *weighted = NULL;
    SCOPED_OBJECT elstar_operator *op = NULL;
    SCOPED_OBJECT elstar_restriction *restriction = NULL;
    SCOPED_OBJECT elstar_vector *vector = NULL;
    TRY(ALLOCATE(weighted, count));
    for (int i = 0; i < count; i++)
        weighted[i] = expr_multiply(kernel->all->graph, roots[i],
                                    SYMBOL(kernel->all, .kind = SYMBOL_MEASURE));
    TRY(geometry_resolve(form, kernel->all, kernel->piece, count, weighted, weighted));
    TRY(kernel_create(kernel, count, weighted, &op));
    TRY(elstar_restriction_create_strided(
        elements->partition,
        ELSTAR_OPTIONS(elstar_strided_options, .components = count,
                       .nodes_per_element = cell_node_count(elements->shape, degree),
                       .precision = form_precision(form)),
        &restriction));
    elstar_field field = {.size = sizeof field, .mode = ELSTAR_VALUE, .restriction = restriction};
    TRY(region_basis(kernel->piece->region, space ? space->node_rule : ELSTAR_GAUSS_LOBATTO, degree,
                     &field.basis));
    TRY(elstar_operator_add_output(op, &field));
    TRY(form_operator_update(kernel->owner));
    TRY(vector_new(restriction->layout, &vector));
    TRY(elstar_operator_apply(op, NULL, vector));
    TRY(ALLOCATE(*values, restriction->layout->length));
    return team_agree(form_team(form),
                      elstar_vector_read(vector, restriction->layout->length, *values));
}
