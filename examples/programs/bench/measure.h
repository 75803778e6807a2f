/* Sets up, checks and times one case, beside its peers. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "bench/solves.h"
#include "bench/verify.h"

/** The fastest of the peer's resources. */
typedef struct peer_result {
    const char *resource; /**< NULL if none ran */
    timing seconds;
    double difference; /**< from Elstar's application: relative, in the maximum norm */
} peer_result;

/** The Jacobian of the ready-made form. */
typedef struct form_result {
    const char *graph; /**< NULL if it did not run */
    figure apply_seconds;
    double difference; /**< as a peer's */
} form_result;

/** A figure that was not measured is NaN. */
typedef struct result {
    bench_case spec;
    int64_t cells, dofs;
    int batches, points_per_cell;
    const char *graph;
    verdict checked;
    timing seconds;
    int64_t traffic_bytes, footprint_bytes, exchange_bytes;
    double bytes_moved;     /**< between memory nodes, in one CG iteration */
    double peak_host_bytes; /**< of the rank that needs most */
    figure mesh_seconds, setup_seconds;
    double first_setup_seconds;
    int64_t setup_compilations; /**< in the first */
    peer_result stored_peer, recomputing_peer;
    form_result form;
    solve_figures solve;
} result;

/** With `record`, a short solve is written to the files of --trace and --dag. */
result measure(const options *chosen, const bench_case *spec, elstar_runtime *runtime, bool record);

#endif
