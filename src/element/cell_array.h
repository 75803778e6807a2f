/* The arrays that the geometry and split-form calls take: [cell][component][node]. */
#ifndef ELSTAR_ELEMENT_CELL_ARRAY_H
#define ELSTAR_ELEMENT_CELL_ARRAY_H

#include "codelets/geometry/cell_node.h"
#include "linalg/vector.h"

/* What the arrays of one call have in common. */
struct tensor_cells {
    const char *user; /* for messages */
    elstar_partition *partition;
    elstar_precision precision;
    int dimension, n;
};

struct cell_array {
    const char *name; /* for messages */
    int components;
    bool on_sides;            /* its nodes are those of a side */
    elstar_layout *converted; /* made on first use, and released by the array's owner */
};

struct cell_extents tensor_cells_shape(const struct tensor_cells *cells, int batch);

/* Checks the vector, and gives the layout in which kernels use it: its own if that is an element
 * array of this shape, or else `converted`. An array that threads share needs a submission. */
elstar_status cell_array_layout(const struct tensor_cells *cells, struct cell_array *array,
                                const elstar_vector *vector, elstar_layout **layout);

/* The n Gauss-Lobatto nodes' derivative matrix D[i][m], and their weights. */
elstar_status lobatto_derivatives(int n, double *matrix, double *weights);

#endif
