/* Meshes from the caller's arrays. */
#include <inttypes.h>
#include <math.h>

#include "mesh/mesh.h"

/* A line is a simplex too. */
static const cell_shape *given_shape(const elstar_mesh_options *options, int64_t cell)
{
    return cell_shape_of(options->shapes ? options->shapes[cell] : options->shape,
                         options->dimension);
}

static elstar_status find_sizes(const elstar_mesh_options *options, mesh_sizes *sizes)
{
    *sizes = (mesh_sizes){.dimension = options->dimension,
                          .axes = options->axes ? options->axes : options->dimension,
                          .order = options->order ? options->order : 1,
                          .node_count = options->node_count};
    TRY(mesh_check_sizes(sizes, options->shape));
    for (int axis = 0; axis < 3; axis++) {
        sizes->place[axis] = options->place[axis];
        REQUIRE(
            axis < sizes->axes ? options->place[axis] == 0 : isfinite(options->place[axis]),
            "place[%d] is %g, but `place` is 0 along the mesh's own axes and finite beyond them",
            axis, options->place[axis]);
    }
    TRY(mesh_check_counts(options->node_count, options->cell_count));
    if (!options->shapes)
        sizes->cell_counts[given_shape(options, 0)->family] = options->cell_count;
    for (int64_t cell = 0; options->shapes && cell < options->cell_count; cell++) {
        if (mesh_check_sizes(sizes, options->shapes[cell]) != ELSTAR_OK)
            return FAIL(ELSTAR_ERROR_ARGUMENT, "shapes[%" PRId64 "]: %s", cell,
                        elstar_error_message());
        sizes->cell_counts[given_shape(options, cell)->family]++;
    }
    return ELSTAR_OK;
}

static elstar_status copy_cells(elstar_mesh *mesh, const elstar_mesh_options *options)
{
    for (int64_t i = 0; i < mesh->node_count * mesh->axes; i++)
        mesh->coordinates[i] = options->coordinates[i];
    const int64_t *next = options->cells;
    for (int64_t cell = 0; cell < mesh->cell_count; cell++) {
        mesh_index *nodes = mesh_begin_cell(mesh, cell, given_shape(options, cell));
        for (int n = 0, count = mesh_block_of(mesh, cell)->node_count; n < count; n++, next++) {
            REQUIRE(*next >= 0 && *next < mesh->node_count,
                    "cell %" PRId64 " has node %" PRId64 ", but the nodes are 0 to %" PRId64, cell,
                    *next, mesh->node_count - 1);
            nodes[n] = (mesh_index)*next;
        }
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
        REQUIRE(side >= 0 && side < mesh_shape(mesh, cell)->side_count,
                "group %d has side %d of cell %" PRId64 ", but that cell's sides are 0 to %d",
                given->number, side, cell, mesh_shape(mesh, cell)->side_count - 1);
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

    mesh_sizes sizes;
    TRY(find_sizes(&given, &sizes));
    SCOPED_OBJECT elstar_mesh *self = NULL;
    TRY(mesh_allocate(&sizes, &self));
    TRY(copy_cells(self, &given));
    for (int g = 0; g < given.group_count; g++) {
        elstar_mesh_group group;
        REQUIRE(given.groups[g], "%s: groups[%d] is NULL", __func__, g);
        TRY(OPTIONS_READ(group, given.groups[g]));
        TRY(copy_group(self, &group));
    }
    TRY(check_pairs(&given));
    TRY(mesh_finish(self, given.periodic_count, given.periodic, given.slits));
    *mesh = TAKE(self);
    return ELSTAR_OK;
}
