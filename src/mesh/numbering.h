/* Numbers a lattice of nodes in every cell, so that neighbours agree on those that they share. */
#ifndef ELSTAR_MESH_NUMBERING_H
#define ELSTAR_MESH_NUMBERING_H

#include "cell/interpolation.h"
#include "mesh/topology.h"

enum { ENTITIES_PER_RUN = 1024 };

typedef struct node_place {
    int16_t slot;
    int16_t offsets[ORIENTATION_COUNT]; /* from the entity's first node */
} node_place;

/* The nodes inside an entity are consecutive, in its own frame. */
typedef struct numbering {
    object counted;
    topology *topology;
    int degree;
    int nodes_per_cell;           /* the most that any has */
    int node_counts[SHAPE_COUNT]; /* of a cell */
    int64_t node_count;
    int64_t stored_count; /* with those that only ghosts have, which come last */
    /* An entity's first node is that of its run plus its own offset. */
    int64_t *run_starts;             /* [entity / ENTITIES_PER_RUN] */
    uint32_t *in_run;                /* [entity] */
    node_place *places[SHAPE_COUNT]; /* [node of a cell] */
} numbering;

elstar_status numbering_create(topology *entities, int degree, numbering **result);

/* One that tells periodic images apart, as geometry must. */
elstar_status numbering_create_without_periodicity(const elstar_mesh *mesh, int degree,
                                                   numbering **result);

static inline int64_t numbering_first_node(const numbering *self, mesh_index entity)
{
    return self->run_starts[(uint32_t)entity / ENTITIES_PER_RUN] + self->in_run[entity];
}

static inline int64_t numbering_node_at(const numbering *self, int64_t cell, const node_place *own)
{
    const topology *shared = self->topology;
    const int64_t place = cell * shared->slot_count + own->slot;
    return numbering_first_node(self, shared->entities[place]) +
           own->offsets[shared->orientations[place]];
}

static inline int64_t numbering_node(const numbering *self, int64_t cell, int node)
{
    return numbering_node_at(self, cell,
                             &self->places[mesh_family(self->topology->mesh, cell)][node]);
}

/* Whether the cell is the last to have the node, by topology_find_last_cells(). */
static inline bool numbering_is_last(const numbering *self, const mesh_index *last_cells,
                                     int64_t cell, const node_place *own)
{
    return last_cells[self->topology->entities[cell * self->topology->slot_count + own->slot]] ==
           cell + 1;
}

/* Fills nodes[] with a cell's own. */
void numbering_list_cell(const numbering *self, int64_t cell, int64_t *nodes);

/* Fills nodes[nodes_per_cell]. A cell that has fewer repeats its first. */
void numbering_list_padded(const numbering *self, int64_t cell, int64_t *nodes);

/* The same for all cells, as nodes[cell][nodes_per_cell]. */
void numbering_list(const numbering *self, int64_t *nodes);

/* Makes `global_nodes` for elstar_layout_options, or NULL for a whole mesh. The caller frees it. */
elstar_status numbering_global_nodes(const numbering *self, int64_t **global_nodes);

/* The nodes of each side of each shape of a mesh, in the lattice of one degree. */
typedef struct side_lattices {
    int *nodes[SHAPE_COUNT][MAX_SIDES];
} side_lattices;

void side_lattices_clear(side_lattices *self);
#define SCOPED_SIDE_LATTICES __attribute__((cleanup(side_lattices_clear)))

/* Each is in a frame that gives the outward normal. */
elstar_status side_lattices_fill(side_lattices *self, const elstar_mesh *mesh, int degree);

#endif
