/* Keeps StarPU's workers from spinning while there is nothing for them to do. */
#ifndef ELSTAR_MACHINE_IDLE_H
#define ELSTAR_MACHINE_IDLE_H

#include "base/error.h"

/* Only for a StarPU that Elstar has started. Stopping leaves the workers running. */
elstar_status idle_watch_start(void);
void idle_watch_stop(void);

/* Makes workers without a task offer their cores to other threads. Where no core is free, such a
 * worker is likely to be waiting for the very thread that submits tasks or brings messages. */
void idle_yield_start(void);
void idle_yield_stop(void);

/* Idle workers spin, so they are paused soon after the last hold is gone. Every task in flight has
 * a hold, which is taken during a visit. */
void engine_hold(void);
void engine_unhold(void);

/* A call into StarPU from one of the host's threads. It wakes the workers, gives the thread one
 * of their GPUs if it has none, and afterwards gives it back what it had. */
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
