/* The sparse family's CUDA kernel. A few neighbouring threads share a row's entries, and add their
 * parts in a fixed order. */
#include "codelets/sparse/sparse_kernel.h"

ELSTAR_CUDA_KERNEL(256) sparse_product(const sparse_product_arguments a)
{
    const uint32_t scalar_row = (uint32_t)(ELSTAR_THREAD >> (__ffs(a.sharers) - 1));
    const uint32_t sharer = threadIdx.x & (a.sharers - 1);
    const uint32_t row = scalar_row / a.height, i = scalar_row % a.height;
    const bool exists = row < a.row_count;
    double sum = 0;
    if (exists)
        for (uint32_t entry = a.starts[row] + sharer; entry < a.starts[row + 1]; entry += a.sharers)
            sum += sparse_block_row(&a, entry, i, a.height, a.width);
    for (int distance = a.sharers / 2; distance > 0; distance /= 2)
        sum += __shfl_down_sync(~0U, sum, distance);
    if (exists && sharer == 0)
        sparse_store(&a, row, i, sum);
}
