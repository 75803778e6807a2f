/* Boxes of equal cells, optionally periodic and mapped. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "mesh/split.h"

/* Directions beyond the dimension have one cell and one node. */
typedef struct grid {
    int64_t cells[3], nodes[3];
} grid;

static elstar_status size_grid(elstar_box_options *box, grid *sizes)
{
    *sizes = (grid){{1, 1, 1}, {1, 1, 1}};
    double node_count = 1;
    for (int d = 0; d < box->dimension; d++) {
        if (box->lower[d] == 0 && box->upper[d] == 0)
            box->upper[d] = 1;
        REQUIRE(box->cells[d] >= 1, "a box needs at least one cell along %c, not %" PRId64,
                "xyz"[d], box -> cells[d]);
        REQUIRE(box->lower[d] < box->upper[d] && isfinite(box->upper[d] - box->lower[d]),
                "a box cannot reach from %g to %g along %c; give finite bounds, the lower first",
                box->lower[d], box->upper[d], "xyz"[d]);
        node_count *= (double)box->cells[d] * box->order + 1;
        REQUIRE(node_count <= MESH_INDEX_MAX, "the box is too large: a mesh has at most %d nodes",
                MESH_INDEX_MAX);
        sizes->cells[d] = box->cells[d];
        sizes->nodes[d] = box->cells[d] * box->order + 1;
    }
    return ELSTAR_OK;
}

static elstar_status place_nodes(elstar_mesh *mesh, const elstar_box_options *box,
                                 const grid *sizes)
{
    const int axes = mesh->axes;
    int64_t stride = 1;
    for (int d = 0; d < mesh->dimension; stride *= sizes->nodes[d++]) {
        const int64_t last = sizes->nodes[d] - 1;
        SCOPED double *ticks = NULL;
        TRY(ALLOCATE(ticks, last + 1));
        /* One division, last, so that what can be represented comes out exactly. */
        for (int64_t i = 1; i < last; i++)
            ticks[i] = (double)(((long double)(last - i) * box->lower[d] +
                                 (long double)i * box->upper[d]) /
                                (long double)last);
        ticks[0] = box->lower[d];
        ticks[last] = box->upper[d];
        for (int64_t node = 0; node < mesh->node_count;)
            for (int64_t i = 0; i <= last; i++)
                for (const int64_t end = node + stride; node < end; node++)
                    mesh->coordinates[node * axes + d] = ticks[i];
    }
    for (int64_t node = 0; box->map && node < mesh->node_count; node++) {
        double point[3] = {0}, *stored = &mesh->coordinates[node * axes];
        for (int axis = 0; axis < axes; axis++)
            point[axis] = stored[axis];
        box->map(box->data, point);
        for (int axis = 0; axis < axes; axis++)
            stored[axis] = point[axis];
    }
    return ELSTAR_OK;
}

static int64_t grid_node(const grid *sizes, int64_t i, int64_t j, int64_t k)
{
    return i + sizes->nodes[0] * (j + sizes->nodes[1] * k);
}

static void connect_cells(elstar_mesh *mesh, const grid *sizes)
{
    const int width = mesh->order + 1;
    const mesh_index *first_cell = mesh->nodes;
    for (int n = 0; n < mesh->nodes_per_cell; n++)
        mesh->nodes[n] =
            (mesh_index)grid_node(sizes, n % width, n / width % width, n / width / width);
    mesh_index *next = mesh->nodes;
    for (int64_t k = 0; k < sizes->cells[2]; k++)
        for (int64_t j = 0; j < sizes->cells[1]; j++)
            for (int64_t i = 0; i < sizes->cells[0]; i++)
                for (int n = 0; n < mesh->nodes_per_cell; n++)
                    *next++ = (mesh_index)(mesh->order * grid_node(sizes, i, j, k) + first_cell[n]);
}

static elstar_status add_side(elstar_mesh *mesh, const grid *sizes, int side, bool periodic)
{
    static const char *const names[MAX_SIDES] = {"xmin", "xmax", "ymin", "ymax", "zmin", "zmax"};
    int64_t stride = 1;
    for (int d = 0; d < side / 2; d++)
        stride *= sizes->cells[d];
    const int64_t block = stride * sizes->cells[side / 2], across = block - stride;

    mesh_group *group = NULL;
    TRY(mesh_add_group(mesh, names[side], side + 1, true, &group));
    for (int64_t first = side % 2 * across; first < mesh->cell_count; first += block)
        for (int64_t cell = first; cell < first + stride; cell++) {
            TRY(mesh_group_add(group, side_code(cell, side)));
            if (periodic && side % 2 == 0)
                TRY(mesh_add_link(mesh,
                                  (mesh_link){.sides = {side_code(cell, side),
                                                        side_code(cell + across, side + 1)}}));
        }
    return ELSTAR_OK;
}

/* Replaces `*mesh` by one with the same nodes, whose cells are pieces of its cubes. */
static elstar_status cut_cubes(mesh_sizes sizes, const cell_shape *shape, elstar_mesh **mesh)
{
    SCOPED_OBJECT elstar_mesh *cubes = TAKE(*mesh);
    const cell_split split = cell_split_cube(shape);
    sizes.cell_counts[ELSTAR_TENSOR] = 0;
    sizes.cell_counts[shape->family] = cubes->cell_count * split.count;
    TRY(mesh_allocate(&sizes, mesh));
    memcpy((*mesh)->coordinates, cubes->coordinates,
           (size_t)(cubes->node_count * cubes->axes) * sizeof *cubes->coordinates);

    const int per_piece = (*mesh)->nodes_per_cell, per_cube = split.count * per_piece;
    SCOPED int *places = NULL;
    TRY(ALLOCATE(places, per_cube));
    for (int i = 0; i < per_cube; i++) {
        int at[3];
        split_node_place(&split, i / per_piece, cubes->order, i % per_piece, at);
        places[i] = cell_node(split.whole, cubes->order, at);
    }
    for (int64_t cube = 0; cube < cubes->cell_count; cube++)
        for (int i = 0; i < per_cube; i++)
            (*mesh)->nodes[cube * per_cube + i] =
                cubes->nodes[cube * cubes->nodes_per_cell + places[i]];
    return split_groups_and_links(cubes, &split, *mesh);
}

elstar_status elstar_mesh_create_box(const elstar_box_options *options, elstar_mesh **mesh)
{
    REQUIRE_GIVEN(mesh);
    *mesh = NULL;
    REQUIRE_GIVEN(options);
    elstar_box_options box;
    TRY(OPTIONS_READ(box, options));
    box.order = box.order ? box.order : 1;
    mesh_sizes whole = {.dimension = box.dimension,
                        .axes = box.axes ? box.axes : box.dimension,
                        .order = box.order};
    TRY(mesh_check_sizes(&whole, box.shape));
    grid sizes;
    TRY(size_grid(&box, &sizes));
    whole.node_count = sizes.nodes[0] * sizes.nodes[1] * sizes.nodes[2];
    whole.cell_counts[ELSTAR_TENSOR] = sizes.cells[0] * sizes.cells[1] * sizes.cells[2];

    SCOPED_OBJECT elstar_mesh *self = NULL;
    TRY(mesh_allocate(&whole, &self));
    TRY(place_nodes(self, &box, &sizes));
    connect_cells(self, &sizes);
    for (int side = 0; side < 2 * box.dimension; side++)
        TRY(add_side(self, &sizes, side, box.periodic[side / 2]));
    const cell_shape *shape = cell_shape_of(box.shape, box.dimension);
    if (shape->family != ELSTAR_TENSOR)
        TRY(cut_cubes(whole, shape, &self));
    TRY(mesh_finish(self, 0, NULL));
    *mesh = TAKE(self);
    return ELSTAR_OK;
}
