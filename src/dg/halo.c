/* Plans the exchange of an element array's traces. */
#include "dg/halo.h"

/* One buffer's indices, while they are being listed. */
struct list {
    uint32_t *indices;
    int64_t count, capacity;
};

struct planner {
    struct halo *halo;
    const struct faces *faces;
    enum halo_source source;
    int components;
    struct list *lists; /* [gather] */
};

static elstar_status list_face(const struct planner *planner, struct halo_face face,
                               struct list *list)
{
    const struct exchange_shape *shape = &planner->halo->exchange->shape;
    const int components = planner->components;
    TRY(RESERVE(list->indices, list->capacity, list->count + shape->scatter_block));
    if (planner->source == HALO_CELLS) {
        list->indices[list->count++] = (uint32_t)face.link.index;
        return ELSTAR_OK;
    }
    const int n = planner->faces->nodes, d = planner->faces->dimension;
    const int per_side = shape->scatter_block / components;
    const bool has_sides = planner->source == HALO_SIDES;
    const int per_cell = per_side * (has_sides ? n + 2 * d : n);
    const struct dg_link link = has_sides ? dg_link_among_sides(face.link, d, n) : face.link;
    const int first = link.first + (has_sides ? per_side * n : 0);
    const struct elements source = partition_elements(shape->cells, face.batch, shape->precision);
    const struct elstar_element_view view =
        elstar_element(face.link.index, components * per_cell, source.count, source.lanes);
    for (int c = 0; c < components; c++)
        for (int i = 0; i < per_side; i++) {
            const int64_t item =
                c * per_cell + first + i % n * link.along[0] + i / n * link.along[1];
            list->indices[list->count++] = (uint32_t)(view.first + item * view.stride);
        }
    return ELSTAR_OK;
}

static elstar_status plan_batch(const struct planner *planner, int b)
{
    struct exchange *exchange = planner->halo->exchange;
    const struct batch_faces *own = &planner->faces->batches[b];
    const int block = exchange->shape.scatter_block;
    SCOPED uint32_t *positions = NULL, *slots = NULL;
    TRY(ALLOCATE(positions, own->halo_count));
    TRY(ALLOCATE(slots, own->halo_count));
    for (int64_t i = 0; i < own->halo_count; i++) {
        const struct halo_face face = own->halo[i];
        slots[i] = (uint32_t)face.batch;
        positions[i] = (uint32_t)face.link.index;
        if (face.batch >= exchange->batch_count) /* it comes from another rank */
            continue;
        struct list *list = &planner->lists[exchange_gather_for_batch(exchange, face.batch, b)];
        positions[i] = (uint32_t)(list->count / block);
        TRY(list_face(planner, face, list));
    }
    TRY(exchange_set_scatter(
        exchange, b, 0,
        (struct scatter_lists){NULL, NULL, positions, NULL, own->halo_count, own->halo_count},
        slots));
    return buffer_create(&planner->halo->traces[b], own->halo_count * block,
                         scalar_bytes(exchange->shape.precision));
}

static elstar_status plan_all(const struct planner *planner)
{
    const struct faces *faces = planner->faces;
    struct exchange *exchange = planner->halo->exchange;
    for (int b = 0; b < exchange->batch_count; b++)
        if (faces->batches[b].halo_count > 0)
            TRY(plan_batch(planner, b));
    for (int64_t p = 0; p < faces->out.count; p++) {
        const struct message *message = &faces->out.items[p];
        for (int64_t i = 0; i < message->count; i++)
            TRY(list_face(
                planner,
                (struct halo_face){message->batch, faces_link_of_item(faces, message->items[i])},
                &planner->lists[exchange_gather_for_message(exchange, p)]));
    }
    for (int64_t i = 0; i < exchange->gather_count; i++)
        TRY(exchange_set_gather(exchange, i, planner->lists[i].indices, planner->lists[i].count));
    return ELSTAR_OK;
}

elstar_status halo_plan(struct halo *halo, const struct faces *faces, const elstar_partition *cells,
                        enum halo_source source, int components, elstar_precision precision)
{
    const int per_face =
        components * (source == HALO_CELLS ? 1 : integer_power(faces->nodes, faces->dimension - 1));
    SCOPED struct list *lists = NULL;
    halo_clear(halo);
    TRY(exchange_create((struct exchange_shape){.mode = EXCHANGE_COPIES,
                                                .cells = cells,
                                                .precision = precision,
                                                .gather_block = 1,
                                                .scatter_block = per_face,
                                                .out = &faces->out,
                                                .in = &faces->in},
                        &halo->exchange));
    TRY(ALLOCATE(lists, halo->exchange->gather_count));
    TRY(ALLOCATE(halo->traces, cells->batch_count));
    const elstar_status status =
        plan_all(&(struct planner){halo, faces, source, components, lists});
    for (int64_t i = 0; i < halo->exchange->gather_count; i++)
        free(lists[i].indices);
    return status;
}

void halo_clear(struct halo *halo)
{
    if (halo->exchange)
        buffers_free(TAKE(halo->traces), halo->exchange->batch_count);
    object_release(TAKE(halo->buffers));
    object_release(TAKE(halo->exchange));
}

const struct buffer *halo_traces(const struct halo *halo, int batch)
{
    return halo->traces && halo->traces[batch].handle ? &halo->traces[batch] : NULL;
}
