/* The mirror family's commands and tables. */
#include "codelets/mirror/mirror.h"

#include <inttypes.h>

#define FILE_NAME "codelets/mirror/mirror_cuda.cu"

static int64_t index_count(const struct buffer *indices)
{
    return indices->bytes / (int64_t)sizeof(uint32_t);
}

static struct cost indexed(int64_t count, int block, elstar_precision precision)
{
    return (struct cost){.bytes =
                             (double)count * (8 + 2 * block * (double)scalar_bytes(precision))};
}

void mirror_add_gather(struct commands *commands, elstar_precision precision,
                       const struct buffer *indices, int block, const struct buffer *vector,
                       struct span buffer)
{
    const struct builtin *kernel = MERGING_BUILTIN(mirror_gather);
    const int64_t count = index_count(indices);
    if (count == 0)
        return;
    const struct mirror_gather_arguments a = {.count = (uint32_t)count, .block = (uint32_t)block};
    builtin_add(commands, kernel, precision, count * block, indexed(count, block, precision), &a,
                sizeof a);
    commands_bind(commands, PLACE(a, indices), indices, 0, ACCESS_READ);
    commands_bind(commands, PLACE(a, vector), vector, 0, ACCESS_READ);
    bind_span(commands, PLACE(a, buffer), buffer, precision, ACCESS_UPDATE);
}

void mirror_add_scatter(struct commands *commands, struct scatter scatter)
{
    const struct builtin *kernel = MERGING_BUILTIN(mirror_scatter);
    const struct scatter_table *table = scatter.table;
    for (int first = 0; table->rows > 0 && first < scatter.source_count;
         first += MIRROR_SOURCES_PER_STEP) {
        const struct mirror_scatter_arguments a = {
            .alpha = scatter.alpha,
            .rows = (uint32_t)table->rows,
            .block = (uint32_t)scatter.block,
            .first_slot = (uint32_t)first,
            .skipped = scatter.skip_constrained ? ELSTAR_ENTRY_CONSTRAINED : 0,
            .add = scatter.add || first > 0};
        builtin_add(commands, kernel, scatter.precision, table->rows * scatter.block,
                    indexed(index_count(&table->positions), scatter.block, scatter.precision), &a,
                    sizeof a);
        commands_bind(commands, PLACE(a, targets), &table->targets, 0, ACCESS_READ);
        commands_bind(commands, PLACE(a, starts), &table->starts, 0, ACCESS_READ);
        commands_bind(commands, PLACE(a, positions), &table->positions, 0, ACCESS_READ);
        commands_bind(commands, PLACE(a, slots), &table->slots, 0, ACCESS_READ);
        for (int i = 0; i < MIN(MIRROR_SOURCES_PER_STEP, scatter.source_count - first); i++)
            bind_span(commands, PLACE(a, sources[i]), scatter.sources[first + i], scatter.precision,
                      ACCESS_READ);
        bind_span(commands, PLACE(a, vector), scatter.vector, scatter.precision, ACCESS_UPDATE);
    }
}

static elstar_status upload_if_given(struct buffer *buffer, int host_node, const uint32_t *list,
                                     int64_t count)
{
    return list ? buffer_upload(buffer, host_node, list, count, sizeof *list) : ELSTAR_OK;
}

static elstar_status check_entries(int64_t count)
{
    if (count > INT32_MAX)
        return FAIL(ELSTAR_ERROR_MEMORY,
                    "a batch has %" PRId64
                    " values to scatter, and the limit is 2^31; ask for more "
                    "batches",
                    count);
    return ELSTAR_OK;
}

elstar_status scatter_table_upload(struct scatter_table *table, int host_node,
                                   struct scatter_lists lists)
{
    TRY(check_entries(lists.entries));
    scatter_table_free(table);
    TRY(upload_if_given(&table->targets, host_node, lists.targets, lists.rows));
    TRY(upload_if_given(&table->starts, host_node, lists.starts, lists.rows + 1));
    TRY(upload_if_given(&table->slots, host_node, lists.slots, lists.entries));
    TRY(upload_if_given(&table->positions, host_node, lists.positions, lists.entries));
    table->rows = lists.rows;
    return ELSTAR_OK;
}

/* Keeps only the rows that have entries. */
static elstar_status drop_empty_rows(uint32_t *starts, int64_t *rows, uint32_t **targets)
{
    int64_t kept = 0;
    TRY(ALLOCATE(*targets, MIN(*rows, starts[*rows])));
    for (int64_t row = 0; row < *rows; row++)
        if ((starts[row] ^ starts[row + 1]) & ~ELSTAR_ENTRY_CONSTRAINED) {
            (*targets)[kept] = (uint32_t)row;
            starts[kept++] = starts[row];
        }
    starts[kept] = starts[*rows];
    *rows = kept;
    return ELSTAR_OK;
}

elstar_status scatter_table_invert(struct scatter_table *table, int host_node,
                                   const uint32_t *targets, int64_t count, int64_t length)
{
    const uint32_t flag = ELSTAR_ENTRY_CONSTRAINED;
    SCOPED uint32_t *starts = NULL, *positions = NULL, *rows_with_entries = NULL;
    TRY(check_entries(count));
    TRY(ALLOCATE(starts, length + 1));
    TRY(ALLOCATE(positions, count));
    for (int64_t i = 0; i < count; i++)
        starts[targets[i] & ~flag]++;
    for (int64_t row = 0; row < length; row++)
        starts[row + 1] += starts[row];
    for (int64_t i = count - 1; i >= 0; i--) {
        uint32_t *start = &starts[targets[i] & ~flag];
        *start = (*start - 1) | (targets[i] & flag);
        positions[*start & ~flag] = (uint32_t)i;
    }
    int64_t rows = length;
    if (2 * count < length)
        TRY(drop_empty_rows(starts, &rows, &rows_with_entries));
    return scatter_table_upload(
        table, host_node,
        (struct scatter_lists){rows_with_entries, starts, positions, NULL, rows, count});
}

elstar_status scatter_number_sources(uint32_t *slots, int64_t count, int batch_count, int **sources,
                                     int *source_count)
{
    SCOPED uint32_t *slot_of_batch = NULL;
    TRY(ALLOCATE(slot_of_batch, batch_count));
    int distinct = 0;
    for (int64_t i = 0; i < count; i++) {
        distinct += !slot_of_batch[slots[i]];
        slot_of_batch[slots[i]] = 1;
    }
    TRY(ALLOCATE(*sources, distinct));
    *source_count = 0;
    for (int b = 0; b < batch_count; b++)
        if (slot_of_batch[b]) {
            slot_of_batch[b] = (uint32_t)*source_count;
            (*sources)[(*source_count)++] = b;
        }
    for (int64_t i = 0; i < count; i++)
        slots[i] = slot_of_batch[slots[i]];
    return ELSTAR_OK;
}

void scatter_table_free(struct scatter_table *table)
{
    buffer_free(&table->targets);
    buffer_free(&table->starts);
    buffer_free(&table->positions);
    buffer_free(&table->slots);
    table->rows = 0;
}
