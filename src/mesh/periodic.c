/* Works out which sides are periodic from pairs of nodes. */
#include <math.h>

#include "mesh/table.h"
#include "mesh/topology.h"

typedef struct matcher {
    const elstar_mesh *mesh;
    table images;     /* from a node to each node that it is paired with */
    table candidates; /* from a node to the boundary sides whose first corner it is */
    bool *linked;     /* [entity] */
} matcher;

static void matcher_clear(matcher *self)
{
    table_clear(&self->images);
    table_clear(&self->candidates);
    free(self->linked);
}

static bool *linked_flag(const matcher *self, int64_t side)
{
    return &self->linked[topology_side_entity(self->mesh->topology, side)];
}

static bool are_paired(const table *images, int64_t node, int64_t image)
{
    const table_entry *entry = table_find(images, node);
    while (entry && entry->value != image)
        entry = table_next(images, entry);
    return entry != NULL;
}

/* How far the link is from a translation; infinite unless it joins paired nodes only. */
static double distortion(const matcher *self, const mesh_link *link)
{
    const elstar_mesh *mesh = self->mesh;
    double sum = 0, first_shift[3] = {0};
    for (int corner = 0; corner < mesh_side(mesh, link->sides[0])->shape->corner_count; corner++) {
        const int64_t node = mesh_side_corner(mesh, link->sides[0], corner);
        const int64_t image =
            mesh_side_corner(mesh, link->sides[1], orientation_apply(link->orientation, 2, corner));
        if (!are_paired(&self->images, node, image))
            return INFINITY;
        for (int axis = 0; axis < mesh->axes; axis++) {
            const double shift = mesh->coordinates[image * mesh->axes + axis] -
                                 mesh->coordinates[node * mesh->axes + axis];
            first_shift[axis] = corner == 0 ? shift : first_shift[axis];
            sum += fabs(shift - first_shift[axis]);
        }
    }
    return sum;
}

/* In a mesh one cell wide the pairs can fit several sides. The nearest to a translation wins. */
static bool find_partner(const matcher *self, int64_t side, mesh_link *best)
{
    const cell_shape *shape = mesh_side(self->mesh, side)->shape;
    double least = INFINITY;
    for (int corner = 0; corner < shape->corner_count; corner++)
        for (const table_entry *image =
                 table_find(&self->images, mesh_side_corner(self->mesh, side, corner));
             image; image = table_next(&self->images, image))
            for (const table_entry *other = table_find(&self->candidates, image->value); other;
                 other = table_next(&self->candidates, other)) {
                if (other->value == side || *linked_flag(self, other->value) ||
                    mesh_side(self->mesh, other->value)->shape != shape)
                    continue;
                for (int i = 0; i < shape->orientation_count; i++) {
                    const int orientation = shape->orientations[i];
                    if (orientation_apply(orientation, 2, corner) != 0)
                        continue;
                    const mesh_link link = {.sides = {side, other->value},
                                            .orientation = orientation};
                    const double measure = distortion(self, &link);
                    *best = measure < least ? link : *best;
                    least = MIN(measure, least);
                }
            }
    return least < INFINITY;
}

elstar_status periodic_find_links(elstar_mesh *mesh, int64_t pair_count, const int64_t *pairs)
{
    const topology *unglued = mesh->topology;
    __attribute__((cleanup(matcher_clear))) matcher self = {.mesh = mesh};
    TRY(ALLOCATE(self.linked, unglued->entity_count));
    for (int64_t i = 0; i < 2 * pair_count; i++)
        if (!are_paired(&self.images, pairs[i], pairs[i ^ 1]))
            TRY(table_add(&self.images, pairs[i], pairs[i ^ 1]));
    for (int64_t b = 0; b < unglued->boundary_count; b++)
        TRY(table_add(&self.candidates, mesh_side_corner(mesh, unglued->boundary[b], 0),
                      unglued->boundary[b]));

    for (int64_t b = 0; b < unglued->boundary_count; b++) {
        const int64_t side = unglued->boundary[b];
        mesh_link link = {.orientation = 0};
        if (*linked_flag(&self, side) || !find_partner(&self, side, &link))
            continue;
        *linked_flag(&self, link.sides[0]) = *linked_flag(&self, link.sides[1]) = true;
        TRY(mesh_add_link(mesh, link));
    }
    return ELSTAR_OK;
}

elstar_status periodic_check_pairs(const elstar_mesh *mesh, int64_t pair_count,
                                   const int64_t *pairs, mesh_culprit *culprit)
{
    const topology *glued = mesh->topology;
    SCOPED mesh_index *vertices = NULL; /* [node]: its entity plus 1, or 0 if it is no corner */
    TRY(ALLOCATE(vertices, mesh->node_count));
    for (int64_t cell = 0; cell < mesh->cell_count; cell++) {
        const cell_shape *shape = mesh_shape(mesh, cell);
        for (int corner = 0; corner < shape->corner_count; corner++)
            vertices[mesh_corner(mesh, cell, corner)] = topology_vertex(glued, cell, corner) + 1;
    }
    for (int64_t pair = 0; pair < pair_count; pair++) {
        const mesh_index first = vertices[pairs[2 * pair]], second = vertices[pairs[2 * pair + 1]];
        if (first && second && first != second) {
            culprit->pair = pair;
            return FAIL(ELSTAR_ERROR_MESH, "are a periodic pair, but lie on no two boundary sides "
                                           "whose corners are all paired");
        }
    }
    return ELSTAR_OK;
}
