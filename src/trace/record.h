/* Records tasks and transfers, for a timeline and a picture of the graph. There is one recording in
 * a process, since transfers belong to no runtime. */
#ifndef ELSTAR_TRACE_RECORD_H
#define ELSTAR_TRACE_RECORD_H

#include <stdio.h>

#include "comm/team.h"
#include "machine/device.h"
#include "trace/label.h"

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

/* Gives the task's number, or -1. Its buffers follow, by their serials. */
int64_t record_task(struct label label);
void record_use(int64_t task, int64_t buffer, bool writes);

/* `first` is the number of the first work of the same StarPU task. */
void record_run(int64_t task, int64_t first, int worker, struct moment start, void *stream);
void record_transfer(int from_node, int to_node, int64_t bytes, struct moment start, void *stream);
void record_message(const struct recorded_message *message);

/* Bytes that have moved between memory nodes. These count whether or not anything is recorded, and
 * record_transfer() adds its own. */
void record_add_bytes_moved(int64_t bytes);
int64_t record_bytes_moved(void);

/* All ranks call these together. Nothing may be in flight when a recording is written. */
elstar_status record_begin(const struct machine *machine, elstar_team *team);
bool record_is_on(void);
elstar_status record_write(const struct machine *machine, elstar_team *team,
                           const char *timeline_path, const char *graph_path);

/* Drops a recording that was begun for this machine and never written. */
void record_abandon(const struct machine *machine);

struct recorded_task {
    struct label label;
    int worker;    /* -1 until it has run */
    int64_t first; /* of its StarPU task */
    struct moment start, end;
};

struct recorded_use {
    int64_t buffer, task;
    bool writes;
};

struct recorded_transfer {
    int from_node, to_node;
    int64_t bytes;
    struct moment start, end;
};

struct recording {
    const struct machine *machine;
    const elstar_team *team;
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
