/* The runtime: the devices in use, the tasks in flight, and one call's submission of them. */
#include "exec/runtime.h"

#include "exec/queue.h"
#include "jit/jit.h"
#include "trace/record.h"

elstar_status elstar_runtime_wait(elstar_runtime *runtime)
{
    REQUIRE_GIVEN(runtime);
    VISIT_ENGINE;
    queue_wait(runtime->queue);
    return ELSTAR_OK;
}

static void free_device_state(elstar_runtime *runtime)
{
    VISIT_ENGINE;
    object_release(runtime->reducer);
    object_release(runtime->jit);
    ledger_settle(&runtime->ledger);
    fault_pool_clear(&runtime->faults);
    for (int w = 0; runtime->scratch && w < runtime->machine.worker_count; w++) {
        const int device = runtime->machine.device_of_worker[w];
        if (device >= 0 && device_set_has(runtime->machine.gpus, device))
            cuda_free(runtime_device(runtime, device)->ordinal, runtime->scratch[w].memory);
        else
            free(runtime->scratch[w].memory);
    }
}

static void runtime_clear(void *self)
{
    elstar_runtime *runtime = self;
    if (runtime->started) {
        elstar_runtime_wait(runtime);
        record_abandon(&runtime->machine);
        free_device_state(runtime);
        engine_stop(runtime->team);
    }
    object_release(runtime->team);
    queue_destroy(runtime->queue);
    free(runtime->scratch);
    free(runtime->machine.device_of_worker);
    pthread_mutex_destroy(&runtime->ledger.lock);
    pthread_mutex_destroy(&runtime->faults.lock);
    pthread_mutex_destroy(&runtime->lock);
}

static elstar_status open_devices(elstar_runtime *runtime, const char *choice)
{
    VISIT_ENGINE;
    struct machine *machine = &runtime->machine;
    TRY(jit_create(machine, &runtime->jit));
    TRY(machine_discover(machine));
    TRY(machine_share(machine, choice, !runtime->reproducible));
    TRY(ALLOCATE(runtime->scratch, machine->worker_count));
    for (int w = 0; w < machine->worker_count; w++) {
        const int device = machine->device_of_worker[w];
        if (device < 0 || !device_set_has(machine->gpus, device))
            continue;
        runtime->faults.ordinal = machine->devices[device].ordinal;
        runtime->scratch[w].bytes = CUDA_SCRATCH_BYTES;
        TRY(cuda_allocate(machine->devices[device].ordinal, CUDA_SCRATCH_BYTES,
                          &runtime->scratch[w].memory));
    }
    return ELSTAR_OK;
}

static void create_locks(elstar_runtime *runtime)
{
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&runtime->lock, &recursive);
    pthread_mutexattr_destroy(&recursive);
    pthread_mutex_init(&runtime->faults.lock, NULL);
    pthread_mutex_init(&runtime->ledger.lock, NULL);
}

elstar_status elstar_runtime_create(const elstar_runtime_options *options, elstar_runtime **runtime)
{
    REQUIRE_GIVEN(runtime);
    elstar_runtime_options given;
    TRY(OPTIONS_READ(given, options));
    REQUIRE((unsigned)given.graph <= ELSTAR_GRAPH_STAGED, "runtime: there is no graph %d",
            (int)given.graph);
    REQUIRE((unsigned)given.placement <= ELSTAR_PLACEMENT_FREE, "runtime: there is no placement %d",
            (int)given.placement);
    SCOPED_OBJECT elstar_runtime *self = NULL;
    TRY(OBJECT_CREATE(self, runtime_clear));
    create_locks(self);
    self->faults.ordinal = -1;
    self->graph = given.graph == ELSTAR_GRAPH_STAGED ? ELSTAR_GRAPH_STAGED : ELSTAR_GRAPH_FUSED;
    self->placement = given.reproducible ? ELSTAR_PLACEMENT_HOME : given.placement;
    self->reproducible = given.reproducible;
    self->bytes_moved_before = record_bytes_moved();
    self->team = object_retain(team_if_several(given.team));
    TRY_TOGETHER(self->team, queue_create(&self->queue));
    const elstar_status status = engine_start(self->team);
    self->started = status == ELSTAR_OK;
    TRY_TOGETHER(self->team, status);
    TRY_TOGETHER(self->team,
                 open_devices(self, given.devices ? given.devices : getenv("ELSTAR_DEVICES")));
    *runtime = TAKE(self);
    return ELSTAR_OK;
}

void elstar_runtime_destroy(elstar_runtime *runtime)
{
    object_release(runtime);
}

int runtime_lead_device(const elstar_runtime *runtime)
{
    int lead = 0;
    for (int d = 1; d < runtime->machine.device_count; d++)
        if (runtime_device(runtime, d)->share > runtime_device(runtime, lead)->share)
            lead = d;
    return lead;
}

elstar_status elstar_runtime_describe_device(elstar_runtime *runtime, int device,
                                             elstar_device_info *info)
{
    REQUIRE_GIVEN(runtime);
    REQUIRE(device >= 0 && device < runtime->machine.device_count,
            "there is no device %d; the runtime has %d", device, runtime->machine.device_count);
    const struct device *own = runtime_device(runtime, device);
    const elstar_device_info ours = {.name = own->name,
                                     .model = own->card.name,
                                     .cuda_ordinal = own->ordinal,
                                     .memory_node = own->memory_node,
                                     .workers = own->worker_count,
                                     .memory_bytes = own->memory_bytes,
                                     .share = own->share,
                                     .uuid = own->ordinal < 0 ? NULL : own->card.uuid,
                                     .cpus = *own->cpus ? own->cpus : NULL};
    return INFO_WRITE(ours, info);
}

elstar_status elstar_runtime_statistics(elstar_runtime *runtime, elstar_statistics *statistics)
{
    REQUIRE_GIVEN(runtime);
    pthread_mutex_lock(&runtime->lock);
    const elstar_statistics ours = {.restriction_tasks = runtime->tasks[FAMILY_RESTRICTION],
                                    .basis_tasks = runtime->tasks[FAMILY_BASIS],
                                    .qfunction_tasks = runtime->tasks[FAMILY_QFUNCTION],
                                    .mirror_tasks = runtime->tasks[FAMILY_MIRROR],
                                    .fused_tasks = runtime->tasks[FAMILY_FUSED],
                                    .geometry_tasks = runtime->tasks[FAMILY_GEOMETRY],
                                    .split_form_tasks = runtime->tasks[FAMILY_SPLIT_FORM],
                                    .vector_tasks = runtime->tasks[FAMILY_VECTOR],
                                    .conversions = runtime->conversions,
                                    .bytes_moved =
                                        record_bytes_moved() - runtime->bytes_moved_before,
                                    .compilations = jit_compilations(runtime->jit),
                                    .starpu_tasks = runtime->starpu_tasks,
                                    .sparse_tasks = runtime->tasks[FAMILY_SPARSE]};
    pthread_mutex_unlock(&runtime->lock);
    return INFO_WRITE(ours, statistics);
}

elstar_status elstar_runtime_record(elstar_runtime *runtime)
{
    REQUIRE_GIVEN(runtime);
    return record_begin(&runtime->machine, runtime->team);
}

elstar_status elstar_runtime_write_record(elstar_runtime *runtime, const char *timeline_path,
                                          const char *graph_path)
{
    REQUIRE_GIVEN(runtime);
    REQUIRE(record_is_on(), "nothing is being recorded; call elstar_runtime_record() first");
    TRY(elstar_runtime_wait(runtime));
    return record_write(&runtime->machine, runtime->team, timeline_path, graph_path);
}

elstar_status submission_begin(struct submission *submission, elstar_runtime *runtime)
{
    pthread_mutex_lock(&runtime->lock);
    *submission = (struct submission){
        .runtime = runtime, .visit = engine_enter(), .confined_before = runtime->confined};
    queue_begin_call(runtime->queue);
    TRY(outcome_create(&runtime->faults, &submission->outcome));
    return history_begin(&submission->history, &runtime->ledger, submission->outcome);
}

void submission_end(struct submission *submission)
{
    if (!submission->runtime)
        return;
    if (submission->outcome)
        atomic_fetch_sub(&submission->outcome->unfinished, 1);
    object_release(submission->outcome);
    history_clear(&submission->history);
    submission->runtime->confined = submission->confined_before;
    queue_end_call(submission->runtime->queue);
    engine_leave(&submission->visit);
    pthread_mutex_unlock(&submission->runtime->lock);
    submission->runtime = NULL;
}
