/* The mirror exchange between the batches of a layout. */
#include "batch/exchange.h"

#include "batch/order.h"
#include "codelets/mirror/mirror.h"

struct exchange_batch {
    int destination; /* its memory node, counted among the layout's */
    struct scatter_table scatter;
    int source_count, *sources; /* batches, ascending */
};

struct exchange {
    object base;
    int64_t generation, bytes_between_nodes;
    int batch_count, destination_count;
    int memory_nodes[MAX_DEVICES]; /* [destination] */
    struct exchange_batch *batches;
    struct buffer *gathers; /* [batch][destination]: the nodes to pack */
};

/* A vector's own buffers, [batch][destination]. */
struct mail {
    object base;
    struct exchange *exchange;
    struct buffer *buffers;
};

static void exchange_clear(void *self)
{
    struct exchange *exchange = self;
    for (int b = 0; exchange->batches && b < exchange->batch_count; b++) {
        scatter_table_free(&exchange->batches[b].scatter);
        free(exchange->batches[b].sources);
    }
    free(exchange->batches);
    buffers_free(exchange->gathers, (int64_t)exchange->batch_count * exchange->destination_count);
}

/* Every batch's shared nodes, one after the other, as "copies". */
struct copies {
    int64_t *first_of_batch;
    int64_t *by_node; /* the copies of each node together, in batch order */
    struct copy {
        int64_t first, end; /* its node's part of by_node */
        int batch;
        uint32_t destinations; /* one bit for each that has the node */
        uint32_t position;     /* in its batch's buffer for the destination at hand */
    } * items;
};

static void copies_clear(struct copies *copies)
{
    free(copies->first_of_batch);
    free(copies->by_node);
    free(copies->items);
}

static elstar_status find_copies(const elstar_layout *layout, const struct exchange *exchange,
                                 struct copies *copies)
{
    TRY(ALLOCATE(copies->first_of_batch, layout->batch_count + 1));
    for (int b = 0; b < layout->batch_count; b++)
        copies->first_of_batch[b + 1] = copies->first_of_batch[b] + layout->batches[b].node_count -
                                        layout->batches[b].first_shared;
    const int64_t count = copies->first_of_batch[layout->batch_count];
    SCOPED uint64_t *nodes = NULL;
    TRY(ALLOCATE(nodes, count));
    TRY(ALLOCATE(copies->by_node, count));
    TRY(ALLOCATE(copies->items, count));
    int64_t copy = 0;
    for (int b = 0; b < layout->batch_count; b++)
        for (int32_t i = layout->batches[b].first_shared; i < layout->batches[b].node_count;
             i++, copy++) {
            nodes[copy] = (uint64_t)layout->batches[b].nodes[i];
            copies->by_node[copy] = copy;
            copies->items[copy].batch = b;
        }
    TRY(sort_by_key(count, nodes, copies->by_node));
    for (int64_t first = 0, end = 0; first < count; first = end) {
        uint32_t destinations = 0;
        for (; end < count && nodes[end] == nodes[first]; end++)
            destinations |=
                1U << exchange->batches[copies->items[copies->by_node[end]].batch].destination;
        for (int64_t i = first; i < end; i++) {
            struct copy *item = &copies->items[copies->by_node[i]];
            *item = (struct copy){first, end, item->batch, destinations, 0};
        }
    }
    return ELSTAR_OK;
}

static elstar_status plan_gather(const elstar_layout *layout, struct exchange *exchange,
                                 const struct copies *copies, int b, int destination)
{
    const int64_t first = copies->first_of_batch[b], shared = copies->first_of_batch[b + 1] - first;
    SCOPED uint32_t *indices = NULL;
    TRY(ALLOCATE(indices, shared));
    uint32_t count = 0;
    for (int64_t i = 0; i < shared; i++)
        if (copies->items[first + i].destinations >> destination & 1) {
            copies->items[first + i].position = count;
            indices[count++] = (uint32_t)(layout->batches[b].first_shared + i);
        }
    if (count == 0)
        return ELSTAR_OK;
    if (destination != exchange->batches[b].destination)
        exchange->bytes_between_nodes +=
            (int64_t)count * layout->components * (int64_t)scalar_bytes(layout->precision);
    return buffer_upload(&exchange->gathers[b * exchange->destination_count + destination],
                         layout_host_node(layout, b), indices, count, sizeof *indices);
}

static elstar_status plan_scatter(const elstar_layout *layout, struct exchange_batch *own,
                                  const struct copies *copies, int b)
{
    const struct copy *items = copies->items + copies->first_of_batch[b];
    const int64_t rows = copies->first_of_batch[b + 1] - copies->first_of_batch[b];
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
            slots[j] = (uint32_t)copies->items[copies->by_node[i]].batch;
        }
    TRY(scatter_number_sources(slots, entries, layout->batch_count, &own->sources,
                               &own->source_count));
    return scatter_table_upload(
        &own->scatter, layout_host_node(layout, b),
        (struct scatter_lists){NULL, starts, positions, slots, rows, entries});
}

static void find_destinations(const elstar_layout *layout, struct exchange *exchange)
{
    int *nodes = exchange->memory_nodes;
    for (int b = 0; b < layout->batch_count; b++) {
        const int node = runtime_device(layout->runtime, layout_home(layout, b))->memory_node;
        int d = 0;
        while (d < exchange->destination_count && nodes[d] != node)
            d++;
        nodes[d] = node;
        exchange->destination_count = MAX(exchange->destination_count, d + 1);
        exchange->batches[b].destination = d;
    }
}

static elstar_status exchange_of(elstar_layout *layout, struct exchange **found)
{
    *found = (struct exchange *)layout->exchange;
    if (*found && (*found)->generation == layout_generation(layout))
        return ELSTAR_OK;
    SCOPED_OBJECT struct exchange *exchange = NULL;
    struct copies copies __attribute__((cleanup(copies_clear))) = {0};
    TRY(OBJECT_CREATE(exchange, exchange_clear));
    exchange->generation = layout_generation(layout);
    exchange->batch_count = layout->batch_count;
    TRY(ALLOCATE(exchange->batches, layout->batch_count));
    find_destinations(layout, exchange);
    TRY(ALLOCATE(exchange->gathers, (int64_t)layout->batch_count * exchange->destination_count));
    TRY(find_copies(layout, exchange, &copies));
    for (int d = 0; d < exchange->destination_count; d++) {
        for (int b = 0; b < layout->batch_count; b++)
            TRY(plan_gather(layout, exchange, &copies, b, d));
        for (int b = 0; b < layout->batch_count; b++)
            if (exchange->batches[b].destination == d)
                TRY(plan_scatter(layout, &exchange->batches[b], &copies, b));
    }
    object_release(layout->exchange);
    *found = TAKE(exchange);
    layout->exchange = &(*found)->base;
    return ELSTAR_OK;
}

static void mail_clear(void *self)
{
    struct mail *mail = self;
    buffers_free(mail->buffers,
                 (int64_t)mail->exchange->batch_count * mail->exchange->destination_count);
    object_release(mail->exchange);
}

static elstar_status mail_of(elstar_vector *vector, struct mail **found)
{
    const elstar_layout *layout = vector->layout;
    struct exchange *exchange = NULL;
    TRY(exchange_of(vector->layout, &exchange));
    *found = (struct mail *)vector->mail;
    if (*found && (*found)->exchange == exchange)
        return ELSTAR_OK;
    SCOPED_OBJECT struct mail *mail = NULL;
    const int count = exchange->batch_count * exchange->destination_count;
    TRY(OBJECT_CREATE(mail, mail_clear));
    mail->exchange = object_retain(exchange);
    TRY(ALLOCATE(mail->buffers, count));
    for (int i = 0; i < count; i++)
        if (exchange->gathers[i].handle)
            TRY(buffer_create(&mail->buffers[i],
                              exchange->gathers[i].bytes / (int64_t)sizeof(uint32_t) *
                                  layout->components,
                              scalar_bytes(layout->precision)));
    object_release(vector->mail);
    *found = TAKE(mail);
    vector->mail = &(*found)->base;
    return ELSTAR_OK;
}

/* The scatters that read these also wait for their batches' cores. With free placement, nobody
 * knows yet where they will run. */
static elstar_status send_ahead(const struct submission *submission, const struct mail *mail,
                                int batch)
{
    const struct exchange *exchange = mail->exchange;
    if (submission->runtime->placement != ELSTAR_PLACEMENT_HOME || submission->joined)
        return ELSTAR_OK;
    for (int d = 0; d < exchange->destination_count; d++) {
        const struct buffer *buffer = &mail->buffers[batch * exchange->destination_count + d];
        if (buffer->handle && d != exchange->batches[batch].destination)
            TRY(buffer_send(submission->runtime, buffer, exchange->memory_nodes[d]));
    }
    return ELSTAR_OK;
}

elstar_status exchange_submit_gather(struct submission *submission, elstar_vector *y, int batch)
{
    const elstar_layout *layout = y->layout;
    struct mail *mail = NULL;
    if (!batch_has_shared_nodes(layout, batch))
        return ELSTAR_OK;
    TRY(mail_of(y, &mail));
    struct task task =
        task_begin(submission, layout_home(layout, batch),
                   (struct task_label){FAMILY_MIRROR, "mirror gather", batch, URGENCY_HIGH});
    const int count = mail->exchange->destination_count;
    for (int i = batch * count; i < (batch + 1) * count; i++) {
        if (!mail->buffers[i].handle)
            continue;
        task_overwrite(&task, &mail->buffers[i]);
        mirror_add_gather(&task, layout->precision, &mail->exchange->gathers[i], layout->components,
                          &y->buffers[batch], whole(&mail->buffers[i]));
    }
    TRY(task_submit(&task));
    return send_ahead(submission, mail, batch);
}

elstar_status exchange_submit_scatter(struct submission *submission, elstar_vector *y, int batch)
{
    const elstar_layout *layout = y->layout;
    struct mail *mail = NULL;
    if (!batch_has_shared_nodes(layout, batch))
        return ELSTAR_OK;
    TRY(mail_of(y, &mail));
    const struct exchange_batch *own = &mail->exchange->batches[batch];
    SCOPED struct span *sources = NULL;
    TRY(ALLOCATE(sources, own->source_count));
    for (int i = 0; i < own->source_count; i++)
        sources[i] = whole(
            &mail->buffers[own->sources[i] * mail->exchange->destination_count + own->destination]);
    struct task task =
        task_begin(submission, layout_home(layout, batch),
                   (struct task_label){FAMILY_MIRROR, "mirror scatter", batch, URGENCY_NORMAL});
    mirror_add_scatter(&task,
                       (struct scatter){.table = &own->scatter,
                                        .sources = sources,
                                        .source_count = own->source_count,
                                        .block = layout->components,
                                        .vector = {&y->buffers[batch],
                                                   (int64_t)layout->batches[batch].first_shared *
                                                       layout->components},
                                        .alpha = 1,
                                        .precision = layout->precision});
    return task_submit(&task);
}

elstar_status elstar_layout_describe(elstar_layout *layout, elstar_layout_info *info)
{
    REQUIRE_GIVEN(layout);
    SUBMISSION(submission, layout->runtime);
    struct exchange *exchange = NULL;
    TRY(exchange_of(layout, &exchange));
    const elstar_layout_info ours = {.length = layout->length,
                                     .precision = layout->precision,
                                     .batch_count = layout->batch_count,
                                     .exchange_bytes = exchange->bytes_between_nodes};
    return INFO_WRITE(ours, info);
}
