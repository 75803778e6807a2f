/* The quadratures that the solvers use. */
#ifndef EXAMPLES_QUADRATURE_H
#define EXAMPLES_QUADRATURE_H

#include <elstar.h>

typedef struct quadrature {
    int points;    /**< per direction, on tensor elements */
    int exactness; /**< on the others */
} quadrature;

/** One that makes the measure, the masses of affine cells and linear solutions exact. */
quadrature quadrature_default(int degree, const elstar_mesh_info *mesh);

/** As exact on every shape as so many Gauss points are. */
quadrature quadrature_of_points(int points);

#endif
