/* Newton's method, for solvers that use it many times with the same vectors. */
#ifndef ELSTAR_SOLVER_NEWTON_H
#define ELSTAR_SOLVER_NEWTON_H

#include "solver/gauge.h"

struct newton {
    elstar_newton_options given; /* with the defaults */
    struct gauge gauge;
    /* It solves a stage of a time step. The line search then gives up early, since a shorter time
     * step is cheaper, and a linear solve does not evaluate its final residual. */
    bool is_stage;
    elstar_vector *u; /* the caller's, which the callbacks get; no reference */
    elstar_vector *r;
    elstar_vector *iterate, *step; /* u is the iterate less a part of the step */
    elstar_vector *b, *correction; /* of other solves than the step's */
    elstar_newton_result result;
};

/* Checks `given`, and makes the vectors. Messages begin with the name. */
elstar_status newton_prepare(struct newton *n, const char *name, elstar_layout *layout);
void newton_clear(struct newton *n);

/* Solves for u, and sets the result anew. */
elstar_status newton_run(struct newton *n);

/* The callbacks, at u. Their status is the same on all ranks. */
elstar_status newton_residual(struct newton *n, elstar_vector *r);
elstar_status newton_solve_roughly(struct newton *n, elstar_vector *b, elstar_vector *x);

/* Sets the gauge's noise to what rounding errors in u make of a step, and r to F(u). */
elstar_status newton_measure_noise(struct newton *n);

/* Whether other values of u might not have failed in this way. */
static inline bool newton_failure_is_numerical(elstar_status status)
{
    return status == ELSTAR_ERROR_QFUNCTION || status == ELSTAR_ERROR_CONVERGENCE ||
           status == ELSTAR_ERROR_BREAKDOWN;
}

#endif
