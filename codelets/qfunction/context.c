/* A qfunction's context, and the command that notices a write to it. */
#include "codelets/qfunction/context.h"

#include <string.h>

#include "codelets/qfunction/context_kernel.h"

#define FILE_NAME "codelets/qfunction/context_cuda.cu"

/* Every block of a fused kernel reads what it compares. */
enum { WORD_BYTES = 8, MOST_WORDS_IN_KERNEL = 256 };

elstar_status context_upload(struct buffer *context, int host_node, const void *values,
                             size_t bytes)
{
    const int64_t words = divide_up((int64_t)bytes, WORD_BYTES);
    SCOPED uint64_t *both = NULL;
    TRY(ALLOCATE(both, 2 * words));
    memcpy(both, values, bytes);
    memcpy(both + words, values, bytes);
    return buffer_upload(context, host_node, both, 2 * words, WORD_BYTES);
}

static int32_t words_of(const struct buffer *context)
{
    return context ? (int32_t)(context->bytes / WORD_BYTES / 2) : 0;
}

int32_t context_words_in_kernel(const struct buffer *context)
{
    return words_of(context) <= MOST_WORDS_IN_KERNEL ? words_of(context) : 0;
}

static void compare(const void *arguments)
{
    const struct context_arguments *a = arguments;
    const uint64_t *given = a->context;
    if (memcmp(given, given + a->words, (size_t)a->words * WORD_BYTES) != 0)
        __atomic_store_n(&a->fault[1], 1, __ATOMIC_RELAXED);
}

static const cpu_kernel context_check_cpu[2] = {compare, compare};

void context_add_check(struct commands *commands, const struct buffer *context, int32_t *fault,
                       bool after_fused_kernel)
{
    const elstar_runtime *runtime = commands->submission->runtime;
    const bool only_on_gpus =
        !(runtime_reach(runtime, commands->site.home) & runtime->machine.cpus);
    struct context_arguments a = {.words = words_of(context)};
    if (a.words == 0 || (after_fused_kernel && only_on_gpus && a.words <= MOST_WORDS_IN_KERNEL))
        return;
    a.fault = fault;
    builtin_add(commands, BUILTIN(context_check), ELSTAR_DOUBLE, a.words,
                (struct cost){.bytes = (double)context->bytes}, &a, sizeof a);
    commands_bind(commands, PLACE(a, context), context, 0, ACCESS_READ);
}
