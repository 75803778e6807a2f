/* Reads a state at points on a GPU. A block of one warp finds one value. */
#include "codelets/dg/dg_probe_kernel.h"

ELSTAR_CUDA_KERNEL(32) dg_read_probes(const dg_probe_arguments a)
{
    double sum = dg_probe_sum(&a, blockIdx.x, threadIdx.x, 32, ELSTAR_IS_SINGLE);
    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_xor_sync(~0U, sum, distance);
    if (threadIdx.x == 0)
        a.values[blockIdx.x] = sum;
}
