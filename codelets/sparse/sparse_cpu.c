/* The sparse family's CPU kernel. */
#include "codelets/sparse/sparse.h"

/* Two sums halve the chain of additions. */
ELSTAR_STAGE void multiply_rows(const struct sparse_product_arguments a, int32_t height,
                                int32_t width)
{
    for (int32_t row = 0; row < a.row_count; row++)
        for (int32_t i = 0; i < height; i++) {
            double even = 0, odd = 0;
            uint32_t entry = a.starts[row];
            for (; entry + 1 < a.starts[row + 1]; entry += 2) {
                even += sparse_block_row(&a, entry, i, height, width);
                odd += sparse_block_row(&a, entry + 1, i, height, width);
            }
            if (entry < a.starts[row + 1])
                even += sparse_block_row(&a, entry, i, height, width);
            sparse_store(&a, row, i, even + odd);
        }
}

static void sparse_product(const void *arguments)
{
    const struct sparse_product_arguments *a = arguments;
    if (a->height == 1 && a->width == 1)
        multiply_rows(*a, 1, 1);
    else if (a->width == 3)
        multiply_rows(*a, a->height, 3);
    else if (a->width == 6)
        multiply_rows(*a, a->height, 6);
    else
        multiply_rows(*a, a->height, a->width);
}

const cpu_kernel sparse_product_cpu[2] = {sparse_product, sparse_product};
