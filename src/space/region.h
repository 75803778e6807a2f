/* What the library itself asks of a region with one block. */
#ifndef ELSTAR_SPACE_REGION_H
#define ELSTAR_SPACE_REGION_H

#include "space/origin.h"

elstar_status region_create_on(elstar_space *space, element_set *elements, struct point_rule rule,
                               elstar_region **region);

/* Adds an input that has its mode, restriction and vector, with a basis of this rule and degree. */
elstar_status region_add_data(elstar_region *region, elstar_operator *op, elstar_field field,
                              elstar_rule node_rule, int degree);

#endif
