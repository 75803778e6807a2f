/* Kernels that are not generated: compiled in for the CPU, and from embedded source for a GPU. */
#ifndef ELSTAR_CODELETS_BUILTIN_H
#define ELSTAR_CODELETS_BUILTIN_H

#include <stdio.h>

#include "codelets/kernel.h"
#include "exec/commands.h"

/* Every file that a kernel may include, by its path in the project. */
extern const struct kernel_file {
    const char *name, *text;
} kernel_sources[];

/* Collects what `write` prints, with the kernel files that it includes put in place. */
elstar_status kernel_text(elstar_status (*write)(FILE *stream, void *data), void *data,
                          char **source);

typedef void (*cpu_kernel)(const void *arguments);

/* From an ELSTAR_STAGE function name(arguments, single), defines name_cpu[precision]. */
#define DEFINE_CPU_KERNEL(name)                                                                    \
    static void name##_double(const void *arguments)                                               \
    {                                                                                              \
        name(arguments, false);                                                                    \
    }                                                                                              \
    static void name##_single(const void *arguments)                                               \
    {                                                                                              \
        name(arguments, true);                                                                     \
    }                                                                                              \
    const cpu_kernel name##_cpu[2] = {name##_double, name##_single}

enum { BUILTIN_THREADS = 256 };

struct builtin {
    const cpu_kernel *cpu;
    const char *file, *name;   /* of the CUDA kernel */
    struct cuda_launch launch; /* by default, one item for each of BUILTIN_THREADS threads */
    char definitions[160];     /* before the file */
};

/* For a kernel with the default launch, in a file that defines FILE_NAME as its CUDA source. */
#define BUILTIN(kernel)                                                                            \
    (&(const struct builtin){.cpu = kernel##_cpu, .file = FILE_NAME, .name = #kernel})

/* The same for one that takes an elstar_merged. */
#define MERGING_BUILTIN(kernel)                                                                    \
    (&(const struct builtin){.cpu = kernel##_cpu,                                                  \
                             .file = FILE_NAME,                                                    \
                             .name = #kernel,                                                      \
                             .launch.most_merged = ELSTAR_MOST_MERGED})

elstar_status builtin_cuda_source(const struct builtin *builtin, elstar_precision precision,
                                  char **source);

/* For a caller that gathers kernels to compile them side by side. */
elstar_status builtin_load(elstar_runtime *runtime, const struct builtin *builtin,
                           elstar_precision precision, device_set devices);

/* The CUDA files without definitions that most runs come to need, the likeliest first. The list
 * ends with a NULL name. Those that are not early can wait for an operator's longer compilation. */
extern const struct common_file {
    const char *name;
    elstar_precision precision;
    bool is_early;
} builtin_common_files[];

/* While gathering: gives those that are missing to the cores that would be idle. */
void builtins_foresee(elstar_runtime *runtime, device_set devices, bool only_early);

/* Adds a command, with the kernel loaded wherever the task may run. */
void builtin_add(struct commands *commands, const struct builtin *builtin,
                 elstar_precision precision, int64_t items, struct cost cost, const void *arguments,
                 size_t argument_bytes);

/* Part of an array: from `first` scalars into a buffer. A NULL buffer gives a NULL pointer. */
struct span {
    const struct buffer *buffer;
    int64_t first;
};

static inline struct span whole(const struct buffer *buffer)
{
    return (struct span){buffer, 0};
}

/* Arrays are written in order, so writing from the start need keep nothing, and later parts do. */
static inline void bind_span(struct commands *commands, size_t place, struct span span,
                             elstar_precision precision, enum access access)
{
    commands_bind(commands, place, span.buffer, span.first * (int64_t)scalar_bytes(precision),
                  access == ACCESS_WRITE && span.first > 0 ? ACCESS_UPDATE : access);
}

/* The place of a member in a struct of arguments, for binding. */
#define PLACE(arguments, member)                                                                   \
    ((size_t)((const char *)&(arguments).member - (const char *)&(arguments)))

/* Consecutive elements of a batch, from the start of a group of lanes. */
struct elements {
    int32_t count, lanes;
    elstar_precision precision;
};

#endif
