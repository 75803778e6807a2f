/* The tasks and messages of a mirror exchange. */
#include "batch/exchange.h"

#include "batch/exchange_plan.h"

/* A vector's own buffers: one for each of the exchange's gathers, and then [parcel that comes in].
 */
struct mail {
    object base;
    struct exchange *exchange;
    int64_t count;
    struct buffer *buffers;
};

static void mail_clear(void *self)
{
    struct mail *mail = self;
    buffers_free(mail->buffers, mail->count);
    object_release(mail->exchange);
}

static elstar_status mail_of(elstar_vector *vector, struct mail **found)
{
    const elstar_layout *layout = vector->layout;
    const struct parcels *in = &layout_sharing(layout)->in;
    struct exchange *exchange = NULL;
    TRY(exchange_of(vector->layout, &exchange));
    *found = (struct mail *)vector->mail;
    if (*found && (*found)->exchange == exchange)
        return ELSTAR_OK;
    SCOPED_OBJECT struct mail *mail = NULL;
    TRY(OBJECT_CREATE(mail, mail_clear));
    mail->exchange = object_retain(exchange);
    mail->count = exchange->gather_count + in->count;
    TRY(ALLOCATE(mail->buffers, mail->count));
    for (int64_t i = 0; i < mail->count; i++) {
        const int64_t nodes = i < exchange->gather_count
                                  ? exchange->gathers[i].bytes / (int64_t)sizeof(uint32_t)
                                  : in->items[i - exchange->gather_count].count;
        if (nodes > 0)
            TRY(buffer_create(&mail->buffers[i], nodes * layout->components,
                              scalar_bytes(layout->precision)));
    }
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

static void add_gathers(struct task *task, const elstar_vector *y, const struct mail *mail,
                        int batch, int64_t first, int64_t end)
{
    for (int64_t i = first; i < end; i++) {
        if (!mail->buffers[i].handle)
            continue;
        task_overwrite(task, &mail->buffers[i]);
        mirror_add_gather(task, y->layout->precision, &mail->exchange->gathers[i],
                          y->layout->components, &y->buffers[batch], whole(&mail->buffers[i]));
    }
}

elstar_status exchange_submit_gather(struct submission *submission, elstar_vector *y, int batch)
{
    const elstar_layout *layout = y->layout;
    struct mail *mail = NULL;
    if (!batch_has_shared_nodes(layout, batch))
        return ELSTAR_OK;
    TRY(mail_of(y, &mail));
    const struct parcels *out = &layout_sharing(layout)->out;
    const int64_t count = mail->exchange->destination_count;
    const int64_t parcels = exchange_first_parcel(mail->exchange);
    const int64_t first = parcels_first_of(out, batch), end = parcels_first_of(out, batch + 1);
    struct task task =
        task_begin(submission, layout_home(layout, batch),
                   (struct task_label){FAMILY_MIRROR, "mirror gather", batch, URGENCY_HIGH});
    add_gathers(&task, y, mail, batch, batch * count, (batch + 1) * count);
    add_gathers(&task, y, mail, batch, parcels + first, parcels + end);
    TRY(task_submit(&task));
    for (int64_t p = first; p < end; p++)
        TRY(message_send(submission->runtime, &out->items[p].line, &mail->buffers[parcels + p]));
    return send_ahead(submission, mail, batch);
}

static const struct buffer *buffer_of_source(const elstar_layout *layout, const struct mail *mail,
                                             int source, int destination)
{
    const struct exchange *exchange = mail->exchange;
    const int64_t b = source - layout_sharing(layout)->lower_count;
    if (b >= 0 && b < layout->batch_count)
        return &mail->buffers[b * exchange->destination_count + destination];
    return &mail->buffers[exchange->gather_count + (b < 0 ? source : source - layout->batch_count)];
}

static elstar_status submit_scatter(struct submission *submission, const elstar_vector *y,
                                    const struct mail *mail, int batch)
{
    const elstar_layout *layout = y->layout;
    const struct exchange_batch *own = &mail->exchange->batches[batch];
    SCOPED struct span *sources = NULL;
    TRY(ALLOCATE(sources, own->source_count));
    for (int i = 0; i < own->source_count; i++)
        sources[i] = whole(buffer_of_source(layout, mail, own->sources[i], own->destination));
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

elstar_status exchange_submit_scatters(struct submission *submission, elstar_vector *y)
{
    const struct mail *mail = (const struct mail *)y->mail; /* the gathers have renewed it */
    const struct parcels *in = &layout_sharing(y->layout)->in;
    if (!mail)
        return ELSTAR_OK;
    for (int64_t p = 0; p < in->count; p++)
        message_receive(submission->runtime, &in->items[p].line,
                        &mail->buffers[mail->exchange->gather_count + p]);
    for (int b = 0; b < y->layout->batch_count; b++)
        if (batch_has_shared_nodes(y->layout, b))
            TRY(submit_scatter(submission, y, mail, b));
    return ELSTAR_OK;
}

elstar_status exchange_submit(struct submission *submission, elstar_vector *y)
{
    for (int b = 0; b < y->layout->batch_count; b++)
        TRY(exchange_submit_gather(submission, y, b));
    return exchange_submit_scatters(submission, y);
}

elstar_status exchange_submit_from_owners(struct submission *submission, elstar_vector *y)
{
    const elstar_layout *layout = y->layout;
    if (layout_sharing(layout)->in.count == 0)
        return ELSTAR_OK;
    for (int b = 0; b < layout->batch_count; b++) {
        struct task task = task_begin(submission, layout_home(layout, b),
                                      (struct task_label){FAMILY_VECTOR, "fill", b, URGENCY_HIGH});
        batch_add_zeros(&task, y, b, layout->batches[b].owned);
        TRY(task_submit(&task));
    }
    return exchange_submit(submission, y);
}
