/* Commands. A command is a kernel with its arguments and the buffers that it reads and writes.
 * Callers append those of one batch that always follow each other, and the queue decides which of
 * them share a StarPU task.
 *
 * Appending cannot fail: a failure is kept, and task_submit() reports it. */
#ifndef ELSTAR_EXEC_COMMANDS_H
#define ELSTAR_EXEC_COMMANDS_H

#include "exec/buffer.h"
#include "exec/runtime.h"

/* One job on each kind of device. Both take the same struct of arguments. What is NULL keeps the
 * task off that device. */
struct kernel {
    void (*cpu)(const void *arguments);
    struct cuda_launch cuda[MAX_DEVICES];
};

/* For the performance model. */
struct cost {
    double bytes, flops;
};

struct task {
    struct submission *submission;
    struct task_label label;
    struct site site;
    elstar_status status;
    struct work *work; /* passes to the queue */
};

struct task task_begin(struct submission *submission, struct site site, struct task_label label);

/* Keeps the first failure, and says whether there has been none. */
bool task_try(struct task *task, elstar_status status);

/* Adds a step of `items` items, as the CUDA kernel counts them. The arguments are copied. */
void task_add_step(struct task *task, const struct kernel *kernel, int64_t items, struct cost cost,
                   const void *arguments, size_t argument_bytes);

/* Says that the steps from number `first` on do not depend on each other, so that a GPU may launch
 * them as one. */
int64_t task_step_count(const struct task *task);
void task_mark_independent(struct task *task, int64_t first);

/* Makes the pointer at `place` bytes into the latest step's arguments point `offset` bytes into the
 * buffer when the task runs. A buffer that the task first writes is not read for later steps. */
void task_bind(struct task *task, size_t place, const struct buffer *buffer, int64_t offset,
               enum access access);

/* The same for the worker's scratch memory, of which a CPU kernel needs `cpu_bytes`. */
void task_bind_scratch(struct task *task, size_t place, size_t cpu_bytes);

/* Says that the task's steps together set all that matters of a buffer. */
void task_overwrite(struct task *task, const struct buffer *buffer);

/* The same for a buffer that another device waits for. StarPU gets it back as soon as it is full,
 * while the rest of a task still runs. */
void task_send(struct task *task, const struct buffer *buffer);

/* Ends the task, also on failure. One without steps is dropped. */
elstar_status task_submit(struct task *task);

#endif
