/* The life cycle of a mesh, and what its makers share. */
#include "mesh/mesh.h"

#include <inttypes.h>
#include <string.h>

#include "base/parallel.h"
#include "base/table.h"
#include "base/text.h"
#include "mesh/topology.h"

static void mesh_clear(void *self)
{
    elstar_mesh *mesh = self;
    for (int64_t g = 0; g < mesh->group_count; g++) {
        free(mesh->groups[g].name);
        free(mesh->groups[g].members);
    }
    free(mesh->groups);
    if (mesh->group_index)
        table_clear(mesh->group_index);
    free(mesh->group_index);
    free(mesh->links);
    free(mesh->motions);
    free(mesh->coordinates);
    free(mesh->nodes);
    free(mesh->families);
    free(mesh->labels);
    object_release(mesh->team);
    object_release(mesh->topology);
}

mesh_sizes mesh_sizes_like(const elstar_mesh *mesh)
{
    mesh_sizes sizes = {.dimension = mesh->dimension, .axes = mesh->axes, .order = mesh->order};
    memcpy(sizes.place, mesh->place, sizeof sizes.place);
    return sizes;
}

elstar_status mesh_check_sizes(const mesh_sizes *sizes, elstar_shape family)
{
    REQUIRE(sizes->dimension >= 1 && sizes->dimension <= 3,
            "a mesh has dimension 1, 2 or 3, not %d", sizes->dimension);
    REQUIRE(sizes->axes >= sizes->dimension && sizes->axes <= 3,
            "a mesh of dimension %d has at least as many axes and at most 3, not %d",
            sizes->dimension, sizes->axes);
    REQUIRE((unsigned)family < SHAPE_COUNT, "%d is no elstar_shape", (int)family);
    const cell_shape *shape = cell_shape_of(family, sizes->dimension);
    REQUIRE(shape, "a mesh of %s has dimension 3, not %d", cell_shape_of(family, 3)->name,
            sizes->dimension);
    REQUIRE(sizes->order >= 1 && sizes->order <= max_degree(shape->family),
            "a mesh of %s has geometric order 1 to %d, not %d", shape->name,
            max_degree(shape->family), sizes->order);
    return ELSTAR_OK;
}

static elstar_status add_block(elstar_mesh *self, const mesh_sizes *sizes, elstar_shape family)
{
    TRY(mesh_check_sizes(sizes, family));
    mesh_block *block = &self->blocks[family];
    block->shape = cell_shape_of(family, sizes->dimension);
    block->count = sizes->cell_counts[family];
    block->affine = true;
    block->node_count = cell_node_count(block->shape, sizes->order);
    for (int corner = 0; corner < block->shape->corner_count; corner++)
        block->corner_nodes[corner] = cell_corner_node(block->shape, sizes->order, corner);
    self->family = family;
    self->total_cell_count += block->count;
    self->nodes_per_cell = MAX(self->nodes_per_cell, block->node_count);
    return ELSTAR_OK;
}

elstar_status mesh_check_counts(int64_t node_count, int64_t cell_count)
{
    REQUIRE(node_count >= 1 && node_count <= MESH_INDEX_MAX && cell_count >= 1 &&
                cell_count <= MESH_INDEX_MAX,
            "a mesh has 1 to %d nodes and cells, not %" PRId64 " nodes and %" PRId64 " cells",
            MESH_INDEX_MAX, node_count, cell_count);
    return ELSTAR_OK;
}

elstar_status mesh_allocate(const mesh_sizes *sizes, elstar_mesh **mesh)
{
    SCOPED_OBJECT elstar_mesh *self = NULL;
    TRY(OBJECT_CREATE(self, mesh_clear));
    self->dimension = sizes->dimension;
    self->axes = sizes->axes;
    self->order = sizes->order;
    for (int axis = sizes->axes; axis < 3; axis++)
        self->place[axis] = sizes->place[axis];
    self->node_count = sizes->node_count;
    for (int family = 0; family < SHAPE_COUNT; family++)
        if (sizes->cell_counts[family] > 0)
            TRY(add_block(self, sizes, (elstar_shape)family));
    self->cell_count = sizes->is_share ? sizes->stored_count : self->total_cell_count;
    if (!sizes->is_share || self->cell_count > 0)
        TRY(mesh_check_counts(self->node_count, self->cell_count));
    if (sizes->is_share)
        TRY(ALLOCATE(self->labels, self->cell_count));
    TRY(ALLOCATE(self->coordinates, self->node_count * self->axes));
    TRY(ALLOCATE(self->nodes, self->cell_count * self->nodes_per_cell));
    if (self->blocks[self->family].count < self->total_cell_count)
        TRY(ALLOCATE(self->families, self->cell_count));
    *mesh = TAKE(self);
    return ELSTAR_OK;
}

elstar_status mesh_add_group(elstar_mesh *mesh, const char *name, int number, int codimension,
                             mesh_group **group)
{
    TRY(RESERVE(mesh->groups, mesh->group_capacity, mesh->group_count + 1));
    *group = &mesh->groups[mesh->group_count++];
    **group = (mesh_group){.number = number, .codimension = codimension};
    if (name && *name)
        TRY(text_format(&(*group)->name, "%s", name));
    return mesh_index_group(mesh, mesh->group_count - 1);
}

elstar_status mesh_group_add(mesh_group *group, int64_t member)
{
    TRY(RESERVE(group->members, group->capacity, group->count + 1));
    group->members[group->count++] = member;
    return ELSTAR_OK;
}

elstar_status mesh_add_link(elstar_mesh *mesh, mesh_link link)
{
    TRY(RESERVE(mesh->links, mesh->link_capacity, mesh->link_count + 1));
    mesh->links[mesh->link_count++] = link;
    return ELSTAR_OK;
}

void mesh_blame_cell(mesh_culprit *culprit, int64_t cell)
{
    int64_t old = -1;
    while ((old < 0 || cell < old) && !RELAXED_REPLACE(&culprit->cell, &old, cell)) {
    }
}

bool mesh_is_affine(const elstar_mesh *mesh)
{
    bool affine = true;
    for (int family = 0; family < SHAPE_COUNT; family++)
        affine &= mesh->blocks[family].count == 0 || mesh->blocks[family].affine;
    return affine;
}

double mesh_cubes_per_cell(const elstar_mesh *mesh)
{
    return ((double)mesh->blocks[ELSTAR_TENSOR].count +
            (double)mesh->blocks[ELSTAR_SIMPLEX].count / (mesh->dimension == 3 ? 6 : 2) +
            (double)mesh->blocks[ELSTAR_PRISM].count / 2 +
            (double)mesh->blocks[ELSTAR_PYRAMID].count / 6) /
           (double)mesh->total_cell_count;
}

typedef struct averaging {
    const elstar_mesh *mesh;
    double *centroids;
} averaging;

static elstar_status average_corners(void *data, struct stretch cells)
{
    const averaging *self = data;
    const elstar_mesh *mesh = self->mesh;
    const int64_t axes = mesh->axes;
    for (int64_t cell = cells.begin; cell < cells.end; cell++) {
        const int corner_count = mesh_shape(mesh, cell)->corner_count;
        const double share = 1.0 / corner_count;
        for (int axis = 0; axis < axes; axis++) {
            double sum = 0;
            for (int corner = 0; corner < corner_count; corner++)
                sum += share * mesh->coordinates[mesh_corner(mesh, cell, corner) * axes + axis];
            self->centroids[cell * axes + axis] = sum;
        }
    }
    return ELSTAR_OK;
}

elstar_status mesh_centroids(const elstar_mesh *mesh, double **centroids)
{
    TRY(ALLOCATE_UNSET(*centroids, mesh->cell_count * mesh->axes));
    return parallel_for(mesh->cell_count, CELL_GRAIN, average_corners,
                        &(averaging){mesh, *centroids});
}

void mesh_cell_points(const elstar_mesh *mesh, int64_t cell, double *points)
{
    const int64_t axes = mesh->axes, count = mesh_block_of(mesh, cell)->node_count;
    const mesh_index *nodes = &mesh->nodes[cell * mesh->nodes_per_cell];
    for (int n = 0; n < count; n++)
        for (int axis = 0; axis < axes; axis++)
            points[n * axes + axis] = mesh->coordinates[nodes[n] * axes + axis];
}

void elstar_mesh_destroy(elstar_mesh *mesh)
{
    object_release(mesh);
}

elstar_status elstar_mesh_describe(const elstar_mesh *mesh, elstar_mesh_info *info)
{
    REQUIRE_GIVEN(mesh);
    elstar_mesh_info ours = {.dimension = mesh->dimension,
                             .axes = mesh->axes,
                             .order = mesh->order,
                             .cell_count = mesh->cell_count,
                             .boundary_side_count = mesh->boundary_side_count,
                             .total_cell_count = mesh->total_cell_count,
                             .part_count = mesh->part_count,
                             .affine = mesh_is_affine(mesh),
                             .periodic = mesh->periodic,
                             .turns = mesh->turns,
                             .group_count = mesh->group_count};
    memcpy(ours.place, mesh->place, sizeof ours.place);
    for (int family = 0; family < SHAPE_COUNT; family++)
        ours.shape_counts[family] = mesh->blocks[family].count;
    return INFO_WRITE(ours, info);
}

elstar_status elstar_mesh_cell_parts(const elstar_mesh *mesh, int64_t *parts)
{
    REQUIRE_GIVEN(mesh);
    REQUIRE(parts || mesh->cell_count == 0, "%s: parts is NULL", __func__);
    SCOPED mesh_index *found = NULL;
    if (!mesh->labels)
        TRY(topology_find_parts(mesh->topology, &found));
    for (int64_t cell = 0; cell < mesh->cell_count; cell++)
        parts[cell] = mesh->labels ? mesh->labels[cell].part : found[cell];
    return ELSTAR_OK;
}
