/* Refuses a mesh that cannot fit, before any time is spent on it. */
#ifndef ELSTAR_MESH_ROOM_H
#define ELSTAR_MESH_ROOM_H

#include "mesh/mesh.h"

/* Lower bounds for a mesh of many cells. They are reals, so that no request overflows. */
typedef struct mesh_needs {
    double nodes, entities;
    double bytes; /* at the peak of making it */
} mesh_needs;

/* For cells[family] on this rank, with the dimension, the axes and the order of `like`. */
mesh_needs mesh_estimate_needs(const mesh_sizes *like, const double cells[SHAPE_COUNT]);

/* Fails on all ranks unless each can take its `bytes`, and each host those of all its ranks. The
 * message continues a sentence whose subject is the mesh. */
elstar_status mesh_check_room(elstar_team *team, double bytes);

#endif
