/* A qfunction's context. All points share it, so a write to it would spoil the results in a way
 * that depends on the order of the points. Hence its buffer holds it twice, and the two are
 * compared after each kernel that has called the function. */
#ifndef ELSTAR_CODELETS_CONTEXT_H
#define ELSTAR_CODELETS_CONTEXT_H

#include "codelets/builtin.h"

elstar_status context_upload(struct buffer *context, int host_node, const void *values,
                             size_t bytes);

/* A fused CUDA kernel compares a small context itself, which saves a launch. This is the `words`
 * that it is to give context_compare(), and 0 for a large context or none. */
int32_t context_words_in_kernel(const struct buffer *context);

/* Adds the comparison as a command, unless the task's kernel has made it. `fault` is from
 * outcome_watch(). */
void context_add_check(struct commands *commands, const struct buffer *context, int32_t *fault,
                       bool after_fused_kernel);

#endif
