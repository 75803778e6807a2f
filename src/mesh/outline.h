/* Finds the sides, edges and vertices of an oriented mesh that have given corners. */
#ifndef ELSTAR_MESH_OUTLINE_H
#define ELSTAR_MESH_OUTLINE_H

#include "base/table.h"
#include "mesh/mesh.h"

/* The corners of a point, a line or a face, going round it. One without corners is passed over. */
typedef struct outline {
    int count;
    mesh_index corners[MAX_SIDE_CORNERS];
} outline;

static inline int outline_dimension(const outline *self)
{
    return MIN(self->count, 3) - 1;
}

/* Fills sides[outline] with the side that it is, or -1. Between two cells that is the one that its
 * normal points out of, so that an interior surface keeps its orientation. */
elstar_status outlines_find_sides(const elstar_mesh *mesh, int64_t count, const outline *outlines,
                                  int64_t *sides);

/* For the outlines of lower dimensions than sides have, fills an empty table for the next call. */
elstar_status outlines_find_slots(const elstar_mesh *mesh, int64_t count, const outline *outlines,
                                  table *slots);

/* Adds the slot of each cell that has this edge or vertex to a group. */
elstar_status outline_add_slots(const outline *self, const table *slots, mesh_group *group);
bool outline_has_slots(const outline *self, const table *slots);

#endif
