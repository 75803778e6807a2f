/* The quadratures that the solvers use. */
#include "common/quadrature.h"

enum { MOST_EXACTNESS = 31 };

static int larger(int a, int b)
{
    return a > b ? a : b;
}

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

/* This is the default of forms, which the report and the estimate of memory need as numbers. On
 * tensor cells, prisms and pyramids of order g in d dimensions, the determinant has degree dg - 1,
 * and the flux of a linear function against a test function p + (d - 1)g - 1. On simplices both
 * have d - 1 less. q Gauss points are exact to degree 2q - 1. */
quadrature quadrature_default(int degree, const elstar_mesh_info *mesh)
{
    const int needed = larger(degree, mesh->order) + (mesh->dimension - 1) * mesh->order - 1;
    const int saved = mesh->shape_counts[ELSTAR_PRISM] + mesh->shape_counts[ELSTAR_PYRAMID] > 0
                          ? 0
                          : mesh->dimension - 1;
    return (quadrature){.points = smaller(larger(degree + 2, needed / 2 + 1), ELSTAR_MAX_POINTS),
                        .exactness = smaller(larger(2 * degree, mesh->affine ? 0 : needed - saved),
                                             MOST_EXACTNESS)};
}

quadrature quadrature_of_points(int points)
{
    return (quadrature){.points = points, .exactness = smaller(2 * points - 1, MOST_EXACTNESS)};
}
