/* StarPU's life cycle. StarPU is one per process, so all runtimes share it. */
#include "machine/engine.h"

#include <hwloc/glibc-sched.h>
#include <pthread.h>
#include <starpu.h>

#include "base/cores.h"
#include "base/environment.h"
#include "base/parallel.h"
#include "comm/transport.h"
#include "machine/startup.h"

static pthread_mutex_t life_lock = PTHREAD_MUTEX_INITIALIZER;
static int users;
static bool ours;
static struct startup startup;

/* Of each memory node, what StarPU counts on and must not use. */
static int64_t withheld_bytes[STARPU_MAXNODES];

/* StarPU-MPI, while a runtime has a team. */
static struct {
    const elstar_team *team;
    int users;
} transport;

/* ---- GPUs ---- */

/* StarPU counts on nine tenths of a card, whoever else is using it, and would wait for ever for
 * memory that they have. */
static elstar_status withhold_memory(int worker, int sharers)
{
    const unsigned node = starpu_worker_get_memory_node((unsigned)worker);
    int64_t free_bytes = 0;
    TRY(cuda_free_bytes(starpu_worker_get_devid(worker), &free_bytes));
    const int64_t usable = free_bytes / 10 * 9 / (getenv("STARPU_LIMIT_CUDA_MEM") ? 1 : sharers);
    const int64_t excess = engine_memory_bytes((int)node) - MAX(usable, 1);
    if (excess > 0) {
        starpu_memory_allocate(node, (size_t)excess, STARPU_MEMORY_OVERFLOW);
        withheld_bytes[node] += excess;
    }
    return ELSTAR_OK;
}

static void enter_own_gpu(void *unused)
{
    (void)unused;
    cuda_ensure_context();
}

static elstar_status prepare_gpus(int sharers)
{
    if (!cuda_version() || starpu_cuda_worker_get_count() == 0)
        return ELSTAR_OK;
    TRY(cuda_set_fallback(
        starpu_worker_get_devid(starpu_worker_get_by_type(STARPU_CUDA_WORKER, 0))));
    if (!ours)
        return ELSTAR_OK;
    if (starpu_cpu_worker_get_count() > 0) /* they pin memory */
        starpu_execute_on_each_worker(enter_own_gpu, NULL, STARPU_CPU);
    for (int i = 0; i < (int)starpu_cuda_worker_get_count(); i++)
        TRY(withhold_memory(starpu_worker_get_by_type(STARPU_CUDA_WORKER, i), sharers));
    return ELSTAR_OK;
}

/* ---- StarPU ---- */

static void shut_down(void)
{
    for (unsigned node = 0; node < STARPU_MAXNODES; node++)
        if (withheld_bytes[node] > 0) {
            starpu_memory_deallocate(node, (size_t)withheld_bytes[node]);
            withheld_bytes[node] = 0;
        }
    cuda_ensure_context();
    starpu_shutdown();
    cuda_set_fallback(-1);
}

static elstar_status start_starpu(const struct survey *survey, bool in_team)
{
    const struct allotment *own = &survey->own;
    ours = !starpu_is_initialized();
    startup = (struct startup){.has_chunks = true};
    if (ours)
        TRY(startup_run(survey, in_team, &startup));
    else if (starpu_init(NULL) != 0) /* counted, so the host may shut down first */
        return FAIL(ELSTAR_ERROR_RUNTIME, "cannot join the program's StarPU");
    elstar_status status = prepare_gpus(MAX(own->gpu_sharers, 1));
    if (status == ELSTAR_OK && ours)
        status = idle_watch_start();
    const int cores = in_team ? own->core_count : CPU_COUNT(&own->cpus);
    if (status != ELSTAR_OK)
        shut_down();
    else if (ours && (int)starpu_cpu_worker_get_count() >= cores)
        idle_yield_start();
    return status;
}

static void leave_starpu(void)
{
    if (--users > 0)
        return;
    if (ours)
        idle_watch_stop();
    idle_yield_stop();
    shut_down();
    cores_assign(NULL);
    parallel_stop();
}

/* A program's own StarPU may have bound the calling thread, so its workers' cores count too. */
static void assign_cores(const struct survey *survey)
{
    if (!survey->topology || !hwloc_topology_is_thissystem(survey->topology))
        return;
    cpu_set_t cpus = survey->own.cpus, of_worker;
    for (int w = 0; !ours && w < (int)starpu_worker_get_count(); w++) {
        hwloc_cpuset_t bound = starpu_worker_get_hwloc_cpuset(w);
        if (!bound)
            continue;
        hwloc_cpuset_to_glibc_sched_affinity(survey->topology, bound, &of_worker, sizeof of_worker);
        CPU_OR(&cpus, &cpus, &of_worker);
        hwloc_bitmap_free(bound);
    }
    cores_assign(&cpus);
}

/* ---- StarPU-MPI ---- */

static elstar_status start_transport(const elstar_team *team)
{
    SCOPED_DEFAULTS struct defaults defaults = {0};
    VISIT_ENGINE;
    if (!startup.has_spare_core)
        TRY(defaults_add(&defaults, "STARPU_MPI_NOBIND", "1"));
    TRY(defaults_add(&defaults, "STARPU_MPI_NDETACHED_SEND", "1024"));
    /* Given a CUDA-aware MPI, StarPU 1.4 would hand it device memory. */
    TRY(defaults_add(&defaults, "STARPU_MPI_GPUDIRECT", "0"));
    TRY(transport_start(team));
    if (starpu_cuda_worker_get_count() > 0)
        transport_run_on_thread(team, enter_own_gpu);
    if (!startup.has_spare_core)
        idle_yield_start();
    return ELSTAR_OK;
}

static elstar_status join_transport(const elstar_team *team)
{
    REQUIRE(!transport.team || transport.team == team,
            "runtime: another one has a different team; destroy it first, or give both the same");
    if (transport.users == 0)
        TRY(start_transport(team));
    transport.team = team;
    transport.users++;
    return ELSTAR_OK;
}

static void leave_transport(void)
{
    if (--transport.users > 0)
        return;
    VISIT_ENGINE;
    transport_stop(transport.team);
    transport.team = NULL;
}

/* ---- Both ---- */

static elstar_status join(elstar_team *team)
{
    struct survey survey __attribute__((cleanup(survey_clear))) = {0};
    if (team || users == 0)
        TRY(survey_take(team, &survey));
    survey_confine_thread(&survey);
    if (users == 0)
        TRY(start_starpu(&survey, team != NULL));
    users++;
    assign_cores(&survey);
    const elstar_status status = team ? join_transport(team) : ELSTAR_OK;
    if (status != ELSTAR_OK)
        leave_starpu();
    return status;
}

elstar_status engine_start(elstar_team *team)
{
    cpu_set_t affinity;
    const bool have_affinity = sched_getaffinity(0, sizeof affinity, &affinity) == 0;
    pthread_mutex_lock(&life_lock);
    void *context = cuda_current_context();
    const elstar_status status = join(team);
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
        leave_transport();
    leave_starpu();
    cuda_restore_context(context);
    pthread_mutex_unlock(&life_lock);
}

int64_t engine_memory_bytes(int node)
{
    return starpu_memory_get_total((unsigned)node) - withheld_bytes[node];
}

bool engine_is_ours(void)
{
    return ours;
}

bool engine_has_chunks(void)
{
    return startup.has_chunks;
}
