/* Quadratures on simplices and pyramids, with positive weights and inner points. */
#ifndef ELSTAR_CELL_QUADRATURE_H
#define ELSTAR_CELL_QUADRATURE_H

#include "base/memory.h"

/* At most 16^3 points, which is what a dense basis may have. */
enum { MAX_EXACTNESS = 31 };

static inline double simplex_measure(int dimension)
{
    return dimension == 3 ? 4.0 / 3 : 2;
}

/* All zeros is empty. */
typedef struct point_set {
    int count;
    double *points; /* [point][dimension] */
    double *weights;
} point_set;

void point_set_clear(point_set *self);
elstar_status point_set_allocate(point_set *self, int dimension, int count);

/* The smallest rule at hand that is exact for polynomials of this total degree. */
elstar_status simplex_quadrature(int dimension, int exactness, point_set *rule);

#define PYRAMID_MEASURE (8.0 / 3)

/* Exact for polynomials of this degree in each of the collapsed coordinates of pyramid.h. So it is
 * for the product of two functions of a pyramid, or their gradients, whose degrees sum to that. */
elstar_status pyramid_quadrature(int exactness, point_set *rule);

/* The points whose barycentric coordinates are the permutations of those in `pattern`. */
typedef struct orbit {
    int dimension, exactness; /* of its rule */
    const char *pattern;      /* for each coordinate, its place in `values` */
    double weight;            /* of all its points, in a cell of measure 1 */
    double values[3];
} orbit;

/* By ascending exactness in each dimension, up to one of dimension 0. */
extern const orbit symmetric_orbits[];

#endif
