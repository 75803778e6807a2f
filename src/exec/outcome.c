/* How failures inside tasks reach the caller. */
#include "exec/outcome.h"

#include <stdio.h>
#include <string.h>

#include "machine/cuda.h"

struct failure {
    elstar_status status;
    char message[512];
};

struct watch {
    struct watch *earlier;
    int32_t *fault;
    char name[];
};

static struct failure out_of_memory = {ELSTAR_ERROR_MEMORY, "a task ran out of host memory"};

static elstar_status grow(struct fault_pool *pool)
{
    enum { SLAB_PAIRS = 4096, SLAB_FLAGS = 2 * SLAB_PAIRS };
    int32_t *slab = NULL;
    TRY(RESERVE(pool->slabs, pool->slab_capacity, pool->slab_count + 1));
    TRY(RESERVE(pool->unused, pool->unused_capacity, (pool->slab_count + 1) * SLAB_PAIRS));
    TRY(pool->ordinal < 0
            ? ALLOCATE(slab, SLAB_FLAGS)
            : cuda_allocate_mapped(pool->ordinal, SLAB_FLAGS * sizeof *slab, (void **)&slab));
    pool->slabs[pool->slab_count++] = slab;
    for (int i = 0; i < SLAB_FLAGS; i += 2)
        pool->unused[pool->unused_count++] = &slab[i];
    return ELSTAR_OK;
}

void fault_pool_clear(struct fault_pool *pool)
{
    for (int64_t i = 0; i < pool->slab_count; i++)
        (pool->ordinal < 0 ? free : cuda_free_mapped)(pool->slabs[i]);
    free(pool->slabs);
    free(pool->unused);
}

static void outcome_clear(void *self)
{
    struct outcome *outcome = self;
    if (outcome->failure != &out_of_memory)
        free(outcome->failure);
    for (struct watch *watch = outcome->watches, *earlier = NULL; watch; watch = earlier) {
        pthread_mutex_lock(&outcome->pool->lock);
        outcome->pool->unused[outcome->pool->unused_count++] = watch->fault;
        pthread_mutex_unlock(&outcome->pool->lock);
        earlier = watch->earlier;
        free(watch);
    }
}

elstar_status outcome_create(struct fault_pool *pool, struct outcome **outcome)
{
    static atomic_int_fast64_t latest_serial;
    TRY(OBJECT_CREATE(*outcome, outcome_clear));
    (*outcome)->serial = atomic_fetch_add(&latest_serial, 1);
    (*outcome)->pool = pool;
    atomic_store(&(*outcome)->unfinished, 1);
    return ELSTAR_OK;
}

static elstar_status take_flags(struct fault_pool *pool, int32_t **fault)
{
    pthread_mutex_lock(&pool->lock);
    const elstar_status status = pool->unused_count == 0 ? grow(pool) : ELSTAR_OK;
    if (status == ELSTAR_OK) {
        *fault = pool->unused[--pool->unused_count];
        (*fault)[0] = (*fault)[1] = 0;
    }
    pthread_mutex_unlock(&pool->lock);
    return status;
}

elstar_status outcome_watch(struct outcome *outcome, const char *name, int32_t **fault)
{
    for (const struct watch *watch = outcome->watches; watch; watch = watch->earlier)
        if (strcmp(watch->name, name) == 0) {
            *fault = watch->fault;
            return ELSTAR_OK;
        }
    const size_t name_bytes = strlen(name) + 1;
    SCOPED struct watch *added = memory_allocate(1, sizeof *added + name_bytes);
    if (!added)
        return ELSTAR_ERROR_MEMORY;
    TRY(take_flags(outcome->pool, &added->fault));
    memcpy(added->name, name, name_bytes);
    added->earlier = outcome->watches;
    *fault = added->fault;
    outcome->watches = TAKE(added);
    return ELSTAR_OK;
}

void outcome_fail(struct outcome *outcome, elstar_status status)
{
    struct failure *failure = malloc(sizeof *failure), *none = NULL;
    if (failure) {
        failure->status = status;
        snprintf(failure->message, sizeof failure->message, "%s", elstar_error_message());
    }
    if (!atomic_compare_exchange_strong(&outcome->failure, &none,
                                        failure ? failure : &out_of_memory))
        free(failure);
}

static int32_t flag_of(const struct watch *watch, int flag)
{
    return __atomic_load_n(&watch->fault[flag], __ATOMIC_RELAXED);
}

/* Of the qfunctions that failed, the one that was submitted first: the others may only have failed
 * on its results. */
static const struct watch *culprit_of(const struct outcome *outcome)
{
    const struct watch *culprit = NULL;
    for (const struct watch *watch = outcome->watches; watch; watch = watch->earlier)
        if (flag_of(watch, 0) != 0 || flag_of(watch, 1) != 0)
            culprit = watch;
    return culprit;
}

bool outcome_has_failed(const struct outcome *outcome)
{
    return outcome->failure || culprit_of(outcome);
}

elstar_status outcome_report(const struct outcome *outcome)
{
    const struct failure *failure = outcome->failure;
    if (failure)
        return FAIL(failure->status, "%s", failure->message);
    const struct watch *culprit = culprit_of(outcome);
    if (culprit && flag_of(culprit, 1) != 0)
        return FAIL(ELSTAR_ERROR_QFUNCTION,
                    "qfunction %s wrote to its context, which all points share, so what was "
                    "computed from it is not valid; use a local variable or an output",
                    culprit->name);
    if (culprit)
        return FAIL(ELSTAR_ERROR_QFUNCTION,
                    "qfunction %s returned %d, so what was computed from it is not valid",
                    culprit->name, (int)flag_of(culprit, 0));
    return ELSTAR_OK;
}
