/* Why a solve has failed. The usual causes show in a few products with the Jacobian. */
#include "form/singular.h"

#include "form/integrals.h"
#include "form/unknowns.h"
#include "solver/map.h"

/* The largest free entry of the product with x, whose constrained entries it clears first. */
static elstar_status find_response(const struct form_operator *jacobian, elstar_vector *x,
                                   double *response)
{
    SCOPED_OBJECT elstar_vector *y = NULL;
    TRY(elstar_vector_create(x->layout, &y));
    TRY(operator_copy_constrained(jacobian->op, y, x));
    TRY(elstar_operator_apply(jacobian->op, x, y));
    return elstar_vector_norm(y, ELSTAR_NORM_MAX, response);
}

static elstar_status fill_component(const elstar_form *form, int unknown, int component,
                                    elstar_vector *whole)
{
    const elstar_space *space = form->fields[unknown].space;
    SCOPED double *entries = NULL;
    SCOPED_OBJECT elstar_vector *part = NULL;
    TRY_TOGETHER(form_team(form), ALLOCATE(entries, space->layout->length));
    for (int64_t node = 0; node < space->numbering->node_count; node++)
        entries[space_entry(space, node, component)] = 1;
    TRY(vector_new(space->layout, &part));
    TRY(elstar_vector_write(part, space->layout->length, entries));
    TRY(elstar_vector_fill(whole, 0));
    return unknowns_insert(form, unknown, part, whole);
}

/* The response to a constant counts as rounding beside that to random numbers. */
static elstar_status is_blind_to(const struct form_operator *jacobian, int unknown, int component,
                                 bool *is_blind)
{
    enum { ROUNDINGS = 100 };
    const elstar_form *form = jacobian->form;
    const double epsilon = precision_epsilon(form_precision(form));
    SCOPED_OBJECT elstar_vector *constant = NULL, *random = NULL;
    double to_constant = 0, to_random = 0;
    TRY(vector_new(form->layout, &constant));
    TRY(vector_new(form->layout, &random));
    TRY(fill_component(form, unknown, component, constant));
    TRY(vector_randomize(random, 0));
    TRY(elstar_vector_multiply(constant, random, random));
    TRY(find_response(jacobian, constant, &to_constant));
    TRY(find_response(jacobian, random, &to_random));
    *is_blind = to_constant < ROUNDINGS * epsilon * to_random;
    return ELSTAR_OK;
}

static elstar_status explain_constant(const struct form_field *field, int component, bool is_linear,
                                      elstar_status failure)
{
    char index[16] = "";
    if (field->space->components > 1)
        snprintf(index, sizeof index, "[%d]", component);
    return FAIL(
        failure,
        "%s. Adding a constant to %s%s changes no equation%s, so the loads must balance, or "
        "a Dirichlet condition or a term on sides must hold it%s",
        elstar_error_message(), field->name, index, is_linear ? "" : " at this state",
        is_linear ? "" : "; if a term does, start where its derivative is not 0");
}

/* Whether a row of zeros has a residual. `random` has no special direction. */
static elstar_status has_stray_load(struct equations *equations,
                                    const struct form_operator *jacobian, elstar_vector *u,
                                    elstar_vector *random, bool *found)
{
    elstar_layout *layout = equations->form->layout;
    elstar_team *team = form_team(equations->form);
    SCOPED_OBJECT elstar_vector *y = NULL, *zeros = NULL;
    SCOPED double *responses = NULL, *residual = NULL;
    TRY_TOGETHER(team, ALLOCATE(responses, layout->length));
    TRY_TOGETHER(team, ALLOCATE(residual, layout->length));
    TRY(vector_new(layout, &y));
    TRY(elstar_vector_create(layout, &zeros));
    TRY(elstar_operator_apply(jacobian->op, random, y));
    TRY_TOGETHER(team, elstar_vector_read(y, layout->length, responses));
    TRY(equations_evaluate(equations, u, NULL, y));
    TRY(operator_copy_constrained(jacobian->op, zeros, y));
    TRY_TOGETHER(team, elstar_vector_read(y, layout->length, residual));
    int64_t count = 0;
    for (int64_t i = 0; i < layout->length; i++)
        count += responses[i] == 0 && residual[i] != 0;
    *found = team_sum(team, count) > 0;
    return ELSTAR_OK;
}

elstar_status singular_explain(struct equations *equations, const struct form_operator *jacobian,
                               elstar_vector *u, elstar_status failure)
{
    const elstar_form *form = jacobian->form;
    const bool is_linear = equations->is_linear;
    SCOPED_OBJECT elstar_vector *random = NULL;
    double response = 0;
    TRY(vector_new(form->layout, &random));
    TRY(vector_randomize(random, 0));
    TRY(find_response(jacobian, random, &response));
    if (response == 0 || !isfinite(response))
        return FAIL(failure, "%s. The Jacobian is %s%s", elstar_error_message(),
                    response == 0 ? "zero" : "not finite",
                    is_linear ? "; check the parameters" : " at this state, so start from another");
    bool is_stray = false;
    TRY(has_stray_load(equations, jacobian, u, random, &is_stray));
    if (is_stray)
        return FAIL(failure,
                    "%s. Some nodes have a load, but no term that depends on an unknown%s; check "
                    "the terms' groups, and parameters that are 0",
                    elstar_error_message(), is_linear ? "" : " at this state");
    for (int k = 0; k < form->unknown_count; k++)
        for (int c = 0; c < form->fields[k].space->components; c++) {
            bool is_blind = false;
            TRY(is_blind_to(jacobian, k, c, &is_blind));
            if (is_blind)
                return explain_constant(&form->fields[k], c, is_linear, failure);
        }
    return failure;
}

elstar_status singular_explain_start(struct equations *equations, elstar_vector *u,
                                     elstar_status failure)
{
    graph *g = equations->all->graph;
    char message[MESSAGE_BYTES / 2];
    snprintf(message, sizeof message, "%s", elstar_error_message());
    TRY(unknowns_set_state(equations->form, STATE_OF_RESULTS, u, NULL));
    for (const struct integral *own = equations->integrals;
         own < equations->integrals + equations->count; own++) {
        expr size = EXPR_ZERO;
        for (int slot = 0; slot < own->physics.count; slot++)
            size = expr_add(g, size, expr_absolute(g, own->physics.values[slot]));
        struct requirement finite = {expr_not(g, expr_less(g, size, expr_constant(g, INFINITY))),
                                     "A term has no finite value"};
        const elstar_status status = integrals_find_broken(
            equations->form, equations->all, &own->pieces,
            &(struct physics){.requirement_count = 1, .requirements = &finite});
        if (status == ELSTAR_ERROR_QFUNCTION)
            return FAIL(failure, "%s. %s; check the parameters, and the u to start from", message,
                        elstar_error_message());
        TRY(status);
    }
    return FAIL(failure, "%s", message);
}
