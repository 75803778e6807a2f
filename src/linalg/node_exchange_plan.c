/* Plans the exchange of a layout's shared nodes. */
#include "batch/order.h"
#include "linalg/node_exchange.h"

/* An empty one for a single rank. */
static const struct sharing *layout_sharing(const elstar_layout *layout)
{
    static const struct sharing none;
    return layout->sharing ? layout->sharing : &none;
}

/* Every source's shared nodes, one after the other, as "copies". */
struct copies {
    int source_count, first_batch; /* among the sources */
    int64_t *first_of_source;
    int64_t *by_node; /* the copies of each node together, in the order of their sources */
    struct copy {
        int64_t first, end; /* its node's part of by_node */
        int source;
        uint32_t destinations; /* one bit for each that has the node */
        uint32_t position;     /* in its source's buffer for the destination at hand */
    } * items;
};

static void copies_clear(struct copies *copies)
{
    free(copies->first_of_source);
    free(copies->by_node);
    free(copies->items);
}

/* Counts a source's shared nodes. Unless it is NULL, `nodes` gets the caller's numbers. */
static int64_t nodes_of_source(const elstar_layout *layout, int source, uint64_t *nodes)
{
    const struct sharing *sharing = layout_sharing(layout);
    const int64_t b = source - sharing->lower_count;
    if (b < 0 || b >= layout->batch_count) {
        const struct message *message =
            &sharing->in.items[b < 0 ? source : source - layout->batch_count];
        for (int64_t i = 0; nodes && i < message->count; i++)
            nodes[i] = (uint64_t)message->items[i];
        return message->count;
    }
    const struct layout_batch *batch = &layout->batches[b];
    const int64_t count = batch->node_count - batch->first_shared;
    for (int64_t i = 0; nodes && i < count; i++)
        nodes[i] = (uint64_t)index_list_get(&batch->nodes, batch->first_shared + i);
    return count;
}

static elstar_status find_copies(const elstar_layout *layout, const struct exchange *exchange,
                                 struct copies *copies)
{
    copies->source_count = layout->batch_count + (int)layout_sharing(layout)->in.count;
    copies->first_batch = (int)layout_sharing(layout)->lower_count;
    TRY(ALLOCATE(copies->first_of_source, copies->source_count + 1));
    for (int s = 0; s < copies->source_count; s++)
        copies->first_of_source[s + 1] =
            copies->first_of_source[s] + nodes_of_source(layout, s, NULL);
    const int64_t count = copies->first_of_source[copies->source_count];
    SCOPED uint64_t *nodes = NULL;
    TRY(ALLOCATE(nodes, count));
    TRY(ALLOCATE(copies->by_node, count));
    TRY(ALLOCATE(copies->items, count));
    for (int s = 0; s < copies->source_count; s++) {
        const int64_t own_count = nodes_of_source(layout, s, &nodes[copies->first_of_source[s]]);
        for (int64_t i = 0; i < own_count; i++) {
            const int64_t copy = copies->first_of_source[s] + i;
            copies->by_node[copy] = copy;
            copies->items[copy] = (struct copy){.source = s, .position = (uint32_t)i};
        }
    }
    TRY(sort_by_key(count, nodes, copies->by_node));
    for (int64_t first = 0, end = 0; first < count; first = end) {
        uint32_t destinations = 0;
        for (; end < count && nodes[end] == nodes[first]; end++) {
            const int b = copies->items[copies->by_node[end]].source - copies->first_batch;
            if (b >= 0 && b < layout->batch_count)
                destinations |= 1U << exchange->batches[b].destination;
        }
        for (int64_t i = first; i < end; i++) {
            struct copy *item = &copies->items[copies->by_node[i]];
            *item = (struct copy){first, end, item->source, destinations, item->position};
        }
    }
    return ELSTAR_OK;
}

static elstar_status plan_gather(const elstar_layout *layout, struct exchange *exchange,
                                 const struct copies *copies, int b, int destination)
{
    const int64_t *first = &copies->first_of_source[copies->first_batch + b];
    struct copy *items = copies->items + first[0];
    SCOPED uint32_t *indices = NULL;
    TRY(ALLOCATE(indices, first[1] - first[0]));
    uint32_t count = 0;
    for (int64_t i = 0; i < first[1] - first[0]; i++)
        if (items[i].destinations >> destination & 1) {
            items[i].position = count;
            indices[count++] = (uint32_t)(layout->batches[b].first_shared + i);
        }
    return exchange_set_gather(exchange, (int64_t)b * exchange->destination_count + destination,
                               indices, count);
}

static elstar_status plan_message(const elstar_layout *layout, struct exchange *exchange, int64_t p)
{
    const struct message *message = &layout->sharing->out.items[p];
    SCOPED uint32_t *indices = NULL;
    TRY(ALLOCATE(indices, message->count));
    for (int64_t i = 0; i < message->count; i++)
        indices[i] = (uint32_t)message->items[i];
    return exchange_set_gather(exchange, exchange_gather_for_message(exchange, p), indices,
                               message->count);
}

static elstar_status plan_scatter(const elstar_layout *layout, struct exchange *exchange,
                                  const struct copies *copies, int b)
{
    const int64_t *first = &copies->first_of_source[copies->first_batch + b];
    const struct copy *items = copies->items + first[0];
    const int64_t rows = first[1] - first[0];
    if (rows == 0)
        return ELSTAR_OK;
    int64_t entries = 0;
    for (int64_t row = 0; row < rows; row++)
        entries += items[row].end - items[row].first;
    SCOPED uint32_t *starts = NULL, *positions = NULL, *slots = NULL;
    TRY(ALLOCATE(starts, rows + 1));
    TRY(ALLOCATE(positions, entries));
    TRY(ALLOCATE(slots, entries));
    uint32_t j = 0;
    for (int64_t row = 0; row < rows; starts[++row] = j)
        for (int64_t i = items[row].first; i < items[row].end; i++, j++) {
            positions[j] = copies->items[copies->by_node[i]].position;
            slots[j] = (uint32_t)copies->items[copies->by_node[i]].source;
        }
    return exchange_set_scatter(
        exchange, b, (int64_t)layout->batches[b].first_shared * layout->components,
        (struct scatter_lists){NULL, starts, positions, NULL, rows, entries}, slots);
}

static elstar_status plan(const elstar_layout *layout, struct exchange *exchange)
{
    struct copies copies __attribute__((cleanup(copies_clear))) = {0};
    TRY(find_copies(layout, exchange, &copies));
    for (int d = 0; d < exchange->destination_count; d++) {
        for (int b = 0; b < layout->batch_count; b++)
            TRY(plan_gather(layout, exchange, &copies, b, d));
        for (int b = 0; b < layout->batch_count; b++)
            if (exchange->batches[b].destination == d)
                TRY(plan_scatter(layout, exchange, &copies, b));
    }
    for (int64_t p = 0; p < layout_sharing(layout)->out.count; p++)
        TRY(plan_message(layout, exchange, p));
    return ELSTAR_OK;
}

elstar_status node_exchange_of(elstar_layout *layout, struct exchange **found)
{
    const struct sharing *sharing = layout_sharing(layout);
    *found = (struct exchange *)layout->exchange;
    if (layout->kind != LAYOUT_NODES || (layout->batch_count == 1 && !layout->sharing) ||
        (*found && (*found)->generation == layout_generation(layout)))
        return ELSTAR_OK;
    SCOPED_OBJECT struct exchange *exchange = NULL;
    TRY(exchange_create((struct exchange_shape){.mode = EXCHANGE_ADDS,
                                                .cells = layout->partition,
                                                .precision = layout->precision,
                                                .gather_block = layout->components,
                                                .scatter_block = layout->components,
                                                .out = &sharing->out,
                                                .in = &sharing->in,
                                                .lower_count = sharing->lower_count},
                        &exchange));
    TRY(plan(layout, exchange));
    object_release(layout->exchange);
    *found = TAKE(exchange);
    layout->exchange = &(*found)->base;
    return ELSTAR_OK;
}

elstar_status elstar_layout_describe(elstar_layout *layout, elstar_layout_info *info)
{
    REQUIRE_GIVEN(layout);
    SUBMISSION(submission, layout->runtime);
    struct exchange *exchange = NULL;
    TRY(node_exchange_of(layout, &exchange));
    const elstar_layout_info ours = {.length = layout->length,
                                     .precision = layout->precision,
                                     .batch_count = layout->batch_count,
                                     .exchange_bytes = exchange ? exchange->bytes_sent : 0};
    return INFO_WRITE(ours, info);
}
