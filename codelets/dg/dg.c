/* The steps of the fused split-form kernels, and of the clock. */
#include "codelets/dg/dg.h"

#include <math.h>

#include "codelets/dg/dg_clock_kernel.h"
#include "codelets/qfunction/context.h"

/* A guess at the operations of a flux, for each variable. */
enum { FLOPS_PER_VARIABLE = 24 };

static struct cost dg_cost(const struct dg_plan *plan, enum dg_job job, int32_t cells)
{
    const int d = plan->dimension, given = plan->variables + plan->fields;
    const double nodes = (double)cells * integer_power(plan->nodes, d);
    const double viscous = plan->gradients > 0 ? plan->variables * (1 + 2.0 * d / plan->nodes) : 0;
    const double scalars = given + (job == DG_JOB_STAGE ? 3 * plan->variables + d * d + 1 + viscous
                                    : job == DG_JOB_GRADIENT ? d * d + 1 + viscous
                                    : job == DG_JOB_SURVEY || job == DG_JOB_INTEGRATE ? d * d + 1
                                                                                      : 0);
    const double fluxes =
        job == DG_JOB_STAGE ? d * (plan->nodes - 1) / 2.0 + 4.0 * d / plan->nodes + 1
        : job == DG_JOB_GRADIENT || job == DG_JOB_INTEGRATE ? d * plan->nodes / 6.0 + 2
                                                            : 1;
    return (struct cost){nodes * scalars * (double)scalar_bytes(plan->precision),
                         nodes * fluxes * plan->variables * FLOPS_PER_VARIABLE};
}

#define BIND(member, access) commands_bind(commands, PLACE(a, member), buffers->member, 0, access)

static void add_kernel(struct commands *commands, const struct dg_kernels *kernels,
                       const struct dg_plan *plan, enum dg_job job, struct dg_arguments a,
                       const struct dg_buffers *buffers)
{
    commands_add(commands, &kernels->jobs[job], a.end - a.first,
                 dg_cost(plan, job, a.end - a.first), &a, sizeof a);
    commands_bind_scratch(commands, PLACE(a, scratch), kernels->scratch_bytes);
    for (int i = 0; i < plan->call_count; i++)
        BIND(contexts[i], ACCESS_READ);
    BIND(clock, ACCESS_READ);
    BIND(u, job == DG_JOB_LIMIT ? ACCESS_UPDATE : ACCESS_READ);
    BIND(fields, ACCESS_READ);
    if (job == DG_JOB_SENSE) {
        BIND(blend, ACCESS_WRITE);
        return;
    }
    BIND(inverse_jacobian, ACCESS_READ);
    if (job == DG_JOB_LIMIT)
        return;
    BIND(metrics, ACCESS_READ);
    if (job == DG_JOB_STAGE || job == DG_JOB_SURVEY)
        BIND(findings, ACCESS_UPDATE);
    if (job == DG_JOB_SURVEY && dg_plan_has(plan, DG_ROLE_OUTER_STATE)) {
        BIND(coordinates, ACCESS_READ);
        BIND(links, ACCESS_READ);
    }
    if (job == DG_JOB_SURVEY)
        return;
    if (job == DG_JOB_INTEGRATE) {
        BIND(coordinates, ACCESS_READ);
        BIND(integrals, ACCESS_WRITE);
        return;
    }
    if (dg_plan_has(plan, DG_ROLE_BOUNDARY_FLUX) || dg_plan_has(plan, DG_ROLE_SOURCE))
        BIND(coordinates, ACCESS_READ);
    BIND(links, ACCESS_READ);
    BIND(viscous, job == DG_JOB_GRADIENT ? ACCESS_UPDATE : ACCESS_READ);
    if (job == DG_JOB_OUTFLOW) {
        BIND(boundary, ACCESS_READ);
        BIND(integrals, ACCESS_WRITE);
        return;
    }
    BIND(rotations, ACCESS_READ);
    BIND(halo_u, ACCESS_READ);
    BIND(halo_fields, ACCESS_READ);
    BIND(spill, ACCESS_WRITE);
    if (job == DG_JOB_GRADIENT)
        return;
    BIND(blend, ACCESS_READ);
    BIND(halo_blend, ACCESS_READ);
    BIND(halo_viscous, ACCESS_READ);
    BIND(old_sum, ACCESS_READ);
    BIND(sum, ACCESS_UPDATE);
    BIND(result, ACCESS_UPDATE);
}

void dg_add(struct commands *commands, const struct dg_kernels *kernels, const struct dg_plan *plan,
            enum dg_job job, struct dg_arguments scalars, const struct dg_buffers *buffers)
{
    struct dg_arguments a = scalars;
    if (a.first >= a.end)
        return;
    for (int i = 0; i < plan->call_count; i++) {
        commands_try(commands, outcome_watch(commands->submission->outcome, plan->calls[i].name,
                                             &a.faults[i]));
        a.context_words[i] = context_words_in_kernel(buffers->contexts[i]);
    }
    add_kernel(commands, kernels, plan, job, a, buffers);
    for (int i = 0; i < plan->call_count; i++)
        context_add_check(commands, buffers->contexts[i], a.faults[i], true);
}

ELSTAR_STAGE void dg_read_probes(const struct dg_probe_arguments *a, bool single)
{
    for (int64_t value = 0; value < (int64_t)a->probe_count * a->variables; value++)
        a->values[value] = dg_probe_sum(a, value, 0, 1, single);
}

DEFINE_CPU_KERNEL(dg_read_probes);

void dg_add_probes(struct commands *commands, struct dg_probe_arguments scalars,
                   elstar_precision precision, const struct buffer *u, const struct buffer *probes,
                   const struct buffer *values)
{
    static const struct builtin kernel = {.cpu = dg_read_probes_cpu,
                                          .file = "codelets/dg/dg_probe_cuda.cu",
                                          .name = "dg_read_probes",
                                          .launch = {.threads = WARP, .items_per_block = 1}};
    const struct dg_probe_arguments a = scalars;
    const int64_t count = (int64_t)a.probe_count * a.variables;
    const double terms = (double)count * a.nodes;
    builtin_add(commands, &kernel, precision, count,
                (struct cost){terms * (double)scalar_bytes(precision), 4 * terms}, &a, sizeof a);
    commands_bind(commands, PLACE(a, u), u, 0, ACCESS_READ);
    commands_bind(commands, PLACE(a, probes), probes, 0, ACCESS_READ);
    commands_bind(commands, PLACE(a, values), values, 0, ACCESS_WRITE);
}

#define CLOCK_FILE "codelets/dg/dg_clock_cuda.cu"

static void report(const void *arguments)
{
    dg_report_once(arguments);
}

void dg_add_report(struct commands *commands, const struct buffer *findings,
                   const struct buffer *part)
{
    static const cpu_kernel on_cpu[2] = {report, report};
    static const struct builtin kernel = {
        .cpu = on_cpu,
        .file = CLOCK_FILE,
        .name = "dg_report",
        .launch = {.threads = WARP, .most_merged = ELSTAR_MOST_MERGED}};
    const struct dg_report_arguments a = {0};
    builtin_add(commands, &kernel, ELSTAR_DOUBLE, 1, (struct cost){0}, &a, sizeof a);
    commands_bind(commands, PLACE(a, findings), findings, 0, ACCESS_UPDATE);
    commands_bind(commands, PLACE(a, part), part, 0, ACCESS_WRITE);
}

static void tick(const void *arguments)
{
    dg_tick_once(arguments);
}

void dg_add_tick(struct commands *commands, const struct buffer *clock, struct terms reports)
{
    static const cpu_kernel on_cpu[2] = {tick, tick};
    static const struct builtin kernel = {
        .cpu = on_cpu, .file = CLOCK_FILE, .name = "dg_tick", .launch.threads = WARP};
    const struct dg_tick_arguments a = {.reports = terms_unbound(reports)};
    builtin_add(commands, &kernel, ELSTAR_DOUBLE, 1, (struct cost){0}, &a, sizeof a);
    commands_bind(commands, PLACE(a, clock), clock, 0, ACCESS_UPDATE);
    terms_bind(commands, PLACE(a, reports), reports);
}
