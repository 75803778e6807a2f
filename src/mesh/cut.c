/* Topologies that are cut between cells, for fields that jump there. */
#include "mesh/topology.h"

/* One of the new entities into which an old one is cut. */
typedef struct piece {
    mesh_index key;
    mesh_index previous; /* of the same old entity, plus 1; or 0 */
} piece;

typedef struct cutter {
    topology *cut;
    mesh_index *newest; /* [old entity]: its newest piece plus 1, or 0 */
    piece *pieces;
    int64_t capacity, kind_capacity;
} cutter;

static void cutter_clear(cutter *self)
{
    free(self->newest);
    free(self->pieces);
}

/* With a NULL key it is always a new one. */
static elstar_status find_piece(cutter *self, const topology *whole, int64_t place,
                                const mesh_index *key)
{
    topology *cut = self->cut;
    const mesh_index entity = whole->entities[place];
    mesh_index found = key ? self->newest[entity] : 0;
    while (found && self->pieces[found - 1].key != *key)
        found = self->pieces[found - 1].previous;
    if (!found) {
        if (cut->entity_count == MESH_INDEX_MAX)
            return FAIL(ELSTAR_ERROR_MESH,
                        "the mesh is too large to be cut: it would have over %d vertices, edges, "
                        "faces and cells",
                        MESH_INDEX_MAX);
        TRY(RESERVE(self->pieces, self->capacity, cut->entity_count + 1));
        TRY(RESERVE(cut->kinds, self->kind_capacity, cut->entity_count + 1));
        self->pieces[cut->entity_count] = (piece){key ? *key : 0, self->newest[entity]};
        cut->kinds[cut->entity_count++] = whole->kinds[entity];
        found = self->newest[entity] = (mesh_index)cut->entity_count;
    }
    cut->entities[place] = found - 1;
    cut->orientations[place] = whole->orientations[place];
    return ELSTAR_OK;
}

elstar_status topology_cut(const topology *whole, const mesh_index *keys, int places_per_key,
                           topology **result)
{
    SCOPED_OBJECT topology *cut = NULL;
    TRY(topology_allocate(whole->mesh, &cut));
    TRY(ALLOCATE(cut->entities, cut->cell_count * cut->slot_count));
    TRY(ALLOCATE(cut->orientations, cut->cell_count * cut->slot_count));
    __attribute__((cleanup(cutter_clear))) cutter self = {.cut = cut};
    TRY(ALLOCATE(self.newest, whole->entity_count));
    TRY(RESERVE(self.pieces, self.capacity, 1));
    for (int64_t cell = 0; cell < cut->cell_count; cell++)
        for (int slot = 0; slot < mesh_shape(cut->mesh, cell)->slot_count; slot++) {
            const int64_t place = cell * cut->slot_count + slot;
            TRY(find_piece(&self, whole, place, keys ? &keys[place / places_per_key] : NULL));
        }
    *result = TAKE(cut);
    return ELSTAR_OK;
}
