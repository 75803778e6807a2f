/* The whole inverse of a small matrix, by Cholesky's method with pivoting. */
#include "sparse/inverse.h"

#include <math.h>

#include "base/lapack.h"
#include "base/limit.h"

struct dense {
    int order, block;
    double *values; /* of the scaled matrix; then the lower triangle of its permuted inverse */
    double *scales; /* 0 for a row of zeros */
    int *places;    /* [row], after the permutation */
};

static void dense_clear(struct dense *dense)
{
    free(dense->values);
    free(dense->scales);
    free(dense->places);
}

static void fill(const struct sparse_level *level, const struct dense *dense)
{
    const struct sparse *matrix = &level->matrix;
    const int64_t block = dense->block;
    for (int i = 0; i < dense->order; i++)
        dense->scales[i] = level->sizes[i] > 0 ? 1 / sqrt(level->sizes[i]) : 0;
    for (int64_t row = 0; row < matrix->row_count; row++)
        for (int64_t e = matrix->starts[row]; e < matrix->starts[row + 1]; e++)
            for (int64_t k = 0; k < block * block; k++) {
                const int64_t i = row * block + k / block;
                const int64_t j = matrix->columns[e] * block + k % block;
                dense->values[j * dense->order + i] =
                    dense->scales[i] * sparse_block(matrix, e)[k] * dense->scales[j];
            }
}

static elstar_status invert(const struct dense *dense, double noise)
{
    const int order = dense->order;
    const double tolerance = noise * order;
    int rank = 0, info = 0;
    SCOPED int *pivots = NULL;
    SCOPED double *work = NULL;
    TRY(ALLOCATE(pivots, order));
    TRY(ALLOCATE(work, 2 * (int64_t)order));
    TRY(limit_require_room(LAPACK_ROOM_BYTES, "LAPACK"));
    dpstrf_("L", &order, dense->values, &order, pivots, &rank, &tolerance, work, &info, 1);
    for (int64_t j = rank; j < order; j++)
        for (int64_t i = j; i < order; i++)
            dense->values[j * order + i] = i == j;
    dpotri_("L", &order, dense->values, &order, &info, 1);
    for (int k = 0; k < order; k++)
        dense->places[pivots[k] - 1] = k;
    return ELSTAR_OK;
}

static void make_row(const void *data, struct sparse_row *row)
{
    const struct dense *dense = data;
    const int block = dense->block;
    for (int32_t column = 0; column < dense->order / block; column++) {
        double *values = row_block(row, column);
        for (int k = 0; values && k < row->size; k++) {
            const int i = row->index * block + k / block, j = column * block + k % block;
            const int64_t a = dense->places[i], b = dense->places[j];
            values[k] = dense->scales[i] * dense->scales[j] *
                        dense->values[MIN(a, b) * dense->order + MAX(a, b)];
        }
    }
}

elstar_status sparse_level_invert(const struct sparse_level *level, struct sparse *inverse)
{
    const struct sparse *matrix = &level->matrix;
    struct dense dense __attribute__((cleanup(dense_clear))) = {
        .order = matrix->row_count * matrix->height, .block = matrix->height};
    TRY(ALLOCATE(dense.values, (int64_t)dense.order * dense.order));
    TRY(ALLOCATE(dense.scales, dense.order));
    TRY(ALLOCATE(dense.places, dense.order));
    fill(level, &dense);
    if (dense.order > 0)
        TRY(invert(&dense, level->noise));
    *inverse = (struct sparse){.row_count = matrix->row_count,
                               .column_count = matrix->row_count,
                               .height = dense.block,
                               .width = dense.block};
    return sparse_build(inverse, (double)dense.order * dense.order, make_row, &dense);
}
