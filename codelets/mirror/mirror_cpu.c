/* The mirror family's CPU kernels. */
#include "codelets/mirror/mirror.h"

ELSTAR_STAGE void mirror_gather(const struct mirror_gather_arguments *arguments, bool single)
{
    const struct mirror_gather_arguments a = *arguments;
    for (uint32_t i = 0; i < a.count; i++)
        for (uint32_t k = 0; k < a.block; k++)
            mirror_gather_one(&a, i, k, single);
}
DEFINE_CPU_KERNEL(mirror_gather);

ELSTAR_STAGE void mirror_scatter(const struct mirror_scatter_arguments *arguments, bool single)
{
    const struct mirror_scatter_arguments a = *arguments;
    for (uint32_t row = 0; row < a.rows; row++)
        for (uint32_t k = 0; k < a.block; k++)
            mirror_scatter_one(&a, row, k, single);
}
DEFINE_CPU_KERNEL(mirror_scatter);
