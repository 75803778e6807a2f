/* The loops of the vector family's CUDA kernels. A thread loads several entries before it stores
 * any. The kernels are in three files, so that a first run compiles them side by side. */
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
