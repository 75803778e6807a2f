/* A form's steady solves, time steps and eigenpairs, by the library's general solvers. */
#include <float.h>

#include "form/linear.h"
#include "form/singular.h"
#include "form/unknowns.h"
#include "solver/probe.h"

/* What the form keeps from one solve to the next. */
struct solvers {
    object counted;
    struct equations *equations;
    struct linear *linears[DERIVATIVE_COUNT], *latest;
    elstar_vector *masks[MOST_UNKNOWNS]; /* 1 at each unknown's entries, if there are several */
    /* Of the present call. */
    elstar_solve_options options;
    bool is_imposed; /* the residual's constrained entries are all zero */
    /* A line search compares residuals, so a nonlinear form's are multiplied by these. A gap in a
     * constrained entry then counts like the force that closing it would cause. */
    elstar_vector *weights, *inverse_weights;
    elstar_stepper *stepper;
    elstar_solve_options stepper_options;
    double stepper_time;
    elstar_vector *stepper_state; /* the u that it left */
};

static void solvers_clear(void *data)
{
    struct solvers *self = data;
    object_release(self->stepper);
    object_release(self->stepper_state);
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

/* ---- What Newton's method calls ---- */

static void end_solving(elstar_form *const *form)
{
    (*form)->is_solving = false;
}

/* Until the end of the block, the form refuses what form_check_idle() guards. */
#define SOLVING(form)                                                                              \
    TRY(form_check_idle(form));                                                                    \
    TRY(elstar_form_prepare(form));                                                                \
    __attribute__((cleanup(end_solving))) elstar_form *const solving = (form);                     \
    solving->is_solving = true

static elstar_status begin(elstar_form *form, const elstar_solve_options *options, const char *call,
                           enum derivative by, struct solvers **result)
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

static elstar_status find_weights(struct solvers *self, elstar_vector *u, double shift)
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

static elstar_status find_residual(const struct solvers *self, elstar_vector *u,
                                   elstar_vector *rate, elstar_vector *r)
{
    TRY(equations_residual(self->equations, u, rate, r));
    return self->weights ? elstar_vector_multiply(self->weights, r, r) : ELSTAR_OK;
}

static elstar_status solve_step(struct solvers *self, elstar_vector *b, elstar_vector *step,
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

static elstar_status steady_residual(void *data, elstar_vector *u, elstar_vector *r)
{
    return find_residual(data, u, NULL, r);
}

static elstar_status steady_step(void *data, elstar_vector *u, elstar_vector *b,
                                 elstar_vector *step, double tolerance, int64_t *iterations)
{
    struct solvers *self = data;
    TRY(linear_set_state(self->latest, u, NULL, 0));
    return solve_step(self, b, step, tolerance, iterations);
}

static void show_newton(void *data, int iteration, double residual, double step)
{
    (void)step;
    const elstar_solve_options *options = &((const struct solvers *)data)->options;
    if (options->newton_monitor)
        options->newton_monitor(options->data, iteration, residual);
}

static elstar_status finish(const struct solvers *self, elstar_status status,
                            elstar_solve_result ours, elstar_solve_result *result)
{
    ours.method = linear_method(self->latest);
    if (result)
        TRY(INFO_WRITE(ours, result));
    return status;
}

elstar_status elstar_form_solve(elstar_form *form, const elstar_solve_options *options,
                                elstar_vector *u, elstar_solve_result *result)
{
    REQUIRE_GIVEN(form);
    REQUIRE_GIVEN(u);
    SOLVING(form);
    struct solvers *self = NULL;
    TRY(begin(form, options, __func__, BY_VALUE, &self));
    TRY(unknowns_check(form, u, "u"));
    object_release(TAKE(form->rate));
    const bool is_linear = self->equations->is_linear;
    self->is_imposed = is_linear;
    TRY(is_linear ? equations_impose(self->equations, u) : find_weights(self, u, 0));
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
    if (status != ELSTAR_OK && self->latest->has_failed)
        status = singular_explain(self->equations, self->latest->jacobian, u, status);
    else if (status == ELSTAR_ERROR_BREAKDOWN && done.iterations == 0)
        status = singular_explain_start(self->equations, u, status);
    return finish(
        self, status,
        (elstar_solve_result){.iterations = done.linear_iterations,
                              .newton_iterations = done.iterations,
                              .residual = is_linear ? self->latest->residual : done.residual},
        result);
}

/* ---- Time steps ---- */

static elstar_status moving_residual(void *data, double time, elstar_vector *u, elstar_vector *rate,
                                     elstar_vector *r)
{
    const struct solvers *self = data;
    self->equations->form->time = time;
    return find_residual(self, u, rate, r);
}

static elstar_status moving_step(void *data, double time, elstar_vector *u, elstar_vector *rate,
                                 double shift, elstar_vector *b, elstar_vector *step,
                                 double tolerance, int64_t *iterations)
{
    struct solvers *self = data;
    self->equations->form->time = time;
    TRY(linear_set_state(self->latest, u, rate, shift));
    return solve_step(self, b, step, tolerance, iterations);
}

/* A stepper remembers the rate and the sizes of its run, which would mislead it in another. */
static elstar_status continues_run(struct solvers *self, elstar_vector *u, bool *continues)
{
    *continues = false;
    if (!self->stepper || self->stepper_time != self->equations->form->time ||
        self->stepper_options.time_step != self->options.time_step ||
        self->stepper_options.time_tolerance != self->options.time_tolerance)
        return ELSTAR_OK;
    double change = 0;
    TRY(elstar_vector_axpby(-1, u, 1, self->stepper_state));
    TRY(elstar_vector_norm(self->stepper_state, ELSTAR_NORM_MAX, &change));
    *continues = change == 0;
    return ELSTAR_OK;
}

static elstar_status take_stepper(struct solvers *self, elstar_vector *u)
{
    const elstar_form *form = self->equations->form;
    bool continues = false;
    if (!self->stepper_state)
        TRY(elstar_vector_create(form->layout, &self->stepper_state));
    TRY(continues_run(self, u, &continues));
    self->stepper_time = NAN; /* until the call succeeds */
    if (continues)
        return ELSTAR_OK;
    object_release(TAKE(self->stepper));
    self->stepper_options = self->options;
    return elstar_stepper_create(
        form->layout,
        ELSTAR_OPTIONS(elstar_stepper_options, .residual = moving_residual, .solve = moving_step,
                       .data = self, .linear = self->equations->is_linear, .start_time = form->time,
                       .time_step = self->options.time_step,
                       .tolerance = self->options.time_tolerance,
                       .field_count = form->unknown_count > 1 ? form->unknown_count : 0,
                       .fields = self->masks),
        &self->stepper);
}

static elstar_status keep_rate(const struct solvers *self)
{
    elstar_form *form = self->equations->form;
    if (!form->rate)
        TRY(elstar_vector_create(form->layout, &form->rate));
    return elstar_stepper_rate(self->stepper, form->rate);
}

elstar_status elstar_form_advance(elstar_form *form, const elstar_solve_options *options,
                                  elstar_vector *u, double final_time, elstar_solve_result *result)
{
    REQUIRE_GIVEN(form);
    REQUIRE_GIVEN(u);
    /* A sum of time steps may have passed the final time by rounding. */
    REQUIRE(isfinite(final_time) && final_time >= form->time - 4 * DBL_EPSILON * fabs(form->time),
            "the form is at the time %.15g, so it cannot advance to %.15g", form->time, final_time);
    SOLVING(form);
    struct solvers *self = NULL;
    TRY(begin(form, options, __func__, BY_BOTH, &self));
    TRY(unknowns_check(form, u, "u"));
    TRY(take_stepper(self, u));
    if (!self->equations->is_linear && final_time > form->time)
        TRY(find_weights(self, u, 1 / (final_time - form->time)));
    elstar_stepper_result done = {.size = sizeof done, .time = form->time};
    elstar_status status = elstar_stepper_advance(self->stepper, u, final_time, &done);
    form->time = done.time;
    if (done.steps > 0)
        TRY(keep_rate(self));
    if (status == ELSTAR_OK) {
        TRY(elstar_vector_copy(u, self->stepper_state));
        self->stepper_time = form->time;
    }
    return finish(self, status,
                  (elstar_solve_result){.iterations = done.linear_iterations,
                                        .newton_iterations = done.newton_iterations,
                                        .steps = done.steps,
                                        .rejected_steps = done.rejections,
                                        .residual = self->latest->residual},
                  result);
}

/* ---- Eigenpairs ---- */

static void show_eigen(void *data, int64_t iteration, int converged, double residual)
{
    (void)converged;
    const elstar_solve_options *options = data;
    if (options->monitor)
        options->monitor(options->data, iteration, residual);
}

/* A solver moves to a stronger preconditioner only in a solve. So it gets one, for a smooth
 * solution that is in the range even of a singular stiffness. */
static elstar_status train(struct solvers *self, elstar_operator *mass, elstar_vector *free)
{
    struct linear *stiffness = self->latest;
    SCOPED_OBJECT elstar_map *first = NULL;
    SCOPED_OBJECT elstar_vector *x = NULL, *b = NULL;
    TRY(linear_preconditioner(stiffness, &first));
    if (linear_method(stiffness) != ELSTAR_METHOD_MULTIGRID || stiffness->pace > 0)
        return ELSTAR_OK;
    TRY(vector_new(free->layout, &x));
    TRY(vector_new(free->layout, &b));
    TRY(elstar_operator_apply(mass, free, b));
    TRY(elstar_map_apply(first, b, x));
    TRY(elstar_operator_apply(stiffness->jacobian->op, x, b));
    TRY(elstar_vector_fill(x, 0));
    object_release(TAKE(first));
    int64_t iterations = 0;
    stiffness->options.monitor = NULL;
    const elstar_status status = linear_solve(stiffness, b, x, 1e-8, &iterations);
    return status == ELSTAR_ERROR_CONVERGENCE || status == ELSTAR_ERROR_BREAKDOWN ? ELSTAR_OK
                                                                                  : status;
}

/* A Jacobian alone says nothing of the functions' requirements. */
static elstar_status check_requirements(struct equations *equations, elstar_vector *u)
{
    SCOPED_OBJECT elstar_vector *r = NULL;
    if (!equations->has_requirements)
        return ELSTAR_OK;
    TRY(vector_new(equations->form->layout, &r));
    return equations_evaluate(equations, u, NULL, r);
}

/* The parameters' values may give a symmetry that the functions do not, as a material's matrix
 * does. */
static elstar_status check_symmetry(const struct linear *linear, elstar_map *map, const char *name)
{
    bool is_symmetric = linear->is_symmetric;
    if (!is_symmetric)
        TRY(probe_symmetry(map, &is_symmetric));
    REQUIRE(is_symmetric, "eigenpairs need a symmetric form, and this one's %s is not", name);
    return ELSTAR_OK;
}

/* 1 at the entries that are not constrained, and have a term. Those of other cells have rows of
 * zeros in both operators. */
static elstar_status find_free(elstar_operator *stiffness, elstar_operator *mass,
                               elstar_vector *free)
{
    elstar_layout *layout = free->layout;
    SCOPED_OBJECT elstar_vector *random = NULL, *zeros = NULL;
    SCOPED double *forces = NULL, *entries = NULL;
    TRY_TOGETHER(layout->runtime->team, ALLOCATE(forces, layout->length));
    TRY_TOGETHER(layout->runtime->team, ALLOCATE(entries, layout->length));
    TRY(vector_new(layout, &random));
    TRY(elstar_vector_create(layout, &zeros));
    TRY(vector_randomize(random, 0));
    TRY(elstar_operator_apply(stiffness, random, free));
    TRY_TOGETHER(layout->runtime->team, elstar_vector_read(free, layout->length, forces));
    TRY(elstar_operator_apply(mass, random, free));
    TRY_TOGETHER(layout->runtime->team, elstar_vector_read(free, layout->length, entries));
    for (int64_t i = 0; i < layout->length; i++)
        entries[i] = entries[i] != 0 || forces[i] != 0;
    TRY(elstar_vector_write(free, layout->length, entries));
    return operator_copy_constrained(stiffness, zeros, free);
}

elstar_status elstar_form_eigenpairs(elstar_form *form, const elstar_solve_options *options,
                                     elstar_vector *u, int count, double *values,
                                     elstar_vector *const *vectors, elstar_solve_result *result)
{
    REQUIRE_GIVEN(form);
    REQUIRE_GIVEN(values);
    SOLVING(form);
    struct solvers *self = NULL;
    TRY(begin(form, options, __func__, BY_RATE, &self));
    struct linear *mass = self->latest;
    TRY(begin(form, options, __func__, BY_VALUE, &self));
    struct linear *stiffness = self->latest;
    TRY(check_requirements(self->equations, u));
    TRY(linear_set_state(mass, u, NULL, 0));
    TRY(linear_set_state(stiffness, u, NULL, 0));
    SCOPED_OBJECT elstar_vector *free = NULL;
    SCOPED_OBJECT elstar_map *k = NULL, *m = NULL, *preconditioner = NULL;
    TRY(vector_new(form->layout, &free));
    TRY(elstar_map_from_operator(stiffness->jacobian->op, &k));
    TRY(elstar_map_from_operator(mass->jacobian->op, &m));
    TRY(check_symmetry(mass, m, "mass"));
    TRY(check_symmetry(stiffness, k, "Jacobian"));
    TRY(find_free(stiffness->jacobian->op, mass->jacobian->op, free));
    TRY(train(self, mass->jacobian->op, free));
    TRY(linear_preconditioner(stiffness, &preconditioner));
    /* An eigenvalue's error is about the square of the residual. */
    const elstar_eigen_options eigen = {.size = sizeof eigen,
                                        .stiffness = k,
                                        .mass = m,
                                        .preconditioner = preconditioner,
                                        .free = free,
                                        .count = count,
                                        .tolerance = sqrt(self->options.tolerance) / 10,
                                        .max_iterations = self->options.max_iterations,
                                        .monitor = show_eigen,
                                        .data = &self->options};
    elstar_eigen_result done = {.size = sizeof done};
    const elstar_status status = elstar_eigen_solve(&eigen, values, vectors, &done);
    return finish(self, status,
                  (elstar_solve_result){.iterations = done.iterations, .residual = done.residual},
                  result);
}
