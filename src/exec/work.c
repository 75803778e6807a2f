/* Commands that always run together: their memory, and their cost. */
#include "exec/work.h"

#include "exec/queue.h"

/* Larger ones are rare, and would make every spare as large in the end. */
enum { LARGEST_SPARE_BYTES = 16 << 10 };

static void work_free(struct work *work)
{
    free(work->commands);
    free(work->uses);
    free(work->bindings);
    free(work->arguments);
    free(work->workers);
    free(work);
}

elstar_status work_begin(elstar_runtime *runtime, struct work **begun)
{
    struct spare_works *spares = &runtime->queue->spares;
    pthread_mutex_lock(&spares->lock);
    struct work *work = spares->first;
    spares->first = work ? work->next : NULL;
    pthread_mutex_unlock(&spares->lock);
    if (!work)
        TRY(ALLOCATE(work, 1));
    work->runtime = runtime;
    work->next = NULL;
    work->cost = (struct cost){0};
    work->devices = ~(device_set)0;
    work->cpu_scratch_bytes = 0;
    work->sends = work->ends_sending = false;
    work->command_count = work->use_count = work->binding_count = work->argument_bytes = 0;
    *begun = work;
    return work->workers ? ELSTAR_OK
                         : ALLOCATE(work->workers,
                                    divide_up(runtime->machine.worker_count, WORKERS_PER_WORD));
}

void work_recycle(struct work *first)
{
    struct spare_works *spares = &first->runtime->queue->spares;
    pthread_mutex_lock(&spares->lock);
    for (struct work *work = first, *next = NULL; work; work = next) {
        next = work->next;
        if (work_bytes(work) > LARGEST_SPARE_BYTES) {
            work_free(work);
            continue;
        }
        work->next = spares->first;
        spares->first = work;
    }
    pthread_mutex_unlock(&spares->lock);
}

void spare_works_clear(struct spare_works *spares)
{
    for (struct work *work = TAKE(spares->first), *next = NULL; work; work = next) {
        next = work->next;
        work_free(work);
    }
}

int64_t work_bytes(const struct work *work)
{
    return (int64_t)sizeof *work + work->command_capacity * (int64_t)sizeof *work->commands +
           work->use_capacity * (int64_t)sizeof *work->uses +
           work->binding_capacity * (int64_t)sizeof *work->bindings + work->argument_capacity;
}

static double cost_seconds(struct cost cost, const struct device *device)
{
    const double flops_per_byte = 4;
    const double rate =
        device->bytes_per_second / (device->ordinal >= 0 ? 1 : device->worker_count);
    return MAX(cost.bytes, cost.flops / flops_per_byte) / rate;
}

double work_predict_seconds(const struct work *work, const struct device *device)
{
    const double cpu_latency = 1e-6, launch_latency = 4e-6;
    return (device->ordinal >= 0 ? launch_latency * (double)work->command_count : cpu_latency) +
           cost_seconds(work->cost, device);
}
