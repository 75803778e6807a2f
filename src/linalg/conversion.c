/* Copies a vector into another layout or precision: each batch of the result collects from the
 * owners, unless only the precision differs. */
#include "codelets/mirror/mirror.h"
#include "linalg/vector.h"

struct conversion {
    object base;
    int64_t from_serial, generations;
    int batch_count;
    struct conversion_batch {
        struct scatter_table table;
        int source_count, *sources;
        struct buffer collected; /* in the source's precision, if that is not the result's */
    } * batches;                 /* NULL if the entries lie alike */
};

static void conversion_clear(void *self)
{
    struct conversion *conversion = self;
    for (int b = 0; conversion->batches && b < conversion->batch_count; b++) {
        scatter_table_free(&conversion->batches[b].table);
        free(conversion->batches[b].sources);
        buffer_free(&conversion->batches[b].collected);
    }
    free(conversion->batches);
}

struct owner {
    uint32_t batch, position;
};

static elstar_status plan_batch(const elstar_layout *from, const elstar_layout *to,
                                const struct owner *owners, int b, struct conversion_batch *batch)
{
    const int64_t rows = to->batches[b].length;
    SCOPED uint32_t *positions = NULL, *slots = NULL;
    TRY(ALLOCATE(positions, rows));
    TRY(ALLOCATE(slots, rows));
    for (int64_t row = 0; row < rows; row++) {
        const struct owner owner = owners[layout_entry(to, b, row)];
        positions[row] = owner.position;
        slots[row] = owner.batch;
    }
    if (from->precision != to->precision)
        TRY(buffer_create(&batch->collected, rows, scalar_bytes(from->precision)));
    TRY(scatter_number_sources(slots, rows, from->batch_count, &batch->sources,
                               &batch->source_count));
    return scatter_table_upload(&batch->table, layout_host_node(to, b),
                                (struct scatter_lists){NULL, NULL, positions,
                                                       batch->source_count > 1 ? slots : NULL, rows,
                                                       rows});
}

/* Element arrays do not count, since their lanes depend on the precision. */
static bool entries_lie_alike(const elstar_layout *a, const elstar_layout *b)
{
    if (a->in_callers_order || b->in_callers_order)
        return a->in_callers_order && b->in_callers_order;
    bool alike = a->kind == LAYOUT_NODES && b->kind == LAYOUT_NODES &&
                 a->partition == b->partition && a->components == b->components &&
                 a->node_stride == b->node_stride;
    for (int i = 0; alike && i < a->batch_count; i++) {
        const struct layout_batch *own = &a->batches[i], *other = &b->batches[i];
        alike = own->length == other->length &&
                index_lists_equal(&own->nodes, &other->nodes, own->node_count);
    }
    return alike;
}

static elstar_status plan_conversion(const elstar_layout *from, const elstar_layout *to,
                                     struct conversion *conversion)
{
    SCOPED struct owner *owners = NULL;
    if (from->precision != to->precision && entries_lie_alike(from, to))
        return ELSTAR_OK;
    TRY(ALLOCATE(owners, from->length));
    TRY(ALLOCATE(conversion->batches, to->batch_count));
    conversion->batch_count = to->batch_count;
    for (int b = 0; b < from->batch_count; b++)
        for (int64_t i = 0; i < layout_distinct(from, b); i++)
            owners[layout_entry(from, b, i)] = (struct owner){(uint32_t)b, (uint32_t)i};
    for (int b = 0; b < to->batch_count; b++)
        if (to->batches[b].length > 0)
            TRY(plan_batch(from, to, owners, b, &conversion->batches[b]));
    return ELSTAR_OK;
}

/* Puts it first, over the one at `place`. */
static void keep_as_latest(elstar_layout *to, int place, struct conversion *conversion)
{
    for (int i = place; i > 0; i--)
        to->conversions[i] = to->conversions[i - 1];
    to->conversions[0] = &conversion->base;
}

static elstar_status conversion_of(const elstar_layout *from, elstar_layout *to,
                                   struct conversion **found)
{
    const int64_t generations = layout_generation(from) + layout_generation(to);
    for (int i = 0; i < CONVERSIONS_KEPT; i++) {
        *found = (struct conversion *)to->conversions[i];
        if (*found && (*found)->from_serial == from->serial &&
            (*found)->generations == generations) {
            keep_as_latest(to, i, *found);
            return ELSTAR_OK;
        }
    }
    SCOPED_OBJECT struct conversion *conversion = NULL;
    TRY(OBJECT_CREATE(conversion, conversion_clear));
    conversion->from_serial = from->serial;
    conversion->generations = generations;
    TRY(plan_conversion(from, to, conversion));
    object_release(to->conversions[CONVERSIONS_KEPT - 1]);
    *found = TAKE(conversion);
    keep_as_latest(to, CONVERSIONS_KEPT - 1, *found);
    return ELSTAR_OK;
}

/* `sources` has room for all of x's batches. */
static void add_collection(struct commands *commands, const struct conversion_batch *batch,
                           const elstar_vector *x, struct span *sources,
                           const struct buffer *result)
{
    for (int i = 0; i < batch->source_count; i++)
        sources[i] = whole(&x->buffers[batch->sources[i]]);
    commands_overwrite(commands, result);
    mirror_add_scatter(commands, (struct scatter){.table = &batch->table,
                                                  .sources = sources,
                                                  .source_count = batch->source_count,
                                                  .block = 1,
                                                  .vector = whole(result),
                                                  .alpha = 1,
                                                  .precision = x->layout->precision});
}

elstar_status conversion_submit(struct submission *submission, const elstar_vector *x,
                                elstar_vector *y)
{
    const elstar_layout *to = y->layout;
    const bool casts = x->layout->precision != to->precision;
    struct conversion *conversion = NULL;
    SCOPED struct span *sources = NULL;
    TRY(conversion_of(x->layout, y->layout, &conversion));
    TRY(ALLOCATE(sources, x->layout->batch_count));
    submission->runtime->conversions++;
    for (int b = 0; b < to->batch_count; b++) {
        const struct conversion_batch *batch = conversion->batches ? &conversion->batches[b] : NULL;
        struct commands commands = commands_begin(
            submission, layout_site(to, b),
            (struct label){batch ? FAMILY_MIRROR : FAMILY_VECTOR, "convert", b, URGENCY_NORMAL});
        if (batch)
            add_collection(&commands, batch, x, sources,
                           casts ? &batch->collected : &y->buffers[b]);
        if (casts)
            vector_add_cast(&commands, batch ? &batch->collected : &x->buffers[b], &y->buffers[b],
                            to->batches[b].length, to->precision);
        TRY(commands_submit(&commands));
    }
    return ELSTAR_OK;
}
