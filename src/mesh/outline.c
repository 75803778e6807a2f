/* Finds the sides, edges and vertices of an oriented mesh that have given corners. */
#include "mesh/outline.h"

/* How an outline with these corners lies on a cell's side. */
typedef enum fit { FIT_NONE, FIT_INWARD, FIT_OUTWARD } fit;

static fit fit_side(const elstar_mesh *mesh, int64_t code, const mesh_index *corners)
{
    const cell_side *side = mesh_side(mesh, code);
    int images[MAX_SIDE_CORNERS] = {-1, -1, -1, -1};
    for (int c = 0; c < side->shape->corner_count; c++) {
        const int own = side->shape->kind == CELL_QUADRILATERAL ? c ^ c >> 1 : c;
        for (int image = 0; image < side->shape->corner_count; image++)
            images[own] = corners[c] == mesh_side_corner(mesh, code, image) ? image : images[own];
    }
    const int orientation = cell_find_orientation(side->shape, images);
    if (orientation < 0)
        return FIT_NONE;
    return orientation_mirrors(orientation) == side->faces_inward ? FIT_OUTWARD : FIT_INWARD;
}

static mesh_index least_node(int count, const mesh_index *nodes)
{
    mesh_index least = nodes[0];
    for (int i = 1; i < count; i++)
        least = MIN(least, nodes[i]);
    return least;
}

elstar_status outlines_find_sides(const elstar_mesh *mesh, int64_t count, const outline *outlines,
                                  int64_t *sides)
{
    SCOPED_TABLE table wanted = {0}; /* by their least corner */
    for (int64_t i = 0; i < count; i++) {
        sides[i] = -1;
        if (outline_dimension(&outlines[i]) == mesh->dimension - 1)
            TRY(table_add(&wanted, least_node(outlines[i].count, outlines[i].corners), i));
    }
    for (int64_t cell = 0; wanted.count > 0 && cell < mesh->cell_count; cell++)
        for (int number = 0; number < mesh_shape(mesh, cell)->side_count; number++) {
            const int64_t side = side_code(cell, number);
            outline own = {.count = mesh_side(mesh, side)->shape->corner_count};
            for (int c = 0; c < own.count; c++)
                own.corners[c] = mesh_side_corner(mesh, side, c);
            for (const table_entry *entry = table_find(&wanted, least_node(own.count, own.corners));
                 entry; entry = table_next(&wanted, entry)) {
                const outline *given = &outlines[entry->value];
                const fit how =
                    given->count == own.count ? fit_side(mesh, side, given->corners) : FIT_NONE;
                if (how == FIT_OUTWARD || (how == FIT_INWARD && sides[entry->value] < 0))
                    sides[entry->value] = side;
            }
        }
    return ELSTAR_OK;
}

/* An edge has a key of its own from its ends. A vertex has one from itself. */
static int64_t key_of(int count, const mesh_index *ends)
{
    const int64_t least = least_node(count, ends);
    return count == 1 ? least : (((int64_t)ends[0] + ends[1] - least + 1) << 31) + least;
}

static elstar_status find_in_cell(const elstar_mesh *mesh, int64_t cell, const table *wanted,
                                  table *slots)
{
    const cell_shape *shape = mesh_shape(mesh, cell);
    for (int slot = 0; slot < shape->slot_count; slot++) {
        const cell_entity *entity = &shape->slots[slot];
        if (entity->shape->dimension >= mesh->dimension - 1)
            continue;
        const int count = entity->shape->corner_count;
        const mesh_index ends[2] = {mesh_corner(mesh, cell, entity->corners[0]),
                                    mesh_corner(mesh, cell, entity->corners[count - 1])};
        if (table_find(wanted, key_of(count, ends)))
            TRY(table_add(slots, key_of(count, ends), slot_code(cell, slot)));
    }
    return ELSTAR_OK;
}

elstar_status outlines_find_slots(const elstar_mesh *mesh, int64_t count, const outline *outlines,
                                  table *slots)
{
    SCOPED_TABLE table wanted = {0};
    for (int64_t i = 0; i < count; i++)
        if (outlines[i].count > 0 && outline_dimension(&outlines[i]) < mesh->dimension - 1)
            TRY(table_add(&wanted, key_of(outlines[i].count, outlines[i].corners), i));
    for (int64_t cell = 0; wanted.count > 0 && cell < mesh->cell_count; cell++)
        TRY(find_in_cell(mesh, cell, &wanted, slots));
    return ELSTAR_OK;
}

bool outline_has_slots(const outline *self, const table *slots)
{
    return self->count > 0 && self->count <= 2 &&
           table_find(slots, key_of(self->count, self->corners));
}

elstar_status outline_add_slots(const outline *self, const table *slots, mesh_group *group)
{
    for (const table_entry *entry = table_find(slots, key_of(self->count, self->corners)); entry;
         entry = table_next(slots, entry))
        TRY(mesh_group_add(group, entry->value));
    return ELSTAR_OK;
}
