/* The small dense problems of LOBPCG. */
#include "solver/ritz.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/lapack.h"
#include "base/limit.h"
#include "base/memory.h"

enum { WORK_PER_ROW = 66 }; /* enough for LAPACK's blocked code */

elstar_status ritz_create(struct ritz *ritz, elstar_team *team, int capacity)
{
    const int64_t entries = (int64_t)capacity * capacity;
    ritz->team = team;
    ritz->capacity = capacity;
    TRY(ALLOCATE(ritz->stiffness, entries));
    TRY(ALLOCATE(ritz->mass, entries));
    TRY(ALLOCATE(ritz->vectors, entries));
    TRY(ALLOCATE(ritz->factor, entries));
    TRY(ALLOCATE(ritz->values, capacity));
    return ALLOCATE(ritz->work, (int64_t)WORK_PER_ROW * capacity);
}

void ritz_clear(struct ritz *ritz)
{
    free(ritz->stiffness);
    free(ritz->mass);
    free(ritz->vectors);
    free(ritz->factor);
    free(ritz->values);
    free(ritz->work);
}

/* a K + b M */
static void blend(const struct ritz *r, int order, double a, double b, double *matrix)
{
    for (int j = 0; j < order; j++)
        for (int i = 0; i <= j; i++)
            *ritz_entry(r, matrix, i, j) =
                a * *ritz_entry(r, r->stiffness, i, j) + b * *ritz_entry(r, r->mass, i, j);
}

/* Of the pencil in `vectors` and `factor`. It returns LAPACK's status. */
static int decompose(const struct ritz *r, const char *job, int order)
{
    const int kind = 1, work_length = WORK_PER_ROW * r->capacity;
    int info = 0;
    dsygv_(&kind, job, "U", &order, r->vectors, &r->capacity, r->factor, &r->capacity, r->values,
           r->work, &work_length, &info, 1, 1);
    return info;
}

static double mass_product(const struct ritz *r, int order, const double *x, const double *y)
{
    double sum = 0;
    for (int j = 0; j < order; j++) {
        const double *column = ritz_entry(r, r->mass, 0, j);
        for (int i = 0; i < j; i++)
            sum += column[i] * (x[i] * y[j] + x[j] * y[i]);
        sum += column[j] * x[j] * y[j];
    }
    return sum;
}

static void scale(int order, double factor, double *x)
{
    for (int i = 0; i < order; i++)
        x[i] *= factor;
}

static double dot(int order, const double *x, const double *y)
{
    double sum = 0;
    for (int i = 0; i < order; i++)
        sum += x[i] * y[i];
    return sum;
}

/* LAPACK's errors are relative to the largest eigenvalue, which may be 10¹² times the wanted ones.
 * So the vectors come from -M x = μ (K + σ M) x, where the wanted ones are the largest in size. */
static int find_vectors(const struct ritz *r, int order, int count)
{
    blend(r, order, 1, 0, r->vectors);
    blend(r, order, 0, 1, r->factor);
    int info = decompose(r, "N", order);
    if (info != 0)
        return info;
    const double lowest = r->values[0], largest = fmax(-lowest, r->values[order - 1]);
    const double spread = r->values[count - 1] - lowest + 8 * order * DBL_EPSILON * largest;
    const double gap = spread > 0 ? spread : 1;
    blend(r, order, 0, -1, r->vectors);
    blend(r, order, 1 / gap, 1 - lowest / gap, r->factor);
    info = decompose(r, "V", order);
    for (int j = 0; j < count && info == 0; j++) {
        double *x = ritz_entry(r, r->vectors, 0, j);
        scale(order, 1 / sqrt(mass_product(r, order, x, x)), x);
    }
    return info;
}

static elstar_status solve_here(const struct ritz *r, int order, int count)
{
    TRY(limit_require_room(LAPACK_ROOM_BYTES, "LAPACK"));
    const int info = find_vectors(r, order, count);
    return info == 0 ? ELSTAR_OK
                     : FAIL(ELSTAR_ERROR_BREAKDOWN,
                            "LOBPCG: LAPACK's dsygv failed with the status %d; check that both "
                            "maps are linear and symmetric, and that the mass is positive",
                            info);
}

/* LAPACK may round otherwise on another processor, and in a multiple eigenvalue the ranks would
 * then choose different vectors. */
elstar_status ritz_solve(struct ritz *r, int order, int count)
{
    const int64_t entries = (int64_t)count * r->capacity;
    const bool is_first = team_rank(r->team) == 0;
    TRY_TOGETHER(r->team, is_first ? solve_here(r, order, count) : ELSTAR_OK);
    if (!is_first)
        memset(r->vectors, 0, (size_t)entries * sizeof *r->vectors);
    team_reduce(r->team, ELSTAR_REDUCE_SUM, entries, r->vectors);
    return ELSTAR_OK;
}

/* The basis is so nearly orthonormal that plain products will do. */
bool ritz_add_direction(struct ritz *r, int order, int count, int source, int column)
{
    enum { MOST_PASSES = 3 };
    if (column >= order)
        return false;
    double *p = ritz_entry(r, r->vectors, 0, column);
    for (int i = 0; i < order; i++)
        p[i] = i < count ? 0 : *ritz_entry(r, r->vectors, i, source);
    double length = sqrt(dot(order, p, p));
    for (int pass = 0; pass < MOST_PASSES && length > DBL_EPSILON * DBL_EPSILON; pass++) {
        scale(order, 1 / length, p);
        for (int j = 0; j < column; j++) {
            const double *other = ritz_entry(r, r->vectors, 0, j);
            const double part = dot(order, other, p);
            for (int i = 0; i < order; i++)
                p[i] -= part * other[i];
        }
        length = sqrt(dot(order, p, p));
        if (length > 0.5) {
            scale(order, 1 / length, p);
            return true;
        }
    }
    return false;
}
