/* Builds tasks and hands them to StarPU. */
#include <inttypes.h>
#include <starpu.h>
#include <string.h>

#include "runtime/record.h"
#include "runtime/work.h"

enum { WORKERS_PER_WORD = 32 };

void work_free(struct work *work)
{
    free(work->steps);
    free(work->uses);
    free(work->bindings);
    free(work->arguments);
    free(work->workers);
    free(work);
}

bool task_try(struct task *task, elstar_status status)
{
    if (task->status == ELSTAR_OK)
        task->status = status;
    return task->status == ELSTAR_OK;
}

static elstar_status work_begin(elstar_runtime *runtime, struct work **begun)
{
    struct work *work = runtime_take_spare(runtime);
    if (!work)
        TRY(ALLOCATE(work, 1));
    work->runtime = runtime;
    work->cost = (struct cost){0};
    work->devices = ~(device_set)0;
    work->cpu_scratch_bytes = 0;
    work->step_count = work->use_count = work->binding_count = work->argument_bytes = 0;
    *begun = work;
    return ELSTAR_OK;
}

struct task task_begin(struct submission *submission, int home, struct task_label label)
{
    if (submission->joined)
        return *submission->joined;
    struct task task = {.submission = submission, .label = label, .home = home};
    task.status = work_begin(submission->runtime, &task.work);
    return task;
}

void task_join(struct task *task)
{
    task->submission->joined = task;
}

void task_add_step(struct task *task, const struct kernel *kernel, int64_t items, struct cost cost,
                   const void *arguments, size_t argument_bytes)
{
    enum { ALIGNMENT = 16 };
    struct work *work = task->work;
    if (task->status != ELSTAR_OK)
        return;
    const int64_t first = divide_up(work->argument_bytes, ALIGNMENT) * ALIGNMENT;
    const int64_t end = first + (int64_t)argument_bytes;
    if (!task_try(task, RESERVE(work->steps, work->step_capacity, work->step_count + 1)) ||
        !task_try(task, RESERVE(work->arguments, work->argument_capacity, end)))
        return;
    memcpy(work->arguments + first, arguments, argument_bytes);
    work->argument_bytes = end;
    const struct machine *machine = &work->runtime->machine;
    struct step *step = &work->steps[work->step_count++];
    step->items = items;
    step->first_byte = (size_t)first;
    step->bytes = argument_bytes;
    step->kernel.cpu = kernel->cpu;
    memcpy(step->kernel.cuda, kernel->cuda, (size_t)machine->device_count * sizeof *kernel->cuda);
    work->cost.bytes += cost.bytes;
    work->cost.flops += cost.flops;

    device_set able = kernel->cpu ? machine->cpus : 0;
    for (int d = 0; d < machine->device_count; d++)
        able |= kernel->cuda[d].function ? device_bit(d) : 0;
    work->devices &= able;
}

/* StarPU wants each handle once, with its accesses merged. */
static int64_t add_use(struct task *task, const struct buffer *buffer, enum access access)
{
    struct work *work = task->work;
    for (int64_t i = 0; i < work->use_count; i++) {
        struct use *use = &work->uses[i];
        if (use->buffer.handle != buffer->handle)
            continue;
        if (use->access == ACCESS_READ && access != ACCESS_READ)
            use->access = ACCESS_UPDATE;
        return i;
    }
    if (!task_try(task, RESERVE(work->uses, work->use_capacity, work->use_count + 1)))
        return 0;
    work->uses[work->use_count] = (struct use){*buffer, access};
    return work->use_count++;
}

static void add_binding(struct task *task, size_t place, int64_t use, int64_t offset)
{
    struct work *work = task->work;
    if (task_try(task, RESERVE(work->bindings, work->binding_capacity, work->binding_count + 1)))
        work->bindings[work->binding_count++] =
            (struct binding){work->steps[work->step_count - 1].first_byte + place, use, offset};
}

void task_bind(struct task *task, size_t place, const struct buffer *buffer, int64_t offset,
               enum access access)
{
    if (task->status == ELSTAR_OK && buffer && buffer->handle)
        add_binding(task, place, add_use(task, buffer, access), offset);
}

void task_bind_scratch(struct task *task, size_t place, size_t cpu_bytes)
{
    if (task->status != ELSTAR_OK)
        return;
    task->work->cpu_scratch_bytes = MAX(task->work->cpu_scratch_bytes, cpu_bytes);
    add_binding(task, place, USE_SCRATCH, 0);
}

void task_overwrite(struct task *task, const struct buffer *buffer)
{
    if (task->status == ELSTAR_OK && buffer->handle)
        add_use(task, buffer, ACCESS_WRITE);
}

void task_keep(struct task *task, const struct buffer *buffer)
{
    if (task->status == ELSTAR_OK)
        add_use(task, buffer, ACCESS_UPDATE);
}

static int64_t bytes_needed(const struct work *work, const struct device *device)
{
    int64_t bytes = 0;
    for (int64_t i = 0; i < work->use_count; i++) {
        const struct buffer *buffer = &work->uses[i].buffer;
        bytes += buffer->borrowed && buffer->lent_on == device->memory_node ? 0 : buffer->bytes;
    }
    return bytes;
}

/* StarPU would wait for ever for room that a device does not have. */
static elstar_status choose_devices(const struct task *task, device_set *chosen)
{
    const struct work *work = task->work;
    const struct machine *machine = &work->runtime->machine;
    device_set able = work->devices & runtime_reach(work->runtime, task->home);
    if (!able) /* a qfunction that is only a function pointer */
        able = work->devices & machine->cpus;
    if (!able)
        return FAIL(ELSTAR_ERROR_RUNTIME,
                    "a qfunction without source needs a CPU worker, and StarPU has none; give its "
                    "source, or raise STARPU_NCPU");
    *chosen = 0;
    for (int d = 0; d < machine->device_count; d++)
        if (device_set_has(able, d) &&
            bytes_needed(work, &machine->devices[d]) <= machine->devices[d].room_bytes)
            *chosen |= device_bit(d);
    if (*chosen)
        return ELSTAR_OK;
    const struct device *device = &machine->devices[__builtin_ctz(able)];
    return FAIL(ELSTAR_ERROR_MEMORY,
                "the %s task of batch %d needs %" PRId64 " MiB at once, and %s has %" PRId64
                " MiB; ask for more batches, or give the partition its bytes_per_cell",
                task->label.name, task->label.batch, bytes_needed(work, device) >> 20, device->name,
                device->memory_bytes >> 20);
}

static void finish(void *argument)
{
    struct work *work = argument;
    elstar_runtime *runtime = work->runtime;
    atomic_fetch_sub(&work->outcome->unfinished, 1);
    object_release(work->outcome);
    runtime_keep_spare(runtime, work);
    runtime_land(runtime);
}

static elstar_status describe_to_starpu(const struct task *task, struct starpu_task *made)
{
    struct work *work = task->work;
    const struct machine *machine = &work->runtime->machine;
    device_set devices = 0;
    TRY(choose_devices(task, &devices));
    made->workerids_len = (unsigned)divide_up(machine->worker_count, WORKERS_PER_WORD);
    if (!work->workers)
        TRY(ALLOCATE(work->workers, made->workerids_len));
    memset(work->workers, 0, made->workerids_len * sizeof *work->workers);
    for (int w = 0; w < machine->worker_count; w++)
        if (machine->device_of_worker[w] >= 0 &&
            device_set_has(devices, machine->device_of_worker[w]))
            work->workers[w / WORKERS_PER_WORD] |= (uint32_t)1 << w % WORKERS_PER_WORD;
    made->workerids = work->workers;

    if (work->use_count > STARPU_NMAXBUFS) { /* StarPU frees these */
        TRY(ALLOCATE(made->dyn_handles, work->use_count));
        TRY(ALLOCATE(made->dyn_modes, work->use_count));
    }
    made->cl = family_codelet(task->label.family);
    made->nbuffers = (int)work->use_count;
    for (int i = 0; i < made->nbuffers; i++) {
        (made->dyn_handles ? made->dyn_handles : made->handles)[i] = work->uses[i].buffer.handle;
        (made->dyn_modes ? made->dyn_modes : made->modes)[i] =
            (enum starpu_data_access_mode)access_to_starpu(work->uses[i].access);
    }
    made->name = task->label.name;
    made->priority = task->label.urgency == URGENCY_HIGH ? MIN(1, STARPU_MAX_PRIO) : 0;
    made->cl_arg = work;
    made->callback_func = finish;
    made->callback_arg = work;
    return ELSTAR_OK;
}

static elstar_status hand_over(struct task *task, struct starpu_task *made)
{
    struct work *work = task->work;
    elstar_runtime *runtime = work->runtime;
    TRY(describe_to_starpu(task, made));
    work->record = record_task(&task->label, work);
    work->outcome = object_retain(task->submission->outcome);
    atomic_fetch_add(&work->outcome->unfinished, 1);
    runtime_take_off(runtime);
    task->work = NULL;
    const int result = starpu_task_submit(made);
    if (result != 0) {
        finish(work);
        return FAIL(ELSTAR_ERROR_RUNTIME, "StarPU refused a %s task: %s", task->label.name,
                    strerror(-result));
    }
    runtime->tasks[task->label.family]++;
    return ELSTAR_OK;
}

elstar_status task_submit(struct task *task)
{
    struct task *joined = task->submission->joined;
    if (joined && joined != task) {
        task_try(joined, task->status);
        return task->status;
    }
    task->submission->joined = NULL;
    if (task->status == ELSTAR_OK && task->work->step_count > 0) {
        struct starpu_task *made = starpu_task_create();
        if (!task_try(task, hand_over(task, made))) {
            made->destroy = 0;
            starpu_task_destroy(made);
        }
    }
    if (task->work)
        runtime_keep_spare(task->submission->runtime, TAKE(task->work));
    if (task->status != ELSTAR_OK) /* what the call has half written must not pass for a result */
        outcome_fail(task->submission->outcome, task->status);
    return task->status;
}
