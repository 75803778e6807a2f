/* Carries groups, links and labels over to the pieces of cells. */
#ifndef ELSTAR_MESH_SPLIT_RELATIONS_H
#define ELSTAR_MESH_SPLIT_RELATIONS_H

#include "cell/split.h"
#include "mesh/mesh.h"

/* How the cells of a mesh are cut. */
typedef struct mesh_split {
    const elstar_mesh *coarse;
    cell_split of_shapes[SHAPE_COUNT];
    int most_pieces;
    int64_t *first_pieces; /* [cell], and their total; NULL if all cells have the most */
} mesh_split;

/* For one that has its mesh, and the splits of the shapes in that. */
elstar_status mesh_split_count(mesh_split *self);
void mesh_split_clear(mesh_split *self);
#define SCOPED_MESH_SPLIT __attribute__((cleanup(mesh_split_clear)))

static inline const cell_split *mesh_split_of(const mesh_split *self, int64_t cell)
{
    return &self->of_shapes[mesh_family(self->coarse, cell)];
}

static inline int64_t mesh_split_first(const mesh_split *self, int64_t cell)
{
    return self->first_pieces ? self->first_pieces[cell] : cell * self->most_pieces;
}

/* Gives `fine` the pieces of the groups, links and labels. The labels' numbers keep their order,
 * but have gaps after cells that make fewer pieces than others. */
elstar_status split_relations(const mesh_split *self, elstar_mesh *fine);

#endif
