/* Finds the vertices, edges and faces that cells share, from their corner nodes. */
#include "mesh/topology.h"

/* An edge or a face, in the chain of those that have the same least node. Its own frame begins at
 * that node, and its first direction leads to the lesser neighbour. */
typedef struct chained {
    mesh_index others[3]; /* the remaining corners in that frame; an edge has one */
    mesh_index previous;  /* entity plus 1, or 0 */
} chained;

typedef struct finder {
    topology *topology;
    /* [node][dimension of the entity]: the newest whose least node this is, plus 1; or 0. */
    mesh_index (*newest)[3];
    chained *chains; /* [entity] */
    int64_t capacity;
    int slot_dimensions[MAX_SLOTS];
    int slot_corners[MAX_SLOTS][MAX_CORNERS];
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
    free(cleared->dimensions);
    free(cleared->boundary);
}

static void tabulate_slots(finder *self)
{
    const int dimension = self->topology->dimension;
    for (int slot = 0; slot < self->topology->slot_count; slot++) {
        self->slot_dimensions[slot] = slot_dimension(slot);
        for (int corner = 0, count = 0; corner < 1 << dimension; corner++) {
            bool touches = true;
            for (int d = 0, rest = slot; d < dimension; d++, rest /= 3)
                touches &= rest % 3 == 1 || rest % 3 == 2 * (corner >> d & 1);
            if (touches)
                self->slot_corners[slot][count++] = corner;
        }
    }
}

static mesh_index add_entity(topology *self, int dimension)
{
    self->dimensions[self->entity_count] = (uint8_t)dimension;
    return (mesh_index)self->entity_count++;
}

/* Finds or adds the entity in a slot other than the interior, given the cell's corner nodes. */
static mesh_index find_entity(finder *self, int slot, const mesh_index *nodes, uint8_t *orientation)
{
    const int dimension = self->slot_dimensions[slot];
    const int *corners = self->slot_corners[slot];
    int least = 0;
    for (int c = 1; c < 1 << dimension; c++)
        least = nodes[corners[c]] < nodes[corners[least]] ? c : least;
    mesh_index *newest = &self->newest[nodes[corners[least]]][dimension];
    if (dimension == 0) {
        if (!*newest)
            *newest = add_entity(self->topology, 0) + 1;
        return *newest - 1;
    }

    chained key = {.others = {nodes[corners[least ^ 1]]}, .previous = *newest};
    *orientation = (uint8_t)least;
    if (dimension == 2) {
        const mesh_index first = key.others[0], second = nodes[corners[least ^ 2]];
        key.others[0] = MIN(first, second);
        key.others[1] = MAX(first, second);
        key.others[2] = nodes[corners[least ^ 3]];
        *orientation = (uint8_t)(least | (second < first ? SWAP_DIRECTIONS : 0));
    }
    for (mesh_index next = *newest; next; next = self->chains[next - 1].previous) {
        const mesh_index *others = self->chains[next - 1].others;
        if (others[0] == key.others[0] && others[1] == key.others[1] && others[2] == key.others[2])
            return next - 1;
    }
    const mesh_index entity = add_entity(self->topology, dimension);
    self->chains[entity] = key;
    *newest = entity + 1;
    return entity;
}

static elstar_status make_room_for_cell(finder *self)
{
    const int64_t needed = self->topology->entity_count + MAX_SLOTS;
    if (needed <= self->capacity)
        return ELSTAR_OK;
    if (needed > MESH_INDEX_MAX)
        return FAIL(ELSTAR_ERROR_MESH,
                    "the mesh is too large: it has over %d vertices, edges, faces and cells",
                    MESH_INDEX_MAX - MAX_SLOTS);
    int64_t capacity = self->capacity;
    TRY(RESERVE(self->topology->dimensions, capacity, needed));
    TRY(RESERVE(self->chains, self->capacity, needed));
    self->capacity = MIN(self->capacity, MESH_INDEX_MAX);
    return ELSTAR_OK;
}

static elstar_status find_entities(topology *self, const elstar_mesh *mesh, mesh_culprit *culprit)
{
    __attribute__((cleanup(finder_clear))) finder search = {.topology = self};
    TRY(ALLOCATE(search.newest, mesh->node_count));
    tabulate_slots(&search);
    for (int64_t cell = 0; cell < mesh->cell_count; cell++) {
        mesh_index nodes[MAX_CORNERS] = {0};
        bool repeats = false;
        for (int corner = 0; corner < 1 << self->dimension; corner++) {
            nodes[corner] = mesh_corner(mesh, cell, corner);
            for (int earlier = 0; earlier < corner; earlier++)
                repeats |= nodes[earlier] == nodes[corner];
        }
        if (repeats) {
            culprit->cell = cell;
            return FAIL(ELSTAR_ERROR_MESH, "is collapsed: two of its corners are the same node");
        }
        TRY(make_room_for_cell(&search));
        for (int slot = 0; slot < self->slot_count; slot++) {
            const int64_t place = cell * self->slot_count + slot;
            self->entities[place] =
                slot == self->slot_count / 2
                    ? add_entity(self, self->dimension)
                    : find_entity(&search, slot, nodes, &self->orientations[place]);
        }
    }
    return ELSTAR_OK;
}

/* A side has room for one cell behind it and one in front. With one only, it is a boundary. */
static elstar_status find_boundary(topology *self, mesh_culprit *culprit)
{
    enum { BEHIND = 1, IN_FRONT = 2 };
    SCOPED uint8_t *taken = NULL;
    TRY(ALLOCATE(taken, self->entity_count));
    int64_t slots[MAX_SIDES] = {0};
    for (int side = 0; side < 2 * self->dimension; side++)
        slots[side] = topology_side_place(self, side);

    int64_t count = 0;
    for (int64_t cell = 0; cell < self->cell_count; cell++)
        for (int side = 0; side < 2 * self->dimension; side++) {
            const int64_t place = cell * self->slot_count + slots[side];
            const bool mirrored = orientation_mirrors(self->orientations[place]);
            const uint8_t room = mirrored == side_faces_inward(side) ? BEHIND : IN_FRONT;
            uint8_t *rooms = &taken[self->entities[place]];
            if (*rooms & room) {
                culprit->cell = cell;
                return FAIL(ELSTAR_ERROR_MESH, "overlaps a cell with which it shares a side: the "
                                               "mesh is tangled, or has the cell twice");
            }
            count += *rooms ? -1 : 1;
            *rooms |= room;
        }

    TRY(ALLOCATE(self->boundary, count));
    for (int64_t cell = 0; cell < self->cell_count; cell++)
        for (int side = 0; side < 2 * self->dimension; side++)
            if (taken[self->entities[cell * self->slot_count + slots[side]]] != (BEHIND | IN_FRONT))
                self->boundary[self->boundary_count++] = side_code(cell, side);
    return ELSTAR_OK;
}

static mesh_index find_part(mesh_index *parents, mesh_index cell)
{
    while (parents[cell] != cell)
        cell = parents[cell] = parents[parents[cell]];
    return cell;
}

elstar_status topology_count_parts(topology *self)
{
    SCOPED mesh_index *parents = NULL, *first_cells = NULL; /* [cell], and [entity] plus 1 */
    TRY(ALLOCATE(parents, self->cell_count));
    TRY(ALLOCATE(first_cells, self->entity_count));
    int slots[MAX_CORNERS] = {0};
    for (int corner = 0; corner < 1 << self->dimension; corner++)
        slots[corner] = cell_corner_node(self->dimension, 3, corner);

    self->part_count = self->cell_count;
    for (mesh_index cell = 0; cell < self->cell_count; cell++) {
        const mesh_index *entities = &self->entities[(int64_t)cell * self->slot_count];
        mesh_index part = parents[cell] = cell;
        for (int corner = 0; corner < 1 << self->dimension; corner++) {
            mesh_index *first = &first_cells[entities[slots[corner]]];
            *first = *first ? *first : cell + 1;
            const mesh_index other = find_part(parents, *first - 1);
            self->part_count -= other != part;
            part = parents[part] = parents[other] = MIN(part, other);
        }
    }
    return ELSTAR_OK;
}

elstar_status topology_create(const elstar_mesh *mesh, topology **result, mesh_culprit *culprit)
{
    SCOPED_OBJECT topology *self = NULL;
    TRY(OBJECT_CREATE(self, topology_clear));
    self->dimension = mesh->dimension;
    self->slot_count = integer_power(3, mesh->dimension);
    self->cell_count = mesh->cell_count;
    TRY(ALLOCATE(self->entities, self->cell_count * self->slot_count));
    TRY(ALLOCATE(self->orientations, self->cell_count * self->slot_count));
    TRY(find_entities(self, mesh, culprit));
    TRY(find_boundary(self, culprit));
    TRY(topology_count_parts(self));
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
