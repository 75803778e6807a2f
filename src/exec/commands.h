/* Commands. A command is a kernel with its arguments and the buffers that it reads and writes.
 * Callers append those of one batch that always follow each other, and the queue decides which of
 * them share a StarPU task.
 *
 * Appending cannot fail: a failure is kept, and commands_submit() reports it. */
#ifndef ELSTAR_EXEC_COMMANDS_H
#define ELSTAR_EXEC_COMMANDS_H

#include "exec/buffer.h"
#include "exec/runtime.h"

/* One job on each kind of device. Both take the same struct of arguments. What is NULL keeps the
 * command off that device. */
struct kernel {
    void (*cpu)(const void *arguments);
    struct cuda_launch cuda[MAX_DEVICES];
};

/* For the performance model. */
struct cost {
    double bytes, flops;
};

struct commands {
    struct submission *submission;
    struct label label;
    struct site site;
    elstar_status status;
    struct work *work; /* passes to the queue */
};

struct commands commands_begin(struct submission *submission, struct site site, struct label label);

/* Keeps the first failure, and says whether there has been none. */
bool commands_try(struct commands *commands, elstar_status status);

/* Adds a command of `items` items, as the CUDA kernel counts them. The arguments are copied. */
void commands_add(struct commands *commands, const struct kernel *kernel, int64_t items,
                  struct cost cost, const void *arguments, size_t argument_bytes);

int64_t commands_count(const struct commands *commands);

/* Says that the commands from number `first` on do not depend on each other, so that a GPU may
 * launch them as one. */
void commands_mark_independent(struct commands *commands, int64_t first);

/* Makes the pointer at `place` bytes into the latest command's arguments point `offset` bytes into
 * the buffer when it runs. A buffer that is first written is not read for later commands. */
void commands_bind(struct commands *commands, size_t place, const struct buffer *buffer,
                   int64_t offset, enum access access);

/* The same for the worker's scratch memory, of which a CPU kernel needs `cpu_bytes`. */
void commands_bind_scratch(struct commands *commands, size_t place, size_t cpu_bytes);

/* Says that these commands together set all that matters of a buffer. */
void commands_overwrite(struct commands *commands, const struct buffer *buffer);

/* The same for a buffer that another device waits for. StarPU gets it back as soon as it is full,
 * while the rest of a task still runs. */
void commands_send(struct commands *commands, const struct buffer *buffer);

/* Appends them to the queue, if there are any. Call it also after a failure. */
elstar_status commands_submit(struct commands *commands);

#endif
