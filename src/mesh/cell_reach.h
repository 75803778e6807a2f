/* Whether a cell comes close to a point, or to an edge of another cell. */
#ifndef ELSTAR_MESH_CELL_REACH_H
#define ELSTAR_MESH_CELL_REACH_H

#include "mesh/cell_map.h"

/* Whether the cell comes within `reach` of a point. If so, `*depth` gets the least barycentric
 * coordinate there, which is 0 on a side. */
bool cell_map_reaches(const cell_map *self, vec3 point, double reach, double *depth);

/* The same for any point of the edge in a slot of another cell, which `*place` gets. */
bool cell_map_reaches_edge(const cell_map *self, const cell_map *other, int slot, double reach,
                           vec3 *place, double *depth);

#endif
