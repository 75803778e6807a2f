/* Bodies of the mesh that touch only at a vertex, or in 3-D along an edge. No flux passes there in
 * the equation, but some does in its discretisation, and it falls only with the logarithm of the
 * cells' size. */
#ifndef POISSON_HINGES_H
#define POISSON_HINGES_H

#include "poisson/dirichlet.h"
#include "poisson/survey.h"

/** Ends the program if a body has a supply and nothing but such a contact to fix its constant. Any
 * other contact that is free to carry a flux gets a message. */
void hinges_check(const model *discrete, const dirichlet *fixed);

#endif
