/* All that Elstar asks of StarPU-MPI. transport_mpi.c has it, and transport_absent.c stands in for
 * a build without. */
#ifndef ELSTAR_COMM_TRANSPORT_H
#define ELSTAR_COMM_TRANSPORT_H

#include "comm/team.h"

/* StarPU-MPI is one per process, and serves one team. */
elstar_status transport_start(const elstar_team *team);
void transport_stop(const elstar_team *team);

/* Calls `run(NULL)` on the thread that carries the messages, and waits for it. */
void transport_run_on_thread(const elstar_team *team, void (*run)(void *unused));

/* Sends a handle's data after the tasks that write it, or receives it after those that use it.
 * Then it calls `done`. */
void transport_submit(const elstar_team *team, bool sends, void *handle, int rank, int64_t tag,
                      void (*done)(void *data), void *data);

#endif
