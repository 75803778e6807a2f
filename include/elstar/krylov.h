/* Krylov methods for operators that are not symmetric, or not positive.
 * <elstar.h> includes this header and states the rules that hold for it. */
#ifndef ELSTAR_H
#include <elstar.h>
#elif !defined(ELSTAR_KRYLOV_H)
#define ELSTAR_KRYLOV_H

#ifdef __cplusplus
extern "C" {
#endif

/* ---- GMRES and MINRES ------------------------------------------------------------------------ */

typedef struct elstar_krylov_options {
    size_t size;
    /** The operator: one of these two. */
    elstar_operator *op;
    elstar_map *map;
    /** The preconditioner: at most one of these two. */
    elstar_map *preconditioner;
    bool jacobi; /**< the inverse of the operator's diagonal, which must have no zeros */
    /** The iterations after which GMRES starts anew; 30 by default. It keeps a vector for each that
     * it has taken, or two with a preconditioner that is no diagonal. MINRES does not read it. */
    int restart;
    /** The solve goes on at least until |b - A x| <= tolerance |b|, by the recurrence, and further
     * where small rows or rounding would leave a part of x wrong. The default is 1e-8. A negative
     * one runs exactly `max_iterations`, which is then no failure. */
    double tolerance;
    int64_t max_iterations; /**< 10000 by default */
    /** Called at the start and after each iteration, with the relative residual. */
    void (*monitor)(void *data, int64_t iteration, double residual);
    void *data; /**< for the monitor */
} elstar_krylov_options;

typedef struct elstar_krylov_result {
    size_t size;
    int64_t iterations;
    double residual; /**< relative to |b| */
} elstar_krylov_result;

/** Solves A x = b by flexible GMRES, starting from the x given. The preconditioner acts from the
 * right, and need be neither linear nor the same each time. `result`, which may be NULL, is also
 * set when the solver does not converge or breaks down. */
elstar_status elstar_gmres_solve(const elstar_krylov_options *options, elstar_vector *b,
                                 elstar_vector *x, elstar_krylov_result *result);

/** The same by MINRES, for a symmetric operator that may be indefinite. The preconditioner must be
 * symmetric and positive. Its memory and its work do not grow from iteration to iteration. */
elstar_status elstar_minres_solve(const elstar_krylov_options *options, elstar_vector *b,
                                  elstar_vector *x, elstar_krylov_result *result);

#ifdef __cplusplus
}
#endif

#endif
