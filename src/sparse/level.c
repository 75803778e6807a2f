/* A level of algebraic multigrid, on the host. */
#include "sparse/level.h"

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
