/* Linear maps of a host's sparse matrix: its product, and its inverse by a factor. */
#ifndef ELSTAR_SOLVER_SPARSE_MAPS_H
#define ELSTAR_SOLVER_SPARSE_MAPS_H

#include "solver/map.h"
#include "sparse/level.h"
#include "sparse/places.h"

/* All ranks call these together. They add the memory that the map takes to `*bytes`. */
elstar_status map_from_sparse(const struct sparse *matrix, const struct row_places *places,
                              int64_t *bytes, elstar_map **map);

/* For a level that is all on the first rank, in a layout of row_places_create(). */
elstar_status map_from_sparse_factor(const struct sparse_level *level, elstar_layout *layout,
                                     int64_t *bytes, elstar_map **map);

/* The same with an LU factor. The other arguments are those of lu_create(). */
elstar_status map_from_sparse_lu(const struct sparse *matrix, double epsilon, double most_flops,
                                 elstar_layout *layout, elstar_map **map);

#endif
