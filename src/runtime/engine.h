/* StarPU's life cycle. StarPU is one per process, so all runtimes share it. */
#ifndef ELSTAR_RUNTIME_ENGINE_H
#define ELSTAR_RUNTIME_ENGINE_H

#include "base/team.h"

/* Counted. With a team, all its ranks start together, and StarPU-MPI runs too. */
elstar_status engine_start(elstar_team *team);
void engine_stop(const elstar_team *team);

/* Whether Elstar, and not the host program, started StarPU. */
bool engine_is_ours(void);

/* Idle workers spin, so they are paused soon after the last hold is gone. Every task in flight has
 * a hold, which is taken during a visit. */
void engine_hold(void);
void engine_unhold(void);

/* A call into StarPU from one of the host's threads. It wakes the workers, and afterwards gives the
 * thread back its current GPU, which StarPU changes when it allocates or copies. */
struct visit {
    void *cuda_context;
};

struct visit engine_enter(void);
void engine_leave(struct visit *visit);

/* Around long work that needs no StarPU, such as compiling, so that the workers may pause. */
void engine_step_out(void);
void engine_step_in(void);

#define VISIT_ENGINE struct visit visit __attribute__((cleanup(engine_leave))) = engine_enter()

#endif
