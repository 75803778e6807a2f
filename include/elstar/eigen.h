/* The lowest eigenvalues of a symmetric pencil, and their vectors.
 * <elstar.h> includes this header and states the rules that hold for it. */
#ifndef ELSTAR_H
#include <elstar.h>
#elif !defined(ELSTAR_EIGEN_H)
#define ELSTAR_EIGEN_H

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Eigenvalues ----------------------------------------------------------------------------- */

typedef struct elstar_eigen_options {
    size_t size;
    /** K and M of K x = λ M x. On the free entries both must be symmetric, and M positive. K may be
     * singular or indefinite. */
    elstar_map *stiffness, *mass;
    /** Close to the inverse of K, or of K + σ M if K is singular, where σ is near the lowest
     * eigenvalue above 0. It may be an inner solve. The default is a diagonal. */
    elstar_map *preconditioner;
    /** 1 at free entries, and 0 at constrained ones. With NULL all are free, except the constrained
     * entries of a stiffness from elstar_map_from_operator(). */
    elstar_vector *free;
    int count; /**< of pairs; at most 1000 */
    /** For each |K x - λ M x| relative to |λ M x|, in a norm that the mass's diagonal weights. The
     * error in λ is about its square. The default is 1e-6, or 1e-3 in single precision. */
    double tolerance;
    int64_t max_iterations; /**< 2000 by default */
    /** Called at the start and after each iteration, with the number of pairs that have converged
     * and the largest relative residual. */
    void (*monitor)(void *data, int64_t iteration, int converged, double residual);
    void *data; /**< for the monitor */
} elstar_eigen_options;

typedef struct elstar_eigen_result {
    size_t size;
    int64_t iterations;
    double residual; /**< the largest; it exceeds the tolerance where rounding sets the limit */
    int count;       /**< of pairs, which is less than was asked if fewer entries are free */
} elstar_eigen_result;

/** Finds the `count` lowest eigenvalues by LOBPCG, in rising order and each as often as it occurs.
 * `vectors`, if not NULL, are `count` vectors that receive M-orthonormal eigenvectors. Where the
 * problem has fewer pairs, the other values are infinite and their vectors zero. `result`, which
 * may be NULL, is also set when the solver does not converge. */
elstar_status elstar_eigen_solve(const elstar_eigen_options *options, double *values,
                                 elstar_vector *const *vectors, elstar_eigen_result *result);

#ifdef __cplusplus
}
#endif

#endif
