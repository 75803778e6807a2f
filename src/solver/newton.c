/* Inexact Newton's method, with a backtracking line search.
 *
 * A residual's norm depends on the units of its rows: a constraint's are those of u, and the others
 * may be 10¹¹ times as large. A step does not depend on them. So the steps say when the solve is
 * done, and a trial whose residual has grown is still accepted if the step that would follow it,
 * with the same Jacobian, is shorter. That is Deuflhard's natural test of monotonicity. */
#include "solver/newton.h"

#include <float.h>
#include <stdio.h>

/* For each precision. */
static const struct limits {
    double epsilon;
    double tolerance; /* the default */
    double rounding;  /* the relative error that it may leave, as in a Krylov method */
    double forcing;   /* the least tolerance of a linear solve */
} limits[] = {[ELSTAR_DOUBLE] = {DBL_EPSILON, 1e-8, 1e-6, 1e-12},
              [ELSTAR_SINGLE] = {FLT_EPSILON, 1e-5, 1e-3, 1e-6}};

/* The tolerances of linear solves. A looser one than the first could miss the smooth part of a
 * step, which the test for the end relies on. */
static const double loosest_forcing = 1e-3, rough_forcing = 1e-2;

struct solve {
    struct newton *n;
    struct limits limits;
    struct gauge gauge; /* a copy, with sizes for a solution of 0 */
    double start;       /* the largest entry of the u given */
    double first_residual, residual, previous_residual;
    struct field_sizes size, change; /* of the iterate less the step, and of the step */
    /* Full steps, relative to the solution. The earlier ones are 0 until there are any. */
    double step, previous_step, shortest_step;
    double damping; /* the part of the step that was taken */
    bool knows_noise;
    bool is_slow; /* short steps have failed to fall, which loose linear solves may cause */
    int damped_steps;
    double overshoot; /* the largest finite ratio that a long trial has had */
    bool is_bold;     /* it takes any step that has a residual */
    /* Why the residual failed in the latest line search, if it did. */
    elstar_status obstacle;
    char cause[MESSAGE_BYTES / 2];
};

/* ---- The callbacks ---- */

static elstar_team *team_of(const struct newton *n)
{
    return n->r->layout->runtime->team;
}

elstar_status newton_residual(struct newton *n, elstar_vector *r)
{
    return team_agree(team_of(n), error_guard_callback(n->given.residual, n->given.data, n->u, r,
                                                       "the residual"));
}

struct linear_solve {
    struct newton *n;
    double tolerance;
};

static elstar_status call_solve(void *data, elstar_vector *b, elstar_vector *x)
{
    const struct linear_solve *call = data;
    struct newton *n = call->n;
    int64_t iterations = 0;
    const elstar_status status =
        n->given.solve(n->given.data, n->u, b, x, call->tolerance, &iterations);
    n->result.linear_iterations += iterations;
    return status;
}

static elstar_status solve_linear(struct newton *n, elstar_vector *b, elstar_vector *x,
                                  double tolerance)
{
    struct linear_solve call = {n, tolerance};
    TRY(elstar_vector_fill(x, 0));
    return team_agree(team_of(n),
                      error_guard_callback(call_solve, &call, b, x, "the linear solve"));
}

elstar_status newton_solve_roughly(struct newton *n, elstar_vector *b, elstar_vector *x)
{
    return solve_linear(n, b, x, rough_forcing);
}

/* r = F(u), and its norm. */
static elstar_status evaluate(struct newton *n, double *norm)
{
    TRY(newton_residual(n, n->r));
    TRY(elstar_vector_norm(n->r, ELSTAR_NORM_2, norm));
    return isfinite(*norm) ? ELSTAR_OK : FAIL(ELSTAR_ERROR_BREAKDOWN, "the residual is not finite");
}

elstar_status newton_measure_noise(struct newton *n)
{
    const double epsilon = limits[n->r->layout->precision].epsilon;
    struct field_sizes noise;
    TRY(elstar_vector_copy(n->u, n->iterate));
    TRY(vector_randomize(n->b, 0));
    TRY(elstar_vector_multiply(n->u, n->b, n->b));
    TRY(elstar_vector_axpby(2 * epsilon, n->b, 1, n->u));
    const elstar_status status = newton_residual(n, n->b);
    TRY(elstar_vector_copy(n->iterate, n->u));
    TRY(status);
    TRY(newton_residual(n, n->r));
    TRY(elstar_vector_axpby(-1, n->r, 1, n->b));
    TRY(newton_solve_roughly(n, n->b, n->correction));
    TRY(gauge_measure(&n->gauge, n->correction, &noise));
    if (isfinite(noise.of[0]))
        n->gauge.noise = noise;
    return ELSTAR_OK;
}

/* ---- The step ---- */

/* Steps up to this size may be nothing but rounding errors. */
static double negligible(const struct solve *s)
{
    return MAX(s->n->given.tolerance, s->limits.rounding);
}

/* Eisenstat and Walker's second choice: the square of the latest contraction, which is about the
 * next one. The last step is solved no further than the tolerance needs. */
static double forcing_term(const struct solve *s)
{
    const elstar_newton_options *given = &s->n->given;
    if (given->linear || (s->is_bold && s->step == 0))
        return given->tolerance;
    if (s->is_slow)
        return fmin(loosest_forcing, negligible(s));
    if (s->damping < 1 || s->step == 0)
        return loosest_forcing;
    const double contraction = s->residual / s->previous_residual;
    const double enough = 0.1 * given->tolerance / (contraction * fmin(s->step, 1));
    return fmin(loosest_forcing, fmax(fmax(contraction * contraction, enough), s->limits.forcing));
}

/* A field that is 0 in the solution holds the rounding errors of the others, and never settles. */
static bool may_have_vanishing_field(const struct solve *s)
{
    bool one_is_settled = false;
    for (int f = 0; f < s->gauge.count; f++)
        one_is_settled |= s->size.of[f] > 0 && s->change.of[f] <= negligible(s) * s->size.of[f];
    return one_is_settled && s->step > negligible(s) && s->step > s->previous_step / 10;
}

static elstar_status find_step(struct solve *s)
{
    struct newton *n = s->n;
    TRY(solve_linear(n, n->r, n->step, forcing_term(s)));
    TRY(gauge_measure(&s->gauge, n->step, &s->change));
    if (!isfinite(s->change.of[0]))
        return FAIL(ELSTAR_ERROR_BREAKDOWN, "the step is not finite; the Jacobian may be singular");
    if (field_sizes_largest(&s->change) == 0)
        return FAIL(ELSTAR_ERROR_CONVERGENCE, "the linear solve gave a step of 0, though the "
                                              "residual is not 0; the Jacobian may be singular");
    TRY(vector_combine(VECTOR_AXPBY, 1, n->iterate, -1, n->step, n->correction));
    TRY(gauge_measure(&s->gauge, n->correction, &s->size));
    s->previous_step = s->step;
    s->step = gauge_worst(&s->gauge, &s->change, &s->size, n->given.tolerance);
    if (!n->given.linear && !s->knows_noise && may_have_vanishing_field(s)) {
        TRY(newton_measure_noise(n));
        s->knows_noise = true;
        s->gauge.noise = n->gauge.noise;
        s->step = gauge_worst(&s->gauge, &s->change, &s->size, n->given.tolerance);
    }
    s->is_slow |= s->previous_step > 0 && s->previous_step < 1e-3 && s->step > s->previous_step / 4;
    n->result.step = s->step;
    return ELSTAR_OK;
}

/* Whether the step, which is negligible, may be the last for reasons that lie in the steps alone:
 * they fall so fast that the rest of them is within the tolerance, or they only wander. */
static bool steps_have_settled(const struct solve *s)
{
    const double tolerance = s->n->given.tolerance, rate = s->step / s->previous_step;
    if (s->step <= 4 * s->limits.epsilon)
        return true;
    if (s->step <= tolerance && s->step * rate <= (1 - rate) * tolerance)
        return true;
    return s->step >= 0.999 * s->shortest_step && rate <= 1.001;
}

/* A solution of 0 has only the start to be compared with. */
static bool is_negligible(const struct solve *s)
{
    return s->step <= negligible(s) ||
           (s->gauge.count == 1 && s->change.of[0] <= 16 * s->limits.epsilon * s->start);
}

static bool is_done(const struct solve *s)
{
    enum { FAR_LARGER = 100 };
    if (s->n->given.linear)
        return s->step <= FAR_LARGER;
    if (s->damping < 1 || !is_negligible(s))
        return false;
    /* A short step alone proves nothing where the Jacobian is nearly infinite. */
    return (s->step <= s->n->given.tolerance && s->residual <= s->previous_residual / 4) ||
           steps_have_settled(s);
}

/* ---- The line search ---- */

static elstar_status move(const struct solve *s, double damping)
{
    return vector_combine(VECTOR_AXPBY, 1, s->n->iterate, -damping, s->n->step, s->n->u);
}

/* |J(iterate)⁻¹ r| / |step|. It leaves u at the iterate. */
static elstar_status find_natural_ratio(const struct solve *s, double *ratio)
{
    struct newton *n = s->n;
    double lengths[2] = {0};
    TRY(elstar_vector_copy(n->r, n->b));
    TRY(elstar_vector_copy(n->iterate, n->u));
    TRY(newton_residual(n, n->r));
    TRY(solve_linear(n, n->b, n->correction, rough_forcing * s->damping));
    TRY(elstar_vector_norm(n->correction, ELSTAR_NORM_2, &lengths[0]));
    TRY(elstar_vector_norm(n->step, ELSTAR_NORM_2, &lengths[1]));
    *ratio = lengths[0] > 0 ? lengths[0] / lengths[1] : INFINITY;
    return ELSTAR_OK;
}

/* For a linear F, the ratio would be 1 - damping. */
static bool gains_enough(double ratio, double damping)
{
    return ratio < 1 - damping / 10;
}

/* The ratio is what the trial leaves of the error, or infinite if it has no residual. */
static elstar_status try_step(struct solve *s, double *ratio, bool *accepted)
{
    const double shortest_natural = 2 * loosest_forcing; /* the step's error hides a lesser gain */
    double natural = INFINITY;
    TRY(move(s, s->damping));
    elstar_status status = evaluate(s->n, &s->residual);
    *ratio = status == ELSTAR_OK ? s->residual / s->previous_residual : INFINITY;
    if (newton_failure_is_numerical(status)) {
        s->obstacle = status;
        snprintf(s->cause, sizeof s->cause, "%s", elstar_error_message());
        return ELSTAR_OK;
    }
    TRY(status);
    *accepted =
        gains_enough(*ratio, s->damping) || is_negligible(s) || s->n->given.linear || s->is_bold;
    if (*accepted || s->damping < shortest_natural)
        return ELSTAR_OK;
    status = find_natural_ratio(s, &natural);
    TRY(newton_failure_is_numerical(status) ? ELSTAR_OK : status);
    *ratio = fmin(*ratio, natural);
    *accepted = gains_enough(*ratio, s->damping);
    if (!*accepted)
        return ELSTAR_OK;
    TRY(move(s, s->damping));
    return evaluate(s->n, &s->residual);
}

/* The least of 1 - λ + c λ², with the c that gives this ratio, but a half to a tenth. */
static double shorten(double damping, double ratio)
{
    if (!isfinite(ratio))
        return damping / (damping > 0.01 ? 2 : 10);
    return damping * fmax(0.1, fmin(damping / (2 * (ratio - 1 + damping)), 0.5));
}

/* Where F is flat, a tiny part of a step can be right. But then the step is far larger than u, or
 * longer trials are far worse. */
static bool is_hopeless(const struct solve *s, double ratio)
{
    if (s->n->given.linear || (s->n->is_stage && s->damping < 0.01))
        return true;
    const bool is_short = s->damping * field_sizes_largest(&s->change) < 1e-3 * s->start;
    return s->damping < (ratio >= 2 ? 1e-30 : is_short ? 1e-5 : 1e-12);
}

static elstar_status explain(const struct solve *s, const char *event)
{
    if (s->obstacle != ELSTAR_OK)
        return FAIL(s->obstacle, "%s, since a longer step meets this: %s", event, s->cause);
    if (s->step < 1e3 * negligible(s) && s->step < 0.1)
        return FAIL(ELSTAR_ERROR_CONVERGENCE,
                    "%s, and the step is %.1e of the solution; if rounding or the Jacobian allow "
                    "no more, accept that with a larger tolerance",
                    event, s->step);
    return FAIL(ELSTAR_ERROR_CONVERGENCE,
                "%s; start nearer to a solution, as by raising the load in stages, and check that "
                "there is one and that the Jacobian is right",
                event);
}

static elstar_status search_line(struct solve *s)
{
    s->previous_residual = s->residual;
    s->obstacle = ELSTAR_OK;
    s->damping = 1;
    if (s->n->given.linear && s->n->is_stage && is_done(s))
        return move(s, 1);
    for (;;) {
        double ratio = INFINITY;
        bool accepted = false;
        TRY(try_step(s, &ratio, &accepted));
        if (accepted)
            return ELSTAR_OK;
        s->overshoot = fmax(s->overshoot, isfinite(ratio) && s->damping > 0.01 ? ratio : 0);
        s->damping = shorten(s->damping, ratio);
        if (is_hopeless(s, ratio))
            return explain(s, "no part of the step brings u nearer to a solution");
    }
}

/* ---- A whole solve ---- */

static void report(const struct solve *s)
{
    struct newton *n = s->n;
    n->result.residual = s->residual > 0 ? s->residual / s->first_residual : 0;
    if (n->given.monitor)
        n->given.monitor(n->given.data, n->result.iterations, n->result.residual, s->step);
}

static elstar_status take_step(struct solve *s, bool *done)
{
    struct newton *n = s->n;
    TRY_TOGETHER(team_of(n), error_check_interruption());
    TRY(find_step(s));
    TRY(search_line(s));
    TRY(elstar_vector_copy(n->u, n->iterate));
    n->result.iterations++;
    report(s);
    *done = s->residual == 0 || is_done(s);
    s->shortest_step = fmin(s->shortest_step, s->step);
    s->damped_steps += s->damping < 1 && s->obstacle == ELSTAR_OK;
    return ELSTAR_OK;
}

/* Full steps from u, until they have become short or have plainly gone astray. */
static elstar_status step_boldly(struct solve *s, bool *done, bool *arrived)
{
    enum { MOST_STEPS = 30, ASTRAY = 10 };
    struct newton *n = s->n;
    const int last = MIN(n->result.iterations + MOST_STEPS, n->given.max_iterations);
    double reach = 0;
    TRY(elstar_vector_copy(n->u, n->iterate));
    TRY(evaluate(n, &s->residual));
    s->step = 0;
    s->is_bold = true;
    while (!*arrived && n->result.iterations < last) {
        TRY(take_step(s, done));
        *arrived = *done || (s->step < 1e-4 && s->residual < s->first_residual);
        reach = reach > 0 ? reach : fmax(s->start, field_sizes_largest(&s->size));
        if (field_sizes_largest(&s->size) > ASTRAY * reach)
            break;
    }
    s->is_bold = false;
    return ELSTAR_OK;
}

/* A step that bends a thin body also stretches it, and the next takes that back. A line search
 * would creep there for hundreds of steps. So the plain method gets one chance, from the start, and
 * is undone if it fails. Its first solve is exact, in case a loose one has led the search astray.
 */
static elstar_status try_full_steps(struct solve *s, elstar_vector *start, bool *done)
{
    struct newton *n = s->n;
    const struct solve before = *s;
    elstar_vector *kept = start; /* the start is not needed again */
    bool arrived = false;
    TRY(elstar_vector_copy(start, n->u));
    TRY(elstar_vector_copy(n->iterate, kept));
    const elstar_status status = step_boldly(s, done, &arrived);
    if (arrived)
        return status;
    *s = before;
    n->result.residual = s->residual / s->first_residual;
    n->result.step = s->step;
    TRY(elstar_vector_copy(kept, n->iterate));
    TRY(newton_failure_is_numerical(status) ? ELSTAR_OK : status);
    TRY(elstar_vector_copy(kept, n->u));
    return evaluate(n, &s->residual);
}

static elstar_status begin(struct solve *s)
{
    TRY(gauge_measure(&s->gauge, s->n->u, &s->size));
    if (!isfinite(s->size.of[0]))
        return FAIL(ELSTAR_ERROR_BREAKDOWN, "u is not finite");
    s->start = field_sizes_largest(&s->size);
    field_sizes_raise(&s->gauge.least, s->limits.epsilon, &s->size);
    TRY(evaluate(s->n, &s->residual));
    s->first_residual = s->residual;
    report(s);
    return ELSTAR_OK;
}

static elstar_status iterate(struct solve *s)
{
    enum { CREEPING = 3 };
    struct newton *n = s->n;
    SCOPED_OBJECT elstar_vector *start = NULL; /* while full steps may yet be tried */
    TRY(begin(s));
    if (!n->is_stage && !n->given.linear) {
        TRY(vector_new(n->r->layout, &start));
        TRY(elstar_vector_copy(n->u, start));
    }
    for (bool done = s->residual == 0; !done;) {
        if (n->result.iterations == n->given.max_iterations)
            return explain(s, "it has not converged");
        TRY(take_step(s, &done));
        /* After a step that was far too long, the plain method would only crawl back. */
        if (done || s->overshoot > 1e10)
            object_release(TAKE(start));
        if (start && s->damped_steps == CREEPING) {
            TRY(try_full_steps(s, start, &done));
            object_release(TAKE(start));
        }
    }
    return ELSTAR_OK;
}

elstar_status newton_run(struct newton *n)
{
    struct solve s = {.n = n,
                      .limits = limits[n->r->layout->precision],
                      .gauge = n->gauge,
                      .shortest_step = INFINITY};
    n->result = (elstar_newton_result){.size = sizeof n->result, .residual = 1};
    TRY(elstar_vector_copy(n->u, n->iterate));
    const elstar_status status = iterate(&s);
    if (status == ELSTAR_OK)
        return status;
    if (s.first_residual == 0)
        error_set("Newton's method cannot start: %s", elstar_error_message());
    else
        error_set("Newton's method stopped after %d steps, at %.3g of its first residual: %s",
                  n->result.iterations, n->result.residual, elstar_error_message());
    TRY(elstar_vector_copy(n->iterate, n->u));
    return status;
}

elstar_status newton_prepare(struct newton *n, const char *name, elstar_layout *layout)
{
    enum { DEFAULT_ITERATIONS = 100 };
    elstar_newton_options *given = &n->given;
    REQUIRE(given->tolerance >= 0 && given->tolerance < 1,
            "%s: the tolerance is %g, but must lie between 0 and 1", name, given->tolerance);
    REQUIRE(given->max_iterations >= 0, "%s: max_iterations is negative", name);
    if (given->tolerance == 0)
        given->tolerance = limits[layout->precision].tolerance;
    if (given->max_iterations == 0)
        given->max_iterations = DEFAULT_ITERATIONS;
    TRY(gauge_create(&n->gauge, name, layout, given->field_count, given->fields, given->scale));
    TRY(elstar_vector_create(layout, &n->r));
    TRY(vector_new(layout, &n->iterate));
    TRY(vector_new(layout, &n->step));
    TRY(vector_new(layout, &n->b));
    return vector_new(layout, &n->correction);
}

void newton_clear(struct newton *n)
{
    gauge_clear(&n->gauge);
    object_release(n->r);
    object_release(n->iterate);
    object_release(n->step);
    object_release(n->b);
    object_release(n->correction);
}

elstar_status elstar_newton_solve(const elstar_newton_options *options, elstar_vector *u,
                                  elstar_newton_result *result)
{
    REQUIRE_GIVEN(options);
    REQUIRE_GIVEN(u);
    struct newton n __attribute__((cleanup(newton_clear))) = {.u = u};
    TRY(OPTIONS_READ(n.given, options));
    REQUIRE(n.given.residual && n.given.solve, "Newton's method: %s is NULL",
            n.given.residual ? "solve" : "residual");
    TRY(newton_prepare(&n, "Newton's method", vector_counted_layout(u)));
    const elstar_status status = newton_run(&n);
    if (result)
        TRY(INFO_WRITE(n.result, result));
    return status;
}
