/* A level of algebraic multigrid, on the host. */
#ifndef ELSTAR_SPARSE_LEVEL_H
#define ELSTAR_SPARSE_LEVEL_H

#include "sparse/spread.h"

/* A symmetric, positive matrix, with what coarsening must know of it. */
struct sparse_level {
    struct spread spread;
    struct sparse matrix; /* the own rows */
    /* The fields that cost almost no energy, as [row][component][mode]. The first `translations`
     * are constant in one component each. They are zero in constrained entries. */
    int mode_count, translations;
    double *modes;
    /* [row][component]: the diagonal as it would be if no terms cancelled. Energies below `noise`
     * times that are rounding. */
    double *sizes, noise;
};

void sparse_level_clear(struct sparse_level *level);
#define SCOPED_SPARSE_LEVEL __attribute__((cleanup(sparse_level_clear)))

/* A level without modes, which takes over a spread and a matrix. The entries have the relative
 * error `epsilon`, and the diagonal gains enough that the errors cannot make the matrix indefinite.
 */
elstar_status sparse_level_take(struct spread *spread, struct sparse *given, double epsilon,
                                struct sparse_level *level);

/* Fails for a diagonal that no positive matrix has. Factors and inverses would take such rows for
 * empty ones, and answer with zeros. */
elstar_status sparse_level_check(const struct sparse_level *level);

#endif
