/* How failures inside tasks reach the caller: each call that submits commands has an outcome. */
#ifndef ELSTAR_EXEC_OUTCOME_H
#define ELSTAR_EXEC_OUTCOME_H

#include <pthread.h>

#include "base/object.h"

/* Pairs of flags that kernels on any device can set. */
struct fault_pool {
    pthread_mutex_t lock;
    int ordinal; /* of any GPU, or -1 if there is none */
    int32_t **slabs, **unused;
    int64_t slab_count, slab_capacity, unused_count, unused_capacity;
};

void fault_pool_clear(struct fault_pool *pool);

struct outcome {
    object base;
    int64_t serial;
    atomic_long unfinished; /* its works, and one for the call while it submits */
    _Atomic(struct failure *) failure;
    struct fault_pool *pool;
    _Atomic(struct watch *) watches; /* one for each name of a qfunction, the latest first */
};

elstar_status outcome_create(struct fault_pool *pool, struct outcome **outcome);

/* Where kernels report on the qfunction `name`: fault[0] is what it returned, if not 0, and
 * fault[1] is set if it wrote to its context. */
elstar_status outcome_watch(struct outcome *outcome, const char *name, int32_t **fault);

/* Keeps the first failure, with the calling thread's message. */
void outcome_fail(struct outcome *outcome, elstar_status status);

/* Of what has run so far. */
bool outcome_has_failed(const struct outcome *outcome);
elstar_status outcome_report(const struct outcome *outcome);

#endif
