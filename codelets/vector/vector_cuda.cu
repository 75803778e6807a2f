/* The vector family's CUDA kernels that work entry by entry. */
#include "codelets/vector/vector_cuda_loops.cuh"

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
    case VECTOR_ROOT:
        return update_all<VECTOR_ROOT>(u);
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

template <int Iterates, bool HasQ>
ELSTAR_STAGE void iterate_all(const chebyshev_arguments &a)
{
    double values[PER_THREAD];
    for_entries(
        a.count,
        [&](int64_t i, int k) { values[k] = chebyshev_updated(&a, Iterates, HasQ, i, SINGLE); },
        [&](int64_t i, int k) { elstar_store(a.y, i, values[k], SINGLE); });
}

ELSTAR_CUDA_KERNEL(THREADS) chebyshev_step(const elstar_merged<chebyshev_arguments> all)
{
    const auto &a = all.of[blockIdx.y];
    switch (a.iterates) {
    case 0:
        return a.q ? iterate_all<0, true>(a) : iterate_all<0, false>(a);
    case 1:
        return a.q ? iterate_all<1, true>(a) : iterate_all<1, false>(a);
    default:
        return a.q ? iterate_all<2, true>(a) : iterate_all<2, false>(a);
    }
}
