/* The sparse matrix, as a list of entries. A column of all element matrices is the staged graph's
 * response to a unit at that node, so it costs one application. The order does not depend on the
 * batches' homes. */
#include "assembly/matrix.h"

#include <inttypes.h>
#include <string.h>

#include "codelets/assembly/assembly.h"
#include "operator/staged.h"

static void matrix_clear(void *self)
{
    struct matrix *matrix = self;
    free(matrix->blocks);
    object_release(matrix->layout);
}

static elstar_status add_block(struct matrix *matrix, struct block block)
{
    enum { LONGEST_PIECE = 1 << 28 };
    const struct term *term = block.term;
    const elstar_restriction *trial = term->fields[block.source].restriction;
    const elstar_restriction *test = term->fields[block.sink].restriction;
    block.pointwise = !term->fields[block.source].basis && !term->fields[block.sink].basis &&
                      !restriction_mixes_nodes(trial) && !restriction_mixes_nodes(test);
    block.rows = test->components * test->nodes;
    block.columns = trial->components * (block.pointwise ? 1 : trial->nodes);
    REQUIRE(column_length(&block) <= INT32_MAX,
            "matrix: a batch has too many rows of elements; ask for more batches");
    block.columns_per_piece = (int)MAX(1, LONGEST_PIECE / column_length(&block));
    block.first_piece = matrix->first_identity_piece;
    matrix->first_identity_piece += (int)divide_up(block.columns, block.columns_per_piece);
    TRY(RESERVE(matrix->blocks, matrix->block_capacity, matrix->block_count + 1));
    matrix->blocks[matrix->block_count++] = block;
    return ELSTAR_OK;
}

static elstar_status add_blocks(struct matrix *matrix, const struct term *term, int b)
{
    const struct plan *plan = &term->plan;
    for (int source = 0; term->elements->batches[b].count > 0 && source < plan->source_count;
         source++)
        for (int sink = plan->source_count; sink < plan->field_count; sink++)
            if (field_is_active(&term->fields[source]) && field_is_active(&term->fields[sink]))
                TRY(add_block(
                    matrix,
                    (struct block){.term = term, .batch = b, .source = source, .sink = sink}));
    return ELSTAR_OK;
}

/* As in an application, constrained rows copy x only if it lies like y. */
static bool has_identity_rows(const elstar_operator *op)
{
    for (int m = 0; m < op->member_count; m++) {
        const struct term *term = op->members[m]->term;
        for (int f = 0; f < term->plan.source_count; f++)
            if (field_is_active(&term->fields[f]) &&
                layout_matches(term->fields[f].restriction->layout, op->y_layout))
                return true;
    }
    return false;
}

static void add_piece(elstar_layout *layout, int piece, int64_t length, int home)
{
    layout->batches[piece] = (struct layout_batch){
        .length = length, .owned = length, .first = layout->length, .home = home};
    layout->length = layout->node_count = layout->length + length;
}

static elstar_status lay_out(const elstar_operator *op, struct matrix *matrix)
{
    const int identity_pieces = has_identity_rows(op) ? op->root->batch_count : 0;
    const int count = MAX(1, matrix->first_identity_piece + identity_pieces);
    TRY(layout_new(op->runtime, NULL, LAYOUT_PLAIN,
                   op->y_layout ? op->y_layout->precision : ELSTAR_DOUBLE, count, &matrix->layout));
    add_piece(matrix->layout, 0, 0, runtime_lead_device(op->runtime));
    for (int64_t i = 0; i < matrix->block_count; i++) {
        const struct block *block = &matrix->blocks[i];
        for (int first = 0; first < block->columns; first += block->columns_per_piece)
            add_piece(matrix->layout, block->first_piece + first / block->columns_per_piece,
                      MIN(block->columns_per_piece, block->columns - first) * column_length(block),
                      partition_home(op->root, block->batch));
    }
    for (int b = 0; b < identity_pieces; b++)
        add_piece(matrix->layout, matrix->first_identity_piece + b,
                  operator_y_target(op)->batches[b].owned, partition_home(op->root, b));
    return ELSTAR_OK;
}

elstar_status matrix_of(elstar_operator *op, const struct matrix **found)
{
    TRY(operator_prepare(op));
    REQUIRE(op->member_count == 0 || (op->x_layout && op->y_layout),
            "operator %s: its matrix needs an active input and output", operator_name(op));
    if (!op->matrix) {
        SCOPED_OBJECT struct matrix *matrix = NULL;
        TRY(OBJECT_CREATE(matrix, matrix_clear));
        for (int m = 0; m < op->member_count; m++)
            for (int b = 0; b < op->root->batch_count; b++)
                TRY(add_blocks(matrix, op->members[m]->term, b));
        TRY(lay_out(op, matrix));
        op->matrix = &TAKE(matrix)->base;
    }
    *found = (const struct matrix *)op->matrix;
    return ELSTAR_OK;
}

elstar_status elstar_operator_describe_matrix(elstar_operator *op, elstar_matrix_info *info)
{
    REQUIRE_GIVEN(op);
    const struct matrix *matrix = NULL;
    SUBMISSION(submission, op->runtime);
    TRY(matrix_of(op, &matrix));
    const elstar_matrix_info ours = {.rows = op->y_layout ? op->y_layout->length : 0,
                                     .columns = op->x_layout ? op->x_layout->length : 0,
                                     .entry_count = matrix->layout->length,
                                     .layout = matrix->layout};
    return INFO_WRITE(ours, info);
}

/* ---- The pattern ---- */

elstar_status restriction_list_entries(const elstar_restriction *restriction, int b,
                                       int64_t **entries)
{
    const struct elements all =
        partition_elements(restriction->elements, b, restriction->layout->precision);
    const int items = restriction->nodes * restriction->components;
    SCOPED uint32_t *scalars = NULL;
    TRY(restriction_expand(restriction, b, 0, &scalars));
    TRY(ALLOCATE(*entries, (int64_t)all.count * items));
    for (int32_t e = 0; e < all.count; e++) {
        const struct elstar_element_view view = elstar_element(e, items, all.count, all.lanes);
        for (int64_t i = 0; i < items; i++)
            (*entries)[(int64_t)e * items + i] =
                layout_entry(restriction->layout, b, scalars[view.first + i * view.stride]);
    }
    return ELSTAR_OK;
}

static elstar_status fill_block(const struct block *block, int64_t *rows, int64_t *columns)
{
    const elstar_restriction *trial = block->term->fields[block->source].restriction;
    const int64_t count = block->term->elements->batches[block->batch].count;
    SCOPED int64_t *of_row = NULL, *of_column = NULL;
    TRY(restriction_list_entries(block->term->fields[block->sink].restriction, block->batch,
                                 &of_row));
    TRY(restriction_list_entries(trial, block->batch, &of_column));
    for (int64_t column = 0; column < block->columns; column++)
        for (int64_t e = 0; e < count; e++) {
            const int64_t *own = of_column + e * trial->nodes * trial->components;
            for (int row = 0; row < block->rows; row++) {
                *rows++ = of_row[e * block->rows + row];
                *columns++ =
                    own[block->pointwise ? column * trial->nodes + row % trial->nodes : column];
            }
        }
    return ELSTAR_OK;
}

elstar_status target_list_entries(const struct target *target, int b, int64_t *entries)
{
    SCOPED uint32_t *scalars = NULL;
    TRY(ALLOCATE(scalars, target->batches[b].count));
    TRY(buffer_download(&target->batches[b].rows, layout_host_node(target->layout, b), scalars));
    for (int64_t i = 0; i < target->batches[b].owned; i++)
        entries[i] = layout_entry(target->layout, b, scalars[i]);
    return ELSTAR_OK;
}

elstar_status elstar_operator_matrix_pattern(elstar_operator *op, int64_t entry_count,
                                             int64_t *rows, int64_t *columns)
{
    REQUIRE_GIVEN(op);
    const struct matrix *matrix = NULL;
    SUBMISSION(submission, op->runtime);
    TRY(matrix_of(op, &matrix));
    const elstar_layout *layout = matrix->layout;
    REQUIRE(entry_count == layout->length,
            "operator %s: its matrix has %" PRId64 " entries, but the arrays have %" PRId64,
            operator_name(op), layout->length, entry_count);
    if (entry_count == 0)
        return ELSTAR_OK;
    REQUIRE_GIVEN(rows);
    REQUIRE_GIVEN(columns);
    for (int64_t i = 0; i < matrix->block_count; i++) {
        const int64_t first = layout->batches[matrix->blocks[i].first_piece].first;
        TRY(fill_block(&matrix->blocks[i], rows + first, columns + first));
    }
    for (int piece = matrix->first_identity_piece; piece < layout->batch_count; piece++) {
        const struct layout_batch *own = &layout->batches[piece];
        if (own->length == 0)
            continue;
        TRY(target_list_entries(operator_y_target(op), piece - matrix->first_identity_piece,
                                rows + own->first));
        memcpy(columns + own->first, rows + own->first, (size_t)own->length * sizeof *rows);
    }
    return ELSTAR_OK;
}

/* ---- The values ---- */

struct filling {
    const struct block *blocks; /* from those of the batch at hand on */
    const elstar_vector *values;
};

/* In each batch that has elements. */
static int term_block_count(const struct term *term)
{
    int active[2] = {0, 0};
    for (int f = 0; f < term->plan.field_count; f++)
        active[f >= term->plan.source_count] += field_is_active(&term->fields[f]);
    return active[0] * active[1];
}

static const struct buffer *table_of(const elstar_restriction *restriction, int batch)
{
    return restriction->table == TABLE_NONE ? NULL : &restriction->tables[batch];
}

static elstar_status submit_column(const struct chunk *chunk, const struct block *block, int column,
                                   const elstar_vector *values)
{
    const struct term *term = block->term;
    const elstar_restriction *trial = term->fields[block->source].restriction;
    const elstar_restriction *test = term->fields[block->sink].restriction;
    const struct span unit = whole(&chunk->workspace->fields[block->source]);
    const int length = block->pointwise ? trial->nodes : 1;
    struct commands commands = chunk_commands(chunk, FAMILY_BASIS, "matrix column");
    if (column == 0)
        chunk_add_unit(&commands, chunk, NO_SLOT, 0);
    assembly_add_unit(&commands, chunk->elements, block->columns, length, column, unit);
    restriction_add_turns(&commands, trial, block->batch, chunk->first, chunk->elements, false,
                          unit);
    chunk_add_evaluation(&commands, chunk, block->source, unit);
    chunk_add_call(&commands, chunk, term->plan.call_count - 1);
    const struct span response = chunk_add_projection(&commands, chunk, block->sink);
    restriction_add_turns(&commands, test, block->batch, chunk->first, chunk->elements, true,
                          response);
    assembly_add_place(
        &commands,
        &(struct place_step){
            .elements = chunk->elements,
            .first_element = chunk->first,
            .test_table = table_of(test, block->batch),
            .trial_table = table_of(trial, block->batch),
            .rows = block->rows,
            .test_entries = restriction_entries(test),
            .trial_entries = restriction_entries(trial),
            .column = column * length,
            .points = block->pointwise ? length : 0,
            .from = response,
            .values = {&values->buffers[block->first_piece + column / block->columns_per_piece],
                       column % block->columns_per_piece * column_length(block) +
                           (int64_t)chunk->first * block->rows}});
    return commands_submit(&commands);
}

static elstar_status submit_chunk(const struct chunk *chunk, void *data)
{
    struct filling *filling = data;
    const struct term_batch *on = chunk->on;
    const struct block *block = filling->blocks;
    const int count = term_block_count(on->term);
    for (int i = 0; i < count; i++)
        for (int column = 0; column < block[i].columns; column++)
            TRY(submit_column(chunk, &block[i], column, filling->values));
    if (chunk->first + chunk->elements.count == on->term->elements->batches[on->batch].count)
        filling->blocks += count;
    return ELSTAR_OK;
}

elstar_status elstar_operator_matrix_values(elstar_operator *op, elstar_vector *values)
{
    REQUIRE_GIVEN(op);
    REQUIRE_GIVEN(values);
    const struct matrix *matrix = NULL;
    SCOPED_OBJECT elstar_vector *native = NULL;
    SUBMISSION(submission, op->runtime);
    TRY(matrix_of(op, &matrix));
    for (int m = 0; m < op->member_count; m++)
        TRY(term_check_unread(op->members[m]->term, values));
    elstar_layout *layout = matrix->layout;
    TRY(vector_for_writing(&submission, values, layout, false, &native));
    struct filling filling = {matrix->blocks, native};
    for (int m = 0; m < op->member_count; m++)
        if (term_block_count(op->members[m]->term) > 0)
            TRY(term_probe(&submission, op->members[m]->term, submit_chunk, &filling));
    for (int piece = matrix->first_identity_piece; piece < layout->batch_count; piece++) {
        struct commands commands =
            commands_begin(&submission, layout_site(layout, piece),
                           (struct label){FAMILY_VECTOR, "fill",
                                          piece - matrix->first_identity_piece, URGENCY_NORMAL});
        vector_add_update(&commands, (struct vector_update){.operation = VECTOR_FILL,
                                                            .alpha = 1,
                                                            .y = whole(&native->buffers[piece]),
                                                            .count = layout->batches[piece].length,
                                                            .precision = layout->precision});
        TRY(commands_submit(&commands));
    }
    return vector_finish_writing(&submission, values, native);
}
