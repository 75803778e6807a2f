/* A run of conjugate gradients. */
#include "solver/cg_run.h"

/* A hard problem's residual may stay level for long, while the error's energy falls. */
static elstar_status require_progress(struct cg_run *run)
{
    struct krylov *k = &run->krylov;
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
    if (now->iterations - run->least_at > MAX(KRYLOV_SUSPICIOUS_PAUSE, run->least_at))
        TRY(krylov_require_symmetry(k));
    if (now->rho > krylov_singular_growth(k) * run->least_rho) {
        TRY(krylov_require_symmetry(k));
        return krylov_fail(
            k, ELSTAR_ERROR_CONVERGENCE, "diverged",
            "the operator is singular, or too nearly so for this precision; check the "
            "boundary conditions and the contrast of the coefficients");
    }
    return krylov_check_pause(k, pause);
}

static elstar_status read_report(struct cg_run *run, struct cg_report *report)
{
    struct krylov *k = &run->krylov;
    if (!report->pending)
        return ELSTAR_OK;
    TRY(cg_read_report(&run->cg, report, &run->state));
    k->iterations = run->state.iterations;
    k->residual = sqrt(run->state.residual_squared) * k->unit;
    krylov_report(k);
    return k->given.tolerance > 0 && run->state.stop == CG_RUNNING && !k->abandoned
               ? require_progress(run)
               : ELSTAR_OK;
}

/* Reports come more rarely as the count grows: each costs a transfer, and the iterations that are
 * submitted past the end cost applications. Those stay under an eighth of all. */
static elstar_status iterate(struct cg_run *run, enum cg_stage opening)
{
    enum { LONGEST_INTERVAL = 16 };
    const struct krylov *k = &run->krylov;
    struct cg *s = &run->cg;
    /* All ranks read a report together, also if only one has a monitor. */
    const bool watches =
        k->given.tolerance > 0 || team_sum(s->runtime->team, k->given.monitor != NULL) > 0;
    const int64_t first = run->state.iterations;
    int turn = watches;
    /* Two reports take turns, so that one can be read while the other is on its way. */
    TRY(cg_submit_start(s, opening, watches));
    for (int64_t done = first; done < k->given.max_iterations && run->state.stop == CG_RUNNING &&
                               !s->finished && !k->abandoned;) {
        TRY(krylov_check_interruption(k));
        const int64_t interval =
            watches ? MAX(1, MIN((done - first) / 16, LONGEST_INTERVAL)) : LONGEST_INTERVAL;
        const int64_t count = MIN(interval, k->given.max_iterations - done);
        done += count;
        const bool reports = watches || done == k->given.max_iterations;
        TRY(cg_submit_iterations(s, count, reports ? &s->reports[turn] : NULL));
        if (!reports)
            continue;
        turn = !turn;
        TRY(read_report(run, &s->reports[turn]));
    }
    return run->state.stop == CG_RUNNING ? read_report(run, &s->reports[!turn]) : ELSTAR_OK;
}

static elstar_status run_to_threshold(struct krylov *k, bool resumes)
{
    struct cg_run *run = (struct cg_run *)k;
    run->cg.settings = (struct cg_settings){pow(k->threshold / k->unit, 2), k->unit};
    run->state.stop = CG_RUNNING;
    if (!resumes) {
        run->least_rho = INFINITY;
        run->least_at = k->iterations;
        run->progress = (struct cg_state){.rho = INFINITY, .iterations = k->iterations};
    }
    TRY(iterate(run, resumes ? CG_RESUME : CG_START));
    switch (run->state.stop) {
    case CG_NOT_A_NUMBER:
        return krylov_fail_for_nan(k);
    case CG_INDEFINITE:
        return krylov_fail(k, ELSTAR_ERROR_BREAKDOWN, "stopped",
                           "the operator is not positive definite; check its signs and the "
                           "boundary conditions, or solve with MINRES if it is meant to be so");
    case CG_INDEFINITE_PRECONDITIONER:
        return krylov_fail_for_preconditioner(k);
    case CG_CONVERGED:
        /* The devices compare squares, which round in another way. */
        k->residual = MIN(k->residual, k->threshold);
        return ELSTAR_OK;
    default:
        return ELSTAR_OK;
    }
}

const struct krylov_method cg_method = {
    .name = "conjugate gradients", .needs_symmetry = true, .run = run_to_threshold};
