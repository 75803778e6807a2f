/* Loops of the host's set-up, on several threads. */
#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>

#include "base/limit.h"
#include "base/memory.h"

static _Thread_local bool inside_loop;

struct loop {
    int64_t count, grain;
    stretch_function function;
    void *data;
    atomic_int_fast64_t next;
    atomic_int threads;
    pthread_mutex_t lock; /* for the failure */
    int64_t failed_at;
    elstar_status status;
    char message[MESSAGE_BYTES];
};

int parallel_threads(void)
{
    cpu_set_t allowed;
    if (inside_loop || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return 1;
    return MIN(CPU_COUNT(&allowed), MOST_THREADS);
}

static void keep_failure(struct loop *loop, int64_t begin, elstar_status status)
{
    atomic_store(&loop->next, loop->count);
    pthread_mutex_lock(&loop->lock);
    if (begin < loop->failed_at) {
        loop->failed_at = begin;
        loop->status = status;
        snprintf(loop->message, sizeof loop->message, "%s", elstar_error_message());
    }
    pthread_mutex_unlock(&loop->lock);
}

static void *take_stretches(void *shared)
{
    struct loop *loop = shared;
    const bool was_inside = inside_loop;
    struct stretch stretch = {.thread = atomic_fetch_add(&loop->threads, 1)};
    inside_loop = true;
    while ((stretch.begin = atomic_fetch_add(&loop->next, loop->grain)) < loop->count) {
        stretch.end = MIN(stretch.begin + loop->grain, loop->count);
        const elstar_status status = loop->function(loop->data, stretch);
        if (status != ELSTAR_OK)
            keep_failure(loop, stretch.begin, status);
    }
    inside_loop = was_inside;
    return NULL;
}

elstar_status parallel_for(int64_t count, int64_t grain, stretch_function function, void *data)
{
    if (count <= grain)
        return count > 0 ? function(data, (struct stretch){.end = count}) : ELSTAR_OK;
    struct loop loop = {.count = count,
                        .grain = grain,
                        .function = function,
                        .data = data,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .failed_at = count};
    pthread_t others[MOST_THREADS];
    /* Each thread reserves a stack and a heap, which a limit on memory may not have room for. */
    const int64_t wanted = limit_is_set() ? 1 : MIN(parallel_threads(), divide_up(count, grain));
    int started = 0;
    while (started + 1 < wanted &&
           pthread_create(&others[started], NULL, take_stretches, &loop) == 0)
        started++;
    take_stretches(&loop);
    while (started > 0)
        pthread_join(others[--started], NULL);
    return loop.status == ELSTAR_OK ? ELSTAR_OK : FAIL(loop.status, "%s", loop.message);
}
