/* Carries groups, links and labels over to the pieces of cells. */
#ifndef ELSTAR_MESH_SPLIT_RELATIONS_H
#define ELSTAR_MESH_SPLIT_RELATIONS_H

#include "cell/split.h"
#include "mesh/mesh.h"

/* Gives `fine` the pieces of the groups, links and labels of `coarse`. `splits` is by family, and
 * all that `coarse` has make the same number of pieces. */
elstar_status split_relations(const elstar_mesh *coarse, const cell_split *splits,
                              elstar_mesh *fine);

#endif
