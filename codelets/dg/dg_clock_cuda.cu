/* The clock's CUDA kernels. */
#include "codelets/dg/dg_clock_kernel.h"

ELSTAR_CUDA_KERNEL(32) dg_report(const elstar_merged<dg_report_arguments> all)
{
    const dg_report_arguments a = all.of[blockIdx.y];
    if (threadIdx.x == 0)
        dg_report_once(&a);
}

ELSTAR_CUDA_KERNEL(32) dg_tick(const dg_tick_arguments a)
{
    if (threadIdx.x == 0)
        dg_tick_once(&a);
}
