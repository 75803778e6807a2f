/* How the ranks on one machine share out its cores and GPUs, and where their threads run. */
#ifndef ELSTAR_MACHINE_ALLOTMENT_H
#define ELSTAR_MACHINE_ALLOTMENT_H

#include <hwloc.h>
#include <sched.h>

#include "comm/team.h"
#include "machine/cuda.h"

enum { MOST_GPUS = 32 };

struct visible_gpu {
    int ordinal; /* which other ranks may give to another GPU */
    char uuid[UUID_BYTES];
    int64_t memory_bytes;
    bool is_open; /* the program has a context on it */
    cpu_set_t near;
};

/* What the launcher and the user allow a rank. */
struct allowance {
    cpu_set_t cpus;
    int gpu_count;
    struct visible_gpu gpus[MOST_GPUS];
    bool gpus_are_named; /* by the user, so the rank takes them all */
};

/* What a rank takes. */
struct allotment {
    cpu_set_t cpus;
    int core_count;
    int gpu_count;
    struct visible_gpu gpus[MOST_GPUS];
    int gpu_sharers; /* the most ranks on any of them */
};

/* Ranks with the same cores split them. Each GPU goes to a rank that sees it, and ranks share GPUs
 * only where there are too few, and then evenly. */
elstar_status allotment_choose(hwloc_topology_t topology, int rank_count,
                               const struct allowance *allowances, int own,
                               struct allotment *allotment);

/* Lists one hardware thread for each worker, by hwloc's logical index, and returns how many: first
 * one near each GPU, and then the rest. `places` has room for CPU_SETSIZE. */
int allotment_place_workers(hwloc_topology_t topology, const struct allotment *allotment,
                            int threads_per_core, unsigned *places);

#endif
