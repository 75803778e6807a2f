/* A sparse matrix on the devices. */
#include "sparse/tiles.h"

#include "base/parallel.h"
#include "codelets/sparse/sparse.h"
#include "linalg/node_exchange.h"

struct tiles {
    object base;
    elstar_layout *y_layout, *x_layout;
    int64_t count, capacity;
    struct tile {
        int y_batch, x_batch; /* sorted by both */
        struct sparse_table table;
    } * items;
};

static void tiles_clear(void *self)
{
    struct tiles *tiles = self;
    for (int64_t t = 0; t < tiles->count; t++)
        sparse_table_free(&tiles->items[t].table);
    free(tiles->items);
    object_release(tiles->y_layout);
    object_release(tiles->x_layout);
}

int64_t tiles_bytes(const struct tiles *tiles)
{
    int64_t bytes = 0;
    for (int64_t t = 0; t < tiles->count; t++) {
        const struct sparse_table *own = &tiles->items[t].table;
        bytes += own->rows.bytes + own->starts.bytes + own->columns.bytes + own->values.bytes;
    }
    return bytes;
}

/* ---- Cutting ---- */

/* The rows that have entries in one tile. */
struct tile_rows {
    int64_t count, capacity, start_capacity;
    int32_t *rows;
    uint32_t *starts;
};

struct cutter {
    const struct sparse *matrix;
    const struct row_places *of_y, *of_x;
    struct tile_rows *lists; /* [batch of x], for one batch of y */
    /* Of the tile that is being filled. */
    int x_batch;
    uint32_t *rows, *columns;
    double *values;
};

static void cutter_clear(struct cutter *cutter)
{
    for (int b = 0; cutter->lists && b < cutter->of_x->layout->batch_count; b++) {
        free(cutter->lists[b].rows);
        free(cutter->lists[b].starts);
    }
    free(cutter->lists);
}

static elstar_status list_entries(struct tile_rows *list, int32_t row, int64_t count)
{
    if (list->count == 0 || list->rows[list->count - 1] != row) {
        TRY(RESERVE(list->rows, list->capacity, list->count + 1));
        TRY(RESERVE(list->starts, list->start_capacity, list->count + 2));
        list->starts[0] = 0;
        list->starts[list->count + 1] = list->starts[list->count];
        list->rows[list->count++] = row;
    }
    if (list->starts[list->count] + count > INT32_MAX)
        return FAIL(ELSTAR_ERROR_MEMORY,
                    "a batch of a sparse matrix may have 2^31 entries; use more ranks or batches");
    list->starts[list->count] += (uint32_t)count;
    return ELSTAR_OK;
}

static elstar_status list_row(const struct cutter *cutter, int32_t row)
{
    const struct sparse *matrix = cutter->matrix;
    const int64_t first = matrix->starts[row], end = matrix->starts[row + 1];
    if (cutter->of_x->layout->batch_count == 1)
        return first < end ? list_entries(cutter->lists, row, end - first) : ELSTAR_OK;
    for (int64_t e = first; e < end; e++)
        TRY(list_entries(&cutter->lists[cutter->of_x->items[matrix->columns[e]].batch], row, 1));
    return ELSTAR_OK;
}

static elstar_status fill_rows(void *data, struct stretch stretch)
{
    const struct cutter *cutter = data;
    const struct sparse *matrix = cutter->matrix;
    const struct tile_rows *list = &cutter->lists[cutter->x_batch];
    const int size = matrix->height * matrix->width;
    for (int64_t r = stretch.begin; r < stretch.end; r++) {
        const int32_t row = list->rows[r];
        int64_t next = list->starts[r];
        cutter->rows[r] = cutter->of_y->items[row].first;
        for (int64_t e = matrix->starts[row]; e < matrix->starts[row + 1]; e++) {
            const struct row_place column = cutter->of_x->items[matrix->columns[e]];
            if (column.batch != cutter->x_batch)
                continue;
            for (int i = 0; i < size; i++)
                cutter->values[next * size + i] = matrix->values[e * size + i];
            cutter->columns[next++] = column.first;
        }
    }
    return ELSTAR_OK;
}

static elstar_status fill_table(struct cutter *cutter, int node, struct sparse_table *own)
{
    enum { ARRAYS = 3 };
    const struct tile_rows *list = &cutter->lists[cutter->x_batch];
    const int64_t entries = list->starts[list->count];
    const int64_t scalars = entries * own->height * own->width;
    const struct buffer *buffers[ARRAYS] = {&own->rows, &own->columns, &own->values};
    void *arrays[ARRAYS] = {NULL};
    TRY(buffer_upload(&own->starts, node, list->starts, list->count + 1, sizeof(uint32_t)));
    TRY(buffer_create(&own->rows, list->count, sizeof(uint32_t)));
    TRY(buffer_create(&own->columns, entries, sizeof(uint32_t)));
    TRY(buffer_create(&own->values, scalars, sizeof(double)));
    elstar_status status = ELSTAR_OK;
    for (int i = 0; i < ARRAYS && status == ELSTAR_OK; i++)
        status = buffer_open(buffers[i], ACCESS_WRITE, node, &arrays[i]);
    cutter->rows = arrays[0];
    cutter->columns = arrays[1];
    cutter->values = arrays[2];
    if (status == ELSTAR_OK)
        status = parallel_for(list->count, sparse_grain(list->count, (double)scalars), fill_rows,
                              cutter);
    for (int i = 0; i < ARRAYS && arrays[i]; i++)
        buffer_close(buffers[i], node);
    return status;
}

static elstar_status cut_batch(struct cutter *cutter, int32_t row_count, int y_batch,
                               struct tiles *tiles)
{
    const struct sparse *matrix = cutter->matrix;
    for (int32_t row = 0; row < row_count; row++)
        if (cutter->of_y->items[row].batch == y_batch)
            TRY(list_row(cutter, row));
    for (int b = 0; b < tiles->x_layout->batch_count; b++) {
        if (cutter->lists[b].count == 0)
            continue;
        TRY(RESERVE(tiles->items, tiles->capacity, tiles->count + 1));
        struct tile *tile = &tiles->items[tiles->count++];
        *tile = (struct tile){y_batch, b, {.height = matrix->height, .width = matrix->width}};
        cutter->x_batch = b;
        TRY(fill_table(cutter, layout_host_node(tiles->y_layout, y_batch), &tile->table));
        cutter->lists[b].count = 0;
    }
    return ELSTAR_OK;
}

elstar_status tiles_create(const struct sparse *matrix, int32_t row_count,
                           const struct row_places *of_y, const struct row_places *of_x,
                           struct tiles **tiles)
{
    struct cutter cutter
        __attribute__((cleanup(cutter_clear))) = {.matrix = matrix, .of_y = of_y, .of_x = of_x};
    SCOPED_OBJECT struct tiles *self = NULL;
    TRY(OBJECT_CREATE(self, tiles_clear));
    self->y_layout = object_retain(of_y->layout);
    self->x_layout = object_retain(of_x->layout);
    TRY(RESERVE(self->items, self->capacity, 1));
    TRY(ALLOCATE(cutter.lists, of_x->layout->batch_count));
    for (int b = 0; b < of_y->layout->batch_count; b++)
        TRY(cut_batch(&cutter, MIN(row_count, of_y->count), b, self));
    *tiles = TAKE(self);
    return ELSTAR_OK;
}

/* ---- The product ---- */

static struct sparse_operand operand_of(const elstar_vector *vector, int batch)
{
    return (struct sparse_operand){&vector->buffers[batch],
                                   layout_inner_component_stride(vector->layout),
                                   vector->layout->precision};
}

/* For the tiles from `tile` to `end`, which are those of the batch. When adding, a shared node's
 * old value stays in its owner alone, so the exchange counts it once. */
static elstar_status submit_batch(struct submission *submission, const struct tile *tile,
                                  const struct tile *end, int b, const elstar_vector *x, bool add,
                                  const elstar_vector *y)
{
    const struct layout_batch *batch = &y->layout->batches[b];
    struct commands commands =
        commands_begin(submission, layout_site(y->layout, b),
                       (struct label){FAMILY_SPARSE, "sparse product", b, URGENCY_HIGH});
    bool sets =
        !add && tile < end &&
        tile->table.rows.bytes / (int64_t)sizeof(uint32_t) * tile->table.height == batch->length;
    if (!add)
        commands_overwrite(&commands, &y->buffers[b]);
    if (!sets)
        batch_add_zeros(&commands, y, b, add ? batch->owned : 0);
    for (; tile < end; tile++, sets = false)
        sparse_add_product(&commands, &tile->table, operand_of(x, tile->x_batch), operand_of(y, b),
                           !sets);
    return commands_submit(&commands);
}

elstar_status tiles_apply(const struct tiles *tiles, elstar_vector *x, bool add, elstar_vector *y)
{
    SCOPED_OBJECT elstar_vector *native_x = NULL, *native_y = NULL;
    SUBMISSION(submission, tiles->y_layout->runtime);
    TRY(vector_for_reading(&submission, x, tiles->x_layout, &native_x));
    TRY(vector_for_writing(&submission, y, tiles->y_layout, add, &native_y));
    int64_t end = 0;
    for (int b = 0; b < tiles->y_layout->batch_count; b++) {
        const int64_t first = end;
        while (end < tiles->count && tiles->items[end].y_batch == b)
            end++;
        TRY(submit_batch(&submission, tiles->items + first, tiles->items + end, b, native_x, add,
                         native_y));
    }
    TRY(node_exchange_submit(&submission, native_y));
    return vector_finish_writing(&submission, y, native_y);
}
