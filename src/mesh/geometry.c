/* The vectors from which kernels get positions and Jacobians. */
#include "mesh/space.h"

static elstar_status create_filled(elstar_layout *layout, int64_t length, const double *values,
                                   elstar_vector **vector)
{
    SCOPED_OBJECT elstar_vector *filled = NULL;
    TRY(elstar_vector_create(layout, &filled));
    TRY(elstar_vector_write(filled, length, values));
    *vector = TAKE(filled);
    return ELSTAR_OK;
}

static elstar_status create_coordinates(domain *self, elstar_precision precision)
{
    const elstar_mesh *mesh = self->mesh;
    SCOPED int64_t *nodes = NULL;
    TRY(ALLOCATE(nodes, mesh->cell_count * mesh->nodes_per_cell));
    for (int64_t i = 0; i < mesh->cell_count * mesh->nodes_per_cell; i++)
        nodes[i] = mesh->nodes[i];
    const elstar_layout_options options = {.size = sizeof options,
                                           .node_count = mesh->node_count,
                                           .components = mesh->dimension,
                                           .precision = precision,
                                           .nodes = nodes,
                                           .nodes_per_cell = mesh->nodes_per_cell};
    SCOPED_OBJECT elstar_layout *layout = NULL;
    TRY(elstar_layout_create(self->cells->partition, &options, &layout));
    free(TAKE(nodes));
    return create_filled(layout, mesh->node_count * mesh->dimension, mesh->coordinates,
                         &self->coordinates[precision]);
}

elstar_status geometry_coordinates(domain *self, element_set *elements, elstar_precision precision,
                                   elstar_field *field)
{
    if (!self->coordinates[precision])
        TRY(create_coordinates(self, precision));
    if (!elements->coordinate_restrictions[precision]) {
        elstar_layout *layout = NULL;
        TRY(elstar_vector_layout(self->coordinates[precision], &layout));
        TRY(domain_restrict(self, elements, NULL, layout, NULL,
                            &elements->coordinate_restrictions[precision]));
    }
    field->restriction = elements->coordinate_restrictions[precision];
    field->vector = self->coordinates[precision];
    return ELSTAR_OK;
}

/* Fills jacobian[direction][axis] from the edges at the element's first corner. */
static void constant_jacobian(const elstar_mesh *mesh, bool is_side, int64_t member,
                              double *jacobian)
{
    const int dimension = mesh->dimension, directions = dimension - is_side;
    const int64_t cell = is_side ? side_cell(member) : member;
    if (directions == 0)
        jacobian[0] = side_faces_inward(side_number(member)) ? -1 : 1;
    const double *origin = NULL;
    for (int corner = 0; corner < 1 << directions; corner = corner ? 2 * corner : 1) {
        const int64_t node = mesh_corner(
            mesh, cell,
            is_side ? cell_outward_side_node(dimension, 2, side_number(member), corner) : corner);
        const double *point = &mesh->coordinates[node * dimension];
        for (int axis = 0; origin && axis < dimension; axis++)
            *jacobian++ = (point[axis] - origin[axis]) / 2;
        origin = origin ? origin : point;
    }
}

static elstar_status create_jacobians(const elstar_mesh *mesh, element_set *elements,
                                      elstar_precision precision)
{
    const int components = MAX(1, (mesh->dimension - elements->of_sides) * mesh->dimension);
    const elstar_strided_options options = {.size = sizeof options,
                                            .nodes_per_element = 1,
                                            .components = components,
                                            .precision = precision};
    SCOPED_OBJECT elstar_restriction *restriction = NULL;
    elstar_layout *layout = NULL;
    TRY(elstar_restriction_create_strided(elements->partition, &options, &restriction));
    TRY(elstar_restriction_layout(restriction, &layout));

    SCOPED double *values = NULL;
    TRY(ALLOCATE(values, elements->count * components));
    for (int64_t element = 0; element < elements->count; element++)
        constant_jacobian(mesh, elements->of_sides,
                          elements->members ? elements->members[element] : element,
                          &values[element * components]);
    TRY(create_filled(layout, elements->count * components, values,
                      &elements->jacobians[precision]));
    elements->jacobian_restrictions[precision] = TAKE(restriction);
    return ELSTAR_OK;
}

elstar_status geometry_constant_jacobians(const domain *self, element_set *elements,
                                          elstar_precision precision, elstar_field *field)
{
    if (!elements->jacobians[precision])
        TRY(create_jacobians(self->mesh, elements, precision));
    field->restriction = elements->jacobian_restrictions[precision];
    field->vector = elements->jacobians[precision];
    return ELSTAR_OK;
}
