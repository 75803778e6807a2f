/* Loops of the host's set-up, on several threads. */
#include "base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/queue.h>

#include "base/cores.h"
#include "base/limit.h"

static _Thread_local bool inside_loop;

struct loop {
    int64_t count, grain;
    stretch_function function;
    void *data;
    atomic_int_fast64_t next;
    /* The rest is under the pool's lock. */
    LIST_ENTRY(loop) link;
    int most_helpers, joined, working;
    int64_t failed_at;
    elstar_status status;
    char message[MESSAGE_BYTES];
};

/* The helpers are kept, since starting a thread takes longer than many a loop. */
static struct pool {
    pthread_mutex_t lock;
    pthread_cond_t opened, left;
    LIST_HEAD(, loop) loops;
    int pauses, count;
    pthread_t helpers[MOST_THREADS]; /* one that is no longer listed here ends */
    cpu_set_t cpus;
    void (*observer)(bool working);
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER,
          .opened = PTHREAD_COND_INITIALIZER,
          .left = PTHREAD_COND_INITIALIZER};

/* ---- One thread's part of a loop ---- */

static void keep_failure(struct loop *loop, int64_t begin, elstar_status status)
{
    atomic_store(&loop->next, loop->count);
    pthread_mutex_lock(&pool.lock);
    if (begin < loop->failed_at) {
        loop->failed_at = begin;
        loop->status = status;
        snprintf(loop->message, sizeof loop->message, "%s", elstar_error_message());
    }
    pthread_mutex_unlock(&pool.lock);
}

static void take_stretches(struct loop *loop, int thread)
{
    const bool was_inside = inside_loop;
    struct stretch stretch = {.thread = thread};
    inside_loop = true;
    while ((stretch.begin = atomic_fetch_add(&loop->next, loop->grain)) < loop->count) {
        stretch.end = MIN(stretch.begin + loop->grain, loop->count);
        const elstar_status status = loop->function(loop->data, stretch);
        if (status != ELSTAR_OK)
            keep_failure(loop, stretch.begin, status);
    }
    inside_loop = was_inside;
}

/* ---- The helpers ---- */

static bool is_helper(void)
{
    for (int i = 0; i < pool.count; i++)
        if (pthread_equal(pool.helpers[i], pthread_self()))
            return true;
    return false;
}

static struct loop *find_loop(void)
{
    struct loop *loop = LIST_FIRST(&pool.loops);
    while (loop && (loop->joined == loop->most_helpers || atomic_load(&loop->next) >= loop->count))
        loop = LIST_NEXT(loop, link);
    return loop;
}

static void *help(void *unused)
{
    pthread_mutex_lock(&pool.lock);
    while (is_helper()) {
        struct loop *loop = pool.pauses > 0 ? NULL : find_loop();
        if (!loop) {
            pthread_cond_wait(&pool.opened, &pool.lock);
            continue;
        }
        const int thread = ++loop->joined;
        loop->working++;
        pthread_mutex_unlock(&pool.lock);
        take_stretches(loop, thread);
        pthread_mutex_lock(&pool.lock);
        if (--loop->working == 0)
            pthread_cond_broadcast(&pool.left);
    }
    pthread_mutex_unlock(&pool.lock);
    return unused;
}

/* A child of fork() has none of the threads. */
static void forget_helpers(void)
{
    pool = (struct pool){.lock = PTHREAD_MUTEX_INITIALIZER,
                         .opened = PTHREAD_COND_INITIALIZER,
                         .left = PTHREAD_COND_INITIALIZER};
}

static void watch_for_forks(void)
{
    pthread_atfork(NULL, NULL, forget_helpers);
}

/* A thread that cannot be started or moved only makes loops slower. */
static void provide_helpers(int count, const cpu_set_t *cpus)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_forks);
    const int placed = CPU_EQUAL(cpus, &pool.cpus) ? pool.count : 0;
    while (pool.count < count && pthread_create(&pool.helpers[pool.count], NULL, help, NULL) == 0)
        pool.count++;
    for (int i = placed; i < pool.count; i++)
        pthread_setaffinity_np(pool.helpers[i], sizeof *cpus, cpus);
    pool.cpus = *cpus;
}

/* Also before the library's code is unloaded. */
__attribute__((destructor)) void parallel_stop(void)
{
    pthread_t helpers[MOST_THREADS];
    pthread_mutex_lock(&pool.lock);
    const int count = pool.count;
    memcpy(helpers, pool.helpers, sizeof helpers);
    pool.count = 0;
    pthread_cond_broadcast(&pool.opened);
    pthread_mutex_unlock(&pool.lock);
    for (int i = 0; i < count; i++)
        pthread_join(helpers[i], NULL);
}

void parallel_observe(void (*observer)(bool working))
{
    pthread_mutex_lock(&pool.lock);
    if (pool.observer && !LIST_EMPTY(&pool.loops))
        pool.observer(false);
    pool.observer = observer;
    if (pool.observer && !LIST_EMPTY(&pool.loops))
        pool.observer(true);
    pthread_mutex_unlock(&pool.lock);
}

static bool any_helper_works(void)
{
    const struct loop *loop = LIST_FIRST(&pool.loops);
    while (loop && loop->working == 0)
        loop = LIST_NEXT(loop, link);
    return loop != NULL;
}

void parallel_pause(void)
{
    pthread_mutex_lock(&pool.lock);
    pool.pauses++;
    while (any_helper_works())
        pthread_cond_wait(&pool.left, &pool.lock);
    pthread_mutex_unlock(&pool.lock);
}

void parallel_resume(void)
{
    pthread_mutex_lock(&pool.lock);
    pool.pauses--;
    pthread_mutex_unlock(&pool.lock);
    pthread_cond_broadcast(&pool.opened);
}

/* ---- Loops ---- */

static void open_loop(struct loop *loop, const cpu_set_t *cpus)
{
    pthread_mutex_lock(&pool.lock);
    if (pool.observer && LIST_EMPTY(&pool.loops))
        pool.observer(true);
    provide_helpers(loop->most_helpers, cpus);
    LIST_INSERT_HEAD(&pool.loops, loop, link);
    pthread_mutex_unlock(&pool.lock);
    pthread_cond_broadcast(&pool.opened);
}

static void close_loop(struct loop *loop)
{
    pthread_mutex_lock(&pool.lock);
    while (loop->working > 0)
        pthread_cond_wait(&pool.left, &pool.lock);
    LIST_REMOVE(loop, link);
    if (pool.observer && LIST_EMPTY(&pool.loops))
        pool.observer(false);
    pthread_mutex_unlock(&pool.lock);
}

static int count_threads(cpu_set_t *cpus)
{
    /* Each thread reserves a stack and a heap, which a limit on memory may not have room for. */
    if (inside_loop || limit_is_set())
        return 1;
    const int count = cores_find(cpus);
    return MIN(count, MOST_THREADS);
}

int parallel_threads(void)
{
    cpu_set_t cpus;
    return count_threads(&cpus);
}

elstar_status parallel_for(int64_t count, int64_t grain, stretch_function function, void *data)
{
    if (count <= grain)
        return count > 0 ? function(data, (struct stretch){.end = count}) : ELSTAR_OK;
    cpu_set_t cpus;
    const int threads = count_threads(&cpus);
    struct loop loop = {.count = count,
                        .grain = grain,
                        .function = function,
                        .data = data,
                        .most_helpers = (int)MIN(threads, divide_up(count, grain)) - 1,
                        .failed_at = count};
    if (threads > 1)
        open_loop(&loop, &cpus);
    take_stretches(&loop, 0);
    if (threads > 1)
        close_loop(&loop);
    return loop.status == ELSTAR_OK ? ELSTAR_OK : FAIL(loop.status, "%s", loop.message);
}

struct counting {
    int64_t grain, *counts;
    int64_t (*function)(void *data, struct stretch stretch);
    void *data;
};

static elstar_status count_stretch(void *data, struct stretch stretch)
{
    const struct counting *self = data;
    self->counts[stretch.begin / self->grain] = self->function(self->data, stretch);
    return ELSTAR_OK;
}

elstar_status parallel_count(int64_t count, int64_t grain,
                             int64_t (*function)(void *data, struct stretch stretch), void *data,
                             int64_t **starts, int64_t *total)
{
    TRY(ALLOCATE(*starts, divide_up(count, grain)));
    TRY(parallel_for(count, grain, count_stretch,
                     &(struct counting){grain, *starts, function, data}));
    *total = 0;
    for (int64_t i = 0; i < divide_up(count, grain); i++) {
        const int64_t own = (*starts)[i];
        (*starts)[i] = *total;
        *total += own;
    }
    return ELSTAR_OK;
}

/* ---- Arrays ---- */

enum { GRAIN_BYTES = 2 << 20 };

struct copying {
    char *to;
    const char *from;
};

static elstar_status copy_stretch(void *data, struct stretch bytes)
{
    const struct copying *self = data;
    memcpy(self->to + bytes.begin, self->from + bytes.begin, (size_t)(bytes.end - bytes.begin));
    return ELSTAR_OK;
}

void parallel_copy(void *to, const void *from, int64_t bytes)
{
    parallel_for(bytes, GRAIN_BYTES, copy_stretch, &(struct copying){to, from});
}

static elstar_status zero_stretch(void *array, struct stretch bytes)
{
    memset((char *)array + bytes.begin, 0, (size_t)(bytes.end - bytes.begin));
    return ELSTAR_OK;
}

void *parallel_allocate(int64_t count, size_t item_bytes)
{
    void *array = memory_allocate_unset(count, item_bytes);
    if (array)
        parallel_for(count * (int64_t)item_bytes, GRAIN_BYTES, zero_stretch, array);
    return array;
}
