/* The method of conjugate gradients.
 * <elstar.h> includes this header and states the rules that hold for it. */
#ifndef ELSTAR_H
#include <elstar.h>
#elif !defined(ELSTAR_CG_H)
#define ELSTAR_CG_H

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Conjugate gradients --------------------------------------------------------------------- */

typedef struct elstar_cg_options {
    size_t size;
    /** The symmetric, positive operator: one of these two and `map`. */
    elstar_operator *op;
    elstar_apply_callback apply;
    /** The preconditioner: at most one of these three and `preconditioner`. */
    bool jacobi;                     /**< the inverse of the diagonal of `op` or `map` */
    elstar_vector *inverse_diagonal; /**< the same, kept by the caller from solve to solve */
    elstar_apply_callback precondition;
    /** Called now and then, a few iterations behind the devices, with the relative residual. */
    void (*monitor)(void *data, int64_t iteration, double residual);
    void *data; /**< for the callbacks */
    /** The solve goes on at least until |b - A x| <= tolerance |b|, by the recurrence, and further
     * where small rows or rounding would leave a part of x wrong. The default is 1e-8. A negative
     * one runs exactly `max_iterations`, which is then no failure. */
    double tolerance;
    int64_t max_iterations; /**< 10000 by default */
    elstar_map *map, *preconditioner;
} elstar_cg_options;

typedef struct elstar_cg_result {
    size_t size;
    int64_t iterations;
    double residual; /**< relative to |b| */
} elstar_cg_result;

/** Solves A x = b, starting from the x given. `result`, which may be NULL, is also set when the
 * solver does not converge or breaks down. */
elstar_status elstar_cg_solve(const elstar_cg_options *options, elstar_vector *b, elstar_vector *x,
                              elstar_cg_result *result);

#ifdef __cplusplus
}
#endif

#endif
