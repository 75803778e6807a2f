/* Implicit time steps, by diagonally implicit Runge-Kutta methods of order 3.
 *
 * Stage i of a step of length h solves
 *
 *     F(t + c_i h, U_i, k_i) = 0        U_i = u + h (a_i0 k_0 + a_i1 k_1 + ... + a_ii k_i)
 *
 * for U_i, where k_0 is the rate at the step's start. All a_ii are γ, so all stages have the shift
 * 1 / (γ h). The last stage is the step's result, which therefore satisfies the rows that have no
 * rate. */
#include "solver/stepper.h"

#include <float.h>
#include <inttypes.h>

#include "solver/newton.h"

enum { STAGES = 3 };

/* The root of 6 γ³ - 18 γ² + 9 γ - 1 for which both methods are L-stable. */
#define GAMMA 0.43586652150845899942

/* The columns are for the stages' rates, and then for k_0. */
struct method {
    double c[STAGES], a[STAGES][STAGES + 1];
    double check[STAGES + 1]; /* the weights of a formula of order 2 */
};

/* Alexander's (1977) needs no k_0. So it takes the first step, and all fixed ones, where nothing
 * would notice that a load has jumped since k_0 was found. */
static const struct method self_starting = {
    .c = {GAMMA, (1 + GAMMA) / 2, 1},
    .a = {{GAMMA},
          {(1 - GAMMA) / 2, GAMMA},
          {(16 * GAMMA - 6 * GAMMA * GAMMA - 1) / 4, (6 * GAMMA * GAMMA - 20 * GAMMA + 5) / 4,
           GAMMA}},
    .check = {GAMMA / (1 - GAMMA), (1 - 2 * GAMMA) / (1 - GAMMA)}};

/* With k_0 every stage can have order 2, which keeps the order up where boundary values move. The
 * weights follow from that, from c, and from the order 3. The check is the trapezoidal rule, which
 * sees a load that jumps anywhere in the step. */
#define C_2 0.6
#define A_21 (C_2 * (C_2 - 2 * GAMMA) / (4 * GAMMA))
#define A_31 ((3 * C_2 - 2 + 6 * GAMMA * (1 - C_2)) / (12 * GAMMA * (C_2 - 2 * GAMMA)))
#define A_32 ((1 - 6 * GAMMA + 6 * GAMMA * GAMMA) / (3 * C_2 * (C_2 - 2 * GAMMA)))
static const struct method continuing = {.c = {2 * GAMMA, C_2, 1},
                                         .a = {{GAMMA, 0, 0, GAMMA},
                                               {A_21, GAMMA, 0, C_2 - A_21 - GAMMA},
                                               {A_31, A_32, GAMMA, 1 - A_31 - A_32 - GAMMA}},
                                         .check = {0, 0, 0.5, 0.5}};

/* For each precision. */
static const struct limits {
    double tolerance, least_tolerance; /* the former is the default */
    double vanished; /* a state that has decayed to this part of its peak is about to underflow */
    double epsilon;
} limits[] = {[ELSTAR_DOUBLE] = {1e-5, 1e-13, 1e-100, DBL_EPSILON},
              [ELSTAR_SINGLE] = {1e-4, 1e-6, 1e-20, FLT_EPSILON}};

/* The error is relative to no less than this part of the largest state that any step has given,
 * even a rejected one. A state that starts from 0 would else have the same error at any length. */
static const double part_of_peak = 1e-3;

struct elstar_stepper {
    object base;
    elstar_stepper_options given; /* with the defaults */
    struct newton newton;
    /* The present. Steps of one length are counted from an anchor, so rounding does not add up. */
    double time, anchor;
    int64_t steps_from_anchor;
    elstar_vector *state;
    struct field_sizes size, peak;
    elstar_vector *first;         /* the state at the start, once a step has been tried */
    struct field_sizes variation; /* the farthest from that which any step has gone */
    double last_step;             /* 0 before the first, when there is no rate either */
    bool expects_jump;            /* of F at the present time, after which the rate is another */
    double wanted_step;           /* 0 until it is chosen */
    /* The stage that is being solved, whose rate is shift (U - known). */
    double stage_time, shift;
    elstar_vector *stage, *known;
    elstar_vector *rates[STAGES + 1]; /* the last is the present one */
    int current;
    double rate_step; /* the length of the step that gave the present rate */
    struct stepper_guard guard;
    struct overshoot {
        double length, end, excess;
    } overshoot; /* an attempt that only the guard has rejected */
    elstar_stepper_result result;
};

/* One try at a step. */
struct attempt {
    const struct method *method;
    double length, end;
    struct field_sizes size; /* of its result */
    double error;            /* over the tolerance */
};

/* ---- The stages ---- */

static elstar_status stage_residual(void *data, elstar_vector *u, elstar_vector *r)
{
    const elstar_stepper *s = data;
    elstar_vector *rate = s->rates[s->current];
    /* The difference is exact, and the two products would not be. */
    TRY(vector_combine(VECTOR_AXPBY, 1, u, -1, s->known, rate));
    TRY(elstar_vector_axpby(s->shift, rate, 0, rate));
    return s->given.residual(s->given.data, s->stage_time, u, rate, r);
}

static elstar_status stage_solve(void *data, elstar_vector *u, elstar_vector *b,
                                 elstar_vector *step, double tolerance, int64_t *iterations)
{
    elstar_stepper *s = data;
    const elstar_status status =
        s->given.solve(s->given.data, s->stage_time, u, s->rates[s->current], s->shift, b, step,
                       tolerance, iterations);
    s->result.linear_iterations += *iterations;
    return status;
}

/* Newton's method starts from the stage before. A guess from its rate would be far off after a jump
 * in a boundary value, and could lie where F is not defined. */
static elstar_status solve_stage(elstar_stepper *s, const struct attempt *a, int i)
{
    s->current = i;
    s->stage_time = i == STAGES - 1 ? a->end : s->time + a->method->c[i] * a->length;
    TRY(elstar_vector_copy(s->state, s->known));
    for (int j = 0; j <= STAGES; j++)
        if (j != i && a->method->a[i][j] != 0)
            TRY(elstar_vector_axpby(a->length * a->method->a[i][j], s->rates[j], 1, s->known));
    const elstar_status status = newton_run(&s->newton);
    s->result.newton_iterations += s->newton.result.iterations;
    TRY(status);
    TRY(vector_combine(VECTOR_AXPBY, 1, s->stage, -1, s->known, s->rates[i]));
    return elstar_vector_axpby(s->shift, s->rates[i], 0, s->rates[i]);
}

/* ---- The error ---- */

/* The difference e of two formulas is large in stiff components and in rows without a rate, where
 * the step has hardly any error. Shampine's filter takes those out: with M = dF/drate, the error is
 * (dF/du + shift M)⁻¹ shift M e. The product with M is a difference of two residuals. */
static elstar_status estimate_error(elstar_stepper *s, const struct attempt *a,
                                    struct field_sizes *error)
{
    struct newton *n = &s->newton;
    const double *check = a->method->check, *weights = a->method->a[STAGES - 1];
    struct field_sizes inertia;
    TRY(elstar_vector_copy(s->known, n->iterate));
    for (int j = 0; j <= STAGES; j++)
        TRY(elstar_vector_axpby(a->length * (check[j] - weights[j]), s->rates[j], 1, s->known));
    TRY(newton_residual(n, n->b));
    TRY(elstar_vector_copy(n->iterate, s->known));
    TRY(newton_residual(n, n->r));
    TRY(elstar_vector_axpby(-1, n->r, 1, n->b));
    TRY(gauge_measure(&n->gauge, n->b, &inertia));
    *error = inertia;
    if (isfinite(inertia.of[0]) && field_sizes_largest(&inertia) > 0) {
        TRY(newton_solve_roughly(n, n->b, n->correction));
        TRY(gauge_measure(&n->gauge, n->correction, error));
    }
    if (!isfinite(error->of[0]))
        return FAIL(ELSTAR_ERROR_BREAKDOWN, "the estimate of the error is not finite");
    for (int f = 0; f < n->gauge.count; f++)
        error->of[f] = inertia.of[f] > 0 ? error->of[f] : 0;
    return ELSTAR_OK;
}

/* The part of a field's size that its errors are relative to. A change of a millikelvin must be
 * followed at 293 K as well as at 0, as far as the precision allows. */
static double varying_part(const elstar_stepper *s, int field, double size)
{
    const double reach = 10;
    const double least =
        100 * limits[s->state->layout->precision].least_tolerance / s->given.tolerance;
    return size > 0 ? fmin(1, fmax(reach * s->variation.of[field] / size, least)) : 1;
}

static elstar_status follow_variation(elstar_stepper *s)
{
    struct field_sizes distance;
    TRY(vector_combine(VECTOR_AXPBY, 1, s->stage, -1, s->first, s->newton.correction));
    TRY(gauge_measure(&s->newton.gauge, s->newton.correction, &distance));
    field_sizes_raise(&s->variation, 1, &distance);
    return ELSTAR_OK;
}

static elstar_status judge(elstar_stepper *s, struct attempt *a)
{
    const double tolerance = s->given.tolerance;
    struct gauge *gauge = &s->newton.gauge;
    struct field_sizes error, size = a->size;
    TRY(estimate_error(s, a, &error));
    field_sizes_raise(&size, 1, &s->size);
    field_sizes_raise(&size, part_of_peak, &s->peak);
    for (int f = 0; f < gauge->count; f++)
        size.of[f] *= varying_part(s, f, size.of[f]);
    a->error = gauge_worst(gauge, &error, &size, tolerance) / tolerance;
    /* A field that is 0 holds the rounding errors of the others. */
    if (a->error > 1 && gauge->count > 1) {
        TRY(newton_measure_noise(&s->newton));
        a->error = gauge_worst(gauge, &error, &size, tolerance) / tolerance;
    }
    return ELSTAR_OK;
}

static elstar_status try_step(elstar_stepper *s, struct attempt *a)
{
    struct gauge *gauge = &s->newton.gauge;
    s->shift = 1 / (GAMMA * a->length);
    field_sizes_raise(&gauge->least, part_of_peak * part_of_peak, &s->peak);
    double part = 1;
    for (int f = 0; !s->given.linear && f < gauge->count; f++)
        part = fmin(part, varying_part(s, f, s->size.of[f]));
    s->newton.given.tolerance = part * s->given.tolerance / 100;
    if (s->last_step == 0)
        TRY(elstar_vector_copy(s->state, s->first));
    TRY(elstar_vector_copy(s->state, s->stage));
    for (int i = 0; i < STAGES; i++)
        TRY(solve_stage(s, a, i));
    TRY(gauge_measure(gauge, s->stage, &a->size));
    field_sizes_raise(&s->peak, 1, &a->size);
    TRY(follow_variation(s));
    return s->given.time_step > 0 ? ELSTAR_OK : judge(s, a);
}

/* ---- The lengths of the steps ---- */

/* Times that differ by no more than this are the same but for rounding. */
static double resolution(double time, double other)
{
    return 8 * DBL_EPSILON * fmax(fabs(time), fabs(other));
}

/* Divides what is left into equal steps, so that the last needs no shift of its own. */
static struct attempt plan_step(const elstar_stepper *s, double final_time)
{
    const elstar_stepper_options *given = &s->given;
    const double left = final_time - s->time, slack = resolution(s->time, final_time);
    const double longest = given->longest_step > 0 ? given->longest_step
                           : given->time_step > 0
                               ? given->time_step
                               : (final_time - given->start_time) / STEPPER_FEWEST_STEPS;
    const double count = ceil((left - slack) / fmin(s->wanted_step, longest));
    const bool continues = s->last_step > 0 && given->time_step == 0 && !s->expects_jump;
    struct attempt a = {.method = continues ? &continuing : &self_starting,
                        .length = left / count,
                        .end = s->time + left / count};
    if (fabs(count * s->last_step - left) <= slack) {
        a.length = s->last_step;
        a.end = s->anchor + (double)(s->steps_from_anchor + 1) * a.length;
    }
    if (count == 1)
        a.end = final_time;
    return a;
}

/* The estimate grows as the cube of the length. This aims at half of the tolerance. */
static double ideal_length(const struct attempt *a)
{
    return a->length * cbrt(0.5 / a->error);
}

/* A new length costs the caller a new preconditioner, so a small gain is not worth it. */
static void choose_next_length(elstar_stepper *s, const struct attempt *a, bool after_rejection)
{
    const double ideal = ideal_length(a);
    if (s->given.time_step > 0)
        s->wanted_step = fmin(s->given.time_step, s->wanted_step * (after_rejection ? 1 : 2));
    else if (a->error > 0.8)
        s->wanted_step = 0.9 * ideal;
    else if (ideal >= 1.5 * a->length && !after_rejection)
        s->wanted_step = fmax(s->wanted_step, fmin(ideal, 5 * a->length));
}

static void swap(elstar_vector **a, elstar_vector **b)
{
    elstar_vector *kept = *a;
    *a = *b;
    *b = kept;
}

/* A rate is a difference over the step's length. After a very short step, such as the remainder
 * that a caller's sum of steps leaves, it is mostly rounding. A field then keeps its earlier rate,
 * unless the two differ by more than that. */
static elstar_status spare_rates(elstar_stepper *s, const struct attempt *a)
{
    enum { SHORT = 16, ROUNDINGS = 32 };
    const struct gauge *gauge = &s->newton.gauge;
    elstar_vector *found = s->rates[STAGES - 1], *change = s->newton.correction;
    const double earlier_step = s->rate_step;
    s->rate_step = a->length;
    if (a->length * SHORT > earlier_step)
        return ELSTAR_OK;
    struct field_sizes rate, difference;
    TRY(vector_combine(VECTOR_AXPBY, 1, found, -1, s->rates[STAGES], change));
    TRY(gauge_measure(gauge, change, &difference));
    TRY(gauge_measure(gauge, s->rates[STAGES], &rate));
    const double rounding = ROUNDINGS * limits[found->layout->precision].epsilon * s->shift;
    for (int f = 0; f < gauge->count; f++) {
        if (difference.of[f] > rounding * (a->size.of[f] + fabs(a->end) * rate.of[f]))
            continue;
        s->rate_step = earlier_step;
        if (!gauge->masks[f])
            return elstar_vector_copy(s->rates[STAGES], found);
        TRY(elstar_vector_multiply(gauge->masks[f], change, gauge->scratch));
        TRY(elstar_vector_axpby(-1, gauge->scratch, 1, found));
    }
    return ELSTAR_OK;
}

/* Nothing can fail once u has changed, so it always belongs to the present time. */
static elstar_status accept(elstar_stepper *s, const struct attempt *a, elstar_vector *u)
{
    const double vanished = limits[s->state->layout->precision].vanished;
    TRY(spare_rates(s, a));
    if (field_sizes_largest(&a->size) < vanished * field_sizes_largest(&s->peak))
        for (int i = 0; i < 2; i++)
            TRY(elstar_vector_fill(i ? s->stage : s->rates[STAGES - 1], 0));
    TRY(elstar_vector_copy(s->stage, u));
    swap(&s->state, &s->stage);
    s->newton.u = s->stage;
    swap(&s->rates[STAGES], &s->rates[STAGES - 1]);
    s->steps_from_anchor++;
    if (a->length != s->last_step) {
        s->anchor = a->end;
        s->steps_from_anchor = 0;
    }
    s->time = a->end;
    s->size = a->size;
    s->last_step = a->length;
    s->expects_jump = false;
    s->result.steps++;
    if (s->given.monitor)
        s->given.monitor(s->given.data, s->time, a->length, u);
    return ELSTAR_OK;
}

/* Counts what the guard finds as an error. If a much shorter step has nearly the same excess, u
 * jumps, as beside a boundary value that does, and no step can follow that. */
static elstar_status consult_guard(elstar_stepper *s, struct attempt *a)
{
    struct overshoot *before = &s->overshoot;
    double excess = 0;
    if (!s->guard.find_excess || s->given.time_step > 0 || a->error > 1)
        return ELSTAR_OK;
    TRY(s->guard.find_excess(s->guard.data, s->state, s->stage, &excess));
    if (excess <= 1)
        return ELSTAR_OK;
    const bool is_new = before->length == 0 || s->time >= before->end;
    const bool is_much_shorter = !is_new && a->length < before->length / 1000;
    if (is_much_shorter && excess > before->excess / 2) {
        before->length = 0;
        return ELSTAR_OK;
    }
    if (is_new || is_much_shorter)
        *before = (struct overshoot){a->length, a->end, excess};
    a->error = pow(fmax(excess, 2), 3);
    return ELSTAR_OK;
}

/* Tries ever shorter steps until one is accepted. */
static elstar_status take_step(elstar_stepper *s, elstar_vector *u, double final_time)
{
    const double shortest = 4 * resolution(s->time, DBL_EPSILON * (final_time - s->time));
    s->wanted_step = fmax(s->wanted_step, shortest);
    for (bool after_rejection = false;; after_rejection = true) {
        struct attempt a = plan_step(s, final_time);
        elstar_status status = try_step(s, &a);
        if (status == ELSTAR_OK)
            status = consult_guard(s, &a);
        if (status == ELSTAR_OK && a.error <= 1) {
            choose_next_length(s, &a, after_rejection);
            return accept(s, &a, u);
        }
        if (status != ELSTAR_OK && !newton_failure_is_numerical(status))
            return status;
        s->result.rejections++;
        const double shorter =
            status == ELSTAR_OK ? fmax(0.9 * ideal_length(&a), a.length / 10) : a.length / 4;
        if (shorter >= shortest) {
            s->wanted_step = shorter;
            continue;
        }
        if (status == ELSTAR_OK)
            status = FAIL(ELSTAR_ERROR_CONVERGENCE,
                          "its error is still %.3g times the tolerance; the solution may blow up "
                          "or jump there",
                          a.error);
        return FAIL(status, "the step has shrunk to %.3g, and %s", a.length,
                    elstar_error_message());
    }
}

static elstar_status march(elstar_stepper *s, elstar_vector *u, double final_time)
{
    const elstar_stepper_options *given = &s->given;
    TRY(gauge_measure(&s->newton.gauge, s->state, &s->size));
    if (!isfinite(s->size.of[0]))
        return FAIL(ELSTAR_ERROR_BREAKDOWN, "u is not finite");
    field_sizes_raise(&s->peak, 1, &s->size);
    if (s->wanted_step == 0)
        s->wanted_step = given->time_step > 0    ? given->time_step
                         : given->first_step > 0 ? given->first_step
                                                 : 1e-4 * (final_time - s->time);
    while (final_time - s->time > resolution(s->time, final_time)) {
        if (given->time_step == 0 && s->result.steps == given->max_steps)
            return FAIL(ELSTAR_ERROR_CONVERGENCE,
                        "it has taken %" PRId64 " steps, the last of length %.3g; raise max_steps "
                        "or the tolerance",
                        s->result.steps, s->last_step);
        TRY_TOGETHER(s->state->layout->runtime->team, error_check_interruption());
        const elstar_status status = take_step(s, u, final_time);
        if (newton_failure_is_numerical(status))
            s->wanted_step = 0; /* it has shrunk to nothing, and a later call starts anew */
        TRY(status);
    }
    s->time = s->anchor = final_time;
    s->steps_from_anchor = 0;
    return ELSTAR_OK;
}

/* ---- The interface ---- */

static elstar_status check_length(const elstar_stepper *s, const elstar_vector *v, const char *what)
{
    REQUIRE(v->layout->length == s->state->layout->length,
            "stepper: the length of %s is %" PRId64 ", but a length of %" PRId64 " is needed", what,
            v->layout->length, s->state->layout->length);
    return ELSTAR_OK;
}

static elstar_status check_final_time(const elstar_stepper *s, double final_time)
{
    const double slack = resolution(s->time, final_time);
    const double lengths[] = {s->given.time_step, s->given.longest_step};
    REQUIRE(isfinite(final_time - s->time) && final_time >= s->time - slack,
            "stepper: the final time is %.15g, but must be finite and not before the present time, "
            "%.15g",
            final_time, s->time);
    for (int i = 0; i < 2; i++)
        REQUIRE(lengths[i] == 0 || lengths[i] >= 4 * slack,
                "stepper: steps of %g are too short to change times from %g to %g", lengths[i],
                s->time, final_time);
    return ELSTAR_OK;
}

elstar_status elstar_stepper_advance(elstar_stepper *stepper, elstar_vector *u, double final_time,
                                     elstar_stepper_result *result)
{
    REQUIRE_GIVEN(stepper);
    REQUIRE_GIVEN(u);
    TRY(check_length(stepper, u, "u"));
    TRY(check_final_time(stepper, final_time));
    elstar_stepper_result *ours = &stepper->result;
    *ours = (elstar_stepper_result){.size = sizeof *ours};
    /* A wrong `result` is refused before the time moves on. */
    if (result)
        TRY(INFO_WRITE(*ours, result));
    TRY(elstar_vector_copy(u, stepper->state));
    const elstar_status status = march(stepper, u, final_time);
    if (status != ELSTAR_OK)
        error_set("the time steps stopped at t = %.9g: %s", stepper->time, elstar_error_message());
    ours->time = stepper->time;
    ours->time_step = stepper->last_step;
    if (result)
        TRY(INFO_WRITE(*ours, result));
    return status;
}

elstar_status elstar_stepper_rate(elstar_stepper *stepper, elstar_vector *rate)
{
    REQUIRE_GIVEN(stepper);
    REQUIRE_GIVEN(rate);
    TRY(check_length(stepper, rate, "the rate"));
    REQUIRE(stepper->last_step > 0, "stepper: there is no rate before the first step");
    return elstar_vector_copy(stepper->rates[STAGES], rate);
}

void stepper_set_guard(elstar_stepper *stepper, struct stepper_guard guard)
{
    stepper->guard = guard;
}

void stepper_expect_jump(elstar_stepper *stepper)
{
    stepper->expects_jump = true;
}

static void stepper_clear(void *self)
{
    elstar_stepper *s = self;
    newton_clear(&s->newton);
    object_release(s->state);
    object_release(s->first);
    object_release(s->stage);
    object_release(s->known);
    for (int i = 0; i <= STAGES; i++)
        object_release(s->rates[i]);
}

static elstar_status check_options(elstar_stepper_options *given, struct limits limit)
{
    enum { DEFAULT_STEPS = 100000 };
    const double lengths[] = {given->time_step, given->first_step, given->longest_step};
    const char *const names[] = {"time_step", "first_step", "longest_step"};
    REQUIRE(given->residual && given->solve, "stepper: %s is NULL",
            given->residual ? "solve" : "residual");
    REQUIRE(isfinite(given->start_time), "stepper: start_time is %g", given->start_time);
    for (int i = 0; i < 3; i++)
        REQUIRE(lengths[i] >= 0 && isfinite(lengths[i]), "stepper: %s is %g", names[i], lengths[i]);
    REQUIRE(given->max_steps >= 0, "stepper: max_steps is negative");
    given->max_steps = given->max_steps ? given->max_steps : DEFAULT_STEPS;
    given->tolerance = given->tolerance != 0 ? given->tolerance : limit.tolerance;
    REQUIRE(given->tolerance >= limit.least_tolerance && given->tolerance < 1,
            "stepper: the tolerance is %g, but must lie between %g and 1 in this precision",
            given->tolerance, limit.least_tolerance);
    return ELSTAR_OK;
}

elstar_status elstar_stepper_create(elstar_layout *layout, const elstar_stepper_options *options,
                                    elstar_stepper **stepper)
{
    enum { NEWTON_ITERATIONS = 20 };
    REQUIRE_GIVEN(layout);
    REQUIRE_GIVEN(options);
    REQUIRE_GIVEN(stepper);
    SCOPED_OBJECT elstar_stepper *s = NULL;
    TRY(OBJECT_CREATE(s, stepper_clear));
    TRY(OPTIONS_READ(s->given, options));
    TRY(check_options(&s->given, limits[layout->precision]));
    s->time = s->anchor = s->given.start_time;
    TRY(vector_new(layout, &s->state));
    TRY(vector_new(layout, &s->first));
    TRY(vector_new(layout, &s->stage));
    TRY(vector_new(layout, &s->known));
    for (int i = 0; i <= STAGES; i++)
        TRY(elstar_vector_create(layout, &s->rates[i]));
    s->newton = (struct newton){.given = {.residual = stage_residual,
                                          .solve = stage_solve,
                                          .data = s,
                                          .tolerance = s->given.tolerance / 100,
                                          .max_iterations = NEWTON_ITERATIONS,
                                          .linear = s->given.linear,
                                          .field_count = s->given.field_count,
                                          .fields = s->given.fields,
                                          .scale = s->given.scale},
                                .is_stage = true,
                                .u = s->stage};
    TRY(newton_prepare(&s->newton, "stepper", layout));
    *stepper = TAKE(s);
    return ELSTAR_OK;
}

void elstar_stepper_destroy(elstar_stepper *stepper)
{
    object_release(stepper);
}
