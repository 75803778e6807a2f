/* Makes StarPU's first start on a machine safe. That start measures the buses and saves the result.
 * It aborts if it cannot save. It also opens every visible GPU, which fails if one is exclusively
 * another process's, and then resets it, which frees what the host has there. */
#ifndef ELSTAR_MACHINE_CALIBRATION_H
#define ELSTAR_MACHINE_CALIBRATION_H

#include <hwloc.h>

#include "base/environment.h"

/* Call before starpu_init(), and close `*lock` after it. */
elstar_status calibration_begin(hwloc_topology_t topology, int own_gpus, bool in_team,
                                struct defaults *defaults, int *lock);

#endif
