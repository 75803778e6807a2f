/* Numbers a lattice of nodes in every cell, so that neighbours agree on those that they share. */
#include "mesh/numbering.h"

#include "base/parallel.h"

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

/* Numbers the nodes within each run of entities, and puts their count in its `run_starts`. */
static elstar_status number_runs(void *data, struct stretch runs)
{
    const numbering *self = data;
    const topology *entities = self->topology;
    uint32_t inside[CELL_KINDS];
    for (int kind = 0; kind < CELL_KINDS; kind++)
        inside[kind] =
            (uint32_t)cell_inner_count(cell_shape_of_kind((cell_kind)kind), self->degree);
    for (int64_t run = runs.begin; run < runs.end; run++) {
        const int64_t end = MIN((run + 1) * ENTITIES_PER_RUN, entities->entity_count);
        uint32_t count = 0;
        for (int64_t entity = run * ENTITIES_PER_RUN; entity < end; entity++) {
            self->in_run[entity] = count;
            count += inside[entities->kinds[entity]];
        }
        self->run_starts[run] = count;
    }
    return ELSTAR_OK;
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

    const int64_t run_count = divide_up(entities->entity_count, ENTITIES_PER_RUN);
    TRY(ALLOCATE(self->run_starts, run_count));
    TRY(ALLOCATE_UNSET(self->in_run, entities->entity_count));
    TRY(parallel_for(run_count, LIGHT_GRAIN / ENTITIES_PER_RUN, number_runs, self));
    for (int64_t run = 0; run < run_count; run++) {
        const int64_t count = self->run_starts[run];
        self->run_starts[run] = self->stored_count;
        self->stored_count += count;
    }
    const int64_t own_count = count_own_entities(entities);
    self->node_count = own_count < entities->entity_count
                           ? numbering_first_node(self, (mesh_index)own_count)
                           : self->stored_count;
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

void numbering_list_cell(const numbering *self, int64_t cell, int64_t *restrict nodes)
{
    const topology *shared = self->topology;
    const mesh_block *block = mesh_block_of(shared->mesh, cell);
    const int count = self->node_counts[block->shape->family];
    if (count <= block->shape->slot_count) {
        for (int node = 0; node < count; node++)
            nodes[node] = numbering_node_at(self, cell, &self->places[block->shape->family][node]);
        return;
    }
    const uint8_t *orientations = &shared->orientations[cell * shared->slot_count];
    const node_place *places = self->places[block->shape->family];
    int64_t firsts[MAX_SLOTS];
    for (int slot = 0; slot < block->shape->slot_count; slot++)
        firsts[slot] =
            numbering_first_node(self, shared->entities[cell * shared->slot_count + slot]);
    for (int node = 0; node < count; node++)
        nodes[node] =
            firsts[places[node].slot] + places[node].offsets[orientations[places[node].slot]];
}

void numbering_list_padded(const numbering *self, int64_t cell, int64_t *nodes)
{
    numbering_list_cell(self, cell, nodes);
    for (int node = self->node_counts[mesh_family(self->topology->mesh, cell)];
         node < self->nodes_per_cell; node++)
        nodes[node] = nodes[0];
}

typedef struct listing {
    const numbering *numbers;
    int64_t *nodes;
} listing;

static elstar_status list_stretch(void *data, struct stretch cells)
{
    const listing *self = data;
    for (int64_t cell = cells.begin; cell < cells.end; cell++)
        numbering_list_padded(self->numbers, cell,
                              &self->nodes[cell * self->numbers->nodes_per_cell]);
    return ELSTAR_OK;
}

void numbering_list(const numbering *self, int64_t *nodes)
{
    parallel_for(self->topology->mesh->cell_count, divide_up(LIGHT_GRAIN, self->nodes_per_cell),
                 list_stretch, &(listing){self, nodes});
}

typedef struct naming {
    const numbering *numbers;
    int64_t *names;
    int64_t first_cell; /* of the loop: that of the ghosts, or 0 */
} naming;

static elstar_status name_none(void *names, struct stretch nodes)
{
    for (int64_t node = nodes.begin; node < nodes.end; node++)
        ((int64_t *)names)[node] = -1;
    return ELSTAR_OK;
}

/* Only a ghost gives a node a name, but any cell may lower it. */
static elstar_status lower_names(void *data, struct stretch cells)
{
    const naming *self = data;
    const numbering *numbers = self->numbers;
    const elstar_mesh *mesh = numbers->topology->mesh;
    SCOPED int64_t *nodes = NULL;
    TRY(ALLOCATE(nodes, numbers->nodes_per_cell));
    for (int64_t cell = self->first_cell + cells.begin; cell < self->first_cell + cells.end;
         cell++) {
        numbering_list_cell(numbers, cell, nodes);
        for (int n = 0; n < numbers->node_counts[mesh_family(mesh, cell)]; n++) {
            if (nodes[n] >= numbers->node_count)
                continue;
            const int64_t place = mesh->labels[cell].number * numbers->nodes_per_cell + n;
            int64_t *name = &self->names[nodes[n]], old = RELAXED_LOAD(name);
            while ((old < 0 ? cell >= mesh->cell_count : place < old) &&
                   !RELAXED_REPLACE(name, &old, place)) {
            }
        }
    }
    return ELSTAR_OK;
}

/* A node that a ghost has too is known by its first place in the whole mesh's list of all cells'
 * nodes. Each rank that has the node stores all the cells around it. */
elstar_status numbering_global_nodes(const numbering *self, int64_t **global_nodes)
{
    const elstar_mesh *mesh = self->topology->mesh;
    const int64_t grain = divide_up(LIGHT_GRAIN, self->nodes_per_cell);
    if (!mesh->labels)
        return ELSTAR_OK;
    TRY(ALLOCATE_UNSET(*global_nodes, self->node_count));
    TRY(parallel_for(self->node_count, LIGHT_GRAIN, name_none, *global_nodes));
    TRY(parallel_for(mesh->ghost_count, grain, lower_names,
                     &(naming){self, *global_nodes, mesh->cell_count}));
    return parallel_for(mesh->cell_count, grain, lower_names, &(naming){self, *global_nodes, 0});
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
