/* Lagrange polynomials in one variable. */
#ifndef ELSTAR_BASE_LAGRANGE_H
#define ELSTAR_BASE_LAGRANGE_H

/* Fills values[point][node] and, unless it is NULL, derivatives[point][node]. A point that equals
 * a node gives exactly 0 and 1. */
void lagrange_evaluate(int node_count, const double *nodes, int point_count, const double *points,
                       double *values, double *derivatives);

#endif
