/* Sparse factors of a matrix on one rank, from CHOLMOD and UMFPACK if the build has them. */
#ifndef ELSTAR_SPARSE_FACTOR_H
#define ELSTAR_SPARSE_FACTOR_H

#include "base/object.h"
#include "sparse/sparse.h"

bool factor_is_built(void);

/* Fails, with the remedy, in a build without them. So does each call below. */
elstar_status factor_require(void);

/* ---- Cholesky's ---- */

struct factor_cost {
    double entries, flops; /* of the factor, and of making it */
};

/* Estimates the cost as if each block were one entry. */
elstar_status factor_estimate(const struct sparse *pattern, struct factor_cost *cost);

/* A counted object. Where the matrix is singular, it gets a spring for each field whose energy is
 * below `noise` times the diagonal's. So the factor is definite, and exact on the matrix's range.
 */
struct factor;
elstar_status factor_create(const struct sparse *matrix, double noise, struct factor **factor);

/* Replaces a right-hand side by the solution. One thread at a time may use a factor. */
elstar_status factor_solve(struct factor *factor, double *values);

int64_t factor_bytes(const struct factor *factor);

/* ---- LU, with pivoting ---- */

/* A counted object, for a square matrix whose entries have the relative error `epsilon`. Pivots
 * that are only rounding are replaced, so the factor is regular, and exact on the matrix's range.
 * One that would take more than `most_flops`, or the host's memory, gives ELSTAR_ERROR_MEMORY. */
struct lu;
elstar_status lu_create(const struct sparse *matrix, double epsilon, double most_flops,
                        struct lu **lu);

/* Replaces a right-hand side by the solution. One thread at a time may use a factor. */
elstar_status lu_solve(struct lu *lu, double *values);

#endif
