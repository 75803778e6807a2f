/* Finds supports that contradict each other. */
#ifndef ELASTICITY_SUPPORTS_H
#define ELASTICITY_SUPPORTS_H

#include "elasticity/body.h"

/** Ends the program if the supports' displacements, `given`, take a node off rollers whose flag
 * came later. A form lets rollers yield to all other supports, whatever their order. */
void supports_require_agreement(const body *solid, elstar_vector *given);

#endif
