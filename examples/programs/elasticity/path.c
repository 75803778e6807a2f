/* Follows a neo-Hookean body's stable equilibria as the loads grow. */
#include "elasticity/path.h"

#include "common/nodes.h"
#include "common/program.h"
#include "elasticity/tangent.h"

#include <math.h>

typedef enum outcome { ACCEPTED, NOT_CONVERGED, NOT_STABLE, JUMPED } outcome;

typedef struct path {
    const body *solid;
    tangent stiffness;
    double done, step;        /* as shares of the loads */
    double extent;            /* a length of the body */
    elstar_vector *last, *u;  /* at the start and the end of the step */
    elstar_vector *slopes[2]; /* du / dt, likewise; the first is 0 in the first step */
    elstar_vector *spares[2];
    /* Of the latest equilibrium. */
    bool was_easy;
    stability verdict;
} path;

/* Whether a call has failed in a way that a shorter step may avoid. */
static bool has_failed(elstar_status status)
{
    if (status != ELSTAR_ERROR_CONVERGENCE && status != ELSTAR_ERROR_BREAKDOWN &&
        status != ELSTAR_ERROR_QFUNCTION)
        check(status);
    return status != ELSTAR_OK;
}

static double largest_entry(elstar_vector *vector)
{
    double largest = 0;
    check(elstar_vector_norm(vector, ELSTAR_NORM_MAX, &largest));
    return largest;
}

static elstar_status find_equilibrium(path *self)
{
    enum { MOST_NEWTON_ITERATIONS = 20, EASY_ITERATIONS = 8 };
    elstar_form *form = self->solid->physics.form;
    check(elstar_vector_copy(self->last, self->u));
    check(elstar_vector_axpby(self->step, self->slopes[0], 1, self->u));
    check(elstar_form_set_time(form, self->done + self->step));
    attempt solve;
    study_begin_solve(self->solid->on, form, self->u, 0, &solve);
    solve.options.max_newton_iterations = MOST_NEWTON_ITERATIONS;
    const elstar_status status = elstar_form_solve(form, &solve.options, self->u, &solve.result);
    study_end_solve(self->solid->on, form, &solve);
    self->was_easy = solve.result.newton_iterations <= EASY_ITERATIONS;
    return status;
}

/* -dF / dt at the end of the step, by a difference. */
static void find_load_rate(const path *self, elstar_vector *rate, elstar_vector *spare)
{
    elstar_form *form = self->solid->physics.form;
    check(elstar_form_residual(form, self->u, NULL, spare));
    check(elstar_form_set_time(form, self->done));
    check(elstar_form_residual(form, self->u, NULL, rate));
    check(elstar_vector_axpby(-1 / self->step, spare, 1 / self->step, rate));
}

/* Checks the stability at the end of the step, and finds the slope there. */
static stability examine_end(path *self)
{
    elstar_vector *rate = self->spares[0], *lifted = self->spares[1];
    const double began = seconds_now();
    find_load_rate(self, rate, lifted);
    stability verdict = tangent_examine(&self->stiffness, self->done + self->step);
    if (verdict == STABLE) {
        check(elstar_vector_copy(rate, lifted));
        check(elstar_operator_lift(self->stiffness.whole, rate, lifted));
        if (has_failed(tangent_solve(&self->stiffness, lifted, self->slopes[1])))
            verdict = UNDECIDED;
    }
    tangent_release(&self->stiffness);
    self->solid->on->solver.seconds += seconds_since(began);
    return verdict;
}

/* Newton's method may also find a stable state on another branch, such as an arch that has snapped
 * through. Only along one branch does the step's change agree with the slopes at both its ends. The
 * first step knows just one of those, so it must agree better. */
static bool stays_on_branch(const path *self)
{
    const bool is_first = self->done == 0;
    elstar_vector *change = self->spares[0], *miss = self->spares[1];
    check(elstar_vector_copy(self->u, change));
    check(elstar_vector_axpby(-1, self->last, 1, change));
    const double error =
        1e-9 * self->extent + self->solid->on->chosen->solver.tolerance * largest_entry(self->u);
    const double allowed = (is_first ? 0.2 : 0.5) * largest_entry(change) + error;
    for (int end = is_first; end < 2; end++) {
        check(elstar_vector_copy(change, miss));
        check(elstar_vector_axpby(-self->step, self->slopes[end], 1, miss));
        if (!(largest_entry(miss) <= allowed))
            return false;
    }
    return true;
}

static outcome try_step(path *self)
{
    progress("at %.3g%% of the load", 100 * (self->done + self->step));
    if (has_failed(find_equilibrium(self)))
        return NOT_CONVERGED;
    self->verdict = examine_end(self);
    if (self->verdict != STABLE)
        return NOT_STABLE;
    return stays_on_branch(self) ? ACCEPTED : JUMPED;
}

static _Noreturn void give_up(const path *self, outcome last)
{
    static const char *const faults[] = {
        [BUCKLES] = "the stiffness stops being positive, so the body buckles or snaps through; "
                    "lower the load, or to follow a buckled shape, add a small load towards it",
        [FLUTTERS] = "the body flutters, since a --pressure follows its side; lower the load, or "
                     "if it keeps its direction, give it as --traction",
        [UNPROVEN] = "a --pressure may make the body buckle or flutter, and only an LU factor "
                     "could tell, which needs SuiteSparse and a smaller problem; lower the load, "
                     "or if it keeps its direction, give it as --traction"};
    const char *start =
        format_text("no stable equilibrium was found beyond %.4g%% of the load", 100 * self->done);
    if (last == NOT_CONVERGED)
        fail("%s, where the body may buckle, snap through, burst or be crushed: %s", start,
             elstar_error_message());
    if (last == JUMPED)
        fail("%s, where the body snaps through to a distant shape; lower the load, or give the "
             "displacement with --fix",
             start);
    if (self->verdict == UNDECIDED)
        fail("%s, where the check of stability fails: %s", start, elstar_error_message());
    fail("%s, where %s", start, faults[self->verdict]);
}

/* It tries the whole load first. A step that fails is shortened. One that was easy is doubled,
 * unless it follows a failure. */
static int take_steps(path *self)
{
    enum { MOST_STEPS = 1000 };
    /* A thin sheet is linear only under a minute share of its load. */
    const double shortest_first = 1e-9, shortest_relative = 1e-5;
    int count = 0;
    outcome previous = ACCEPTED;
    while (self->done < 1) {
        self->step = fmin(self->step, 1 - self->done);
        const outcome found = try_step(self);
        if (found == ACCEPTED) {
            check(elstar_vector_copy(self->u, self->last));
            check(elstar_vector_copy(self->slopes[1], self->slopes[0]));
            self->done += self->step;
            self->step *= self->was_easy && previous == ACCEPTED ? 2 : 1;
            count++;
        } else if (self->step <= fmax(shortest_first, shortest_relative * self->done) ||
                   count >= MOST_STEPS) {
            give_up(self, found);
        } else {
            self->step /= count > 0 ? 2 : 4;
        }
        previous = found;
    }
    return count;
}

int path_follow(const body *solid, elstar_vector *u)
{
    path self = {.solid = solid,
                 .stiffness = tangent_create(solid, u),
                 .step = 1,
                 .extent = pow(body_measure(solid), 1.0 / solid->on->mesh_info.dimension),
                 .u = u};
    elstar_vector **const own[] = {&self.last, &self.slopes[0], &self.slopes[1], &self.spares[0],
                                   &self.spares[1]};
    for (int i = 0; i < COUNT(own); i++)
        *own[i] = nodes_create_vector(solid->on->precise);
    const int count = take_steps(&self);
    for (int i = 0; i < COUNT(own); i++)
        elstar_vector_destroy(*own[i]);
    tangent_destroy(&self.stiffness);
    return count;
}
