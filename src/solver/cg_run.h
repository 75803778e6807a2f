/* A run of conjugate gradients: iterations from one residual until they reach a threshold or go
 * wrong. The host only reads reports, some iterations late, so no iteration waits for it, but for
 * the last few with a preconditioner that is no diagonal. */
#ifndef ELSTAR_SOLVER_CG_RUN_H
#define ELSTAR_SOLVER_CG_RUN_H

#include "solver/cg_steps.h"

/* Asked with each report of a solve that goes on, alike on all ranks. The first 30 iterations have
 * a report each. The residual and the one that is now aimed at are relative to |b|. */
struct patience {
    bool (*gives_up)(void *data, int64_t iterations, double residual, double goal);
    void *data;
};

struct cg_run {
    elstar_cg_options given;
    const struct patience *patience;
    bool abandoned;
    struct cg cg;
    double norm_of_b;
    int64_t unknowns;      /* of all ranks */
    struct cg_state state; /* of the latest report */
    int64_t monitored;     /* the iterations that the monitor has seen, plus 1 */
    bool symmetry_is_known;
    /* Since the last start. */
    double least_rho;
    int64_t least_at;
    struct cg_state progress; /* the latest report with a much smaller residual or error */
};

/* Of the recurrence. */
static inline double cg_run_residual(const struct cg_run *run)
{
    return sqrt(run->state.residual_squared) * run->cg.settings.unit;
}

/* The growth, of a product of two residuals or of the solution, that a problem cannot have if it is
 * to be solved in this precision: the machine's epsilon to the power -3/2. */
static inline double cg_run_singular_growth(const struct cg_run *run)
{
    return run->cg.r->layout->precision == ELSTAR_SINGLE ? 2e10 : 3e23;
}

/* Iterates until the residual is at most `threshold`, from CG_START or CG_RESUME. Any other end is
 * a failure with its cause, unless the solve is abandoned or has no tolerance. */
elstar_status cg_run(struct cg_run *run, enum cg_stage opening, double threshold);

#endif
