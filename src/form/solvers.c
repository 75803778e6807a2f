/* The Jacobians that a form keeps between calls, and the steps that its solves take with them. */
#include "form/solvers.h"

static void solvers_clear(void *data)
{
    struct solvers *self = data;
    object_release(self->pulses);
    object_release(self->stepper);
    object_release(self->peaks);
    object_release(self->weights);
    object_release(self->inverse_weights);
    for (int by = 0; by < DERIVATIVE_COUNT; by++)
        object_release(self->linears[by]);
    for (int k = 0; k < MOST_UNKNOWNS; k++)
        object_release(self->masks[k]);
}

static elstar_status solvers_of(elstar_form *form, struct solvers **result)
{
    TRY(elstar_form_prepare(form));
    if (!form->solvers) {
        SCOPED_OBJECT struct solvers *self = NULL;
        TRY(OBJECT_CREATE(self, solvers_clear));
        TRY(equations_of(form, &self->equations));
        for (int k = 0; form->unknown_count > 1 && k < form->unknown_count; k++) {
            double values[MOST_UNKNOWNS] = {0};
            values[k] = 1;
            TRY(vector_new(form->layout, &self->masks[k]));
            TRY(unknowns_fill(form, values, self->masks[k]));
        }
        form->solvers = &TAKE(self)->counted;
    }
    *result = (struct solvers *)form->solvers;
    return ELSTAR_OK;
}

static elstar_status take_linear(struct solvers *self, enum derivative by)
{
    if (!self->linears[by])
        TRY(linear_create(self->equations, by, &self->linears[by]));
    self->latest = self->linears[by];
    return ELSTAR_OK;
}

elstar_status elstar_form_describe(elstar_form *form, elstar_form_info *info)
{
    REQUIRE_GIVEN(form);
    struct solvers *self = NULL;
    TRY(solvers_of(form, &self));
    elstar_form_info ours = {.layout = form->layout,
                             .length = form->layout->length,
                             .unknown_count = form->unknown_count,
                             .time = form->time,
                             .linear = self->equations->is_linear,
                             .solver = self->latest ? linear_solver(self->latest) : NULL,
                             .storage = self->latest ? self->latest->storage : form->given.storage};
    for (int k = 0; k < form->unknown_count; k++)
        ours.total_length += form->fields[k].space->total_length;
    TRY(jacobian_is_symmetric(self->equations, BY_BOTH, &ours.symmetric));
    return INFO_WRITE(ours, info);
}

elstar_status elstar_form_jacobian(elstar_form *form, elstar_vector *u, elstar_vector *rate,
                                   double shift, elstar_operator **jacobian)
{
    REQUIRE_GIVEN(jacobian);
    *jacobian = NULL;
    REQUIRE_GIVEN(form);
    TRY(form_check_idle(form));
    REQUIRE(isfinite(shift), "a Jacobian's shift cannot be %g", shift);
    struct solvers *self = NULL;
    TRY(solvers_of(form, &self));
    TRY(take_linear(self, self->equations->has_rates && (rate || shift != 0) ? BY_BOTH : BY_VALUE));
    TRY(linear_set_state(self->latest, u, rate, shift));
    *jacobian = object_retain(self->latest->jacobian->op);
    return ELSTAR_OK;
}

/* ---- What every solve needs ---- */

elstar_status solvers_begin(elstar_form *form, const elstar_solve_options *options,
                            const char *call, enum derivative by, struct solvers **result)
{
    elstar_solve_options given;
    TRY(sized_read(&given, sizeof given, options, call));
    REQUIRE(given.tolerance >= 0 && given.tolerance < 1, "%s: the tolerance is %g", call,
            given.tolerance);
    REQUIRE(given.max_iterations >= 0 && given.max_newton_iterations >= 0,
            "%s: a limit on iterations is negative", call);
    TRY(solvers_of(form, result));
    TRY(equations_check_names(form));
    struct solvers *self = *result;
    REQUIRE(by != BY_BOTH || self->equations->has_rates,
            "no term of the form has dt_%s, so it does not evolve in time", form->fields[0].name);
    TRY(take_linear(self, by));
    self->options = given;
    self->is_imposed = false;
    return linear_set_options(self->latest, &given);
}

elstar_status solvers_find_weights(struct solvers *self, elstar_vector *u, double shift)
{
    elstar_layout *layout = self->equations->form->layout;
    if (!self->weights)
        TRY(vector_new(layout, &self->weights));
    if (!self->inverse_weights)
        TRY(vector_new(layout, &self->inverse_weights));
    TRY(linear_set_state(self->latest, u, NULL, shift));
    TRY(linear_find_weights(self->latest, -1, self->weights));
    TRY(elstar_vector_copy(self->weights, self->inverse_weights));
    return elstar_vector_invert(self->inverse_weights);
}

elstar_status solvers_residual(const struct solvers *self, elstar_vector *u, elstar_vector *rate,
                               elstar_vector *r)
{
    TRY(equations_residual(self->equations, u, rate, r));
    return self->weights ? elstar_vector_multiply(self->weights, r, r) : ELSTAR_OK;
}

elstar_status solvers_step(struct solvers *self, elstar_vector *b, elstar_vector *step,
                           double tolerance, int64_t *iterations)
{
    *iterations = 0;
    if (self->is_imposed)
        return linear_solve(self->latest, b, step, tolerance, iterations);
    elstar_layout *layout = self->equations->form->layout;
    SCOPED_OBJECT elstar_vector *gaps = NULL, *lifted = NULL;
    TRY(elstar_vector_create(layout, &gaps));
    TRY(vector_new(layout, &lifted));
    TRY(self->weights ? elstar_vector_multiply(self->inverse_weights, b, lifted)
                      : elstar_vector_copy(b, lifted));
    TRY(equations_copy_constrained(self->equations, lifted, gaps));
    TRY(elstar_operator_lift(self->latest->jacobian->op, gaps, lifted));
    TRY(elstar_vector_axpby(-1, gaps, 1, lifted));
    TRY(linear_solve(self->latest, lifted, step, tolerance, iterations));
    return equations_copy_constrained(self->equations, gaps, step);
}

elstar_status solvers_finish(const struct solvers *self, elstar_status status,
                             elstar_solve_result ours, elstar_solve_result *result)
{
    ours.method = linear_method(self->latest);
    if (result)
        TRY(INFO_WRITE(ours, result));
    return status;
}
