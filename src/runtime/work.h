/* A built task, as the workers see it, and the codelets that run it. */
#ifndef ELSTAR_RUNTIME_WORK_H
#define ELSTAR_RUNTIME_WORK_H

#include "runtime/task.h"

struct step {
    int64_t items;
    size_t first_byte, bytes; /* of its arguments */
    struct kernel kernel;     /* up to the machine's last device */
};

struct use {
    struct buffer buffer;
    enum access access;
};

enum { USE_SCRATCH = -1 };

struct binding {
    size_t place; /* in all the arguments */
    int64_t use, offset;
};

struct work {
    elstar_runtime *runtime;
    struct work *next_spare;
    struct outcome *outcome;
    struct cost cost;
    device_set devices; /* that have all its kernels */
    size_t cpu_scratch_bytes;
    int64_t record; /* its number in the recording, or -1 */
    struct step *steps;
    struct use *uses;
    struct binding *bindings;
    char *arguments;
    uint32_t *workers; /* one bit each */
    int64_t step_count, step_capacity, use_count, use_capacity;
    int64_t binding_count, binding_capacity, argument_bytes, argument_capacity;
};

void work_free(struct work *work);

struct starpu_codelet;
struct starpu_codelet *family_codelet(enum family family);
const char *family_name(enum family family);

#endif
