/* How many elements and blocks of a fused CUDA kernel fit on a card. */
#include "codelets/fused/fused_shape.h"
#include "exec/runtime.h"

enum { MOST_REGISTERS = 255 };

elstar_status fused_check_fit(int64_t element_bytes, const struct cuda_card *card)
{
    if (element_bytes > card->shared_bytes_per_block)
        return FAIL(ELSTAR_ERROR_COMPILE,
                    "an element needs %d KiB of shared memory, and a block of the %s has %d KiB",
                    (int)(element_bytes >> 10), card->name, card->shared_bytes_per_block >> 10);
    return ELSTAR_OK;
}

int64_t fused_most_elements(int64_t element_bytes, const struct cuda_card *card)
{
    return MIN(card->shared_bytes_per_multiprocessor / FEWEST_RESIDENT_BLOCKS,
               card->shared_bytes_per_block / 2) /
           MAX(1, element_bytes);
}

/* The compiler is held to the registers that leave room for this many blocks. */
void fused_choose_occupancy(const struct plan *plan, const struct cuda_card *card,
                            int spare_registers, int scalars, struct fused_shape *shape)
{
    enum { MOST_RESIDENT_BLOCKS = 16 };
    const int words = (int)scalar_bytes(plan->precision) / 4;
    const int registers = MIN(MOST_REGISTERS, spare_registers + words * scalars);
    const int threads =
        MIN(REGISTERS_PER_MULTIPROCESSOR / registers, card->threads_per_multiprocessor);
    const int blocks =
        MIN(threads / shape->threads,
            card->shared_bytes_per_multiprocessor / (shape->shared_bytes + BLOCK_RESERVED_BYTES));
    shape->resident_blocks = MAX(1, MIN(blocks, MOST_RESIDENT_BLOCKS));
    shape->ahead = card->multiprocessors * shape->resident_blocks * shape->elements;
}
