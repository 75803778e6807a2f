/* The vectors from which kernels get positions and Jacobians. */
#include "base/parallel.h"
#include "linalg/vector.h"
#include "space/space.h"

static elstar_status create_filled(elstar_layout *layout, int64_t length, const double *values,
                                   elstar_vector **vector)
{
    SCOPED_OBJECT elstar_vector *filled = NULL;
    TRY(elstar_vector_create(layout, &filled));
    TRY(elstar_vector_write(filled, length, values));
    *vector = TAKE(filled);
    return ELSTAR_OK;
}

/* A cell that has fewer nodes than others repeats its first. */
static void list_cell(const void *data, int64_t cell, int64_t *nodes)
{
    const elstar_mesh *mesh = data;
    const int count = mesh_block_of(mesh, cell)->node_count;
    for (int n = 0; n < mesh->nodes_per_cell; n++)
        nodes[n] = mesh->nodes[cell * mesh->nodes_per_cell + (n < count ? n : 0)];
}

static elstar_status create_coordinates(domain *self, elstar_precision precision)
{
    const elstar_mesh *mesh = self->mesh;
    const struct node_lists lists = {
        .per_element = mesh->nodes_per_cell, .function = list_cell, .data = mesh};
    const elstar_layout_options options = {
        .node_count = mesh->node_count, .components = mesh->axes, .precision = precision};
    SCOPED_OBJECT elstar_layout *layout = NULL;
    TRY(layout_create_of_nodes(self->partition, options, &lists, &layout));
    return create_filled(layout, mesh->node_count * mesh->axes, mesh->coordinates,
                         &self->coordinates[precision]);
}

elstar_status geometry_coordinates(domain *self, element_set *elements, elstar_precision precision,
                                   elstar_field *field)
{
    if (!self->coordinates[precision])
        TRY(create_coordinates(self, precision));
    field->vector = self->coordinates[precision];
    if (!elements->coordinate_restrictions[precision])
        TRY(domain_restrict(self, elements, NULL, field->vector->layout, NULL, NULL, NULL,
                            &elements->coordinate_restrictions[precision]));
    field->restriction = elements->coordinate_restrictions[precision];
    return ELSTAR_OK;
}

/* A vector of values[element][component][node] with its restriction, for the caller to destroy. */
static elstar_status create_strided(const element_set *elements, elstar_precision precision,
                                    int nodes, int components, const double *values,
                                    elstar_restriction **restriction, elstar_vector **vector)
{
    const elstar_strided_options options = {.size = sizeof options,
                                            .nodes_per_element = nodes,
                                            .components = components,
                                            .precision = precision};
    SCOPED_OBJECT elstar_restriction *strided = NULL;
    elstar_layout *layout = NULL;
    TRY(elstar_restriction_create_strided(elements->partition, &options, &strided));
    TRY(elstar_restriction_layout(strided, &layout));
    TRY(create_filled(layout, elements->count * components * nodes, values, vector));
    *restriction = TAKE(strided);
    return ELSTAR_OK;
}

/* Values that are worked out for each element. */
typedef struct filling {
    const elstar_mesh *mesh;
    const element_set *elements;
    const element_nodes *lister;
    double *values;
} filling;

static elstar_status fill_local_nodes(void *data, struct stretch elements)
{
    const filling *self = data;
    const double *coordinates = self->mesh->coordinates;
    const int axes = self->mesh->axes, count = self->lister->count;
    SCOPED int64_t *nodes = NULL;
    TRY(ALLOCATE(nodes, count));
    for (int64_t element = elements.begin; element < elements.end; element++) {
        element_nodes_list(self->lister, element, nodes);
        for (int axis = 0; axis < axes; axis++)
            for (int n = 0; n < count; n++)
                self->values[(element * axes + axis) * count + n] =
                    coordinates[nodes[n] * axes + axis] - coordinates[nodes[0] * axes + axis];
    }
    return ELSTAR_OK;
}

/* Each element's nodes, from its own first one, in single precision. */
static elstar_status create_local_nodes(const domain *self, element_set *elements)
{
    SCOPED_ELEMENT_NODES element_nodes lister = {0};
    SCOPED double *values = NULL;
    TRY(element_nodes_begin(&lister, self->mesh, elements, NULL));
    const int axes = self->mesh->axes, count = lister.count;
    TRY(ALLOCATE_UNSET(values, elements->count * axes * count));
    TRY(parallel_for(elements->count, CELL_GRAIN, fill_local_nodes,
                     &(filling){self->mesh, elements, &lister, values}));
    return create_strided(elements, ELSTAR_SINGLE, count, axes, values,
                          &elements->jacobian_restrictions[ELSTAR_SINGLE],
                          &elements->jacobians[ELSTAR_SINGLE]);
}

/* Shared coordinates in single precision would lose the shape of every cell that is small beside
 * its distance from the origin, wherever that is put. */
elstar_status geometry_for_gradient(domain *self, element_set *elements, elstar_precision precision,
                                    elstar_field *field)
{
    if (precision == ELSTAR_DOUBLE)
        return geometry_coordinates(self, elements, precision, field);
    if (!elements->jacobians[precision])
        TRY(create_local_nodes(self, elements));
    field->restriction = elements->jacobian_restrictions[precision];
    field->vector = elements->jacobians[precision];
    return ELSTAR_OK;
}

/* Fills jacobian[direction][axis] from the edges at the element's first corner. */
static void constant_jacobian(const elstar_mesh *mesh, const element_set *elements, int64_t member,
                              double *jacobian)
{
    const cell_shape *shape = elements->shape;
    if (shape->dimension == 0)
        jacobian[0] = mesh_side(mesh, member)->faces_inward ? -1 : 1;
    const double *origin = NULL;
    for (int d = -1; d < shape->dimension; d++) {
        const int corner = d < 0 ? 0 : shape->direction_corners[d];
        const int64_t node = elements->of_sides ? mesh_outward_corner(mesh, member, corner)
                                                : mesh_corner(mesh, member, corner);
        const double *point = &mesh->coordinates[node * mesh->axes];
        for (int axis = 0; origin && axis < mesh->axes; axis++)
            *jacobian++ = (point[axis] - origin[axis]) / 2;
        origin = origin ? origin : point;
    }
}

elstar_status geometry_create_constants(const element_set *elements, elstar_precision precision,
                                        int components, const double *values,
                                        elstar_restriction **restriction, elstar_vector **vector)
{
    return create_strided(elements, precision, 1, components, values, restriction, vector);
}

static int jacobian_components(const elstar_mesh *mesh, const element_set *elements)
{
    return MAX(1, elements->shape->dimension * mesh->axes);
}

static elstar_status fill_jacobians(void *data, struct stretch stretch)
{
    const filling *self = data;
    const element_set *elements = self->elements;
    const int components = jacobian_components(self->mesh, elements);
    for (int64_t element = stretch.begin; element < stretch.end; element++)
        constant_jacobian(self->mesh, elements,
                          elements->members ? elements->members[element] : element,
                          &self->values[element * components]);
    return ELSTAR_OK;
}

static elstar_status create_jacobians(const elstar_mesh *mesh, element_set *elements,
                                      elstar_precision precision)
{
    const int components = jacobian_components(mesh, elements);
    SCOPED double *values = NULL;
    TRY(ALLOCATE_UNSET(values, elements->count * components));
    TRY(parallel_for(elements->count, CELL_GRAIN, fill_jacobians,
                     &(filling){mesh, elements, NULL, values}));
    return geometry_create_constants(elements, precision, components, values,
                                     &elements->jacobian_restrictions[precision],
                                     &elements->jacobians[precision]);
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
