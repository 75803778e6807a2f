/* The summed matrix as compressed rows of scalars, for other libraries. */
#include <inttypes.h>

#include "assembly/summed.h"
#include "base/parallel.h"

struct elstar_csr {
    object base;
    bool wide; /* its indices have 64 bits */
    int64_t total_rows, first_row, row_count, entry_count;
    void *starts, *columns, *numbers;
    double *values;
};

static void csr_clear(void *self)
{
    elstar_csr *csr = self;
    free(csr->starts);
    free(csr->columns);
    free(csr->numbers);
    free(csr->values);
}

static void set_index(const elstar_csr *csr, void *indices, int64_t i, int64_t index)
{
    if (csr->wide)
        ((int64_t *)indices)[i] = index;
    else
        ((int32_t *)indices)[i] = (int32_t)index;
}

struct expansion {
    const struct summed *summed;
    elstar_csr *csr;
};

struct numbered_entry {
    int64_t number, entry;
};

static int compare_numbers(const void *left, const void *right)
{
    const struct numbered_entry *a = left, *b = right;
    return (a->number > b->number) - (a->number < b->number);
}

static elstar_status expand_rows(void *data, struct stretch rows)
{
    const struct expansion *expansion = data;
    const struct sparse *matrix = &expansion->summed->matrix;
    const elstar_csr *csr = expansion->csr;
    const int64_t side = matrix->height;
    SCOPED struct numbered_entry *sorted = NULL;
    for (int64_t row = rows.begin, capacity = 0; row < rows.end; row++) {
        const int64_t first = matrix->starts[row], count = matrix->starts[row + 1] - first;
        TRY(RESERVE(sorted, capacity, count));
        for (int64_t e = first; e < first + count; e++)
            sorted[e - first] = (struct numbered_entry){
                spread_number(&expansion->summed->spread, matrix->columns[e]), e};
        qsort(sorted, (size_t)count, sizeof *sorted, compare_numbers);
        for (int64_t i = 0, next = first * side * side; i < side; i++) {
            for (int64_t k = 0; k < count * side; k++, next++) {
                set_index(csr, csr->columns, next, sorted[k / side].number * side + k % side);
                csr->values[next] =
                    sparse_block(matrix, sorted[k / side].entry)[i * side + k % side];
            }
            set_index(csr, csr->starts, row * side + i + 1, next);
        }
    }
    return ELSTAR_OK;
}

static elstar_status allocate_indices(const elstar_csr *csr, int64_t count, void **indices)
{
    *indices = memory_allocate(count, csr->wide ? sizeof(int64_t) : sizeof(int32_t));
    return *indices ? ELSTAR_OK : ELSTAR_ERROR_MEMORY;
}

static elstar_status expand(const struct summed *summed, bool wide, elstar_csr **made)
{
    const struct sparse *matrix = &summed->matrix;
    const elstar_layout *layout = summed->layout;
    const int64_t side = matrix->height;
    TRY(OBJECT_CREATE(*made, csr_clear));
    elstar_csr *csr = *made;
    csr->wide = wide;
    csr->total_rows = spread_total(&summed->spread) * side;
    csr->first_row = summed->spread.firsts[team_rank(summed->spread.team)] * side;
    csr->row_count = matrix->row_count * side;
    csr->entry_count = sparse_entry_count(matrix) * side * side;
    REQUIRE(wide || MAX(csr->total_rows, csr->entry_count) <= INT32_MAX,
            "the matrix has %" PRId64 " rows, and %" PRId64
            " entries on one rank, which is too many for indices of 4 bytes",
            csr->total_rows, csr->entry_count);
    TRY(allocate_indices(csr, csr->row_count + 1, &csr->starts));
    TRY(allocate_indices(csr, csr->entry_count, &csr->columns));
    TRY(allocate_indices(csr, layout->length, &csr->numbers));
    TRY(ALLOCATE(csr->values, csr->entry_count));
    for (int64_t node = 0; node < layout->length / side; node++)
        for (int c = 0; c < side; c++)
            set_index(csr, csr->numbers, layout_entry_of(layout, node, c),
                      spread_number(&summed->spread, summed->rows[node]) * side + c);
    return parallel_for(matrix->row_count,
                        sparse_grain(matrix->row_count, 8.0 * (double)csr->entry_count),
                        expand_rows, &(struct expansion){summed, csr});
}

elstar_status elstar_operator_assemble(elstar_operator *op, int index_bytes, elstar_csr **matrix)
{
    REQUIRE_GIVEN(matrix);
    *matrix = NULL;
    REQUIRE_GIVEN(op);
    REQUIRE(index_bytes == sizeof(int32_t) || index_bytes == sizeof(int64_t),
            "a matrix's indices have 4 or 8 bytes, not %d", index_bytes);
    SCOPED_SUMMED struct summed summed = {0};
    SCOPED_OBJECT elstar_csr *self = NULL;
    TRY(summed_create(op, &summed));
    TRY_TOGETHER(op->runtime->team, expand(&summed, index_bytes == sizeof(int64_t), &self));
    *matrix = TAKE(self);
    return ELSTAR_OK;
}

void elstar_csr_destroy(elstar_csr *matrix)
{
    object_release(matrix);
}

elstar_status elstar_csr_describe(const elstar_csr *matrix, elstar_csr_info *info)
{
    REQUIRE_GIVEN(matrix);
    const elstar_csr_info ours = {.total_rows = matrix->total_rows,
                                  .first_row = matrix->first_row,
                                  .row_count = matrix->row_count,
                                  .entry_count = matrix->entry_count,
                                  .starts = matrix->starts,
                                  .columns = matrix->columns,
                                  .values = matrix->values,
                                  .numbers = matrix->numbers};
    return INFO_WRITE(ours, info);
}
