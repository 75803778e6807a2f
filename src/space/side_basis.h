/* A cell's basis at the points of one of its sides, which gives a side the cell's whole gradient.
 */
#ifndef ELSTAR_SPACE_SIDE_BASIS_H
#define ELSTAR_SPACE_SIDE_BASIS_H

#include "cell/basis.h"

/* `points` are on the side's own shape, and the basis has their weights. */
elstar_status side_basis_create(elstar_runtime *runtime, const cell_shape *cell, int side,
                                const cell_points *points, elstar_rule node_rule, int degree,
                                elstar_basis **basis);

/* On the reference cell: the side's outward normal, times its measure for a weight of 1. */
void side_reference_area(const cell_shape *cell, int side, double area[3]);

#endif
