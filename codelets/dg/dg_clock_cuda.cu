/* The clock's CUDA kernel. */
#include "codelets/dg/dg_clock_kernel.h"

ELSTAR_CUDA_KERNEL(32) dg_tick(const dg_tick_arguments a)
{
    if (threadIdx.x == 0)
        dg_tick_once(&a);
}
