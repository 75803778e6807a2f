/* The mirror family's CUDA kernels: one thread for each scalar that is written. */
#include "codelets/mirror/mirror_kernel.h"

ELSTAR_CUDA_KERNEL(256) mirror_gather(const elstar_merged<mirror_gather_arguments> all)
{
    const auto &a = all.of[blockIdx.y];
    const uint32_t item = (uint32_t)ELSTAR_THREAD;
    if (item / a.block < a.count)
        mirror_gather_one(&a, item / a.block, item % a.block, ELSTAR_IS_SINGLE);
}

ELSTAR_CUDA_KERNEL(256) mirror_scatter(const elstar_merged<mirror_scatter_arguments> all)
{
    const auto &a = all.of[blockIdx.y];
    const uint32_t item = (uint32_t)ELSTAR_THREAD;
    if (item / a.block < a.rows)
        mirror_scatter_one(&a, item / a.block, item % a.block, ELSTAR_IS_SINGLE);
}
