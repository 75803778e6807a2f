/* Records tasks and transfers, for a timeline and a picture of the graph. */
#include "trace/record.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "comm/team_file.h"
#include "machine/engine.h"

/* Each task on a GPU holds two CUDA events until the end. */
enum { MOST_TASKS = 1000000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool recording_now;
static atomic_int_fast64_t bytes_moved;
static struct recording current;
static int64_t tasks_before; /* in earlier recordings, whose tasks may still be in flight */

struct moment record_moment(void *stream)
{
    if (!recording_now)
        return (struct moment){0};
    return (struct moment){clock_seconds(), stream ? cuda_stamp(stream) : (struct cuda_stamp){0}};
}

static bool has_room(int64_t count, elstar_status reserved)
{
    current.incomplete = current.incomplete || count >= MOST_TASKS || reserved != ELSTAR_OK;
    return !current.incomplete;
}

int64_t record_task(struct label label)
{
    if (!recording_now)
        return -1;
    int64_t number = -1;
    pthread_mutex_lock(&lock);
    if (has_room(current.task_count,
                 RESERVE(current.tasks, current.task_capacity, current.task_count + 1))) {
        number = tasks_before + current.task_count;
        current.tasks[current.task_count++] = (struct recorded_task){.label = label, .worker = -1};
    }
    pthread_mutex_unlock(&lock);
    return number;
}

void record_use(int64_t task, int64_t buffer, bool writes)
{
    pthread_mutex_lock(&lock);
    if (task >= tasks_before &&
        has_room(0, RESERVE(current.uses, current.use_capacity, current.use_count + 1)))
        current.uses[current.use_count++] =
            (struct recorded_use){buffer, task - tasks_before, writes};
    pthread_mutex_unlock(&lock);
}

void record_add_bytes_moved(int64_t bytes)
{
    atomic_fetch_add(&bytes_moved, bytes);
}

int64_t record_bytes_moved(void)
{
    return atomic_load(&bytes_moved);
}

static void resolve(struct moment *moment)
{
    if (moment->stamp.event)
        *moment = (struct moment){.seconds = cuda_stamp_resolve(moment->stamp)};
}

void record_run(int64_t task, int64_t first, int worker, struct moment start, void *stream)
{
    if (start.seconds == 0)
        return;
    pthread_mutex_lock(&lock);
    if (task >= tasks_before) {
        struct recorded_task *recorded = &current.tasks[task - tasks_before];
        *recorded = (struct recorded_task){recorded->label, worker, MAX(first - tasks_before, 0),
                                           start, record_moment(stream)};
    } else {
        resolve(&start);
    }
    pthread_mutex_unlock(&lock);
}

void record_transfer(int from_node, int to_node, int64_t bytes, struct moment start, void *stream)
{
    record_add_bytes_moved(bytes);
    if (start.seconds == 0)
        return;
    pthread_mutex_lock(&lock);
    if (recording_now &&
        has_room(current.transfer_count,
                 RESERVE(current.transfers, current.transfer_capacity, current.transfer_count + 1)))
        current.transfers[current.transfer_count++] =
            (struct recorded_transfer){from_node, to_node, bytes, start, record_moment(stream)};
    else
        resolve(&start);
    pthread_mutex_unlock(&lock);
}

void record_message(const struct recorded_message *message)
{
    pthread_mutex_lock(&lock);
    if (recording_now && message->start.seconds >= current.start &&
        has_room(current.message_count,
                 RESERVE(current.messages, current.message_capacity, current.message_count + 1)))
        current.messages[current.message_count++] = *message;
    pthread_mutex_unlock(&lock);
}

static void recording_clear(struct recording *recording)
{
    free(recording->tasks);
    free(recording->uses);
    free(recording->transfers);
    free(recording->messages);
}

static struct recording stop(void)
{
    VISIT_ENGINE;
    pthread_mutex_lock(&lock);
    recording_now = false;
    struct recording ended = current;
    current = (struct recording){0};
    tasks_before += ended.task_count;
    for (int64_t i = 0; i < ended.task_count; i++) {
        resolve(&ended.tasks[i].start);
        resolve(&ended.tasks[i].end);
    }
    for (int64_t i = 0; i < ended.transfer_count; i++) {
        resolve(&ended.transfers[i].start);
        resolve(&ended.transfers[i].end);
    }
    cuda_stamps_done();
    pthread_mutex_unlock(&lock);
    return ended;
}

bool record_is_on(void)
{
    return recording_now;
}

elstar_status record_begin(const struct machine *machine, elstar_team *team)
{
    struct recording earlier = stop();
    recording_clear(&earlier);
    TRY_TOGETHER(team, ELSTAR_OK); /* so that all ranks' times count from one moment */
    pthread_mutex_lock(&lock);
    current.machine = machine;
    current.start = clock_seconds();
    recording_now = true;
    pthread_mutex_unlock(&lock);
    return ELSTAR_OK;
}

void record_abandon(const struct machine *machine)
{
    pthread_mutex_lock(&lock);
    const bool own = current.machine == machine;
    pthread_mutex_unlock(&lock);
    if (own) {
        struct recording ended = stop();
        recording_clear(&ended);
    }
}

elstar_status record_write(const struct machine *machine, elstar_team *team,
                           const char *timeline_path, const char *graph_path)
{
    struct recording ended __attribute__((cleanup(recording_clear))) = stop();
    ended.machine = machine;
    ended.team = team;
    if (ended.incomplete)
        warn_user("the recording holds only the first %lld tasks", (long long)ended.task_count);
    if (timeline_path)
        TRY(team_write_text(team, timeline_path, record_write_timeline, &ended));
    if (graph_path)
        TRY(team_write_text(team, graph_path, record_write_graph, &ended));
    return ELSTAR_OK;
}
