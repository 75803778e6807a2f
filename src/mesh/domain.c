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
    object_release(cleared->cells);
    object_release(cleared->mesh);
    object_release(cleared->runtime);
    pthread_mutex_destroy(&cleared->lock);
}

static void find_centroids(const elstar_mesh *mesh, double *centroids)
{
    const int64_t dimension = mesh->dimension;
    const double share = 1.0 / (1 << dimension);
    for (int64_t cell = 0; cell < mesh->cell_count; cell++)
        for (int corner = 0; corner < 1 << dimension; corner++) {
            const double *point = &mesh->coordinates[mesh_corner(mesh, cell, corner) * dimension];
            for (int axis = 0; axis < dimension; axis++)
                centroids[cell * dimension + axis] += share * point[axis];
        }
}

static elstar_status list_vertices(const elstar_mesh *mesh, int64_t **vertices)
{
    SCOPED_OBJECT numbering *linear = NULL;
    TRY(numbering_create(mesh->topology, 1, &linear));
    TRY(ALLOCATE(*vertices, mesh->cell_count * linear->nodes_per_cell));
    numbering_list(linear, *vertices);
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
    TRY(OBJECT_CREATE(self->cells, element_set_clear));
    self->cells->count = mesh->cell_count;

    SCOPED int64_t *vertices = NULL;
    SCOPED double *centroids = NULL;
    TRY(list_vertices(mesh, &vertices));
    TRY(ALLOCATE(centroids, mesh->cell_count * mesh->dimension));
    find_centroids(mesh, centroids);
    const elstar_partition_options options = {.size = sizeof options,
                                              .cell_count = mesh->cell_count,
                                              .nodes = vertices,
                                              .nodes_per_cell = 1 << mesh->dimension,
                                              .centroids = centroids,
                                              .dimension = mesh->dimension,
                                              .batch_count = batch_count,
                                              .bytes_per_cell = bytes_per_cell};
    TRY(elstar_partition_create(runtime, &options, &self->cells->partition));
    *result = TAKE(self);
    return ELSTAR_OK;
}

static int64_t parent_cell(const element_set *elements, int64_t element)
{
    if (!elements->members)
        return element;
    return elements->of_sides ? side_cell(elements->members[element]) : elements->members[element];
}

elstar_status domain_select(domain *self, const elstar_region_options *options,
                            element_set **result)
{
    if (!options->boundary && !options->group && options->excluded_count == 0) {
        *result = object_retain(self->cells);
        return ELSTAR_OK;
    }
    SCOPED_OBJECT element_set *elements = NULL;
    TRY(OBJECT_CREATE(elements, element_set_clear));
    elements->of_sides = options->boundary;
    TRY(mesh_select(self->mesh, options, &elements->count, &elements->members));
    SCOPED int64_t *parents = NULL;
    TRY(ALLOCATE(parents, elements->count));
    for (int64_t element = 0; element < elements->count; element++)
        parents[element] = parent_cell(elements, element);
    TRY(elstar_partition_create_subset(self->cells->partition, elements->count, parents,
                                       &elements->partition));
    *result = TAKE(elements);
    return ELSTAR_OK;
}

elstar_status domain_restrict(const domain *self, const element_set *elements,
                              const numbering *nodes, elstar_layout *layout,
                              const uint8_t *constrained, elstar_restriction **restriction)
{
    const elstar_mesh *mesh = self->mesh;
    const int width = (nodes ? nodes->degree : mesh->order) + 1;
    const int per_element = integer_power(width, mesh->dimension - elements->of_sides);
    SCOPED int64_t *list = NULL;
    TRY(ALLOCATE(list, elements->count * per_element));
    for (int64_t element = 0; element < elements->count; element++) {
        const int64_t cell = parent_cell(elements, element);
        for (int n = 0; n < per_element; n++) {
            int node = n;
            if (elements->of_sides)
                node = cell_outward_side_node(mesh->dimension, width,
                                              side_number(elements->members[element]), n);
            list[element * per_element + n] = nodes
                                                  ? numbering_node(nodes, cell, node)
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
