/* The CUDA kernels of the split-form terms on stored fluxes: one thread for each node. Each flux is
 * read once, so threads share nothing, need no barrier, and serve every degree alike. */
#include "codelets/split_form/stored_kernel.h"

ELSTAR_STAGE void stored_thread(const stored_arguments *a, stored_term term)
{
    if (ELSTAR_THREAD >= (int64_t)a->shape.count * a->shape.nodes)
        return;
    const cell_node node = cell_node_of_item(a->shape, (uint32_t)ELSTAR_THREAD);
    for (int32_t v = 0; v < a->variables; v++)
        stored_term_run(a, term, &node, v, 1, ELSTAR_IS_SINGLE);
}

ELSTAR_CUDA_KERNEL(256) stored_divergence(const stored_arguments a)
{
    stored_thread(&a, STORED_DIVERGENCE);
}

ELSTAR_CUDA_KERNEL(256) stored_mapped_divergence(const stored_arguments a)
{
    stored_thread(&a, STORED_MAPPED_DIVERGENCE);
}

ELSTAR_CUDA_KERNEL(256) stored_surface(const stored_arguments a)
{
    stored_thread(&a, STORED_SURFACE);
}
