/* Finds the vertices, edges and faces that cells share, from their corner nodes. */
#ifndef ELSTAR_MESH_ENTITIES_H
#define ELSTAR_MESH_ENTITIES_H

#include "mesh/topology.h"

/* Makes the entities, orientations and kinds of a topology that has its mesh and its sizes. */
elstar_status entities_find(topology *self, mesh_culprit *culprit);

#endif
