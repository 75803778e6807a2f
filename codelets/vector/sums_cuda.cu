/* The vector family's CUDA kernels for sums and single numbers. */
#include "codelets/vector/vector_cuda_loops.cuh"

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
