/* The constraints of the displacement, and the values that they give it. */
#ifndef ELASTICITY_SUPPORTS_H
#define ELASTICITY_SUPPORTS_H

#include "common/terms.h"

void supports_constrain(const conditions *supports, elstar_space *space);

/** For a space that has its constraints: a vector of the given displacements, and zero elsewhere.
 * A translation strains nothing, but would cost the strain its digits. So unless `translation` is
 * NULL, what the displacements have in common along each axis is moved there. */
elstar_vector *supports_values(const conditions *supports, const elstar_space *space,
                               double *translation);

#endif
