/* elstar-bench: checks and times the CEED bake-off problems. */
#include "bench/machine.h"
#include "bench/results.h"
#include "common/files.h"
#include "common/program.h"

#include <stdlib.h>

const char program_name[] = "elstar-bench";

static void report_cases(report *out, int count, const result *all)
{
    if (count == 1) {
        results_report_case(out, &all[0]);
        return;
    }
    report_begin_array(out, "cases");
    for (int i = 0; i < count; i++) {
        report_begin_object(out, NULL);
        report_text(out, "precision", precision_names[all[i].spec.precision]);
        results_report_case(out, &all[i]);
        report_end(out);
    }
    report_end(out);
}

static figure measure_bandwidth(const options *chosen, elstar_runtime *runtime)
{
    progress("measuring the bandwidth");
    return machine_bandwidth(runtime,
                             (schedule){.seconds = chosen->seconds, .rounds = chosen->rounds});
}

int main(int argc, char **argv)
{
    ranks_join();
    options chosen;
    options_from_flags(argc, argv, &chosen);
    files_check(&chosen.run, 1, &(named_file){"--mesh", chosen.mesh_path, FILE_INPUT, NULL});
    elstar_runtime *runtime = run_start(&chosen.run);
    const elstar_device_info device = run_main_device(runtime);
    int count = 0;
    bench_case *cases = options_cases(&chosen, run_is_on_gpu(runtime), &count);
    result *all = allocate(count, sizeof *all);

    /* Beside JSON, which comes only at the end, the table shows the progress. */
    FILE *table = chosen.run.json && ranks_is_first() ? stderr : stdout;
    for (int i = 0; i < count; i++) {
        all[i] = measure(&chosen, &cases[i], runtime, i == count - 1);
        if (i == 0)
            results_print_heading(table, &chosen);
        results_print_row(table, &all[i]);
    }
    fputc('\n', table);
    const figure limit = chosen.solves ? figure_exact(0) : measure_bandwidth(&chosen, runtime);

    report out = report_begin(chosen.run.json);
    if (chosen.run.json)
        report_cases(&out, count, all);
    if (chosen.peers.count > 0)
        results_report_means(&out, count, all);
    if (!chosen.solves)
        results_report_figure(&out, "limit_bytes_per_second", limit);
    report_text(&out, "device", device.model);
    run_report(&chosen.run, runtime, &out);
    report_end(&out);

    free(all);
    free(cases);
    elstar_runtime_destroy(runtime);
    return finish_output();
}
