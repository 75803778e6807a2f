/* What the library itself asks of a region with one block. */
#ifndef ELSTAR_SPACE_REGION_H
#define ELSTAR_SPACE_REGION_H

#include "space/origin.h"

elstar_status region_create_on(elstar_space *space, element_set *elements, struct point_rule rule,
                               elstar_region **region);

/* For elements of a region with these options. */
elstar_status region_create_block(elstar_space *space, element_set *elements,
                                  const elstar_region_options *given, elstar_region **block);

/* The shape on which the elements' points lie. */
static inline const cell_shape *elements_integrated_shape(const element_set *elements)
{
    return elements->seen_from ? elements->shape->sides[elements->seen_from - 1].shape
                               : elements->shape;
}

struct point_rule region_rule(const elstar_region *region);

/* The region keeps it. */
elstar_status region_basis(elstar_region *region, elstar_rule node_rule, int degree,
                           elstar_basis **basis);

/* Adds an input that has its mode, restriction and vector, with a basis of this rule and degree. */
elstar_status region_add_data(elstar_region *region, elstar_operator *op, elstar_field field,
                              elstar_rule node_rule, int degree);

#endif
