/* What the kinks between the facets of a mesh tell about the smooth shape that they stand for. */
#ifndef ELSTAR_MESH_FACETS_H
#define ELSTAR_MESH_FACETS_H

#include "mesh/mesh.h"

/* Facets that meet at a larger angle, 40 degrees, have an edge of the shape between them. */
#define SMOOTH_ANGLE 0.698

/* Raises slacks[cell] to how far the smooth shape may lie from the cell's sides on the boundary
 * and, on a surface or a curve, from the cell itself. Flat shapes need none. */
elstar_status mesh_find_slacks(const elstar_mesh *mesh, double *slacks);

#endif
