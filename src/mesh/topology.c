/* The making of a topology, and of its boundary. */
#include "mesh/topology.h"

#include <string.h>

#include "base/parallel.h"
#include "mesh/entities.h"

static void topology_clear(void *self)
{
    topology *cleared = self;
    free(cleared->entities);
    free(cleared->orientations);
    free(cleared->kinds);
    free(cleared->boundary);
}

/* A side may have one cell behind it and one in front. With one only, it is a boundary. The
 * cells of a surface or a curve may face either way, and any number of them may meet. */
enum { BEHIND = 1, IN_FRONT = 2 };

typedef struct side_marks {
    topology *topology;
    uint8_t *taken; /* [entity]: BEHIND and IN_FRONT, where it has a cell */
    mesh_culprit culprit;
    int64_t *starts;
} side_marks;

static elstar_status mark_sides(void *data, struct stretch cells)
{
    side_marks *self = data;
    const topology *shared = self->topology;
    const bool embedded = shared->mesh->axes > shared->mesh->dimension;
    for (int64_t cell = cells.begin; cell < cells.end; cell++) {
        const cell_shape *shape = mesh_shape(shared->mesh, cell);
        for (int side = 0; side < shape->side_count; side++) {
            const int64_t place = cell * shared->slot_count + shape->sides[side].slot;
            const bool mirrored = orientation_mirrors(shared->orientations[place]);
            const uint8_t mark =
                embedded || mirrored == shape->sides[side].faces_inward ? BEHIND : IN_FRONT;
            uint8_t *taken = &self->taken[shared->entities[place]];
            if (!(RELAXED_OR(taken, mark) & mark))
                continue;
            if (!embedded) {
                mesh_blame_cell(&self->culprit, cell);
                return FAIL(ELSTAR_ERROR_MESH, "overlaps a cell with which it shares a side: the "
                                               "mesh is tangled, or has the cell twice");
            }
            RELAXED_OR(taken, IN_FRONT);
        }
    }
    return ELSTAR_OK;
}

/* Counts the cells' sides on the boundary, and lists them unless `sides` is NULL. */
static int64_t find_sides(const side_marks *self, struct stretch cells, int64_t *sides)
{
    const topology *shared = self->topology;
    int64_t count = 0;
    for (int64_t cell = cells.begin; cell < cells.end; cell++) {
        const cell_shape *shape = mesh_shape(shared->mesh, cell);
        const mesh_index *entities = &shared->entities[cell * shared->slot_count];
        for (int side = 0; side < shape->side_count; side++) {
            if (self->taken[entities[shape->sides[side].slot]] == (BEHIND | IN_FRONT))
                continue;
            if (sides)
                sides[count] = side_code(cell, side);
            count++;
        }
    }
    return count;
}

static int64_t count_sides(void *data, struct stretch cells)
{
    return find_sides(data, cells, NULL);
}

static elstar_status list_sides(void *data, struct stretch cells)
{
    const side_marks *self = data;
    find_sides(self, cells, self->topology->boundary + self->starts[cells.begin / CELL_GRAIN]);
    return ELSTAR_OK;
}

static elstar_status find_boundary(topology *self, mesh_culprit *culprit)
{
    SCOPED uint8_t *taken = NULL;
    SCOPED int64_t *starts = NULL;
    TRY(ALLOCATE_IN_PARALLEL(taken, self->entity_count));
    side_marks all = {.topology = self, .taken = taken, .culprit = NO_CULPRIT};
    if (parallel_for(self->cell_count, CELL_GRAIN, mark_sides, &all) != ELSTAR_OK) {
        /* Threads blame whichever of two cells came later, so one of them tries again in order. */
        memset(taken, 0, (size_t)self->entity_count);
        all.culprit = NO_CULPRIT;
        const elstar_status status = mark_sides(&all, (struct stretch){.end = self->cell_count});
        culprit->cell = all.culprit.cell;
        return status;
    }
    TRY(parallel_count(self->cell_count, CELL_GRAIN, count_sides, &all, &starts,
                       &self->boundary_count));
    TRY(ALLOCATE(self->boundary, self->boundary_count));
    all.starts = starts;
    return parallel_for(self->cell_count, CELL_GRAIN, list_sides, &all);
}

static int compare_sides(const void *a, const void *b)
{
    const int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

bool topology_is_boundary(const topology *self, int64_t side)
{
    return self->boundary_count > 0 &&
           bsearch(&side, self->boundary, (size_t)self->boundary_count, sizeof side, compare_sides);
}

elstar_status topology_allocate(const elstar_mesh *mesh, topology **result)
{
    TRY(OBJECT_CREATE(*result, topology_clear));
    topology *self = *result;
    self->mesh = mesh;
    for (int family = 0; family < SHAPE_COUNT; family++)
        if (mesh->blocks[family].count > 0)
            self->slot_count = MAX(self->slot_count, mesh->blocks[family].shape->slot_count);
    self->cell_count = mesh_stored_count(mesh);
    return ELSTAR_OK;
}

elstar_status topology_create(const elstar_mesh *mesh, topology **result, mesh_culprit *culprit)
{
    SCOPED_OBJECT topology *self = NULL;
    TRY(topology_allocate(mesh, &self));
    TRY(entities_find(self, culprit));
    TRY(find_boundary(self, culprit));
    *result = TAKE(self);
    return ELSTAR_OK;
}

elstar_status topology_without_periodicity(const elstar_mesh *mesh, topology **result)
{
    if (mesh->link_count > 0)
        return topology_create(mesh, result, &NO_CULPRIT);
    *result = object_retain(mesh->topology);
    return ELSTAR_OK;
}

typedef struct latest {
    const topology *shared;
    mesh_index *cells;
} latest;

static elstar_status claim_entities(void *data, struct stretch cells)
{
    const latest *self = data;
    const topology *shared = self->shared;
    for (int64_t cell = cells.end - 1; cell >= cells.begin; cell--)
        for (int slot = 0; slot < mesh_shape(shared->mesh, cell)->slot_count; slot++) {
            mesh_index *last = &self->cells[shared->entities[cell * shared->slot_count + slot]];
            mesh_index old = RELAXED_LOAD(last);
            while (old <= cell && !RELAXED_REPLACE(last, &old, (mesh_index)cell + 1)) {
            }
        }
    return ELSTAR_OK;
}

elstar_status topology_find_last_cells(const topology *self, int64_t cell_count, mesh_index **cells)
{
    TRY(ALLOCATE_IN_PARALLEL(*cells, self->entity_count));
    return parallel_for(cell_count, CELL_GRAIN, claim_entities, &(latest){self, *cells});
}
