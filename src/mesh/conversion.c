/* Makes cells from lists of nodes in other programs' orders, which may have only the edges. */
#include "mesh/conversion.h"

#include "cell/blend.h"
#include "cell/node_order.h"

int conversion_count_listed(const cell_shape *shape, int order, bool edges_only)
{
    int count = shape->corner_count;
    for (int slot = 0; slot < shape->slot_count; slot++)
        count += shape->slots[slot].shape->kind == CELL_LINE ? order - 1 : 0;
    return edges_only ? count : cell_node_count(shape, order);
}

static elstar_status tabulate(conversion *self, const cell_shape *shape, int order,
                              elstar_node_order node_order, bool edges_only)
{
    const int count = cell_node_count(shape, order);
    self->listed_count = conversion_count_listed(shape, order, edges_only);
    TRY(ALLOCATE(self->places, count));
    TRY(ALLOCATE(self->weights, (count - self->listed_count) * count));
    for (int n = 0; n < count; n++)
        self->places[n] = n;
    if (node_order == ELSTAR_ORDER_GMSH)
        node_order_of_gmsh(shape, order, self->places);
    if (node_order == ELSTAR_ORDER_VTK)
        node_order_of_vtk(shape, order, self->places);
    for (int m = 0; self->listed_count + m < count; m++)
        cell_blend_edges(shape, order, self->places[self->listed_count + m],
                         &self->weights[m * count]);
    return ELSTAR_OK;
}

elstar_status conversions_find(conversions *self, const cell_shape *shape, int order,
                               bool edges_only, const conversion **found)
{
    conversion *own = &self->of[shape->family][edges_only];
    *found = own;
    return own->places ? ELSTAR_OK : tabulate(own, shape, order, self->node_order, edges_only);
}

void conversions_clear(conversions *self)
{
    for (int family = 0; family < SHAPE_COUNT; family++)
        for (int edges_only = 0; edges_only < 2; edges_only++) {
            free(self->of[family][edges_only].places);
            free(self->of[family][edges_only].weights);
        }
}

void conversion_complete(const conversion *self, elstar_mesh *mesh, int64_t cell,
                         int64_t *node_count)
{
    const int64_t axes = mesh->axes;
    const int given = self->listed_count, count = mesh_block_of(mesh, cell)->node_count;
    mesh_index *nodes = &mesh->nodes[cell * mesh->nodes_per_cell];
    const double *origin = &mesh->coordinates[nodes[0] * axes];
    for (int m = given; m < count; m++) {
        const double *weights = &self->weights[(m - given) * count];
        for (int axis = 0; axis < axes; axis++) {
            double sum = 0;
            for (int n = 0; n < given; n++)
                sum += weights[self->places[n]] *
                       (mesh->coordinates[nodes[self->places[n]] * axes + axis] - origin[axis]);
            mesh->coordinates[*node_count * axes + axis] = origin[axis] + sum;
        }
        nodes[self->places[m]] = (mesh_index)(*node_count)++;
    }
}
