/* The flags that say how a program runs, and the part of its report that tells how it did. */
#ifndef EXAMPLES_RUN_H
#define EXAMPLES_RUN_H

#include "common/flags.h"
#include "common/report.h"

#include <elstar.h>

/** All zero before the first flag. */
typedef struct run_flags {
    elstar_runtime_options runtime;
    elstar_precision precision;
    int batch_count;
    const char *trace_path, *dag_path;
    bool json;
} run_flags;

extern const char run_flags_help[];
extern const char *const precision_names[];

/** Takes the current flag, if it is one of these. */
bool run_flags_take(run_flags *chosen, flags *line);

/** Lets the runtime start while the program makes its mesh, since a GPU takes long to open. It is
 * optional, and run_start() must follow. */
void run_start_early(const run_flags *chosen);

/** Starts the runtime, or waits for the early start. Call files_check() first. */
elstar_runtime *run_start(const run_flags *chosen);

/** These enclose the work that --trace and --dag show. Without those flags they do nothing. */
void run_record(const run_flags *chosen, elstar_runtime *runtime);
void run_write_record(const run_flags *chosen, elstar_runtime *runtime);

/** The device with the largest share of the cells. */
elstar_device_info run_main_device(elstar_runtime *runtime);

/** Whether that is a GPU on any rank. */
bool run_is_on_gpu(elstar_runtime *runtime);

/** The sums over all ranks, like all that is reported. */
elstar_statistics run_statistics(elstar_runtime *runtime);

/** The bytes of one scalar. */
int run_scalar_bytes(const run_flags *chosen);

/** A hash of the bits of all ranks' values. */
uint64_t run_checksum(int64_t count, const double *values);

/** Prepares an operator and names its graph. It warns if that is staged against the flags. */
const char *run_prepare(const run_flags *chosen, elstar_operator *op);

/** Adds checksum, batches and graph. */
void run_report_solution(report *out, uint64_t checksum, const elstar_partition *cells,
                         const char *graph);

/** Adds precision, scheduler, ranks, workers, tasks and compilations. */
void run_report(const run_flags *chosen, elstar_runtime *runtime, report *out);

#endif
