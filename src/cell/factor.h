/* The functions of one factor of a shape, which is a simplex or a whole pyramid. */
#ifndef ELSTAR_CELL_FACTOR_H
#define ELSTAR_CELL_FACTOR_H

#include "cell/pyramid.h"
#include "cell/simplex.h"

static inline int factor_node_count(const cell_shape *shape, int f, int degree)
{
    return shape->kind == CELL_PYRAMID ? cell_node_count(shape, degree)
                                       : simplex_node_count(shape->factors[f], degree);
}

static inline elstar_status factor_nodes(const cell_shape *shape, int f, elstar_rule rule,
                                         int degree, double *points)
{
    return shape->kind == CELL_PYRAMID ? pyramid_nodes(rule, degree, points)
                                       : simplex_nodes(shape->factors[f], rule, degree, points);
}

static inline elstar_status factor_lagrange(const cell_shape *shape, int f, elstar_rule rule,
                                            int degree, int count, const double *points,
                                            double *values, double *gradients)
{
    return shape->kind == CELL_PYRAMID
               ? pyramid_lagrange(rule, degree, count, points, values, gradients)
               : simplex_lagrange(shape->factors[f], rule, degree, count, points, values,
                                  gradients);
}

static inline elstar_status factor_to_bezier(const cell_shape *shape, int f, int degree,
                                             double *matrix)
{
    return shape->kind == CELL_PYRAMID ? pyramid_to_bezier(degree, matrix)
                                       : simplex_to_bezier(shape->factors[f], degree, matrix);
}

#endif
