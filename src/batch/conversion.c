/* Copies a vector into another layout: each batch of the result collects from the owners. */
#include "batch/vector.h"
#include "codelets/mirror/mirror.h"

struct conversion {
    object base;
    int64_t from_serial, generations;
    int batch_count;
    struct conversion_batch {
        struct scatter_table table;
        int source_count, *sources;
    } * batches;
};

static void conversion_clear(void *self)
{
    struct conversion *conversion = self;
    for (int b = 0; conversion->batches && b < conversion->batch_count; b++) {
        scatter_table_free(&conversion->batches[b].table);
        free(conversion->batches[b].sources);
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
    TRY(scatter_number_sources(slots, rows, from->batch_count, &batch->sources,
                               &batch->source_count));
    return scatter_table_upload(&batch->table, layout_host_node(to, b),
                                (struct scatter_lists){NULL, NULL, positions,
                                                       batch->source_count > 1 ? slots : NULL, rows,
                                                       rows});
}

static elstar_status plan_conversion(const elstar_layout *from, const elstar_layout *to,
                                     struct conversion *conversion)
{
    SCOPED struct owner *owners = NULL;
    TRY(ALLOCATE(owners, from->length));
    TRY(ALLOCATE(conversion->batches, to->batch_count));
    conversion->batch_count = to->batch_count;
    for (int b = 0; b < from->batch_count; b++)
        for (int64_t i = 0; i < from->batches[b].owned; i++)
            owners[layout_entry(from, b, i)] = (struct owner){(uint32_t)b, (uint32_t)i};
    for (int b = 0; b < to->batch_count; b++)
        if (to->batches[b].length > 0)
            TRY(plan_batch(from, to, owners, b, &conversion->batches[b]));
    return ELSTAR_OK;
}

static elstar_status conversion_of(const elstar_layout *from, elstar_layout *to,
                                   struct conversion **found)
{
    const int64_t generations = layout_generation(from) + layout_generation(to);
    for (int i = 0; i < CONVERSIONS_KEPT; i++) {
        *found = (struct conversion *)to->conversions[i];
        if (*found && (*found)->from_serial == from->serial && (*found)->generations == generations)
            return ELSTAR_OK;
    }
    SCOPED_OBJECT struct conversion *conversion = NULL;
    TRY(OBJECT_CREATE(conversion, conversion_clear));
    conversion->from_serial = from->serial;
    conversion->generations = generations;
    TRY(plan_conversion(from, to, conversion));
    object_release(to->conversions[CONVERSIONS_KEPT - 1]);
    for (int i = CONVERSIONS_KEPT - 1; i > 0; i--)
        to->conversions[i] = to->conversions[i - 1];
    *found = TAKE(conversion);
    to->conversions[0] = &(*found)->base;
    return ELSTAR_OK;
}

elstar_status conversion_submit(struct submission *submission, const elstar_vector *x,
                                elstar_vector *y)
{
    struct conversion *conversion = NULL;
    SCOPED struct span *sources = NULL;
    TRY(conversion_of(x->layout, y->layout, &conversion));
    TRY(ALLOCATE(sources, x->layout->batch_count));
    submission->runtime->conversions++;
    for (int b = 0; b < y->layout->batch_count; b++) {
        const struct conversion_batch *batch = &conversion->batches[b];
        for (int i = 0; i < batch->source_count; i++)
            sources[i] = whole(&x->buffers[batch->sources[i]]);
        struct task task =
            task_begin(submission, layout_home(y->layout, b),
                       (struct task_label){FAMILY_MIRROR, "convert", b, URGENCY_NORMAL});
        task_overwrite(&task, &y->buffers[b]);
        mirror_add_scatter(&task, (struct scatter){.table = &batch->table,
                                                   .sources = sources,
                                                   .source_count = batch->source_count,
                                                   .block = 1,
                                                   .vector = whole(&y->buffers[b]),
                                                   .alpha = 1,
                                                   .precision = y->layout->precision});
        TRY(task_submit(&task));
    }
    return ELSTAR_OK;
}
