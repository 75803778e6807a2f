/* Finds the vertices, edges and faces that cells share, from their corner nodes. Each entity
 * belongs to its least node, so the nodes can work side by side. They tell every cell which was the
 * first to have each of its entities, and those first cells then number them. */
#include "mesh/entities.h"

#include "base/parallel.h"

/* In `first_slots`, for a cell that is the first itself. */
enum { IS_FIRST = UINT8_MAX };

typedef struct finder {
    topology *topology;
    mesh_culprit *culprit;
    uint32_t slots_at[SHAPE_COUNT][MAX_CORNERS]; /* a bit for each slot that has the corner */
    mesh_index *cells;                           /* around each node, one node after the other */
    int64_t *ends;                               /* [node], of its cells */
    uint8_t *first_slots; /* [cell][slot], in the first cell, which is in `entities` meanwhile */
    int64_t *starts;      /* from the latest parallel_count() */
} finder;

static void finder_clear(finder *self)
{
    free(self->cells);
    free(self->ends);
    free(self->first_slots);
    free(self->starts);
}

/* Fills nodes[corner], and returns how many. */
static int list_corners(const elstar_mesh *mesh, int64_t cell, mesh_index *nodes)
{
    const mesh_block *block = mesh_block_of(mesh, cell);
    for (int corner = 0; corner < block->shape->corner_count; corner++)
        nodes[corner] = mesh->nodes[cell * mesh->nodes_per_cell + block->corner_nodes[corner]];
    return block->shape->corner_count;
}

/* ---- The cells around each node ---- */

static elstar_status count_corners(void *data, struct stretch cells)
{
    const finder *self = data;
    for (int64_t cell = cells.begin; cell < cells.end; cell++) {
        mesh_index nodes[MAX_CORNERS];
        const int count = list_corners(self->topology->mesh, cell, nodes);
        bool repeats = false;
        for (int corner = 0; corner < count; corner++) {
            RELAXED_ADD(&self->ends[nodes[corner]], 1);
            for (int earlier = 0; earlier < corner; earlier++)
                repeats |= nodes[earlier] == nodes[corner];
        }
        if (repeats) {
            mesh_blame_cell(self->culprit, cell);
            return FAIL(ELSTAR_ERROR_MESH, "is collapsed: two of its corners are the same node");
        }
    }
    return ELSTAR_OK;
}

static int64_t sum_counts(void *data, struct stretch nodes)
{
    const finder *self = data;
    int64_t sum = 0;
    for (int64_t node = nodes.begin; node < nodes.end; node++)
        sum += self->ends[node];
    return sum;
}

static elstar_status begin_lists(void *data, struct stretch nodes)
{
    const finder *self = data;
    int64_t place = self->starts[nodes.begin / LIGHT_GRAIN];
    for (int64_t node = nodes.begin; node < nodes.end; node++) {
        const int64_t count = self->ends[node];
        self->ends[node] = place;
        place += count;
    }
    return ELSTAR_OK;
}

static elstar_status enter_cells(void *data, struct stretch cells)
{
    const finder *self = data;
    for (int64_t cell = cells.begin; cell < cells.end; cell++) {
        mesh_index nodes[MAX_CORNERS];
        const int count = list_corners(self->topology->mesh, cell, nodes);
        for (int corner = 0; corner < count; corner++)
            self->cells[RELAXED_ADD(&self->ends[nodes[corner]], 1)] = (mesh_index)cell;
    }
    return ELSTAR_OK;
}

static elstar_status list_cells_around_nodes(finder *self)
{
    const int64_t node_count = self->topology->mesh->node_count;
    int64_t total = 0;
    TRY(ALLOCATE_IN_PARALLEL(self->ends, node_count));
    TRY(parallel_for(self->topology->cell_count, CELL_GRAIN, count_corners, self));
    TRY(parallel_count(node_count, LIGHT_GRAIN, sum_counts, self, &self->starts, &total));
    TRY(parallel_for(node_count, LIGHT_GRAIN, begin_lists, self));
    TRY(ALLOCATE_UNSET(self->cells, total));
    return parallel_for(self->topology->cell_count, CELL_GRAIN, enter_cells, self);
}

static int compare_cells(const void *left, const void *right)
{
    const mesh_index a = *(const mesh_index *)left, b = *(const mesh_index *)right;
    return (a > b) - (a < b);
}

/* The threads have entered them in runs that ascend, and most nodes have a single run. */
static void sort_cells(mesh_index *cells, int64_t count)
{
    for (int64_t i = 1; i < count; i++)
        if (cells[i - 1] > cells[i]) {
            qsort(cells, (size_t)count, sizeof *cells, compare_cells);
            return;
        }
}

/* ---- The first cell of each entity ---- */

/* One of a node's entities. Its own frame begins at that node, and its first direction leads to the
 * lesser of that node's neighbours. */
typedef struct known_entity {
    mesh_index others[3]; /* the remaining corners in that frame, and then -1 */
    mesh_index cell;      /* the first to have it */
    uint8_t slot;
} known_entity;

typedef struct known_list {
    int64_t count, capacity;
    known_entity *items;
} known_list;

static void known_list_clear(known_list *list)
{
    free(list->items);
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
    return orientation_of_triangle(ranks[0], ranks[1]);
}

/* The same for any slot but the interior, given the cell's corner that has the least node. */
static int frame_entity(const cell_entity *slot, const mesh_index *nodes, int corner,
                        mesh_index *others)
{
    const int *corners = slot->corners;
    const int least = __builtin_popcount(slot->mask & ((1U << corner) - 1));
    if (slot->shape->kind == CELL_POINT)
        return 0;
    if (slot->shape->kind == CELL_TRIANGLE)
        return frame_triangle(corners, nodes, least, others);
    const mesh_index first = others[0] = nodes[corners[least ^ 1]];
    if (slot->shape->kind == CELL_LINE)
        return least;
    const mesh_index second = nodes[corners[least ^ 2]];
    others[0] = MIN(first, second);
    others[1] = MAX(first, second);
    others[2] = nodes[corners[least ^ 3]];
    return least | (second < first ? SWAP_DIRECTIONS : 0);
}

/* `list` has room for one more. */
static const known_entity *find_or_add(known_list *list, const known_entity *key)
{
    for (const known_entity *old = list->items + list->count; old-- > list->items;)
        if (((old->others[0] ^ key->others[0]) | (old->others[1] ^ key->others[1]) |
             (old->others[2] ^ key->others[2])) == 0)
            return old;
    list->items[list->count] = *key;
    return &list->items[list->count++];
}

/* Settles those of a cell's slots whose least node is `node`. */
static void settle_slots(const finder *self, mesh_index node, mesh_index cell, known_list *list)
{
    const topology *shared = self->topology;
    const cell_shape *shape = mesh_shape(shared->mesh, cell);
    const uint32_t *slots_at = self->slots_at[shape->family];
    mesh_index nodes[MAX_CORNERS];
    const int count = list_corners(shared->mesh, cell, nodes);
    uint32_t of_lesser_nodes = 0;
    int own = 0;
    for (int corner = 0; corner < count; corner++) {
        of_lesser_nodes |= nodes[corner] < node ? slots_at[corner] : 0;
        own = nodes[corner] == node ? corner : own;
    }
    for (uint32_t slots = slots_at[own] & ~of_lesser_nodes; slots; slots &= slots - 1) {
        const int slot = __builtin_ctz(slots);
        const int64_t place = (int64_t)cell * shared->slot_count + slot;
        known_entity key = {{-1, -1, -1}, cell, (uint8_t)slot};
        const known_entity *first = &key;
        if (slot != shape->interior_slot) {
            shared->orientations[place] =
                (uint8_t)frame_entity(&shape->slots[slot], nodes, own, key.others);
            first = find_or_add(list, &key);
        }
        shared->entities[place] = first->cell;
        self->first_slots[place] = first->cell == cell ? IS_FIRST : first->slot;
    }
}

static elstar_status find_first_cells(void *data, struct stretch nodes)
{
    const finder *self = data;
    __attribute__((cleanup(known_list_clear))) known_list list = {0};
    for (int64_t node = nodes.begin; node < nodes.end; node++) {
        const int64_t begin = node > 0 ? self->ends[node - 1] : 0, end = self->ends[node];
        sort_cells(&self->cells[begin], end - begin);
        list.count = 0;
        for (int64_t i = begin; i < end; i++) {
            if (list.count + MAX_SLOTS > list.capacity)
                TRY(RESERVE(list.items, list.capacity, list.count + MAX_SLOTS));
            settle_slots(self, (mesh_index)node, self->cells[i], &list);
        }
    }
    return ELSTAR_OK;
}

/* ---- Numbers ---- */

static int64_t count_firsts(void *data, struct stretch cells)
{
    const finder *self = data;
    const int slot_count = self->topology->slot_count;
    int64_t count = 0;
    for (int64_t place = cells.begin * slot_count; place < cells.end * slot_count; place++)
        count += self->first_slots[place] == IS_FIRST;
    return count;
}

static elstar_status number_firsts(void *data, struct stretch cells)
{
    const finder *self = data;
    const topology *shared = self->topology;
    mesh_index next = (mesh_index)self->starts[cells.begin / CELL_GRAIN];
    for (int64_t cell = cells.begin; cell < cells.end; cell++) {
        const cell_shape *shape = mesh_shape(shared->mesh, cell);
        for (int slot = 0; slot < shape->slot_count; slot++)
            if (self->first_slots[cell * shared->slot_count + slot] == IS_FIRST) {
                shared->kinds[next] = (uint8_t)shape->slots[slot].shape->kind;
                shared->entities[cell * shared->slot_count + slot] = next++;
            }
    }
    return ELSTAR_OK;
}

static elstar_status number_others(void *data, struct stretch cells)
{
    const finder *self = data;
    const int64_t slot_count = self->topology->slot_count;
    mesh_index *entities = self->topology->entities;
    for (int64_t cell = cells.begin; cell < cells.end; cell++) {
        const int64_t end = cell * slot_count + mesh_shape(self->topology->mesh, cell)->slot_count;
        for (int64_t place = cell * slot_count; place < end; place++)
            if (self->first_slots[place] != IS_FIRST)
                entities[place] = entities[entities[place] * slot_count + self->first_slots[place]];
    }
    return ELSTAR_OK;
}

static elstar_status number_entities(finder *self)
{
    topology *shared = self->topology;
    free(TAKE(self->starts));
    TRY(parallel_count(shared->cell_count, CELL_GRAIN, count_firsts, self, &self->starts,
                       &shared->entity_count));
    if (shared->entity_count > MESH_INDEX_MAX - MAX_SLOTS)
        return FAIL(ELSTAR_ERROR_MESH,
                    "the mesh is too large: it has over %d vertices, edges, faces and cells",
                    MESH_INDEX_MAX - MAX_SLOTS);
    TRY(ALLOCATE_UNSET(shared->kinds, shared->entity_count));
    TRY(parallel_for(shared->cell_count, CELL_GRAIN, number_firsts, self));
    return parallel_for(shared->cell_count, CELL_GRAIN, number_others, self);
}

elstar_status entities_find(topology *self, mesh_culprit *culprit)
{
    __attribute__((cleanup(finder_clear))) finder search = {.topology = self, .culprit = culprit};
    for (int family = 0; family < SHAPE_COUNT; family++) {
        const cell_shape *shape = self->mesh->blocks[family].shape;
        for (int slot = 0; shape && slot < shape->slot_count; slot++)
            for (int corner = 0; corner < shape->corner_count; corner++)
                search.slots_at[family][corner] |= (shape->slots[slot].mask >> corner & 1) << slot;
    }
    TRY(list_cells_around_nodes(&search));
    TRY(ALLOCATE_IN_PARALLEL(self->entities, self->cell_count * self->slot_count));
    TRY(ALLOCATE_IN_PARALLEL(self->orientations, self->cell_count * self->slot_count));
    TRY(ALLOCATE_IN_PARALLEL(search.first_slots, self->cell_count * self->slot_count));
    TRY(parallel_for(self->mesh->node_count, CELL_GRAIN, find_first_cells, &search));
    return number_entities(&search);
}
