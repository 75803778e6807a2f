/* The comparison of a context with its copy, as a CUDA kernel of its own. */
#include "codelets/qfunction/context_kernel.h"

ELSTAR_CUDA_KERNEL(256) context_check(const context_arguments a)
{
    context_compare(a.context, a.words, a.fault, (int)ELSTAR_THREAD, gridDim.x * blockDim.x);
}
