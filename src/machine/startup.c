/* Starts a StarPU of Elstar's own on the cores and GPUs that the process takes. */
#include "machine/startup.h"

#include <errno.h>
#include <hwloc/glibc-sched.h>
#include <starpu.h>
#include <string.h>
#include <unistd.h>

#include "base/limit.h"
#include "base/text.h"
#include "machine/calibration.h"

enum {
    STARPU_NUMBER =
        STARPU_MAJOR_VERSION * 10000 + STARPU_MINOR_VERSION * 100 + STARPU_RELEASE_VERSION
};

static long number_from(const char *variable, long otherwise)
{
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : otherwise;
}

static void name_gpus(const struct allotment *own, struct starpu_conf *settings)
{
    settings->ncuda = own->gpu_count;
    settings->use_explicit_workers_cuda_gpuid = own->gpu_count > 0;
    for (int i = 0; own->gpu_count > 0 && i < STARPU_NMAXWORKERS; i++)
        settings->workers_cuda_gpuid[i] = (unsigned)own->gpus[i % own->gpu_count].ordinal;
}

/* Workers spin. A submitting thread that has to share a core with one keeps it from releasing the
 * scheduler's locks, and each task can then cost a time slice of milliseconds. On several ranks,
 * messages would wait as long. */
static bool can_spare_a_core(const struct allotment *own, int places, bool in_team)
{
    enum { MANY_CPUS = 8, MANY_CORES_IN_A_TEAM = 4 };
    if (own->gpu_count > 0)
        return places > MAX(2, own->gpu_count);
    return places > 1 &&
           (in_team ? own->core_count >= MANY_CORES_IN_A_TEAM : CPU_COUNT(&own->cpus) >= MANY_CPUS);
}

/* Told to heed the mask, StarPU 1.3 numbers the hardware threads within it. */
static void number_within(hwloc_topology_t topology, const cpu_set_t *cpus)
{
    hwloc_bitmap_t mask = hwloc_bitmap_alloc();
    if (mask && hwloc_cpuset_from_glibc_sched_affinity(topology, mask, cpus, sizeof *cpus) == 0 &&
        hwloc_topology_is_thissystem(topology))
        (void)!hwloc_topology_restrict(topology, mask, 0);
    hwloc_bitmap_free(mask);
}

/* Left to itself, StarPU 1.3 ignores the affinity mask, and 1.4 ignores one that has gaps. Neither
 * looks for a core near a GPU that it has been given by number. Returns whether a core is spare. */
static bool bind_workers(const struct survey *survey, const struct allotment *own, bool in_team,
                         struct starpu_conf *settings)
{
    unsigned places[CPU_SETSIZE];
    if (STARPU_NUMBER < 10400 && number_from("STARPU_WORKERS_GETBIND", 0) != 0)
        number_within(survey->topology, &own->cpus);
    const int threads_per_core = (int)MAX(1, number_from("STARPU_NTHREADS_PER_CORE", 1));
    const int count = allotment_place_workers(survey->topology, own, threads_per_core, places);
    if (count == 0)
        return false;
    settings->use_explicit_workers_bindid = 1;
    for (int i = 0; i < STARPU_NMAXWORKERS; i++)
        settings->workers_bindid[i] = places[i % count];
    if (settings->ncpus >= 0)
        return false;
    const bool spares = settings->reserve_ncpus < 0 && can_spare_a_core(own, count, in_team);
    settings->ncpus = MAX(0, count - own->gpu_count - spares);
    return spares || settings->reserve_ncpus > 0;
}

static bool has_gaps(const struct survey *survey)
{
    int runs = 0;
    bool inside = false;
    for (hwloc_obj_t thread = NULL;
         (thread = hwloc_get_next_obj_by_type(survey->topology, HWLOC_OBJ_PU, thread));) {
        const bool allowed = CPU_ISSET(thread->os_index, &survey->own.cpus);
        runs += allowed && !inside;
        inside = allowed;
    }
    return runs > 1;
}

/* StarPU's empty chunks could take all of a small memory, and a large array would wait for ever.
 * Only recent versions are known to heed the variable. */
static elstar_status choose_chunks(const struct allotment *own, struct defaults *defaults,
                                   bool *has_chunks)
{
    enum { SMALL_MEBIBYTES = 4096 };
    for (int g = 0; g < own->gpu_count; g++) {
        const long mebibytes = (own->gpus[g].memory_bytes >> 20) / own->gpu_sharers;
        if (number_from("STARPU_LIMIT_CUDA_MEM", mebibytes) < SMALL_MEBIBYTES)
            TRY(defaults_add(defaults, "STARPU_SUBALLOCATOR", "0"));
    }
    *has_chunks = STARPU_NUMBER < 10407 || number_from("STARPU_SUBALLOCATOR", 1) != 0;
    return ELSTAR_OK;
}

/* Before its threads start, StarPU may time copies of 32 MiB between NUMA nodes. */
static elstar_status require_room(hwloc_topology_t topology, const struct starpu_conf *settings)
{
    enum { OTHER_THREADS = 2, CALIBRATION_BYTES = 64 << 20 };
    const int workers = MIN(MAX(settings->ncpus, 0), STARPU_MAXCPUS) + settings->ncuda;
    if (hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_NUMANODE) > 1)
        TRY(limit_require_room(CALIBRATION_BYTES, "StarPU's measurements"));
    return limit_require_threads(workers + OTHER_THREADS);
}

static elstar_status initialise(const struct survey *survey, struct starpu_conf *settings)
{
    enum { CACHE_LINE = 64 };
    /* StarPU 1.4 would warn that it ignores such a mask, though the workers keep to it. */
    if (STARPU_NUMBER >= 10400 && has_gaps(survey) && number_from("STARPU_WORKERS_NOBIND", 0) == 0)
        hwloc_set_cpubind(survey->topology, hwloc_topology_get_topology_cpuset(survey->topology),
                          HWLOC_CPUBIND_THREAD);
    const locale_t locale = locale_enter_c();
    const int result = starpu_init(settings);
    locale_leave(locale);
    survey_confine_thread(survey);
    if (result == -ENODEV)
        return FAIL(ELSTAR_ERROR_RUNTIME,
                    "StarPU has no workers; check STARPU_NCPU and STARPU_NCUDA");
    if (result != 0)
        return FAIL(ELSTAR_ERROR_RUNTIME, "StarPU did not start: %s", strerror(-result));
    starpu_malloc_set_align(CACHE_LINE);
    return ELSTAR_OK;
}

elstar_status startup_run(const struct survey *survey, bool in_team, struct startup *startup)
{
    SCOPED_DEFAULTS struct defaults defaults = {0};
    struct allotment own = survey->own;
    struct starpu_conf settings;
    starpu_conf_init(&settings); /* it has the user's variables now, and need not read them again */
    settings.precedence_over_environment_variables = 1;
    settings.catch_signals = (int)number_from("STARPU_CATCH_SIGNALS", 0);
    settings.nopencl = MAX(settings.nopencl, 0);
    if (!settings.sched_policy_name)
        settings.sched_policy_name = "dmda";
    if (settings.ncuda >= 0)
        own.gpu_count = MIN(own.gpu_count, settings.ncuda);
    name_gpus(&own, &settings);
    startup->has_spare_core = bind_workers(survey, &own, in_team, &settings);
    TRY(require_room(survey->topology, &settings));

    if (own.gpu_count > 0) /* keeps a GPU busy across short tasks */
        TRY(defaults_add(&defaults, "STARPU_CUDA_PIPELINE", "4"));
    TRY(choose_chunks(&own, &defaults, &startup->has_chunks));
    int lock = -1;
    TRY(calibration_begin(survey->topology, own.gpu_count, in_team, &defaults, &lock));
    const elstar_status status = initialise(survey, &settings);
    close(lock);
    return status;
}
