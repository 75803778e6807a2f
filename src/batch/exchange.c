/* The exchange between batches, on any devices and ranks. */
#include "batch/exchange.h"

static const struct device *home_of(const struct exchange *exchange, int batch)
{
    const elstar_partition *cells = exchange->shape.cells;
    return runtime_device(cells->runtime, partition_home(cells, batch));
}

/* The batch that fills a send buffer. */
static int sender_of(const struct exchange *exchange, int64_t gather)
{
    const int64_t message = gather - exchange_gather_for_message(exchange, 0);
    return message < 0 ? (int)(gather / exchange->destination_count)
                       : exchange->shape.out->items[message].batch;
}

/* The buffers are numbered as the gathers, and then come the messages that are received. */
static bool is_remote(const struct exchange *exchange, int64_t buffer)
{
    if (buffer >= exchange_gather_for_message(exchange, 0))
        return true;
    const int sender = sender_of(exchange, buffer);
    return buffer != exchange_gather_for_batch(exchange, sender, sender);
}

static int64_t buffer_of_source(const struct exchange *exchange, int source, int batch)
{
    const int64_t b = source - exchange->shape.lower_count;
    if (b >= 0 && b < exchange->batch_count)
        return exchange_gather_for_batch(exchange, (int)b, batch);
    return exchange->gather_count + (b < 0 ? source : source - exchange->batch_count);
}

static int64_t scalars_in(const struct exchange *exchange, int64_t buffer)
{
    const struct exchange_shape *shape = &exchange->shape;
    return buffer < exchange->gather_count
               ? exchange->gathers[buffer].bytes / (int64_t)sizeof(uint32_t) * shape->gather_block
               : shape->in->items[buffer - exchange->gather_count].count * shape->scatter_block;
}

static bool stays_on_host(const struct exchange *exchange, int64_t buffer)
{
    return is_remote(exchange, buffer) &&
           exchange->shape.cells->runtime->placement == ELSTAR_PLACEMENT_HOME &&
           scalars_in(exchange, buffer) * (int64_t)scalar_bytes(exchange->shape.precision) <=
               BUFFER_SMALL_BYTES;
}

/* ---- Planning ---- */

static void exchange_clear(void *self)
{
    struct exchange *exchange = self;
    for (int b = 0; exchange->batches && b < exchange->batch_count; b++) {
        scatter_table_free(&exchange->batches[b].scatter);
        free(exchange->batches[b].sources);
    }
    free(exchange->batches);
    buffers_free(exchange->gathers, exchange->gather_count);
}

static void find_destinations(struct exchange *exchange)
{
    int nodes[MAX_DEVICES] = {0};
    for (int b = 0; b < exchange->batch_count; b++) {
        const int node = home_of(exchange, b)->memory_node;
        int d = 0;
        while (d < exchange->destination_count && nodes[d] != node)
            d++;
        nodes[d] = node;
        exchange->destination_count = MAX(exchange->destination_count, d + 1);
        exchange->batches[b].destination = d;
    }
}

elstar_status exchange_create(struct exchange_shape shape, struct exchange **exchange)
{
    SCOPED_OBJECT struct exchange *self = NULL;
    TRY(OBJECT_CREATE(self, exchange_clear));
    self->shape = shape;
    self->generation = shape.cells->root->generation;
    self->batch_count = shape.cells->batch_count;
    TRY(ALLOCATE(self->batches, self->batch_count));
    find_destinations(self);
    self->gather_count = exchange_gather_for_message(self, shape.out->count);
    TRY(ALLOCATE(self->gathers, self->gather_count));
    *exchange = TAKE(self);
    return ELSTAR_OK;
}

elstar_status exchange_set_gather(struct exchange *exchange, int64_t gather,
                                  const uint32_t *indices, int64_t count)
{
    if (count == 0)
        return ELSTAR_OK;
    const int sender = sender_of(exchange, gather);
    TRY(buffer_upload(&exchange->gathers[gather], home_of(exchange, sender)->host_node, indices,
                      count, sizeof *indices));
    if (!is_remote(exchange, gather))
        return ELSTAR_OK;
    const bool is_direct = home_of(exchange, sender)->ordinal >= 0 &&
                           stays_on_host(exchange, gather) &&
                           gather < exchange_gather_for_message(exchange, 0);
    exchange->batches[sender].sends = exchange->batches[sender].sends || !is_direct;
    exchange->bytes_sent +=
        scalars_in(exchange, gather) * (int64_t)scalar_bytes(exchange->shape.precision);
    return ELSTAR_OK;
}

elstar_status exchange_set_scatter(struct exchange *exchange, int batch, int64_t first,
                                   struct scatter_lists lists, uint32_t *slots)
{
    struct exchange_batch *own = &exchange->batches[batch];
    own->first = first;
    TRY(scatter_number_sources(slots, lists.entries,
                               exchange->batch_count + (int)exchange->shape.in->count,
                               &own->sources, &own->source_count));
    lists.slots = slots;
    return scatter_table_upload(&own->scatter, home_of(exchange, batch)->host_node, lists);
}

/* ---- Running ---- */

/* Sets of the remote buffers take turns. So a device can fill the next round's in the same task as
 * it reads this round's, and need not wait for a neighbour that still reads the last round's. */
enum { TURNS = 3 };

struct exchange_buffers {
    object base;
    struct exchange *exchange;
    int turn;
    int64_t count;
    struct buffer *sets[TURNS];
};

static void buffers_clear(void *self)
{
    struct exchange_buffers *buffers = self;
    for (int turn = 0; turn < TURNS; turn++)
        buffers_free(buffers->sets[turn], buffers->count);
    object_release(buffers->exchange);
}

elstar_status exchange_begin(struct exchange *exchange, struct exchange_buffers **buffers)
{
    if (*buffers && (*buffers)->exchange == exchange) {
        (*buffers)->turn = ((*buffers)->turn + 1) % TURNS;
        return ELSTAR_OK;
    }
    SCOPED_OBJECT struct exchange_buffers *self = NULL;
    TRY(OBJECT_CREATE(self, buffers_clear));
    self->exchange = object_retain(exchange);
    self->count = exchange->gather_count + exchange->shape.in->count;
    for (int turn = 0; turn < TURNS; turn++) {
        TRY(ALLOCATE(self->sets[turn], self->count));
        for (int64_t i = 0; i < self->count; i++)
            if (scalars_in(exchange, i) > 0 && (turn == 0 || is_remote(exchange, i)))
                TRY((stays_on_host(exchange, i) ? buffer_create_on_host : buffer_create)(
                    &self->sets[turn][i], scalars_in(exchange, i),
                    scalar_bytes(exchange->shape.precision)));
    }
    object_release(*buffers);
    *buffers = TAKE(self);
    return ELSTAR_OK;
}

static const struct buffer *current(const struct exchange_buffers *buffers, int64_t i)
{
    const struct buffer *own = &buffers->sets[buffers->turn][i];
    return own->handle ? own : &buffers->sets[0][i];
}

static void add_gathers(struct commands *commands, const struct exchange_buffers *buffers,
                        const struct buffer *array, int64_t first, int64_t end)
{
    const struct exchange *exchange = buffers->exchange;
    for (int64_t i = first; i < end; i++) {
        const bool is_sent =
            is_remote(exchange, i) && exchange->batches[sender_of(exchange, i)].sends;
        (is_sent ? commands_send : commands_overwrite)(commands, current(buffers, i));
        mirror_add_gather(commands, exchange->shape.precision, &exchange->gathers[i],
                          exchange->shape.gather_block, array, whole(current(buffers, i)));
    }
}

void exchange_add_gather(struct commands *commands, const struct exchange_buffers *buffers,
                         int batch, const struct buffer *array)
{
    const struct exchange *exchange = buffers->exchange;
    const struct messages *out = exchange->shape.out;
    const int64_t first = (int64_t)batch * exchange->destination_count;
    const int64_t first_command = commands_count(commands);
    add_gathers(commands, buffers, array, first, first + exchange->destination_count);
    add_gathers(commands, buffers, array,
                exchange_gather_for_message(exchange, messages_first_of(out, batch)),
                exchange_gather_for_message(exchange, messages_first_of(out, batch + 1)));
    commands_mark_independent(commands, first_command);
}

elstar_status exchange_send(const struct exchange_buffers *buffers, int batch)
{
    const struct exchange *exchange = buffers->exchange;
    const struct messages *out = exchange->shape.out;
    const int64_t end = messages_first_of(out, batch + 1);
    for (int64_t p = messages_first_of(out, batch); p < end; p++)
        TRY(message_send(exchange->shape.cells->runtime, &out->items[p].route,
                         current(buffers, exchange_gather_for_message(exchange, p))));
    return ELSTAR_OK;
}

void exchange_receive(const struct exchange_buffers *buffers)
{
    const struct exchange *exchange = buffers->exchange;
    for (int64_t p = 0; p < exchange->shape.in->count; p++)
        message_receive(exchange->shape.cells->runtime, &exchange->shape.in->items[p].route,
                        current(buffers, exchange->gather_count + p));
}

void exchange_add_scatter(struct commands *commands, const struct exchange_buffers *buffers,
                          int batch, const struct buffer *target)
{
    const struct exchange *exchange = buffers->exchange;
    const struct exchange_batch *own = &exchange->batches[batch];
    SCOPED struct span *sources = NULL;
    if (own->source_count == 0 || !commands_try(commands, ALLOCATE(sources, own->source_count)) ||
        !sources)
        return;
    for (int i = 0; i < own->source_count; i++)
        sources[i] = whole(current(buffers, buffer_of_source(exchange, own->sources[i], batch)));
    if (exchange->shape.mode == EXCHANGE_COPIES)
        commands_overwrite(commands, target);
    mirror_add_scatter(commands, (struct scatter){.table = &own->scatter,
                                                  .sources = sources,
                                                  .source_count = own->source_count,
                                                  .block = exchange->shape.scatter_block,
                                                  .vector = {target, own->first},
                                                  .alpha = 1,
                                                  .precision = exchange->shape.precision});
}

bool exchange_can_overlap(const struct exchange *exchange, int batch, struct site site)
{
    const struct exchange_batch *own = &exchange->batches[batch];
    const elstar_runtime *runtime = exchange->shape.cells->runtime;
    return own->source_count > 0 && !runtime->confined &&
           (own->sends || !isinf(site.grouped_seconds) ||
            runtime->placement != ELSTAR_PLACEMENT_HOME);
}
