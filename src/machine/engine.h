/* StarPU's life cycle. StarPU is one per process, so all runtimes share it. */
#ifndef ELSTAR_MACHINE_ENGINE_H
#define ELSTAR_MACHINE_ENGINE_H

#include "comm/team.h"
#include "machine/idle.h"

/* Counted. With a team, all its ranks start together, and StarPU-MPI runs too. */
elstar_status engine_start(elstar_team *team);
void engine_stop(const elstar_team *team);

/* What StarPU may use of a memory node. It is not positive if there is no limit. */
int64_t engine_memory_bytes(int node);

/* Whether Elstar, and not the host program, started StarPU. */
bool engine_is_ours(void);

/* Whether StarPU may cut a GPU's small arrays from larger chunks. */
bool engine_has_chunks(void);

#endif
