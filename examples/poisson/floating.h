/* The parts of a mesh on which nothing fixes the solution's constant: no Dirichlet value, no
 * reaction and no Robin term. There the supplies must balance, and the solution has zero mean. */
#ifndef POISSON_FLOATING_H
#define POISSON_FLOATING_H

#include "poisson/load.h"

typedef struct floating floating;

/** NULL if no part floats. Ends the program if the supplies of one that does are out of balance by
 * more than quadrature and geometry explain. */
floating *floating_find(const model *discrete, const load *given);

/** These do nothing with NULL. The first takes what imbalance is left out of the load, as a uniform
 * source would, and the second takes the mean out of a solution. */
void floating_balance(const floating *parts, elstar_vector *b);
void floating_center(const floating *parts, elstar_vector *u);
void floating_destroy(floating *parts);

#endif
