/* Low-order refinement: a matrix of degree 1 on the mesh of a space's nodes. */
#ifndef ELSTAR_HIERARCHY_REFINED_H
#define ELSTAR_HIERARCHY_REFINED_H

#include "hierarchy/cells.h"
#include "solver/multigrid.h"

/* Appends its level, and those below, to a multigrid that has the operator's. It is for scalars on
 * tensor cells. All ranks call it together. */
elstar_status refined_add_levels(elstar_multigrid *multigrid, elstar_operator *op,
                                 const elstar_space *space, const struct cell_survey *survey,
                                 bool direct);

#endif
