/* What this process may use of its machine, and what it takes. Nothing here opens a GPU. */
#ifndef ELSTAR_MACHINE_SURVEY_H
#define ELSTAR_MACHINE_SURVEY_H

#include "machine/allotment.h"

struct survey {
    hwloc_topology_t topology; /* as StarPU will see it */
    struct allotment own;
};

/* All ranks of the team, which may be NULL, call it together. Clear the survey also on failure. */
elstar_status survey_take(elstar_team *team, struct survey *survey);
void survey_clear(struct survey *survey);

/* Keeps the calling thread, and so those that it starts, to the cores that the process takes. */
void survey_confine_thread(const struct survey *survey);

#endif
