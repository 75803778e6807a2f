/* The vector family's arguments, and its arithmetic on one entry. */
#ifndef ELSTAR_CODELETS_VECTOR_KERNEL_H
#define ELSTAR_CODELETS_VECTOR_KERNEL_H

#include "codelets/vector/number_kernel.h"

/* Of a CUDA launch. Only reductions are held to so many blocks. */
enum { VECTOR_THREADS = 256, VECTOR_PER_THREAD = 4, VECTOR_MOST_BLOCKS = 2048 };

enum vector_operation {
    VECTOR_FILL,     /* y = alpha */
    VECTOR_SCALE,    /* y = alpha a */
    VECTOR_AXPBY,    /* y = alpha a + beta b */
    VECTOR_MULTIPLY, /* y = a b */
    VECTOR_INVERT,   /* y = 1 / a, or 0 */
    VECTOR_ROOT,     /* y = √a */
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
    struct number_ratio ratios[2]; /* that multiply these */
    int32_t operation;
};

/* With the numbers taken into alpha and beta. */
ELSTAR_STAGE struct vector_update_arguments
vector_update_resolved(const struct vector_update_arguments *given)
{
    struct vector_update_arguments u = *given;
    u.alpha = number_times_ratio(u.alpha, u.ratios[0]);
    u.beta = number_times_ratio(u.beta, u.ratios[1]);
    return u;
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
    if (operation == VECTOR_ROOT)
        return sqrt(a);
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

/* On a GPU. */
struct reduction_scratch {
    unsigned finished; /* back at 0 after every kernel */
    double of_block[2][VECTOR_MOST_BLOCKS];
};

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

/* y = x + momentum (x - previous) + step inverse_diagonal (b - q), where q is A x, or NULL for 0. y
 * may be any of the others. */
struct chebyshev_arguments {
    void *y;
    const void *x, *previous, *q, *b, *inverse_diagonal;
    int64_t count;
    double momentum, step;
    int32_t iterates; /* that are given: none, x, or previous too; the others are 0 */
};

ELSTAR_STAGE double chebyshev_updated(const struct chebyshev_arguments *a, int32_t iterates,
                                      bool has_q, int64_t i, bool single)
{
    const double scale = elstar_times(a->step, elstar_load(a->inverse_diagonal, i, single));
    const double b = elstar_load(a->b, i, single);
    const double correction = elstar_times(scale, has_q ? b - elstar_load(a->q, i, single) : b);
    if (iterates == 0)
        return correction;
    const double x = elstar_load(a->x, i, single);
    const double change = iterates == 1 ? x : x - elstar_load(a->previous, i, single);
    return x + (elstar_times(a->momentum, change) + correction);
}

#endif
