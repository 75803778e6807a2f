/* How the ranks on one machine share out its cores and GPUs, and where their threads run. */
#include "machine/allotment.h"

#include <hwloc/glibc-sched.h>
#include <string.h>

/* ---- Cores ---- */

static bool overlap(const cpu_set_t *a, const cpu_set_t *b)
{
    cpu_set_t both;
    CPU_AND(&both, a, b);
    return CPU_COUNT(&both) > 0;
}

/* The next core that has one of `allowed`, in hwloc's order, in which neighbours share the most. */
static hwloc_obj_t next_core(hwloc_topology_t topology, const cpu_set_t *allowed, hwloc_obj_t core,
                             cpu_set_t *cpus)
{
    const int depth = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
    while ((core = hwloc_get_next_obj_by_depth(topology, depth, core))) {
        hwloc_cpuset_to_glibc_sched_affinity(topology, core->cpuset, cpus, sizeof *cpus);
        CPU_AND(cpus, cpus, allowed);
        if (CPU_COUNT(cpus) > 0)
            break;
    }
    return core;
}

/* Returns the number of the rank's cores. */
static int split_cores(hwloc_topology_t topology, int rank_count,
                       const struct allowance *allowances, int rank, cpu_set_t *part)
{
    const cpu_set_t *allowed = &allowances[rank].cpus;
    int sharers = 1, place = 0, cores = 0, seen = 0;
    for (int r = 0; r < rank_count; r++) {
        const bool shares = r != rank && CPU_EQUAL(&allowances[r].cpus, allowed);
        sharers += shares;
        place += shares && r < rank;
    }
    cpu_set_t cpus;
    for (hwloc_obj_t core = NULL; (core = next_core(topology, allowed, core, &cpus));)
        cores++;
    const int first = cores * place / sharers;
    const int end = MAX(first + 1, cores * (place + 1) / sharers);
    CPU_ZERO(part);
    for (hwloc_obj_t core = NULL; (core = next_core(topology, allowed, core, &cpus));)
        if (seen++ >= first && seen <= end)
            CPU_OR(part, part, &cpus);
    return end - first;
}

/* ---- GPUs ---- */

/* A rank, and the GPUs that it has taken so far, as places in its allowance. */
struct taker {
    const struct allowance *allowance;
    cpu_set_t cpus;
    int ids[MOST_GPUS]; /* a GPU has the same one on all ranks */
    int count, taken[MOST_GPUS];
    bool asked; /* in the present search for a swap */
};

struct deal {
    int rank_count;
    struct taker *takers;
    int *loads;        /* [id] */
    int most;          /* ranks that a GPU may have by now */
    bool lists_differ; /* in their first GPU, which is then the one that the launcher means */
};

/* From the strongest reason to take a GPU to none. */
enum reason { ALREADY_OPEN, LISTED_FIRST, NEAR, VISIBLE };

static bool has_reason(const struct deal *deal, const struct taker *taker, int g,
                       enum reason reason)
{
    const struct visible_gpu *gpu = &taker->allowance->gpus[g];
    return reason == ALREADY_OPEN   ? gpu->is_open
           : reason == LISTED_FIRST ? deal->lists_differ && g == 0
           : reason == NEAR         ? overlap(&gpu->near, &taker->cpus)
                                    : true;
}

static void take(const struct deal *deal, struct taker *taker, int g)
{
    taker->taken[taker->count++] = g;
    deal->loads[taker->ids[g]]++;
}

static bool take_emptiest(const struct deal *deal, struct taker *taker, enum reason reason)
{
    int best = -1, least = deal->most;
    for (int g = 0; g < taker->allowance->gpu_count; g++)
        if (deal->loads[taker->ids[g]] < least && has_reason(deal, taker, g, reason)) {
            best = g;
            least = deal->loads[taker->ids[g]];
        }
    if (best >= 0)
        take(deal, taker, best);
    return best >= 0;
}

/* A rank whose GPUs are all full takes the place of one that can go elsewhere. */
static bool take_by_swapping(const struct deal *deal, struct taker *taker)
{
    taker->asked = true;
    if (take_emptiest(deal, taker, VISIBLE))
        return true;
    for (int g = 0; g < taker->allowance->gpu_count; g++)
        for (struct taker *other = deal->takers; other < deal->takers + deal->rank_count; other++) {
            if (other->asked || other->count != 1 || other->allowance->gpus_are_named ||
                other->ids[other->taken[0]] != taker->ids[g] || !take_by_swapping(deal, other))
                continue;
            deal->loads[taker->ids[g]]--;
            other->taken[0] = other->taken[--other->count];
            take(deal, taker, g);
            return true;
        }
    return false;
}

/* Gives one more GPU, if there is room on one, to each rank that has `count` of them. */
static void deal_round(const struct deal *deal, int count)
{
    const enum reason strongest = deal->rank_count > 1 ? ALREADY_OPEN : VISIBLE;
    for (enum reason reason = strongest; reason <= VISIBLE; reason++)
        for (int r = 0; r < deal->rank_count; r++)
            if (deal->takers[r].count == count)
                take_emptiest(deal, &deal->takers[r], reason);
    for (int r = 0; count == 0 && r < deal->rank_count; r++) {
        for (int other = 0; other < deal->rank_count; other++)
            deal->takers[other].asked = false;
        if (deal->takers[r].count == 0)
            take_by_swapping(deal, &deal->takers[r]);
    }
}

/* A GPU's id: its place in the allowance of the first rank that sees it. */
static int identify(const struct allowance *allowances, const char *uuid)
{
    for (int r = 0;; r++)
        for (int g = 0; g < allowances[r].gpu_count; g++)
            if (strcmp(allowances[r].gpus[g].uuid, uuid) == 0)
                return r * MOST_GPUS + g;
}

static bool someone_lacks_a_gpu(const struct deal *deal)
{
    for (int r = 0; r < deal->rank_count; r++)
        if (deal->takers[r].count == 0 && deal->takers[r].allowance->gpu_count > 0)
            return true;
    return false;
}

static void deal_gpus(struct deal *deal, const struct allowance *allowances)
{
    for (int r = 0; r < deal->rank_count; r++) {
        struct taker *taker = &deal->takers[r];
        for (int g = 0; g < allowances[r].gpu_count; g++) {
            taker->ids[g] = identify(allowances, allowances[r].gpus[g].uuid);
            if (allowances[r].gpus_are_named)
                take(deal, taker, g);
        }
        deal->lists_differ |= taker->ids[0] != deal->takers[0].ids[0];
    }
    for (deal->most = 1; someone_lacks_a_gpu(deal); deal->most++)
        deal_round(deal, 0);
    deal->most = 1;
    for (int count = 1; count < MOST_GPUS; count++)
        deal_round(deal, count);
}

elstar_status allotment_choose(hwloc_topology_t topology, int rank_count,
                               const struct allowance *allowances, int own,
                               struct allotment *allotment)
{
    SCOPED struct taker *takers = NULL;
    SCOPED int *loads = NULL;
    TRY(ALLOCATE(takers, rank_count));
    TRY(ALLOCATE(loads, (int64_t)rank_count * MOST_GPUS));
    *allotment = (struct allotment){0};
    allotment->core_count = split_cores(topology, rank_count, allowances, own, &allotment->cpus);
    if (allowances[own].gpu_count == 0)
        return ELSTAR_OK;
    for (int r = 0; r < rank_count; r++) {
        takers[r].allowance = &allowances[r];
        split_cores(topology, rank_count, allowances, r, &takers[r].cpus);
    }
    deal_gpus(&(struct deal){.rank_count = rank_count, .takers = takers, .loads = loads},
              allowances);
    for (int i = 0; i < takers[own].count; i++) {
        const int g = takers[own].taken[i];
        allotment->gpus[allotment->gpu_count++] = allowances[own].gpus[g];
        allotment->gpu_sharers = MAX(allotment->gpu_sharers, loads[takers[own].ids[g]]);
    }
    return ELSTAR_OK;
}

/* ---- Workers ---- */

/* Appends up to `most` of a core's hardware threads, and takes the whole core out of `vacant`. */
static int occupy(hwloc_topology_t topology, hwloc_obj_t core, int most, cpu_set_t *vacant,
                  unsigned *places)
{
    int count = 0;
    for (hwloc_obj_t thread = NULL; (thread = hwloc_get_next_obj_inside_cpuset_by_type(
                                         topology, core->cpuset, HWLOC_OBJ_PU, thread));) {
        if (count < most && CPU_ISSET(thread->os_index, vacant))
            places[count++] = thread->logical_index;
        CPU_CLR(thread->os_index, vacant);
    }
    return count;
}

int allotment_place_workers(hwloc_topology_t topology, const struct allotment *allotment,
                            int threads_per_core, unsigned *places)
{
    cpu_set_t vacant = allotment->cpus, near, unused;
    int count = 0;
    for (int g = 0; g < allotment->gpu_count; g++) {
        CPU_AND(&near, &vacant, &allotment->gpus[g].near);
        hwloc_obj_t core = next_core(topology, CPU_COUNT(&near) ? &near : &vacant, NULL, &unused);
        if (core)
            count += occupy(topology, core, 1, &vacant, places + count);
    }
    for (hwloc_obj_t core = NULL; (core = next_core(topology, &vacant, core, &unused));)
        count += occupy(topology, core, threads_per_core, &vacant, places + count);
    return count;
}
