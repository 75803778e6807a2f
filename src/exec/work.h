/* A work: commands of one batch that always run together, as the queue and the workers see them. */
#ifndef ELSTAR_EXEC_WORK_H
#define ELSTAR_EXEC_WORK_H

#include "exec/commands.h"

/* Its arguments are among the work's. Its CUDA launches follow them, one for each device. */
struct command {
    void (*cpu)(const void *arguments);
    int64_t items;
    size_t first_byte, bytes, launches_byte;
    bool independent; /* of the command before it */
};

struct use {
    struct buffer buffer;
    enum access access;
    bool is_sent;
    int place;       /* among the buffers of its StarPU task */
    void *interface; /* if not NULL, the buffer is held apart from the task, and this is its copy */
};

enum { USE_SCRATCH = -1, WORKERS_PER_WORD = 32 };

struct binding {
    size_t place; /* in all the arguments */
    int64_t use, offset;
};

struct work {
    elstar_runtime *runtime;
    struct work *next; /* in its queue, its StarPU task or the spares */
    struct label label;
    struct outcome *outcome;
    struct cost cost;
    device_set devices; /* that have all its kernels, and then those that it may run on */
    size_t cpu_scratch_bytes;
    bool sends; /* one of its uses is sent */

    /* Set by the queue. */
    int64_t serial;
    int64_t record;    /* its number in the recording, or -1 */
    int device;        /* whose queue it waited in, or -1 if it had a task to itself at once */
    bool independent;  /* of the works before it, back to the last that was not */
    double seconds;    /* predicted, on that device */
    bool ends_sending; /* after it, the buffers that are held apart from its task are full */

    struct command *commands;
    struct use *uses;
    struct binding *bindings;
    char *arguments;
    uint32_t *workers; /* one bit each */
    int64_t command_count, command_capacity, use_count, use_capacity;
    int64_t binding_count, binding_capacity, argument_bytes, argument_capacity;
};

/* Finished works are kept for reuse: a worker that frees what the host allocated stalls both. */
struct spare_works {
    pthread_mutex_t lock;
    struct work *first;
};

/* Gives an empty work, a spare one if there is any. */
elstar_status work_begin(elstar_runtime *runtime, struct work **begun);

/* Takes a whole list. */
void work_recycle(struct work *first);
void spare_works_clear(struct spare_works *spares);

/* The memory that it holds. */
int64_t work_bytes(const struct work *work);

/* A roofline over the bytes and operations that its families count. Unlike a model from history, it
 * needs no trial runs on slow workers. */
double work_predict_seconds(const struct work *work, const struct device *device);

#endif
