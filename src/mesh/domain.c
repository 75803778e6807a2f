/* A mesh cut into batches, and sets of its cells or sides. */
#include "mesh/space.h"

static void element_set_clear(void *self)
{
    element_set *elements = self;
    for (int precision = 0; precision < PRECISION_COUNT; precision++) {
        elstar_restriction_destroy(elements->coordinate_restrictions[precision]);
        elstar_restriction_destroy(elements->jacobian_restrictions[precision]);
        elstar_vector_destroy(elements->jacobians[precision]);
    }
    elstar_partition_destroy(elements->partition);
    free(elements->members);
}

static void domain_clear(void *self)
{
    domain *cleared = self;
    for (int precision = 0; precision < PRECISION_COUNT; precision++)
        elstar_vector_destroy(cleared->coordinates[precision]);
    for (int family = 0; family < ELSTAR_SHAPE_COUNT; family++)
        object_release(cleared->cells[family]);
    elstar_partition_destroy(cleared->partition);
    object_release(cleared->mesh);
    object_release(cleared->runtime);
    pthread_mutex_destroy(&cleared->lock);
}

static void find_centroids(const elstar_mesh *mesh, double *centroids)
{
    const int64_t axes = mesh->axes;
    for (int64_t cell = 0; cell < mesh->cell_count; cell++) {
        const int corner_count = mesh_shape(mesh, cell)->corner_count;
        const double share = 1.0 / corner_count;
        for (int corner = 0; corner < corner_count; corner++) {
            const double *point = &mesh->coordinates[mesh_corner(mesh, cell, corner) * axes];
            for (int axis = 0; axis < axes; axis++)
                centroids[cell * axes + axis] += share * point[axis];
        }
    }
}

static elstar_status list_vertices(const elstar_mesh *mesh, int *per_cell, int64_t **vertices)
{
    SCOPED_OBJECT numbering *linear = NULL;
    TRY(numbering_create(mesh->topology, 1, &linear));
    TRY(ALLOCATE(*vertices, mesh->cell_count * linear->nodes_per_cell));
    numbering_list(linear, *vertices);
    *per_cell = linear->nodes_per_cell;
    return ELSTAR_OK;
}

static elstar_status create_partition(domain *self, int batch_count, int64_t bytes_per_cell)
{
    const elstar_mesh *mesh = self->mesh;
    SCOPED int64_t *vertices = NULL;
    SCOPED double *centroids = NULL;
    int per_cell = 0;
    TRY(list_vertices(mesh, &per_cell, &vertices));
    TRY(ALLOCATE(centroids, mesh->cell_count * mesh->axes));
    find_centroids(mesh, centroids);
    const elstar_partition_options options = {.size = sizeof options,
                                              .cell_count = mesh->cell_count,
                                              .nodes = vertices,
                                              .nodes_per_cell = per_cell,
                                              .centroids = centroids,
                                              .dimension = mesh->axes,
                                              .batch_count = batch_count,
                                              .bytes_per_cell = bytes_per_cell};
    return elstar_partition_create(self->runtime, &options, &self->partition);
}

static int64_t parent_cell(const element_set *elements, int64_t element)
{
    if (!elements->members)
        return element;
    return elements->of_sides ? side_cell(elements->members[element]) : elements->members[element];
}

static const cell_shape *member_shape(const elstar_mesh *mesh, bool of_sides, int64_t member)
{
    return of_sides ? mesh_side(mesh, member)->shape : mesh_shape(mesh, member);
}

/* Takes the `own_count` members that have this shape. */
static elstar_status create_subset(const domain *self, bool of_sides, const cell_shape *shape,
                                   int64_t own_count, const int64_t *members, element_set **result)
{
    TRY(OBJECT_CREATE(*result, element_set_clear));
    element_set *elements = *result;
    elements->shape = shape;
    elements->of_sides = of_sides;
    SCOPED int64_t *parents = NULL;
    TRY(ALLOCATE(elements->members, own_count));
    TRY(ALLOCATE(parents, own_count));
    for (; elements->count < own_count; members++)
        if (member_shape(self->mesh, of_sides, *members) == shape) {
            elements->members[elements->count] = *members;
            parents[elements->count] = parent_cell(elements, elements->count);
            elements->count++;
        }
    return elstar_partition_create_subset(self->partition, own_count, parents,
                                          &elements->partition);
}

static elstar_status select_by_shape(const domain *self, const elstar_region_options *options,
                                     element_set *result[ELSTAR_SHAPE_COUNT])
{
    const bool of_sides = options->boundary;
    SCOPED int64_t *members = NULL;
    int64_t count = 0, counts[ELSTAR_SHAPE_COUNT] = {0};
    TRY(mesh_select(self->mesh, options, &count, &members));
    if (count == 0) {
        const cell_shape *shape = member_shape(self->mesh, of_sides, 0);
        return create_subset(self, of_sides, shape, 0, members, &result[shape->family]);
    }
    for (int64_t i = 0; i < count; i++)
        counts[member_shape(self->mesh, of_sides, members[i])->family]++;
    for (int family = 0; family < ELSTAR_SHAPE_COUNT; family++)
        if (counts[family] > 0)
            TRY(create_subset(self, of_sides,
                              cell_shape_of((elstar_shape)family, self->mesh->dimension - of_sides),
                              counts[family], members, &result[family]));
    return ELSTAR_OK;
}

elstar_status domain_create(elstar_runtime *runtime, elstar_mesh *mesh, int batch_count,
                            int64_t bytes_per_cell, domain **result)
{
    SCOPED_OBJECT domain *self = NULL;
    TRY(OBJECT_CREATE(self, domain_clear));
    pthread_mutex_init(&self->lock, NULL);
    self->runtime = object_retain(runtime);
    self->mesh = object_retain(mesh);
    TRY(create_partition(self, batch_count, bytes_per_cell));
    if (mesh->families) {
        TRY(select_by_shape(self, &(elstar_region_options){0}, self->cells));
    } else {
        element_set **all = &self->cells[mesh->family];
        TRY(OBJECT_CREATE(*all, element_set_clear));
        (*all)->shape = mesh_shape(mesh, 0);
        (*all)->count = mesh->cell_count;
        (*all)->partition = object_retain(self->partition);
    }
    *result = TAKE(self);
    return ELSTAR_OK;
}

elstar_status domain_select(domain *self, const elstar_region_options *options,
                            element_set *result[ELSTAR_SHAPE_COUNT])
{
    if (options->boundary || options->group || options->excluded_count > 0)
        return select_by_shape(self, options, result);
    for (int family = 0; family < ELSTAR_SHAPE_COUNT; family++)
        result[family] = object_retain(self->cells[family]);
    return ELSTAR_OK;
}

elstar_status domain_restrict(const domain *self, const element_set *elements,
                              const numbering *nodes, elstar_layout *layout,
                              const uint8_t *constrained, elstar_restriction **restriction)
{
    const elstar_mesh *mesh = self->mesh;
    const int degree = nodes ? nodes->degree : mesh->order;
    const int per_element = cell_node_count(elements->shape, degree);
    SCOPED_SIDE_LATTICES side_lattices sides = {0};
    SCOPED int64_t *list = NULL;
    if (elements->of_sides)
        TRY(side_lattices_fill(&sides, mesh, degree));
    TRY(ALLOCATE(list, elements->count * per_element));
    for (int64_t element = 0; element < elements->count; element++) {
        const int64_t cell = parent_cell(elements, element);
        const elstar_shape family = mesh_family(mesh, cell);
        const int *on_side = elements->of_sides
                                 ? sides.nodes[family][side_number(elements->members[element])]
                                 : NULL;
        for (int n = 0; n < per_element; n++) {
            const int node = on_side ? on_side[n] : n;
            list[element * per_element + n] =
                nodes ? numbering_node_at(nodes, cell, &nodes->places[family][node])
                      : mesh->nodes[cell * mesh->nodes_per_cell + node];
        }
    }
    const elstar_restriction_options options = {.size = sizeof options,
                                                .elements =
                                                    elements->members ? elements->partition : NULL,
                                                .nodes = list,
                                                .nodes_per_element = per_element,
                                                .constrained = constrained};
    return elstar_restriction_create(layout, &options, restriction);
}
