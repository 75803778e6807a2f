/* Meshes from the caller's arrays. */
#include <inttypes.h>
#include <math.h>

#include "mesh/conversion.h"
#include "mesh/outline.h"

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
    REQUIRE((unsigned)options->node_order <= ELSTAR_ORDER_VTK, "%d is no elstar_node_order",
            (int)options->node_order);
    REQUIRE(!options->edges_only || options->node_order != ELSTAR_ORDER_LATTICE,
            "`edges_only` needs the `node_order` of Gmsh or of VTK");
    REQUIRE(options->node_order != ELSTAR_ORDER_VTK || sizes->order <= 2 ||
                sizes->cell_counts[ELSTAR_PYRAMID] == 0,
            "VTK has no order of nodes for pyramids of order %d; use Gmsh's", sizes->order);
    for (int family = 0; family < SHAPE_COUNT; family++) {
        const cell_shape *shape = cell_shape_of((elstar_shape)family, sizes->dimension);
        if (sizes->cell_counts[family] > 0)
            sizes->node_count +=
                sizes->cell_counts[family] *
                (cell_node_count(shape, sizes->order) -
                 conversion_count_listed(shape, sizes->order, options->edges_only));
    }
    return ELSTAR_OK;
}

static elstar_status copy_cells(elstar_mesh *mesh, const elstar_mesh_options *options)
{
    int64_t node_count = options->node_count;
    for (int64_t i = 0; i < node_count * mesh->axes; i++)
        mesh->coordinates[i] = options->coordinates[i];
    SCOPED_CONVERSIONS conversions all = {.node_order = options->node_order};
    const int64_t *next = options->cells;
    for (int64_t cell = 0; cell < mesh->cell_count; cell++) {
        const cell_shape *shape = given_shape(options, cell);
        const conversion *how = NULL;
        TRY(conversions_find(&all, shape, mesh->order, options->edges_only, &how));
        mesh_index *nodes = mesh_begin_cell(mesh, cell, shape);
        for (int n = 0; n < how->listed_count; n++, next++) {
            REQUIRE(*next >= 0 && *next < options->node_count,
                    "cell %" PRId64 " has node %" PRId64 ", but the nodes are 0 to %" PRId64, cell,
                    *next, options->node_count - 1);
            nodes[how->places[n]] = (mesh_index)*next;
        }
        conversion_complete(how, mesh, cell, &node_count);
    }
    return ELSTAR_OK;
}

/* The members of all groups that are given by their corners, one group's after another's. */
typedef struct outline_list {
    int64_t count, capacity;
    outline *outlines;
    int64_t *ends; /* [group] */
} outline_list;

static void outline_list_clear(outline_list *self)
{
    free(self->outlines);
    free(self->ends);
}

/* The group stays empty until the mesh is oriented. */
static elstar_status copy_outlines(elstar_mesh *mesh, const elstar_mesh_group *given,
                                   int64_t node_count, outline_list *list)
{
    const int width = given->corner_count, most = 1 << (mesh->dimension - 1);
    REQUIRE(!given->cells && !given->sides, "group %d has `corners`, and `cells` or `sides` too",
            given->number);
    REQUIRE(width >= 1 && width <= most,
            "group %d has a `corner_count` of %d, but in a mesh of dimension %d that is 1 to %d",
            given->number, width, mesh->dimension, most);
    REQUIRE(given->count == 0 || (given->count > 0 && given->corners),
            "group %d has a count of %" PRId64 ", which needs to be that of its `corners`",
            given->number, given->count);
    for (int64_t i = 0; i < given->count; i++) {
        const int64_t *corners = &given->corners[i * width];
        outline own = {.count = width == 4 && corners[3] == -1 ? 3 : width};
        for (int c = 0; c < own.count; c++) {
            REQUIRE(corners[c] >= 0 && corners[c] < node_count,
                    "group %d has node %" PRId64 ", but the nodes are 0 to %" PRId64, given->number,
                    corners[c], node_count - 1);
            own.corners[c] = (mesh_index)corners[c];
        }
        TRY(RESERVE(list->outlines, list->capacity, list->count + 1));
        list->outlines[list->count++] = own;
    }
    mesh_group *group = NULL;
    return mesh_add_group(mesh, given->name, given->number,
                          mesh->dimension - outline_dimension(&(outline){.count = width}), &group);
}

static elstar_status find_outlines(elstar_mesh *mesh, const outline_list *list)
{
    if (!list->outlines)
        return ELSTAR_OK;
    SCOPED int64_t *sides = NULL;
    SCOPED_TABLE table slots = {0};
    TRY(ALLOCATE(sides, list->count));
    TRY(outlines_find_sides(mesh, list->count, list->outlines, sides));
    TRY(outlines_find_slots(mesh, list->count, list->outlines, &slots));
    for (int64_t g = 0, i = 0; g < mesh->group_count; g++) {
        mesh_group *group = &mesh->groups[g];
        for (const int64_t first = i; i < list->ends[g]; i++) {
            const outline *own = &list->outlines[i];
            REQUIRE(sides[i] >= 0 || outline_has_slots(own, &slots),
                    "member %" PRId64 " of group %d, at node %d, is no %s", i - first,
                    group->number, own->corners[0],
                    own->count == 1   ? "corner of a cell"
                    : own->count == 2 ? "edge of a cell"
                                      : "side of a cell, with its corners going round");
            TRY(sides[i] >= 0 ? mesh_group_add(group, sides[i])
                              : outline_add_slots(own, &slots, group));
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
    TRY(mesh_add_group(mesh, given->name, given->number, given->sides ? OF_SIDES : OF_CELLS,
                       &group));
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
    __attribute__((cleanup(outline_list_clear))) outline_list outlines = {0};
    TRY(ALLOCATE(outlines.ends, given.group_count));
    for (int g = 0; g < given.group_count; g++) {
        elstar_mesh_group group;
        REQUIRE(given.groups[g], "%s: groups[%d] is NULL", __func__, g);
        TRY(OPTIONS_READ(group, given.groups[g]));
        TRY(group.corners || group.corner_count
                ? copy_outlines(self, &group, given.node_count, &outlines)
                : copy_group(self, &group));
        outlines.ends[g] = outlines.count;
    }
    TRY(check_pairs(&given));
    TRY(mesh_finish(self, given.periodic_count, given.periodic, given.slits));
    TRY(find_outlines(self, &outlines));
    *mesh = TAKE(self);
    return ELSTAR_OK;
}
