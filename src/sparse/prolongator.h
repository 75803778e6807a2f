/* The prolongator of smoothed aggregation. */
#ifndef ELSTAR_SPARSE_PROLONGATOR_H
#define ELSTAR_SPARSE_PROLONGATOR_H

#include "sparse/level.h"

/* Makes P's own rows, and the coarse level's spread and modes. All ranks call it together. */
elstar_status prolongator_create(const struct sparse_level *fine, int64_t most_gathered,
                                 struct sparse *up, struct sparse_level *coarse);

#endif
