/* A form's terms as expressions, and their residual. */
#include "form/equations.h"

#include <string.h>

#include "base/text.h"
#include "form/constraints.h"
#include "form/geometry.h"
#include "form/integrals.h"
#include "form/unknowns.h"

static void equations_clear(void *data)
{
    struct equations *self = data;
    object_release(self->residual);
    object_release(self->dirichlet);
    for (int64_t i = 0; i < self->count; i++) {
        pieces_clear(&self->integrals[i].pieces);
        physics_clear(&self->integrals[i].physics);
    }
    free(self->integrals);
    object_release(self->all);
    unknowns_forget_restrictions(self->form);
}

/* ---- The integrals ---- */

static bool are_same_names(int count, const char *const *a, const char *const *b)
{
    for (int i = 0; i < count; i++)
        if (a[i] != b[i] && (!a[i] || !b[i] || strcmp(a[i], b[i]) != 0))
            return false;
    return true;
}

static bool are_same_place(const elstar_term *a, const elstar_term *b)
{
    return a->boundary == b->boundary && a->repeated == b->repeated && a->points == b->points &&
           a->exactness == b->exactness && a->group_count == b->group_count &&
           a->excluded_count == b->excluded_count && are_same_names(1, &a->group, &b->group) &&
           are_same_names(a->group_count, a->groups, b->groups) &&
           are_same_names(a->excluded_count, a->excluded, b->excluded);
}

static elstar_status add_term(struct equations *self, const elstar_term *term)
{
    int64_t i = 0;
    while (i < self->count && !are_same_place(self->integrals[i].where, term))
        i++;
    if (i == self->count) {
        TRY(RESERVE(self->integrals, self->capacity, i + 1));
        self->integrals[self->count++] = (struct integral){.where = term};
    }
    return physics_add_term(self->form, self->all, term, &self->integrals[i].physics);
}

static bool is_of_unknown(struct symbol symbol)
{
    return symbol.kind == SYMBOL_FIELD && symbol.owner < MOST_UNKNOWNS;
}

/* An arbitrary change of an unknown. The change of a rate must differ from that of the value, so
 * its symbol gets an owner that no field has. */
static expr change_of(void *all, struct symbol symbol, expr own)
{
    (void)own;
    return is_of_unknown(symbol)
               ? SYMBOL(all, SYMBOL_FIELD, symbol.index,
                        symbol.owner + (symbol.role == ROLE_RATE) * MOST_FORM_FIELDS,
                        ROLE_DIRECTION)
               : EXPR_ZERO;
}

static expr changed(void *all, struct symbol symbol, expr own)
{
    return expr_add(((symbols *)all)->graph, own, change_of(all, symbol, own));
}

static expr changed_back(void *all, struct symbol symbol, expr own)
{
    return expr_subtract(((symbols *)all)->graph, own, change_of(all, symbol, own));
}

/* Notes whether the roots have rates, and whether they are linear.
 *
 * F is linear if F(u + d) - F(u) = F(u) - F(u - d) is an identity. A derivative would miss steps,
 * and would round the inverse of a constant divisor. */
static elstar_status examine(struct equations *self, int count, const expr *roots)
{
    symbols *all = self->all;
    SCOPED_SYMBOL_LIST struct symbol_list list = {0};
    expr moved[MOST_SLOTS], back[MOST_SLOTS];
    uint64_t prints[MOST_SLOTS];
    TRY(symbols_list(all, count, roots, &list));
    for (int i = 0; i < list.count; i++)
        self->has_rates = self->has_rates || list.items[i].symbol.role == ROLE_RATE;
    TRY(symbols_substitute(all, count, roots, changed, all, moved));
    TRY(symbols_substitute(all, count, roots, changed_back, all, back));
    for (int i = 0; i < count; i++)
        moved[i] = expr_subtract(all->graph, expr_subtract(all->graph, moved[i], roots[i]),
                                 expr_subtract(all->graph, roots[i], back[i]));
    TRY(graph_fingerprint(all->graph, count, moved, prints));
    for (int i = 0; i < count; i++)
        self->is_linear = self->is_linear && prints[i] == 0;
    return ELSTAR_OK;
}

static elstar_status complete(struct equations *self, struct integral *integral)
{
    const elstar_form *form = self->form;
    const struct physics *physics = &integral->physics;
    const expr broken = physics_broken(physics, self->all->graph);
    self->has_requirements = self->has_requirements || broken != EXPR_ZERO;
    TRY(examine(self, physics->count, physics->values));
    TRY(examine(self, 1, &broken));
    struct piece_needs needs = {0};
    for (int slot = 0; slot < physics->count; slot++)
        needs.sees_cells = needs.sees_cells || (slot_derivative(slot) != NO_DERIVATIVE &&
                                                physics->values[slot] != EXPR_ZERO);
    TRY(pieces_note_needs(form, self->all, physics->count, physics->values, &needs));
    TRY(pieces_note_needs(form, self->all, 1, &broken, &needs));
    return pieces_create(form, integral->where, needs, &integral->pieces);
}

elstar_status equations_of(elstar_form *form, struct equations **result)
{
    /* Expressions that once lacked memory stay invalid, so a repeated call needs new ones. */
    const struct equations *kept = (const struct equations *)form->equations;
    if (kept && !form->is_solving && symbols_status(kept->all) != ELSTAR_OK)
        form_forget_derived(form);
    if (!form->equations) {
        SCOPED_OBJECT struct equations *self = NULL;
        TRY(OBJECT_CREATE(self, equations_clear));
        self->form = form;
        self->is_linear = true;
        TRY(symbols_create(&self->all));
        for (int64_t t = 0; t < form->term_count; t++)
            TRY(add_term(self, form->terms[t]));
        for (int64_t i = 0; i < self->count; i++)
            TRY(complete(self, &self->integrals[i]));
        TRY(dirichlet_create(form, &self->dirichlet));
        if (form->term_count > 0)
            TRY(constraints_check(form));
        TRY(unknowns_prepare(form));
        form->equations = &TAKE(self)->counted;
    }
    *result = (struct equations *)form->equations;
    return ELSTAR_OK;
}

elstar_status elstar_form_prepare(elstar_form *form)
{
    REQUIRE_GIVEN(form);
    struct equations *self = NULL;
    return equations_of(form, &self);
}

/* ---- The residual ---- */

static elstar_status require_argument(const elstar_form *form, const char *kind, const char *name)
{
    SCOPED char *gradient = NULL;
    TRY(text_format(&gradient, "grad_%s", name));
    REQUIRE(script_has_argument(form->script, name) || script_has_argument(form->script, gradient),
            "the %s \"%s\" is set, but no function of the form has an argument of that name", kind,
            name);
    return ELSTAR_OK;
}

/* A misspelt name would leave a default in force without a word. */
elstar_status equations_check_names(const elstar_form *form)
{
    for (int64_t p = 0; p < form->parameter_count; p++)
        if (!form->parameters[p].is_used)
            TRY(require_argument(form, "parameter", form->parameters[p].name));
    for (int f = MOST_UNKNOWNS; f < MOST_FORM_FIELDS; f++)
        if (form->fields[f].name && !form->fields[f].is_used)
            TRY(require_argument(form, "field", form->fields[f].name));
    return ELSTAR_OK;
}

static elstar_status create_residual(struct equations *self)
{
    elstar_form *form = self->form;
    SCOPED_OBJECT struct form_operator *made = NULL;
    TRY(equations_check_names(form));
    TRY(constraints_check(form));
    TRY(form_operator_create(form, STATE_OF_RESULTS, &made));
    for (const struct integral *own = self->integrals; own < self->integrals + self->count; own++)
        for (int p = 0; p < own->pieces.count; p++) {
            const struct piece *piece = &own->pieces.items[p];
            expr tests[MOST_SLOTS], roots[MOST_SLOTS];
            physics_guard(&own->physics, self->all->graph, tests);
            TRY(geometry_pull_back(form, self->all, piece, tests, roots));
            TRY(geometry_resolve(form, self->all, piece, form->slot_count, roots, roots));
            TRY(kernel_add_member(
                &(struct kernel_request){made, self->all, piece, "form_residual", NULL}, roots));
        }
    REQUIRE(made->member_count > 0,
            "the form has no term with any elements and a result; see elstar_form_add()");
    TRY(form_operator_finish(made));
    self->residual = TAKE(made);
    return ELSTAR_OK;
}

elstar_status equations_copy_constrained(struct equations *self, elstar_vector *from,
                                         elstar_vector *to)
{
    if (!self->residual) {
        TRY(unknowns_set_state(self->form, STATE_OF_RESULTS, NULL, NULL));
        TRY(create_residual(self));
    }
    return operator_copy_constrained(self->residual->op, from, to);
}

elstar_status equations_impose(struct equations *self, elstar_vector *u)
{
    elstar_vector *values = NULL;
    TRY(unknowns_check(self->form, u, "u"));
    TRY(dirichlet_values(self->dirichlet, &values));
    return equations_copy_constrained(self, values, u);
}

elstar_status equations_evaluate(struct equations *self, elstar_vector *u, elstar_vector *rate,
                                 elstar_vector *r)
{
    TRY(unknowns_check(self->form, r, "the residual"));
    TRY(unknowns_set_state(self->form, STATE_OF_RESULTS, u, rate));
    if (!self->residual)
        TRY(create_residual(self));
    TRY(form_operator_update(self->residual));
    TRY(elstar_operator_apply_unconstrained(self->residual->op, NULL, r));
    double norm = 0;
    if (self->has_requirements)
        TRY(elstar_vector_norm(r, ELSTAR_NORM_MAX, &norm));
    for (int64_t i = 0; isnan(norm) && i < self->count; i++)
        TRY(integrals_find_broken(self->form, self->all, &self->integrals[i].pieces,
                                  &self->integrals[i].physics));
    return ELSTAR_OK;
}

elstar_status equations_residual(struct equations *self, elstar_vector *u, elstar_vector *rate,
                                 elstar_vector *r)
{
    REQUIRE(r != u, "the residual cannot be written over u");
    SCOPED_OBJECT elstar_vector *gaps = NULL;
    elstar_vector *values = NULL;
    TRY(equations_evaluate(self, u, rate, r));
    TRY(dirichlet_values(self->dirichlet, &values));
    TRY(vector_new(self->form->layout, &gaps));
    TRY(elstar_vector_axpby(-1, values, 0, gaps));
    if (u)
        TRY(elstar_vector_axpby(1, u, 1, gaps));
    return equations_copy_constrained(self, gaps, r);
}

elstar_status elstar_form_impose(elstar_form *form, elstar_vector *u)
{
    REQUIRE_GIVEN(form);
    REQUIRE_GIVEN(u);
    struct equations *self = NULL;
    TRY(equations_of(form, &self));
    return equations_impose(self, u);
}

elstar_status elstar_form_residual(elstar_form *form, elstar_vector *u, elstar_vector *rate,
                                   elstar_vector *r)
{
    REQUIRE_GIVEN(form);
    REQUIRE_GIVEN(r);
    struct equations *self = NULL;
    TRY(equations_of(form, &self));
    return equations_residual(self, u, rate, r);
}
