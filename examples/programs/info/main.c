/* elstar-info: what this build of Elstar has, and what it finds on this machine. */
#include "common/flags.h"
#include "common/program.h"
#include "common/report.h"
#include "info/checkup.h"

#include <stdlib.h>

const char program_name[] = "elstar-info";

static const char usage[] =
    "Usage: elstar-info [--check [--cells N]] [--json]\n"
    "Shows what was built in, the workers and memory nodes, the compilers and the cache, and\n"
    "what to do about GPUs or cores that cannot be used.\n\n"
    "  --check                        compare an operator, a solve and a flow on each device, and\n"
    "                                 on all together, with the CPU's results, and time them\n"
    "  --cells N                      time each device on N cells, not on what suits it\n"
    "  --json                         print one JSON object instead of a table\n";

#ifdef HAVE_LIBCEED
static const bool has_libceed = true;
#else
static const bool has_libceed = false;
#endif

static void report_devices(report *out, int count, const elstar_device_info *devices)
{
    report_begin_array(out, "devices");
    for (int i = 0; i < count; i++) {
        report_begin_object(out, NULL);
        report_text(out, "name", devices[i].name);
        report_text(out, "model", devices[i].model);
        report_text(out, "uuid", devices[i].uuid);
        report_text(out, "cpus", devices[i].cpus);
        report_integer(out, "memory_node", devices[i].memory_node);
        report_integer(out, "workers", devices[i].workers);
        report_integer(out, "memory_bytes", devices[i].memory_bytes);
        report_real(out, "share", devices[i].share, 3);
        report_end(out);
    }
    report_end(out);
}

enum { MAX_ADVICE = 4 };

/* Returns how many sentences it made, each for free(). */
static int make_advice(const elstar_runtime_info *info, char *advice[MAX_ADVICE])
{
    static const char rebuild[] = "In Elstar's source, run tools/build-starpu PREFIX, and then "
                                  "configure with --with-starpu=PREFIX.";
    int count = 0;
    if (info->gpus > 0 && !info->cuda_version)
        advice[count++] = format_text("This build has no CUDA, so %d NVIDIA GPU(s) stay idle. "
                                      "Install the CUDA toolkit. %s",
                                      info->gpus, rebuild);
    else if (info->gpus > info->cuda_workers && (ranks_count() == 1 || info->cuda_workers == 0))
        advice[count++] = format_text("StarPU drives %d of %d NVIDIA GPU(s). Check STARPU_NCUDA "
                                      "and CUDA_VISIBLE_DEVICES, and that the driver supports "
                                      "CUDA %s.",
                                      info->cuda_workers, info->gpus, info->cuda_version);
    if (info->cores - info->cuda_workers > info->cpu_worker_limit)
        advice[count++] = format_text("This StarPU can use only %d of %d cores. %s",
                                      info->cpu_worker_limit, info->cores, rebuild);
    if (!info->compiler)
        advice[count++] = format_text("No C compiler was found, so only CPU kernels that are "
                                      "already in the cache can run. Install gcc.");
    if (!info->cache_directory)
        advice[count++] = format_text("Kernels are not being kept, so every run compiles them. Set "
                                      "ELSTAR_CACHE_DIR to a folder that you can write.");
    return count;
}

static void report_advice(report *out, int count, char *const *advice)
{
    if (!out->json) {
        for (int i = 0; i < count; i++)
            report_text(out, "advice", advice[i]);
        return;
    }
    report_begin_array(out, "advice");
    for (int i = 0; i < count; i++)
        report_text(out, NULL, advice[i]);
    report_end(out);
}

static void report_runtime(report *out, const elstar_runtime_info *info)
{
    report_text(out, "version", elstar_version());
    report_text(out, "starpu", info->starpu_version);
    report_text(out, "cuda", info->cuda_version);
    elstar_team_info team = {.size = sizeof team};
    check(elstar_team_describe(ranks_team(), &team));
    report_text(out, "mpi", team.mpi_version);
    report_integer(out, "ranks", team.rank_count);
    report_boolean(out, "libceed", has_libceed);
    report_text(out, "scheduler", info->scheduler);
    report_text(out, "compiler", info->compiler);
    report_integer(out, "vector_bytes", info->vector_bytes);
    report_text(out, "cache_directory", info->cache_directory);
    report_integer(out, "cores", info->cores);
    report_integer(out, "cpu_worker_limit", info->cpu_worker_limit);
    report_integer(out, "gpus", info->gpus);
    report_begin_object(out, "workers");
    report_integer(out, "cpu", info->cpu_workers);
    report_integer(out, "cuda", info->cuda_workers);
    report_end(out);
}

typedef struct request {
    bool json, checks;
    int cells;
} request;

static request read_flags(int argc, char **argv)
{
    static const char *const help[] = {usage, NULL};
    request asked = {0};
    for (flags line = flags_begin(argc, argv, help); flags_next(&line);) {
        if (flag_is(&line, "--json"))
            asked.json = true;
        else if (flag_is(&line, "--check"))
            asked.checks = true;
        else if (flag_is(&line, "--cells"))
            asked.cells = flag_integer(&line, 1, 1 << 26);
        else
            flag_unknown(&line);
    }
    if (asked.cells > 0 && !asked.checks)
        fail_usage("--cells needs --check");
    return asked;
}

int main(int argc, char **argv)
{
    ranks_join();
    const request asked = read_flags(argc, argv);

    elstar_runtime *runtime = NULL;
    elstar_runtime_info info = {.size = sizeof info};
    check(elstar_runtime_create(ELSTAR_OPTIONS(elstar_runtime_options, .team = ranks_team()),
                                &runtime));
    check(elstar_runtime_describe(runtime, &info));
    elstar_device_info *devices = allocate(info.device_count, sizeof *devices);
    for (int i = 0; i < info.device_count; i++) {
        devices[i].size = sizeof devices[i];
        check(elstar_runtime_describe_device(runtime, i, &devices[i]));
    }
    char *advice[MAX_ADVICE];
    const int advice_count = make_advice(&info, advice);
    checkup *done = asked.checks ? checkup_run(info.device_count, devices, asked.cells) : NULL;

    report out = report_begin(asked.json);
    report_runtime(&out, &info);
    report_devices(&out, info.device_count, devices);
    report_advice(&out, advice_count, advice);
    if (done)
        checkup_report(done, &out);
    report_end(&out);

    for (int i = 0; i < advice_count; i++)
        free(advice[i]);
    free(devices);
    elstar_runtime_destroy(runtime);
    if (done)
        checkup_end(done);
    return finish_output();
}
