/* The exchange of a vector's shared nodes. */
#include "linalg/node_exchange.h"

static bool has_shared_nodes(const elstar_vector *y, int batch)
{
    const struct layout_batch *own = &y->layout->batches[batch];
    return y->exchange_buffers && own->first_shared < own->node_count;
}

elstar_status node_exchange_begin(elstar_vector *y)
{
    struct exchange *exchange = NULL;
    TRY(node_exchange_of(y->layout, &exchange));
    return exchange ? exchange_begin(exchange, &y->exchange_buffers) : ELSTAR_OK;
}

bool node_exchange_can_overlap(const elstar_vector *y, int batch)
{
    return has_shared_nodes(y, batch) &&
           exchange_can_overlap((const struct exchange *)y->layout->exchange, batch,
                                layout_site(y->layout, batch));
}

elstar_status node_exchange_gather(struct submission *submission, const elstar_vector *y, int batch)
{
    if (!has_shared_nodes(y, batch))
        return ELSTAR_OK;
    struct commands commands =
        commands_begin(submission, layout_site(y->layout, batch),
                       (struct label){FAMILY_MIRROR, "mirror gather", batch, URGENCY_HIGH});
    exchange_add_gather(&commands, y->exchange_buffers, batch, &y->buffers[batch]);
    TRY(commands_submit(&commands));
    return exchange_send(y->exchange_buffers, batch);
}

elstar_status node_exchange_scatter(struct submission *submission, const elstar_vector *y)
{
    if (y->exchange_buffers)
        exchange_receive(y->exchange_buffers);
    for (int b = 0; b < y->layout->batch_count; b++) {
        if (!has_shared_nodes(y, b))
            continue;
        struct commands commands =
            commands_begin(submission, layout_site(y->layout, b),
                           (struct label){FAMILY_MIRROR, "mirror scatter", b, URGENCY_NORMAL});
        exchange_add_scatter(&commands, y->exchange_buffers, b, &y->buffers[b]);
        TRY(commands_submit(&commands));
    }
    return ELSTAR_OK;
}

elstar_status node_exchange_submit(struct submission *submission, elstar_vector *y)
{
    TRY(node_exchange_begin(y));
    for (int b = 0; b < y->layout->batch_count; b++)
        TRY(node_exchange_gather(submission, y, b));
    return node_exchange_scatter(submission, y);
}

elstar_status node_exchange_from_owners(struct submission *submission, elstar_vector *y)
{
    const elstar_layout *layout = y->layout;
    if (!layout->sharing || layout->sharing->in.count == 0)
        return ELSTAR_OK;
    for (int b = 0; b < layout->batch_count; b++) {
        struct commands commands =
            commands_begin(submission, layout_site(layout, b),
                           (struct label){FAMILY_VECTOR, "fill", b, URGENCY_HIGH});
        batch_add_zeros(&commands, y, b, layout->batches[b].owned);
        TRY(commands_submit(&commands));
    }
    return node_exchange_submit(submission, y);
}
