/* How the ranks on one machine share out its cores and GPUs. */
#include "runtime/allotment.h"

#include <hwloc.h>
#include <hwloc/glibc-sched.h>
#include <hwloc/linux.h>
#include <string.h>

#include "base/wire.h"
#include "runtime/cuda.h"

static bool overlap(const cpu_set_t *a, const cpu_set_t *b)
{
    cpu_set_t both;
    CPU_AND(&both, a, b);
    return CPU_COUNT(&both) > 0;
}

static struct allotment split_cores(const struct estate *estate, int seat_count,
                                    const struct seat *seats, int own)
{
    const cpu_set_t *allowed = &seats[own].cpus;
    int sharers = 1, place = 0, cores = 0;
    for (int s = 0; s < seat_count; s++) {
        const bool shares = s != own && CPU_EQUAL(&seats[s].cpus, allowed);
        sharers += shares;
        place += shares && s < own;
    }
    for (int c = 0; c < estate->core_count; c++)
        cores += overlap(&estate->cores[c], allowed);
    const int first = cores * place / sharers;
    const int end = MAX(first + 1, cores * (place + 1) / sharers);
    struct allotment part = {.core_count = end - first};
    for (int c = 0, seen = 0; c < estate->core_count; c++)
        if (overlap(&estate->cores[c], allowed) && seen++ >= first && seen <= end)
            CPU_OR(&part.cpus, &part.cpus, &estate->cores[c]);
    CPU_AND(&part.cpus, &part.cpus, allowed);
    if (cores == 0) /* hwloc has been told of another machine */
        part.cpus = *allowed;
    return part;
}

/* A rank has one claim, or several if there are more GPUs than ranks. */
struct claim {
    int seat, gpu;
    cpu_set_t cpus;
};

/* Each open claim gets the emptiest GPU that has fewer than `most`, and is near if that is asked.
 */
static void settle_claims(const struct estate *estate, int gpu_count, bool near, int most,
                          int count, struct claim *claims, int *loads)
{
    for (struct claim *claim = claims; claim < claims + count; claim++) {
        if (claim->gpu >= 0)
            continue;
        for (int g = 0; g < gpu_count; g++)
            if (loads[g] < most && (!near || overlap(&estate->near_gpu[g], &claim->cpus)) &&
                (claim->gpu < 0 || loads[g] < loads[claim->gpu]))
                claim->gpu = g;
        if (claim->gpu >= 0)
            loads[claim->gpu]++;
    }
}

elstar_status allotment_choose(const struct estate *estate, int seat_count,
                               const struct seat *seats, int own, struct allotment *allotment)
{
    const int gpu_count = seats[own].gpu_count;
    *allotment = split_cores(estate, seat_count, seats, own);
    if (gpu_count == 0)
        return ELSTAR_OK;
    SCOPED struct claim *claims = NULL;
    TRY(ALLOCATE(claims, MAX(seat_count, gpu_count)));
    int count = 0, loads[MOST_GPUS] = {0};
    for (int s = 0; s < seat_count; s++)
        if (memcmp(seats[s].gpus, seats[own].gpus, sizeof seats->gpus) == 0)
            claims[count++] = (struct claim){s, -1, split_cores(estate, seat_count, seats, s).cpus};
    for (int first = 0; count < gpu_count; first++)
        claims[count++] = claims[first];
    for (int most = count / gpu_count; most <= divide_up(count, gpu_count); most++) {
        settle_claims(estate, gpu_count, true, most, count, claims, loads);
        settle_claims(estate, gpu_count, false, most, count, claims, loads);
    }
    for (int i = 0; i < count; i++)
        if (claims[i].seat == own) {
            allotment->gpus[allotment->gpu_count++] = claims[i].gpu;
            allotment->gpu_sharers = MAX(allotment->gpu_sharers, loads[claims[i].gpu]);
        }
    return ELSTAR_OK;
}

static elstar_status take_seat(struct seat *seat)
{
    memset(seat, 0, sizeof *seat);
    if (sched_getaffinity(0, sizeof seat->cpus, &seat->cpus) != 0)
        memset(&seat->cpus, 0xff, sizeof seat->cpus);
    seat->gpu_count = MIN(cuda_gpu_count(), MOST_GPUS);
    for (int g = 0; g < seat->gpu_count; g++) {
        struct cuda_card card;
        TRY(cuda_describe(g, &card));
        memcpy(seat->gpus[g], card.bus_address, strlen(card.bus_address));
    }
    return ELSTAR_OK;
}

static elstar_status survey(hwloc_topology_t topology, const struct seat *seat,
                            struct estate *estate)
{
    const int depth = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
    estate->core_count = (int)hwloc_get_nbobjs_by_depth(topology, depth);
    TRY(ALLOCATE(estate->cores, estate->core_count));
    for (int c = 0; c < estate->core_count; c++)
        hwloc_cpuset_to_glibc_sched_affinity(
            topology, hwloc_get_obj_by_depth(topology, depth, (unsigned)c)->cpuset,
            &estate->cores[c], sizeof(cpu_set_t));
    hwloc_bitmap_t near = hwloc_bitmap_alloc();
    for (int g = 0; near && g < seat->gpu_count; g++) {
        char path[64];
        snprintf(path, sizeof path, "/sys/bus/pci/devices/%s/local_cpus", seat->gpus[g]);
        if (hwloc_linux_read_path_as_cpumask(path, near) == 0)
            hwloc_cpuset_to_glibc_sched_affinity(topology, near, &estate->near_gpu[g],
                                                 sizeof(cpu_set_t));
    }
    hwloc_bitmap_free(near);
    return ELSTAR_OK;
}

static elstar_status look_around(struct seat *seat, struct estate *estate)
{
    hwloc_topology_t topology = NULL;
    TRY(take_seat(seat));
    if (hwloc_topology_init(&topology) != 0)
        return FAIL(ELSTAR_ERROR_MEMORY, "out of host memory for a picture of the machine");
    const elstar_status status =
        hwloc_topology_load(topology) == 0
            ? survey(topology, seat, estate)
            : FAIL(ELSTAR_ERROR_RUNTIME, "hwloc cannot describe this machine; try lstopo");
    hwloc_topology_destroy(topology);
    return status;
}

static void estate_clear(struct estate *estate)
{
    free(estate->cores);
}

elstar_status allotment_find(elstar_team *team, struct allotment *allotment)
{
    struct estate estate __attribute__((cleanup(estate_clear))) = {0};
    struct seat seat;
    SCOPED struct seat *seats = NULL;
    int count = 1, own = 0;
    wire_count_neighbours(team->wire, &count, &own);
    TRY_TOGETHER(team, ALLOCATE(seats, count));
    TRY_TOGETHER(team, look_around(&seat, &estate));
    wire_gather_neighbours(team->wire, &seat, sizeof seat, seats);
    return team_agree(team, allotment_choose(&estate, count, seats, own, allotment));
}
