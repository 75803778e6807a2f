/* Symmetric, positive models of a Jacobian's diagonal blocks.
 *
 * A model keeps the symmetric part of the second derivatives, and the size of the reaction.
 * Advection becomes the diffusion that upwinding would add. What the other unknowns contribute to a
 * Schur complement becomes a reaction too, from the shortest wave that a cell can hold: for
 * Stokes's equations, that is the pressure's mass over the viscosity. */
#include "form/models.h"

#include "form/integrals.h"

/* One integral's matrix. A component is given by its first slot. */
struct reader {
    const elstar_form *form;
    symbols *all;
    graph *g;
    expr *matrix;
    const bool *is_elliptic; /* [unknown] */
};

static void reader_clear(struct reader *self)
{
    free(self->matrix);
}

static expr entry(const struct reader *self, int test, int direction)
{
    return self->matrix[test * self->form->slot_count + direction];
}

static int end_slot(const elstar_form *form, int unknown)
{
    return form_slot(form, unknown, form->fields[unknown].space->components, NO_DERIVATIVE);
}

elstar_status model_find_elliptic(struct equations *equations, enum derivative by,
                                  bool *is_elliptic)
{
    const elstar_form *form = equations->form;
    __attribute__((cleanup(reader_clear))) struct reader reader = {.form = form};
    TRY(ALLOCATE(reader.matrix, form->slot_count * form->slot_count));
    for (int k = 0; k < form->unknown_count; k++)
        is_elliptic[k] = false;
    for (int64_t i = 0; i < equations->count; i++) {
        if (equations->integrals[i].where->boundary)
            continue;
        TRY(jacobian_matrix(equations, &equations->integrals[i], by, reader.matrix));
        for (int slot = 0; slot < form->slot_count; slot++) {
            const int own = slot - 1 - slot_derivative(slot);
            if (slot != own &&
                (entry(&reader, slot, slot) != EXPR_ZERO ||
                 entry(&reader, own, slot) != EXPR_ZERO || entry(&reader, slot, own) != EXPR_ZERO))
                is_elliptic[form_slot_symbol(form, slot, ROLE_VALUE).owner] = true;
        }
    }
    return ELSTAR_OK;
}

/* What a wave along an axis sees between two components. */
struct response {
    expr real, imaginary;
};

static expr wave_number(const struct reader *self, int unknown)
{
    const int degree = self->form->fields[unknown].space->numbering->degree;
    return expr_divide(self->g, expr_constant(self->g, 2.0 * degree),
                       SYMBOL(self->all, .kind = SYMBOL_SIZE));
}

static struct response respond(const struct reader *self, int test, int direction, int axis,
                               expr wave)
{
    graph *g = self->g;
    const expr second = entry(self, test + 1 + axis, direction + 1 + axis);
    const expr first = expr_subtract(g, entry(self, test, direction + 1 + axis),
                                     entry(self, test + 1 + axis, direction));
    return (struct response){
        expr_add_product(g, entry(self, test, direction), expr_multiply(g, wave, wave), second),
        expr_multiply(g, wave, first)};
}

/* What eliminating the other unknowns adds to a component's reaction, as a mean over the axes. */
static expr schur_reaction(const struct reader *self, int unknown, int own)
{
    const elstar_form *form = self->form;
    const int axes = form_mesh(form)->axes;
    graph *g = self->g;
    expr sum = EXPR_ZERO;
    for (int other = 0; other < form->slot_count; other += SLOTS_PER_COMPONENT) {
        const int owner = form_slot_symbol(form, other, ROLE_VALUE).owner;
        const bool is_solved_later = self->is_elliptic[owner] != self->is_elliptic[unknown]
                                         ? self->is_elliptic[owner]
                                         : owner < unknown;
        for (int axis = 0; is_solved_later && axis < axes; axis++) {
            const expr wave = wave_number(self, owner);
            const struct response to = respond(self, own, other, axis, wave);
            const struct response from = respond(self, other, own, axis, wave);
            const expr pivot = respond(self, other, other, axis, wave).real;
            const expr both = expr_multiply(g, to.imaginary, from.imaginary);
            const expr loop = expr_subtract(g, both, expr_multiply(g, to.real, from.real));
            if (loop != EXPR_ZERO)
                sum =
                    expr_add(g, sum, expr_select(g, pivot, expr_divide(g, loop, pivot), EXPR_ZERO));
        }
    }
    return expr_multiply(g, sum, expr_constant(g, 1.0 / axes));
}

static expr upwind_diffusion(const struct reader *self, int unknown, int own)
{
    graph *g = self->g;
    expr squares = EXPR_ZERO;
    for (int axis = 0; axis < 3; axis++) {
        const expr speed = respond(self, own, own, axis, EXPR_ONE).imaginary;
        squares = expr_add_product(g, squares, speed, speed);
    }
    return squares == EXPR_ZERO ? EXPR_ZERO
                                : expr_divide(g, expr_sqrt(g, squares), wave_number(self, unknown));
}

static expr direction(const struct reader *self, int slot)
{
    return symbols_get(self->all, form_slot_symbol(self->form, slot, ROLE_DIRECTION));
}

static void add_diffusion(const struct reader *self, int unknown, bool cautious, expr *action)
{
    graph *g = self->g;
    const int first = self->form->fields[unknown].first_slot, end = end_slot(self->form, unknown);
    const expr sign = SYMBOL(self->all, .kind = SYMBOL_FACTOR, .index = FACTOR_SIGN);
    const expr half = expr_multiply(g, sign, expr_constant(g, 0.5));
    for (int i = first; i < end; i++) {
        const int axis = slot_derivative(i);
        if (axis == NO_DERIVATIVE || axis >= form_mesh(self->form)->axes)
            continue;
        expr diagonal = upwind_diffusion(self, unknown, i - 1 - axis), sum = EXPR_ZERO;
        if (cautious)
            diagonal = expr_add(g, diagonal, expr_absolute(g, entry(self, i, i)));
        for (int j = first; !cautious && j < end; j++)
            if (slot_derivative(j) != NO_DERIVATIVE)
                sum = expr_add_product(g, sum, expr_add(g, entry(self, i, j), entry(self, j, i)),
                                       direction(self, j));
        sum = expr_multiply(g, half, sum);
        action[i] = expr_add_product(g, sum, diagonal, direction(self, i));
    }
}

static elstar_status reader_begin(struct equations *equations, const bool *is_elliptic,
                                  struct reader *self)
{
    const elstar_form *form = equations->form;
    *self = (struct reader){.form = form,
                            .all = equations->all,
                            .g = equations->all->graph,
                            .is_elliptic = is_elliptic};
    return ALLOCATE(self->matrix, form->slot_count * form->slot_count);
}

elstar_status model_of_block(struct equations *equations, const struct integral *integral,
                             enum derivative by, const bool *is_elliptic, int unknown,
                             bool cautious, expr *action)
{
    const elstar_form *form = equations->form;
    graph *g = equations->all->graph;
    __attribute__((cleanup(reader_clear))) struct reader reader = {0};
    TRY(reader_begin(equations, is_elliptic, &reader));
    TRY(jacobian_matrix(equations, integral, by, reader.matrix));
    for (int slot = 0; slot < form->slot_count; slot++)
        action[slot] = EXPR_ZERO;
    const bool in_cells = !integral->where->boundary;
    if (in_cells && reader.is_elliptic[unknown])
        add_diffusion(&reader, unknown, cautious, action);
    for (int own = form->fields[unknown].first_slot; own < end_slot(form, unknown);
         own += SLOTS_PER_COMPONENT) {
        const expr schur = in_cells ? schur_reaction(&reader, unknown, own) : EXPR_ZERO;
        const expr reaction = expr_add(g, entry(&reader, own, own), schur);
        action[own] = expr_multiply(g, expr_absolute(g, reaction), direction(&reader, own));
    }
    return graph_status(g);
}

/* Adds what the shortest wave sees of a block: with its sign, and as a size. */
static void add_responses(const struct reader *self, int unknown, expr sums[2])
{
    graph *g = self->g;
    const int axes = form_mesh(self->form)->axes;
    for (int own = self->form->fields[unknown].first_slot; own < end_slot(self->form, unknown);
         own += SLOTS_PER_COMPONENT) {
        const expr schur = schur_reaction(self, unknown, own), share = expr_constant(g, 1.0 / axes);
        for (int axis = 0; axis < axes; axis++) {
            const struct response seen = respond(self, own, own, axis, wave_number(self, unknown));
            const expr real = expr_add(g, seen.real, schur);
            sums[0] = expr_add_product(g, sums[0], share, real);
            sums[1] = expr_add_product(g, sums[1], share, expr_absolute(g, real));
            sums[1] = expr_add_product(g, sums[1], share, expr_absolute(g, seen.imaginary));
        }
    }
}

elstar_status model_find_scales(struct equations *equations, enum derivative by,
                                const struct form_operator *jacobian, double *scales)
{
    const elstar_form *form = equations->form;
    __attribute__((cleanup(reader_clear))) struct reader reader = {0};
    double sums[MOST_UNKNOWNS][2] = {{0}};
    bool is_elliptic[MOST_UNKNOWNS];
    TRY(model_find_elliptic(equations, by, is_elliptic));
    TRY(reader_begin(equations, is_elliptic, &reader));
    for (int64_t i = 0; i < equations->count; i++) {
        const struct integral *integral = &equations->integrals[i];
        expr roots[MOST_UNKNOWNS][2] = {{EXPR_ZERO}};
        if (integral->where->boundary)
            continue;
        TRY(jacobian_matrix(equations, integral, by, reader.matrix));
        for (int k = 0; k < form->unknown_count; k++)
            add_responses(&reader, k, roots[k]);
        if (!exprs_are_zero(2 * form->unknown_count, (const expr *)roots))
            TRY(integrals_add(jacobian, equations->all, &integral->pieces, 2 * form->unknown_count,
                              (const expr *)roots, (double *)sums));
    }
    for (int k = 0; k < form->unknown_count; k++) {
        const double size = sums[k][1] / (double)form->fields[k].space->total_length;
        scales[k] = !isnormal(size) ? 1 : sums[k][0] < 0 ? -size : size;
    }
    return ELSTAR_OK;
}
