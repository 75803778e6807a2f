/* Tasks. A dependent GPU task costs as much as three launches, so a task is a list of steps, each
 * one kernel with its arguments, and a graph puts steps that always follow each other in one task.
 *
 * Building a task cannot fail: a failure is kept, and task_submit() reports it. */
#ifndef ELSTAR_RUNTIME_TASK_H
#define ELSTAR_RUNTIME_TASK_H

#include "runtime/buffer.h"
#include "runtime/runtime.h"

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

/* What is urgent leads to a transfer. */
enum urgency { URGENCY_NORMAL, URGENCY_HIGH };

struct task_label {
    enum family family;
    const char *name; /* a literal */
    int batch;
    enum urgency urgency;
};

struct task {
    struct submission *submission;
    struct task_label label;
    int home;
    elstar_status status;
    struct work *work; /* passes to StarPU */
};

struct task task_begin(struct submission *submission, int home, struct task_label label);

/* Until `task` is submitted, every other task of its submission only adds its steps to it. This is
 * for work on a single batch, where each task would follow the one before anyway. */
void task_join(struct task *task);

/* Keeps the first failure, and says whether there has been none. */
bool task_try(struct task *task, elstar_status status);

/* Adds a step of `items` items, as the CUDA kernel counts them. The arguments are copied. */
void task_add_step(struct task *task, const struct kernel *kernel, int64_t items, struct cost cost,
                   const void *arguments, size_t argument_bytes);

/* Makes the pointer at `place` bytes into the latest step's arguments point `offset` bytes into the
 * buffer when the task runs. A buffer that the task first writes is not read for later steps. */
void task_bind(struct task *task, size_t place, const struct buffer *buffer, int64_t offset,
               enum access access);

/* The same for the worker's scratch memory, of which a CPU kernel needs `cpu_bytes`. */
void task_bind_scratch(struct task *task, size_t place, size_t cpu_bytes);

/* Says that the task's steps together set all that matters of a buffer. */
void task_overwrite(struct task *task, const struct buffer *buffer);

/* Says that the task keeps what its steps do not write of a buffer. */
void task_keep(struct task *task, const struct buffer *buffer);

/* Ends the task, also on failure. One without steps is dropped. */
elstar_status task_submit(struct task *task);

/* If set, it sees every launch on a GPU. A benchmark replays them without StarPU. */
extern void (*task_launch_observer)(const struct cuda_launch *launch, int64_t items,
                                    const void *arguments, size_t argument_bytes);

#endif
