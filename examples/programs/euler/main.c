/* elstar-euler: solves the compressible Euler or Navier-Stokes equations by a split-form DG method.
 */
#include "common/files.h"
#include "common/memory.h"
#include "common/nodes.h"
#include "common/program.h"
#include "euler/errors.h"
#include "euler/march.h"
#include "euler/readings.h"
#include "euler/signals.h"

#include <math.h>
#include <stdlib.h>

const char program_name[] = "elstar-euler";

enum { STAGES_PER_STEP = 5 };

typedef struct findings {
    march_result steps;
    double measure, conservation_error, entropy_rate;
    double *readings;
    bool compared;
    errors errors;
    uint64_t checksum;
    double setup_seconds, peak_bytes;
} findings;

static void restart(model *flow)
{
    const problem *posed = flow->posed;
    progress("reading the checkpoint");
    check(elstar_dg_read_checkpoint(flow->dg, posed->restart_path, flow->method, flow->u,
                                    &flow->clock));
    if (flow->clock.time > posed->final_time)
        fail("%s is at t = %.15g, after the final time of %.15g; give a later --final-time",
             posed->restart_path, flow->clock.time, posed->final_time);
}

static findings solve(model *flow)
{
    const problem *posed = flow->posed;
    /* Conservation counts from t = 0, unless only the checkpoint tells of the state. */
    if (posed->state == STATE_NONE)
        restart(flow);
    const integrals before = integrals_find(flow);
    if (posed->state != STATE_NONE && posed->restart_path)
        restart(flow);

    findings found = {.steps = march(flow, posed->state == STATE_NONE ? NULL : &before),
                      .measure = before.measure};
    progress("integrating the solution");
    const integrals after = integrals_find(flow);
    for (int k = 0; k < flow->info.variables; k++) {
        const double change = fabs(after.values[k] - before.values[k]) / before.measure;
        if (change > found.conservation_error || isnan(change))
            found.conservation_error = change;
    }
    found.entropy_rate = integrals_entropy_rate(flow) / before.measure;
    found.readings = readings_take(flow);

    double *u = nodes_read(flow->u);
    found.checksum = run_checksum(flow->info.length, u);
    found.compared = posed->state != STATE_NONE && !posed->no_errors;
    if (found.compared)
        found.errors = errors_measure(flow, u);
    free(u);
    return found;
}

static void report_variables(report *out, const char *key, const model *flow, const double *values)
{
    report_begin_array(out, key);
    for (int k = 0; k < flow->info.variables; k++)
        report_real(out, NULL, values[k], 6);
    report_end(out);
}

static void print_report(const model *flow, const findings *found)
{
    const problem *posed = flow->posed;
    const int64_t node_count = flow->info.total_cell_count * flow->info.nodes_per_cell;
    const double nodes = (double)node_count;
    const double stages = STAGES_PER_STEP * (double)found->steps.steps;

    report out = report_begin(posed->run.json);
    if (posed->mesh.path)
        report_text(&out, "mesh", posed->mesh.path);
    report_integer(&out, "dimension", flow->info.dimension);
    report_integer(&out, "cells", flow->info.total_cell_count);
    report_integer(&out, "degree", flow->info.degree);
    report_integer(&out, "nodes", node_count);
    report_integer(&out, "dofs", node_count * flow->info.variables);
    report_real(&out, "measure", found->measure, 14);
    report_text(&out, "volume_flux", flux_names[posed->volume_flux]);
    report_text(&out, "surface_flux", flux_names[posed->surface_flux]);
    report_integer(&out, "steps", flow->clock.steps);
    report_real(&out, "time", flow->clock.time, 12);
    if (found->compared) {
        report_variables(&out, "l1", flow, found->errors.l1);
        report_variables(&out, "l2", flow, found->errors.l2);
        report_variables(&out, "linf", flow, found->errors.linf);
    }
    report_real(&out, "conservation_error", found->conservation_error, 3);
    report_real(&out, "entropy_rate", found->entropy_rate, 6);
    readings_report(flow, found->readings, &out);
    run_report_solution(&out, found->checksum, flow->info.cells, "fused");
    run_report(&posed->run, flow->runtime, &out);
    report_integer(&out, "bytes_moved", found->steps.bytes_moved);
    report_real(&out, "peak_bytes_per_node", found->peak_bytes / nodes, 4);
    report_real(&out, "setup_seconds", found->setup_seconds, 3);
    report_real(&out, "solve_seconds", found->steps.seconds, 3);
    report_real(&out, "ns_per_node",
                stages > 0 ? 1e9 * found->steps.seconds / (stages * nodes) : NAN, 4);
    report_end(&out);
}

static void check_files(const problem *posed)
{
    const named_file files[] = {
        {"--mesh", posed->mesh.path, FILE_INPUT, NULL},
        {"--restart", posed->restart_path, FILE_INPUT, NULL},
        {"--output", posed->output_path, posed->series ? FILE_SERIES : FILE_OUTPUT, NULL},
        {"--history", posed->history_path, FILE_OUTPUT, NULL},
        {"--checkpoint", posed->checkpoint_path, FILE_OUTPUT, "--restart"}};
    files_check(&posed->run, COUNT(files), files);
}

int main(int argc, char **argv)
{
    ranks_join();
    problem posed = problem_from_flags(argc, argv);
    const double began = seconds_now();
    if (posed.checkpoint_path)
        signals_catch();
    check_files(&posed);
    memory_return_freed_arrays();
    elstar_runtime *runtime = run_start(&posed.run);
    const memory_mark mark = memory_mark_now();
    model flow = model_create(&posed, runtime);

    findings found = solve(&flow);
    found.setup_seconds = found.steps.began - began;
    found.peak_bytes = ranks_sum(memory_peak_since(mark));
    print_report(&flow, &found);

    free(found.readings);
    model_destroy(&flow);
    elstar_runtime_destroy(runtime);
    problem_destroy(&posed);
    return finish_output();
}
