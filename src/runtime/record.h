/* Records tasks and transfers, for a timeline and a picture of the graph. There is one recording in
 * a process, since transfers belong to no runtime. */
#ifndef ELSTAR_RUNTIME_RECORD_H
#define ELSTAR_RUNTIME_RECORD_H

#include <stdio.h>

#include "runtime/work.h"

/* On the host's clock, or a point in a GPU's stream. */
struct moment {
    double seconds;
    struct cuda_stamp stamp;
};

/* A send to another rank. */
struct recorded_message {
    int rank;
    int64_t bytes;
    struct moment start, end;
};

/* All of these do nothing, quickly, while nothing is recorded. `stream` is NULL on a CPU. */
struct moment record_moment(void *stream);
int64_t record_task(const struct work *work);

/* `first` is the number of the first work of the same StarPU task. */
void record_run(int64_t task, int64_t first, int worker, struct moment start, void *stream);
void record_transfer(int from_node, int to_node, int64_t bytes, struct moment start, void *stream);
void record_message(const struct recorded_message *message);

/* Drops a recording that this runtime began and never wrote. */
void record_abandon(const elstar_runtime *runtime);

struct recorded_task {
    struct task_label label;
    int worker;    /* -1 until it has run */
    int64_t first; /* of its StarPU task */
    struct moment start, end;
};

struct recorded_use {
    int64_t buffer, task;
    enum access access;
};

struct recorded_transfer {
    int from_node, to_node;
    int64_t bytes;
    struct moment start, end;
};

struct recording {
    const elstar_runtime *runtime;
    double start;
    bool incomplete;
    struct recorded_task *tasks;
    struct recorded_use *uses;
    struct recorded_transfer *transfers;
    struct recorded_message *messages;
    int64_t message_count, message_capacity;
    int64_t task_count, task_capacity, use_count, use_capacity, transfer_count, transfer_capacity;
};

/* For team_write_text(), with a recording whose moments are all in seconds. A timeline is this
 * rank's part of one. */
elstar_status record_write_timeline(FILE *stream, void *data);
elstar_status record_write_graph(FILE *stream, void *data);

#endif
