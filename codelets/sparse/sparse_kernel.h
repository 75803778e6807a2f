/* The sparse family's arguments, and its work on one row. */
#ifndef ELSTAR_CODELETS_SPARSE_KERNEL_H
#define ELSTAR_CODELETS_SPARSE_KERNEL_H

#include "codelets/kernel.h"

/* y (+)= A x, for rows of dense blocks. The matrix has double precision, and each vector its own.
 * Row r is at rows[r] in y, and an entry's column at columns[entry] in x. A block's other rows and
 * columns follow those at the vectors' strides. */
struct sparse_product_arguments {
    void *y;
    const void *x;
    const uint32_t *rows, *starts, *columns;
    const double *values; /* [entry][height][width] */
    int64_t y_stride, x_stride;
    int32_t row_count, height, width;
    int32_t sharers; /* the threads of a GPU that take one row of scalars: a power of 2 up to 32 */
    bool y_single, x_single, add;
};

/* Row i of the block at `entry`, times x. */
ELSTAR_STAGE double sparse_block_row(const struct sparse_product_arguments *a, uint32_t entry,
                                     int32_t i, int32_t height, int32_t width)
{
    const double *values = a->values + ((int64_t)entry * height + i) * width;
    const int64_t column = a->columns[entry];
    double sum = values[0] * elstar_load(a->x, column, a->x_single);
    for (int32_t j = 1; j < width; j++)
        sum += values[j] * elstar_load(a->x, column + j * a->x_stride, a->x_single);
    return sum;
}

ELSTAR_STAGE void sparse_store(const struct sparse_product_arguments *a, int64_t row, int32_t i,
                               double sum)
{
    const int64_t place = a->rows[row] + i * a->y_stride;
    elstar_store(a->y, place, a->add ? elstar_load(a->y, place, a->y_single) + sum : sum,
                 a->y_single);
}

#endif
