/* Finds where in space the nodes of a lattice lie. */
#include "mesh/placer.h"

#include "base/parallel.h"

void node_placer_clear(node_placer *self)
{
    for (int family = 0; family < SHAPE_COUNT; family++)
        object_release(self->maps[family]);
    free(self->work);
}

elstar_status node_placer_begin(node_placer *self, const elstar_mesh *mesh, elstar_rule rule,
                                int degree)
{
    self->mesh = mesh;
    self->cell = -1;
    self->length =
        (int64_t)integer_power(MAX(degree, mesh->order) + 1, mesh->dimension) * mesh->axes;
    for (int family = 0; family < SHAPE_COUNT; family++)
        if (mesh->blocks[family].count > 0)
            TRY(interpolation_between_nodes(mesh->blocks[family].shape, ELSTAR_UNIFORM, mesh->order,
                                            rule, degree, &self->maps[family]));
    return ALLOCATE(self->work, 2 * self->length);
}

void node_placer_place(node_placer *self, int64_t cell, int node, double *point)
{
    const int axes = self->mesh->axes;
    if (cell != self->cell) {
        mesh_cell_points(self->mesh, cell, self->work);
        self->points = interpolation_apply(self->maps[mesh_family(self->mesh, cell)], axes,
                                           self->work, self->work + self->length);
        self->cell = cell;
    }
    for (int axis = 0; axis < axes; axis++)
        point[axis] = self->points[node * axes + axis];
}

typedef struct locating {
    const numbering *numbers;
    const mesh_index *last_cells;
    node_placer placer; /* whose maps the threads share */
    double *coordinates;
} locating;

static elstar_status locate_nodes(void *data, struct stretch cells)
{
    const locating *self = data;
    const numbering *numbers = self->numbers;
    node_placer placer = self->placer;
    SCOPED double *work = NULL;
    TRY(ALLOCATE(work, 2 * placer.length));
    placer.work = work;
    for (int64_t cell = cells.begin; cell < cells.end; cell++) {
        const elstar_shape family = mesh_family(placer.mesh, cell);
        for (int n = 0; n < numbers->node_counts[family]; n++) {
            const node_place *own = &numbers->places[family][n];
            if (numbering_is_last(numbers, self->last_cells, cell, own))
                node_placer_place(
                    &placer, cell, n,
                    &self->coordinates[numbering_node_at(numbers, cell, own) * placer.mesh->axes]);
        }
    }
    return ELSTAR_OK;
}

elstar_status numbering_coordinates(const numbering *self, const elstar_mesh *mesh,
                                    elstar_rule rule, double *coordinates)
{
    SCOPED_NODE_PLACER node_placer placer = {0};
    SCOPED mesh_index *last_cells = NULL;
    TRY(node_placer_begin(&placer, mesh, rule, self->degree));
    TRY(topology_find_last_cells(self->topology, mesh->cell_count, &last_cells));
    return parallel_for(mesh->cell_count, divide_up(LIGHT_GRAIN, self->nodes_per_cell),
                        locate_nodes, &(locating){self, last_cells, placer, coordinates});
}
