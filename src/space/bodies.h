/* The bodies of a mesh: sets of cells that are joined by whole sides, and so can only move together
 * without strain. */
#ifndef ELSTAR_SPACE_BODIES_H
#define ELSTAR_SPACE_BODIES_H

#include "mesh/mesh.h"

/* Gives each cell and ghost the number of its body among those of all ranks, which call it
 * together. For motions, `periodic` sides must not join bodies, since one may move unlike its
 * image. The caller frees `*bodies`. */
elstar_status bodies_find(const elstar_mesh *mesh, bool periodic, int64_t **bodies,
                          int64_t *body_count);

#endif
