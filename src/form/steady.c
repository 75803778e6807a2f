/* A form's steady solve, by Newton's method. */
#include "form/correction.h"
#include "form/singular.h"

static elstar_status steady_residual(void *data, elstar_vector *u, elstar_vector *r)
{
    return solvers_residual(data, u, NULL, r);
}

static elstar_status steady_step(void *data, elstar_vector *u, elstar_vector *b,
                                 elstar_vector *step, double tolerance, int64_t *iterations)
{
    struct solvers *self = data;
    TRY(linear_set_state(self->latest, u, NULL, 0));
    return solvers_step(self, b, step, tolerance, iterations);
}

static void show_newton(void *data, int iteration, double residual, double step)
{
    (void)step;
    const elstar_solve_options *options = &((const struct solvers *)data)->options;
    if (options->newton_monitor)
        options->newton_monitor(options->data, iteration, residual);
}

elstar_status elstar_form_solve(elstar_form *form, const elstar_solve_options *options,
                                elstar_vector *u, elstar_solve_result *result)
{
    REQUIRE_GIVEN(form);
    REQUIRE_GIVEN(u);
    SOLVING(form);
    struct solvers *self = NULL;
    TRY(solvers_begin(form, options, __func__, BY_VALUE, &self));
    TRY(unknowns_check(form, u, "u"));
    form->is_transient = false;
    const bool is_linear = self->equations->is_linear;
    self->is_imposed = is_linear;
    TRY(is_linear ? equations_impose(self->equations, u) : solvers_find_weights(self, u, 0));
    const double usual = form_precision(form) == ELSTAR_SINGLE ? 1e-5 : 1e-10;
    const elstar_newton_options newton = {
        .size = sizeof newton,
        .residual = steady_residual,
        .solve = steady_step,
        .data = self,
        .tolerance = self->options.tolerance > 0 ? self->options.tolerance : usual,
        .max_iterations = self->options.max_newton_iterations,
        .linear = is_linear,
        .monitor = show_newton,
        .field_count = form->unknown_count > 1 ? form->unknown_count : 0,
        .fields = self->masks};
    elstar_newton_result done = {.size = sizeof done};
    elstar_status status = elstar_newton_solve(&newton, u, &done);
    if (status == ELSTAR_OK && !is_linear)
        status = equations_impose(self->equations, u);
    if (status == ELSTAR_OK)
        status = correction_note_solution(self, u, newton.tolerance);
    else if (self->latest->has_failed)
        status = singular_explain(self->equations, self->latest->jacobian, u, status);
    else if (status == ELSTAR_ERROR_BREAKDOWN && done.iterations == 0)
        status = singular_explain_start(self->equations, u, status);
    return solvers_finish(
        self, status,
        (elstar_solve_result){.iterations = done.linear_iterations,
                              .newton_iterations = done.iterations,
                              .residual = is_linear ? self->latest->residual : done.residual},
        result);
}
