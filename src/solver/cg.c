/* Conjugate gradients. The scalars stay on a device, and the host only reads reports of them, some
 * iterations late, so no iteration waits for it, but for the last few with a callback as the
 * preconditioner. */
#include <inttypes.h>

#include "solver/cg_steps.h"

/* Reports come more rarely as the count grows: each costs a transfer, and the iterations that are
 * submitted past the end cost applications. Those stay under an eighth of all. */
static elstar_status iterate(struct cg *s, struct cg_state *state)
{
    enum { LONGEST_INTERVAL = 16 };
    /* All ranks read a report together, also if only one has a monitor. */
    const bool watches =
        s->given.tolerance > 0 || team_sum(s->runtime->team, s->given.monitor != NULL) > 0;
    int turn = watches;
    /* Two reports take turns, so that one can be read while the other is on its way. */
    TRY(cg_submit_start(s, 2, watches));
    for (int64_t done = 0;
         done < s->given.max_iterations && state->stop == CG_RUNNING && !s->finished;) {
        const int64_t interval =
            watches ? MAX(1, MIN(done / 16, LONGEST_INTERVAL)) : LONGEST_INTERVAL;
        const int64_t count = MIN(interval, s->given.max_iterations - done);
        done += count;
        const bool reports = watches || done == s->given.max_iterations;
        TRY(cg_submit_iterations(s, count, reports ? &s->reports[turn] : NULL));
        if (!reports)
            continue;
        turn = !turn;
        TRY(cg_read_report(s, &s->reports[turn], state));
    }
    return state->stop == CG_RUNNING ? cg_read_report(s, &s->reports[!turn], state) : ELSTAR_OK;
}

static elstar_status judge(const struct cg *s, const struct cg_state *state, double residual)
{
    const char *indefinite = state->stop == CG_INDEFINITE ? "operator" : "preconditioner";
    if (state->stop == CG_NOT_A_NUMBER)
        return FAIL(ELSTAR_ERROR_BREAKDOWN,
                    "conjugate gradients met a NaN or an infinity after %" PRId64
                    " iterations; check the coefficients, the data and the starting vector",
                    state->iterations);
    if (state->stop == CG_INDEFINITE || state->stop == CG_INDEFINITE_PRECONDITIONER)
        return FAIL(ELSTAR_ERROR_BREAKDOWN,
                    "conjugate gradients stopped after %" PRId64
                    " iterations, at a residual of %.3g: the "
                    "%s is not positive definite; check its signs and the boundary conditions",
                    state->iterations, residual, indefinite);
    if (state->stop == CG_RUNNING && s->given.tolerance > 0)
        return FAIL(ELSTAR_ERROR_CONVERGENCE,
                    "conjugate gradients did not converge in %" PRId64
                    " iterations: the residual is %.3g, "
                    "and the tolerance %.3g; allow more iterations or loosen the tolerance",
                    state->iterations, residual, s->given.tolerance);
    return ELSTAR_OK;
}

static elstar_status check_options(elstar_cg_options *given, const elstar_runtime *runtime)
{
    REQUIRE(!given->op != !given->apply, "conjugate gradients: give one of op and apply");
    REQUIRE(!given->op || given->op->runtime == runtime,
            "conjugate gradients: the operator and the vectors are of different runtimes");
    REQUIRE(given->jacobi + !!given->inverse_diagonal + !!given->precondition <= 1,
            "conjugate gradients: give at most one preconditioner");
    REQUIRE(!given->jacobi || given->op,
            "conjugate gradients: jacobi needs op; with a callback, give inverse_diagonal");
    REQUIRE(isfinite(given->tolerance), "conjugate gradients: the tolerance is %g",
            given->tolerance);
    REQUIRE(given->max_iterations >= 0, "conjugate gradients: max_iterations is negative");
    given->tolerance = given->tolerance != 0 ? given->tolerance : 1e-8;
    given->max_iterations = given->max_iterations ? given->max_iterations : 10000;
    return ELSTAR_OK;
}

static elstar_status solve(struct cg *s, elstar_vector *b, struct cg_state *state)
{
    TRY(elstar_vector_copy(b, s->r));
    TRY(elstar_vector_norm(s->r, ELSTAR_NORM_2, &s->norm_of_b));
    if (s->norm_of_b == 0) {
        s->norm_of_b = 1;
        state->stop = CG_CONVERGED;
        return elstar_vector_fill(s->x, 0);
    }
    /* Without a tolerance, it still stops before the residual underflows. */
    const double floor = s->r->layout->precision == ELSTAR_SINGLE ? 1e-25 : 1e-100;
    s->threshold_squared = pow(MAX(s->given.tolerance, floor) * s->norm_of_b, 2);
    TRY(cg_apply(s, s->x, s->q));
    TRY(elstar_vector_axpby(-1, s->q, 1, s->r));
    return iterate(s, state);
}

static elstar_status return_solution(struct cg *s, elstar_vector *x)
{
    SUBMISSION(submission, s->runtime);
    TRY(history_merge(&submission.history, &s->history));
    return vector_finish_writing(&submission, x, s->x);
}

elstar_status elstar_cg_solve(const elstar_cg_options *options, elstar_vector *b, elstar_vector *x,
                              elstar_cg_result *result)
{
    REQUIRE_GIVEN(options);
    REQUIRE_GIVEN(b);
    REQUIRE_GIVEN(x);
    REQUIRE(b != x, "conjugate gradients: b and x are the same vector");
    struct cg s __attribute__((cleanup(cg_clear))) = {.runtime = x->layout->runtime};
    struct cg_state state = {0};
    TRY(OPTIONS_READ(s.given, options));
    TRY(check_options(&s.given, s.runtime));
    TRY(cg_create_vectors(&s, x));
    const elstar_status status = solve(&s, b, &state);
    TRY(return_solution(&s, x));
    TRY(status);
    const elstar_cg_result ours = {.iterations = state.iterations,
                                   .residual = sqrt(state.residual_squared) / s.norm_of_b};
    if (result)
        TRY(INFO_WRITE(ours, result));
    return judge(&s, &state, ours.residual);
}
