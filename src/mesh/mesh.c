/* The life cycle of a mesh, and meshes from the caller's arrays. */
#include "mesh/mesh.h"

#include <inttypes.h>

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
    free(mesh->links);
    free(mesh->coordinates);
    free(mesh->nodes);
    object_release(mesh->topology);
}

elstar_status mesh_check_shape(int dimension, int order)
{
    REQUIRE(dimension >= 1 && dimension <= 3, "a mesh has dimension 1, 2 or 3, not %d", dimension);
    REQUIRE(order >= 1 && order <= MESH_MAX_ORDER, "a mesh has geometric order 1 to %d, not %d",
            MESH_MAX_ORDER, order);
    return ELSTAR_OK;
}

elstar_status mesh_allocate(int dimension, int order, int64_t node_count, int64_t cell_count,
                            elstar_mesh **mesh)
{
    TRY(mesh_check_shape(dimension, order));
    REQUIRE(node_count >= 1 && node_count <= MESH_INDEX_MAX && cell_count >= 1 &&
                cell_count <= MESH_INDEX_MAX,
            "a mesh has 1 to %d nodes and cells, not %" PRId64 " nodes and %" PRId64 " cells",
            MESH_INDEX_MAX, node_count, cell_count);
    SCOPED_OBJECT elstar_mesh *self = NULL;
    TRY(OBJECT_CREATE(self, mesh_clear));
    self->dimension = dimension;
    self->order = order;
    self->nodes_per_cell = integer_power(order + 1, dimension);
    self->node_count = node_count;
    self->cell_count = cell_count;
    for (int corner = 0; corner < 1 << dimension; corner++)
        self->corner_nodes[corner] = cell_corner_node(dimension, order + 1, corner);
    TRY(ALLOCATE(self->coordinates, node_count * dimension));
    TRY(ALLOCATE(self->nodes, cell_count * self->nodes_per_cell));
    *mesh = TAKE(self);
    return ELSTAR_OK;
}

elstar_status mesh_add_group(elstar_mesh *mesh, const char *name, int number, bool of_sides,
                             mesh_group **group)
{
    TRY(RESERVE(mesh->groups, mesh->group_capacity, mesh->group_count + 1));
    *group = &mesh->groups[mesh->group_count++];
    **group = (mesh_group){.number = number, .of_sides = of_sides};
    return name && *name ? text_format(&(*group)->name, "%s", name) : ELSTAR_OK;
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

void mesh_cell_points(const elstar_mesh *mesh, int64_t cell, double *points)
{
    const int64_t dimension = mesh->dimension;
    const mesh_index *nodes = &mesh->nodes[cell * mesh->nodes_per_cell];
    for (int n = 0; n < mesh->nodes_per_cell; n++)
        for (int axis = 0; axis < dimension; axis++)
            points[n * dimension + axis] = mesh->coordinates[nodes[n] * dimension + axis];
}

elstar_status mesh_connect(elstar_mesh *mesh, int64_t pair_count, const int64_t *pairs,
                           mesh_culprit *culprit)
{
    TRY(topology_create(mesh, &mesh->topology, culprit));
    if (pair_count > 0)
        TRY(periodic_find_links(mesh, pair_count, pairs));
    if (mesh->link_count > 0)
        TRY(topology_glue(mesh->topology, mesh->link_count, mesh->links, culprit));
    if (pair_count > 0)
        TRY(periodic_check_pairs(mesh, pair_count, pairs, culprit));
    return ELSTAR_OK;
}

elstar_status mesh_finish(elstar_mesh *mesh, int64_t pair_count, const int64_t *pairs)
{
    mesh_culprit culprit = NO_CULPRIT;
    elstar_status status = mesh_orient(mesh, &culprit);
    if (status == ELSTAR_OK)
        status = mesh_connect(mesh, pair_count, pairs, &culprit);
    if (culprit.cell >= 0)
        error_set("cell %" PRId64 " %s", culprit.cell, elstar_error_message());
    if (pairs && culprit.pair >= 0)
        error_set("nodes %" PRId64 " and %" PRId64 " %s", pairs[2 * culprit.pair],
                  pairs[2 * culprit.pair + 1], elstar_error_message());
    return status;
}

static elstar_status copy_cells(elstar_mesh *mesh, const elstar_mesh_options *options)
{
    for (int64_t i = 0; i < mesh->node_count * mesh->dimension; i++)
        mesh->coordinates[i] = options->coordinates[i];
    for (int64_t i = 0; i < mesh->cell_count * mesh->nodes_per_cell; i++) {
        const int64_t node = options->cells[i];
        REQUIRE(node >= 0 && node < mesh->node_count,
                "cell %" PRId64 " has node %" PRId64 ", but the nodes are 0 to %" PRId64,
                i / mesh->nodes_per_cell, node, mesh->node_count - 1);
        mesh->nodes[i] = (mesh_index)node;
    }
    return ELSTAR_OK;
}

static elstar_status copy_group(elstar_mesh *mesh, const elstar_mesh_group *given)
{
    REQUIRE(given->count == 0 || (given->count > 0 && given->cells),
            "group %d has a count of %" PRId64 ", which needs to be that of its `cells`",
            given->number, given->count);
    mesh_group *group = NULL;
    TRY(mesh_add_group(mesh, given->name, given->number, given->sides != NULL, &group));
    for (int64_t i = 0; i < given->count; i++) {
        const int64_t cell = given->cells[i];
        const int side = given->sides ? given->sides[i] : 0;
        REQUIRE(cell >= 0 && cell < mesh->cell_count,
                "group %d has cell %" PRId64 ", but the cells are 0 to %" PRId64, given->number,
                cell, mesh->cell_count - 1);
        REQUIRE(side >= 0 && side < 2 * mesh->dimension,
                "group %d has side %d of cell %" PRId64 ", but a cell's sides are 0 to %d",
                given->number, side, cell, 2 * mesh->dimension - 1);
        TRY(mesh_group_add(group, given->sides ? side_code(cell, side) : cell));
    }
    return ELSTAR_OK;
}

static elstar_status check_pairs(const elstar_mesh_options *options)
{
    REQUIRE(options->periodic_count == 0 || (options->periodic_count > 0 && options->periodic),
            "`periodic_count` is %" PRId64 ", which needs to be that of the pairs in `periodic`",
            options->periodic_count);
    for (int64_t i = 0; i / 2 < options->periodic_count; i++)
        REQUIRE(options->periodic[i] >= 0 && options->periodic[i] < options->node_count,
                "periodic pair %" PRId64 " has node %" PRId64 ", but the nodes are 0 to %" PRId64,
                i / 2, options->periodic[i], options->node_count - 1);
    return ELSTAR_OK;
}

elstar_status elstar_mesh_create(const elstar_mesh_options *options, elstar_mesh **mesh)
{
    REQUIRE_GIVEN(mesh);
    *mesh = NULL;
    REQUIRE_GIVEN(options);
    elstar_mesh_options given;
    TRY(OPTIONS_READ(given, options));
    REQUIRE(given.coordinates && given.cells, "a mesh needs `coordinates` and `cells`");
    REQUIRE(given.group_count == 0 || (given.group_count > 0 && given.groups),
            "`group_count` is %d, which needs to be that of `groups`", given.group_count);

    SCOPED_OBJECT elstar_mesh *self = NULL;
    TRY(mesh_allocate(given.dimension, given.order ? given.order : 1, given.node_count,
                      given.cell_count, &self));
    TRY(copy_cells(self, &given));
    for (int g = 0; g < given.group_count; g++) {
        elstar_mesh_group group;
        REQUIRE(given.groups[g], "%s: groups[%d] is NULL", __func__, g);
        TRY(OPTIONS_READ(group, given.groups[g]));
        TRY(copy_group(self, &group));
    }
    TRY(check_pairs(&given));
    TRY(mesh_finish(self, given.periodic_count, given.periodic));
    *mesh = TAKE(self);
    return ELSTAR_OK;
}

void elstar_mesh_destroy(elstar_mesh *mesh)
{
    object_release(mesh);
}

elstar_status elstar_mesh_describe(const elstar_mesh *mesh, elstar_mesh_info *info)
{
    REQUIRE_GIVEN(mesh);
    const elstar_mesh_info ours = {.dimension = mesh->dimension,
                                   .order = mesh->order,
                                   .cell_count = mesh->cell_count,
                                   .boundary_side_count = mesh->topology->boundary_count,
                                   .part_count = mesh->topology->part_count,
                                   .affine = mesh->affine,
                                   .periodic = mesh->link_count > 0};
    return INFO_WRITE(ours, info);
}
