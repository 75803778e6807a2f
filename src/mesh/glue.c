/* Merges the entities of periodic sides in a topology. */
#include "mesh/topology.h"

/* Sets of merged entities, as trees whose root is their least member. */
typedef struct forest {
    mesh_index *parents;
    uint8_t *turns; /* from an entity's frame to its parent's */
} forest;

/* Returns the root, and continues `*orientation` from the entity's frame to the root's. */
static mesh_index find_root(const forest *sets, mesh_index entity, int *orientation)
{
    while (sets->parents[entity] != entity) {
        const mesh_index parent = sets->parents[entity];
        sets->turns[entity] =
            (uint8_t)orientation_compose(sets->turns[entity], sets->turns[parent]);
        *orientation = orientation_compose(*orientation, sets->turns[entity]);
        entity = sets->parents[entity] = sets->parents[parent];
    }
    return entity;
}

/* Follows the entity in one slot of a side through an orientation of that side. Returns its new
 * slot, and sets `*own` to what happens to its own frame. */
static int turn_slot(const cell_shape *side, int orientation, int slot, int *own)
{
    const cell_entity *entity = &side->slots[slot];
    int images[MAX_SIDE_CORNERS] = {0};
    unsigned mask = 0;
    for (int c = 0; c < entity->shape->corner_count; c++) {
        images[c] = orientation_apply(orientation, 2, entity->corners[c]);
        mask |= 1U << images[c];
    }
    const bool reversed = entity->shape->kind == CELL_LINE && images[0] > images[1];
    *own = slot == side->interior_slot ? orientation : reversed ? FLIP_FIRST : 0;
    return cell_find_slot(side, mask);
}

static bool merge_sides(const topology *self, const forest *sets, const mesh_link *link)
{
    const cell_shape *shape = mesh_side(self->mesh, link->sides[0])->shape;
    for (int slot = 0; slot < shape->slot_count; slot++) {
        int turn = 0;
        const int slots[2] = {slot, turn_slot(shape, link->orientation, slot, &turn)};
        mesh_index roots[2];
        int to_root[2]; /* both from the frame of the first side */
        for (int i = 0; i < 2; i++) {
            const int64_t place = side_cell(link->sides[i]) * self->slot_count +
                                  mesh_side(self->mesh, link->sides[i])->slots[slots[i]];
            to_root[i] = orientation_compose(i ? turn : 0, self->orientations[place]);
            roots[i] = find_root(sets, self->entities[place], &to_root[i]);
        }
        if (roots[0] == roots[1] && to_root[0] != to_root[1])
            return false;
        const int kept = roots[1] < roots[0], merged = 1 - kept;
        sets->parents[roots[merged]] = roots[kept];
        sets->turns[roots[merged]] =
            (uint8_t)orientation_compose(orientation_invert(to_root[merged]), to_root[kept]);
    }
    return true;
}

static elstar_status drop_linked_boundary(topology *self, int64_t link_count,
                                          const mesh_link *links)
{
    SCOPED bool *linked = NULL;
    TRY(ALLOCATE(linked, self->entity_count));
    for (int64_t l = 0; l < link_count; l++)
        for (int i = 0; i < 2; i++)
            linked[topology_side_entity(self, links[l].sides[i])] = true;
    int64_t count = 0;
    for (int64_t b = 0; b < self->boundary_count; b++)
        if (!linked[topology_side_entity(self, self->boundary[b])])
            self->boundary[count++] = self->boundary[b];
    self->boundary_count = count;
    return ELSTAR_OK;
}

/* A parent precedes its children, so one pass puts each entity's new number in `parents`. */
static void renumber(topology *self, const forest *sets)
{
    mesh_index count = 0;
    for (mesh_index entity = 0; entity < self->entity_count; entity++) {
        const mesh_index parent = sets->parents[entity];
        if (parent == entity)
            self->kinds[count] = self->kinds[entity];
        sets->parents[entity] = parent == entity ? count++ : sets->parents[parent];
        if (sets->turns[parent])
            sets->turns[entity] =
                (uint8_t)orientation_compose(sets->turns[entity], sets->turns[parent]);
    }
    self->entity_count = count;
    for (int64_t place = 0; place < self->cell_count * self->slot_count; place++) {
        const mesh_index entity = self->entities[place];
        self->entities[place] = sets->parents[entity];
        if (sets->turns[entity])
            self->orientations[place] =
                (uint8_t)orientation_compose(self->orientations[place], sets->turns[entity]);
    }
}

elstar_status topology_glue(topology *self, int64_t link_count, const mesh_link *links,
                            mesh_culprit *culprit)
{
    TRY(drop_linked_boundary(self, link_count, links));
    SCOPED mesh_index *parents = NULL;
    SCOPED uint8_t *turns = NULL;
    TRY(ALLOCATE(parents, self->entity_count));
    TRY(ALLOCATE(turns, self->entity_count));
    for (mesh_index entity = 0; entity < self->entity_count; entity++)
        parents[entity] = entity;
    const forest sets = {parents, turns};
    for (int64_t l = 0; l < link_count; l++)
        if (!merge_sides(self, &sets, &links[l])) {
            culprit->cell = side_cell(links[l].sides[0]);
            return FAIL(ELSTAR_ERROR_MESH, "has an edge that periodicity joins to its own reverse");
        }
    renumber(self, &sets);
    return ELSTAR_OK;
}
