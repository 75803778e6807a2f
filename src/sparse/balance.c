/* Sinkhorn and Knopp's scaling. Its limit does not depend on the units of the equations and the
 * unknowns. Scaling by the largest entries does: it leaves a small viscosity small. */
#include "sparse/balance.h"

#include <math.h>
#include <string.h>

struct balance {
    const struct sparse *matrix;
    int64_t order;
    double *scales[2], *sums; /* scales[side] */
};

enum side { ROWS, COLUMNS };

static elstar_status check_entries(const struct sparse *matrix)
{
    const int64_t count = sparse_entry_count(matrix) * matrix->height * matrix->width;
    for (int64_t i = 0; i < count; i++)
        if (!isfinite(matrix->values[i]))
            return FAIL(ELSTAR_ERROR_BREAKDOWN,
                        "an entry of the matrix is %g; check the operator's coefficients",
                        matrix->values[i]);
    return ELSTAR_OK;
}

/* Makes the sums of one side 1. Returns the largest factor by which one was off. */
static double normalize(const struct balance *self, enum side side)
{
    const struct sparse *matrix = self->matrix;
    const int64_t block = matrix->height;
    double worst = 1;
    memset(self->sums, 0, (size_t)self->order * sizeof *self->sums);
    for (int64_t i = 0; i < self->order; i++) {
        const int64_t row = i / block, first = i % block * block;
        for (int64_t e = matrix->starts[row]; e < matrix->starts[row + 1]; e++)
            for (int64_t c = 0, j = matrix->columns[e] * block; c < block; c++, j++)
                self->sums[side == ROWS ? i : j] += fabs(sparse_block(matrix, e)[first + c]) *
                                                    self->scales[ROWS][i] *
                                                    self->scales[COLUMNS][j];
    }
    for (int64_t i = 0; i < self->order; i++)
        if (isnormal(self->sums[i])) {
            self->scales[side][i] /= self->sums[i];
            worst = MAX(worst, MAX(self->sums[i], 1 / self->sums[i]));
        }
    return worst;
}

static bool iterate(const struct balance *self, int most_sweeps)
{
    const double close_enough = 1.4;
    for (int64_t i = 0; i < self->order; i++)
        self->scales[ROWS][i] = self->scales[COLUMNS][i] = 1;
    for (int sweep = 0; sweep < most_sweeps; sweep++) {
        const double of_rows = normalize(self, ROWS), of_columns = normalize(self, COLUMNS);
        if (MAX(of_rows, of_columns) < close_enough)
            return true;
    }
    return false;
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
elstar_status sparse_balance(const struct sparse *matrix, double *of_rows, double *of_columns)
{
    enum { MOST_SWEEPS = 64 };
    const int64_t order = (int64_t)matrix->row_count * matrix->height;
    SCOPED double *sums = NULL;
    TRY(check_entries(matrix));
    TRY(ALLOCATE(sums, order));
    const struct balance self = {matrix, order, {of_rows, of_columns}, sums};
    /* There is no limit if some rows have fewer columns between them than they are. The scales then
     * run away, and the first ones are better. */
    if (!iterate(&self, MOST_SWEEPS))
        iterate(&self, 1);
    return ELSTAR_OK;
}
