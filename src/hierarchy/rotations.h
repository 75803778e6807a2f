/* The rigid rotations of a vector's space, as modes for algebraic multigrid. */
#ifndef ELSTAR_HIERARCHY_ROTATIONS_H
#define ELSTAR_HIERARCHY_ROTATIONS_H

#include "solver/algebraic.h"
#include "space/space.h"

/* A space that is no vector's gets no modes. All ranks call it together, and the caller frees the
 * values. */
elstar_status space_rotations(const elstar_space *space, struct modes *modes);

#endif
