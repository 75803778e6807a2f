/* The CPU kernels of the split-form terms on stored fluxes. */
#include "codelets/split_form/stored.h"

ELSTAR_STAGE void sweep(const struct stored_arguments *arguments, enum stored_term term,
                        bool single)
{
    const struct stored_arguments a = *arguments;
    for (int32_t start = 0; start < a.shape.count; start += a.shape.lanes)
        for (int32_t v = 0; v < a.variables; v++)
            for (int32_t index = 0; index < a.shape.nodes; index++)
                for (struct cell_node node = cell_node_at(a.shape, start, index);
                     node.lane < node.width; node.lane += STORED_LONGEST_RUN)
                    stored_term_run(&a, term, &node, v,
                                    MIN(node.width - node.lane, STORED_LONGEST_RUN), single);
}

ELSTAR_STAGE void stored_divergence(const struct stored_arguments *arguments, bool single)
{
    sweep(arguments, STORED_DIVERGENCE, single);
}
DEFINE_CPU_KERNEL(stored_divergence);

ELSTAR_STAGE void stored_mapped_divergence(const struct stored_arguments *arguments, bool single)
{
    sweep(arguments, STORED_MAPPED_DIVERGENCE, single);
}
DEFINE_CPU_KERNEL(stored_mapped_divergence);

ELSTAR_STAGE void stored_surface(const struct stored_arguments *arguments, bool single)
{
    sweep(arguments, STORED_SURFACE, single);
}
DEFINE_CPU_KERNEL(stored_surface);
