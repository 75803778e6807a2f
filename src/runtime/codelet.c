/* Each family's StarPU codelet: it runs a task's steps on a CPU or a GPU, and predicts their time.
 */
#include <starpu.h>
#include <string.h>

#include "runtime/record.h"
#include "runtime/work.h"

void (*task_launch_observer)(const struct cuda_launch *, int64_t, const void *, size_t);

static void bind(struct work *work, void *const *interfaces, void *scratch)
{
    for (int64_t i = 0; i < work->binding_count; i++) {
        const struct binding *binding = &work->bindings[i];
        void *pointer = binding->use == USE_SCRATCH
                            ? scratch
                            : (char *)buffer_address(interfaces[binding->use]) + binding->offset;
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
    struct work *work = argument;
    const int worker = starpu_worker_get_id();
    struct scratch *scratch = &work->runtime->scratch[worker];
    if (!grow_scratch(scratch, work->cpu_scratch_bytes)) {
        outcome_fail(work->outcome, FAIL(ELSTAR_ERROR_MEMORY, "out of host memory for a kernel"));
        return;
    }
    const struct moment start = record_moment(NULL);
    bind(work, interfaces, scratch->memory);
    for (int64_t i = 0; i < work->step_count; i++)
        work->steps[i].kernel.cpu(work->arguments + work->steps[i].first_byte);
    record_run(work->record, worker, start, NULL);
}

static void run_on_cuda(void *interfaces[], void *argument)
{
    struct work *work = argument;
    const int worker = starpu_worker_get_id();
    const int device = work->runtime->machine.device_of_worker[worker];
    void *stream = cuda_worker_stream();
    const struct moment start = record_moment(stream);
    bind(work, interfaces, work->runtime->scratch[worker].memory);
    for (int64_t i = 0; i < work->step_count; i++) {
        const struct step *step = &work->steps[i];
        char *arguments = work->arguments + step->first_byte;
        const elstar_status status =
            cuda_launch(&step->kernel.cuda[device], step->items, arguments, stream);
        if (status != ELSTAR_OK) {
            outcome_fail(work->outcome, status);
            break;
        }
        if (task_launch_observer)
            task_launch_observer(&step->kernel.cuda[device], step->items, arguments, step->bytes);
    }
    record_run(work->record, worker, start, stream);
}

/* A roofline over the bytes and operations that the family counts for its steps, in microseconds.
 * Unlike a model from history, it needs no trial runs on slow workers. */
static double predict(struct starpu_task *task, struct starpu_perfmodel_arch *architecture,
                      unsigned implementation)
{
    const double cpu_latency = 3, cuda_latency = 5, flops_per_byte = 4;
    (void)implementation;
    const struct work *work = task->cl_arg;
    const struct machine *machine = &work->runtime->machine;
    const bool on_gpu = architecture->devices[0].type == STARPU_CUDA_WORKER;
    const int ordinal = on_gpu ? architecture->devices[0].devid : -1;
    const struct device *device = machine->devices;
    while (device->ordinal != ordinal && device + 1 < machine->devices + machine->device_count)
        device++;
    const double rate = device->bytes_per_second / (on_gpu ? 1 : device->worker_count);
    const double bytes = MAX(work->cost.bytes, work->cost.flops / flops_per_byte);
    return (on_gpu ? cuda_latency * (double)work->step_count : cpu_latency) + 1e6 * bytes / rate;
}

#define FAMILY(family, text)                                                                       \
    [family] = {.name = (text),                                                                    \
                .cpu_funcs = {run_on_cpu},                                                         \
                .cuda_funcs = {run_on_cuda},                                                       \
                .cuda_flags = {STARPU_CUDA_ASYNC},                                                 \
                .nbuffers = STARPU_VARIABLE_NBUFFERS,                                              \
                .model = &(struct starpu_perfmodel){.type = STARPU_PER_ARCH,                       \
                                                    .arch_cost_function = predict}}

static struct starpu_codelet codelets[FAMILY_COUNT] = {FAMILY(FAMILY_RESTRICTION, "restriction"),
                                                       FAMILY(FAMILY_BASIS, "basis"),
                                                       FAMILY(FAMILY_QFUNCTION, "qfunction"),
                                                       FAMILY(FAMILY_MIRROR, "mirror"),
                                                       FAMILY(FAMILY_FUSED, "fused"),
                                                       FAMILY(FAMILY_GEOMETRY, "geometry"),
                                                       FAMILY(FAMILY_SPLIT_FORM, "split form"),
                                                       FAMILY(FAMILY_VECTOR, "vector")};

struct starpu_codelet *family_codelet(enum family family)
{
    return &codelets[family];
}

const char *family_name(enum family family)
{
    return codelets[family].name;
}
