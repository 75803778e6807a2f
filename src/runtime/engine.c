/* StarPU's life cycle. StarPU is one per process, so all runtimes share it. */
#include "runtime/engine.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <starpu.h>
#include <string.h>
#include <unistd.h>

#include "base/limit.h"
#include "base/text.h"
#include "runtime/allotment.h"
#include "runtime/calibration.h"
#include "runtime/cuda.h"
#include "runtime/post.h"

static pthread_mutex_t life_lock = PTHREAD_MUTEX_INITIALIZER;
static int users;
static bool ours, has_spare_core, has_chunks;

/* StarPU-MPI, while a runtime has a team. */
static struct {
    const elstar_team *team;
    int users;
} post;

/* Settings that StarPU takes only from the environment. They stand there while it starts. */
struct defaults {
    int count;
    const char *added[4];
};

static void defaults_add(struct defaults *defaults, const char *name, const char *value)
{
    if (!getenv(name) && setenv(name, value, 0) == 0)
        defaults->added[defaults->count++] = name;
}

static void defaults_remove(struct defaults *defaults)
{
    for (int i = 0; i < defaults->count; i++)
        unsetenv(defaults->added[i]);
}

/* Workers spin. A submitting thread that has to share a core with one keeps it from releasing the
 * scheduler's locks, and each task can then cost a time slice of milliseconds. On several ranks,
 * messages would wait as long. */
static bool can_spare_a_core(const struct starpu_conf *settings, int cores, bool in_team)
{
    enum { MANY_CORES = 8, MANY_IN_A_TEAM = 4 };
    return cores >= (in_team ? MANY_IN_A_TEAM : MANY_CORES) ||
           (cores > 2 && settings->ncuda != 0 && cuda_gpu_count() > 0);
}

static void take_gpus(const struct allotment *own, struct starpu_conf *settings,
                      struct defaults *defaults)
{
    if (own->gpu_count == 0 || settings->ncuda == 0 || getenv("STARPU_WORKERS_CUDAID"))
        return;
    settings->use_explicit_workers_cuda_gpuid = 1;
    settings->ncuda = settings->ncuda < 0 ? own->gpu_count : MIN(settings->ncuda, own->gpu_count);
    for (int i = 0; i < STARPU_NMAXWORKERS; i++)
        settings->workers_cuda_gpuid[i] = (unsigned)own->gpus[i % own->gpu_count];
    struct cuda_card card;
    if (own->gpu_sharers > 1 && cuda_describe(own->gpus[0], &card) == ELSTAR_OK) {
        char limit[24];
        snprintf(limit, sizeof limit, "%lld",
                 (long long)(card.memory_bytes >> 20) * 9 / 10 / own->gpu_sharers);
        defaults_add(defaults, "STARPU_LIMIT_CUDA_MEM", limit);
    }
}

/* StarPU's empty chunks could take all of a small memory, and a large array would wait for ever.
 * Only recent versions are known to heed the variable. */
static void choose_chunks(struct defaults *defaults)
{
    enum { SMALL_MEBIBYTES = 4096 };
    const bool heeded =
        STARPU_MAJOR_VERSION * 10000 + STARPU_MINOR_VERSION * 100 + STARPU_RELEASE_VERSION >= 10407;
    const char *limit = getenv("STARPU_LIMIT_CUDA_MEM");
    defaults_add(defaults, "STARPU_SUBALLOCATOR",
                 limit && strtol(limit, NULL, 10) < SMALL_MEBIBYTES ? "0" : "1");
    const char *chosen = getenv("STARPU_SUBALLOCATOR");
    has_chunks = !heeded || !chosen || strcmp(chosen, "0") != 0;
}

static int initialise(const struct allotment *own, bool in_team)
{
    struct defaults defaults __attribute__((cleanup(defaults_remove))) = {0};
    struct starpu_conf settings;
    starpu_conf_init(&settings);
    settings.catch_signals = 0;
    settings.nopencl = 0;
    if (!cuda_version())
        settings.ncuda = 0;
    take_gpus(own, &settings, &defaults);
    if (settings.ncpus < 0 && settings.reserve_ncpus < 0 &&
        can_spare_a_core(&settings, own->core_count, in_team))
        settings.reserve_ncpus = 1;
    has_spare_core = settings.ncpus < 0 && settings.reserve_ncpus > 0;
    if (!settings.sched_policy_name)
        settings.sched_policy_name = "dmda";

    defaults_add(&defaults, "STARPU_CUDA_PIPELINE", "4"); /* keeps a GPU busy across short tasks */
    choose_chunks(&defaults);
    return starpu_init(&settings);
}

/* StarPU measures the buses again whenever it has another number of cores than the last time under
 * the same name. Ranks with unequal shares would do so at every start. */
static void name_by_cores(struct defaults *defaults, int cores)
{
    char host[256] = "", name[sizeof host + 24];
    gethostname(host, sizeof host - 1);
    snprintf(name, sizeof name, "%.*s-%d-cores", (int)strcspn(host, "."), host, cores);
    defaults_add(defaults, "STARPU_HOSTNAME", name);
}

static elstar_status start_own(const struct allotment *own, bool in_team)
{
    enum { CACHE_LINE = 64 };
    struct defaults defaults __attribute__((cleanup(defaults_remove))) = {0};
    defaults_add(&defaults, "STARPU_WORKERS_GETBIND", "1"); /* or 1.3 ignores the affinity mask */
    if (in_team)
        name_by_cores(&defaults, own->core_count);
    TRY(limit_require_threads(MIN(own->core_count, STARPU_MAXCPUS) + 2, 48 << 20));
    int lock = -1;
    TRY(calibration_begin(&lock));
    const locale_t locale = locale_enter_c();
    const int result = initialise(own, in_team);
    locale_leave(locale);
    close(lock);
    if (result == -ENODEV)
        return FAIL(ELSTAR_ERROR_RUNTIME,
                    "StarPU has no workers; check STARPU_NCPU and STARPU_NCUDA");
    if (result != 0)
        return FAIL(ELSTAR_ERROR_RUNTIME, "StarPU did not start: %s", strerror(-result));

    starpu_malloc_set_align(CACHE_LINE);
    const elstar_status status = idle_watch_start();
    if (status != ELSTAR_OK)
        starpu_shutdown();
    else if (starpu_cpu_worker_get_count() >= (unsigned)own->core_count)
        idle_yield_start();
    return status;
}

static elstar_status join_starpu(const struct allotment *own, bool in_team)
{
    if (users == 0) {
        ours = !starpu_is_initialized();
        has_spare_core = false;
        has_chunks = true;
        if (ours)
            TRY(start_own(own, in_team));
        else if (starpu_init(NULL) != 0) /* counted, so the host may shut down first */
            return FAIL(ELSTAR_ERROR_RUNTIME, "cannot join the program's StarPU");
    }
    users++;
    return ELSTAR_OK;
}

static void leave_starpu(void)
{
    if (--users > 0)
        return;
    if (ours)
        idle_watch_stop();
    idle_yield_stop();
    starpu_shutdown();
}

static elstar_status join_post(const elstar_team *team)
{
    struct defaults defaults __attribute__((cleanup(defaults_remove))) = {0};
    REQUIRE(!post.team || post.team == team,
            "runtime: another one has a different team; destroy it first, or give both the same");
    if (post.users == 0) {
        defaults_add(&defaults, "STARPU_MPI_NOBIND", has_spare_core ? "0" : "1");
        defaults_add(&defaults, "STARPU_MPI_NDETACHED_SEND", "1024");
        TRY(post_start(team));
        if (!has_spare_core)
            idle_yield_start();
    }
    post.team = team;
    post.users++;
    return ELSTAR_OK;
}

static void leave_post(void)
{
    if (--post.users > 0)
        return;
    VISIT_ENGINE;
    post_stop();
    post.team = NULL;
}

/* StarPU's threads take their cores from the calling one, whose own it may change. */
elstar_status engine_start(elstar_team *team)
{
    cpu_set_t affinity;
    const bool have_affinity = sched_getaffinity(0, sizeof affinity, &affinity) == 0;
    struct allotment own = {.core_count = have_affinity ? CPU_COUNT(&affinity) : 0};
    if (team)
        TRY(allotment_find(team, &own));
    pthread_mutex_lock(&life_lock);
    void *context = cuda_current_context();
    if (team)
        sched_setaffinity(0, sizeof own.cpus, &own.cpus);
    elstar_status status = join_starpu(&own, team != NULL);
    if (status == ELSTAR_OK && team) {
        sched_setaffinity(0, sizeof own.cpus, &own.cpus);
        status = join_post(team);
        if (status != ELSTAR_OK)
            leave_starpu();
    }
    if (have_affinity)
        sched_setaffinity(0, sizeof affinity, &affinity);
    cuda_restore_context(context);
    pthread_mutex_unlock(&life_lock);
    return status;
}

void engine_stop(const elstar_team *team)
{
    pthread_mutex_lock(&life_lock);
    void *context = cuda_current_context();
    if (team)
        leave_post();
    leave_starpu();
    cuda_restore_context(context);
    pthread_mutex_unlock(&life_lock);
}

bool engine_is_ours(void)
{
    return ours;
}

bool engine_has_chunks(void)
{
    return has_chunks;
}
