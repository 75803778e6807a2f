/* The flags that say how a program runs, and the part of its report that tells how it did. */
#include "common/run.h"

#include "common/program.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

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

/* The start of the runtime, which may be on a thread of its own. */
static struct {
    bool is_under_way;
    pthread_t thread;
    elstar_runtime_options options;
    elstar_runtime *runtime;
    elstar_status status;
    char message[8192];
} start;

static void set_options(const run_flags *chosen)
{
    start.options = chosen->runtime;
    start.options.size = sizeof start.options;
    start.options.team = ranks_team();
    if (start.options.reproducible)
        start.options.placement = ELSTAR_PLACEMENT_HOME;
}

static void *create_runtime(void *unused)
{
    start.status = elstar_runtime_create(&start.options, &start.runtime);
    if (start.status != ELSTAR_OK)
        snprintf(start.message, sizeof start.message, "%s", elstar_error_message());
    return unused;
}

/* Also before a failure: StarPU may be writing what it has measured of a new machine. */
static void await_runtime(void)
{
    before_failure(NULL);
    pthread_join(start.thread, NULL);
    start.is_under_way = false;
}

static bool is_limited(int resource)
{
    struct rlimit limit;
    return getrlimit((unsigned)resource, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
}

void run_start_early(const run_flags *chosen)
{
    /* Ranks must make their joint calls in one order, and under a limit a thread is dear. */
    if (ranks_count() > 1 || is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA))
        return;
    set_options(chosen);
    start.is_under_way = pthread_create(&start.thread, NULL, create_runtime, NULL) == 0;
    if (start.is_under_way)
        before_failure(await_runtime);
}

elstar_runtime *run_start(const run_flags *chosen)
{
    if (chosen->runtime.reproducible && chosen->runtime.placement == ELSTAR_PLACEMENT_FREE)
        warning("--reproducible overrides --placement free");
    progress("starting StarPU");
    if (start.is_under_way) {
        await_runtime();
    } else {
        set_options(chosen);
        create_runtime(NULL);
    }
    if (start.status == ELSTAR_ERROR_ARGUMENT && start.options.devices)
        fail_usage("--devices: %s", start.message);
    if (start.status != ELSTAR_OK)
        fail("%s", start.message);
    elstar_runtime *runtime = start.runtime;
    start.runtime = NULL;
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

/* It is kept for the program's one runtime, since it takes milliseconds to survey the machine. */
static elstar_runtime_info describe(elstar_runtime *runtime)
{
    static elstar_runtime_info info;
    if (info.size == 0) {
        info.size = sizeof info;
        check(elstar_runtime_describe(runtime, &info));
    }
    return info;
}

elstar_device_info run_main_device(elstar_runtime *runtime)
{
    const elstar_runtime_info info = describe(runtime);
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

/* A change of either argument alone changes the result. */
static uint64_t mix(uint64_t hash, uint64_t word)
{
    const uint64_t product = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return product ^ product >> 29;
}

static uint64_t bits_of(double value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* The sum of each rank's hash, which has several lanes so that the multiplications overlap. */
uint64_t run_checksum(int64_t count, const double *values)
{
    enum { LANES = 8 };
    uint64_t lanes[LANES] = {1, 2, 3, 4, 5, 6, 7, 8}, hash = (uint64_t)count;
    const int64_t whole = count / LANES * LANES;
    for (int64_t i = 0; i < whole; i += LANES)
#pragma GCC unroll 8
        for (int lane = 0; lane < LANES; lane++)
            lanes[lane] = mix(lanes[lane], bits_of(values[i + lane]));
    for (int64_t i = whole; i < count; i++)
        hash = mix(hash, bits_of(values[i]));
    for (int lane = 0; lane < LANES; lane++)
        hash = mix(hash, lanes[lane]);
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
    const elstar_runtime_info info = describe(runtime);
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
