/* Carries the traces of an element array to the batches that need them. */
#include "dg/halo.h"

/* One buffer's indices, while they are being listed. */
struct list {
    uint32_t *indices;
    int64_t count, capacity;
};

static const struct device *home_of(const struct halo *halo, int batch)
{
    return runtime_device(halo->cells->runtime, partition_home(halo->cells, batch));
}

static int64_t mailbox(const struct halo *halo, int from, int to)
{
    if (from >= halo->batch_count)
        return halo->first_in + from - halo->batch_count;
    return (int64_t)from * halo->node_count + home_of(halo, to)->memory_node;
}

static elstar_status list_face(const struct halo *halo, int components, struct halo_face face,
                               struct list *list)
{
    const struct faces *faces = halo->faces;
    TRY(RESERVE(list->indices, list->capacity, list->count + halo->block));
    if (components == 0) {
        list->indices[list->count++] = (uint32_t)face.link.index;
        return ELSTAR_OK;
    }
    const int n = faces->nodes, per_side = halo->block / components, per_cell = per_side * n;
    const struct elements source = partition_elements(halo->cells, face.batch, halo->precision);
    const struct elstar_element_view view =
        elstar_element(face.link.index, components * per_cell, source.count, source.lanes);
    for (int c = 0; c < components; c++)
        for (int i = 0; i < per_side; i++) {
            const int64_t item = c * per_cell + face.link.first + i % n * face.link.along[0] +
                                 i / n * face.link.along[1];
            list->indices[list->count++] = (uint32_t)(view.first + item * view.stride);
        }
    return ELSTAR_OK;
}

static elstar_status plan_batch(struct halo *halo, const struct faces *faces, int components, int b,
                                struct list *lists)
{
    const int64_t count = faces->batches[b].halo_count;
    struct halo_batch *own = &halo->batches[b];
    SCOPED uint32_t *positions = NULL, *slots = NULL;
    TRY(ALLOCATE(positions, count));
    TRY(ALLOCATE(slots, count));
    for (int64_t i = 0; i < count; i++) {
        const struct halo_face face = faces->batches[b].halo[i];
        struct list *list = &lists[mailbox(halo, face.batch, b)];
        const bool arrives = face.batch >= halo->batch_count;
        positions[i] = (uint32_t)(arrives ? face.link.index : list->count / halo->block);
        slots[i] = (uint32_t)face.batch;
        if (!arrives)
            TRY(list_face(halo, components, face, list));
    }
    TRY(scatter_number_sources(slots, count, halo->batch_count + (int)faces->in.count,
                               &own->sources, &own->source_count));
    TRY(scatter_table_upload(&own->table, home_of(halo, b)->host_node,
                             (struct scatter_lists){NULL, NULL, positions, slots, count, count}));
    return buffer_create(&own->traces, count * halo->block, scalar_bytes(halo->precision));
}

static elstar_status plan_all(struct halo *halo, const struct faces *faces, int components,
                              struct list *lists)
{
    for (int b = 0; b < halo->batch_count; b++)
        if (faces->batches[b].halo_count > 0)
            TRY(plan_batch(halo, faces, components, b, lists));
    for (int64_t p = 0; p < faces->out.count; p++) {
        const struct parcel *parcel = &faces->out.items[p];
        for (int64_t i = 0; i < parcel->count; i++)
            TRY(list_face(
                halo, components,
                (struct halo_face){parcel->batch, faces_link_of_item(faces, parcel->items[i])},
                &lists[halo->first_out + p]));
    }
    for (int64_t i = 0; i < halo->first_in; i++) {
        if (lists[i].count == 0)
            continue;
        const int b = i < halo->first_out ? (int)(i / halo->node_count)
                                          : faces->out.items[i - halo->first_out].batch;
        TRY(buffer_upload(&halo->indices[i], home_of(halo, b)->host_node, lists[i].indices,
                          lists[i].count, sizeof(uint32_t)));
        TRY(buffer_create(&halo->mail[i], lists[i].count, scalar_bytes(halo->precision)));
    }
    for (int64_t p = 0; p < faces->in.count; p++)
        TRY(buffer_create(&halo->mail[halo->first_in + p], faces->in.items[p].count * halo->block,
                          scalar_bytes(halo->precision)));
    return ELSTAR_OK;
}

elstar_status halo_plan(struct halo *halo, const struct faces *faces, const elstar_partition *cells,
                        int components, elstar_precision precision)
{
    halo_clear(halo);
    *halo = (struct halo){
        .cells = cells,
        .faces = faces,
        .precision = precision,
        .block = MAX(1, components * integer_power(faces->nodes, faces->dimension - 1)),
        .batch_count = cells->batch_count};
    for (int b = 0; b < halo->batch_count; b++)
        halo->node_count = MAX(halo->node_count, home_of(halo, b)->memory_node + 1);
    halo->first_out = (int64_t)halo->batch_count * halo->node_count;
    halo->first_in = halo->first_out + faces->out.count;
    const int64_t count = halo->mail_count = halo->first_in + faces->in.count;
    SCOPED struct list *lists = NULL;
    TRY(ALLOCATE(lists, count));
    TRY(ALLOCATE(halo->indices, count));
    TRY(ALLOCATE(halo->mail, count));
    TRY(ALLOCATE(halo->batches, halo->batch_count));
    const elstar_status status = plan_all(halo, faces, components, lists);
    for (int64_t i = 0; i < count; i++)
        free(lists[i].indices);
    return status;
}

void halo_clear(struct halo *halo)
{
    for (int b = 0; halo->batches && b < halo->batch_count; b++) {
        buffer_free(&halo->batches[b].traces);
        scatter_table_free(&halo->batches[b].table);
        free(halo->batches[b].sources);
    }
    free(halo->batches);
    buffers_free(halo->indices, halo->mail_count);
    buffers_free(halo->mail, halo->mail_count);
    *halo = (struct halo){0};
}

static void add_gathers(struct task *task, const struct halo *halo, const struct buffer *array,
                        int64_t first, int64_t end)
{
    for (int64_t i = first; i < end; i++) {
        task_overwrite(task, &halo->mail[i]);
        mirror_add_gather(task, halo->precision, &halo->indices[i], 1, array,
                          whole(&halo->mail[i]));
    }
}

void halo_add_gather(struct task *task, const struct halo *halo, int batch,
                     const struct buffer *array)
{
    const struct parcels *out = &halo->faces->out;
    const int64_t first = (int64_t)batch * halo->node_count;
    add_gathers(task, halo, array, first, first + halo->node_count);
    add_gathers(task, halo, array, halo->first_out + parcels_first_of(out, batch),
                halo->first_out + parcels_first_of(out, batch + 1));
}

elstar_status halo_send(const struct halo *halo, int batch)
{
    const struct parcels *out = &halo->faces->out;
    for (int64_t p = parcels_first_of(out, batch); p < out->count && out->items[p].batch == batch;
         p++)
        TRY(message_send(halo->cells->runtime, &out->items[p].line,
                         &halo->mail[halo->first_out + p]));
    return ELSTAR_OK;
}

void halo_receive(const struct halo *halo)
{
    const struct parcels *in = &halo->faces->in;
    for (int64_t p = 0; p < in->count; p++)
        message_receive(halo->cells->runtime, &in->items[p].line, &halo->mail[halo->first_in + p]);
}

const struct buffer *halo_traces(const struct halo *halo, int batch)
{
    return halo->batches && halo->batches[batch].traces.handle ? &halo->batches[batch].traces
                                                               : NULL;
}

void halo_add_scatter(struct task *task, const struct halo *halo, int batch)
{
    if (!halo_traces(halo, batch))
        return;
    const struct halo_batch *own = &halo->batches[batch];
    SCOPED struct span *sources = NULL;
    if (!task_try(task, ALLOCATE(sources, own->source_count)) || !sources)
        return;
    for (int i = 0; i < own->source_count; i++)
        sources[i] = whole(&halo->mail[mailbox(halo, own->sources[i], batch)]);
    task_overwrite(task, &own->traces);
    mirror_add_scatter(task, (struct scatter){.table = &own->table,
                                              .sources = sources,
                                              .source_count = own->source_count,
                                              .block = halo->block,
                                              .vector = whole(&own->traces),
                                              .alpha = 1,
                                              .precision = halo->precision});
}
