/* The functions of a pyramid: Bergot's rational space.
 *
 * With x, y and z from 0 to 1, the collapsed coordinates are u = x / w, v = y / w and z, where
 * w = 1 - z. The space of degree p has w^k times the polynomials of degree k in u and in v, for all
 * k up to p. That includes the polynomials of degree p. On the base it is the space of a
 * quadrilateral, and on each other side that of a triangle. */
#ifndef ELSTAR_CELL_PYRAMID_H
#define ELSTAR_CELL_PYRAMID_H

#include "cell/cell.h"

/* Those of degree 10. */
enum { MAX_PYRAMID_NODES = 506 };

/* From x, y and z. At the apex, where gradients have no limit, it comes down the axis. Near there,
 * u and v of a point outside are kept within bounds. */
void pyramid_collapse(const double unit[3], double collapsed[3]);

/* As the calls of simplex.h. Points are from -1 to 1. */
elstar_status pyramid_nodes(elstar_rule rule, int degree, double *points);
elstar_status pyramid_lagrange(elstar_rule rule, int degree, int count, const double *points,
                               double *values, double *gradients);
elstar_status pyramid_to_bezier(int degree, double *matrix);

/* Fills table[derivative][node] with the values of a basis that is cheap at any one point, and
 * then with its derivatives along x, y and z. */
void pyramid_layered_basis(int degree, const double collapsed[3], long double *table);

/* Fills matrix[to][from], which takes values at equally spaced nodes to coefficients of that. */
elstar_status pyramid_to_layered(int degree, double *matrix);

/* The derivatives along x, y and z are polynomials of the same degree in the collapsed coordinates.
 * This fills matrix[direction][point][node], which takes values at equally spaced nodes to them at
 * the equally spaced nodes of that cube. */
elstar_status pyramid_to_cube_of_gradients(int degree, double *matrix);

#endif
