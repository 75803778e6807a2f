/* Polynomials on a line, a triangle or a tetrahedron. The first corner is at -1 in every direction,
 * and the edges from there have length 2. */
#ifndef ELSTAR_CELL_SIMPLEX_H
#define ELSTAR_CELL_SIMPLEX_H

#include "cell/cell.h"

/* Fills points[node][dimension], in the lattice's order, such that each edge has the points of
 * `rule`: ELSTAR_UNIFORM or ELSTAR_GAUSS_LOBATTO. */
elstar_status simplex_nodes(int dimension, elstar_rule rule, int degree, double *points);

/* Evaluates the Lagrange polynomials of those nodes at points[count][dimension]. Fills
 * values[point][node] and, unless it is NULL, gradients[direction][point][node]. */
elstar_status simplex_lagrange(int dimension, elstar_rule rule, int degree, int count,
                               const double *points, double *values, double *gradients);

/* Fills matrix[to][from], which takes values at equally spaced nodes to Bézier coefficients. */
elstar_status simplex_to_bezier(int dimension, int degree, double *matrix);

/* The same, from Bézier coefficients to those on the simplex with these corners, which are nodes of
 * the lattice of degree 2. */
elstar_status simplex_bezier_piece(int dimension, int degree, const int *corners, double *matrix);

/* Gauss-Jordan elimination on rows[count][2 count], which turns (A I) into (I A⁻¹). */
void invert_beside(int count, long double *rows);

#endif
