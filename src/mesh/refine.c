/* Uniform refinement. Child c of cell i is cell i * 2^dimension + c. */
#include <inttypes.h>
#include <math.h>

#include "base/parallel.h"
#include "cell/interpolation.h"
#include "mesh/numbering.h"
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
    const int count = cell_node_count(halves->shape, order);
    for (int child = 0; child < halves->count; child++) {
        TRY(interpolation_to_child(halves->shape, order, child, false, &self->maps[child]));
        TRY(ALLOCATE(self->nodes[child], count));
        for (int n = 0; n < count; n++) {
            int at[3];
            split_node_place(halves, child, order, n, at);
            self->nodes[child][n] = cell_node(halves->shape, 2 * order, at);
        }
    }
    return ELSTAR_OK;
}

typedef struct splitting {
    const elstar_mesh *coarse;
    const numbering *nodes; /* a lattice of twice the order in each coarse cell */
    const mesh_index *last_cells;
    children of_shapes[SHAPE_COUNT];
    elstar_mesh *fine;
} splitting;

static void splitting_clear(splitting *self)
{
    for (int family = 0; family < SHAPE_COUNT; family++)
        children_clear(&self->of_shapes[family]);
}

/* `work` has room for twice a cell's coordinates. */
static void make_child(const splitting *self, int64_t parent, int child, double *work)
{
    const elstar_mesh *coarse = self->coarse;
    const mesh_block *block = mesh_block_of(coarse, parent);
    const children *table = &self->of_shapes[block->shape->family];
    const int axes = coarse->axes;
    mesh_index *own =
        mesh_begin_cell(self->fine, (parent << coarse->dimension) + child, block->shape);
    const double *points = NULL;
    for (int n = 0; n < block->node_count; n++) {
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
    TRY(ALLOCATE(work, 2 * self->coarse->nodes_per_cell * self->coarse->axes));
    for (int64_t parent = parents.begin; parent < parents.end; parent++)
        for (int child = 0; child < 1 << self->coarse->dimension; child++)
            make_child(self, parent, child, work);
    return ELSTAR_OK;
}

/* Replaces `*mesh` by a finer one, which has no topology yet. */
static elstar_status split_mesh(elstar_mesh **mesh)
{
    SCOPED_OBJECT elstar_mesh *coarse = TAKE(*mesh);
    SCOPED_OBJECT numbering *nodes = NULL;
    TRY(numbering_create_without_periodicity(coarse, 2 * coarse->order, &nodes));
    mesh_sizes sizes = mesh_sizes_like(coarse);
    sizes.node_count = nodes->stored_count;
    sizes.is_share = coarse->labels != NULL;
    sizes.stored_count = mesh_stored_count(coarse) << coarse->dimension;
    for (int family = 0; family < SHAPE_COUNT; family++)
        sizes.cell_counts[family] = coarse->blocks[family].count << coarse->dimension;
    TRY(mesh_allocate(&sizes, mesh));

    SCOPED mesh_index *last_cells = NULL;
    TRY(topology_find_last_cells(nodes->topology, mesh_stored_count(coarse), &last_cells));
    __attribute__((cleanup(splitting_clear)))
    splitting self = {.coarse = coarse, .nodes = nodes, .last_cells = last_cells, .fine = *mesh};
    cell_split halves[SHAPE_COUNT] = {{0}};
    for (int family = 0; family < SHAPE_COUNT; family++) {
        if (coarse->blocks[family].count == 0)
            continue;
        (*mesh)->blocks[family].affine = coarse->blocks[family].affine;
        halves[family] = cell_halves(coarse->blocks[family].shape);
        TRY(tabulate_children(&halves[family], coarse->order, &self.of_shapes[family]));
    }
    TRY(parallel_for(mesh_stored_count(coarse),
                     divide_up(LIGHT_GRAIN / 8, MAX(nodes->nodes_per_cell, 1)), split_cells,
                     &self));
    return split_relations(coarse, halves, *mesh);
}

static elstar_status check_counts(const elstar_mesh *coarse, int times, const mesh_needs *needs)
{
    REQUIRE(MAX(needs->nodes, needs->entities) <= MESH_INDEX_MAX &&
                (double)coarse->total_cell_count * pow(exp2(times), coarse->dimension) <=
                    MESH_MOST_CELLS,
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
