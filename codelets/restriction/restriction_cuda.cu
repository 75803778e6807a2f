/* The restriction family's CUDA kernels: one thread for each entry of a table. */
#include "codelets/restriction/restriction_kernel.h"

ELSTAR_CUDA_KERNEL(256) restriction_gather(const restriction_gather_arguments a)
{
    const uint32_t item = (uint32_t)ELSTAR_THREAD, per_group = a.lanes * a.entries;
    if (ELSTAR_THREAD < (int64_t)a.count * a.entries)
        restriction_gather_one(&a, item / per_group * a.lanes, item % per_group, ELSTAR_IS_SINGLE);
}

ELSTAR_CUDA_KERNEL(256) restriction_orient(const restriction_gather_arguments a)
{
    const uint32_t item = (uint32_t)ELSTAR_THREAD, per_group = a.lanes * a.entries;
    if (ELSTAR_THREAD < (int64_t)a.count * a.entries)
        restriction_orient_one(&a, item / per_group * a.lanes, item % per_group, ELSTAR_IS_SINGLE);
}

ELSTAR_CUDA_KERNEL(256) restriction_turn(const restriction_turn_arguments a)
{
    if (ELSTAR_THREAD < (int64_t)a.count * a.nodes)
        restriction_turn_one(&a, ELSTAR_THREAD, ELSTAR_IS_SINGLE);
}

/* It works in place, so one thread takes all nodes of a component. */
ELSTAR_CUDA_KERNEL(256) restriction_mix(const restriction_turn_arguments a)
{
    if (ELSTAR_THREAD < (int64_t)a.count * a.components)
        restriction_mix_one(&a, ELSTAR_THREAD, ELSTAR_IS_SINGLE);
}

ELSTAR_CUDA_KERNEL(256) restriction_rows(const elstar_merged<restriction_rows_arguments> all)
{
    const auto &a = all.of[blockIdx.y];
    if (ELSTAR_THREAD < a.count)
        restriction_rows_one(&a, (int32_t)ELSTAR_THREAD, ELSTAR_IS_SINGLE);
}
