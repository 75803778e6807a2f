/* Newton's method for nonlinear equations.
 * <elstar.h> includes this header and states the rules that hold for it. */
#ifndef ELSTAR_H
#include <elstar.h>
#elif !defined(ELSTAR_NEWTON_H)
#define ELSTAR_NEWTON_H

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Newton's method ------------------------------------------------------------------------- */

/** Constraints are the callbacks' business: a constrained row of the residual is u - g, and that
 * row of the Jacobian is the identity's. The callbacks get the caller's own vector as `u`, and must
 * not change it or `b`. */
typedef struct elstar_newton_options {
    size_t size;
    /** Sets r = F(u). Where that is not finite, or fails with ELSTAR_ERROR_QFUNCTION at once or in
     * a task, the method takes a shorter step. */
    elstar_status (*residual)(void *data, elstar_vector *u, elstar_vector *r);
    /** Solves J(u) step = b to a relative tolerance, from step = 0, and may set `*iterations`. The
     * latest call of `residual` had the same values in u. */
    elstar_status (*solve)(void *data, elstar_vector *u, elstar_vector *b, elstar_vector *step,
                           double tolerance, int64_t *iterations);
    void *data; /**< for the three callbacks */
    /** For the error in u, relative to its largest entry. The default is 1e-8, or 1e-5 in single
     * precision. */
    double tolerance;
    int max_iterations; /**< 100 by default */
    /** F is linear, so one step is solved to the full tolerance. Another follows only if the start
     * was far larger than the solution. */
    bool linear;
    /** Called at the start and after each step, with the two figures of elstar_newton_result. */
    void (*monitor)(void *data, int iteration, double residual, double step);
    /** Optional, for unknowns of different units, such as velocities and pressures: up to 32
     * vectors, each with 1 at the entries of one field and 0 elsewhere. Each field then meets the
     * tolerance relative to its own largest entry. */
    int field_count;
    elstar_vector *const *fields;
    /** Optional: a solution that is smaller than this counts as being of this size. */
    double scale;
} elstar_newton_options;

typedef struct elstar_newton_result {
    size_t size;
    int iterations;
    int64_t linear_iterations;
    double residual; /**< |F(u)|, relative to that at the start */
    double step;     /**< the largest entry of the last full step, relative to that of u */
} elstar_newton_result;

/** Solves F(u) = 0 with a line search, starting from the u given. After a failure, u is the last
 * iterate that was accepted. `result`, which may be NULL, is set then too. */
elstar_status elstar_newton_solve(const elstar_newton_options *options, elstar_vector *u,
                                  elstar_newton_result *result);

#ifdef __cplusplus
}
#endif

#endif
