/* One step of algebraic multigrid's set-up, by smoothed aggregation. All ranks call these together.
 */
#ifndef ELSTAR_SPARSE_COARSEN_H
#define ELSTAR_SPARSE_COARSEN_H

#include "sparse/level.h"

/* From the coarse level to the own rows of the fine one, and its transpose. */
struct prolongation {
    struct sparse up, down;
};

void prolongation_clear(struct prolongation *prolongation);

/* A small coarse level is all on the first rank. */
elstar_status sparse_level_coarsen(const struct sparse_level *fine, int64_t most_gathered,
                                   struct prolongation *prolongation, struct sparse_level *coarse);

/* Makes the same level on the first rank, without its modes. It may take the matrix from `fine`. */
elstar_status sparse_level_gather(struct sparse_level *fine, struct prolongation *prolongation,
                                  struct sparse_level *coarse);

#endif
