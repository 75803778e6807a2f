/* The mirror family's arguments, and its work on one scalar. */
#ifndef ELSTAR_CODELETS_MIRROR_KERNEL_H
#define ELSTAR_CODELETS_MIRROR_KERNEL_H

#include "codelets/kernel.h"

/* buffer[i * block + k] = vector[indices[i] * block + k] */
struct mirror_gather_arguments {
    void *buffer;
    const void *vector;
    const uint32_t *indices;
    uint32_t count, block;
};

ELSTAR_STAGE void mirror_gather_one(const struct mirror_gather_arguments *a, uint32_t i, uint32_t k,
                                    bool single)
{
    elstar_store(a->buffer, (int64_t)i * a->block + k,
                 elstar_load(a->vector, (int64_t)a->indices[i] * a->block + k, single), single);
}

enum { MIRROR_SOURCES_PER_STEP = 32 };

/* A scatter is stored by its targets, so that nothing races and the order of each sum is fixed:
 *
 *     vector[targets[row] * block + k] (+)= alpha * sources[slots[j]][positions[j] * block + k]
 *
 * for j from starts[row] to starts[row + 1]. Without targets a row is its own target, without
 * starts it has the one j = row, and without slots there is one source. A start may carry
 * ELSTAR_ENTRY_CONSTRAINED: its row adds nothing if `skipped` has that flag too. */
struct mirror_scatter_arguments {
    void *vector;
    const uint32_t *targets, *starts, *positions, *slots;
    const void *sources[MIRROR_SOURCES_PER_STEP];
    double alpha;
    uint32_t rows, block, first_slot, skipped;
    int32_t add;
};

ELSTAR_STAGE void mirror_scatter_one(const struct mirror_scatter_arguments *a, uint32_t row,
                                     uint32_t k, bool single)
{
    const int64_t target = (int64_t)(a->targets ? a->targets[row] : row) * a->block + k;
    const uint32_t start = a->starts ? a->starts[row] : row;
    const uint32_t next = (a->starts ? a->starts[row + 1] : row + 1) & ~ELSTAR_ENTRY_CONSTRAINED;
    const uint32_t end = start & a->skipped ? 0 : next;
    double sum = a->add ? elstar_load(a->vector, target, single) : 0;
    for (uint32_t j = start & ~ELSTAR_ENTRY_CONSTRAINED; j < end; j++) {
        const uint32_t slot = a->slots ? a->slots[j] - a->first_slot : 0;
        if (slot >= MIRROR_SOURCES_PER_STEP)
            continue;
        const int64_t position = (int64_t)a->positions[j] * a->block + k;
        sum += elstar_times(a->alpha, elstar_load(a->sources[slot], position, single));
        if (single) /* as if a command ended here, which it may for another copy of this node */
            sum = (double)(float)sum;
    }
    elstar_store(a->vector, target, sum, single);
}

#endif
