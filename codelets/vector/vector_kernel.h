/* The vector family's arguments, and its arithmetic on one entry. */
#ifndef ELSTAR_CODELETS_VECTOR_KERNEL_H
#define ELSTAR_CODELETS_VECTOR_KERNEL_H

#include "codelets/kernel.h"

/* Of a CUDA launch. Only reductions are held to so many blocks. */
enum { VECTOR_THREADS = 256, VECTOR_PER_THREAD = 4, VECTOR_MOST_BLOCKS = 2048 };

enum vector_operation {
    VECTOR_FILL,     /* y = alpha */
    VECTOR_SCALE,    /* y = alpha a */
    VECTOR_AXPBY,    /* y = alpha a + beta b */
    VECTOR_MULTIPLY, /* y = a b */
    VECTOR_INVERT,   /* y = 1 / a, or 0 */
    VECTOR_NOISE,    /* y = random numbers of a size from 1/2 to 1, for the seed alpha */
    /* These two read y. Its rows' sizes are negative for those of the identity. */
    VECTOR_ROW_SIZES,    /* y = max(y, |a|), where a = A b; or -1 where a = b */
    VECTOR_IDENTITY_ROWS /* y = a where the size b is negative */
};

struct vector_update_arguments {
    void *y;
    const void *a, *b;
    int64_t count;
    double alpha, beta;
    int32_t operation;
};

/* Unlike fmax(), it keeps a NaN. */
ELSTAR_STAGE double vector_larger(double a, double b)
{
    return a > b || a != a ? a : b;
}

/* SplitMix64's output number `word`, from a seed of 0. */
ELSTAR_STAGE double vector_noise(unsigned long long word)
{
    unsigned long long bits = (word + 1) * 0x9e3779b97f4a7c15ULL;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9ULL;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebULL;
    const double size = (double)(int32_t)(bits >> 34 | 1 << 30) / 2147483648.0;
    return bits >> 33 & 1 ? size : -size;
}

ELSTAR_STAGE double vector_updated(const struct vector_update_arguments *u, int32_t operation,
                                   int64_t i, bool single)
{
    if (operation == VECTOR_FILL)
        return u->alpha;
    if (operation == VECTOR_NOISE)
        return vector_noise(((unsigned long long)u->alpha << 32) + (unsigned long long)i);
    const double a = elstar_load(u->a, i, single);
    if (operation == VECTOR_SCALE)
        return u->alpha * a;
    if (operation == VECTOR_INVERT)
        return a == 0 ? 0 : 1 / a;
    const double b = elstar_load(u->b, i, single);
    if (operation == VECTOR_ROW_SIZES)
        return a == b ? -1 : vector_larger(elstar_load(u->y, i, single), fabs(a));
    if (operation == VECTOR_IDENTITY_ROWS)
        return b < 0 ? a : elstar_load(u->y, i, single);
    return operation == VECTOR_MULTIPLY ? a * b
                                        : elstar_times(u->alpha, a) + elstar_times(u->beta, b);
}

enum vector_reduction {
    VECTOR_DOT,
    VECTOR_SUM,
    VECTOR_SUM_OF_MAGNITUDES,
    VECTOR_SUM_OF_SQUARES,  /* of `scale` times the entries */
    VECTOR_SUM_OF_INVERSES, /* of the positive entries */
    VECTOR_POSITIVE_COUNT,
    /* The rest take the largest term, or 0. */
    VECTOR_LARGEST_MAGNITUDE,
    VECTOR_LARGEST_ENTRY
};

ELSTAR_STAGE bool vector_takes_largest(int32_t reduction)
{
    return reduction >= VECTOR_LARGEST_MAGNITUDE;
}

struct vector_reduce_arguments {
    double *result;
    const void *a, *b;
    void *scratch;
    int64_t count;
    double scale;
    int32_t reduction;
};

ELSTAR_STAGE double vector_term(const struct vector_reduce_arguments *r, int32_t reduction,
                                int64_t i, bool single)
{
    const double a = elstar_load(r->a, i, single);
    if (reduction == VECTOR_DOT)
        return a * elstar_load(r->b, i, single);
    if (reduction == VECTOR_SUM_OF_SQUARES)
        return (r->scale * a) * (r->scale * a);
    if (reduction == VECTOR_SUM_OF_INVERSES)
        return a > 0 ? 1 / a : 0;
    if (reduction == VECTOR_POSITIVE_COUNT)
        return a > 0;
    return reduction == VECTOR_SUM || reduction == VECTOR_LARGEST_ENTRY ? a : fabs(a);
}

/* y = x, where x has the other precision than the kernel. */
struct vector_cast_arguments {
    void *y;
    const void *x;
    int64_t count;
};

/* ---- Chebyshev's iteration ---- */

/* y = x + momentum (x - previous) + step inverse_diagonal (b - q), where q = A x. y may be x or
 * previous. */
struct chebyshev_arguments {
    void *y;
    const void *x, *previous, *q, *b, *inverse_diagonal;
    int64_t count;
    double momentum, step;
    int32_t iterates; /* that are given: none, x with q, or previous too; the others are 0 */
};

ELSTAR_STAGE double chebyshev_updated(const struct chebyshev_arguments *a, int32_t iterates,
                                      int64_t i, bool single)
{
    const double scale = elstar_times(a->step, elstar_load(a->inverse_diagonal, i, single));
    const double b = elstar_load(a->b, i, single);
    if (iterates == 0)
        return elstar_times(scale, b);
    const double x = elstar_load(a->x, i, single);
    const double change = iterates == 1 ? x : x - elstar_load(a->previous, i, single);
    return x + (elstar_times(a->momentum, change) +
                elstar_times(scale, b - elstar_load(a->q, i, single)));
}

/* ---- Conjugate gradients ---- */

enum cg_stop {
    CG_RUNNING,
    CG_CONVERGED,
    CG_NOT_A_NUMBER,
    CG_INDEFINITE,
    CG_INDEFINITE_PRECONDITIONER
};

/* It stays on a device. Once it has stopped, the kernels that are still to come do nothing, so the
 * result does not depend on how far behind the host is. */
struct cg_state {
    double sums[2];
    double rho, previous_rho, alpha, residual_squared;
    double step, gain, beta; /* of the next direction kernel */
    double energy;           /* what the iterations have taken off the error's, since the start */
    int64_t iterations;
    int32_t stop;
    int32_t active; /* this iteration's alpha is to be used */
};

/* Residual: r -= alpha q, then sums[0] = r·z and sums[1] = r·r over the owned entries.
 * Direction: x += step p, then p = gain z + beta p.
 * Here z = inverse_diagonal r, or r without one. Before the first iteration there is no alpha. */
struct cg_arguments {
    const struct cg_state *state;
    double *sums;
    void *r, *x, *p;
    const void *q, *inverse_diagonal;
    void *scratch;
    int64_t count, owned;
    int32_t first;
};

ELSTAR_STAGE double cg_preconditioned(const void *inverse_diagonal, int64_t i, double r,
                                      bool single)
{
    return inverse_diagonal ? elstar_times(elstar_load(inverse_diagonal, i, single), r) : r;
}

/* A solve that has converged can be resumed, with a lower threshold, as if it had never stopped. */
enum cg_stage { CG_ONLY_SUM, CG_START, CG_RESUME, CG_ALPHA, CG_BETA };

struct cg_settings {
    double threshold_squared;
    double unit; /* of r and p, which are scaled to stay far from underflow and overflow */
};

enum { CG_PARTS_PER_STEP = 64 };

/* Adds the batches' sums in order, and then takes the scalars through a stage. */
struct cg_advance_arguments {
    struct cg_state *state, *report;
    const double *parts[CG_PARTS_PER_STEP];
    struct cg_settings settings;
    int32_t part_count, continued, stage;
};

ELSTAR_STAGE void cg_find_alpha(struct cg_state *s, double unit)
{
    const double curvature = s->sums[0];
    s->stop = curvature * 0 != 0 ? CG_NOT_A_NUMBER : curvature > 0 ? CG_RUNNING : CG_INDEFINITE;
    s->active = s->stop == CG_RUNNING;
    s->alpha = s->active ? s->rho / curvature : 0;
    s->step = s->alpha * unit;
    s->energy += elstar_times(s->alpha, s->rho);
}

ELSTAR_STAGE void cg_find_beta(struct cg_state *s, double threshold_squared)
{
    s->rho = s->sums[0];
    s->residual_squared = s->sums[1];
    s->stop = (s->rho + s->residual_squared) * 0 != 0    ? CG_NOT_A_NUMBER
              : s->residual_squared <= threshold_squared ? CG_CONVERGED
              : s->rho > 0                               ? CG_RUNNING
                                                         : CG_INDEFINITE_PRECONDITIONER;
    s->active = 1;
    s->gain = s->stop == CG_RUNNING;
    s->beta = s->stop != CG_RUNNING ? 1 : s->previous_rho > 0 ? s->rho / s->previous_rho : 0;
}

ELSTAR_STAGE void cg_advance_state(struct cg_state *s, int32_t stage, struct cg_settings settings)
{
    if (stage == CG_START)
        s->previous_rho = s->energy = 0;
    if (stage == CG_START || stage == CG_RESUME) {
        s->step = 0;
        cg_find_beta(s, settings.threshold_squared);
    } else if (s->stop != CG_RUNNING) {
        s->active = 0;
    } else if (stage == CG_ALPHA) {
        cg_find_alpha(s, settings.unit);
    } else {
        s->iterations++;
        s->previous_rho = s->rho;
        cg_find_beta(s, settings.threshold_squared);
    }
}

ELSTAR_STAGE void cg_advance_all(const struct cg_advance_arguments *a)
{
    struct cg_state s = *a->state;
    for (int k = 0; k < 2; k++) {
        s.sums[k] = a->continued ? s.sums[k] : 0;
        for (int32_t i = 0; i < a->part_count; i++)
            s.sums[k] += a->parts[i][k];
    }
    if (a->stage != CG_ONLY_SUM)
        cg_advance_state(&s, a->stage, a->settings);
    *a->state = s;
    if (a->report)
        *a->report = s;
}

#endif
