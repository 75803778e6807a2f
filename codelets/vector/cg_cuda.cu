/* The vector family's CUDA kernels for conjugate gradients. */
#include "codelets/vector/vector_cuda_loops.cuh"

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
