/* The coarse matrix Pᵀ A P, for a prolongation P from aggregates or from a copy on one rank. */
#include "sparse/coarsen.h"

#include <math.h>

#include "sparse/prolongator.h"

void prolongation_clear(struct prolongation *prolongation)
{
    sparse_clear(&prolongation->up);
    sparse_clear(&prolongation->down);
}

static elstar_status multiply(const struct sparse_level *fine, struct prolongation *p,
                              struct sparse *product)
{
    SCOPED_SPARSE struct sparse half = {0};
    TRY(sparse_multiply(&fine->matrix, &p->up, &half));
    TRY(sparse_transpose(&p->up, fine->spread.own_count, &p->down));
    return sparse_multiply(&p->down, &half, product);
}

static elstar_status carry_sizes(const struct sparse_level *fine, const struct sparse *up,
                                 struct sparse_level *coarse)
{
    TRY(ALLOCATE(coarse->sizes, (int64_t)spread_count(&coarse->spread) * up->width));
    for (int64_t row = 0; row < fine->spread.own_count; row++)
        for (int64_t e = up->starts[row]; e < up->starts[row + 1]; e++) {
            const double *value = sparse_block(up, e);
            double *sums = coarse->sizes + (int64_t)up->columns[e] * up->width;
            for (int i = 0; i < up->height; i++)
                for (int j = 0; j < up->width; j++, value++)
                    sums[j] += *value * *value * fine->sizes[row * up->height + i];
        }
    return ELSTAR_OK;
}

/* A body without supports may shrink to one row, whose diagonal is then rounding. Its inverse would
 * blow up the rounding in a residual, so it gets the stiffness of the rows that it stands for. */
static void support_loose_rows(const struct sparse_level *level)
{
    const struct sparse *matrix = &level->matrix;
    const int64_t height = matrix->height;
    for (int32_t row = 0; row < matrix->row_count; row++) {
        double *block = sparse_own_block(matrix, row);
        for (int64_t c = 0; block && c < height; c++)
            if (block[c * height + c] < level->noise * level->sizes[row * height + c])
                block[c * height + c] = level->sizes[row * height + c];
    }
}

static elstar_status project(const struct sparse_level *fine, struct prolongation *p,
                             struct sparse_level *coarse)
{
    elstar_team *team = fine->spread.team;
    TRY(spread_fetch(&fine->spread, &coarse->spread, &p->up));
    TRY_TOGETHER(team, multiply(fine, p, &coarse->matrix));
    TRY(spread_collect(&coarse->spread, &coarse->spread, &coarse->matrix));
    TRY_TOGETHER(team, carry_sizes(fine, &p->up, coarse));
    return spread_sum(&coarse->spread, p->up.width, coarse->sizes);
}

elstar_status sparse_level_coarsen(const struct sparse_level *fine, int64_t most_gathered,
                                   struct prolongation *prolongation, struct sparse_level *coarse)
{
    coarse->noise = fine->noise;
    TRY(prolongator_create(fine, most_gathered, &prolongation->up, coarse));
    TRY(project(fine, prolongation, coarse));
    support_loose_rows(coarse);
    return ELSTAR_OK;
}

static void make_identity_row(const void *columns, struct sparse_row *row)
{
    double *block = row_block(row, ((const int32_t *)columns)[row->index]);
    for (int i = 0, side = (int)lround(sqrt(row->size)); block && i < row->size; i += side + 1)
        block[i] = 1;
}

static elstar_status make_identity(const struct sparse_level *fine, int64_t first,
                                   struct spread *coarse, struct sparse *identity)
{
    const int32_t count = fine->spread.own_count;
    SCOPED int32_t *columns = NULL;
    TRY(ALLOCATE(columns, count));
    for (int32_t row = 0; row < count; row++)
        TRY(spread_find(coarse, first + row, &columns[row]));
    *identity = (struct sparse){.row_count = count,
                                .column_count = spread_count(coarse),
                                .height = fine->matrix.height,
                                .width = fine->matrix.height};
    return sparse_build(identity, count, make_identity_row, columns);
}

elstar_status sparse_level_gather(struct sparse_level *fine, struct prolongation *prolongation,
                                  struct sparse_level *coarse)
{
    elstar_team *team = fine->spread.team;
    int64_t first = 0;
    coarse->noise = fine->noise;
    TRY(spread_create(team, fine->spread.own_count, INT64_MAX, &coarse->spread, &first));
    TRY_TOGETHER(team, make_identity(fine, first, &coarse->spread, &prolongation->up));
    if (team)
        return project(fine, prolongation, coarse);
    sparse_replace(&coarse->matrix, &fine->matrix);
    coarse->sizes = TAKE(fine->sizes);
    return sparse_transpose(&prolongation->up, fine->spread.own_count, &prolongation->down);
}
