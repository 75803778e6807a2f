/* The comparison of a context with its copy. */
#ifndef ELSTAR_CODELETS_CONTEXT_KERNEL_H
#define ELSTAR_CODELETS_CONTEXT_KERNEL_H

#include "codelets/kernel.h"

struct context_arguments {
    const void *context; /* `words` of 8 bytes, and then their copy */
    int32_t *fault;
    int32_t words;
};

#ifdef __CUDACC_RTC__
/* For `threads` threads together, after a barrier that follows their calls. */
ELSTAR_STAGE void context_compare(const void *context, int32_t words, int32_t *fault, int thread,
                                  int threads)
{
    const uint64_t *given = (const uint64_t *)context;
#pragma unroll 1
    for (int32_t i = thread; i < words; i += threads)
        if (given[i] != given[words + i])
            fault[1] = 1;
}
#endif

#endif
