/* The CPUs that the host's set-up may use, and how many threads it runs on them. */
#ifndef ELSTAR_BASE_CORES_H
#define ELSTAR_BASE_CORES_H

#include <sched.h>

#include "base/error.h"

/* While a runtime lives, they are the CPUs that the process has taken, since the calling thread may
 * be bound to a single one. NULL returns to the calling thread's. */
void cores_assign(const cpu_set_t *cpus);

/* Says how many ranks share the calling thread's CPUs. It counts only while there is no runtime. */
void cores_share(int rank_count);

/* Fills `cpus`, and returns the number of threads: one for each, or ELSTAR_THREADS. */
int cores_find(cpu_set_t *cpus);

/* Refuses an ELSTAR_THREADS that cores_find() would ignore. */
elstar_status cores_check_setting(void);

#endif
