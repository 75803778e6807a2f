/* The qfunction family's command, its CPU kernel, and the making of its code. */
#include "codelets/qfunction/qfunction.h"

#include "codelets/qfunction/context.h"
#include "codelets/qfunction/qfunction_kernel.h"
#include "jit/jit.h"

_Static_assert(QFUNCTION_MOST_FIELDS == ELSTAR_MAX_FIELDS, "the kernels take every field");

#define DEFINE_RUN(name, scalar)                                                                   \
    static void name(const void *arguments)                                                        \
    {                                                                                              \
        typedef scalar value;                                                                      \
        typedef int (*pointer)(void *, int, const value *const *, value *const *);                 \
        const struct qfunction_arguments *a = arguments;                                           \
        value *fields[QFUNCTION_MOST_FIELDS];                                                      \
        for (int64_t start = 0; start < a->count; start += a->lanes) {                             \
            for (int f = 0; f < a->field_count; f++)                                               \
                fields[f] = (value *)a->fields[f] + start * a->points * a->sizes[f];               \
            const int n = a->points * (int)MIN(a->lanes, a->count - start);                        \
            const int result = ((pointer)a->function)(a->context, n, (const value *const *)fields, \
                                                      fields + a->input_count);                    \
            if (result != 0)                                                                       \
                __atomic_store_n(a->fault, result, __ATOMIC_RELAXED);                              \
        }                                                                                          \
    }

DEFINE_RUN(run_double, double)
DEFINE_RUN(run_single, float)

struct request {
    const struct plan *plan;
    const struct plan_call *call;
    bool cuda;
};

static elstar_status write_kernel(FILE *stream, void *data)
{
    const struct request *request = data;
    plan_write_prelude(stream, request->plan->precision);
    if (request->cuda)
        plan_write_arguments(stream, request->plan, request->call);
    fprintf(stream, "#include \"codelets/qfunction/qfunction_%s\"\n",
            request->cuda ? "cuda.cu" : "cpu.h");
    plan_write_qfunctions(stream, request->call, 1);
    return ELSTAR_OK;
}

elstar_status qfunction_source(const struct plan *plan, const struct plan_call *call, bool cuda,
                               char **source)
{
    return kernel_text(write_kernel, &(struct request){plan, call, cuda}, source);
}

static elstar_status load(elstar_runtime *runtime, const struct plan *plan,
                          const struct plan_call *call, device_set devices,
                          struct qfunction_kernel *kernel)
{
    static const char entry[] = "elstar_qfunction_entry";
    if (!kernel->function && (devices & runtime->machine.cpus)) {
        SCOPED char *source = NULL;
        TRY(qfunction_source(plan, call, false, &source));
        TRY(jit_cpu(runtime->jit, source, entry, (void **)&kernel->function));
    }
    for (int d = 0; d < runtime->machine.device_count; d++) {
        if (!device_set_has(devices & runtime->machine.gpus, d) || kernel->kernel.cuda[d].function)
            continue;
        struct cuda_launch launch = {.threads = BUILTIN_THREADS,
                                     .items_per_block = BUILTIN_THREADS};
        SCOPED char *source = NULL;
        TRY(qfunction_source(plan, call, true, &source));
        TRY(jit_cuda(runtime->jit, d, 1, (const char *const[]){source}, entry, &launch));
        kernel->kernel.cuda[d] = launch;
    }
    return ELSTAR_OK;
}

elstar_status qfunction_load(elstar_runtime *runtime, const struct plan *plan,
                             const struct plan_call *call, elstar_qfunction_pointer compiled_in,
                             device_set devices, struct qfunction_kernel *kernel)
{
    if (compiled_in && plan->precision == ELSTAR_DOUBLE)
        kernel->function = (void (*)(void))compiled_in;
    REQUIRE(call->source || kernel->function,
            "qfunction %s: single precision needs its source, as the function takes doubles",
            call->name);
    const elstar_status status =
        call->source ? load(runtime, plan, call, devices, kernel) : ELSTAR_OK;
    if (status != ELSTAR_OK)
        return FAIL(status, "qfunction %s could not be compiled: %s", call->name,
                    elstar_error_message());
    if (kernel->function)
        kernel->kernel.cpu = plan->precision == ELSTAR_SINGLE ? run_single : run_double;
    return ELSTAR_OK;
}

void qfunction_add(struct commands *commands, const struct qfunction_kernel *kernel,
                   const struct plan *plan, const struct plan_call *call,
                   const struct buffer *context, struct elements elements, const struct span *slots)
{
    struct qfunction_arguments a = {.function = kernel->function,
                                    .count = elements.count,
                                    .lanes = elements.lanes,
                                    .points = plan->points_per_element,
                                    .input_count = call->input_count,
                                    .field_count = call->input_count + call->output_count};
    const int64_t items = (int64_t)a.count * a.points;
    struct cost cost = {0};
    for (int f = 0; f < a.field_count; f++) {
        a.sizes[f] = plan->slot_sizes[call->slots[f]];
        cost.bytes += (double)items * a.sizes[f] * (double)scalar_bytes(plan->precision);
    }
    commands_try(commands, outcome_watch(commands->submission->outcome, call->name, &a.fault));
    commands_add(commands, &kernel->kernel, items, cost, &a, sizeof a);
    commands_bind(commands, PLACE(a, context), context, 0, ACCESS_READ);
    for (int f = 0; f < a.field_count; f++)
        bind_span(commands, PLACE(a, fields[f]), slots[call->slots[f]], plan->precision,
                  f < a.input_count ? ACCESS_READ : ACCESS_WRITE);
    context_add_check(commands, context, a.fault, false);
}
