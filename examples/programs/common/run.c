/* The flags that say how a program runs, and the part of its report that tells how it did. */
#include "common/run.h"

#include "common/program.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MAX_BATCHES = 1 << 16 };

const char run_flags_help[] =
    "\nRunning:\n"
    "  --devices LIST                 where to run, with shares: cpu, cuda, cuda0=3,cpu=1\n"
    "  --batches N                    batches of cells (chosen from machine and problem)\n"
    "  --graph fused|staged           one task for all stages, or one for each (fused)\n"
    "  --placement home|free          keep each batch on its device, or not (home)\n"
    "  --precision double|single      the scalar type (double)\n"
    "  --reproducible                 the same bits on every run\n"
    "  --trace FILE.json              a timeline of the solve, for Perfetto\n"
    "  --dag FILE.dot                 the task graph of the solve, for Graphviz\n"
    "  --json                         print one JSON object instead of a table\n";

static const char *const graphs[] = {"fused", "staged", NULL};
static const char *const placements[] = {
    [ELSTAR_PLACEMENT_HOME] = "home", [ELSTAR_PLACEMENT_FREE] = "free", NULL};
const char *const precision_names[] = {
    [ELSTAR_DOUBLE] = "double", [ELSTAR_SINGLE] = "single", NULL};

bool run_flags_take(run_flags *chosen, flags *line)
{
    elstar_runtime_options *runtime = &chosen->runtime;
    if (flag_is(line, "--devices"))
        runtime->devices = flag_text(line);
    else if (flag_is(line, "--batches"))
        chosen->batch_count = flag_integer(line, 1, MAX_BATCHES);
    else if (flag_is(line, "--graph"))
        runtime->graph = flag_choice(line, graphs) == 0 ? ELSTAR_GRAPH_FUSED : ELSTAR_GRAPH_STAGED;
    else if (flag_is(line, "--placement"))
        runtime->placement = (elstar_placement)flag_choice(line, placements);
    else if (flag_is(line, "--precision"))
        chosen->precision = (elstar_precision)flag_choice(line, precision_names);
    else if (flag_is(line, "--reproducible"))
        runtime->reproducible = true;
    else if (flag_is(line, "--trace"))
        chosen->trace_path = flag_text(line);
    else if (flag_is(line, "--dag"))
        chosen->dag_path = flag_text(line);
    else if (flag_is(line, "--json"))
        chosen->json = true;
    else
        return false;
    return true;
}

elstar_runtime *run_start(const run_flags *chosen)
{
    require_writable(chosen->trace_path);
    require_writable(chosen->dag_path);
    elstar_runtime_options options = chosen->runtime;
    options.size = sizeof options;
    options.team = ranks_team();
    if (options.reproducible && options.placement == ELSTAR_PLACEMENT_FREE) {
        warning("--reproducible overrides --placement free");
        options.placement = ELSTAR_PLACEMENT_HOME;
    }
    progress("starting StarPU");
    elstar_runtime *runtime = NULL;
    const elstar_status status = elstar_runtime_create(&options, &runtime);
    if (status == ELSTAR_ERROR_ARGUMENT && options.devices)
        fail_usage("--devices: %s", elstar_error_message());
    check(status);
    return runtime;
}

void run_record(const run_flags *chosen, elstar_runtime *runtime)
{
    if (chosen->trace_path || chosen->dag_path)
        check(elstar_runtime_record(runtime));
}

void run_write_record(const run_flags *chosen, elstar_runtime *runtime)
{
    if (chosen->trace_path || chosen->dag_path)
        check(elstar_runtime_write_record(runtime, chosen->trace_path, chosen->dag_path));
}

elstar_device_info run_main_device(elstar_runtime *runtime)
{
    elstar_runtime_info info = {.size = sizeof info};
    check(elstar_runtime_describe(runtime, &info));
    elstar_device_info largest = {.share = -1};
    for (int i = 0; i < info.device_count; i++) {
        elstar_device_info device = {.size = sizeof device};
        check(elstar_runtime_describe_device(runtime, i, &device));
        if (device.share > largest.share)
            largest = device;
    }
    return largest;
}

bool run_is_on_gpu(elstar_runtime *runtime)
{
    return ranks_any(run_main_device(runtime).cuda_ordinal >= 0);
}

elstar_statistics run_statistics(elstar_runtime *runtime)
{
    elstar_statistics statistics = {.size = sizeof statistics};
    check(elstar_runtime_statistics(runtime, &statistics));
    int64_t *const counts[] = {
        &statistics.restriction_tasks, &statistics.basis_tasks,  &statistics.qfunction_tasks,
        &statistics.mirror_tasks,      &statistics.fused_tasks,  &statistics.geometry_tasks,
        &statistics.split_form_tasks,  &statistics.vector_tasks, &statistics.conversions,
        &statistics.bytes_moved,       &statistics.compilations, &statistics.starpu_tasks};
    double totals[COUNT(counts)];
    for (int i = 0; i < COUNT(counts); i++)
        totals[i] = (double)*counts[i];
    ranks_reduce(ELSTAR_REDUCE_SUM, COUNT(counts), totals);
    for (int i = 0; i < COUNT(counts); i++)
        *counts[i] = (int64_t)totals[i];
    return statistics;
}

int run_scalar_bytes(const run_flags *chosen)
{
    return chosen->precision == ELSTAR_SINGLE ? (int)sizeof(float) : (int)sizeof(double);
}

/* The sum of each rank's 64-bit FNV-1a. */
uint64_t run_checksum(int64_t count, const double *values)
{
    const unsigned char *bytes = (const unsigned char *)values;
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < (size_t)count * sizeof *values; i++)
        hash = (hash ^ bytes[i]) * UINT64_C(0x100000001b3);
    double halves[2] = {(double)(hash >> 32), (double)(hash & UINT32_MAX)};
    ranks_reduce(ELSTAR_REDUCE_SUM, 2, halves);
    return ((uint64_t)halves[0] << 32) + (uint64_t)halves[1];
}

const char *run_prepare(const run_flags *chosen, elstar_operator *op)
{
    elstar_graph graph = ELSTAR_GRAPH_DEFAULT;
    const char *reason = NULL;
    check(elstar_operator_prepare(op, &graph, &reason));
    const bool staged = graph == ELSTAR_GRAPH_STAGED;
    if (staged && chosen->runtime.graph != ELSTAR_GRAPH_STAGED)
        warning("the operator runs staged: %s", reason);
    return graphs[staged];
}

void run_report_solution(report *out, uint64_t checksum, const elstar_partition *cells,
                         const char *graph)
{
    elstar_partition_info partition = {.size = sizeof partition};
    check(elstar_partition_describe(cells, &partition));
    char *digits = format_text("%016" PRIx64, checksum);
    report_text(out, "checksum", digits);
    report_integer(out, "batches", ranks_total(partition.batch_count));
    report_text(out, "graph", graph);
    free(digits);
}

void run_report(const run_flags *chosen, elstar_runtime *runtime, report *out)
{
    elstar_runtime_info info = {.size = sizeof info};
    check(elstar_runtime_describe(runtime, &info));
    report_text(out, "precision", precision_names[chosen->precision]);
    report_text(out, "scheduler", info.scheduler);
    report_integer(out, "ranks", ranks_count());
    report_begin_object(out, "workers");
    report_integer(out, "cpu", ranks_total(info.cpu_workers));
    report_integer(out, "cuda", ranks_total(info.cuda_workers));
    report_end(out);

    const elstar_statistics statistics = run_statistics(runtime);
    report_begin_object(out, "tasks");
    report_integer(out, "restriction", statistics.restriction_tasks);
    report_integer(out, "basis", statistics.basis_tasks);
    report_integer(out, "qfunction", statistics.qfunction_tasks);
    report_integer(out, "mirror", statistics.mirror_tasks);
    report_integer(out, "fused", statistics.fused_tasks);
    report_integer(out, "geometry", statistics.geometry_tasks);
    report_integer(out, "split_form", statistics.split_form_tasks);
    report_integer(out, "vector", statistics.vector_tasks);
    report_end(out);
    report_integer(out, "starpu_tasks", statistics.starpu_tasks);
    report_integer(out, "compilations", statistics.compilations);
}
