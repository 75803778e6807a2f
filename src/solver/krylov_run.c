/* What the runs of all Krylov methods share: reports, and the ways in which they fail. */
#include <inttypes.h>

#include "solver/krylov.h"
#include "solver/probe.h"

void krylov_report(struct krylov *k)
{
    const double residual = k->residual / k->norm_of_b;
    if (k->given.monitor && k->iterations >= k->monitored)
        k->given.monitor(k->given.data, k->iterations, residual);
    k->monitored = k->iterations + 1;
    if (k->patience && k->given.tolerance > 0 && k->residual > k->threshold && !k->abandoned)
        k->abandoned = k->patience->gives_up(k->patience->data, k->iterations, residual,
                                             k->threshold / k->norm_of_b);
}

elstar_status krylov_check_interruption(const struct krylov *k)
{
    return team_agree(k->x->layout->runtime->team, error_check_interruption());
}

elstar_status krylov_fail(const struct krylov *k, elstar_status status, const char *event,
                          const char *cause)
{
    return FAIL(status, "%s %s after %" PRId64 " iterations, at a residual of %.3g: %s",
                k->method->name, event, k->iterations, k->residual / k->norm_of_b, cause);
}

elstar_status krylov_fail_for_nan(const struct krylov *k)
{
    return FAIL(ELSTAR_ERROR_BREAKDOWN,
                "%s met a NaN or an infinity after %" PRId64
                " iterations; check the coefficients, the data and the starting vector",
                k->method->name, k->iterations);
}

elstar_status krylov_fail_for_preconditioner(const struct krylov *k)
{
    return krylov_fail(k, ELSTAR_ERROR_BREAKDOWN, "stopped",
                       "the preconditioner is not positive definite; check its signs and the "
                       "boundary conditions");
}

elstar_status krylov_fail_for_growth(const struct krylov *k, double norm_of_x)
{
    return FAIL(ELSTAR_ERROR_CONVERGENCE,
                "%s: the solution grew to %.3g, so the operator is singular, or too nearly so for "
                "this precision; check the boundary conditions",
                k->method->name, norm_of_x);
}

elstar_status krylov_check_growth(const struct krylov *k)
{
    double norm = 0;
    if (k->given.tolerance > 0)
        TRY(elstar_vector_norm(k->x, ELSTAR_NORM_2, &norm));
    return norm > k->ceiling ? krylov_fail_for_growth(k, norm) : ELSTAR_OK;
}

elstar_status krylov_require_symmetry(struct krylov *k)
{
    bool symmetric = true;
    if (k->symmetry_is_known)
        return ELSTAR_OK;
    k->symmetry_is_known = true;
    TRY(probe_symmetry(k->map, &symmetric));
    if (!symmetric)
        return krylov_fail(k, ELSTAR_ERROR_BREAKDOWN, "stopped",
                           "the operator is not symmetric, or not linear; this method needs both, "
                           "and GMRES, elstar_gmres_solve(), only the latter");
    if (k->preconditioner && !map_entries(k->preconditioner))
        TRY(probe_symmetry(k->preconditioner, &symmetric));
    return symmetric ? ELSTAR_OK
                     : krylov_fail(k, ELSTAR_ERROR_BREAKDOWN, "stopped",
                                   "the preconditioner is not symmetric, or not linear; this "
                                   "method needs both, and GMRES, elstar_gmres_solve(), neither");
}

elstar_status krylov_check_pause(struct krylov *k, int64_t pause)
{
    enum { HOPELESS_PAUSE = 2000, PAUSE_PER_UNKNOWN = 10 };
    if (pause <= MAX(HOPELESS_PAUSE, PAUSE_PER_UNKNOWN * k->unknowns))
        return ELSTAR_OK;
    TRY(krylov_require_symmetry(k));
    return krylov_fail(k, ELSTAR_ERROR_CONVERGENCE, "stagnated",
                       "rounding errors have stopped all progress; the problem needs a stronger "
                       "preconditioner or more precision");
}
