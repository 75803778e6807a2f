/* Sums the entries of an operator's elements, row by row on all cores. */
#include "assembly/summed.h"

#include "assembly/matrix.h"
#include "base/parallel.h"

void summed_clear(struct summed *summed)
{
    spread_clear(&summed->spread);
    sparse_clear(&summed->matrix);
    free(summed->rows);
    free(summed->constrained);
}

/* An item of an element, as the row of a node and one of its components. */
struct item {
    int32_t row, component;
};

struct sum {
    const struct summed *summed;
    const struct matrix *matrix;
    elstar_vector *values;
    void **pieces; /* [batch of the values], while the host has them */
    struct block_items {
        struct item *tests, *trials; /* [element][item]; they may be the same */
    } * blocks;
    /* The items that add to each row. */
    int64_t *starts;
    struct incidence {
        int32_t block, item;
    } * incidences;
    uint8_t *constrained; /* [row][component] */
};

static void sum_clear(struct sum *sum)
{
    for (int p = 0; sum->pieces && p < sum->values->layout->batch_count; p++)
        if (sum->pieces[p])
            buffer_close(&sum->values->buffers[p], layout_host_node(sum->values->layout, p));
    for (int64_t b = 0; sum->blocks && b < sum->matrix->block_count; b++) {
        if (sum->blocks[b].trials != sum->blocks[b].tests)
            free(sum->blocks[b].trials);
        free(sum->blocks[b].tests);
    }
    object_release(sum->values);
    free((void *)sum->pieces);
    free(sum->blocks);
    free(sum->starts);
    free(sum->incidences);
    free(sum->constrained);
}

static struct item item_of(const struct summed *summed, int64_t entry)
{
    int component = 0;
    const int64_t node = layout_node_of(summed->layout, entry, &component);
    return (struct item){summed->rows[node], component};
}

struct listing {
    const struct summed *summed;
    const int64_t *entries;
    struct item *items;
};

static elstar_status find_items(void *data, struct stretch stretch)
{
    const struct listing *listing = data;
    for (int64_t i = stretch.begin; i < stretch.end; i++)
        listing->items[i] = item_of(listing->summed, listing->entries[i]);
    return ELSTAR_OK;
}

static elstar_status list_items(const struct summed *summed, const elstar_restriction *restriction,
                                int batch, struct item **items)
{
    const int64_t count = restriction->element_layout->batches[batch].length;
    SCOPED int64_t *entries = NULL;
    TRY(restriction_list_entries(restriction, batch, &entries));
    TRY(ALLOCATE(*items, count));
    return parallel_for(count, sparse_grain(count, 4.0 * (double)count), find_items,
                        &(struct listing){summed, entries, *items});
}

static elstar_status list_block(void *data, struct stretch blocks)
{
    const struct sum *sum = data;
    const struct block *block = &sum->matrix->blocks[blocks.begin];
    const elstar_restriction *test = block->term->fields[block->sink].restriction;
    const elstar_restriction *trial = block->term->fields[block->source].restriction;
    struct block_items *items = &sum->blocks[blocks.begin];
    TRY(list_items(sum->summed, test, block->batch, &items->tests));
    if (trial != test)
        return list_items(sum->summed, trial, block->batch, &items->trials);
    items->trials = items->tests;
    return ELSTAR_OK;
}

static elstar_status find_incidences(struct sum *sum)
{
    const struct summed *summed = sum->summed;
    const int64_t row_count = spread_count(&summed->spread), block = layout_block(summed->layout);
    TRY(ALLOCATE(sum->blocks, sum->matrix->block_count));
    TRY(ALLOCATE(sum->starts, row_count + 2));
    TRY(ALLOCATE(sum->constrained, row_count * block));
    TRY(parallel_for(sum->matrix->block_count, 1, list_block, sum));
    for (int64_t i = 0; i < summed->constrained_count; i++) {
        const struct item item = item_of(summed, summed->constrained[i]);
        sum->constrained[item.row * block + item.component] = 1;
    }
    for (int32_t b = 0; b < sum->matrix->block_count; b++)
        for (int64_t i = 0, count = column_length(&sum->matrix->blocks[b]); i < count; i++)
            sum->starts[sum->blocks[b].tests[i].row + 2]++;
    for (int64_t row = 0; row < row_count; row++)
        sum->starts[row + 2] += sum->starts[row + 1];
    TRY(ALLOCATE(sum->incidences, sum->starts[row_count + 1]));
    for (int32_t b = 0; b < sum->matrix->block_count; b++)
        for (int64_t i = 0, count = column_length(&sum->matrix->blocks[b]); i < count; i++)
            sum->incidences[sum->starts[sum->blocks[b].tests[i].row + 1]++] =
                (struct incidence){b, (int32_t)i};
    return ELSTAR_OK;
}

static elstar_status open_values(struct sum *sum)
{
    const elstar_layout *layout = sum->values->layout;
    TRY(elstar_vector_wait(sum->values));
    TRY(ALLOCATE(sum->pieces, layout->batch_count));
    for (int p = 0; p < sum->matrix->first_identity_piece; p++)
        TRY(buffer_open(&sum->values->buffers[p], ACCESS_READ, layout_host_node(layout, p),
                        &sum->pieces[p]));
    return ELSTAR_OK;
}

/* Adds one row of one element's matrix. */
static void add_item(const struct sum *sum, struct incidence at, struct sparse_row *row)
{
    const struct block *block = &sum->matrix->blocks[at.block];
    const elstar_restriction *trial = block->term->fields[block->source].restriction;
    const bool single = sum->values->layout->precision == ELSTAR_SINGLE;
    const int64_t length = column_length(block), element = at.item / block->rows;
    const int first = sum->blocks[at.block].tests[at.item].component * sum->summed->matrix.width;
    const struct item *item = sum->blocks[at.block].trials +
                              element * trial->nodes * trial->components +
                              (block->pointwise ? at.item % block->rows % trial->nodes : 0);
    const int step = block->pointwise ? trial->nodes : 1;
    for (int column = 0, piece = block->first_piece; column < block->columns; piece++) {
        const int end = MIN(block->columns, column + block->columns_per_piece);
        for (int64_t i = at.item; column < end; column++, item += step, i += length) {
            double *values = row_block(row, item->row);
            if (values)
                values[first + item->component] += elstar_load(sum->pieces[piece], i, single);
        }
    }
}

static void make_row(const void *data, struct sparse_row *row)
{
    const struct sum *sum = data;
    const int64_t side = sum->summed->matrix.height;
    double *own = row_block(row, row->index);
    for (int64_t c = 0; own && c < side; c++)
        own[c * side + c] = sum->constrained[row->index * side + c];
    for (int64_t i = sum->starts[row->index]; i < sum->starts[row->index + 1]; i++)
        add_item(sum, sum->incidences[i], row);
}

static elstar_status sum_entries(elstar_operator *op, struct summed *summed)
{
    struct sum sum __attribute__((cleanup(sum_clear))) = {.summed = summed};
    {
        SUBMISSION(submission, op->runtime);
        TRY(matrix_of(op, &sum.matrix));
    }
    TRY(vector_new(sum.matrix->layout, &sum.values));
    TRY(elstar_operator_matrix_values(op, sum.values));
    TRY(find_incidences(&sum));
    TRY(open_values(&sum));
    summed->matrix = (struct sparse){.row_count = spread_count(&summed->spread),
                                     .column_count = spread_count(&summed->spread),
                                     .height = layout_block(summed->layout),
                                     .width = layout_block(summed->layout)};
    return sparse_build(&summed->matrix, 2.0 * (double)sum.matrix->layout->length, make_row, &sum);
}

static elstar_status list_constraints(elstar_operator *op, struct summed *summed)
{
    SUBMISSION(submission, op->runtime);
    REQUIRE(op->member_count > 0, "a sum without terms has no matrix");
    TRY(operator_prepare_square(op, "the summed matrix"));
    const struct target *target = operator_y_target(op);
    int64_t count = 0;
    summed->layout = op->y_layout;
    for (int b = 0; b < target->layout->batch_count; b++)
        count += target->batches[b].owned;
    TRY(ALLOCATE(summed->constrained, count));
    for (int b = 0; b < target->layout->batch_count; b++) {
        if (target->batches[b].owned > 0)
            TRY(target_list_entries(target, b, summed->constrained + summed->constrained_count));
        summed->constrained_count += target->batches[b].owned;
    }
    return ELSTAR_OK;
}

elstar_status summed_begin(elstar_operator *op, struct summed *summed)
{
    TRY_TOGETHER(op->runtime->team, list_constraints(op, summed));
    return layout_spread(summed->layout, &summed->spread, &summed->rows);
}

elstar_status summed_create(elstar_operator *op, struct summed *summed)
{
    TRY(summed_begin(op, summed));
    TRY_TOGETHER(op->runtime->team, sum_entries(op, summed));
    return spread_collect(&summed->spread, &summed->spread, &summed->matrix);
}
