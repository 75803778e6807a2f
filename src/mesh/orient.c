/* Turns inside-out cells round, by exchanging their corners 0 and 1 and those above them. */
#include "base/parallel.h"
#include "mesh/fold.h"

/* What turning does to a cell of one shape. Doing it twice undoes it. */
typedef struct turning {
    int node_count;
    int *nodes;
    int sides[MAX_SIDES], orientations[MAX_SIDES]; /* from the side's old frame to its new one */
} turning;

static void turnings_clear(turning (*all)[SHAPE_COUNT])
{
    for (int family = 0; family < SHAPE_COUNT; family++)
        free((*all)[family].nodes);
}

static int turn_node(const cell_shape *shape, int degree, int node)
{
    int at[3], rest = degree;
    cell_node_place(shape, degree, node, at);
    for (int d = 0; d < shape->factors[0]; d++)
        rest -= shape->kind == CELL_PYRAMID && d == 1 ? 0 : at[d];
    at[0] = rest;
    return cell_node(shape, degree, at);
}

static elstar_status tabulate_turning(const elstar_mesh *mesh, const mesh_block *block,
                                      turning *self)
{
    const cell_shape *shape = block->shape;
    TRY(ALLOCATE(self->nodes, block->node_count));
    self->node_count = block->node_count;
    for (int node = 0; node < block->node_count; node++)
        self->nodes[node] = turn_node(shape, mesh->order, node);
    for (int side = 0; side < shape->side_count; side++) {
        const cell_side *old = &shape->sides[side];
        int images[MAX_SIDE_CORNERS] = {0};
        unsigned mask = 0;
        for (int c = 0; c < old->shape->corner_count; c++) {
            images[c] = turn_node(shape, 1, old->corners[c]);
            mask |= 1U << images[c];
        }
        for (int c = 0; c < old->shape->corner_count; c++)
            images[c] = __builtin_popcount(mask & ((1U << images[c]) - 1));
        self->orientations[side] = cell_find_orientation(old->shape, images);
        while (shape->sides[self->sides[side]].slot != cell_find_slot(shape, mask))
            self->sides[side]++;
    }
    return ELSTAR_OK;
}

static void turn_cell(elstar_mesh *mesh, const turning *how, int64_t cell)
{
    mesh_index *nodes = &mesh->nodes[cell * mesh->nodes_per_cell];
    for (int n = 0; n < how->node_count; n++)
        if (n < how->nodes[n]) {
            const mesh_index node = nodes[n];
            nodes[n] = nodes[how->nodes[n]];
            nodes[how->nodes[n]] = node;
        }
}

/* Follows a side through the turning of its cell, and returns what that does to its frame. */
static int turn_side(const elstar_mesh *mesh, const turning *all, const bool *turned, int64_t *side)
{
    const int64_t cell = side_cell(*side);
    const int number = side_number(*side);
    if (!turned[cell])
        return 0;
    *side = side_code(cell, all[mesh_family(mesh, cell)].sides[number]);
    return all[mesh_family(mesh, cell)].orientations[number];
}

static void turn_sides(elstar_mesh *mesh, const turning *all, const bool *turned)
{
    for (int64_t g = 0; g < mesh->group_count; g++)
        for (int64_t i = 0; mesh->groups[g].codimension == OF_SIDES && i < mesh->groups[g].count;
             i++)
            turn_side(mesh, all, turned, &mesh->groups[g].members[i]);
    for (int64_t l = 0; l < mesh->link_count; l++) {
        mesh_link *link = &mesh->links[l];
        const int before = orientation_invert(turn_side(mesh, all, turned, &link->sides[0]));
        const int after = turn_side(mesh, all, turned, &link->sides[1]);
        link->orientation =
            orientation_compose(orientation_compose(before, link->orientation), after);
    }
}

typedef struct inspection {
    elstar_mesh *mesh;
    const turning *turnings;
    inspector *inspectors[MOST_THREADS][SHAPE_COUNT]; /* made when first needed */
    bool *turned;
    bool curved[SHAPE_COUNT]; /* some cell is not affine */
    mesh_culprit *culprit;
} inspection;

static void inspection_clear(inspection *self)
{
    for (int thread = 0; thread < MOST_THREADS; thread++)
        for (int family = 0; family < SHAPE_COUNT; family++)
            object_release(self->inspectors[thread][family]);
}

static elstar_status inspect_cells(void *data, struct stretch cells)
{
    inspection *self = data;
    elstar_mesh *mesh = self->mesh;
    bool affine[SHAPE_COUNT];
    for (int family = 0; family < SHAPE_COUNT; family++)
        affine[family] = mesh->blocks[family].affine;
    for (int64_t cell = cells.begin; cell < cells.end; cell++) {
        const elstar_shape family = mesh_family(mesh, cell);
        inspector **own = &self->inspectors[cells.thread][family];
        if (!*own)
            TRY(inspector_create(mesh, mesh->blocks[family].shape, own));
        const elstar_status status = inspect_cell(*own, cell, &affine[family], &self->turned[cell]);
        if (status != ELSTAR_OK) {
            mesh_blame_cell(self->culprit, cell);
            return status;
        }
        if (self->turned[cell])
            turn_cell(mesh, &self->turnings[family], cell);
    }
    for (int family = 0; family < SHAPE_COUNT; family++)
        if (!affine[family])
            RELAXED_STORE(&self->curved[family], true);
    return ELSTAR_OK;
}

elstar_status mesh_orient(elstar_mesh *mesh, mesh_culprit *culprit)
{
    __attribute__((cleanup(turnings_clear))) turning all[SHAPE_COUNT] = {{0}};
    SCOPED bool *turned = NULL;
    TRY(ALLOCATE(turned, mesh->cell_count));
    for (int family = 0; family < SHAPE_COUNT; family++)
        if (mesh->blocks[family].count > 0)
            TRY(tabulate_turning(mesh, &mesh->blocks[family], &all[family]));

    __attribute__((cleanup(inspection_clear)))
    inspection self = {.mesh = mesh, .turnings = all, .turned = turned, .culprit = culprit};
    TRY(parallel_for(mesh->cell_count, divide_up(LIGHT_GRAIN / 8, MAX(mesh->nodes_per_cell, 1)),
                     inspect_cells, &self));
    for (int family = 0; family < SHAPE_COUNT; family++)
        mesh->blocks[family].affine &= !self.curved[family];
    turn_sides(mesh, all, turned);
    return ELSTAR_OK;
}
