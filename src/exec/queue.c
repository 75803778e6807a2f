/* Groups commands into StarPU tasks. */
#include "exec/queue.h"

#include "exec/codelet.h"
#include "exec/group.h"
#include "trace/record.h"

/* A task of this length loses a thousandth of its time to the gap before it. */
enum { MOST_WORKS = 1024 };
static const double longest_task_seconds = 20e-3;

/* Less work than this gains nothing from a task of its own, to overlap a transfer or the host. */
static const double worthwhile_seconds = 60e-6;

elstar_status queue_create(struct queue **queue)
{
    TRY(ALLOCATE(*queue, 1));
    pthread_mutex_init(&(*queue)->lock, NULL);
    pthread_mutex_init(&(*queue)->spares.lock, NULL);
    flight_init(&(*queue)->flight);
    return ELSTAR_OK;
}

void queue_destroy(struct queue *queue)
{
    if (!queue)
        return;
    spare_works_clear(&queue->spares);
    flight_clear(&queue->flight);
    pthread_mutex_destroy(&queue->spares.lock);
    pthread_mutex_destroy(&queue->lock);
    free(queue);
}

/* ---- Handing over ---- */

static void feed_idle_devices(struct queue *queue);

static int64_t bytes_in_flight(const struct work *work)
{
    return work_bytes(work) + (work->device < 0 ? REQUEST_BYTES : 0);
}

static void finish(void *argument)
{
    struct work *first = argument;
    struct queue *queue = first->runtime->queue;
    const int device = first->device;
    int64_t bytes = device < 0 ? 0 : REQUEST_BYTES;
    for (struct work *work = first; work; work = work->next) {
        atomic_fetch_sub(&work->outcome->unfinished, 1);
        object_release(work->outcome);
        bytes += bytes_in_flight(work);
    }
    work_recycle(first);
    if (device >= 0 && atomic_fetch_sub(&queue->devices[device].tasks, 1) == 1) {
        queue->unchecked = true;
        feed_idle_devices(queue);
    }
    flight_remove(&queue->flight, bytes);
}

/* The works up to the serial `last`. */
static void hand_over(struct queue *queue, int device, int64_t last)
{
    struct device_queue *own = &queue->devices[device];
    if (!own->first || own->first->serial > last)
        return;
    while (own->first && own->first->serial <= last) {
        own->tasks++;
        flight_add(&queue->flight, REQUEST_BYTES);
        group_submit(&own->first, last, finish);
    }
    own->count = own->urgent_count = 0;
    own->seconds = 0;
    for (const struct work *work = own->first; work; work = work->next) {
        own->count++;
        own->urgent_count += work->label.urgency == URGENCY_HIGH;
        own->seconds += work->seconds;
    }
}

static void hand_over_each(struct queue *queue, device_set devices, int64_t last)
{
    for (int d = 0; d < queue->device_count; d++)
        if (device_set_has(devices, d))
            hand_over(queue, d, last);
}

/* A worker must not wait for the lock, as its holder may be waiting for StarPU. Whoever holds it
 * comes here after unlocking. */
static void feed_idle_devices(struct queue *queue)
{
    atomic_thread_fence(memory_order_seq_cst);
    while (queue->unchecked && queue->calls == 0 && pthread_mutex_trylock(&queue->lock) == 0) {
        queue->unchecked = false;
        for (int d = 0; d < queue->device_count; d++)
            if (queue->devices[d].tasks == 0)
                hand_over(queue, d, INT64_MAX);
        pthread_mutex_unlock(&queue->lock);
        atomic_thread_fence(memory_order_seq_cst);
    }
}

static void unlock(struct queue *queue)
{
    pthread_mutex_unlock(&queue->lock);
    feed_idle_devices(queue);
}

static void hand_over_all(struct queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    hand_over_each(queue, ~(device_set)0, INT64_MAX);
    unlock(queue);
}

void queue_begin_call(struct queue *queue)
{
    queue->calls++;
}

void queue_end_call(struct queue *queue)
{
    queue->unchecked = true;
    queue->calls--;
    feed_idle_devices(queue);
}

void queue_make_room(struct queue *queue)
{
    if (!flight_is_full(&queue->flight))
        return;
    hand_over_all(queue);
    flight_wait_for_room(&queue->flight);
}

void queue_wait(struct queue *queue)
{
    hand_over_all(queue);
    flight_wait_for_all(&queue->flight);
}

/* ---- Between devices ---- */

/* Hands a device's list over, for the sake of others that wait for the works up to `serial`. Those,
 * and the urgent ones next to them, end a task if there is enough after them to hide a transfer.
 * A buffer that leaves in the middle of a task needs no such cut. */
static void hand_over_awaited(struct queue *queue, int device, int64_t serial)
{
    const struct work *last = queue->devices[device].first;
    if (!last || last->serial > serial)
        return;
    while (last->next &&
           (last->next->serial <= serial || last->next->label.urgency == URGENCY_HIGH))
        last = last->next;
    double rest = 0;
    for (const struct work *work = last->next; work; work = work->next)
        rest += work->seconds;
    hand_over(queue, device, rest >= worthwhile_seconds && !last->sends ? last->serial : INT64_MAX);
}

/* Before a work that has to wait joins the list. */
static void hand_over_before_waiting(struct queue *queue, int device)
{
    const struct device_queue *own = &queue->devices[device];
    if (own->urgent_count > 0 || own->seconds >= worthwhile_seconds)
        hand_over(queue, device, INT64_MAX);
}

/* Whether a work on that device will have to wait for the buffer to come from elsewhere. */
static bool await(struct queue *queue, const elstar_runtime *runtime, const struct buffer *buffer,
                  int device)
{
    const struct usage *usage = buffer->usage;
    if (usage->writer == device || usage->writer == WRITER_HOST ||
        device_set_has(usage->users, device))
        return false;
    if (usage->writer == WRITER_ELSEWHERE)
        return true;
    hand_over_awaited(queue, usage->writer, usage->written);
    const int node = runtime_device(runtime, device)->memory_node;
    if (node == runtime_device(runtime, usage->writer)->memory_node)
        return true;
    if (buffer->stays_on_host)
        record_add_bytes_moved(buffer->bytes);
    else if (usage->urgent)
        buffer_prefetch(&queue->flight, buffer, node);
    return true;
}

/* Hands over what the work depends on, except in the list that it joins. The result is the serial
 * of the latest work that it depends on. */
static int64_t follow_others(struct queue *queue, const struct work *work, int device)
{
    const device_set others = work->device < 0 ? ~(device_set)0 : ~device_bit(work->device);
    int64_t latest = 0;
    bool waits = false;
    for (const struct use *use = work->uses; use < work->uses + work->use_count; use++) {
        const struct usage *usage = use->buffer.usage;
        if (device >= 0 && use->access != ACCESS_WRITE)
            waits = await(queue, work->runtime, &use->buffer, device) || waits;
        if (use->access != ACCESS_READ)
            hand_over_each(queue, usage->users & others, usage->used);
        else if (usage->writer >= 0)
            hand_over_each(queue, device_bit(usage->writer) & others, usage->written);
        latest = MAX(latest, use->access == ACCESS_READ ? usage->written : usage->used);
    }
    if (waits && work->device >= 0)
        hand_over_before_waiting(queue, device);
    return latest;
}

/* ---- Appending ---- */

static void note_uses(struct queue *queue, const struct work *work, int device)
{
    for (const struct use *use = work->uses; use < work->uses + work->use_count; use++) {
        struct usage *usage = use->buffer.usage;
        atomic_store_explicit(&usage->queue, queue, memory_order_relaxed);
        usage->used = work->serial;
        if (use->access != ACCESS_READ) {
            usage->written = work->serial;
            usage->writer = device >= 0 ? device : WRITER_ELSEWHERE;
            usage->urgent = work->label.urgency == URGENCY_HIGH;
            usage->users = 0;
        }
        usage->users |= device >= 0 ? device_bit(device) : 0;
    }
}

static void add_to_list(struct queue *queue, struct work *work, int64_t latest_dependency)
{
    struct device_queue *own = &queue->devices[work->device];
    /* A recording times each work by itself. */
    work->independent = own->first && latest_dependency < own->first_independent &&
                        own->independent_count < MOST_INDEPENDENT_WORKS && work->record < 0;
    own->independent_count = work->independent ? own->independent_count + 1 : 1;
    if (!work->independent)
        own->first_independent = work->serial;
    *(own->first ? &own->last->next : &own->first) = work;
    own->last = work;
    own->count++;
    own->urgent_count += work->label.urgency == URGENCY_HIGH;
    own->seconds += work->seconds;
    if (own->count >= MOST_WORKS || own->seconds >= longest_task_seconds ||
        (own->tasks == 0 && own->seconds >= 4 * worthwhile_seconds))
        hand_over(queue, work->device, INT64_MAX);
}

static bool uses_exposed_buffer(const struct work *work)
{
    for (const struct use *use = work->uses; use < work->uses + work->use_count; use++)
        if (use->buffer.usage->exposed)
            return true;
    return false;
}

void queue_append(struct queue *queue, struct work *work, int device, double grouped_seconds)
{
    queue_make_room(queue);
    pthread_mutex_lock(&queue->lock);
    queue->device_count = work->runtime->machine.device_count;
    work->serial = ++queue->serial;
    work->seconds = work_predict_seconds(work, runtime_device(work->runtime, MAX(device, 0)));
    work->device = work->seconds < grouped_seconds && !uses_exposed_buffer(work) ? device : -1;
    work->independent = false;
    work->record = record_task(work->label);
    for (int64_t i = 0; work->record >= 0 && i < work->use_count; i++)
        record_use(work->record, work->uses[i].buffer.serial, work->uses[i].access != ACCESS_READ);
    flight_add(&queue->flight, bytes_in_flight(work));
    const int64_t latest_dependency = follow_others(queue, work, device);
    note_uses(queue, work, device);
    if (work->device >= 0)
        add_to_list(queue, work, latest_dependency);
    else
        group_submit(&work, INT64_MAX, finish);
    unlock(queue);
}

void queue_yield_buffer(const struct buffer *buffer, enum buffer_purpose purpose)
{
    struct usage *usage = buffer->usage;
    struct queue *queue = usage->queue;
    if (queue)
        pthread_mutex_lock(&queue->lock);
    if (queue && purpose > BUFFER_TO_SEND)
        hand_over_each(queue, usage->users, usage->used);
    else if (queue && usage->writer >= 0)
        hand_over(queue, usage->writer, usage->written);
    if (queue && purpose == BUFFER_TO_READ)
        hand_over_each(queue, ~(device_set)0, INT64_MAX);
    if (purpose > BUFFER_TO_SEND) {
        usage->writer = purpose == BUFFER_TO_RECEIVE ? WRITER_ELSEWHERE : WRITER_HOST;
        usage->users = 0;
        usage->exposed = usage->exposed || purpose == BUFFER_TO_EXPOSE;
    }
    if (queue)
        unlock(queue);
}
