/* The bases of the reference cells. */
#ifndef ELSTAR_CELL_BASIS_H
#define ELSTAR_CELL_BASIS_H

#include "cell/cell.h"
#include "cell/quadrature.h"

/* The points of a cell: the products of a set in each factor, the first running fastest. */
typedef struct cell_points {
    const cell_shape *shape;
    elstar_rule rule; /* along a line */
    int count;
    point_set factors[3];
} cell_points;

void cell_points_clear(cell_points *self);

/* Exact to this degree in each factor. */
elstar_status cell_points_of_exactness(const cell_shape *shape, int exactness, cell_points *self);

/* With `width` points along an edge. Other cells than tensor ones have no ELSTAR_GAUSS. The other
 * rules give the nodes of a space. On a line, Gauss-Lobatto points have their own weights. All
 * other weights integrate only linear functions. */
elstar_status cell_points_of_rule(const cell_shape *shape, elstar_rule rule, int width,
                                  cell_points *self);

/* The Lagrange polynomials on the nodes of this rule and degree, at those points. */
elstar_status cell_basis_create(elstar_runtime *runtime, const cell_points *points,
                                elstar_rule node_rule, int degree, elstar_basis **basis);

#endif
