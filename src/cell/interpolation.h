/* Linear maps between the nodes of a cell, applied one factor at a time. */
#ifndef ELSTAR_CELL_INTERPOLATION_H
#define ELSTAR_CELL_INTERPOLATION_H

#include "base/object.h"
#include "cell/cell.h"

/* The rows of each matrix sum to 1. */
typedef struct interpolation {
    object counted;
    int factor_count;
    struct factor_matrix {
        int from, to;
        double *weights; /* [to][from] */
    } factors[3];
} interpolation;

/* From the nodes of one rule and degree to those of another. */
elstar_status interpolation_between_nodes(const cell_shape *shape, elstar_rule from_rule,
                                          int from_degree, elstar_rule to_rule, int to_degree,
                                          interpolation **result);

/* From equally spaced nodes to Bézier coefficients. */
elstar_status interpolation_to_bezier(const cell_shape *shape, int degree, interpolation **result);

/* From equally spaced nodes, or Bézier coefficients, to those of a child of cell_halves(). A
 * pyramid has only the former, since its tetrahedra do not hold its functions. */
elstar_status interpolation_to_child(const cell_shape *shape, int degree, int child, bool bezier,
                                     interpolation **result);

/* Maps values[node][component], and returns the result, which is in `values` or `scratch`. Both
 * have room for the larger lattice, and both are overwritten. Constants, and nodes that the two
 * sets have in common, are kept to the bit. */
double *interpolation_apply(const interpolation *self, int components, double *values,
                            double *scratch);

#endif
