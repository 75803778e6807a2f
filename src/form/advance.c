/* A form's time steps. */
#include <float.h>

#include "form/peaks.h"
#include "form/pulses.h"
#include "form/rates.h"
#include "form/solvers.h"
#include "linalg/vector.h"
#include "solver/newton.h"
#include "solver/stepper.h"

static elstar_status moving_residual(void *data, double time, elstar_vector *u, elstar_vector *rate,
                                     elstar_vector *r)
{
    const struct solvers *self = data;
    self->equations->form->time = time;
    return solvers_residual(self, u, rate, r);
}

static elstar_status moving_step(void *data, double time, elstar_vector *u, elstar_vector *rate,
                                 double shift, elstar_vector *b, elstar_vector *step,
                                 double tolerance, int64_t *iterations)
{
    struct solvers *self = data;
    self->equations->form->time = time;
    TRY(linear_set_state(self->latest, u, rate, shift));
    return solvers_step(self, b, step, tolerance, iterations);
}

/* A stepper remembers the rate and the sizes of its run, which would mislead it in another. */
static elstar_status continues_run(struct solvers *self, elstar_vector *u, bool *continues)
{
    *continues = false;
    if (!self->stepper || self->stepper_time != self->equations->form->time ||
        self->stepper_options.time_step != self->options.time_step ||
        self->stepper_options.time_tolerance != self->options.time_tolerance)
        return ELSTAR_OK;
    return rates_recognise(self->equations->form, u, continues);
}

static elstar_status start_run(struct solvers *self)
{
    const elstar_form *form = self->equations->form;
    SCOPED_OBJECT elstar_stepper *made = NULL;
    TRY(elstar_stepper_create(
        form->layout,
        ELSTAR_OPTIONS(elstar_stepper_options, .residual = moving_residual, .solve = moving_step,
                       .data = self, .linear = self->equations->is_linear, .start_time = form->time,
                       .time_step = self->options.time_step,
                       .tolerance = self->options.time_tolerance,
                       .field_count = form->unknown_count > 1 ? form->unknown_count : 0,
                       .fields = self->masks),
        &made));
    object_release(self->stepper);
    self->stepper = TAKE(made);
    self->stepper_options = self->options;
    self->stepper_start = form->time;
    return ELSTAR_OK;
}

static elstar_status take_stepper(struct solvers *self, elstar_vector *u)
{
    bool continues = false;
    TRY(continues_run(self, u, &continues));
    self->stepper_time = NAN; /* until the call succeeds */
    return continues ? ELSTAR_OK : start_run(self);
}

/* Adds to the counts in `done`, and sets its time. */
static elstar_status count_steps(const struct solvers *self, elstar_vector *u, double time,
                                 elstar_stepper_result *done)
{
    elstar_stepper_result part = {.size = sizeof part, .time = done->time};
    const elstar_status status = elstar_stepper_advance(self->stepper, u, time, &part);
    done->time = part.time;
    done->steps += part.steps;
    done->rejections += part.rejections;
    done->newton_iterations += part.newton_iterations;
    done->linear_iterations += part.linear_iterations;
    return status;
}

/* Relative to the time. Stalled steps have come closer than this to what they cannot cross. */
static const double time_gap = 1e-12;

/* Gives u the Dirichlet values of a time, and says by how much that has changed it. */
static elstar_status impose_at(const struct solvers *self, double time, elstar_vector *u,
                               double *change)
{
    SCOPED_OBJECT elstar_vector *before = NULL;
    self->equations->form->time = time;
    TRY(vector_new(self->equations->form->layout, &before));
    TRY(elstar_vector_copy(u, before));
    TRY(equations_impose(self->equations, u));
    TRY(elstar_vector_axpby(-1, u, 1, before));
    return elstar_vector_norm(before, ELSTAR_NORM_MAX, change);
}

/* If the Dirichlet values jump where the steps have stalled, gives u with the new ones, and moves
 * the form's time just beyond. A value that blows up is no jump. */
static elstar_status find_jump(const struct solvers *self, elstar_vector *u, double stalled,
                               double final_time, elstar_vector **jumped)
{
    const double gap = time_gap * fmax(fabs(stalled), DBL_EPSILON * (final_time - stalled));
    SCOPED_OBJECT elstar_vector *after = NULL;
    double jump = 0, drift = 0, size = 0;
    if (stalled + 4 * gap >= final_time)
        return ELSTAR_OK;
    TRY(vector_new(self->equations->form->layout, &after));
    TRY(elstar_vector_copy(u, after));
    TRY(impose_at(self, stalled + gap, after, &jump));
    TRY(impose_at(self, stalled + 2 * gap, after, &drift));
    TRY(elstar_vector_norm(after, ELSTAR_NORM_MAX, &size));
    if (jump > 1e-5 * size && drift < 1e-5 * jump)
        *jumped = TAKE(after);
    return ELSTAR_OK;
}

/* Where a Dirichlet value jumps, shorter steps change u no less. If the capacity depends on u,
 * Newton's method may then fail at any length. So a new run starts there, from a state whose
 * constrained nodes have jumped. Both ways have the same limit on finer meshes. */
static elstar_status step_to(struct solvers *self, elstar_vector *u, double time,
                             elstar_stepper_result *done)
{
    elstar_status status = count_steps(self, u, time, done);
    while (newton_failure_is_numerical(status) && !self->equations->is_linear) {
        const elstar_stepper_result stalled = *done;
        SCOPED_OBJECT elstar_vector *jumped = NULL;
        TRY(find_jump(self, u, stalled.time, time, &jumped));
        if (!jumped)
            break;
        SCOPED_OBJECT elstar_stepper *earlier = object_retain(self->stepper);
        TRY(start_run(self));
        if (self->options.time_step == 0)
            stepper_set_guard(self->stepper, peaks_guard(self->peaks));
        status = count_steps(self, jumped, time, done);
        if (done->steps == stalled.steps) {
            object_release(self->stepper);
            self->stepper = TAKE(earlier);
            done->time = stalled.time;
            break;
        }
        TRY(elstar_vector_copy(jumped, u));
    }
    return status;
}

/* The step after a stop may jump, so it would also cross a pole, as that of 1 / (1 - t). */
static elstar_status refuse_pole(const struct solvers *self, double stop)
{
    SCOPED_OBJECT elstar_vector *state = NULL;
    double sizes[2] = {0}, change = 0;
    if (self->equations->form->fix_count == 0)
        return ELSTAR_OK;
    TRY(vector_new(self->equations->form->layout, &state));
    TRY(elstar_vector_fill(state, 0));
    for (int i = 0; i < 2; i++) {
        TRY(impose_at(self, stop - (i + 1) * time_gap * fabs(stop), state, &change));
        TRY(elstar_vector_norm(state, ELSTAR_NORM_MAX, &sizes[i]));
    }
    if (sizes[1] > 0 && sizes[0] > 1.1 * sizes[1])
        return FAIL(ELSTAR_ERROR_BREAKDOWN,
                    "the time steps stopped at t = %.9g: a Dirichlet value blows up there", stop);
    return ELSTAR_OK;
}

/* Fixed steps stay as the caller has asked for them. */
static elstar_status step_through_pulses(struct solvers *self, elstar_vector *u, double final_time,
                                         elstar_stepper_result *done)
{
    elstar_team *team = form_team(self->equations->form);
    if (self->options.time_step > 0 || final_time <= done->time)
        return step_to(self, u, final_time, done);
    if (!self->pulses) {
        SCOPED_OBJECT struct pulses *made = NULL;
        TRY_TOGETHER(team, pulses_create(self->equations, &made));
        self->pulses = TAKE(made);
    }
    if (!self->peaks) {
        SCOPED_OBJECT struct peaks *made = NULL;
        TRY_TOGETHER(team, peaks_create(self->equations, &made));
        self->peaks = TAKE(made);
    }
    stepper_set_guard(self->stepper, peaks_guard(self->peaks));
    TRY_TOGETHER(team, pulses_search(self->pulses, self->stepper_start, final_time,
                                     (final_time - self->stepper_start) / STEPPER_FEWEST_STEPS));
    for (;;) {
        const double stop = pulses_next_stop(self->pulses);
        TRY(step_to(self, u, fmin(stop, final_time), done));
        if (stop >= final_time)
            return ELSTAR_OK;
        TRY(refuse_pole(self, stop));
        stepper_expect_jump(self->stepper);
    }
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
    TRY(solvers_begin(form, options, __func__, BY_BOTH, &self));
    TRY(unknowns_check(form, u, "u"));
    TRY(take_stepper(self, u));
    if (!self->equations->is_linear && final_time > form->time)
        TRY(solvers_find_weights(self, u, 1 / (final_time - form->time)));
    elstar_stepper_result done = {.size = sizeof done, .time = form->time};
    const elstar_status status = step_through_pulses(self, u, final_time, &done);
    form->time = done.time;
    if (done.steps > 0)
        TRY(rates_keep(form, self->stepper, u));
    if (status == ELSTAR_OK)
        self->stepper_time = form->time;
    return solvers_finish(self, status,
                          (elstar_solve_result){.iterations = done.linear_iterations,
                                                .newton_iterations = done.newton_iterations,
                                                .steps = done.steps,
                                                .rejected_steps = done.rejections,
                                                .residual = self->latest->residual},
                          result);
}
