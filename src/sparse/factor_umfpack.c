/* The sparse LU factor, by UMFPACK's multifrontal method. */
#include <float.h>
#include <math.h>
#include <umfpack.h>

#include "base/lapack.h"
#include "base/limit.h"
#include "sparse/balance.h"
#include "sparse/factor.h"
#include "sparse/ordering.h"

/* A matrix by columns, whose rows ascend. */
struct columns {
    int64_t *starts, *rows;
    double *values;
};

struct lu {
    object base;
    int64_t order;
    double epsilon, control[UMFPACK_CONTROL];
    void *symbolic, *numeric;
    double *row_scales, *column_scales;
    double *solution, *work;
    int64_t *index_work;
    /* Only if pivots were replaced: a copy of U, its diagonal, and the column of each pivot. */
    struct columns upper;
    double *pivots;
    int64_t *pivot_columns;
};

static void columns_clear(struct columns *columns)
{
    free(columns->starts);
    free(columns->rows);
    free(columns->values);
}

static elstar_status columns_allocate(struct columns *columns, int64_t order, int64_t count)
{
    TRY(ALLOCATE(columns->starts, order + 2));
    TRY(ALLOCATE(columns->rows, count));
    return ALLOCATE(columns->values, count);
}

static void lu_clear(void *self)
{
    struct lu *lu = self;
    umfpack_dl_free_symbolic(&lu->symbolic);
    umfpack_dl_free_numeric(&lu->numeric);
    columns_clear(&lu->upper);
    free(lu->row_scales);
    free(lu->column_scales);
    free(lu->solution);
    free(lu->work);
    free(lu->index_work);
    free(lu->pivots);
    free(lu->pivot_columns);
}

static elstar_status lu_new(int64_t order, struct lu **lu)
{
    TRY(OBJECT_CREATE(*lu, lu_clear));
    struct lu *self = *lu;
    self->order = order;
    umfpack_dl_defaults(self->control);
    /* Elements give a symmetric pattern. UMFPACK would not use that beside a block of zeros on the
     * diagonal, or after it has taken out rows with one entry, and would fill in far more. */
    self->control[UMFPACK_STRATEGY] = UMFPACK_STRATEGY_SYMMETRIC;
    self->control[UMFPACK_SINGLETONS] = 0;
    self->control[UMFPACK_ORDERING] = UMFPACK_ORDERING_CHOLMOD;
    self->control[UMFPACK_SCALE] = UMFPACK_SCALE_NONE;
    self->control[UMFPACK_IRSTEP] = 0;
    TRY(ALLOCATE(self->row_scales, order));
    TRY(ALLOCATE(self->column_scales, order));
    TRY(ALLOCATE(self->solution, order));
    TRY(ALLOCATE(self->work, order));
    return ALLOCATE(self->index_work, order);
}

/* For valid arguments UMFPACK fails only for lack of memory. It warns of a singular matrix. */
static elstar_status check(int64_t status)
{
    if (status >= UMFPACK_OK)
        return ELSTAR_OK;
    return FAIL(ELSTAR_ERROR_MEMORY,
                "out of host memory for a sparse factorisation (UMFPACK's status is %d)",
                (int)status);
}

/* Visits the diagonal and the entries that are not zero. If `fills`, it stores them where
 * starts[column + 1] points. Otherwise it counts them in starts[column + 2]. */
static void visit_entries(const struct lu *self, const struct sparse *matrix, bool fills,
                          const struct columns *copy)
{
    const int64_t block = matrix->height;
    for (int64_t i = 0; i < self->order; i++) {
        const int64_t row = i / block, first = i % block * block;
        for (int64_t e = matrix->starts[row]; e < matrix->starts[row + 1]; e++)
            for (int64_t c = 0, j = matrix->columns[e] * block; c < block; c++, j++) {
                const double value = sparse_block(matrix, e)[first + c];
                if (value == 0 && i != j)
                    continue;
                const int64_t place = copy->starts[j + (fills ? 1 : 2)]++;
                if (fills) {
                    copy->rows[place] = i;
                    copy->values[place] = value * self->row_scales[i] * self->column_scales[j];
                }
            }
    }
}

static elstar_status copy_scaled(const struct lu *self, const struct sparse *matrix,
                                 struct columns *copy)
{
    TRY(columns_allocate(copy, self->order,
                         sparse_entry_count(matrix) * matrix->height * matrix->width));
    visit_entries(self, matrix, false, copy);
    for (int64_t j = 0; j < self->order; j++)
        copy->starts[j + 2] += copy->starts[j + 1];
    visit_entries(self, matrix, true, copy);
    return ELSTAR_OK;
}

/* Of a column that depends on those before it, elimination leaves only rounding. Its pivot must
 * still be on the diagonal, or it would use up an equation that counts. The shifts of all the rows
 * that take part add up there, so they may be too small to matter elsewhere. */
static void shift_diagonal(const struct lu *self, const struct columns *a)
{
    const double shift = MAX(64 * self->epsilon / (double)MAX(self->order, 64), DBL_EPSILON);
    for (int64_t j = 0; j < self->order; j++)
        for (int64_t e = a->starts[j]; e < a->starts[j + 1]; e++)
            a->values[e] += a->rows[e] == j ? shift : 0;
}

/* The estimates are for pivots on the diagonal, which nearly all are. */
static elstar_status analyse(struct lu *self, const struct columns *a, double most_flops)
{
    const double bytes_per_entry = 20; /* with the fronts, or with the copy of U */
    double info[UMFPACK_INFO];
    TRY(ordering_begin(a->starts[self->order]));
    const int64_t status = umfpack_dl_symbolic(self->order, self->order, a->starts, a->rows,
                                               a->values, &self->symbolic, self->control, info);
    ordering_end();
    TRY(check(status));
    if (info[UMFPACK_SYMMETRIC_FLOPS] > most_flops)
        return FAIL(ELSTAR_ERROR_MEMORY,
                    "a sparse factorisation would take %.2g operations, and the limit is %.2g",
                    info[UMFPACK_SYMMETRIC_FLOPS], most_flops);
    return limit_require_fit(LAPACK_ROOM_BYTES + bytes_per_entry * info[UMFPACK_SYMMETRIC_LUNZ],
                             "a sparse factorisation");
}

/* A negligible pivot is the sum of the rounding in up to all rows. With a pivot of 1 instead, a
 * consistent right-hand side gives that unknown the value 0, and the others solve the equations.
 * UMFPACK cannot change a pivot, so U is copied out. */
static elstar_status replace_negligible_pivots(struct lu *self)
{
    const double least = MIN(4 * self->epsilon * (double)MAX(self->order, 64), sqrt(self->epsilon));
    SCOPED double *pivots = NULL;
    int64_t replaced = 0, counts[5];
    TRY(ALLOCATE(pivots, self->order));
    TRY(check(umfpack_dl_get_numeric(NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, pivots, NULL,
                                     NULL, self->numeric)));
    for (int64_t k = 0; k < self->order; k++)
        if (fabs(pivots[k]) < least) {
            pivots[k] = 1;
            replaced++;
        }
    if (replaced == 0)
        return ELSTAR_OK;
    self->pivots = TAKE(pivots);
    TRY(check(umfpack_dl_get_lunz(&counts[0], &counts[1], &counts[2], &counts[3], &counts[4],
                                  self->numeric)));
    TRY(columns_allocate(&self->upper, self->order, counts[1]));
    TRY(ALLOCATE(self->pivot_columns, self->order));
    return check(umfpack_dl_get_numeric(NULL, NULL, NULL, self->upper.starts, self->upper.rows,
                                        self->upper.values, NULL, self->pivot_columns, NULL, NULL,
                                        NULL, self->numeric));
}

static elstar_status factorize(struct lu *self, const struct sparse *matrix, double most_flops)
{
    struct columns a __attribute__((cleanup(columns_clear))) = {0};
    TRY(sparse_balance(matrix, self->row_scales, self->column_scales));
    TRY(copy_scaled(self, matrix, &a));
    shift_diagonal(self, &a);
    TRY(analyse(self, &a, most_flops));
    TRY(check(umfpack_dl_numeric(a.starts, a.rows, a.values, self->symbolic, &self->numeric,
                                 self->control, NULL)));
    umfpack_dl_free_symbolic(&self->symbolic);
    return ELSTAR_OK;
}

elstar_status lu_create(const struct sparse *matrix, double epsilon, double most_flops,
                        struct lu **lu)
{
    SCOPED_OBJECT struct lu *self = NULL;
    TRY(lu_new((int64_t)matrix->row_count * matrix->height, &self));
    self->epsilon = epsilon;
    if (self->order > 0) {
        TRY(factorize(self, matrix, most_flops));
        TRY(replace_negligible_pivots(self));
    }
    *lu = TAKE(self);
    return ELSTAR_OK;
}

/* Solves with the copy of U. The right-hand side is in `solution`, and is overwritten. */
static void solve_with_copy(const struct lu *self, double *x)
{
    const struct columns *u = &self->upper;
    for (int64_t k = self->order - 1; k >= 0; k--) {
        const double value = self->solution[k] / self->pivots[k];
        for (int64_t e = u->starts[k]; e < u->starts[k + 1]; e++)
            self->solution[u->rows[e]] -= u->values[e] * value;
        x[self->pivot_columns[k]] = value;
    }
}

elstar_status lu_solve(struct lu *lu, double *values)
{
    if (lu->order == 0)
        return ELSTAR_OK;
    for (int64_t i = 0; i < lu->order; i++)
        values[i] *= lu->row_scales[i];
    TRY(check(umfpack_dl_wsolve(lu->pivots ? UMFPACK_Pt_L : UMFPACK_A, NULL, NULL, NULL,
                                lu->solution, values, lu->numeric, lu->control, NULL,
                                lu->index_work, lu->work)));
    if (lu->pivots)
        solve_with_copy(lu, values);
    for (int64_t i = 0; i < lu->order; i++)
        values[i] = lu->column_scales[i] * (lu->pivots ? values[i] : lu->solution[i]);
    return ELSTAR_OK;
}
