/* Restrictions whose elements see a node's components, or neighbouring nodes, through a matrix. */
#include <string.h>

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

static elstar_status upload_tables(elstar_restriction *restriction, const int32_t *numbers,
                                   bool tridiagonal)
{
    const elstar_layout *layout = restriction->layout;
    TRY(OBJECT_CREATE(restriction->turns, turns_clear));
    TRY(ALLOCATE(restriction->turns->tables, layout->batch_count));
    restriction->turns->batch_count = layout->batch_count;
    restriction->turns->tridiagonal = tridiagonal;
    for (int b = 0; b < layout->batch_count; b++)
        TRY(upload_table(restriction, b, numbers));
    return ELSTAR_OK;
}

elstar_status restriction_set_turns(elstar_restriction *restriction, const int32_t *numbers,
                                    int64_t matrix_count, const double *matrices)
{
    TRY(upload_tables(restriction, numbers, false));
    return buffer_upload(&restriction->turns->matrices, layout_host_node(restriction->layout, 0),
                         matrices, matrix_count * TURN_SCALARS, sizeof *matrices);
}

/* See tridiagonal_entry(). */
static int32_t pack_row(const int8_t row[3], bool is_first, bool is_last)
{
    return (is_first ? 0 : (uint8_t)row[0]) | ((uint8_t)row[1] ^ 1) << 8 |
           (is_last ? 0 : (uint8_t)row[2]) << 16;
}

elstar_status restriction_set_tridiagonal(elstar_restriction *restriction, const int8_t *rows)
{
    const int64_t nodes = restriction->nodes, count = restriction->elements->cell_count * nodes;
    SCOPED int32_t *packed = NULL;
    TRY(ALLOCATE(packed, count));
    for (int64_t i = 0; i < count; i++)
        packed[i] = pack_row(rows + 3 * i, i % nodes == 0, i % nodes == nodes - 1);
    return upload_tables(restriction, packed, true);
}

elstar_status restriction_repeat_turns(elstar_restriction *repeated)
{
    const elstar_restriction *original = repeated->original;
    const elstar_partition *subset = repeated->elements;
    const struct buffer *source = &original->turns->matrices;
    const int64_t nodes = repeated->nodes;
    SCOPED int32_t *numbers = NULL;
    SCOPED double *matrices = NULL;
    TRY(ALLOCATE(numbers, subset->cell_count * nodes));
    for (int b = 0; b < subset->batch_count; b++) {
        const struct batch *own = &subset->batches[b];
        struct batch_turns turns __attribute__((cleanup(batch_turns_clear))) = {0};
        TRY(batch_turns_read(original, b, &turns));
        for (int64_t place = own->first; turns.table && place < own->first + own->count; place++) {
            const int64_t parent =
                subset->parent_places[place] - original->elements->batches[b].first;
            memcpy(numbers + subset->cells[place] * nodes, turns.table + parent * nodes,
                   (size_t)nodes * sizeof *numbers);
        }
    }
    if (restriction_mixes_nodes(original))
        return upload_tables(repeated, numbers, true);
    const int64_t scalars = source->bytes / (int64_t)sizeof *matrices;
    TRY(ALLOCATE(matrices, scalars));
    TRY(buffer_download(source, layout_host_node(original->layout, 0), matrices));
    return restriction_set_turns(repeated, numbers, scalars / TURN_SCALARS, matrices);
}

void restriction_add_turns(struct commands *commands, const elstar_restriction *restriction,
                           int batch, int32_t first, struct elements elements, bool transposed,
                           struct span array)
{
    if (!restriction_turns_batch(restriction, batch))
        return;
    const struct restriction_turns *turns = restriction->turns;
    const struct buffer *matrices = restriction_mixes_nodes(restriction) ? NULL : &turns->matrices;
    restriction_add_turn(commands, (struct turn){.elements = elements,
                                                 .first = first,
                                                 .table = &turns->tables[batch],
                                                 .matrices = matrices,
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
    TRY(buffer_download(table, node, turns->table));
    if (restriction_mixes_nodes(restriction))
        return ELSTAR_OK;
    TRY(ALLOCATE(turns->matrices, matrices->bytes / (int64_t)sizeof *turns->matrices));
    return buffer_download(matrices, node, turns->matrices);
}

/* The node's column of the element's matrix. */
static int spread_over_nodes(const struct batch_turns *turns, int32_t element, int32_t item,
                             struct weighted_item spread[TURN_WIDTH])
{
    const int32_t node = item % turns->nodes;
    const int32_t *row = turns->table + (int64_t)element * turns->nodes + node;
    int count = 0;
    spread[count++] = (struct weighted_item){item, tridiagonal_entry(row[0], 0)};
    for (int32_t step = -1; step <= 1; step += 2)
        if (node + step >= 0 && node + step < turns->nodes && tridiagonal_entry(row[step], -step))
            spread[count++] =
                (struct weighted_item){item + step, tridiagonal_entry(row[step], -step)};
    return count;
}

int batch_turns_spread(const struct batch_turns *turns, int32_t element, int32_t item,
                       struct weighted_item spread[TURN_WIDTH])
{
    if (turns->table && !turns->matrices)
        return spread_over_nodes(turns, element, item, spread);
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
