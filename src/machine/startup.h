/* Starts a StarPU of Elstar's own on the cores and GPUs that the process takes. */
#ifndef ELSTAR_MACHINE_STARTUP_H
#define ELSTAR_MACHINE_STARTUP_H

#include "machine/survey.h"

struct startup {
    bool has_spare_core; /* that no worker is bound to */
    bool has_chunks;     /* see engine_has_chunks() */
};

elstar_status startup_run(const struct survey *survey, bool in_team, struct startup *startup);

#endif
