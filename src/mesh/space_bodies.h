/* The bodies of a mesh: sets of cells that are joined by whole sides, and so can only move together
 * without strain. Periodic sides do not join them, since a body may move unlike its image. */
#ifndef ELSTAR_MESH_SPACE_BODIES_H
#define ELSTAR_MESH_SPACE_BODIES_H

#include "mesh/mesh.h"

/* Gives each cell and ghost the number of its body among those of all ranks, which call it
 * together. The caller frees `*bodies`. */
elstar_status bodies_find(const elstar_mesh *mesh, int64_t **bodies, int64_t *body_count);

#endif
