/* Makes and loads the code of the fused split-form kernels. */
#include <inttypes.h>
#include <math.h>

#include "base/lagrange.h"
#include "codelets/dg/dg.h"
#include "codelets/fused/fused.h"
#include "jit/jit.h"

_Static_assert((int)DG_ROLE_INTEGRAND == DG_MOST_CALLS, "a law may have all its functions");

enum { MOST_ENTRIES = ELSTAR_MAX_NODES * ELSTAR_MAX_NODES };

bool dg_plan_has(const struct dg_plan *plan, enum dg_role role)
{
    for (int i = 0; i < plan->call_count; i++)
        if (plan->roles[i] == role)
            return true;
    return false;
}

/* ---- Tables, which dg_law.h describes ---- */

static void write_table(FILE *stream, const char *name, int count, const double *values)
{
    fprintf(stream, "#define ELSTAR_%s ", name);
    for (int i = 0; i < count; i++)
        fprintf(stream, "%a,", values[i]);
    fputc('\n', stream);
}

static double legendre(int degree, double x)
{
    double previous = 0, value = 1;
    for (int k = 1; k <= degree; k++) {
        const double next = ((2 * k - 1) * x * value - (k - 1) * previous) / k;
        previous = value;
        value = next;
    }
    return value;
}

/* The polynomials are orthogonal under the quadrature too, but the last has another norm there. */
static void find_modal(int n, const double *x, const double *w, double *modal)
{
    for (int k = 0; k < n; k++) {
        const double norm = k == n - 1 ? 2.0 / k : 2.0 / (2 * k + 1);
        for (int i = 0; i < n; i++)
            modal[k * n + i] = w[i] * legendre(k, x[i]) / norm * sqrt(2.0 / (2 * k + 1));
    }
}

static elstar_status write_tables(FILE *stream, int n)
{
    double x[ELSTAR_MAX_NODES], w[ELSTAR_MAX_NODES], inverse_w[ELSTAR_MAX_NODES] = {0};
    double values[MOST_ENTRIES], d[MOST_ENTRIES];
    double split[MOST_ENTRIES] = {0}, subcell[MOST_ENTRIES] = {0}, modal[MOST_ENTRIES] = {0};
    TRY(elstar_rule_evaluate(ELSTAR_GAUSS_LOBATTO, n, x, w));
    lagrange_evaluate(n, x, n, x, values, d);
    for (int i = 0; i < n; i++) {
        inverse_w[i] = 1 / w[i];
        for (int m = 0; m < n; m++) {
            /* Made skew under the weights once more, on which conservation rests. */
            split[i * n + m] = (w[i] * d[i * n + m] - w[m] * d[m * n + i]) / (2 * w[i]);
            subcell[i * n + m] = (i > 0 ? subcell[(i - 1) * n + m] : m == 0) + w[i] * d[i * n + m];
        }
    }
    find_modal(n, x, w, modal);
    write_table(stream, "SPLIT", n * n, split);
    write_table(stream, "SUBCELL", n * n, subcell);
    write_table(stream, "MODAL", n * n, modal);
    write_table(stream, "WEIGHTS", n, w);
    write_table(stream, "INVERSE_WEIGHTS", n, inverse_w);
    fprintf(stream, "#define ELSTAR_THRESHOLD %a\n", 0.5 * pow(10, -1.8 * pow(n, 0.25)));
    return ELSTAR_OK;
}

/* ---- Text ---- */

struct request {
    const struct dg_plan *plan;
    const struct dg_shape *shape;
};

static void write_law(FILE *stream, const struct dg_plan *plan)
{
    static const char *const roles[DG_ROLE_COUNT] = {
        "PREPARE",      "VOLUME_FLUX",        "SURFACE_FLUX",    "BOUNDARY_FLUX",
        "SOURCE",       "WAVE_SPEED",         "SENSOR",          "POSITIVE",
        "VISCOUS_FLUX", "GRADIENT_VARIABLES", "BOUNDARY_VALUES", "VISCOUS_BOUNDARY_FLUX",
        "DIFFUSIVITY",  "OUTER_STATE",        "INTEGRAND"};
    fprintf(stream,
            "#define ELSTAR_DIMENSION %d\n#define ELSTAR_NODES %d\n#define ELSTAR_VARIABLES %d\n"
            "#define ELSTAR_FIELDS %d\n#define ELSTAR_PREPARED %d\n#define ELSTAR_POSITIVE %d\n"
            "#define ELSTAR_TWO_SIDED %d\n#define ELSTAR_GRADIENTS %d\n"
            "#define ELSTAR_ONLY_OUTFLOW %d\n#define ELSTAR_INTEGRANDS %d\n",
            plan->dimension, plan->nodes, plan->variables, plan->fields, plan->prepared,
            plan->positive_count, plan->two_sided, plan->gradients, plan->only_outflow,
            plan->integrands);
    for (int i = 0; i < plan->call_count; i++)
        fprintf(stream, "#define ELSTAR_DG_%s %d\n", roles[plan->roles[i]], i);
    fprintf(stream, "#define ELSTAR_TURNS %d\n#define ELSTAR_VECTORS(X)", plan->vector_count > 0);
    for (int i = 0; i < plan->vector_count; i++)
        fprintf(stream, " X(%d)", plan->vectors[i]);
    fputs("\n#define ELSTAR_CALLS(X)", stream);
    for (int i = 0; i < plan->call_count; i++)
        fprintf(stream, " X(%d)", i);
    fputc('\n', stream);
}

static void write_blocks(FILE *stream, const char *prefix, const struct dg_blocks *blocks)
{
    fprintf(stream, "#define %s_THREADS %d\n", prefix, blocks->threads);
    fprintf(stream, "#define %s_CELLS %d\n", prefix, blocks->cells);
    fprintf(stream, "#define %s_RESIDENT_BLOCKS %d\n", prefix, blocks->resident);
    fprintf(stream, "#define %s_WORK_BYTES %" PRId64 "\n", prefix, blocks->work_bytes);
    fprintf(stream, "#define %s_SPILLS %d\n", prefix, blocks->spilled > 0);
}

static elstar_status write_kernel(FILE *stream, void *data)
{
    const struct request *request = data;
    const struct dg_plan *plan = request->plan;
    const struct dg_shape *shape = request->shape;
    plan_write_prelude(stream, plan->precision);
    write_law(stream, plan);
    TRY(write_tables(stream, plan->nodes));
    fprintf(stream, "#define ELSTAR_LANES %d\n",
            shape ? shape->lanes : fused_cpu_lanes(plan->precision));
    if (shape) {
        write_blocks(stream, "ELSTAR", &shape->stage);
        write_blocks(stream, "ELSTAR_GRADIENT", &shape->gradient);
        fprintf(stream, "#define ELSTAR_TEAMS %d\n#define ELSTAR_NODES_PER_THREAD %d\n",
                shape->teams, shape->nodes_per_thread);
    }
    fprintf(stream, "#include \"codelets/dg/dg_%s\"\n", shape ? "cuda.cu" : "cpu.h");
    plan_write_qfunctions(stream, plan->calls, plan->call_count);
    return ELSTAR_OK;
}

elstar_status dg_source(const struct dg_plan *plan, const struct dg_shape *shape, char **source)
{
    return kernel_text(write_kernel, &(struct request){plan, shape}, source);
}

/* ---- Loading ---- */

static enum dg_job first_job(const struct dg_plan *plan)
{
    return plan->integrands > 0 ? DG_JOB_INTEGRATE
           : plan->only_outflow ? DG_JOB_OUTFLOW
                                : DG_JOB_STAGE;
}

/* NULL if the law has no use for it. */
static const char *job_name(const struct dg_plan *plan, enum dg_job job)
{
    static const char *const names[DG_JOB_COUNT] = {
        "elstar_dg_stage",    "elstar_dg_survey",  "elstar_dg_sense",    "elstar_dg_limit",
        "elstar_dg_gradient", "elstar_dg_outflow", "elstar_dg_integrate"};
    if (first_job(plan) != DG_JOB_STAGE)
        return job == first_job(plan) ? names[job] : NULL;
    const bool absent = job == DG_JOB_OUTFLOW || job == DG_JOB_INTEGRATE ||
                        (job == DG_JOB_SENSE && !dg_plan_has(plan, DG_ROLE_SENSOR)) ||
                        (job == DG_JOB_LIMIT && !dg_plan_has(plan, DG_ROLE_POSITIVE)) ||
                        (job == DG_JOB_GRADIENT && plan->gradients == 0);
    return absent ? NULL : names[job];
}

static elstar_status load_cpu(elstar_runtime *runtime, const struct dg_plan *plan,
                              struct dg_kernels *kernels)
{
    SCOPED char *source = NULL;
    void *scratch_bytes = NULL;
    TRY(dg_source(plan, NULL, &source));
    TRY(jit_cpu(runtime->jit, source, "elstar_dg_scratch_bytes", &scratch_bytes));
    kernels->scratch_bytes = *(const size_t *)scratch_bytes;
    for (enum dg_job job = 0; job < DG_JOB_COUNT; job++)
        if (job_name(plan, job))
            TRY(jit_cpu(runtime->jit, source, job_name(plan, job),
                        (void **)&kernels->jobs[job].cpu));
    return ELSTAR_OK;
}

static void make_room_to_spill(elstar_runtime *runtime, const struct cuda_card *card,
                               const struct dg_blocks *blocks, struct dg_kernels *kernels)
{
    if (blocks->spilled == 0)
        return;
    jit_warn_once(runtime->jit, "spilled cells",
                  "a flow works in global memory, which is slower: a cell needs %d KiB of "
                  "shared memory, and a block of the %s has %d KiB",
                  (int)(blocks->work_bytes >> 10), card->name, card->shared_bytes_per_block >> 10);
    kernels->spill_bytes = MAX(kernels->spill_bytes, blocks->work_bytes);
    kernels->spilled_blocks = MAX(kernels->spilled_blocks, blocks->spilled);
}

static elstar_status load_cuda(elstar_runtime *runtime, const struct dg_plan *plan, int lanes,
                               int device, struct dg_kernels *kernels)
{
    const struct cuda_card *card = &runtime_device(runtime, device)->card;
    const struct dg_shape shape = dg_shape_choose(plan, card, lanes);
    SCOPED char *source = NULL;
    TRY(dg_source(plan, &shape, &source));
    if (first_job(plan) == DG_JOB_STAGE) {
        make_room_to_spill(runtime, card, &shape.stage, kernels);
        make_room_to_spill(runtime, card, &shape.gradient, kernels);
    }
    for (enum dg_job job = 0; job < DG_JOB_COUNT; job++) {
        struct cuda_launch launch = dg_shape_launch(plan, &shape, job);
        if (job_name(plan, job))
            TRY(jit_cuda(runtime->jit, device, 1, (const char *const[]){source},
                         job_name(plan, job), &launch));
        kernels->jobs[job].cuda[device] = launch;
    }
    return ELSTAR_OK;
}

elstar_status dg_load(elstar_runtime *runtime, const struct dg_plan *plan, int lanes,
                      device_set devices, struct dg_kernels *kernels)
{
    const struct kernel *first = &kernels->jobs[first_job(plan)];
    for (int d = 0; d < runtime->machine.device_count; d++)
        if (device_set_has(devices & runtime->machine.gpus, d) && !first->cuda[d].function)
            TRY(load_cuda(runtime, plan, lanes, d, kernels));
    if ((devices & runtime->machine.cpus) && !first->cpu)
        TRY(load_cpu(runtime, plan, kernels));
    return ELSTAR_OK;
}
