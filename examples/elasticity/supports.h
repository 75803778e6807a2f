/* Constrains the displacements, and checks that no rigid motion is left. */
#ifndef ELASTICITY_SUPPORTS_H
#define ELASTICITY_SUPPORTS_H

#include "elasticity/problem.h"

/** Returns a vector of the given displacements, which is zero elsewhere. */
elstar_vector *supports_apply(const problem *posed, elstar_space *space, const elstar_mesh *mesh);

#endif
