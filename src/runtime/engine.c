/* StarPU's life cycle. StarPU is one per process, so all runtimes share it. */
#include "runtime/engine.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <starpu.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "runtime/calibration.h"
#include "runtime/cuda.h"

static pthread_mutex_t life_lock = PTHREAD_MUTEX_INITIALIZER;
static int users;
static bool ours;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    pthread_t thread;
    atomic_long holds;
    bool visited, paused, stopping;
} idle = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};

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
    return (struct visit){cuda_current_context()};
}

void engine_leave(struct visit *visit)
{
    cuda_restore_context(visit->cuda_context);
    if (--visits == 0)
        engine_step_out();
}

/* Workers spin. A submitting thread that has to share a core with one keeps it from releasing the
 * scheduler's locks, and each task can then cost a time slice of milliseconds. */
static bool can_spare_a_core(const struct starpu_conf *settings, int cores)
{
    enum { MANY_CORES = 8 };
    return cores >= MANY_CORES || (cores > 2 && settings->ncuda != 0 && cuda_has_gpus());
}

static int initialise(int cores)
{
    enum { SMALL_MEBIBYTES = 512 };
    struct starpu_conf settings;
    starpu_conf_init(&settings);
    settings.catch_signals = 0;
    settings.nopencl = 0;
    if (!cuda_version())
        settings.ncuda = 0;
    if (settings.ncpus < 0 && settings.reserve_ncpus < 0 && can_spare_a_core(&settings, cores))
        settings.reserve_ncpus = 1;
    if (!settings.sched_policy_name)
        settings.sched_policy_name = "dmda";

    /* StarPU takes these only from the environment, so they stand there while it starts. */
    const char *limit = getenv("STARPU_LIMIT_CUDA_MEM");
    const bool little_memory = limit && strtol(limit, NULL, 10) < SMALL_MEBIBYTES;
    const char *const defaults[][2] = {
        {"STARPU_WORKERS_GETBIND", "1"}, /* or version 1.3 ignores the affinity mask */
        {"STARPU_CUDA_PIPELINE", "4"},   /* keeps a GPU busy across short tasks */
        /* Its empty chunks could take all of a small memory, and a large array would wait for ever.
         */
        {"STARPU_SUBALLOCATOR", little_memory ? "0" : "1"}};
    enum { COUNT = sizeof defaults / sizeof *defaults };
    bool added[COUNT];
    for (int i = 0; i < COUNT; i++)
        added[i] = !getenv(defaults[i][0]) && setenv(defaults[i][0], defaults[i][1], 0) == 0;
    const int result = starpu_init(&settings);
    for (int i = 0; i < COUNT; i++)
        if (added[i])
            unsetenv(defaults[i][0]);
    return result;
}

static elstar_status start_own(void)
{
    enum { CACHE_LINE = 64 };
    int lock = -1;
    TRY(calibration_begin(&lock));
    cpu_set_t affinity;
    const bool have_affinity = sched_getaffinity(0, sizeof affinity, &affinity) == 0;
    const locale_t locale = locale_enter_c();
    const int result = initialise(have_affinity ? CPU_COUNT(&affinity) : 0);
    locale_leave(locale);
    if (have_affinity)
        sched_setaffinity(0, sizeof affinity, &affinity);
    close(lock);
    if (result == -ENODEV)
        return FAIL(ELSTAR_ERROR_RUNTIME,
                    "StarPU has no workers; check STARPU_NCPU and STARPU_NCUDA");
    if (result != 0)
        return FAIL(ELSTAR_ERROR_RUNTIME, "StarPU did not start: %s", strerror(-result));

    starpu_malloc_set_align(CACHE_LINE);
    idle.stopping = false;
    const int error = pthread_create(&idle.thread, NULL, pause_when_idle, NULL);
    if (error != 0) {
        starpu_shutdown();
        return FAIL(ELSTAR_ERROR_RUNTIME, "cannot start a thread: %s", strerror(error));
    }
    return ELSTAR_OK;
}

elstar_status engine_start(void)
{
    elstar_status status = ELSTAR_OK;
    pthread_mutex_lock(&life_lock);
    if (users == 0) {
        void *context = cuda_current_context();
        ours = !starpu_is_initialized();
        if (ours)
            status = start_own();
        else if (starpu_init(NULL) != 0) /* counted, so the host may shut down first */
            status = FAIL(ELSTAR_ERROR_RUNTIME, "cannot join the program's StarPU");
        cuda_restore_context(context);
    }
    users += status == ELSTAR_OK;
    pthread_mutex_unlock(&life_lock);
    return status;
}

void engine_stop(void)
{
    pthread_mutex_lock(&life_lock);
    if (--users == 0) {
        if (ours) {
            wake(true);
            pthread_join(idle.thread, NULL);
        }
        void *context = cuda_current_context();
        starpu_shutdown();
        cuda_restore_context(context);
    }
    pthread_mutex_unlock(&life_lock);
}

bool engine_is_ours(void)
{
    return ours;
}
