/* Sparse matrices on the host, as rows of small dense blocks. */
#ifndef ELSTAR_SPARSE_SPARSE_H
#define ELSTAR_SPARSE_SPARSE_H

#include "base/memory.h"

/* Rows, columns and entries count blocks. A row's columns are in no order. All zeros is empty. */
struct sparse {
    int32_t row_count, column_count;
    int height, width; /* of a block */
    int64_t *starts;   /* [row + 1] */
    int32_t *columns;  /* [entry] */
    double *values;    /* [entry][height][width] */
};

void sparse_clear(struct sparse *matrix);
#define SCOPED_SPARSE __attribute__((cleanup(sparse_clear)))

/* Moves `successor` into `matrix`, whose old contents it frees. */
void sparse_replace(struct sparse *matrix, struct sparse *successor);

static inline int64_t sparse_entry_count(const struct sparse *matrix)
{
    return matrix->starts[matrix->row_count];
}

static inline double *sparse_block(const struct sparse *matrix, int64_t entry)
{
    return matrix->values + entry * matrix->height * matrix->width;
}

/* The block on the diagonal, or NULL. */
double *sparse_own_block(const struct sparse *matrix, int32_t row);

/* Makes diagonal[row][height], for the caller to free. */
elstar_status sparse_diagonal(const struct sparse *matrix, double **diagonal);

/* One row while it is being made. */
struct sparse_row {
    int32_t index, count;
    int size;        /* of a block */
    int32_t *places; /* [column]: its place in the row plus 1, or 0 */
    int32_t *columns;
    double *values; /* NULL while the entries are only counted */
};

/* The row's block in this column, which starts as zeros. It is NULL while entries are counted. */
static inline double *row_block(struct sparse_row *row, int32_t column)
{
    if (!row->places[column]) {
        row->columns[row->count] = column;
        row->places[column] = ++row->count;
    }
    return row->values ? row->values + (int64_t)(row->places[column] - 1) * row->size : NULL;
}

/* Adds a block, if the row is past counting. */
static inline void row_add(struct sparse_row *row, int32_t column, const double *block)
{
    double *sum = row_block(row, column);
    for (int i = 0; sum && i < row->size; i++)
        sum[i] += block[i];
}

/* Fills a matrix that has only its four sizes. `make` runs on several threads, twice for each row:
 * to count its entries, and to set them. `work` is about the operations of all rows. */
elstar_status sparse_build(struct sparse *matrix, double work,
                           void (*make)(const void *data, struct sparse_row *row),
                           const void *data);

/* The rows in a stretch of a parallel loop that takes so many operations in all. */
int64_t sparse_grain(int64_t row_count, double work);

/* sum += a b, for blocks of height by depth and depth by width. */
static inline void block_add_product(double *restrict sum, const double *a, const double *b,
                                     int height, int depth, int width)
{
    if (height * depth * width == 1) {
        *sum += *a * *b;
        return;
    }
    for (int i = 0; i < height; i++, sum += width)
        for (int k = 0; k < depth; k++)
            for (int j = 0; j < width; j++)
                sum[j] += a[i * depth + k] * b[k * width + j];
}

/* Transposes the first `row_count` rows. */
elstar_status sparse_transpose(const struct sparse *matrix, int32_t row_count,
                               struct sparse *transposed);
elstar_status sparse_multiply(const struct sparse *a, const struct sparse *b,
                              struct sparse *product);

#endif
