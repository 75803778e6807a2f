/* What constraints supply to an unknown: at their nodes, and through sides. */
#include "form/supplies.h"

#include <string.h>

#include "form/correction.h"
#include "form/rates.h"

static elstar_status read_unknown(const elstar_form *form, int unknown, elstar_vector *whole,
                                  double *entries)
{
    elstar_layout *layout = form->fields[unknown].space->layout;
    SCOPED_OBJECT elstar_vector *part = NULL;
    if (form->product) {
        TRY(elstar_vector_create(layout, &part));
        TRY(unknowns_extract(form, unknown, whole, part));
    }
    TRY_TOGETHER(form_team(form), elstar_vector_read(part ? part : whole, layout->length, entries));
    for (int b = 0; b < layout->batch_count; b++)
        for (int64_t i = layout->batches[b].owned; i < layout_distinct(layout, b); i++)
            entries[layout_entry(layout, b, i)] = 0;
    return ELSTAR_OK;
}

elstar_status supplies_read(struct equations *equations, int unknown, elstar_vector *u,
                            double *entries)
{
    elstar_form *form = equations->form;
    SCOPED_OBJECT elstar_vector *whole = NULL;
    bool is_corrected = false;
    elstar_vector *rate = NULL;
    TRY(rates_find(form, u, equations->has_rates, &rate));
    TRY(vector_new(form->layout, &whole));
    TRY(equations_evaluate(equations, u, rate, whole));
    TRY(read_unknown(form, unknown, whole, entries));
    if (!rate)
        TRY(correction_apply(form, unknown, u, entries, whole, &is_corrected));
    return is_corrected ? read_unknown(form, unknown, whole, entries) : ELSTAR_OK;
}

struct side_walk {
    struct equations *equations;
    const elstar_space *space;
    int unknown;
    supply_visitor visit;
    void *data;
};

static elstar_status visit_piece(const struct side_walk *self, const struct kernel_request *kernel,
                                 const expr *fluxes)
{
    const element_set *cells = kernel->piece->elements;
    const numbering *nodes = self->space->numbering;
    const int components = self->space->components,
              count = nodes->node_counts[cells->shape->family];
    const node_place *places = nodes->places[cells->shape->family];
    SCOPED double *values = NULL;
    SCOPED int *on_side = NULL;
    const int side_count = cell_node_count(elements_integrated_shape(cells), nodes->degree);
    TRY(ALLOCATE(on_side, side_count));
    cell_side_nodes(cells->shape, nodes->degree, cells->seen_from - 1, false, on_side);
    TRY(kernel_integrate(kernel, components, fluxes, self->space, &values));
    for (int64_t e = 0; e < cells->count; e++)
        for (int i = 0; kernel->piece->cell_groups[cells->members[e]] >= 0 && i < side_count; i++)
            for (int c = 0; c < components; c++) {
                const struct side_supply supply = {
                    cells,
                    e,
                    numbering_node_at(nodes, cells->members[e], &places[on_side[i]]),
                    turns_node_image(self->space->turns, nodes, cells->members[e],
                                     &places[on_side[i]]),
                    c,
                    values[(e * components + c) * count + on_side[i]]};
                if (isfinite(supply.value))
                    self->visit(self->data, &supply);
            }
    return ELSTAR_OK;
}

static elstar_status visit_integral(const struct side_walk *self, const struct integral *integral,
                                    const struct pieces *sides)
{
    elstar_form *form = self->equations->form;
    symbols *all = self->equations->all;
    expr fluxes[MOST_SLOTS] = {EXPR_ZERO};
    for (int c = 0; c < self->space->components; c++)
        for (int a = 0; a < form_mesh(form)->axes; a++)
            fluxes[c] =
                expr_add_product(all->graph, fluxes[c],
                                 integral->physics.values[form_slot(form, self->unknown, c, a)],
                                 SYMBOL(all, .kind = SYMBOL_NORMAL, .index = a));
    if (integral->where->boundary || exprs_are_zero(self->space->components, fluxes))
        return ELSTAR_OK;
    SCOPED int *cell_groups = NULL;
    SCOPED_OBJECT struct form_operator *owner = NULL;
    TRY(ALLOCATE_UNSET(cell_groups, form_mesh(form)->cell_count));
    memset(cell_groups, -1, (size_t)form_mesh(form)->cell_count * sizeof *cell_groups);
    for (const struct piece *own = integral->pieces.items;
         own < integral->pieces.items + integral->pieces.count; own++)
        for (int64_t e = 0; e < own->elements->count; e++)
            cell_groups[piece_cell(own, e)] = own->elements->groups ? own->elements->groups[e] : 0;
    TRY(form_operator_create(form, STATE_OF_RESULTS, &owner));
    for (int p = 0; p < sides->count; p++) {
        struct piece piece = sides->items[p];
        piece.cell_groups = cell_groups;
        TRY(visit_piece(self, &(struct kernel_request){owner, all, &piece, "form_flux", NULL},
                        fluxes));
    }
    return ELSTAR_OK;
}

elstar_status supplies_visit_sides(struct equations *equations, int unknown,
                                   const elstar_term *where, supply_visitor visit, void *data)
{
    const elstar_form *form = equations->form;
    const struct side_walk self = {equations, form->fields[unknown].space, unknown, visit, data};
    for (int f = 0; f < MOST_FORM_FIELDS; f++)
        if (form->fields[f].name &&
            form->fields[f].space->numbering->nodes_per_cell > ELSTAR_MAX_DENSE_NODES)
            return ELSTAR_OK;
    if (where->group_count == 0 || form_mesh(form)->nodes_per_cell > ELSTAR_MAX_DENSE_NODES)
        return ELSTAR_OK;
    SCOPED_PIECES struct pieces sides = {0};
    TRY(pieces_create(form, where, (struct piece_needs){.sees_cells = true}, &sides));
    for (int64_t i = 0; i < equations->count; i++)
        TRY(visit_integral(&self, &equations->integrals[i], &sides));
    return ELSTAR_OK;
}
