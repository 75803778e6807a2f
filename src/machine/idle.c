/* Keeps StarPU's workers from spinning while there is nothing for them to do. */
#include "machine/idle.h"

#include <pthread.h>
#include <sched.h>
#include <starpu.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "base/parallel.h"
#include "machine/cuda.h"

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    pthread_t thread;
    atomic_long holds;
    bool visited, paused, stopping;
} idle = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};

static atomic_int yield_hook = -1;

static void *pause_when_idle(void *unused)
{
    enum { GRACE_MICROSECONDS = 10000 };
    pthread_mutex_lock(&idle.lock);
    while (!idle.stopping) {
        if (idle.paused) {
            pthread_cond_wait(&idle.changed, &idle.lock);
            continue;
        }
        idle.visited = false;
        pthread_mutex_unlock(&idle.lock);
        usleep(GRACE_MICROSECONDS);
        pthread_mutex_lock(&idle.lock);
        if (!idle.visited && !idle.stopping && atomic_load(&idle.holds) == 0) {
            starpu_pause();
            idle.paused = true;
        }
    }
    pthread_mutex_unlock(&idle.lock);
    return unused;
}

static void wake(bool stopping)
{
    pthread_mutex_lock(&idle.lock);
    idle.visited = true;
    idle.stopping = stopping;
    if (idle.paused) {
        starpu_resume();
        idle.paused = false;
        pthread_cond_signal(&idle.changed);
    }
    pthread_mutex_unlock(&idle.lock);
}

static unsigned doze(void *unused)
{
    enum { DOZE_MICROSECONDS = 500 };
    (void)unused;
    if (starpu_worker_get_type(starpu_worker_get_id()) == STARPU_CPU_WORKER)
        usleep(DOZE_MICROSECONDS);
    return 1;
}

/* The loops of set-up need the cores at once, and also while tasks are in flight. The hook stands
 * only meanwhile, since any hook slows the workers' search for tasks. Workers that yield need none.
 */
static void make_way_for_loops(bool working)
{
    static int hook = -1;
    if (hook >= 0)
        starpu_idle_hook_deregister(hook);
    hook = working && yield_hook < 0 ? starpu_idle_hook_register(doze, NULL) : -1;
}

elstar_status idle_watch_start(void)
{
    idle.stopping = false;
    const int error = pthread_create(&idle.thread, NULL, pause_when_idle, NULL);
    if (error != 0)
        return FAIL(ELSTAR_ERROR_RUNTIME, "cannot start a thread: %s", strerror(error));
    parallel_observe(make_way_for_loops);
    return ELSTAR_OK;
}

void idle_watch_stop(void)
{
    parallel_observe(NULL);
    wake(true);
    pthread_join(idle.thread, NULL);
}

static unsigned give_way(void *unused)
{
    (void)unused;
    sched_yield();
    return 1;
}

void idle_yield_start(void)
{
    if (yield_hook < 0)
        yield_hook = starpu_idle_hook_register(give_way, NULL);
}

void idle_yield_stop(void)
{
    if (yield_hook >= 0)
        starpu_idle_hook_deregister(yield_hook);
    yield_hook = -1;
}

void engine_hold(void)
{
    atomic_fetch_add(&idle.holds, 1);
}

void engine_unhold(void)
{
    atomic_fetch_sub(&idle.holds, 1);
}

static _Thread_local int visits; /* they nest, and share one hold */

void engine_step_out(void)
{
    engine_unhold();
}

void engine_step_in(void)
{
    engine_hold();
    wake(false);
}

struct visit engine_enter(void)
{
    if (visits++ == 0)
        engine_step_in();
    return (struct visit){cuda_ensure_context()};
}

void engine_leave(struct visit *visit)
{
    cuda_restore_context(visit->cuda_context);
    if (--visits == 0)
        engine_step_out();
}
