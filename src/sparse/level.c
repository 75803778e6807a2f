/* A level of algebraic multigrid, on the host. */
#include "sparse/level.h"

#include <math.h>

void sparse_level_clear(struct sparse_level *level)
{
    spread_clear(&level->spread);
    sparse_clear(&level->matrix);
    free(level->modes);
    free(level->sizes);
    *level = (struct sparse_level){0};
}

elstar_status sparse_level_take(struct spread *spread, struct sparse *given, double epsilon,
                                struct sparse_level *level)
{
    const struct sparse *matrix = &level->matrix;
    level->spread = *spread;
    *spread = (struct spread){0};
    sparse_replace(&level->matrix, given);
    level->noise = 8 * epsilon;
    for (int32_t row = 0; row < matrix->row_count; row++) {
        double *block = sparse_own_block(matrix, row);
        for (int64_t c = 0; block && c < matrix->height; c++)
            block[c * matrix->height + c] *= 1 + 2 * epsilon;
    }
    return sparse_diagonal(matrix, &level->sizes);
}

static bool is_empty(const struct sparse *matrix, int64_t row, int64_t component)
{
    for (int64_t e = matrix->starts[row]; e < matrix->starts[row + 1]; e++)
        for (int c = 0; c < matrix->width; c++)
            if (sparse_block(matrix, e)[component * matrix->width + c] != 0)
                return false;
    return true;
}

elstar_status sparse_level_check(const struct sparse_level *level)
{
    const struct sparse *matrix = &level->matrix;
    /* On a single periodic cell, the only node's diagonal may be nothing but rounding. */
    const double least = spread_total(&level->spread) > 1 ? 0 : -INFINITY;
    for (int64_t i = 0; i < (int64_t)matrix->row_count * matrix->height; i++)
        if (!(level->sizes[i] > least && isfinite(level->sizes[i])) &&
            !is_empty(matrix, i / matrix->height, i % matrix->height))
            return FAIL(ELSTAR_ERROR_BREAKDOWN,
                        "the matrix is not positive definite, as an entry of its diagonal is %g; "
                        "check the operator's signs and coefficients",
                        level->sizes[i]);
    return ELSTAR_OK;
}
