/* Symmetric, positive models of a Jacobian's diagonal blocks.
 *
 * A model keeps the symmetric part of the second derivatives, and the size of the reaction.
 * Advection becomes the diffusion that upwinding would add. What the other unknowns contribute to a
 * Schur complement becomes a reaction too, from the shortest wave that a cell can hold: for
 * Stokes's equations, that is the pressure's mass over the viscosity. A follower's contribution
 * keeps its derivatives, so that a step of a wave equation has the model shift M + K / shift. */
#include "form/models.h"

#include "form/integrals.h"

/* One integral's matrix. A component is given by its first slot. */
struct reader {
    const elstar_form *form;
    symbols *all;
    graph *g;
    expr *matrix;
    const enum block_kind *kinds; /* [unknown] */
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

static int owner_of(const struct reader *self, int slot)
{
    return form_slot_symbol(self->form, slot, ROLE_VALUE).owner;
}

/* An entry between two derivatives, once the followers are eliminated. */
static expr diffusivity(const struct reader *self, int test, int direction)
{
    graph *g = self->g;
    const int axis = slot_derivative(direction), own = direction - 1 - axis;
    expr sum = entry(self, test, direction);
    for (int other = 0; other < self->form->slot_count; other += SLOTS_PER_COMPONENT) {
        if (self->kinds[owner_of(self, other)] != BLOCK_FOLLOWER)
            continue;
        const expr loop =
            expr_multiply(g, entry(self, test, other + 1 + axis), entry(self, other, own));
        const expr pivot = entry(self, other, other);
        if (loop != EXPR_ZERO && pivot != EXPR_ZERO)
            sum = expr_subtract(g, sum,
                                expr_select(g, pivot, expr_divide(g, loop, pivot), EXPR_ZERO));
    }
    return sum;
}

static elstar_status reader_begin(struct equations *equations, const enum block_kind *kinds,
                                  struct reader *self)
{
    const elstar_form *form = equations->form;
    *self = (struct reader){
        .form = form, .all = equations->all, .g = equations->all->graph, .kinds = kinds};
    return ALLOCATE(self->matrix, form->slot_count * form->slot_count);
}

static elstar_status find_followers(struct equations *equations, struct reader *reader,
                                    enum block_kind *kinds)
{
    const int slots = equations->form->slot_count;
    bool has_pivot[MOST_SLOTS] = {false}, is_ruled_out[MOST_UNKNOWNS] = {false};
    for (int64_t i = 0; i < equations->count; i++) {
        if (equations->integrals[i].where->boundary)
            continue;
        TRY(jacobian_matrix(equations, &equations->integrals[i], BY_BOTH, reader->matrix));
        for (int test = 0; test < slots; test++) {
            has_pivot[test] = has_pivot[test] || entry(reader, test, test) != EXPR_ZERO;
            for (int direction = 0; direction < slots; direction++)
                if (entry(reader, test, direction) != EXPR_ZERO &&
                    (slot_derivative(test) != NO_DERIVATIVE ||
                     slot_derivative(direction) != NO_DERIVATIVE))
                    is_ruled_out[owner_of(reader, test)] = true;
        }
    }
    for (int slot = 0; slot < slots; slot += SLOTS_PER_COMPONENT)
        if (!has_pivot[slot])
            is_ruled_out[owner_of(reader, slot)] = true;
    for (int k = 0; k < equations->form->unknown_count; k++)
        if (!is_ruled_out[k])
            kinds[k] = BLOCK_FOLLOWER;
    return ELSTAR_OK;
}

elstar_status model_find_kinds(struct equations *equations, enum derivative by,
                               enum block_kind *kinds)
{
    const elstar_form *form = equations->form;
    __attribute__((cleanup(reader_clear))) struct reader reader = {0};
    TRY(reader_begin(equations, kinds, &reader));
    for (int k = 0; k < form->unknown_count; k++)
        kinds[k] = BLOCK_MULTIPLIER;
    if (by == BY_BOTH && form->unknown_count > 1)
        TRY(find_followers(equations, &reader, kinds));
    for (int64_t i = 0; i < equations->count; i++) {
        if (equations->integrals[i].where->boundary)
            continue;
        TRY(jacobian_matrix(equations, &equations->integrals[i], by, reader.matrix));
        for (int slot = 0; slot < form->slot_count; slot++) {
            const int own = slot - 1 - slot_derivative(slot);
            if (slot != own &&
                (diffusivity(&reader, slot, slot) != EXPR_ZERO ||
                 entry(&reader, own, slot) != EXPR_ZERO || entry(&reader, slot, own) != EXPR_ZERO))
                kinds[owner_of(&reader, slot)] = BLOCK_ELLIPTIC;
        }
    }
    return graph_status(reader.g);
}

elstar_status model_has_equation(struct equations *equations, enum derivative by, int unknown,
                                 bool *has_equation)
{
    const elstar_form *form = equations->form;
    const int first = form->fields[unknown].first_slot * form->slot_count;
    const int end = end_slot(form, unknown) * form->slot_count;
    __attribute__((cleanup(reader_clear))) struct reader reader = {0};
    TRY(reader_begin(equations, NULL, &reader));
    *has_equation = false;
    for (int64_t i = 0; i < equations->count && !*has_equation; i++) {
        TRY(jacobian_matrix(equations, &equations->integrals[i], by, reader.matrix));
        *has_equation = !exprs_are_zero(end - first, &reader.matrix[first]);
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
        const int owner = owner_of(self, other);
        const bool is_solved_later = self->kinds[owner] != self->kinds[unknown]
                                         ? self->kinds[owner] > self->kinds[unknown]
                                         : owner < unknown;
        for (int axis = 0; is_solved_later && axis < axes; axis++) {
            /* What a follower adds to the derivatives is in diffusivity(). */
            const expr wave =
                self->kinds[owner] == BLOCK_FOLLOWER ? EXPR_ZERO : wave_number(self, owner);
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
            diagonal = expr_add(g, diagonal, expr_absolute(g, diffusivity(self, i, i)));
        for (int j = first; !cautious && j < end; j++)
            if (slot_derivative(j) != NO_DERIVATIVE)
                sum = expr_add_product(
                    g, sum, expr_add(g, diffusivity(self, i, j), diffusivity(self, j, i)),
                    direction(self, j));
        sum = expr_multiply(g, half, sum);
        action[i] = expr_add_product(g, sum, diagonal, direction(self, i));
    }
}

elstar_status model_of_block(struct equations *equations, const struct integral *integral,
                             enum derivative by, const enum block_kind *kinds, int unknown,
                             bool cautious, expr *action)
{
    const elstar_form *form = equations->form;
    graph *g = equations->all->graph;
    __attribute__((cleanup(reader_clear))) struct reader reader = {0};
    TRY(reader_begin(equations, kinds, &reader));
    TRY(jacobian_matrix(equations, integral, by, reader.matrix));
    for (int slot = 0; slot < form->slot_count; slot++)
        action[slot] = EXPR_ZERO;
    const bool in_cells = !integral->where->boundary;
    if (in_cells && kinds[unknown] == BLOCK_ELLIPTIC)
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
            const expr wave = wave_number(self, unknown);
            const struct response seen = respond(self, own, own, axis, wave);
            const expr second = diffusivity(self, own + 1 + axis, own + 1 + axis);
            const expr real = expr_add(
                g, expr_add_product(g, entry(self, own, own), expr_multiply(g, wave, wave), second),
                schur);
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
    enum block_kind kinds[MOST_UNKNOWNS];
    TRY(model_find_kinds(equations, by, kinds));
    TRY(reader_begin(equations, kinds, &reader));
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
