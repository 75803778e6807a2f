/* Each family's StarPU codelet, which runs a list of works and predicts their time. */
#include "exec/codelet.h"

#include <starpu.h>
#include <string.h>

#include "exec/backing.h"
#include "exec/sending.h"
#include "trace/record.h"

void (*launch_observer)(const struct cuda_launch *, int64_t, int, const void *, size_t);

static void bind(struct work *work, void *const *interfaces, void *scratch)
{
    for (int64_t i = 0; i < work->binding_count; i++) {
        const struct binding *binding = &work->bindings[i];
        void *pointer = scratch;
        if (binding->use != USE_SCRATCH) {
            const struct use *use = &work->uses[binding->use];
            pointer =
                (char *)buffer_address(use->interface ? use->interface : interfaces[use->place]) +
                binding->offset;
        }
        memcpy(work->arguments + binding->place, &pointer, sizeof pointer);
    }
}

static bool grow_scratch(struct scratch *scratch, size_t bytes)
{
    enum { PAGE = 4096 };
    if (bytes <= scratch->bytes)
        return true;
    free(scratch->memory);
    scratch->memory = aligned_alloc(PAGE, (bytes + PAGE - 1) / PAGE * PAGE);
    scratch->bytes = scratch->memory ? bytes : 0;
    return scratch->memory != NULL;
}

static void run_on_cpu(void *interfaces[], void *argument)
{
    struct work *first = argument;
    const int worker = starpu_worker_get_id();
    struct scratch *scratch = &first->runtime->scratch[worker];
    for (struct work *work = first; work; work = work->next) {
        const struct moment start = record_moment(NULL);
        if (grow_scratch(scratch, work->cpu_scratch_bytes)) {
            bind(work, interfaces, scratch->memory);
            for (int64_t i = 0; i < work->command_count; i++)
                work->commands[i].cpu(work->arguments + work->commands[i].first_byte);
        } else {
            outcome_fail(work->outcome,
                         FAIL(ELSTAR_ERROR_MEMORY, "out of host memory for a kernel"));
        }
        record_run(work->record, first->record, worker, start, NULL);
        if (work->ends_sending)
            sending_release(first);
    }
}

/* Works that do not depend on each other, and how far each has come. */
struct launcher {
    int device, count;
    void *stream;
    struct work *works[MOST_INDEPENDENT_WORKS];
    int64_t launched[MOST_INDEPENDENT_WORKS];
};

/* NULL if the work has none left. */
static const struct cuda_launch *next_launch(const struct launcher *l, int i)
{
    const struct work *work = l->works[i];
    if (l->launched[i] == work->command_count)
        return NULL;
    const char *launches = work->arguments + work->commands[l->launched[i]].launches_byte;
    return (const struct cuda_launch *)(const void *)launches + l->device;
}

static void launch(const struct launcher *l, const struct cuda_launch *shape, int64_t items,
                   int count, void *arguments, size_t bytes)
{
    const elstar_status status = cuda_launch(shape, items, count, arguments, l->stream);
    for (int i = 0; status != ELSTAR_OK && i < l->count; i++)
        outcome_fail(l->works[i]->outcome, status);
    if (launch_observer)
        launch_observer(shape, items, count, arguments, bytes);
}

/* Whether a work's next command has this kernel, and may share a launch with the commands taken so
 * far. `has_given` says that one of those is from the same work. */
static bool joins(const struct launcher *l, int i, const struct cuda_launch *shape, bool has_given)
{
    const struct cuda_launch *own = next_launch(l, i);
    return own && own->function == shape->function &&
           (!has_given || l->works[i]->commands[l->launched[i]].independent);
}

/* Launches the next commands of the works from `first` on that have the same kernel next, with as
 * many in one launch as the kernel takes. */
static void launch_alike(struct launcher *l, int first)
{
    const struct cuda_launch *shape = next_launch(l, first);
    const size_t bytes = l->works[first]->commands[l->launched[first]].bytes;
    _Alignas(16) char merged[CUDA_ARGUMENT_BYTES];
    int count = 0;
    int64_t items = 0;
    for (int i = first; i < l->count; i++)
        for (bool has_given = false;
             count < MAX(1, shape->most_merged) && joins(l, i, shape, has_given);
             has_given = true) {
            const struct cuda_launch *own = next_launch(l, i);
            const struct command *command = &l->works[i]->commands[l->launched[i]++];
            char *arguments = l->works[i]->arguments + command->first_byte;
            if (shape->most_merged == 0) {
                launch(l, own, command->items, 1, arguments, command->bytes);
                continue;
            }
            memcpy(merged + (size_t)count++ * bytes, arguments, bytes);
            items = MAX(items, command->items);
        }
    if (count == 0)
        return;
    memset(merged + (size_t)count * bytes, 0, (size_t)(shape->most_merged - count) * bytes);
    launch(l, shape, items, count, merged, (size_t)shape->most_merged * bytes);
}

static void run_on_cuda(void *interfaces[], void *argument)
{
    struct work *first = argument;
    const elstar_runtime *runtime = first->runtime;
    const int worker = starpu_worker_get_id();
    struct launcher l = {.device = runtime->machine.device_of_worker[worker],
                         .stream = cuda_worker_stream()};
    bool sends = false;
    void *sent = NULL;
    for (struct work *work = first; work;) {
        const struct moment start = record_moment(l.stream);
        l.count = 0;
        do {
            bind(work, interfaces, runtime->scratch[worker].memory);
            l.launched[l.count] = 0;
            l.works[l.count++] = work;
            work = work->next;
        } while (work && work->independent && !l.works[l.count - 1]->ends_sending);
        for (int i = 0; i < l.count; i++)
            while (next_launch(&l, i))
                launch_alike(&l, i);
        record_run(l.works[0]->record, first->record, worker, start, l.stream);
        if (l.works[l.count - 1]->ends_sending) {
            sends = true;
            sent = cuda_mark(l.stream);
        }
    }
    if (sends) { /* the GPU has all the rest to go on with */
        cuda_wait_for_mark(sent, l.stream);
        sending_release(first);
    }
}

/* In microseconds. */
static double predict(struct starpu_task *task, struct starpu_perfmodel_arch *architecture,
                      unsigned implementation)
{
    const double task_latency = 2;
    (void)implementation;
    const struct work *first = task->cl_arg;
    const struct machine *machine = &first->runtime->machine;
    const bool on_gpu = architecture->devices[0].type == STARPU_CUDA_WORKER;
    const int ordinal = on_gpu ? architecture->devices[0].devid : -1;
    const struct device *device = machine->devices;
    while (device->ordinal != ordinal && device + 1 < machine->devices + machine->device_count)
        device++;
    double seconds = 0;
    for (const struct work *work = first; work; work = work->next)
        seconds += first->device >= 0 ? work->seconds : work_predict_seconds(work, device);
    return task_latency + 1e6 * seconds;
}

#define CODELET(text, its_model)                                                                   \
    {                                                                                              \
        .name = (text), .cpu_funcs = {run_on_cpu}, .cuda_funcs = {run_on_cuda},                    \
        .cuda_flags = {STARPU_CUDA_ASYNC}, .nbuffers = STARPU_VARIABLE_NBUFFERS,                   \
        .model = (its_model)                                                                       \
    }
#define FAMILY(family, text)                                                                       \
    [family] = CODELET(text, (&(struct starpu_perfmodel){.type = STARPU_PER_ARCH,                  \
                                                         .arch_cost_function = predict})),

static struct starpu_codelet codelets[FAMILY_COUNT] = {FOR_EACH_FAMILY(FAMILY)};

struct starpu_codelet *family_codelet(enum family family)
{
    return &codelets[family];
}

void family_codelet_init(struct starpu_codelet *copy, const struct starpu_codelet *original)
{
    *copy = (struct starpu_codelet)CODELET(original->name, original->model);
}
