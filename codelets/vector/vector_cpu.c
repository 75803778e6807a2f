/* The vector family's CPU kernels. */
#include "codelets/vector/vector.h"

#include <string.h>

ELSTAR_STAGE void update_all(const struct vector_update_arguments *arguments, int32_t operation,
                             bool single)
{
    const struct vector_update_arguments u = *arguments;
#pragma omp simd
    for (int64_t i = 0; i < u.count; i++)
        elstar_store(u.y, i, vector_updated(&u, operation, i, single), single);
}

ELSTAR_STAGE void vector_update(const struct vector_update_arguments *given, bool single)
{
    const struct vector_update_arguments resolved = vector_update_resolved(given), *u = &resolved;
    /* The C library can write zeros without first reading each cache line. */
    if (u->operation == VECTOR_FILL && u->alpha == 0 && !signbit(u->alpha))
        memset(u->y, 0, (size_t)u->count * (single ? sizeof(float) : sizeof(double)));
    else if (u->operation == VECTOR_FILL)
        update_all(u, VECTOR_FILL, single);
    else if (u->operation == VECTOR_SCALE)
        update_all(u, VECTOR_SCALE, single);
    else if (u->operation == VECTOR_AXPBY)
        update_all(u, VECTOR_AXPBY, single);
    else if (u->operation == VECTOR_MULTIPLY)
        update_all(u, VECTOR_MULTIPLY, single);
    else
        update_all(u, u->operation, single);
}
DEFINE_CPU_KERNEL(vector_update);

ELSTAR_STAGE void vector_cast(const struct vector_cast_arguments *arguments, bool single)
{
    const struct vector_cast_arguments c = *arguments;
#pragma omp simd
    for (int64_t i = 0; i < c.count; i++)
        elstar_store(c.y, i, elstar_load(c.x, i, !single), single);
}
DEFINE_CPU_KERNEL(vector_cast);

ELSTAR_STAGE void iterate_each(const struct chebyshev_arguments a, int32_t iterates, bool has_q,
                               bool single)
{
#pragma omp simd
    for (int64_t i = 0; i < a.count; i++)
        elstar_store(a.y, i, chebyshev_updated(&a, iterates, has_q, i, single), single);
}

ELSTAR_STAGE void iterate_all(const struct chebyshev_arguments a, int32_t iterates, bool single)
{
    if (a.q)
        iterate_each(a, iterates, true, single);
    else
        iterate_each(a, iterates, false, single);
}

ELSTAR_STAGE void chebyshev_step(const struct chebyshev_arguments *a, bool single)
{
    if (a->iterates == 0)
        iterate_all(*a, 0, single);
    else if (a->iterates == 1)
        iterate_all(*a, 1, single);
    else
        iterate_all(*a, 2, single);
}
DEFINE_CPU_KERNEL(chebyshev_step);

/* Sums run in this many independent chains, in an order that does not depend on the compiler. */
enum { CHAINS = 16 };

static double add_chains(const double *chains)
{
    double total = 0;
    for (int k = 0; k < CHAINS; k++)
        total += chains[k];
    return total;
}

ELSTAR_STAGE double sum_all(const struct vector_reduce_arguments *r, int32_t reduction, bool single)
{
    double chains[CHAINS] = {0};
    int64_t i = 0;
    for (; i + CHAINS <= r->count; i += CHAINS) {
        ELSTAR_UNROLL
        for (int k = 0; k < CHAINS; k++)
            chains[k] += vector_term(r, reduction, i + k, single);
    }
    double rest = 0;
    for (; i < r->count; i++)
        rest += vector_term(r, reduction, i, single);
    return add_chains(chains) + rest;
}

ELSTAR_STAGE void vector_reduce(const struct vector_reduce_arguments *r, bool single)
{
    double result = 0;
    if (r->reduction == VECTOR_DOT)
        result = sum_all(r, VECTOR_DOT, single);
    else if (r->reduction == VECTOR_SUM)
        result = sum_all(r, VECTOR_SUM, single);
    else if (r->reduction == VECTOR_SUM_OF_MAGNITUDES)
        result = sum_all(r, VECTOR_SUM_OF_MAGNITUDES, single);
    else if (r->reduction == VECTOR_SUM_OF_SQUARES)
        result = sum_all(r, VECTOR_SUM_OF_SQUARES, single);
    else if (!vector_takes_largest(r->reduction))
        result = sum_all(r, r->reduction, single);
    else
        for (int64_t i = 0; i < r->count; i++)
            result = vector_larger(result, vector_term(r, r->reduction, i, single));
    *r->result = result;
}
DEFINE_CPU_KERNEL(vector_reduce);

/* In pieces that stay in the first-level cache from the update to the sums. */
ELSTAR_STAGE void cg_residual(const struct cg_arguments *arguments, bool single)
{
    enum { PIECE = 512 };
    const struct cg_arguments a = *arguments;
    const double alpha = a.first ? 0 : a.state->alpha;
    a.sums[0] = a.sums[1] = 0;
    if (!a.first && !a.state->active)
        return;
    for (int64_t start = 0; start < a.count; start += PIECE) {
        const int64_t count = MIN(PIECE, a.count - start);
        double r[PIECE], z[PIECE];
#pragma omp simd
        for (int64_t i = 0; i < count; i++) {
            r[i] =
                elstar_load(a.r, start + i, single) - alpha * elstar_load(a.q, start + i, single);
            elstar_store(a.r, start + i, r[i], single);
        }
        struct vector_reduce_arguments dot = {.a = r, .b = r, .count = MIN(count, a.owned - start)};
        const double squares = sum_all(&dot, VECTOR_DOT, false);
        a.sums[1] += squares;
        if (!a.inverse_diagonal) {
            a.sums[0] += squares;
            continue;
        }
#pragma omp simd
        for (int64_t i = 0; i < count; i++)
            z[i] = cg_preconditioned(a.inverse_diagonal, start + i, r[i], single);
        dot.b = z;
        a.sums[0] += sum_all(&dot, VECTOR_DOT, false);
    }
}
DEFINE_CPU_KERNEL(cg_residual);

ELSTAR_STAGE void direct_all(const struct cg_arguments a, const void *inverse_diagonal, bool single)
{
    const double step = a.state->step, gain = a.state->gain, beta = a.state->beta;
#pragma omp simd
    for (int64_t i = 0; i < a.count; i++) {
        const double p = elstar_load(a.p, i, single);
        const double z =
            cg_preconditioned(inverse_diagonal, i, elstar_load(a.r, i, single), single);
        elstar_store(a.x, i, elstar_load(a.x, i, single) + step * p, single);
        elstar_store(a.p, i, gain * z + beta * p, single);
    }
}

ELSTAR_STAGE void cg_direction(const struct cg_arguments *a, bool single)
{
    if (a->state->active && a->inverse_diagonal)
        direct_all(*a, a->inverse_diagonal, single);
    else if (a->state->active)
        direct_all(*a, NULL, single);
}
DEFINE_CPU_KERNEL(cg_direction);

ELSTAR_STAGE void cg_advance(const struct cg_advance_arguments *a, bool single)
{
    (void)single;
    cg_advance_all(a);
}
DEFINE_CPU_KERNEL(cg_advance);

static void join_words(const void *arguments)
{
    const struct number_join_arguments *a = arguments;
    for (int32_t word = 0; word < a->words; word++)
        number_join_word(a, word);
}

static void compute_number(const void *arguments)
{
    number_compute_one(arguments);
}

const cpu_kernel number_join_cpu[2] = {join_words, join_words};
const cpu_kernel number_compute_cpu[2] = {compute_number, compute_number};
