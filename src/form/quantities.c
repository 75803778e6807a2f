/* Quantities of a solution that kernels evaluate: their integrals, and their fields. */
#include "form/equations.h"
#include "form/geometry.h"
#include "form/integrals.h"
#include "form/rates.h"

struct quantity {
    elstar_form *form;
    elstar_term term;
    symbols *all;
    struct physics physics;
    expr values[MOST_SLOTS]; /* guarded */
    struct pieces pieces;
};

static void quantity_clear(struct quantity *self)
{
    pieces_clear(&self->pieces);
    physics_clear(&self->physics);
    object_release(self->all);
}

#define SCOPED_QUANTITY __attribute__((cleanup(quantity_clear)))

/* Completes a quantity that has only its form and its term. */
static elstar_status quantity_begin(struct quantity *self, elstar_vector *u, int count,
                                    struct piece_needs needs)
{
    elstar_form *form = self->form;
    SCOPED_SYMBOL_LIST struct symbol_list read = {0};
    TRY(elstar_form_prepare(form));
    TRY(symbols_create(&self->all));
    TRY(physics_of_quantity(form, self->all, &self->term, count, needs.space, &self->physics));
    physics_guard(&self->physics, self->all->graph, self->values);
    TRY(symbols_list(self->all, count, self->values, &read));
    TRY(rates_set_state(form, &read, u));
    TRY(pieces_note_needs(form, self->all, count, self->values, &needs));
    return pieces_create(form, &self->term, needs, &self->pieces);
}

elstar_status elstar_form_integrate(elstar_form *form, const elstar_term *quantity,
                                    elstar_vector *u, int count, double *values)
{
    REQUIRE_GIVEN(form);
    REQUIRE_GIVEN(values);
    SCOPED_QUANTITY struct quantity self = {.form = form};
    TRY(form_read_term(quantity, __func__, &self.term));
    TRY(quantity_begin(&self, u, count, (struct piece_needs){0}));
    for (int i = 0; i < count; i++)
        values[i] = 0;
    TRY(integrals_add(&(struct form_operator){.form = form, .state = STATE_OF_RESULTS}, self.all,
                      &self.pieces, count, self.values, values));
    for (int i = 0; i < count; i++)
        if (isnan(values[i]))
            return integrals_find_broken(form, self.all, &self.pieces, &self.physics);
    return ELSTAR_OK;
}

/* ---- Fields ---- */

static elstar_status begin_field(struct quantity *self, elstar_vector *u, elstar_space *space,
                                 const elstar_vector *vector, bool at_nodes)
{
    TRY(form_check_space(self->form, space));
    REQUIRE(!self->term.boundary && !self->term.repeated,
            "a field is made from a quantity on cells, each taken once");
    REQUIRE(vector->layout->length == space->layout->length,
            "the length of the vector is %lld, but its space needs %lld",
            (long long)vector->layout->length, (long long)space->layout->length);
    return quantity_begin(self, u, space->components,
                          (struct piece_needs){.space = space, .at_nodes = at_nodes});
}

/* Sets `sums` to the sum over the elements' points of `factor` times the quantity times each shape
 * function. */
static elstar_status sum_into(struct quantity *self, expr factor, elstar_space *space,
                              elstar_vector *sums)
{
    const int count = space->components;
    SCOPED_OBJECT struct form_operator *owner = NULL;
    TRY(form_operator_create(self->form, STATE_OF_RESULTS, &owner));
    TRY(elstar_vector_fill(sums, 0));
    for (int p = 0; p < self->pieces.count; p++) {
        const struct piece *piece = &self->pieces.items[p];
        SCOPED_OBJECT elstar_operator *op = NULL;
        expr roots[MOST_SLOTS];
        for (int c = 0; c < count; c++)
            roots[c] = expr_multiply(self->all->graph, factor, self->values[c]);
        TRY(geometry_resolve(self->form, self->all, piece, count, roots, roots));
        TRY(kernel_create(&(struct kernel_request){owner, self->all, piece, "form_field", NULL},
                          count, roots, &op));
        TRY(elstar_region_add_output(piece->region, op, ELSTAR_SPACE_VALUE, space, sums));
        TRY(form_operator_update(owner));
        TRY(elstar_operator_apply_add(op, NULL, NULL));
    }
    double norm = 0;
    if (self->physics.requirement_count > 0)
        TRY(elstar_vector_norm(sums, ELSTAR_NORM_MAX, &norm));
    return isnan(norm) ? integrals_find_broken(self->form, self->all, &self->pieces, &self->physics)
                       : ELSTAR_OK;
}

/* Counts the cells of all ranks at each node, as the ghosts are among them. */
static elstar_status divide_by_cells(const struct quantity *self, const elstar_space *space,
                                     elstar_vector *sums)
{
    const numbering *nodes = space->numbering;
    const elstar_mesh *mesh = form_mesh(self->form);
    const elstar_term *term = &self->term;
    SCOPED double *shares = NULL;
    SCOPED bool *is_counted = NULL;
    SCOPED_OBJECT elstar_vector *vector = NULL;
    TRY(ALLOCATE(shares, space->layout->length));
    TRY(ALLOCATE(is_counted, mesh_stored_count(mesh)));
    elstar_region_options region = term_region(term);
    for (int g = 0; g < MAX(term->group_count, 1); g++) {
        SCOPED int64_t *cells = NULL;
        int64_t count = 0;
        region.group = term->group_count > 0 ? term->groups[g] : term->group;
        TRY(mesh_select(mesh, &region, &count, &cells));
        for (int64_t i = 0; i < count; is_counted[cells[i++]] = true)
            for (int n = 0;
                 !is_counted[cells[i]] && n < nodes->node_counts[mesh_family(mesh, cells[i])];
                 n++) {
                const int64_t node = numbering_node(nodes, cells[i], n);
                for (int c = 0; node < nodes->node_count && c < space->components; c++)
                    shares[space_entry(space, node, c)]++;
            }
    }
    TRY(vector_new(space->layout, &vector));
    TRY(elstar_vector_write(vector, space->layout->length, shares));
    TRY(elstar_vector_invert(vector));
    return elstar_vector_multiply(vector, sums, sums);
}

elstar_status elstar_form_interpolate(elstar_form *form, const elstar_term *quantity,
                                      elstar_vector *u, elstar_space *space, elstar_vector *vector)
{
    REQUIRE_GIVEN(form);
    REQUIRE_GIVEN(space);
    REQUIRE_GIVEN(vector);
    SCOPED_QUANTITY struct quantity self = {.form = form};
    SCOPED_OBJECT elstar_vector *sums = NULL;
    TRY(form_read_term(quantity, __func__, &self.term));
    TRY(begin_field(&self, u, space, vector, true));
    TRY(vector_new(space->layout, &sums));
    TRY(sum_into(&self, EXPR_ONE, space, sums));
    TRY(divide_by_cells(&self, space, sums));
    return elstar_vector_copy(sums, vector);
}

/* The mass of a space on a quantity's cells, from a form of its own. */
static elstar_status create_mass(const elstar_form *form, elstar_term where, elstar_space *space,
                                 elstar_operator **mass)
{
    SCOPED_OBJECT elstar_form *own = NULL;
    SCOPED_OBJECT struct form_operator *made = NULL;
    SCOPED_OBJECT symbols *all = NULL;
    SCOPED_PIECES struct pieces pieces = {0};
    where.points = where.exactness = 0; /* too few would make it singular */
    TRY(elstar_form_create(
        space, ELSTAR_OPTIONS(elstar_form_options, .length_unit = form->given.length_unit), &own));
    TRY(form_operator_create(own, STATE_OF_RESULTS, &made));
    TRY(symbols_create(&all));
    TRY(pieces_create(own, &where, (struct piece_needs){0}, &pieces));
    expr action[MOST_SLOTS] = {EXPR_ZERO}, roots[MOST_SLOTS];
    for (int slot = 0; slot < own->slot_count; slot += SLOTS_PER_COMPONENT)
        action[slot] = symbols_get(all, form_slot_symbol(own, slot, ROLE_DIRECTION));
    for (const struct piece *piece = pieces.items; piece < pieces.items + pieces.count; piece++) {
        TRY(geometry_pull_back(own, all, piece, action, roots));
        TRY(geometry_resolve(own, all, piece, own->slot_count, roots, roots));
        TRY(kernel_add_member(&(struct kernel_request){made, all, piece, "form_mass", NULL},
                              roots));
    }
    TRY(form_operator_finish(made));
    TRY(form_operator_update(made));
    *mass = object_retain(made->op);
    return ELSTAR_OK;
}

elstar_status elstar_form_project(elstar_form *form, const elstar_term *quantity, elstar_vector *u,
                                  elstar_space *space, elstar_vector *vector)
{
    REQUIRE_GIVEN(form);
    REQUIRE_GIVEN(space);
    REQUIRE_GIVEN(vector);
    SCOPED_QUANTITY struct quantity self = {.form = form};
    SCOPED_OBJECT elstar_vector *load = NULL, *x = NULL;
    SCOPED_OBJECT elstar_operator *mass = NULL;
    TRY(form_read_term(quantity, __func__, &self.term));
    TRY(begin_field(&self, u, space, vector, false));
    if (self.pieces.count == 0)
        return elstar_vector_fill(vector, 0);
    TRY(vector_new(space->layout, &load));
    TRY(elstar_vector_create(space->layout, &x));
    TRY(sum_into(&self, SYMBOL(self.all, .kind = SYMBOL_MEASURE), space, load));
    TRY(create_mass(form, self.term, space, &mass));
    TRY(operator_copy_constrained(mass, x, load));
    TRY(elstar_cg_solve(
        ELSTAR_OPTIONS(elstar_cg_options, .op = mass, .jacobi = true,
                       .tolerance = space->precision == ELSTAR_SINGLE ? 1e-6 : 1e-12),
        load, x, NULL));
    return elstar_vector_copy(x, vector);
}
