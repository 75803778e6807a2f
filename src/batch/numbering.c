/* Makes a layout of nodes: gives each node its owner and its copies, and numbers them in each
 * batch. Segments of cells work side by side: first each node finds the first one that touches it,
 * and then each segment lists its nodes at places that the counts have set aside. */
#include <inttypes.h>
#include <math.h>

#include "base/parallel.h"
#include "batch/segments.h"
#include "batch/sharing.h"

/* In the order that a batch stores them, before its copies. More touches only raise a class. */
enum node_class { IN_ONE_CELL, PRIVATE, SHARED, FOREIGN, CLASS_COUNT };

/* What is known of a node: the first segment to touch it plus 1, whether that has listed it, and
 * its class in that segment's batch, which owns it. */
typedef uint32_t node_mark;
enum { CLASS_MASK = 3, LISTED = 4, SEGMENT_SHIFT = 3 };

static node_mark mark_of(int64_t segment, enum node_class kind)
{
    return (node_mark)(segment + 1) << SEGMENT_SHIFT | (node_mark)kind;
}

static int64_t segment_of(node_mark mark)
{
    return (int64_t)(mark >> SEGMENT_SHIFT) - 1;
}

struct segment_nodes {
    int64_t next[CLASS_COUNT];    /* how many it is the first to touch; then where they go */
    int64_t copy_count, capacity; /* touches of earlier batches' nodes */
    int64_t *copies;
};

struct numbering {
    elstar_layout *layout;
    const struct node_lists *lists;
    const struct sharers *sharers;
    struct segments segments;
    /* One more than those: for nodes that other ranks have and no cell here, in the first batch. */
    struct segment_nodes *of_segments;
    node_mark *marks;
    int *orders[2]; /* of a cell's nodes, on a CPU and on a GPU */
};

static void numbering_clear(struct numbering *n)
{
    for (int64_t s = 0; n->of_segments && s < n->segments.count; s++)
        free(n->of_segments[s].copies);
    free(n->of_segments);
    segments_clear(&n->segments);
    free(n->marks);
    free(n->orders[0]);
    free(n->orders[1]);
}

static const int64_t *nodes_of_cell(const struct numbering *n, int batch, int64_t i, int64_t *room)
{
    const elstar_partition *partition = n->layout->partition;
    return node_lists_get(n->lists, partition->cells[partition->batches[batch].first + i], room);
}

/* ---- Owners and classes ---- */

static node_mark mark_after_touch(const struct numbering *n, node_mark old,
                                  const struct segment *own)
{
    const int64_t first = segment_of(old);
    const bool elsewhere = first != own->number && n->segments.items[first].batch != own->batch;
    return mark_of(MIN(first, own->number),
                   elsewhere || (old & CLASS_MASK) == SHARED ? SHARED : PRIVATE);
}

/* A segment keeps its changes to its own `counts` to itself until it ends. */
static void count_mark(const struct numbering *n, node_mark mark, int64_t change, int64_t segment,
                       int64_t *counts)
{
    if (segment_of(mark) == segment)
        counts[mark & CLASS_MASK] += change;
    else
        RELAXED_ADD(&n->of_segments[segment_of(mark)].next[mark & CLASS_MASK], change);
}

static void touch(const struct numbering *n, node_mark *mark, const struct segment *own,
                  int64_t *counts)
{
    node_mark old = RELAXED_LOAD(mark), new = 0;
    do {
        new = old ? mark_after_touch(n, old, own) : mark_of(own->number, IN_ONE_CELL);
        if (new == old)
            return;
    } while (!RELAXED_REPLACE(mark, &old, new));
    if (old)
        count_mark(n, old, -1, own->number, counts);
    count_mark(n, new, 1, own->number, counts);
}

static elstar_status touch_nodes(void *data, struct segment own)
{
    const struct numbering *n = data;
    const int per_cell = n->lists->per_element;
    int64_t counts[CLASS_COUNT] = {0};
    SCOPED int64_t *room = NULL;
    TRY(ALLOCATE(room, per_cell));
    for (int64_t cell = own.begin; cell < own.end; cell++) {
        const int64_t *nodes = nodes_of_cell(n, own.batch, cell, room);
        for (int i = 0; i < per_cell; i++) /* else each atomic would wait for memory in turn */
            __builtin_prefetch(&n->marks[nodes[i]], 1);
        for (int i = 0; i < per_cell; i++)
            touch(n, &n->marks[nodes[i]], &own, counts);
    }
    for (int kind = 0; kind < CLASS_COUNT; kind++)
        RELAXED_ADD(&n->of_segments[own.number].next[kind], counts[kind]);
    return ELSTAR_OK;
}

/* The lowest of the other ranks decides, so it comes last. */
static void mark_nodes_of_several_ranks(const struct numbering *n)
{
    for (int64_t i = n->sharers->count - 1; i >= 0; i--) {
        const struct sharer *sharer = &n->sharers->items[i];
        node_mark *mark = &n->marks[sharer->node];
        const int64_t first = *mark ? segment_of(*mark) : n->segments.count;
        const bool foreign = sharer->rank < team_rank(n->layout->runtime->team);
        n->of_segments[first].next[*mark & CLASS_MASK] -= *mark != 0;
        *mark = mark_of(first, foreign ? FOREIGN : SHARED);
        n->of_segments[first].next[*mark & CLASS_MASK]++;
    }
}

/* ---- Places ---- */

static elstar_status check_length(int64_t nodes, int components)
{
    if (nodes > (int64_t)ELSTAR_ENTRY_OFFSET / components)
        return FAIL(ELSTAR_ERROR_MEMORY,
                    "layout: a batch would have %" PRId64
                    " nodes of %d components, and the limit is "
                    "2^29 entries; ask the partition for more batches",
                    nodes, components);
    return ELSTAR_OK;
}

/* Turns the counts of a class in segments `first` to `end` - 1 into places from `place` on. */
static int64_t set_aside(const struct numbering *n, enum node_class kind, int64_t first,
                         int64_t end, int64_t place)
{
    for (int64_t s = first; s < end; s++) {
        const int64_t count = n->of_segments[s].next[kind];
        n->of_segments[s].next[kind] = place;
        place += count;
    }
    return place;
}

/* Sizes the batch of segments `first` to `end` - 1 but for its copies, and gives it `untouched`
 * nodes of no cell, looking from `*cursor` on. */
static elstar_status size_batch(const struct numbering *n, int b, int64_t first, int64_t end,
                                int64_t untouched, int64_t *cursor)
{
    struct layout_batch *batch = &n->layout->batches[b];
    int64_t ends[CLASS_COUNT], place = 0;
    for (enum node_class kind = 0; kind < CLASS_COUNT; kind++) {
        place = set_aside(n, kind, first, end, place);
        place = set_aside(n, kind, n->segments.count, n->segments.count + (b == 0), place);
        place += kind == PRIVATE ? untouched : 0;
        ends[kind] = place;
    }
    TRY(check_length(place, n->layout->components));
    TRY(index_list_create(place, n->layout->node_count, &batch->nodes));
    batch->node_count = (int32_t)place;
    batch->first_shared = (int32_t)ends[PRIVATE];
    batch->owned = ends[SHARED] * n->layout->components;
    batch->foreign = (ends[FOREIGN] - ends[SHARED]) * n->layout->components;
    for (place = ends[PRIVATE] - untouched; place < ends[PRIVATE]; ++*cursor)
        if (n->marks[*cursor] == 0)
            index_list_set(&batch->nodes, place++, *cursor);
    return ELSTAR_OK;
}

static int64_t end_of_batch(const struct segments *segments, int batch, int64_t first)
{
    while (first < segments->count && segments->items[first].batch == batch)
        first++;
    return first;
}

static elstar_status size_batches(const struct numbering *n)
{
    int64_t untouched = n->layout->node_count, cursor = 0, first = 0;
    for (int64_t s = 0; s <= n->segments.count; s++)
        for (int kind = 0; kind < CLASS_COUNT; kind++)
            untouched -= n->of_segments[s].next[kind];
    for (int b = 0; b < n->layout->batch_count; b++) {
        const int64_t end = end_of_batch(&n->segments, b, first);
        const int64_t part = divide_up(untouched, n->layout->batch_count - b);
        TRY(size_batch(n, b, first, end, part, &cursor));
        untouched -= part;
        first = end;
    }
    return ELSTAR_OK;
}

/* ---- Lists ---- */

/* A GPU gathers a cube of nodes one plane of constant y at a time, and gains if each plane is
 * numbered in one piece. Any order is correct. */
static elstar_status order_nodes(int per_cell, bool on_gpu, int **order)
{
    const int side = (int)lround(cbrt(per_cell));
    const bool by_planes = on_gpu && side * side * side == per_cell;
    TRY(ALLOCATE(*order, per_cell));
    for (int n = 0; n < per_cell; n++)
        (*order)[n] =
            by_planes ? n % side + n / side % side * side * side + n / side / side * side : n;
    return ELSTAR_OK;
}

static elstar_status list_node(const struct numbering *n, const struct segment *own, int64_t node,
                               int64_t *next)
{
    const node_mark mark = RELAXED_LOAD(&n->marks[node]);
    if ((mark & ~(node_mark)CLASS_MASK) == mark_of(own->number, 0)) {
        RELAXED_STORE(&n->marks[node], mark | LISTED);
        index_list_set(&n->layout->batches[own->batch].nodes, next[mark & CLASS_MASK]++, node);
    } else if ((mark & CLASS_MASK) >= SHARED &&
               n->segments.items[segment_of(mark)].batch != own->batch) {
        struct segment_nodes *kept = &n->of_segments[own->number];
        TRY(RESERVE(kept->copies, kept->capacity, kept->copy_count + 1));
        kept->copies[kept->copy_count++] = node;
    }
    return ELSTAR_OK;
}

/* Lists a segment's nodes as its cells first touch them. A CPU takes the cells of a group of lanes
 * side by side, so their inner nodes come in runs, each of which its kernel reads at once. Both
 * precisions have one order, so that converting between them moves no node. */
static elstar_status list_nodes(void *data, struct segment own)
{
    const struct numbering *n = data;
    const int per_cell = n->lists->per_element, home = layout_home(n->layout, own.batch);
    const int *order = n->orders[device_set_has(n->layout->runtime->machine.gpus, home)];
    const int lanes = device_lanes(n->layout->runtime, home, ELSTAR_DOUBLE);
    int64_t next[CLASS_COUNT]; /* apart from what other threads write */
    for (int kind = 0; kind < CLASS_COUNT; kind++)
        next[kind] = n->of_segments[own.number].next[kind];
    SCOPED int64_t *room = NULL;
    TRY(ALLOCATE(room, (int64_t)lanes * per_cell));
    for (int64_t first = own.begin; first < own.end; first += lanes) {
        const int64_t width = MIN(lanes, own.end - first), *nodes[MOST_LANES];
        for (int64_t lane = 0; lane < width; lane++)
            nodes[lane] = nodes_of_cell(n, own.batch, first + lane, room + lane * per_cell);
        for (int turn = 0; turn < per_cell; turn++)
            for (int64_t lane = 0; lane < width; lane++)
                TRY(list_node(n, &own, nodes[lane][order[turn]], next));
    }
    return ELSTAR_OK;
}

static void list_nodes_of_other_ranks_alone(const struct numbering *n)
{
    int64_t *next = n->of_segments[n->segments.count].next;
    for (int64_t i = n->sharers->count - 1; i >= 0; i--) {
        const int64_t node = n->sharers->items[i].node;
        if (n->marks[node] & LISTED)
            continue;
        n->marks[node] |= LISTED;
        index_list_set(&n->layout->batches[0].nodes, next[n->marks[node] & CLASS_MASK]++, node);
    }
}

/* Appends each copy once. The marks are no longer needed, so they are reused: `copied` says that
 * this batch has the node. It lacks the flag LISTED, so no earlier mark equals it. */
static elstar_status append_copies(const struct numbering *n, int b, int64_t first, int64_t end)
{
    struct layout_batch *batch = &n->layout->batches[b];
    const node_mark copied = (node_mark)b << SEGMENT_SHIFT;
    int64_t count = batch->node_count;
    for (struct segment_nodes *own = n->of_segments + first; own < n->of_segments + end; own++) {
        int64_t kept = 0;
        for (int64_t i = 0; i < own->copy_count; i++)
            if (n->marks[own->copies[i]] != copied) {
                n->marks[own->copies[i]] = copied;
                own->copies[kept++] = own->copies[i];
            }
        own->copy_count = kept;
        count += kept;
    }
    TRY(check_length(count, n->layout->components));
    TRY(index_list_extend(&batch->nodes, batch->node_count, count));
    for (const struct segment_nodes *own = n->of_segments + first; own < n->of_segments + end;
         own++)
        for (int64_t i = 0; i < own->copy_count; i++)
            index_list_set(&batch->nodes, batch->node_count++, own->copies[i]);
    batch->length = count * n->layout->components;
    return ELSTAR_OK;
}

static elstar_status number_nodes(elstar_layout *layout, const struct node_lists *lists,
                                  const struct sharers *sharers)
{
    struct numbering n __attribute__((cleanup(numbering_clear))) = {
        .layout = layout, .lists = lists, .sharers = sharers};
    TRY(segments_of_cells(layout->partition, lists->per_element, &n.segments));
    TRY(ALLOCATE(n.of_segments, n.segments.count + 1));
    TRY(ALLOCATE_IN_PARALLEL(n.marks, layout->node_count));
    for (int on_gpu = 0; on_gpu < 2; on_gpu++)
        TRY(order_nodes(MAX(lists->per_element, 0), on_gpu, &n.orders[on_gpu]));
    TRY(segments_run(&n.segments, touch_nodes, &n));
    mark_nodes_of_several_ranks(&n);
    TRY(size_batches(&n));
    TRY(segments_run(&n.segments, list_nodes, &n));
    list_nodes_of_other_ranks_alone(&n);
    int64_t first = 0;
    for (int b = 0; b < layout->batch_count; b++) {
        const int64_t end = end_of_batch(&n.segments, b, first);
        TRY(append_copies(&n, b, first, end));
        first = end;
    }
    return ELSTAR_OK;
}

/* ---- The layout ---- */

static elstar_status check_nodes(void *options, struct stretch stretch)
{
    const elstar_layout_options *given = options;
    for (int64_t i = stretch.begin; i < stretch.end; i++)
        REQUIRE(given->nodes[i] >= 0 && given->nodes[i] < given->node_count,
                "layout: cell %" PRId64 " has the node %" PRId64
                ", which is out of range; there are %" PRId64 " nodes",
                i / given->nodes_per_cell, given->nodes[i], given->node_count);
    return ELSTAR_OK;
}

static elstar_status check_options(const elstar_partition *partition, elstar_layout_options *given,
                                   const struct node_lists *lists)
{
    given->components = given->components ? given->components : 1;
    REQUIRE(given->components > 0 && given->node_count >= 0 &&
                given->node_count <= INT64_MAX / given->components,
            "layout: %" PRId64 " nodes of %d components are out of range", given->node_count,
            given->components);
    REQUIRE((unsigned)given->ordering <= ELSTAR_BLOCKED, "layout: there is no ordering %d",
            (int)given->ordering);
    TRY(check_length(given->node_count / partition->batch_count, given->components));
    if (lists->function)
        return ELSTAR_OK;
    REQUIRE(partition->cell_count == 0 || (given->nodes && given->nodes_per_cell > 0),
            "layout: it needs the nodes of each cell, and nodes_per_cell");
    return parallel_for(partition->cell_count * given->nodes_per_cell, LIGHT_GRAIN, check_nodes,
                        given);
}

elstar_status elstar_layout_create(elstar_partition *partition,
                                   const elstar_layout_options *options, elstar_layout **layout)
{
    REQUIRE_GIVEN(partition);
    REQUIRE_GIVEN(options);
    REQUIRE_GIVEN(layout);
    elstar_layout_options given;
    TRY(OPTIONS_READ(given, options));
    return layout_create_of_nodes(
        partition, given,
        &(struct node_lists){.per_element = given.nodes_per_cell, .array = given.nodes}, layout);
}

elstar_status layout_create_of_nodes(elstar_partition *partition, elstar_layout_options given,
                                     const struct node_lists *lists, elstar_layout **layout)
{
    elstar_team *team = partition->runtime->team;
    TRY_TOGETHER(team, check_options(partition, &given, lists));
    struct sharers sharers __attribute__((cleanup(sharers_clear))) = {0};
    if (team)
        TRY(sharers_find(team, given.node_count, given.global_nodes, &sharers));
    SCOPED_OBJECT elstar_layout *self = NULL;
    TRY(layout_new(partition->runtime, partition, LAYOUT_NODES, given.precision,
                   partition->batch_count, &self));
    self->node_count = given.node_count;
    self->components = given.components;
    self->length = given.node_count * given.components;
    self->node_stride = given.ordering == ELSTAR_BLOCKED ? 1 : given.components;
    self->component_stride = given.ordering == ELSTAR_BLOCKED ? given.node_count : 1;
    self->in_callers_order = given.keep_numbering && self->batch_count == 1 && !team;
    if (self->in_callers_order)
        self->batches[0] = (struct layout_batch){.length = self->length,
                                                 .owned = self->length,
                                                 .node_count = (int32_t)given.node_count,
                                                 .first_shared = (int32_t)given.node_count};
    else
        TRY_TOGETHER(team, number_nodes(self, lists, &sharers));
    if (team)
        TRY(sharing_create(self, &sharers, &self->sharing));
    *layout = TAKE(self);
    return ELSTAR_OK;
}
