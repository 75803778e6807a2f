/* What the library itself asks of a region with one block. */
#ifndef ELSTAR_SPACE_REGION_H
#define ELSTAR_SPACE_REGION_H

#include "space/space.h"

/* The same elements, for another space on the same batches. It has the Gauss rule of these `points`
 * on tensor cells and of this `exactness` on others, unless that is 0 or no smaller than its own.
 */
elstar_status region_create_like(const elstar_region *like, elstar_space *space, int points,
                                 int exactness, elstar_region **region);

const element_set *region_elements(const elstar_region *region);
bool region_is_affine(const elstar_region *region);

/* As elstar_region_add_constants(), with a strided restriction of one node and its vector. */
elstar_status region_add_constants(elstar_region *region, elstar_operator *op,
                                   elstar_restriction *restriction, elstar_vector *vector);

#endif
