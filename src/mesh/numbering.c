/* Numbers a grid of nodes in every cell, so that neighbours agree on those that they share. */
#include "mesh/numbering.h"

static void numbering_clear(void *self)
{
    numbering *cleared = self;
    object_release(cleared->topology);
    free(cleared->run_starts);
    free(cleared->in_run);
    free(cleared->places);
}

static void tabulate_places(numbering *self)
{
    const int dimension = self->topology->dimension;
    int counts[MAX_SLOTS] = {0};
    for (int node = 0; node < self->nodes_per_cell; node++) {
        const int slot = cell_node_slot(dimension, self->degree + 1, node);
        const int offset = counts[slot]++;
        const bool turns = slot_dimension(slot) > 0 && slot_dimension(slot) < dimension;
        self->places[node].slot = slot;
        for (int orientation = 0; orientation < ORIENTATION_COUNT; orientation++)
            self->places[node].offsets[orientation] =
                turns ? orientation_apply(orientation, self->degree - 1, offset) : offset;
    }
}

elstar_status numbering_create(topology *entities, int degree, numbering **result)
{
    SCOPED_OBJECT numbering *self = NULL;
    TRY(OBJECT_CREATE(self, numbering_clear));
    self->topology = object_retain(entities);
    self->degree = degree;
    self->nodes_per_cell = integer_power(degree + 1, entities->dimension);
    TRY(ALLOCATE(self->places, self->nodes_per_cell));
    tabulate_places(self);

    const int inner = degree - 1;
    const int inside[4] = {1, inner, inner * inner, inner * inner * inner};
    TRY(ALLOCATE(self->run_starts, divide_up(entities->entity_count, ENTITIES_PER_RUN)));
    TRY(ALLOCATE(self->in_run, entities->entity_count));
    int64_t count = 0;
    for (int64_t entity = 0; entity < entities->entity_count; entity++) {
        if (entity % ENTITIES_PER_RUN == 0)
            self->run_starts[entity / ENTITIES_PER_RUN] = count;
        self->in_run[entity] = (uint32_t)(count - self->run_starts[entity / ENTITIES_PER_RUN]);
        count += inside[entities->dimensions[entity]];
    }
    self->node_count = count;
    *result = TAKE(self);
    return ELSTAR_OK;
}

elstar_status numbering_create_without_periodicity(const elstar_mesh *mesh, int degree,
                                                   numbering **result)
{
    SCOPED_OBJECT topology *unglued = NULL;
    TRY(topology_without_periodicity(mesh, &unglued));
    return numbering_create(unglued, degree, result);
}

void numbering_list(const numbering *self, int64_t *restrict nodes)
{
    for (int64_t cell = 0; cell < self->topology->cell_count; cell++)
        for (int node = 0; node < self->nodes_per_cell; node++)
            *nodes++ = numbering_node(self, cell, node);
}

elstar_status numbering_coordinates(const numbering *self, const elstar_mesh *mesh,
                                    elstar_rule rule, double *coordinates)
{
    const int64_t dimension = mesh->dimension;
    const int64_t length = MAX(self->nodes_per_cell, mesh->nodes_per_cell) * dimension;
    interpolation matrix;
    TRY(interpolation_between_rules(ELSTAR_UNIFORM, mesh->order + 1, rule, self->degree + 1,
                                    &matrix));
    const interpolation *const matrices[3] = {&matrix, &matrix, &matrix};
    SCOPED double *work = NULL;
    TRY(ALLOCATE(work, 2 * length));
    for (int64_t cell = 0; cell < mesh->cell_count; cell++) {
        mesh_cell_points(mesh, cell, work);
        const double *points =
            cell_interpolate(mesh->dimension, mesh->dimension, matrices, work, work + length);
        for (int n = 0; n < self->nodes_per_cell; n++) {
            double *point = &coordinates[numbering_node(self, cell, n) * dimension];
            for (int axis = 0; axis < dimension; axis++)
                point[axis] = points[n * dimension + axis];
        }
    }
    return ELSTAR_OK;
}
