/* Finds the sets of cells that hang together, by vertices or by sides. */
#include "base/parallel.h"
#include "mesh/topology.h"

enum { JOINS_NONE = -1 };

/* Sets are trees whose root is their least cell, so the order of the unions does not matter. */
typedef struct forest {
    const topology *shared;
    bool by_sides;
    mesh_index *parents;  /* [cell], plus 1; 0 for a root */
    mesh_index *any_cell; /* [entity]: one that has it, plus 1; or JOINS_NONE */
} forest;

static mesh_index find_root(mesh_index *parents, mesh_index cell)
{
    for (mesh_index parent = 0; (parent = RELAXED_LOAD(&parents[cell])); cell = parent - 1) {
        const mesh_index grandparent = RELAXED_LOAD(&parents[parent - 1]);
        if (grandparent) {
            RELAXED_STORE(&parents[cell], grandparent);
            parent = grandparent;
        }
    }
    return cell;
}

/* Returns a cell that was the root of both. */
static mesh_index unite(mesh_index *parents, mesh_index a, mesh_index b)
{
    for (;;) {
        mesh_index none = 0;
        a = find_root(parents, a);
        b = find_root(parents, b);
        if (a == b || RELAXED_REPLACE(&parents[MAX(a, b)], &none, MIN(a, b) + 1))
            return MIN(a, b);
    }
}

static elstar_status join_cells(void *data, struct stretch cells)
{
    const forest *self = data;
    for (mesh_index cell = (mesh_index)cells.begin; cell < cells.end; cell++) {
        const cell_shape *shape = mesh_shape(self->shared->mesh, cell);
        const mesh_index *entities =
            &self->shared->entities[(int64_t)cell * self->shared->slot_count];
        mesh_index root = cell;
        for (int i = 0; i < (self->by_sides ? shape->side_count : shape->corner_count); i++) {
            mesh_index *any = &self->any_cell[entities[self->by_sides ? shape->sides[i].slot
                                                                      : shape->corner_slots[i]]];
            mesh_index other = RELAXED_LOAD(any);
            if (other == 0 && RELAXED_REPLACE(any, &other, cell + 1))
                continue;
            if (other != JOINS_NONE)
                root = unite(self->parents, root, other - 1);
        }
    }
    return ELSTAR_OK;
}

static elstar_status find_sets(const topology *shared, bool by_sides, bool periodic,
                               mesh_index **sets)
{
    SCOPED mesh_index *parents = NULL, *any_cell = NULL;
    TRY(ALLOCATE_IN_PARALLEL(parents, shared->cell_count));
    TRY(ALLOCATE_IN_PARALLEL(any_cell, shared->entity_count));
    for (int64_t l = 0; !periodic && l < shared->mesh->link_count; l++)
        any_cell[topology_side_entity(shared, shared->mesh->links[l].sides[0])] = JOINS_NONE;
    TRY(parallel_for(shared->cell_count, CELL_GRAIN, join_cells,
                     &(forest){shared, by_sides, parents, any_cell}));
    /* A parent precedes its children. */
    for (mesh_index cell = 0, count = 0; cell < shared->cell_count; cell++)
        parents[cell] = parents[cell] ? parents[parents[cell] - 1] : count++;
    *sets = TAKE(parents);
    return ELSTAR_OK;
}

elstar_status topology_find_parts(const topology *self, mesh_index **parts)
{
    return find_sets(self, false, true, parts);
}

elstar_status topology_find_bodies(const topology *self, bool periodic, mesh_index **bodies)
{
    return find_sets(self, true, periodic, bodies);
}
