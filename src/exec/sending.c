/* Send buffers that leave in the middle of a task. */
#include "exec/sending.h"

#include <starpu.h>

struct gate {
    struct starpu_task *task; /* an empty one, which is submitted to open the gate */
    atomic_int missing;
};

/* StarPU 1.3 would lose a few bytes for each buffer: a release lets the next request in before the
 * handle is free, and the list in which that waits is never freed. */
bool sending_is_possible(void)
{
    return STARPU_MAJOR_VERSION > 1 || STARPU_MINOR_VERSION >= 4;
}

static int node_of(const struct work *work, const struct use *use)
{
    return use->buffer.stays_on_host ? STARPU_MAIN_RAM
                                     : runtime_device(work->runtime, work->device)->memory_node;
}

/* A buffer that another work of the task uses must stay with the task. */
static bool can_leave(const struct use *use)
{
    return use->is_sent && use->buffer.usage->group_uses == 1;
}

struct gate *sending_plan(struct work *first)
{
    struct work *last = NULL;
    int count = 0;
    for (struct work *work = first; work; work = work->next)
        for (int64_t i = 0; work->sends && i < work->use_count; i++)
            if (can_leave(&work->uses[i])) {
                last = work;
                count++;
            }
    struct gate *gate = last && last->next ? malloc(sizeof *gate) : NULL;
    if (!gate)
        return NULL;
    for (struct work *work = first; work; work = work->next)
        for (struct use *use = work->uses; work->sends && use < work->uses + work->use_count; use++)
            if (can_leave(use))
                use->interface = starpu_data_get_interface_on_node(use->buffer.handle,
                                                                   (unsigned)node_of(work, use));
    last->ends_sending = true;
    gate->task = starpu_task_create();
    atomic_init(&gate->missing, count);
    return gate;
}

void sending_close_gate(struct gate *gate, struct starpu_task *task)
{
    starpu_task_declare_deps_array(task, 1, &gate->task);
}

static void acquired(void *argument)
{
    struct gate *gate = argument;
    if (atomic_fetch_sub(&gate->missing, 1) > 1)
        return;
    struct starpu_task *task = gate->task;
    free(gate);
    const int result = starpu_task_submit(task);
    STARPU_ASSERT(result == 0); /* it needs no worker */
    (void)result;
}

/* The gate stays closed until the end, since the works are gone once they have run. */
void sending_acquire(struct gate *gate, const struct work *first)
{
    atomic_fetch_add(&gate->missing, 1);
    for (const struct work *work = first; work; work = work->next)
        for (const struct use *use = work->uses; work->sends && use < work->uses + work->use_count;
             use++)
            if (use->interface)
                starpu_data_acquire_on_node_cb(use->buffer.handle, node_of(work, use), STARPU_W,
                                               acquired, gate);
    acquired(gate);
}

void sending_abandon(struct gate *gate)
{
    gate->task->destroy = 0;
    starpu_task_destroy(gate->task);
    free(gate);
}

void sending_release(const struct work *first)
{
    for (const struct work *work = first; work; work = work->next)
        for (const struct use *use = work->uses; work->sends && use < work->uses + work->use_count;
             use++)
            if (use->interface)
                starpu_data_release_on_node(use->buffer.handle, node_of(work, use));
}
