/* A run of conjugate gradients. */
#include "solver/cg_run.h"

#include <inttypes.h>

#include "solver/probe.h"

/* Iterations without progress. After the first number symmetry is tested. After the second, or ten
 * times as many as there are unknowns if that is more, the run ends. */
enum { SUSPICIOUS_PAUSE = 200, HOPELESS_PAUSE = 2000, PAUSE_PER_UNKNOWN = 10 };

static double relative_residual(const struct cg_run *run)
{
    return cg_run_residual(run) / run->norm_of_b;
}

static double relative_goal(const struct cg_run *run)
{
    return sqrt(run->cg.settings.threshold_squared) * run->cg.settings.unit / run->norm_of_b;
}

static elstar_status give_up(const struct cg_run *run, elstar_status status, const char *event,
                             const char *cause)
{
    return FAIL(status,
                "conjugate gradients %s after %" PRId64 " iterations, at a residual of %.3g: %s",
                event, run->state.iterations, relative_residual(run), cause);
}

static elstar_status require_symmetry(struct cg_run *run)
{
    bool symmetric = true;
    if (run->symmetry_is_known)
        return ELSTAR_OK;
    run->symmetry_is_known = true;
    TRY(probe_symmetry(run->cg.map, &symmetric));
    if (!symmetric)
        return give_up(run, ELSTAR_ERROR_BREAKDOWN, "stopped",
                       "the operator is not symmetric, or not linear; this method needs both");
    if (run->cg.preconditioner)
        TRY(probe_symmetry(run->cg.preconditioner, &symmetric));
    return symmetric ? ELSTAR_OK
                     : give_up(run, ELSTAR_ERROR_BREAKDOWN, "stopped",
                               "the preconditioner is not symmetric, or not linear; this method "
                               "needs both");
}

/* A hard problem's residual may stay level for long, while the error's energy falls. */
static elstar_status require_progress(struct cg_run *run)
{
    const struct cg_state *now = &run->state;
    const int64_t pause = now->iterations - run->progress.iterations;
    if (now->rho < run->progress.rho / 4 || now->energy > 1.1 * run->progress.energy) {
        run->progress = *now;
        run->progress.rho = MIN(now->rho, run->least_rho);
    }
    if (now->rho < run->least_rho) {
        run->least_rho = now->rho;
        run->least_at = now->iterations;
    }
    if (now->iterations - run->least_at > MAX(SUSPICIOUS_PAUSE, run->least_at))
        TRY(require_symmetry(run));
    if (now->rho > cg_run_singular_growth(run) * run->least_rho) {
        TRY(require_symmetry(run));
        return give_up(run, ELSTAR_ERROR_CONVERGENCE, "diverged",
                       "the operator is singular, or too nearly so for this precision; check the "
                       "boundary conditions and the contrast of the coefficients");
    }
    if (pause > MAX(HOPELESS_PAUSE, PAUSE_PER_UNKNOWN * run->unknowns)) {
        TRY(require_symmetry(run));
        return give_up(run, ELSTAR_ERROR_CONVERGENCE, "stagnated",
                       "rounding errors have stopped all progress; the problem needs a stronger "
                       "preconditioner or more precision");
    }
    return ELSTAR_OK;
}

static elstar_status read_report(struct cg_run *run, struct cg_report *report)
{
    const elstar_cg_options *given = &run->given;
    if (!report->pending)
        return ELSTAR_OK;
    TRY(cg_read_report(&run->cg, report, &run->state));
    if (given->monitor && run->state.iterations >= run->monitored)
        given->monitor(given->data, run->state.iterations, relative_residual(run));
    run->monitored = run->state.iterations + 1;
    if (given->tolerance < 0 || run->state.stop != CG_RUNNING || run->abandoned)
        return ELSTAR_OK;
    TRY(require_progress(run));
    run->abandoned =
        run->patience && run->patience->gives_up(run->patience->data, run->state.iterations,
                                                 relative_residual(run), relative_goal(run));
    return ELSTAR_OK;
}

/* Reports come more rarely as the count grows: each costs a transfer, and the iterations that are
 * submitted past the end cost applications. Those stay under an eighth of all. */
static elstar_status iterate(struct cg_run *run, enum cg_stage opening)
{
    enum { LONGEST_INTERVAL = 16 };
    struct cg *s = &run->cg;
    /* All ranks read a report together, also if only one has a monitor. */
    const bool watches =
        run->given.tolerance > 0 || team_sum(s->runtime->team, run->given.monitor != NULL) > 0;
    const int64_t first = run->state.iterations;
    int turn = watches;
    /* Two reports take turns, so that one can be read while the other is on its way. */
    TRY(cg_submit_start(s, opening, watches));
    for (int64_t done = first; done < run->given.max_iterations && run->state.stop == CG_RUNNING &&
                               !s->finished && !run->abandoned;) {
        const int64_t interval =
            watches ? MAX(1, MIN((done - first) / 16, LONGEST_INTERVAL)) : LONGEST_INTERVAL;
        const int64_t count = MIN(interval, run->given.max_iterations - done);
        done += count;
        const bool reports = watches || done == run->given.max_iterations;
        TRY(cg_submit_iterations(s, count, reports ? &s->reports[turn] : NULL));
        if (!reports)
            continue;
        turn = !turn;
        TRY(read_report(run, &s->reports[turn]));
    }
    return run->state.stop == CG_RUNNING ? read_report(run, &s->reports[!turn]) : ELSTAR_OK;
}

static elstar_status explain_shortfall(const struct cg_run *run)
{
    const double tolerance = run->given.tolerance;
    if (relative_residual(run) > tolerance)
        return FAIL(ELSTAR_ERROR_CONVERGENCE,
                    "conjugate gradients did not converge in %" PRId64
                    " iterations: the residual is %.3g, and the tolerance %.3g; allow more "
                    "iterations or loosen the tolerance",
                    run->state.iterations, relative_residual(run), tolerance);
    return FAIL(ELSTAR_ERROR_CONVERGENCE,
                "conjugate gradients did not converge in %" PRId64
                " iterations: the residual is %.3g, but the operator's rows differ so much in size "
                "that the smallest need %.3g; allow more iterations or use a stronger "
                "preconditioner",
                run->state.iterations, relative_residual(run), relative_goal(run));
}

elstar_status cg_run(struct cg_run *run, enum cg_stage opening, double threshold)
{
    run->cg.settings.threshold_squared = pow(threshold / run->cg.settings.unit, 2);
    run->state.stop = CG_RUNNING;
    if (opening == CG_START) {
        run->least_rho = INFINITY;
        run->least_at = run->state.iterations;
        run->progress = (struct cg_state){.rho = INFINITY, .iterations = run->state.iterations};
    }
    TRY(iterate(run, opening));
    if (run->state.stop == CG_NOT_A_NUMBER)
        return FAIL(ELSTAR_ERROR_BREAKDOWN,
                    "conjugate gradients met a NaN or an infinity after %" PRId64
                    " iterations; check the coefficients, the data and the starting vector",
                    run->state.iterations);
    if (run->state.stop == CG_INDEFINITE || run->state.stop == CG_INDEFINITE_PRECONDITIONER)
        return give_up(run, ELSTAR_ERROR_BREAKDOWN, "stopped",
                       run->state.stop == CG_INDEFINITE
                           ? "the operator is not positive definite; check its signs and the "
                             "boundary conditions"
                           : "the preconditioner is not positive definite; check its signs and the "
                             "boundary conditions");
    return run->state.stop == CG_RUNNING && run->given.tolerance > 0 && !run->abandoned
               ? explain_shortfall(run)
               : ELSTAR_OK;
}
