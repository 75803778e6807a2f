/* What an operator remembers of the fields that regions have made, so that multigrid can make them
 * again at other degrees. */
#ifndef ELSTAR_SPACE_ORIGIN_H
#define ELSTAR_SPACE_ORIGIN_H

#include "operator/operator.h"
#include "space/space.h"

/* A region's points, as in its options. One of the two numbers is 0. */
struct point_rule {
    elstar_rule quadrature;
    int points, exactness;
};

/* It keeps neither the region nor a space, which the caller may destroy to free the mesh. */
struct origin {
    bool is_output;
    int64_t index; /* among the inputs or the outputs */
    element_set *elements;
    struct point_rule rule;
    bool is_affine;
    elstar_quantity quantity;
    /* Of the basis of a space's field. Constants on the elements have the degree 0. */
    elstar_rule node_rule;
    int degree;
};

/* A passive field of a space, or constants. */
static inline bool origin_has_data(const struct origin *origin, const elstar_field *field)
{
    return origin->quantity <= ELSTAR_SPACE_GRADIENT && field->vector;
}

/* Adds the field to the operator, which keeps the origin's elements. It sets the index. */
elstar_status origin_add_field(elstar_operator *op, const elstar_field *field,
                               struct origin origin);

/* NULL for a field that no region has made. */
const struct origin *origin_of(const elstar_operator *op, bool is_output, int64_t index);

#endif
