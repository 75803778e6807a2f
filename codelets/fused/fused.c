/* The fused family's command, and the making of its code. */
#include "codelets/fused/fused.h"

#include "codelets/fused/fused_kernel.h"
#include "codelets/qfunction/context.h"
#include "jit/jit.h"
#include "machine/cpu.h"

_Static_assert(FUSED_LONGEST_LINE == ELSTAR_MAX_POINTS, "a line has room for every basis");
_Static_assert((int)FUSED_WEIGHT == FIELD_WEIGHT && (int)FUSED_LISTED == FIELD_LISTED &&
                   FUSED_FORM_SCATTERED == FORM_SCATTERED &&
                   (int)FUSED_TABLE_PER_SCALAR == TABLE_PER_SCALAR,
               "the kernels read the plan's numbers");

int fused_cpu_lanes(elstar_precision precision)
{
    return cpu_vector_bytes() / (int)scalar_bytes(precision);
}

struct request {
    const struct plan *plan;
    const struct fused_shape *shape;
};

/* On a CPU, the first sink with a source's table takes over its decoded table and its arrays, which
 * halves what the caches must hold. Any other field is its own lender. */
static int lender_of(const struct plan *plan, int f)
{
    const struct plan_field *field = &plan->fields[f];
    const int source = field->table_source;
    if (source < 0 || field->table == TABLE_NONE || field->kind != plan->fields[source].kind)
        return f;
    for (int earlier = plan->source_count; earlier < f; earlier++)
        if (plan->fields[earlier].table_source == source)
            return f;
    return source;
}

static void write_cpu_shape(FILE *stream, const struct plan *plan)
{
    fprintf(stream, "#define ELSTAR_LANES %d\n", fused_cpu_lanes(plan->precision));
    for (int f = 0; f < plan->field_count; f++)
        fprintf(stream, "#define ELSTAR_LENDER_%d %d\n", f, lender_of(plan, f));
}

static elstar_status write_kernel(FILE *stream, void *data)
{
    const struct request *request = data;
    const struct plan *plan = request->plan;
    plan_write_prelude(stream, plan->precision);
    plan_write_fields(stream, plan);
    if (request->shape)
        fused_shape_write(stream, plan, request->shape);
    else
        write_cpu_shape(stream, plan);
    fprintf(stream, "#include \"codelets/fused/fused_%s\"\n", request->shape ? "cuda.cu" : "cpu.h");
    plan_write_qfunctions(stream, plan->calls, plan->call_count);
    return ELSTAR_OK;
}

elstar_status fused_source(const struct plan *plan, const struct fused_shape *shape, char **source)
{
    return kernel_text(write_kernel, &(struct request){plan, shape}, source);
}

static int operand_count(const struct plan *plan)
{
    return plan->field_count * (plan->form == FORM_DENSE ? 2 : 1) + plan->call_count;
}

static elstar_status check_fusable(const struct plan *plan)
{
    if (plan->form == FORM_DENSE && plan->points_per_element > ELSTAR_MAX_DENSE_POINTS)
        return FAIL(ELSTAR_ERROR_COMPILE, "a fused kernel takes %d points that form no small cube",
                    ELSTAR_MAX_DENSE_POINTS);
    if (operand_count(plan) > FUSED_MOST_OPERANDS)
        return FAIL(ELSTAR_ERROR_COMPILE,
                    "a fused kernel takes %d fields, dense bases and qfunctions together",
                    FUSED_MOST_OPERANDS);
    return plan_check_sources(plan);
}

static elstar_status load_cpu(elstar_runtime *runtime, const struct plan *plan,
                              struct fused_kernel *kernel)
{
    SCOPED char *source = NULL;
    void *scratch_bytes = NULL;
    TRY(fused_source(plan, NULL, &source));
    TRY(jit_cpu(runtime->jit, source, "elstar_fused_scratch_bytes", &scratch_bytes));
    if (!scratch_bytes) /* the kernel has only been gathered */
        return ELSTAR_OK;
    kernel->scratch_bytes = *(const size_t *)scratch_bytes;
    return jit_cpu(runtime->jit, source, "elstar_fused", (void **)&kernel->kernel.cpu);
}

elstar_status fused_load_variants(elstar_runtime *runtime, const struct plan *plan, int lanes,
                                  int device, int count, const struct fused_variant *variants,
                                  struct cuda_launch *launches)
{
    SCOPED char **sources = NULL;
    TRY(ALLOCATE(sources, count));
    elstar_status status = ELSTAR_OK;
    for (int i = 0; status == ELSTAR_OK && i < count; i++) {
        struct fused_shape shape;
        status = fused_shape_choose(plan, &runtime_device(runtime, device)->card, lanes,
                                    variants[i], &shape);
        if (status == ELSTAR_OK)
            status = fused_source(plan, &shape, &sources[i]);
        launches[i] = (struct cuda_launch){.threads = shape.threads,
                                           .items_per_block = shape.elements,
                                           .shared_bytes = shape.shared_bytes};
    }
    if (status == ELSTAR_OK)
        status = jit_cuda(runtime->jit, device, count, (const char *const *)sources, "elstar_fused",
                          launches);
    for (int i = 0; i < count; i++) {
        free(sources[i]);
        if (status != ELSTAR_OK)
            launches[i].function = NULL;
    }
    return status;
}

elstar_status fused_load(elstar_runtime *runtime, const struct plan *plan, int lanes,
                         device_set devices, struct fused_kernel *kernel)
{
    TRY(check_fusable(plan));
    for (int d = 0; d < runtime->machine.device_count; d++)
        if (device_set_has(devices & runtime->machine.gpus, d) &&
            !kernel->kernel.cuda[d].function) {
            const struct fused_variant variant =
                fused_variant_default(plan, &runtime_device(runtime, d)->card);
            TRY(fused_load_variants(runtime, plan, lanes, d, 1, &variant, &kernel->kernel.cuda[d]));
        }
    if ((devices & runtime->machine.cpus) && !kernel->kernel.cpu)
        TRY(load_cpu(runtime, plan, kernel));
    return ELSTAR_OK;
}

void fused_add(struct commands *commands, const struct fused_kernel *kernel,
               const struct plan *plan, struct elements elements, int32_t first, int32_t end,
               const struct fused_binding *bindings)
{
    const int count = plan->field_count + plan->call_count;
    const size_t bytes =
        sizeof(struct fused_arguments) + (size_t)operand_count(plan) * sizeof(struct fused_operand);
    if (first >= end)
        return;
    SCOPED struct fused_arguments *a = memory_allocate(1, bytes);
    if (!a) {
        commands_try(commands, ELSTAR_ERROR_MEMORY);
        return;
    }
    *a = (struct fused_arguments){
        .first = first, .end = end, .count = elements.count, .lanes = elements.lanes};
    for (int i = plan->field_count; i < count; i++) {
        a->operands[i].context_words = context_words_in_kernel(bindings[i].data);
        commands_try(commands,
                     outcome_watch(commands->submission->outcome,
                                   plan->calls[i - plan->field_count].name, &a->operands[i].fault));
    }
    for (int i = 0; i < plan->field_count; i++)
        a->operands[i] =
            (struct fused_operand){.component_stride = bindings[i].component_stride,
                                   .masked = bindings[i].masked ? ELSTAR_ENTRY_CONSTRAINED : 0,
                                   .stored = bindings[i].stores ? ELSTAR_ENTRY_SOLE : 0};
    const struct cost cost = {plan_bytes(plan) * (end - first), plan_flops(plan) * (end - first)};
    commands_add(commands, &kernel->kernel, end - first, cost, a, bytes);
    commands_bind_scratch(commands, PLACE(*a, scratch), kernel->scratch_bytes);
    for (int i = 0; i < count; i++) {
        const bool is_sink = i >= plan->source_count && i < plan->field_count;
        commands_bind(commands, PLACE(*a, operands[i].data), bindings[i].data, 0,
                      is_sink ? ACCESS_UPDATE : ACCESS_READ);
        commands_bind(commands, PLACE(*a, operands[i].table), bindings[i].table, 0, ACCESS_READ);
        if (bindings[i].matrices)
            commands_bind(commands, PLACE(*a, operands[count + i].data), bindings[i].matrices, 0,
                          ACCESS_READ);
    }
    for (int i = plan->field_count; i < count; i++)
        context_add_check(commands, bindings[i].data, a->operands[i].fault, true);
}
