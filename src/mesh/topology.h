/* The vertices, edges and faces that cells share, and how each cell sees them. */
#ifndef ELSTAR_MESH_TOPOLOGY_H
#define ELSTAR_MESH_TOPOLOGY_H

#include "mesh/mesh.h"

/* Entities of all dimensions are numbered together, in the order in which cells first touch them.
 */
typedef struct topology {
    object counted;
    const elstar_mesh *mesh;          /* which must outlive it */
    int slot_count;                   /* the most that any cell has */
    int64_t cell_count, entity_count; /* with the ghosts */
    mesh_index *entities;             /* [cell][slot] */
    uint8_t *orientations;            /* [cell][slot]: from the cell's frame to the entity's own */
    uint8_t *kinds;                   /* [entity]: a cell_kind */
    int64_t boundary_count;
    int64_t *boundary; /* side codes, ascending */
} topology;

/* The place of a side in `entities` and `orientations`. */
static inline int64_t topology_side_place(const topology *self, int64_t side)
{
    return side_cell(side) * self->slot_count + mesh_side(self->mesh, side)->slot;
}

static inline mesh_index topology_side_entity(const topology *self, int64_t side)
{
    return self->entities[topology_side_place(self, side)];
}

static inline mesh_index topology_vertex(const topology *self, int64_t cell, int corner)
{
    return self
        ->entities[cell * self->slot_count + mesh_shape(self->mesh, cell)->corner_slots[corner]];
}

/* Whether the side is in `boundary`. */
bool topology_is_boundary(const topology *self, int64_t side);

/* One that has its mesh and its sizes, and no entities yet. */
elstar_status topology_allocate(const elstar_mesh *mesh, topology **result);

/* The topology that the corner nodes give, in which periodic sides are still boundaries. */
elstar_status topology_create(const elstar_mesh *mesh, topology **result, mesh_culprit *culprit);

/* The same for a finished mesh, as a new reference. */
elstar_status topology_without_periodicity(const elstar_mesh *mesh, topology **result);

/* A topology in which two places of `whole` have one entity only if they had, and have the same
 * keys[place / places_per_key]. Without keys no two have. It has no list of the boundary. */
elstar_status topology_cut(const topology *whole, const mesh_index *keys, int places_per_key,
                           topology **result);

/* For each cell, its piece among those that share no vertex, which are numbered in the order of
 * their first cells. The caller frees `*parts`. */
elstar_status topology_find_parts(const topology *self, mesh_index **parts);

/* The same for the pieces that share no side. Unless `periodic`, linked sides do not count. */
elstar_status topology_find_bodies(const topology *self, bool periodic, mesh_index **bodies);

/* For each entity, the last of the first `cell_count` cells to have it, plus 1. Of several cells
 * that work out a value side by side, that is the one to store it. The caller frees `*cells`. */
elstar_status topology_find_last_cells(const topology *self, int64_t cell_count,
                                       mesh_index **cells);

/* Makes the linked sides one, with their edges and vertices. Corners alone cannot do that: in a
 * periodic mesh one or two cells wide, different edges have the same ends. */
elstar_status topology_glue(topology *self, int64_t link_count, const mesh_link *links,
                            mesh_culprit *culprit);

/* Links the boundary sides whose corners are pairs[pair][2] of nodes, before gluing. */
elstar_status periodic_find_links(elstar_mesh *mesh, int64_t pair_count, const int64_t *pairs,
                                  mesh_culprit *culprit);

/* Refuses a pair of vertices that gluing has left apart. */
elstar_status periodic_check_pairs(const elstar_mesh *mesh, int64_t pair_count,
                                   const int64_t *pairs, mesh_culprit *culprit);

#endif
