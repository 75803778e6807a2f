/* Send buffers that leave in the middle of a task.
 *
 * StarPU releases a task's buffers only at its end, and to cut the task after its gathers would
 * leave the device idle in between. So the send buffers are acquired on the device apart from the
 * task, which waits for that, and the task releases them once they are full. StarPU then copies
 * them while the rest of the task runs. */
#ifndef ELSTAR_EXEC_SENDING_H
#define ELSTAR_EXEC_SENDING_H

#include "exec/work.h"

struct starpu_task;

/* Whether this StarPU allows it. If not, a task is cut after its gathers. */
bool sending_is_possible(void);

/* For a task's list of works, whose buffers' `group_uses` have been counted. Gives an `interface`
 * to each use that is to be held apart. The result is NULL if there is none. */
struct gate *sending_plan(struct work *first);

/* Before the task is submitted, makes it wait for the gate. */
void sending_close_gate(struct gate *gate, struct starpu_task *task);

/* Acquires the buffers, opens the gate when it has them all, and frees it. */
void sending_acquire(struct gate *gate, const struct work *first);

/* In place of sending_acquire(), if StarPU refused the task. */
void sending_abandon(struct gate *gate);

/* On the worker, when the work that `ends_sending` has run. */
void sending_release(const struct work *first);

#endif
