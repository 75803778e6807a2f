/* Uniform refinement. The children of a cell follow those of the cell before it. */
#include <inttypes.h>
#include <math.h>

#include "base/parallel.h"
#include "cell/interpolation.h"
#include "mesh/fold.h"
#include "mesh/numbering.h"
#include "mesh/point.h"
#include "mesh/room.h"
#include "mesh/split_relations.h"
#include "mesh/subdomain.h"

typedef struct children {
    interpolation *maps[MAX_PIECES];
    int *nodes[MAX_PIECES]; /* in the parent's lattice of twice the order */
} children;

static void children_clear(children *self)
{
    for (int child = 0; child < MAX_PIECES; child++) {
        object_release(self->maps[child]);
        free(self->nodes[child]);
    }
}

static elstar_status tabulate_children(const cell_split *halves, int order, children *self)
{
    for (int child = 0; child < halves->count; child++) {
        const int count = cell_node_count(halves->shapes[child], order);
        TRY(interpolation_to_child(halves->whole, order, child, false, &self->maps[child]));
        TRY(ALLOCATE(self->nodes[child], count));
        for (int n = 0; n < count; n++) {
            int at[3];
            split_node_place(halves, child, order, n, at);
            self->nodes[child][n] = cell_node(halves->whole, 2 * order, at);
        }
    }
    return ELSTAR_OK;
}

typedef struct splitting {
    mesh_split halves;
    const numbering *nodes; /* a lattice of twice the order in each coarse cell */
    const mesh_index *last_cells;
    children of_shapes[SHAPE_COUNT];
    elstar_mesh *fine;
} splitting;

static void splitting_clear(splitting *self)
{
    for (int family = 0; family < SHAPE_COUNT; family++)
        children_clear(&self->of_shapes[family]);
    mesh_split_clear(&self->halves);
}

/* `work` has room for twice a cell's coordinates. */
static void make_child(const splitting *self, int64_t parent, int child, double *work)
{
    const elstar_mesh *coarse = self->halves.coarse;
    const mesh_block *block = mesh_block_of(coarse, parent);
    const children *table = &self->of_shapes[block->shape->family];
    const int axes = coarse->axes;
    const cell_shape *shape = mesh_split_of(&self->halves, parent)->shapes[child];
    mesh_index *own =
        mesh_begin_cell(self->fine, mesh_split_first(&self->halves, parent) + child, shape);
    const double *points = NULL;
    for (int n = 0; n < self->fine->blocks[shape->family].node_count; n++) {
        const node_place *place =
            &self->nodes->places[block->shape->family][table->nodes[child][n]];
        const int64_t node = numbering_node_at(self->nodes, parent, place);
        own[n] = (mesh_index)node;
        if (!numbering_is_last(self->nodes, self->last_cells, parent, place))
            continue;
        if (!points) {
            mesh_cell_points(coarse, parent, work);
            points = interpolation_apply(table->maps[child], axes, work,
                                         work + block->node_count * axes);
        }
        for (int axis = 0; axis < axes; axis++)
            self->fine->coordinates[node * axes + axis] = points[n * axes + axis];
    }
}

static elstar_status split_cells(void *data, struct stretch parents)
{
    const splitting *self = data;
    SCOPED double *work = NULL;
    TRY(ALLOCATE(work, 2 * self->halves.coarse->nodes_per_cell * self->halves.coarse->axes));
    for (int64_t parent = parents.begin; parent < parents.end; parent++)
        for (int child = 0; child < mesh_split_of(&self->halves, parent)->count; child++)
            make_child(self, parent, child, work);
    return ELSTAR_OK;
}

/* A shape stays affine if all that it comes from were. */
static elstar_status allocate_children(const mesh_split *halves, int64_t node_count,
                                       elstar_mesh **fine)
{
    const elstar_mesh *coarse = halves->coarse;
    mesh_sizes sizes = mesh_sizes_like(coarse);
    sizes.node_count = node_count;
    sizes.is_share = coarse->labels != NULL;
    sizes.stored_count = mesh_split_first(halves, mesh_stored_count(coarse));
    bool curved[SHAPE_COUNT] = {false};
    for (int family = 0; family < SHAPE_COUNT; family++)
        for (int child = 0; child < halves->of_shapes[family].count; child++) {
            const elstar_shape own = halves->of_shapes[family].shapes[child]->family;
            sizes.cell_counts[own] += coarse->blocks[family].count;
            curved[own] |= !coarse->blocks[family].affine;
        }
    TRY(mesh_allocate(&sizes, fine));
    for (int family = 0; family < SHAPE_COUNT; family++)
        (*fine)->blocks[family].affine &= !curved[family];
    return ELSTAR_OK;
}

/* The tetrahedra in a pyramid only interpolate its map, so one that is nearly folded can fold them.
 */
static elstar_status check_tetrahedra(const mesh_split *halves, const elstar_mesh *fine)
{
    const elstar_mesh *coarse = halves->coarse;
    const cell_split *split = &halves->of_shapes[ELSTAR_PYRAMID];
    if (split->count == 0 || coarse->blocks[ELSTAR_PYRAMID].affine)
        return ELSTAR_OK;
    SCOPED_OBJECT inspector *signs = NULL;
    TRY(inspector_create(fine, fine->blocks[ELSTAR_SIMPLEX].shape, &signs));
    for (int64_t cell = 0; cell < coarse->cell_count; cell++)
        for (int child = 0; mesh_split_of(halves, cell) == split && child < split->count; child++) {
            if (split->shapes[child] == split->whole)
                continue;
            bool affine = false, inside_out = false;
            const elstar_status status =
                inspect_cell(signs, mesh_split_first(halves, cell) + child, &affine, &inside_out);
            if (status == ELSTAR_ERROR_MESH || inside_out)
                return FAIL(
                    ELSTAR_ERROR_MESH,
                    "the pyramid with its apex at %s is too distorted to be refined, as a "
                    "tetrahedron in it would fold; mesh more finely instead",
                    mesh_describe_point(coarse, mesh_point(coarse, mesh_corner(coarse, cell, 4)))
                        .text);
            TRY(status);
        }
    return ELSTAR_OK;
}

/* Replaces `*mesh` by a finer one, which has no topology yet. */
static elstar_status split_mesh(elstar_mesh **mesh)
{
    SCOPED_OBJECT elstar_mesh *coarse = TAKE(*mesh);
    SCOPED_OBJECT numbering *nodes = NULL;
    SCOPED mesh_index *last_cells = NULL;
    TRY(numbering_create_without_periodicity(coarse, 2 * coarse->order, &nodes));
    TRY(topology_find_last_cells(nodes->topology, mesh_stored_count(coarse), &last_cells));
    __attribute__((cleanup(splitting_clear)))
    splitting self = {.halves.coarse = coarse, .nodes = nodes, .last_cells = last_cells};
    for (int family = 0; family < SHAPE_COUNT; family++) {
        if (coarse->blocks[family].count == 0)
            continue;
        self.halves.of_shapes[family] = cell_halves(coarse->blocks[family].shape);
        TRY(tabulate_children(&self.halves.of_shapes[family], coarse->order,
                              &self.of_shapes[family]));
    }
    TRY(mesh_split_count(&self.halves));
    TRY(allocate_children(&self.halves, nodes->stored_count, mesh));
    self.fine = *mesh;
    TRY(parallel_for(mesh_stored_count(coarse),
                     divide_up(LIGHT_GRAIN / 8, MAX(nodes->nodes_per_cell, 1)), split_cells,
                     &self));
    TRY(check_tetrahedra(&self.halves, *mesh));
    return split_relations(&self.halves, *mesh);
}

static elstar_status check_counts(const elstar_mesh *coarse, int times, const mesh_needs *needs)
{
    const int pieces =
        coarse->blocks[ELSTAR_PYRAMID].count > 0 ? MAX_PIECES : 1 << coarse->dimension;
    REQUIRE(MAX(needs->nodes, needs->entities) <= MESH_INDEX_MAX &&
                (double)coarse->total_cell_count * pow(pieces, times) <= MESH_MOST_CELLS,
            "%" PRId64 " cells refined %d times are more than a mesh can hold; refine less",
            coarse->total_cell_count, times);
    return ELSTAR_OK;
}

static elstar_status check_fit(const elstar_mesh *coarse, int times)
{
    const double growth = pow(exp2(times), coarse->dimension);
    double cells[SHAPE_COUNT] = {0};
    for (int64_t cell = 0; cell < coarse->cell_count; cell++)
        cells[mesh_family(coarse, cell)] += growth;
    /* What stays pyramids is 6/8 each time. Tetrahedra, of half their size, fill the rest. */
    if (cells[ELSTAR_PYRAMID] > 0) {
        cells[ELSTAR_SIMPLEX] += 2 * cells[ELSTAR_PYRAMID] * (1 - pow(0.75, times));
        cells[ELSTAR_PYRAMID] *= pow(0.75, times);
    }
    const mesh_sizes like = mesh_sizes_like(coarse);
    const mesh_needs needs = mesh_estimate_needs(&like, cells);
    TRY_TOGETHER(coarse->team, check_counts(coarse, times, &needs));
    const elstar_status status = mesh_check_room(coarse->team, needs.bytes);
    if (status == ELSTAR_OK)
        return ELSTAR_OK;
    return FAIL(status, "%" PRId64 " cells refined %d times %s; refine less",
                coarse->total_cell_count, times, elstar_error_message());
}

static elstar_status refine_share(const elstar_team *team, int times, elstar_mesh **mesh)
{
    for (int i = 0; i < times; i++) {
        TRY(split_mesh(mesh));
        TRY(mesh_connect(*mesh, &NO_CULPRIT));
        if (team)
            TRY(subdomain_trim(team, mesh));
    }
    return ELSTAR_OK;
}

elstar_status elstar_mesh_refine(elstar_mesh *mesh, int times, elstar_mesh **refined)
{
    REQUIRE_GIVEN(refined);
    *refined = NULL;
    REQUIRE_GIVEN(mesh);
    REQUIRE(times >= 0, "a mesh cannot be refined %d times", times);
    if (times > 0)
        TRY(check_fit(mesh, times));
    SCOPED_OBJECT elstar_mesh *self = object_retain(mesh);
    const elstar_status status = refine_share(mesh->team, times, &self);
    TRY(mesh->team && times > 0 ? subdomain_join(mesh->team, status, self)
                                : team_agree(mesh->team, status));
    *refined = TAKE(self);
    return ELSTAR_OK;
}
