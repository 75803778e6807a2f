/* The scalars of conjugate gradients, and the arguments of their kernels. */
#ifndef ELSTAR_CODELETS_CG_KERNEL_H
#define ELSTAR_CODELETS_CG_KERNEL_H

#include "codelets/vector/vector_kernel.h"

enum cg_stop {
    CG_RUNNING,
    CG_CONVERGED,
    CG_NOT_A_NUMBER,
    CG_INDEFINITE,
    CG_INDEFINITE_PRECONDITIONER
};

/* Each device has a copy. Once it has stopped, the kernels that are still to come do nothing, so
 * the result does not depend on how far behind the host is. */
struct cg_state {
    double sums[2];
    double rho, previous_rho, alpha, residual_squared;
    double step, gain, beta; /* of the next direction kernel */
    double energy;           /* what the iterations have taken off the error's, since the start */
    int64_t iterations;
    int32_t stop;
    int32_t active; /* this iteration's alpha is to be used */
};

/* Residual: r -= alpha q, then sums[0] = r·z and sums[1] = r·r over the owned entries.
 * Direction: x += step p, then p = gain z + beta p.
 * Here z = inverse_diagonal r, or r without one. Before the first iteration there is no alpha. */
struct cg_arguments {
    const struct cg_state *state;
    double *sums;
    void *r, *x, *p;
    const void *q, *inverse_diagonal;
    void *scratch;
    int64_t count, owned;
    int32_t first;
};

ELSTAR_STAGE double cg_preconditioned(const void *inverse_diagonal, int64_t i, double r,
                                      bool single)
{
    return inverse_diagonal ? elstar_times(elstar_load(inverse_diagonal, i, single), r) : r;
}

/* A solve that has converged can be resumed, with a lower threshold, as if it had never stopped. */
enum cg_stage { CG_ONLY_SUM, CG_START, CG_RESUME, CG_ALPHA, CG_BETA };

struct cg_settings {
    double threshold_squared;
    double unit; /* of r and p, which are scaled to stay far from underflow and overflow */
};

/* Sets the first `words` sums from their parts, and then takes the scalars through a stage. */
struct cg_advance_arguments {
    struct cg_state *state, *report;
    struct reduction_terms terms;
    struct cg_settings settings;
    int32_t words, stage;
};

ELSTAR_STAGE void cg_find_alpha(struct cg_state *s, double unit)
{
    const double curvature = s->sums[0];
    s->stop = curvature * 0 != 0 ? CG_NOT_A_NUMBER : curvature > 0 ? CG_RUNNING : CG_INDEFINITE;
    s->active = s->stop == CG_RUNNING;
    s->alpha = s->active ? s->rho / curvature : 0;
    s->step = s->alpha * unit;
    s->energy += elstar_times(s->alpha, s->rho);
}

ELSTAR_STAGE void cg_find_beta(struct cg_state *s, double threshold_squared)
{
    s->rho = s->sums[0];
    s->residual_squared = s->sums[1];
    s->stop = (s->rho + s->residual_squared) * 0 != 0    ? CG_NOT_A_NUMBER
              : s->residual_squared <= threshold_squared ? CG_CONVERGED
              : s->rho > 0                               ? CG_RUNNING
                                                         : CG_INDEFINITE_PRECONDITIONER;
    s->active = 1;
    s->gain = s->stop == CG_RUNNING;
    s->beta = s->stop != CG_RUNNING ? 1 : s->previous_rho > 0 ? s->rho / s->previous_rho : 0;
}

ELSTAR_STAGE void cg_advance_state(struct cg_state *s, int32_t stage, struct cg_settings settings)
{
    if (stage == CG_START)
        s->previous_rho = s->energy = 0;
    if (stage == CG_START || stage == CG_RESUME) {
        s->step = 0;
        cg_find_beta(s, settings.threshold_squared);
    } else if (s->stop != CG_RUNNING) {
        s->active = 0;
    } else if (stage == CG_ALPHA) {
        cg_find_alpha(s, settings.unit);
    } else {
        s->iterations++;
        s->previous_rho = s->rho;
        cg_find_beta(s, settings.threshold_squared);
    }
}

ELSTAR_STAGE void cg_advance_all(const struct cg_advance_arguments *a)
{
    struct cg_state s = *a->state;
    for (int32_t k = 0; k < 2; k++)
        s.sums[k] = k < a->words ? reduction_total(&a->terms, k, 0) : s.sums[k];
    if (a->stage != CG_ONLY_SUM)
        cg_advance_state(&s, a->stage, a->settings);
    *a->state = s;
    if (a->report)
        *a->report = s;
}

#endif
