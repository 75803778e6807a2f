/* Follows a neo-Hookean body's stable equilibria as the loads grow. */
#ifndef ELASTICITY_PATH_H
#define ELASTICITY_PATH_H

#include "elasticity/body.h"

/** Sets u to the displacement under the whole load, and returns the number of load steps. It ends
 * the program, with the cause, if the path ends before that. */
int path_follow(const body *solid, elstar_vector *u);

#endif
