/* Makes StarPU tasks of works. */
#include "exec/group.h"

#include <starpu.h>
#include <string.h>

#include "exec/codelet.h"
#include "exec/sending.h"

/* Cuts the works of one task off the list, and counts the uses of each buffer. The task goes by the
 * serial of the first. */
static struct work *take_works(struct work **list, int64_t last)
{
    struct work *first = *list, **end = list;
    /* The other half is for the next task's, and for what StarPU has not evicted yet. */
    const int64_t room = runtime_device(first->runtime, MAX(first->device, 0))->room_bytes / 2;
    for (int64_t bytes = 0; *end && (*end)->serial <= last; end = &(*end)->next) {
        const struct use *uses = (*end)->uses;
        for (int64_t i = 0; i < (*end)->use_count; i++)
            bytes += uses[i].buffer.usage->group == first->serial ? 0 : uses[i].buffer.bytes;
        if (*end != first && bytes > room)
            break;
        for (int64_t i = 0; i < (*end)->use_count; i++) {
            struct usage *usage = uses[i].buffer.usage;
            usage->group_uses = usage->group == first->serial ? usage->group_uses + 1 : 1;
            usage->group = first->serial;
            usage->place = -1;
        }
    }
    *list = TAKE(*end);
    return first;
}

/* StarPU wants each handle once. A buffer that the task first writes is not read for later works.
 * `capacity` is that of the task's arrays, as StarPU counts it. */
static void add_use(struct starpu_task *task, int *capacity, struct use *use)
{
    struct usage *usage = use->buffer.usage;
    const bool is_new = usage->place < 0;
    if (is_new) {
        if (task->nbuffers >= MAX(*capacity, STARPU_NMAXBUFS))
            starpu_task_insert_data_make_room(task->cl, task, capacity, task->nbuffers, 1);
        usage->place = task->nbuffers++;
        (task->dyn_handles ? task->dyn_handles : task->handles)[usage->place] = use->buffer.handle;
    }
    use->place = usage->place;
    enum starpu_data_access_mode *mode =
        &(task->dyn_modes ? task->dyn_modes : task->modes)[use->place];
    if (is_new)
        *mode = (enum starpu_data_access_mode)access_to_starpu(use->access);
    else if (*mode == STARPU_R && use->access != ACCESS_READ)
        *mode = STARPU_RW;
}

static void choose_workers(struct starpu_task *task, struct work *first)
{
    const struct machine *machine = &first->runtime->machine;
    task->workerids_len = (unsigned)divide_up(machine->worker_count, WORKERS_PER_WORD);
    task->workerids = memset(first->workers, 0, task->workerids_len * sizeof *first->workers);
    for (int w = 0; w < machine->worker_count; w++)
        if (machine->device_of_worker[w] >= 0 &&
            device_set_has(first->devices, machine->device_of_worker[w]))
            first->workers[w / WORKERS_PER_WORD] |= (uint32_t)1 << w % WORKERS_PER_WORD;
}

/* The task goes by the name and the family of its longest work. */
static void label(struct starpu_task *task, const struct work *first)
{
    const struct work *longest = first;
    for (const struct work *work = first; work; work = work->next) {
        longest = work->seconds > longest->seconds ? work : longest;
        if (work->label.urgency == URGENCY_HIGH)
            task->priority = MIN(1, STARPU_MAX_PRIO);
    }
    task->cl = family_codelet(longest->label.family);
    task->name = longest->label.name;
}

/* StarPU reads each buffer's memory node from the codelet, so the task gets a copy of its own.
 * Without memory for that, the buffers travel like any others. */
static void keep_buffers_on_host(struct starpu_task *task, const struct work *first)
{
    struct own_codelet {
        struct starpu_codelet codelet;
        int nodes[];
    } *own = NULL;
    for (const struct work *work = first; work; work = work->next)
        for (const struct use *use = work->uses; use < work->uses + work->use_count; use++) {
            if (!use->buffer.stays_on_host || use->interface)
                continue;
            if (!own) {
                own = calloc(1, sizeof *own + (size_t)task->nbuffers * sizeof *own->nodes);
                if (!own)
                    return;
                family_codelet_init(&own->codelet, task->cl);
                for (int i = 0; i < task->nbuffers; i++)
                    own->nodes[i] = STARPU_SPECIFIC_NODE_LOCAL;
            }
            own->nodes[use->place] = STARPU_MAIN_RAM;
        }
    if (!own)
        return;
    own->codelet.specific_nodes = 1;
    own->codelet.dyn_nodes = own->nodes;
    task->cl = &own->codelet;
    task->prologue_callback_arg = own; /* for StarPU to free with the task */
    task->prologue_callback_arg_free = 1;
}

static elstar_status submit(struct starpu_task *task, struct work *first)
{
    label(task, first);
    choose_workers(task, first);
    keep_buffers_on_host(task, first);
    first->runtime->starpu_tasks++;
    const int result = starpu_task_submit(task);
    return result == 0 ? ELSTAR_OK
                       : FAIL(ELSTAR_ERROR_RUNTIME, "StarPU refused a %s task: %s", task->name,
                              strerror(-result));
}

void group_submit(struct work **list, int64_t last, void (*finish)(void *first))
{
    struct work *first = take_works(list, last);
    struct gate *gate = sending_plan(first);
    struct starpu_task *task = starpu_task_create();
    int capacity = 0;
    task->cl = family_codelet(first->label.family);
    task->nbuffers = 0;
    task->cl_arg = task->callback_arg = first;
    task->callback_func = finish;
    for (struct work *work = first; work; work = work->next)
        for (struct use *use = work->uses; use < work->uses + work->use_count; use++)
            if (!use->interface)
                add_use(task, &capacity, use);
    if (gate)
        sending_close_gate(gate, task);
    const elstar_status status = submit(task, first);
    if (gate && status == ELSTAR_OK)
        sending_acquire(gate, first);
    else if (gate)
        sending_abandon(gate);
    if (status == ELSTAR_OK)
        return;
    for (const struct work *work = first; work; work = work->next)
        outcome_fail(work->outcome, status);
    task->destroy = 0;
    starpu_task_destroy(task);
    finish(first);
}
