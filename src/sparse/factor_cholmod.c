/* The sparse Cholesky factor, by CHOLMOD's supernodal method. */
#include <cholmod.h>
#include <math.h>

#include "base/lapack.h"
#include "base/limit.h"
#include "sparse/factor.h"
#include "sparse/ordering.h"

struct factor {
    object base;
    cholmod_common common;
    cholmod_sparse *matrix; /* a triangle of the scaled matrix, until it is factored */
    cholmod_factor *factor;
    cholmod_dense *solution, *work[2];
    double *scales; /* that give the matrix ones on its diagonal; 0 for a row of zeros */
};

bool factor_is_built(void)
{
    return true;
}

elstar_status factor_require(void)
{
    return ELSTAR_OK;
}

static void factor_clear(void *self)
{
    struct factor *factor = self;
    cholmod_l_free_dense(&factor->solution, &factor->common);
    cholmod_l_free_dense(&factor->work[0], &factor->common);
    cholmod_l_free_dense(&factor->work[1], &factor->common);
    cholmod_l_free_factor(&factor->factor, &factor->common);
    cholmod_l_free_sparse(&factor->matrix, &factor->common);
    cholmod_l_finish(&factor->common);
    free(factor->scales);
}

static elstar_status factor_new(struct factor **factor)
{
    TRY(OBJECT_CREATE(*factor, factor_clear));
    cholmod_common *common = &(*factor)->common;
    cholmod_l_start(common);
    common->print = 0;
    common->supernodal = CHOLMOD_SUPERNODAL;
    common->quick_return_if_not_posdef = true;
    common->useGPU = 0;
    return ELSTAR_OK;
}

static elstar_status check_memory(const struct factor *self, bool succeeded)
{
    if (succeeded && self->common.status >= CHOLMOD_OK)
        return ELSTAR_OK;
    return FAIL(ELSTAR_ERROR_MEMORY,
                "out of host memory for a sparse factorisation (CHOLMOD's status is %d)",
                self->common.status);
}

/* Each column begins with its diagonal entry. With a `block` of 1, only the pattern counts. */
static elstar_status copy_triangle(struct factor *self, const struct sparse *matrix, int64_t block)
{
    const int64_t order = matrix->row_count * block;
    int64_t most = order;
    for (int32_t row = 0; row < matrix->row_count; row++)
        for (int64_t e = matrix->starts[row]; e < matrix->starts[row + 1]; e++)
            most += matrix->columns[e] >= row ? block * block : 0;
    self->matrix =
        cholmod_l_allocate_sparse((size_t)order, (size_t)order, (size_t)most, false, true, -1,
                                  self->scales ? CHOLMOD_REAL : CHOLMOD_PATTERN, &self->common);
    TRY(check_memory(self, self->matrix));
    int64_t *starts = self->matrix->p, *rows = self->matrix->i, count = 0;
    double *values = self->matrix->x;
    for (int64_t j = 0; j < order; starts[++j] = count) {
        if (values)
            values[count] = 1;
        rows[count++] = j;
        for (int64_t e = matrix->starts[j / block]; e < matrix->starts[j / block + 1]; e++)
            for (int64_t c = 0, i = matrix->columns[e] * block; c < block; c++, i++) {
                if (i > j && values)
                    values[count] = self->scales[i] * self->scales[j] *
                                    sparse_block(matrix, e)[j % block * block + c];
                if (i > j)
                    rows[count++] = i;
            }
    }
    return ELSTAR_OK;
}

static elstar_status analyse(struct factor *self)
{
    TRY(ordering_begin((int64_t)self->matrix->nzmax));
    self->factor = cholmod_l_analyze(self->matrix, &self->common);
    ordering_end();
    return check_memory(self, self->factor);
}

elstar_status factor_estimate(const struct sparse *pattern, struct factor_cost *cost)
{
    SCOPED_OBJECT struct factor *self = NULL;
    TRY(factor_new(&self));
    self->common.supernodal = CHOLMOD_SIMPLICIAL;
    TRY(copy_triangle(self, pattern, 1));
    TRY(analyse(self));
    *cost = (struct factor_cost){self->common.lnz, self->common.fl};
    return ELSTAR_OK;
}

/* Factors the matrix plus `shift` on its diagonal. If that is definite, it fills pivots[row]. */
static elstar_status factorize(struct factor *self, double shift, double *pivots, bool *definite)
{
    const cholmod_factor *factor = self->factor;
    TRY(check_memory(self, cholmod_l_factorize_p(self->matrix, (double[]){shift, 0}, NULL, 0,
                                                 self->factor, &self->common)));
    *definite = factor->minor == factor->n;
    const int64_t *columns = factor->super, *rows = factor->pi, *values = factor->px;
    for (size_t s = 0; *definite && s < factor->nsuper; s++)
        for (int64_t k = 0; k < columns[s + 1] - columns[s]; k++)
            pivots[((const int64_t *)factor->Perm)[columns[s] + k]] =
                pow(((const double *)factor->x)[values[s] + k * (rows[s + 1] - rows[s] + 1)], 2);
    return ELSTAR_OK;
}

/* A field without energy leaves a pivot of the shift times its sum of squares, for a value of 1 at
 * that row. The margin is for a row where the field is small. */
enum { SINGULAR_MARGIN = 100 };

static bool has_small_pivot(const double *pivots, size_t count, double shift)
{
    for (size_t i = 0; i < count; i++)
        if (pivots[i] < SINGULAR_MARGIN * shift * (double)count)
            return true;
    return false;
}

/* A pivot that follows the shift belongs to a field without energy. One that is only small does
 * not, as at the end of a slender beam. */
static elstar_status factorize_with_springs(struct factor *self, double noise)
{
    const double step = 16, most_shift = MAX(1e-8, 64 * noise);
    const size_t order = self->matrix->nrow;
    SCOPED double *before = NULL, *pivots = NULL;
    bool definite = false, is_final = true;
    double shift = noise / 4;
    TRY(ALLOCATE(before, (int64_t)order));
    TRY(ALLOCATE(pivots, (int64_t)order));
    TRY(factorize(self, step * shift, before, &definite));
    if (definite && !has_small_pivot(before, order, step * shift))
        return ELSTAR_OK;
    if (definite)
        TRY(factorize(self, shift, pivots, &definite));
    while (!definite && shift < most_shift) {
        shift *= step;
        TRY(factorize(self, step * shift, before, &definite));
        if (definite)
            TRY(factorize(self, shift, pivots, &definite));
    }
    if (!definite)
        return FAIL(ELSTAR_ERROR_BREAKDOWN, "the matrix is not positive definite; check the "
                                            "operator's signs and coefficients");
    for (size_t j = 0; j < order; j++)
        if (before[j] > step / 2 * pivots[j]) {
            ((double *)self->matrix->x)[((const int64_t *)self->matrix->p)[j]] += 1;
            is_final = false;
        }
    return is_final ? ELSTAR_OK : factorize(self, shift, pivots, &definite);
}

elstar_status factor_create(const struct sparse *matrix, double noise, struct factor **factor)
{
    SCOPED_OBJECT struct factor *self = NULL;
    TRY(factor_new(&self));
    TRY(sparse_diagonal(matrix, &self->scales));
    for (int64_t i = 0; i < (int64_t)matrix->row_count * matrix->height; i++)
        self->scales[i] = self->scales[i] > 0 ? 1 / sqrt(self->scales[i]) : 0;
    if (matrix->row_count > 0) {
        TRY(copy_triangle(self, matrix, matrix->height));
        TRY(analyse(self));
        TRY(limit_require_fit(LAPACK_ROOM_BYTES + 2 * (double)factor_bytes(self),
                              "a sparse factorisation"));
        TRY(factorize_with_springs(self, noise));
        cholmod_l_free_sparse(&self->matrix, &self->common);
    }
    *factor = TAKE(self);
    return ELSTAR_OK;
}

elstar_status factor_solve(struct factor *factor, double *values)
{
    if (!factor->factor)
        return ELSTAR_OK;
    const size_t order = factor->factor->n;
    cholmod_dense given = {.nrow = order,
                           .ncol = 1,
                           .nzmax = order,
                           .d = order,
                           .x = values,
                           .xtype = CHOLMOD_REAL,
                           .dtype = CHOLMOD_DOUBLE};
    for (size_t i = 0; i < order; i++)
        values[i] *= factor->scales[i];
    TRY(check_memory(factor,
                     cholmod_l_solve2(CHOLMOD_A, factor->factor, &given, NULL, &factor->solution,
                                      NULL, &factor->work[0], &factor->work[1], &factor->common)));
    for (size_t i = 0; i < order; i++)
        values[i] = factor->scales[i] * ((const double *)factor->solution->x)[i];
    return ELSTAR_OK;
}

int64_t factor_bytes(const struct factor *factor)
{
    const cholmod_factor *own = factor->factor;
    return own ? (int64_t)(own->xsize * sizeof(double) + own->ssize * sizeof(int64_t)) : 0;
}
