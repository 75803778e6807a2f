/* Makes a layout of nodes: gives each node its owner and its copies, and numbers them in each
 * batch. */
#include <inttypes.h>
#include <math.h>

#include "batch/sharing.h"

/* In the order that a batch stores them. */
enum node_class { IN_ONE_CELL, PRIVATE, SHARED, FOREIGN, COPY, CLASS_COUNT };

/* What is known of a node: its class in its first batch, and the latest batch that touched it. */
typedef uint32_t node_mark;
enum { CLASS_BITS = 3, CLASS_MASK = (1 << CLASS_BITS) - 1 };

static node_mark mark_of(int batch, int kind)
{
    return (node_mark)(batch + 1) << CLASS_BITS | (node_mark)kind;
}

struct numbering {
    elstar_layout *layout;
    const elstar_layout_options *given;
    const struct sharers *sharers;
    node_mark *marks;
    int64_t **listed; /* [batch]: its nodes, until they are sorted */
};

static void numbering_clear(struct numbering *n)
{
    for (int b = 0; n->listed && b < n->layout->batch_count; b++)
        free(n->listed[b]);
    free((void *)n->listed);
    free(n->marks);
}

static elstar_status check_nodes(const elstar_layout_options *given, int64_t cell_count)
{
    REQUIRE(cell_count == 0 || (given->nodes && given->nodes_per_cell > 0),
            "layout: it needs the nodes of each cell, and nodes_per_cell");
    for (int64_t i = 0; i < cell_count * given->nodes_per_cell; i++)
        REQUIRE(given->nodes[i] >= 0 && given->nodes[i] < given->node_count,
                "layout: cell %" PRId64 " has the node %" PRId64
                ", which is out of range; there are %" PRId64 " nodes",
                i / given->nodes_per_cell, given->nodes[i], given->node_count);
    return ELSTAR_OK;
}

/* A GPU gathers a cube of nodes one plane of constant y at a time, and gains if each plane is
 * numbered in one piece. Any order is correct. */
static void order_nodes(int per_cell, bool on_gpu, int *order)
{
    const int side = (int)lround(cbrt(per_cell));
    const bool by_planes = on_gpu && side * side * side == per_cell;
    for (int n = 0; n < per_cell; n++)
        order[n] =
            by_planes ? n % side + n / side % side * side * side + n / side / side * side : n;
}

/* Lists each batch's nodes as its cells first touch them. The first batch to touch a node owns it;
 * a copy is listed as its complement. */
static elstar_status list_nodes(const struct numbering *n, int b)
{
    const elstar_partition *partition = n->layout->partition;
    const int per_cell = n->given->nodes_per_cell;
    const struct batch *cells = &partition->batches[b];
    struct layout_batch *batch = &n->layout->batches[b];
    int64_t count = 0;
    SCOPED int *order = NULL;
    TRY(ALLOCATE(order, per_cell));
    order_nodes(per_cell,
                device_set_has(partition->runtime->machine.gpus, partition_home(partition, b)),
                order);
    TRY(ALLOCATE(n->listed[b], MIN((int64_t)cells->count * per_cell, n->given->node_count) + 1 +
                                   (b == 0 ? n->sharers->count : 0)));
    int64_t *listed = n->listed[b];
    for (int64_t place = cells->first; place < cells->first + cells->count; place++) {
        const int64_t *nodes = n->given->nodes + partition->cells[place] * per_cell;
        for (int turn = 0; turn < per_cell; turn++) {
            const int i = order[turn];
            const node_mark old = n->marks[nodes[i]];
            const bool seen_here = old >> CLASS_BITS == (node_mark)b + 1;
            listed[count] = old == 0 ? nodes[i] : ~nodes[i];
            count += !seen_here;
            const bool private = seen_here && (old & CLASS_MASK) != SHARED;
            n->marks[nodes[i]] = mark_of(b, old == 0 ? IN_ONE_CELL : private ? PRIVATE : SHARED);
        }
    }
    batch->length = count;
    return ELSTAR_OK;
}

/* Those that no cell of this rank touches go to the first batch. */
static void mark_nodes_of_several_ranks(const struct numbering *n)
{
    struct layout_batch *first = n->layout->batches;
    for (int64_t i = n->sharers->count - 1; i >= 0; i--) {
        const struct sharer *sharer = &n->sharers->items[i];
        if (n->marks[sharer->node] == 0)
            n->listed[0][first->length++] = sharer->node;
        n->marks[sharer->node] =
            mark_of(0, sharer->rank < team_rank(n->layout->runtime->team) ? FOREIGN : SHARED);
    }
}

static enum node_class class_of(const struct numbering *n, int64_t listed)
{
    return listed < 0 ? COPY : (enum node_class)(n->marks[listed] & CLASS_MASK);
}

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

/* Sorts a batch's list by class, and adds `untouched` nodes of no cell, looking from `*cursor` on.
 */
static elstar_status sort_nodes(const struct numbering *n, int b, int64_t untouched,
                                int64_t *cursor)
{
    struct layout_batch *batch = &n->layout->batches[b];
    const int64_t listed_count = batch->length, count = listed_count + untouched;
    SCOPED int64_t *listed = TAKE(n->listed[b]);
    TRY(check_length(count, n->layout->components));
    TRY(index_list_create(count, n->given->node_count, &batch->nodes));
    int64_t next[CLASS_COUNT + 1] = {0};
    for (int64_t i = 0; i < listed_count; i++)
        next[class_of(n, listed[i]) + 1]++;
    next[PRIVATE + 1] += untouched;
    for (int kind = 0; kind < CLASS_COUNT; kind++)
        next[kind + 1] += next[kind];
    batch->node_count = (int32_t)count;
    batch->first_shared = (int32_t)next[SHARED];
    batch->owned = next[FOREIGN] * n->layout->components;
    batch->foreign = (next[COPY] - next[FOREIGN]) * n->layout->components;
    batch->length = count * n->layout->components;
    for (int64_t i = 0; i < listed_count; i++)
        index_list_set(&batch->nodes, next[class_of(n, listed[i])]++,
                       listed[i] < 0 ? ~listed[i] : listed[i]);
    for (; next[PRIVATE] < batch->first_shared; ++*cursor)
        if (n->marks[*cursor] == 0)
            index_list_set(&batch->nodes, next[PRIVATE]++, *cursor);
    return ELSTAR_OK;
}

static elstar_status number_nodes(elstar_layout *layout, const elstar_layout_options *given,
                                  const struct sharers *sharers)
{
    struct numbering n __attribute__((cleanup(numbering_clear))) = {
        .layout = layout, .given = given, .sharers = sharers};
    TRY(ALLOCATE(n.marks, given->node_count));
    TRY(ALLOCATE(n.listed, layout->batch_count));
    for (int b = 0; b < layout->batch_count; b++)
        TRY(list_nodes(&n, b));
    mark_nodes_of_several_ranks(&n);
    int64_t untouched = 0, cursor = 0;
    for (int64_t node = 0; node < given->node_count; node++)
        untouched += n.marks[node] == 0;
    for (int b = 0; b < layout->batch_count; b++) {
        const int64_t part = divide_up(untouched, layout->batch_count - b);
        TRY(sort_nodes(&n, b, part, &cursor));
        untouched -= part;
    }
    return ELSTAR_OK;
}

static elstar_status check_options(const elstar_partition *partition, elstar_layout_options *given)
{
    given->components = given->components ? given->components : 1;
    REQUIRE(given->components > 0 && given->node_count >= 0 &&
                given->node_count <= INT64_MAX / given->components,
            "layout: %" PRId64 " nodes of %d components are out of range", given->node_count,
            given->components);
    REQUIRE((unsigned)given->ordering <= ELSTAR_BLOCKED, "layout: there is no ordering %d",
            (int)given->ordering);
    TRY(check_length(given->node_count / partition->batch_count, given->components));
    return check_nodes(given, partition->cell_count);
}

elstar_status elstar_layout_create(elstar_partition *partition,
                                   const elstar_layout_options *options, elstar_layout **layout)
{
    REQUIRE_GIVEN(partition);
    REQUIRE_GIVEN(options);
    REQUIRE_GIVEN(layout);
    elstar_team *team = partition->runtime->team;
    elstar_layout_options given;
    TRY(OPTIONS_READ(given, options));
    TRY_TOGETHER(team, check_options(partition, &given));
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
        TRY_TOGETHER(team, number_nodes(self, &given, &sharers));
    if (team)
        TRY(sharing_create(self, &sharers, &self->sharing));
    *layout = TAKE(self);
    return ELSTAR_OK;
}
