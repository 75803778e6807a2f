/* A sparse matrix on the devices, between the vectors of two layouts. It has a tile for each pair
 * of a batch of y and a batch of x that it couples. A rank has its own part of the sum, and the
 * exchange of y's shared nodes adds the parts. */
#ifndef ELSTAR_SPARSE_TILES_H
#define ELSTAR_SPARSE_TILES_H

#include "sparse/places.h"

/* A counted object, which copies the matrix's first `row_count` rows. */
struct tiles;
elstar_status tiles_create(const struct sparse *matrix, int32_t row_count,
                           const struct row_places *of_y, const struct row_places *of_x,
                           struct tiles **tiles);

/* y = A x, or y += A x. */
elstar_status tiles_apply(const struct tiles *tiles, elstar_vector *x, bool add, elstar_vector *y);

/* The memory that the tiles take on the devices. */
int64_t tiles_bytes(const struct tiles *tiles);

#endif
