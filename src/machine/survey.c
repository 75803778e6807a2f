/* What this process may use of its machine, and what it takes. */
#include "machine/survey.h"

#include <hwloc/glibc-sched.h>
#include <hwloc/linux.h>
#include <starpu.h>
#include <string.h>

#include "base/cores.h"
#include "base/limit.h"
#include "comm/communicator.h"
#include "machine/cuda_target.h"

static elstar_status load_topology(hwloc_topology_t *topology)
{
    const char *file = getenv("STARPU_HWLOC_INPUT");
    TRY(limit_require_room(0, "a picture of the machine"));
    if (hwloc_topology_init(topology) != 0) {
        *topology = NULL;
        return FAIL(ELSTAR_ERROR_MEMORY, "out of host memory for a picture of the machine");
    }
    if (file && *file)
        hwloc_topology_set_xml(*topology, file);
    TRY(limit_require_room(0, "a picture of the machine"));
    if (hwloc_topology_load(*topology) != 0)
        return FAIL(ELSTAR_ERROR_RUNTIME, "hwloc cannot describe this machine; try lstopo");
    return ELSTAR_OK;
}

/* The calling thread's. If hwloc has been told of another machine, they are all of that one's. */
static void find_cpus(hwloc_topology_t topology, cpu_set_t *cpus)
{
    const char *heeded = getenv("STARPU_WORKERS_GETBIND");
    if (!hwloc_topology_is_thissystem(topology) || (heeded && strcmp(heeded, "0") == 0) ||
        sched_getaffinity(0, sizeof *cpus, cpus) != 0)
        hwloc_cpuset_to_glibc_sched_affinity(topology, hwloc_topology_get_topology_cpuset(topology),
                                             cpus, sizeof *cpus);
}

static void find_near_cpus(hwloc_topology_t topology, const char *bus_address, cpu_set_t *cpus)
{
    char path[64];
    snprintf(path, sizeof path, "/sys/bus/pci/devices/%s/local_cpus", bus_address);
    hwloc_bitmap_t near = hwloc_bitmap_alloc();
    if (near && hwloc_linux_read_path_as_cpumask(path, near) == 0)
        hwloc_cpuset_to_glibc_sched_affinity(topology, near, cpus, sizeof *cpus);
    hwloc_bitmap_free(near);
}

static elstar_status add_gpu(hwloc_topology_t topology, int ordinal, struct allowance *allowance)
{
    const struct cuda_compiler compiler = cuda_compiler();
    struct cuda_card card;
    for (int g = 0; g < allowance->gpu_count; g++)
        if (allowance->gpus[g].ordinal == ordinal)
            return ELSTAR_OK;
    TRY(cuda_describe(ordinal, &card));
    if (cuda_check_card(&compiler, &card) != ELSTAR_OK) {
        warn_user("GPU %d is left out: %s", ordinal, elstar_error_message());
        return ELSTAR_OK;
    }
    struct visible_gpu *gpu = &allowance->gpus[allowance->gpu_count++];
    gpu->ordinal = ordinal;
    gpu->memory_bytes = card.memory_bytes;
    gpu->is_open = cuda_is_open(ordinal);
    memcpy(gpu->uuid, card.uuid, sizeof gpu->uuid);
    find_near_cpus(topology, card.bus_address, &gpu->near);
    return ELSTAR_OK;
}

static elstar_status find_gpus(hwloc_topology_t topology, struct allowance *allowance)
{
    const char *most = getenv("STARPU_NCUDA"), *named = getenv("STARPU_WORKERS_CUDAID");
    if (most && strcmp(most, "0") == 0)
        return ELSTAR_OK;
    const int count = MIN(cuda_gpu_count(), MIN(STARPU_MAXCUDADEVS, MOST_GPUS));
    allowance->gpus_are_named = named != NULL;
    for (int ordinal = 0; !named && ordinal < count; ordinal++)
        TRY(add_gpu(topology, ordinal, allowance));
    for (char *end = NULL; named && count > 0; named = end) {
        const long ordinal = strtol(named, &end, 10);
        if (end == named)
            break;
        if (ordinal < 0 || ordinal >= count)
            return FAIL(ELSTAR_ERROR_RUNTIME,
                        "STARPU_WORKERS_CUDAID names GPU %ld, and this process has %d", ordinal,
                        count);
        TRY(add_gpu(topology, (int)ordinal, allowance));
    }
    return ELSTAR_OK;
}

static elstar_status look_around(struct survey *survey, struct allowance *allowance)
{
    TRY(cores_check_setting());
    TRY(load_topology(&survey->topology));
    find_cpus(survey->topology, &allowance->cpus);
    return starpu_is_initialized() ? ELSTAR_OK : find_gpus(survey->topology, allowance);
}

elstar_status survey_take(elstar_team *team, struct survey *survey)
{
    SCOPED struct allowance *allowances = NULL;
    struct allowance allowance = {0};
    int count = 1, own = 0;
    if (team)
        communicator_count_local(team->communicator, &count, &own);
    TRY_TOGETHER(team, ALLOCATE(allowances, count));
    TRY_TOGETHER(team, look_around(survey, &allowance));
    if (team)
        communicator_gather_local(team->communicator, &allowance, sizeof allowance, allowances);
    else
        *allowances = allowance;
    return team_agree(team,
                      allotment_choose(survey->topology, count, allowances, own, &survey->own));
}

void survey_clear(struct survey *survey)
{
    if (survey->topology)
        hwloc_topology_destroy(survey->topology);
}

void survey_confine_thread(const struct survey *survey)
{
    if (survey->topology && hwloc_topology_is_thissystem(survey->topology))
        sched_setaffinity(0, sizeof survey->own.cpus, &survey->own.cpus);
}
