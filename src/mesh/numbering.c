/* Numbers a lattice of nodes in every cell, so that neighbours agree on those that they share. */
#include "mesh/numbering.h"

static void numbering_clear(void *self)
{
    numbering *cleared = self;
    object_release(cleared->topology);
    free(cleared->run_starts);
    free(cleared->in_run);
    for (int family = 0; family < SHAPE_COUNT; family++)
        free(cleared->places[family]);
}

static elstar_status tabulate_places(numbering *self, const cell_shape *shape)
{
    const int node_count = self->node_counts[shape->family] = cell_node_count(shape, self->degree);
    self->nodes_per_cell = MAX(self->nodes_per_cell, node_count);
    TRY(ALLOCATE(self->places[shape->family], node_count));
    int counts[MAX_SLOTS] = {0};
    for (int node = 0; node < node_count; node++) {
        node_place *place = &self->places[shape->family][node];
        place->slot = (int16_t)cell_node_slot(shape, self->degree, node);
        const cell_shape *entity = shape->slots[place->slot].shape;
        const int width = simplex_inner_degree(entity->factors[0], self->degree) + 1;
        const int offset = counts[place->slot]++;
        place->offsets[0] = (int16_t)offset;
        for (int i = 1; i < entity->orientation_count; i++)
            place->offsets[entity->orientations[i]] =
                (int16_t)orientation_apply(entity->orientations[i], width, offset);
    }
    return ELSTAR_OK;
}

/* The mesh's own cells come first, and so do their entities. */
static int64_t count_own_entities(const topology *entities)
{
    if (entities->mesh->ghost_count == 0)
        return entities->entity_count;
    mesh_index last = -1;
    for (int64_t place = 0; place < entities->mesh->cell_count * entities->slot_count; place++)
        last = MAX(last, entities->entities[place]);
    return last + 1;
}

elstar_status numbering_create(topology *entities, int degree, numbering **result)
{
    SCOPED_OBJECT numbering *self = NULL;
    TRY(OBJECT_CREATE(self, numbering_clear));
    self->topology = object_retain(entities);
    self->degree = degree;
    for (int family = 0; family < SHAPE_COUNT; family++)
        if (entities->mesh->blocks[family].count > 0)
            TRY(tabulate_places(self, entities->mesh->blocks[family].shape));

    int inside[CELL_KINDS];
    for (int kind = 0; kind < CELL_KINDS; kind++)
        inside[kind] = cell_inner_count(cell_shape_of_kind((cell_kind)kind), degree);
    TRY(ALLOCATE(self->run_starts, divide_up(entities->entity_count, ENTITIES_PER_RUN)));
    TRY(ALLOCATE(self->in_run, entities->entity_count));
    const int64_t own_count = count_own_entities(entities);
    int64_t count = 0;
    for (int64_t entity = 0; entity < entities->entity_count; entity++) {
        if (entity % ENTITIES_PER_RUN == 0)
            self->run_starts[entity / ENTITIES_PER_RUN] = count;
        self->in_run[entity] = (uint32_t)(count - self->run_starts[entity / ENTITIES_PER_RUN]);
        count += inside[entities->kinds[entity]];
        if (entity < own_count)
            self->node_count = count;
    }
    self->stored_count = count;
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
    for (int64_t cell = 0; cell < self->topology->mesh->cell_count;
         cell++, nodes += self->nodes_per_cell) {
        const elstar_shape family = mesh_family(self->topology->mesh, cell);
        for (int node = 0; node < self->node_counts[family]; node++)
            nodes[node] = numbering_node_at(self, cell, &self->places[family][node]);
        for (int node = self->node_counts[family]; node < self->nodes_per_cell; node++)
            nodes[node] = nodes[0];
    }
}

/* A node that a ghost has too is known by its first place in the whole mesh's list of all cells'
 * nodes. Each rank that has the node stores all the cells around it. */
elstar_status numbering_global_nodes(const numbering *self, int64_t **global_nodes)
{
    const elstar_mesh *mesh = self->topology->mesh;
    if (!mesh->labels)
        return ELSTAR_OK;
    TRY(ALLOCATE(*global_nodes, self->node_count));
    int64_t *numbers = *global_nodes;
    for (int64_t node = 0; node < self->node_count; node++)
        numbers[node] = -1;
    for (int64_t cell = mesh_stored_count(mesh) - 1; cell >= 0; cell--)
        for (int n = 0; n < self->node_counts[mesh_family(mesh, cell)]; n++) {
            const int64_t node = numbering_node(self, cell, n);
            const int64_t place = mesh->labels[cell].number * self->nodes_per_cell + n;
            if (node < self->node_count &&
                (numbers[node] < 0 ? cell >= mesh->cell_count : place < numbers[node]))
                numbers[node] = place;
        }
    return ELSTAR_OK;
}

void side_lattices_clear(side_lattices *self)
{
    for (int family = 0; family < SHAPE_COUNT; family++)
        for (int side = 0; side < MAX_SIDES; side++)
            free(self->nodes[family][side]);
}

elstar_status side_lattices_fill(side_lattices *self, const elstar_mesh *mesh, int degree)
{
    for (int family = 0; family < SHAPE_COUNT; family++) {
        const cell_shape *shape = mesh->blocks[family].shape;
        for (int side = 0; shape && side < shape->side_count; side++) {
            TRY(ALLOCATE(self->nodes[family][side],
                         cell_node_count(shape->sides[side].shape, degree)));
            cell_side_nodes(shape, degree, side, true, self->nodes[family][side]);
        }
    }
    return ELSTAR_OK;
}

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

elstar_status numbering_coordinates(const numbering *self, const elstar_mesh *mesh,
                                    elstar_rule rule, double *coordinates)
{
    SCOPED_NODE_PLACER node_placer placer = {0};
    TRY(node_placer_begin(&placer, mesh, rule, self->degree));
    for (int64_t cell = 0; cell < mesh->cell_count; cell++) {
        const elstar_shape family = mesh_family(mesh, cell);
        for (int n = 0; n < self->node_counts[family]; n++)
            node_placer_place(
                &placer, cell, n,
                &coordinates[numbering_node_at(self, cell, &self->places[family][n]) * mesh->axes]);
    }
    return ELSTAR_OK;
}
