/* Numbers a grid of nodes in every cell, so that neighbours agree on those that they share. */
#ifndef ELSTAR_MESH_NUMBERING_H
#define ELSTAR_MESH_NUMBERING_H

#include "mesh/topology.h"

enum { ENTITIES_PER_RUN = 1024 };

/* The nodes inside an entity are consecutive, in its own frame. */
typedef struct numbering {
    object counted;
    topology *topology;
    int degree, nodes_per_cell;
    int64_t node_count;
    /* An entity's first node is that of its run plus its own offset. */
    int64_t *run_starts; /* [entity / ENTITIES_PER_RUN] */
    uint32_t *in_run;    /* [entity] */
    struct {
        int slot;
        int offsets[ORIENTATION_COUNT]; /* from the entity's first node */
    } * places;                         /* [node of a cell] */
} numbering;

elstar_status numbering_create(topology *entities, int degree, numbering **result);

/* One that tells periodic images apart, as geometry must. */
elstar_status numbering_create_without_periodicity(const elstar_mesh *mesh, int degree,
                                                   numbering **result);

static inline int64_t numbering_node(const numbering *self, int64_t cell, int node)
{
    const topology *shared = self->topology;
    const int64_t place = cell * shared->slot_count + self->places[node].slot;
    const uint32_t entity = (uint32_t)shared->entities[place];
    return self->run_starts[entity / ENTITIES_PER_RUN] + self->in_run[entity] +
           self->places[node].offsets[shared->orientations[place]];
}

/* Fills nodes[cell][nodes_per_cell]. */
void numbering_list(const numbering *self, int64_t *nodes);

/* Fills coordinates[node][dimension], for nodes at the points of `rule`. */
elstar_status numbering_coordinates(const numbering *self, const elstar_mesh *mesh,
                                    elstar_rule rule, double *coordinates);

#endif
