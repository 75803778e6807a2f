/* How the ranks on one machine share out its cores and GPUs. */
#ifndef ELSTAR_RUNTIME_ALLOTMENT_H
#define ELSTAR_RUNTIME_ALLOTMENT_H

#include <sched.h>

#include "base/team.h"

enum { MOST_GPUS = 32 };

/* What the launcher allows a rank. */
struct seat {
    cpu_set_t cpus;
    int gpu_count;
    char gpus[MOST_GPUS][16]; /* their bus addresses, by CUDA's ordinal */
};

/* The machine as one rank sees it. */
struct estate {
    int core_count;
    cpu_set_t *cores;              /* in hwloc's order, so that neighbours share the most */
    cpu_set_t near_gpu[MOST_GPUS]; /* by that rank's ordinal */
};

struct allotment {
    cpu_set_t cpus;
    int core_count;
    int gpu_count, gpus[MOST_GPUS]; /* ordinals */
    int gpu_sharers;                /* the most ranks on any of them */
};

/* Ranks with the same cores split them, and ranks with the same GPUs deal them out, near ones
 * first. Where there are too few, ranks share evenly. */
elstar_status allotment_choose(const struct estate *estate, int seat_count,
                               const struct seat *seats, int own, struct allotment *allotment);

/* All ranks call it together. */
elstar_status allotment_find(elstar_team *team, struct allotment *allotment);

#endif
