/* Finds the vertices, edges and faces that cells share, from their corner nodes. */
#include "mesh/topology.h"

/* An edge or a face, in the chain of those that have the same least node. Its own frame begins at
 * that node, and its first direction leads to the lesser of that node's neighbours. */
typedef struct chained {
    mesh_index others[3]; /* the remaining corners in that frame; an edge has one, a triangle two */
    mesh_index previous;  /* entity plus 1, or 0 */
} chained;

typedef struct finder {
    topology *topology;
    /* [node][dimension of the entity]: the newest whose least node this is, plus 1; or 0. */
    mesh_index (*newest)[3];
    chained *chains; /* [entity] */
    int64_t capacity;
} finder;

static void finder_clear(finder *self)
{
    free(self->newest);
    free(self->chains);
}

static void topology_clear(void *self)
{
    topology *cleared = self;
    free(cleared->entities);
    free(cleared->orientations);
    free(cleared->kinds);
    free(cleared->boundary);
}

static mesh_index add_entity(topology *self, const cell_shape *shape)
{
    self->kinds[self->entity_count] = (uint8_t)shape->kind;
    return (mesh_index)self->entity_count++;
}

/* Fills others[] and returns the orientation, for a triangle whose least corner is known. */
static int frame_triangle(const int *corners, const mesh_index *nodes, int least,
                          mesh_index *others)
{
    const mesh_index first = nodes[corners[(least + 1) % 3]],
                     second = nodes[corners[(least + 2) % 3]];
    int ranks[3] = {0};
    ranks[(least + 1) % 3] = first < second ? 1 : 2;
    ranks[(least + 2) % 3] = first < second ? 2 : 1;
    others[0] = MIN(first, second);
    others[1] = MAX(first, second);
    others[2] = -1;
    return orientation_of_triangle(ranks[0], ranks[1]);
}

/* Finds or adds the entity in a slot other than the interior, given the cell's corner nodes. */
static mesh_index find_entity(finder *self, const cell_entity *slot, const mesh_index *nodes,
                              uint8_t *orientation)
{
    const cell_shape *shape = slot->shape;
    const int *corners = slot->corners;
    int least = 0;
    for (int c = 1; c < shape->corner_count; c++)
        least = nodes[corners[c]] < nodes[corners[least]] ? c : least;
    mesh_index *newest = &self->newest[nodes[corners[least]]][shape->dimension];
    if (shape->kind == CELL_POINT) {
        if (!*newest)
            *newest = add_entity(self->topology, shape) + 1;
        return *newest - 1;
    }

    chained key = {.others = {nodes[corners[least ^ 1]]}, .previous = *newest};
    *orientation = (uint8_t)least;
    if (shape->kind == CELL_QUADRILATERAL) {
        const mesh_index first = key.others[0], second = nodes[corners[least ^ 2]];
        key.others[0] = MIN(first, second);
        key.others[1] = MAX(first, second);
        key.others[2] = nodes[corners[least ^ 3]];
        *orientation = (uint8_t)(least | (second < first ? SWAP_DIRECTIONS : 0));
    } else if (shape->kind == CELL_TRIANGLE) {
        *orientation = (uint8_t)frame_triangle(corners, nodes, least, key.others);
    }
    for (mesh_index next = *newest; next; next = self->chains[next - 1].previous) {
        const mesh_index *others = self->chains[next - 1].others;
        if (others[0] == key.others[0] && others[1] == key.others[1] && others[2] == key.others[2])
            return next - 1;
    }
    const mesh_index entity = add_entity(self->topology, shape);
    self->chains[entity] = key;
    *newest = entity + 1;
    return entity;
}

static elstar_status make_room_for_cell(finder *self)
{
    const int64_t needed = self->topology->entity_count + MAX_SLOTS;
    if (self->chains && needed <= self->capacity)
        return ELSTAR_OK;
    if (needed > MESH_INDEX_MAX)
        return FAIL(ELSTAR_ERROR_MESH,
                    "the mesh is too large: it has over %d vertices, edges, faces and cells",
                    MESH_INDEX_MAX - MAX_SLOTS);
    int64_t capacity = self->capacity;
    TRY(RESERVE(self->topology->kinds, capacity, needed));
    TRY(RESERVE(self->chains, self->capacity, needed));
    self->capacity = MIN(self->capacity, MESH_INDEX_MAX);
    return ELSTAR_OK;
}

static elstar_status find_entities(topology *self, const elstar_mesh *mesh, mesh_culprit *culprit)
{
    __attribute__((cleanup(finder_clear))) finder search = {.topology = self};
    TRY(ALLOCATE(search.newest, mesh->node_count));
    for (int64_t cell = 0; cell < self->cell_count; cell++) {
        const cell_shape *shape = mesh_shape(mesh, cell);
        mesh_index nodes[MAX_CORNERS] = {0};
        bool repeats = false;
        for (int corner = 0; corner < shape->corner_count; corner++) {
            nodes[corner] = mesh_corner(mesh, cell, corner);
            for (int earlier = 0; earlier < corner; earlier++)
                repeats |= nodes[earlier] == nodes[corner];
        }
        if (repeats) {
            culprit->cell = cell;
            return FAIL(ELSTAR_ERROR_MESH, "is collapsed: two of its corners are the same node");
        }
        TRY(make_room_for_cell(&search));
        for (int slot = 0; slot < shape->slot_count; slot++) {
            const int64_t place = cell * self->slot_count + slot;
            self->entities[place] =
                slot == shape->interior_slot
                    ? add_entity(self, shape)
                    : find_entity(&search, &shape->slots[slot], nodes, &self->orientations[place]);
        }
    }
    return ELSTAR_OK;
}

/* A side has room for one cell behind it and one in front. With one only, it is a boundary. The
 * cells of a surface or a curve may face either way, and any number of them may meet. */
static elstar_status find_boundary(topology *self, mesh_culprit *culprit)
{
    enum { BEHIND = 1, IN_FRONT = 2 };
    const elstar_mesh *mesh = self->mesh;
    const bool embedded = mesh->axes > mesh->dimension;
    SCOPED uint8_t *taken = NULL;
    TRY(ALLOCATE(taken, self->entity_count));

    int64_t count = 0;
    for (int64_t cell = 0; cell < self->cell_count; cell++) {
        const cell_shape *shape = mesh_shape(mesh, cell);
        for (int side = 0; side < shape->side_count; side++) {
            const int64_t place = cell * self->slot_count + shape->sides[side].slot;
            const bool mirrored = orientation_mirrors(self->orientations[place]);
            uint8_t *rooms = &taken[self->entities[place]];
            const bool behind = embedded ? !*rooms : mirrored == shape->sides[side].faces_inward;
            const uint8_t room = behind ? BEHIND : IN_FRONT;
            if (*rooms & room && !embedded) {
                culprit->cell = cell;
                return FAIL(ELSTAR_ERROR_MESH, "overlaps a cell with which it shares a side: the "
                                               "mesh is tangled, or has the cell twice");
            }
            count += !*rooms ? 1 : *rooms & room ? 0 : -1;
            *rooms |= room;
        }
    }

    TRY(ALLOCATE(self->boundary, count));
    for (int64_t cell = 0; cell < self->cell_count; cell++) {
        const cell_shape *shape = mesh_shape(mesh, cell);
        const mesh_index *entities = &self->entities[cell * self->slot_count];
        for (int side = 0; side < shape->side_count; side++)
            if (taken[entities[shape->sides[side].slot]] != (BEHIND | IN_FRONT))
                self->boundary[self->boundary_count++] = side_code(cell, side);
    }
    return ELSTAR_OK;
}

static mesh_index find_part(mesh_index *parents, mesh_index cell)
{
    while (parents[cell] != cell)
        cell = parents[cell] = parents[parents[cell]];
    return cell;
}

elstar_status topology_find_parts(const topology *self, mesh_index **parts)
{
    SCOPED mesh_index *parents = NULL, *first_cells = NULL; /* [cell], and [entity] plus 1 */
    TRY(ALLOCATE(parents, self->cell_count));
    TRY(ALLOCATE(first_cells, self->entity_count));
    for (mesh_index cell = 0; cell < self->cell_count; cell++) {
        mesh_index part = parents[cell] = cell;
        for (int corner = 0; corner < mesh_shape(self->mesh, cell)->corner_count; corner++) {
            mesh_index *first = &first_cells[topology_vertex(self, cell, corner)];
            *first = *first ? *first : cell + 1;
            const mesh_index other = find_part(parents, *first - 1);
            part = parents[part] = parents[other] = MIN(part, other);
        }
    }
    /* A parent precedes its children. */
    for (mesh_index cell = 0, count = 0; cell < self->cell_count; cell++)
        parents[cell] = parents[cell] == cell ? count++ : parents[parents[cell]];
    *parts = TAKE(parents);
    return ELSTAR_OK;
}

elstar_status topology_create(const elstar_mesh *mesh, topology **result, mesh_culprit *culprit)
{
    SCOPED_OBJECT topology *self = NULL;
    TRY(OBJECT_CREATE(self, topology_clear));
    self->mesh = mesh;
    for (int family = 0; family < SHAPE_COUNT; family++)
        if (mesh->blocks[family].count > 0)
            self->slot_count = MAX(self->slot_count, mesh->blocks[family].shape->slot_count);
    self->cell_count = mesh_stored_count(mesh);
    TRY(ALLOCATE(self->entities, self->cell_count * self->slot_count));
    TRY(ALLOCATE(self->orientations, self->cell_count * self->slot_count));
    TRY(find_entities(self, mesh, culprit));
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
