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

/* One scalar for each row, as between two layouts. Nearly every load misses the cache, and only a
 * short loop keeps many of them in flight. */
ELSTAR_STAGE void mirror_permute(const struct mirror_scatter_arguments *a, bool single)
{
    for (uint32_t row = 0; row < a->rows; row++) {
        const uint32_t slot = a->slots ? a->slots[row] - a->first_slot : 0;
        const double value =
            slot < MIRROR_SOURCES_PER_STEP
                ? elstar_times(a->alpha, elstar_load(a->sources[slot], a->positions[row], single))
                : 0;
        elstar_store(a->vector, row, 0 + value, single); /* a sum has no negative zero */
    }
}

ELSTAR_STAGE void mirror_scatter(const struct mirror_scatter_arguments *arguments, bool single)
{
    const struct mirror_scatter_arguments a = *arguments;
    if (!a.targets && !a.starts && !a.add && a.block == 1) {
        mirror_permute(&a, single);
        return;
    }
    for (uint32_t row = 0; row < a.rows; row++)
        for (uint32_t k = 0; k < a.block; k++)
            mirror_scatter_one(&a, row, k, single);
}
DEFINE_CPU_KERNEL(mirror_scatter);
