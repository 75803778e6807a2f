/* The vector family's CUDA kernels. A thread loads several entries before it stores any. */
#include "codelets/vector/cg_kernel.h"

constexpr int THREADS = VECTOR_THREADS, PER_THREAD = VECTOR_PER_THREAD;
constexpr bool SINGLE = ELSTAR_IS_SINGLE;

/* Calls load(i, k) for each of a thread's entries, and then finish(i, k). */
template <class Load, class Finish>
ELSTAR_STAGE void for_entries(int64_t count, Load load, Finish finish)
{
    constexpr int64_t PER_BLOCK = THREADS * PER_THREAD;
#pragma unroll 1 /* or it takes twice as long to compile */
    for (int64_t first = blockIdx.x * PER_BLOCK + threadIdx.x; first < count;
         first += gridDim.x * PER_BLOCK) {
        ELSTAR_UNROLL
        for (int k = 0; k < PER_THREAD; k++)
            load(min(first + k * THREADS, count - 1), k);
        ELSTAR_UNROLL
        for (int k = 0; k < PER_THREAD; k++)
            if (first + k * THREADS < count)
                finish(first + k * THREADS, k);
    }
}

template <int Operation>
ELSTAR_STAGE void update_all(const vector_update_arguments &u)
{
    double values[PER_THREAD];
    for_entries(
        u.count, [&](int64_t i, int k) { values[k] = vector_updated(&u, Operation, i, SINGLE); },
        [&](int64_t i, int k) { elstar_store(u.y, i, values[k], SINGLE); });
}

ELSTAR_CUDA_KERNEL(THREADS) vector_update(const elstar_merged<vector_update_arguments> all)
{
    const vector_update_arguments u = vector_update_resolved(&all.of[blockIdx.y]);
    switch (u.operation) {
    case VECTOR_FILL:
        return update_all<VECTOR_FILL>(u);
    case VECTOR_SCALE:
        return update_all<VECTOR_SCALE>(u);
    case VECTOR_AXPBY:
        return update_all<VECTOR_AXPBY>(u);
    case VECTOR_MULTIPLY:
        return update_all<VECTOR_MULTIPLY>(u);
    case VECTOR_INVERT:
        return update_all<VECTOR_INVERT>(u);
    case VECTOR_NOISE:
        return update_all<VECTOR_NOISE>(u);
    case VECTOR_ROW_SIZES:
        return update_all<VECTOR_ROW_SIZES>(u);
    default:
        return update_all<VECTOR_IDENTITY_ROWS>(u);
    }
}

ELSTAR_CUDA_KERNEL(THREADS) vector_cast(const elstar_merged<vector_cast_arguments> all)
{
    const auto &c = all.of[blockIdx.y];
    double values[PER_THREAD];
    for_entries(
        c.count, [&](int64_t i, int k) { values[k] = elstar_load(c.x, i, !SINGLE); },
        [&](int64_t i, int k) { elstar_store(c.y, i, values[k], SINGLE); });
}

template <int Iterates>
ELSTAR_STAGE void iterate_all(const chebyshev_arguments &a)
{
    double values[PER_THREAD];
    for_entries(
        a.count, [&](int64_t i, int k) { values[k] = chebyshev_updated(&a, Iterates, i, SINGLE); },
        [&](int64_t i, int k) { elstar_store(a.y, i, values[k], SINGLE); });
}

ELSTAR_CUDA_KERNEL(THREADS) chebyshev_step(const elstar_merged<chebyshev_arguments> all)
{
    const auto &a = all.of[blockIdx.y];
    switch (a.iterates) {
    case 0:
        return iterate_all<0>(a);
    case 1:
        return iterate_all<1>(a);
    default:
        return iterate_all<2>(a);
    }
}

template <bool Largest>
ELSTAR_STAGE double join(double a, double b)
{
    return Largest ? vector_larger(a, b) : a + b;
}

/* Thread 0 gets the block's results. */
template <bool Largest, int N>
ELSTAR_STAGE void reduce_block(double (&values)[N])
{
    __shared__ double of_warp[N][THREADS / 32];
    for (int n = 0; n < N; n++) {
        for (int distance = 16; distance > 0; distance /= 2)
            values[n] = join<Largest>(values[n], __shfl_down_sync(~0U, values[n], distance));
        if (threadIdx.x % 32 == 0)
            of_warp[n][threadIdx.x / 32] = values[n];
    }
    __syncthreads();
    for (int n = 0; n < N && threadIdx.x == 0; n++)
        for (int warp = 1; warp < THREADS / 32; warp++)
            values[n] = join<Largest>(values[n], of_warp[n][warp]);
}

/* Whichever block ends last joins all blocks' results, in a fixed order. */
template <bool Largest, int N>
ELSTAR_STAGE void reduce_grid(double (&values)[N], void *memory, double *results)
{
    reduction_scratch *scratch = (reduction_scratch *)memory + blockIdx.y;
    bool last = false;
    reduce_block<Largest>(values);
    if (threadIdx.x == 0) {
        for (int n = 0; n < N; n++)
            scratch->of_block[n][blockIdx.x] = values[n];
        __threadfence();
        last = atomicInc(&scratch->finished, gridDim.x - 1) == gridDim.x - 1;
        __threadfence();
    }
    if (!__syncthreads_or(last))
        return;
    for (int n = 0; n < N; n++) {
        values[n] = 0;
        for (unsigned block = threadIdx.x; block < gridDim.x; block += THREADS)
            values[n] = join<Largest>(values[n], __ldcg(&scratch->of_block[n][block]));
    }
    reduce_block<Largest>(values);
    for (int n = 0; n < N && threadIdx.x == 0; n++)
        results[n] = values[n];
}

template <int Reduction>
ELSTAR_STAGE void reduce_all(const vector_reduce_arguments &r)
{
    constexpr bool LARGEST = Reduction >= VECTOR_LARGEST_MAGNITUDE;
    double total[1] = {0}, terms[PER_THREAD];
    for_entries(
        r.count, [&](int64_t i, int k) { terms[k] = vector_term(&r, Reduction, i, SINGLE); },
        [&](int64_t, int k) { total[0] = join<LARGEST>(total[0], terms[k]); });
    reduce_grid<LARGEST>(total, r.scratch, r.result);
}

ELSTAR_CUDA_KERNEL(THREADS) vector_reduce(const elstar_merged<vector_reduce_arguments> all)
{
    const auto &r = all.of[blockIdx.y];
    switch (r.reduction) {
    case VECTOR_DOT:
        return reduce_all<VECTOR_DOT>(r);
    case VECTOR_SUM:
        return reduce_all<VECTOR_SUM>(r);
    case VECTOR_SUM_OF_MAGNITUDES:
        return reduce_all<VECTOR_SUM_OF_MAGNITUDES>(r);
    case VECTOR_SUM_OF_SQUARES:
        return reduce_all<VECTOR_SUM_OF_SQUARES>(r);
    case VECTOR_LARGEST_MAGNITUDE:
        return reduce_all<VECTOR_LARGEST_MAGNITUDE>(r);
    case VECTOR_SUM_OF_INVERSES:
        return reduce_all<VECTOR_SUM_OF_INVERSES>(r);
    case VECTOR_POSITIVE_COUNT:
        return reduce_all<VECTOR_POSITIVE_COUNT>(r);
    default:
        return reduce_all<VECTOR_LARGEST_ENTRY>(r);
    }
}

ELSTAR_CUDA_KERNEL(THREADS) cg_residual(const elstar_merged<cg_arguments> all)
{
    const auto &a = all.of[blockIdx.y];
    const double alpha = a.first ? 0 : a.state->alpha;
    double sums[2] = {0, 0}, r[PER_THREAD], z[PER_THREAD];
    for_entries(
        a.first || a.state->active ? a.count : 0,
        [&](int64_t i, int k) {
            r[k] = elstar_load(a.r, i, SINGLE) - elstar_times(alpha, elstar_load(a.q, i, SINGLE));
            z[k] = cg_preconditioned(a.inverse_diagonal, i, r[k], SINGLE);
        },
        [&](int64_t i, int k) {
            elstar_store(a.r, i, r[k], SINGLE);
            sums[0] += i < a.owned ? r[k] * z[k] : 0;
            sums[1] += i < a.owned ? r[k] * r[k] : 0;
        });
    reduce_grid<false>(sums, a.scratch, a.sums);
}

ELSTAR_CUDA_KERNEL(THREADS) cg_direction(const elstar_merged<cg_arguments> all)
{
    const auto &a = all.of[blockIdx.y];
    const double step = a.state->step, gain = a.state->gain, beta = a.state->beta;
    double x[PER_THREAD], p[PER_THREAD];
    for_entries(
        a.state->active ? a.count : 0,
        [&](int64_t i, int k) {
            const double old = elstar_load(a.p, i, SINGLE);
            x[k] = elstar_load(a.x, i, SINGLE) + elstar_times(step, old);
            const double z =
                cg_preconditioned(a.inverse_diagonal, i, elstar_load(a.r, i, SINGLE), SINGLE);
            p[k] = elstar_times(gain, z) + elstar_times(beta, old);
        },
        [&](int64_t i, int k) {
            elstar_store(a.x, i, x[k], SINGLE);
            elstar_store(a.p, i, p[k], SINGLE);
        });
}

ELSTAR_CUDA_KERNEL(32) cg_advance(const cg_advance_arguments a)
{
    if (threadIdx.x == 0)
        cg_advance_all(&a);
}

ELSTAR_CUDA_KERNEL(PART_WORDS) number_join(const number_join_arguments a)
{
    if (threadIdx.x < a.words)
        number_join_word(&a, threadIdx.x);
}

ELSTAR_CUDA_KERNEL(32) number_compute(const number_compute_arguments a)
{
    if (threadIdx.x == 0)
        number_compute_one(&a);
}
