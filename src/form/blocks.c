/* A block-triangular preconditioner. Each unknown has the solver of a positive model of its own
 * block, and hands what it has left of the residual to the next. */
#include "form/blocks.h"

#include "form/models.h"
#include "form/unknowns.h"
#include "hierarchy/solver.h"
#include "solver/map.h"

struct block {
    int unknown;
    bool is_elliptic;
    struct form_operator *model;
    elstar_solver *solver;    /* of an elliptic block */
    elstar_map *polynomial;   /* of any other block */
    elstar_vector *from, *to; /* in its space */
};

struct blocks {
    object counted;
    struct equations *equations;
    enum derivative by;
    const struct form_operator *jacobian;
    const double *scales;
    elstar_solver_options options;
    elstar_hierarchy_options multigrid;
    enum block_kind kinds[MOST_UNKNOWNS];
    int count;
    struct block items[MOST_UNKNOWNS]; /* in the order of their solves */
    elstar_vector *rest;
};

static void block_forget_solver(struct block *self)
{
    object_release(TAKE(self->solver));
    object_release(TAKE(self->polynomial));
}

static void blocks_clear(void *data)
{
    struct blocks *self = data;
    for (struct block *own = self->items; own < self->items + self->count; own++) {
        block_forget_solver(own);
        object_release(own->model);
        object_release(own->from);
        object_release(own->to);
    }
    object_release(self->rest);
}

/* ---- Making it ---- */

/* For an unknown whose block is zero, and whose Schur complement has no model, as with a multiplier
 * on sides. A mass matrix lets GMRES solve small problems, and leaves others to the factor. */
static elstar_status add_plain_mass(const struct blocks *self, int unknown,
                                    struct form_operator *model)
{
    const elstar_form *form = self->equations->form;
    symbols *all = self->equations->all;
    const char *name = form->fields[unknown].name;
    bool has_equation = false;
    TRY(model_has_equation(self->equations, self->by, unknown, &has_equation));
    REQUIRE(has_equation,
            "no equation determines %s: no term that has test_%s depends on an unknown", name,
            name);
    const elstar_term everywhere = {.function = "elstar_mass"};
    struct integral integral = {.where = &everywhere};
    SCOPED_PIECES struct pieces pieces = {0};
    TRY(pieces_create(form, &everywhere, (struct piece_needs){0}, &pieces));
    integral.pieces = pieces;
    expr action[MOST_SLOTS] = {EXPR_ZERO};
    for (int c = 0; c < form->fields[unknown].space->components; c++) {
        const int slot = form_slot(form, unknown, c, NO_DERIVATIVE);
        action[slot] = symbols_get(all, form_slot_symbol(form, slot, ROLE_DIRECTION));
    }
    elstar_storage storage = ELSTAR_STORAGE_AUTOMATIC;
    return jacobian_add_action(model, all, &integral, action, &storage);
}

static elstar_status create_model(const struct blocks *self, bool cautious, struct block *block)
{
    struct equations *equations = self->equations;
    SCOPED_OBJECT struct form_operator *made = NULL;
    TRY(form_operator_create(equations->form, STATE_OF_JACOBIAN, &made));
    made->is_block = true;
    for (int64_t k = 0; k < equations->count; k++) {
        const struct integral *integral = &equations->integrals[k];
        expr action[MOST_SLOTS];
        elstar_storage storage = ELSTAR_STORAGE_AUTOMATIC;
        TRY(model_of_block(equations, integral, self->by, self->kinds, block->unknown, cautious,
                           action));
        TRY(jacobian_add_action(made, equations->all, integral, action, &storage));
    }
    if (made->member_count == 0)
        TRY(add_plain_mass(self, block->unknown, made));
    TRY(form_operator_finish(made));
    object_release(block->model);
    block->model = TAKE(made);
    return ELSTAR_OK;
}

/* A mass matrix's eigenvalues, over its diagonal, lie within this range on most meshes. */
static elstar_status create_polynomial(struct block *block)
{
    SCOPED_OBJECT elstar_chebyshev *chebyshev = NULL;
    TRY(elstar_chebyshev_create(
        ELSTAR_OPTIONS(elstar_chebyshev_options, .op = block->model->op, .degree = 6, .range = 30),
        &chebyshev));
    return elstar_map_from_chebyshev(chebyshev, &block->polynomial);
}

static elstar_status create_solver(const struct blocks *self, struct block *block)
{
    block->model->factors[FACTOR_SHIFT] = self->jacobian->factors[FACTOR_SHIFT];
    block->model->factors[FACTOR_SIGN] = self->scales[block->unknown] < 0 ? -1 : 1;
    TRY(form_operator_update(block->model));
    if (block->solver)
        return elstar_solver_renew(block->solver);
    block_forget_solver(block);
    if (!block->is_elliptic)
        return create_polynomial(block);
    return elstar_solver_create(block->model->op,
                                self->equations->form->fields[block->unknown].space, &self->options,
                                &block->solver);
}

elstar_status blocks_renew(struct blocks *self)
{
    for (struct block *own = self->items; own < self->items + self->count; own++) {
        const elstar_status status = create_solver(self, own);
        if (status != ELSTAR_ERROR_BREAKDOWN || !own->is_elliptic) {
            TRY(status);
            continue;
        }
        block_forget_solver(own);
        TRY(create_model(self, true, own));
        TRY(create_solver(self, own));
    }
    return ELSTAR_OK;
}

elstar_status blocks_create(struct equations *equations, enum derivative by,
                            const struct form_operator *jacobian, const double *scales,
                            const elstar_solver_options *options, struct blocks **self)
{
    const elstar_form *form = equations->form;
    SCOPED_OBJECT struct blocks *made = NULL;
    TRY(OBJECT_CREATE(made, blocks_clear));
    made->equations = equations;
    made->by = by;
    made->jacobian = jacobian;
    made->scales = scales;
    made->multigrid = *options->multigrid;
    made->options = (elstar_solver_options){
        .size = sizeof made->options, .method = options->method, .multigrid = &made->multigrid};
    TRY(model_find_kinds(equations, by, made->kinds));
    for (enum block_kind kind = 0; kind < BLOCK_KIND_COUNT; kind++)
        for (int k = form->unknown_count - 1; k >= 0; k--) {
            if (made->kinds[k] != kind)
                continue;
            struct block *own = &made->items[made->count++];
            *own = (struct block){.unknown = k, .is_elliptic = kind == BLOCK_ELLIPTIC};
            TRY(create_model(made, false, own));
            TRY(elstar_vector_create(form->fields[k].space->layout, &own->from));
            TRY(elstar_vector_create(form->fields[k].space->layout, &own->to));
        }
    if (made->count > 1)
        TRY(elstar_vector_create(form->layout, &made->rest));
    TRY(blocks_renew(made));
    *self = TAKE(made);
    return ELSTAR_OK;
}

const elstar_solver *blocks_solver(const struct blocks *self)
{
    for (int i = self->count - 1; i >= 0; i--)
        if (self->items[i].solver)
            return self->items[i].solver;
    return NULL;
}

/* ---- Applying it ---- */

static elstar_status apply(void *data, elstar_vector *x, elstar_vector *y)
{
    const struct blocks *self = data;
    const elstar_form *form = self->equations->form;
    TRY(elstar_vector_fill(y, 0));
    for (const struct block *own = self->items; own < self->items + self->count; own++) {
        if (own > self->items) {
            TRY(elstar_operator_apply(self->jacobian->op, y, self->rest));
            TRY(elstar_vector_axpby(1, x, -1, self->rest));
        }
        TRY(unknowns_extract(form, own->unknown, own > self->items ? self->rest : x, own->from));
        TRY(elstar_map_apply(own->solver ? solver_preconditioner(own->solver) : own->polynomial,
                             own->from, own->to));
        if (own->model->factors[FACTOR_SIGN] < 0)
            TRY(elstar_vector_axpby(-1, own->to, 0, own->to));
        TRY(unknowns_insert(form, own->unknown, own->to, y));
    }
    return ELSTAR_OK;
}

elstar_status map_from_blocks(struct blocks *self, elstar_map **map)
{
    const elstar_callback_options options = {.size = sizeof options,
                                             .layout = self->equations->form->layout,
                                             .apply = apply,
                                             .data = self};
    return map_from_callback(&options, "the block preconditioner", map);
}
