/* Restrictions whose elements see the components of some nodes through a matrix. */
#include "codelets/restriction/restriction.h"
#include "element/restriction.h"

static void turns_clear(void *self)
{
    struct restriction_turns *turns = self;
    buffers_free(turns->tables, turns->batch_count);
    buffer_free(&turns->matrices);
}

static elstar_status upload_table(elstar_restriction *restriction, int b, const int32_t *numbers)
{
    const elstar_partition *elements = restriction->elements;
    const struct batch *batch = &elements->batches[b];
    const int64_t nodes = restriction->nodes;
    SCOPED int32_t *table = NULL;
    TRY(ALLOCATE(table, batch->count * nodes));
    bool any = false;
    for (int64_t e = 0; e < batch->count; e++)
        for (int64_t n = 0; n < nodes; n++) {
            table[e * nodes + n] = numbers[elements->cells[batch->first + e] * nodes + n];
            any = any || table[e * nodes + n] != 0;
        }
    return any ? buffer_upload(&restriction->turns->tables[b],
                               layout_host_node(restriction->layout, b), table,
                               batch->count * nodes, sizeof *table)
               : ELSTAR_OK;
}

elstar_status restriction_set_turns(elstar_restriction *restriction, const int32_t *numbers,
                                    int64_t matrix_count, const double *matrices)
{
    const elstar_layout *layout = restriction->layout;
    TRY(OBJECT_CREATE(restriction->turns, turns_clear));
    TRY(ALLOCATE(restriction->turns->tables, layout->batch_count));
    restriction->turns->batch_count = layout->batch_count;
    for (int b = 0; b < layout->batch_count; b++)
        TRY(upload_table(restriction, b, numbers));
    return buffer_upload(&restriction->turns->matrices, layout_host_node(layout, 0), matrices,
                         matrix_count * TURN_SCALARS, sizeof *matrices);
}

void restriction_add_turns(struct commands *commands, const elstar_restriction *restriction,
                           int batch, int32_t first, struct elements elements, bool transposed,
                           struct span array)
{
    if (restriction_turns_batch(restriction, batch))
        restriction_add_turn(commands, (struct turn){.elements = elements,
                                                     .first = first,
                                                     .table = &restriction->turns->tables[batch],
                                                     .matrices = &restriction->turns->matrices,
                                                     .array = array,
                                                     .nodes = restriction->nodes,
                                                     .components = restriction->components,
                                                     .transposed = transposed});
}

void batch_turns_clear(struct batch_turns *turns)
{
    free(turns->table);
    free(turns->matrices);
}

elstar_status batch_turns_read(const elstar_restriction *restriction, int batch,
                               struct batch_turns *turns)
{
    turns->nodes = restriction->nodes;
    if (!restriction_turns_batch(restriction, batch))
        return ELSTAR_OK;
    const struct buffer *table = &restriction->turns->tables[batch];
    const struct buffer *matrices = &restriction->turns->matrices;
    const int node = layout_host_node(restriction->layout, batch);
    TRY(ALLOCATE(turns->table, table->bytes / (int64_t)sizeof *turns->table));
    TRY(ALLOCATE(turns->matrices, matrices->bytes / (int64_t)sizeof *turns->matrices));
    TRY(buffer_download(table, node, turns->table));
    return buffer_download(matrices, node, turns->matrices);
}

int batch_turns_spread(const struct batch_turns *turns, int32_t element, int32_t item,
                       struct weighted_item spread[TURN_WIDTH])
{
    const int32_t node = item % turns->nodes, component = item / turns->nodes;
    const int64_t number = turns->table ? turns->table[(int64_t)element * turns->nodes + node] : 0;
    int count = 0;
    spread[count++] = (struct weighted_item){item, 1};
    for (int32_t row = 0; number > 0 && row < TURN_WIDTH; row++) {
        const double weight = turns->matrices[number * TURN_SCALARS + row * TURN_WIDTH + component];
        if (row == component)
            spread[0].weight = weight;
        else if (weight != 0)
            spread[count++] = (struct weighted_item){row * turns->nodes + node, weight};
    }
    return count;
}
