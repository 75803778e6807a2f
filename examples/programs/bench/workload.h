/* One case of the benchmark, set up in Elstar. */
#ifndef BENCH_WORKLOAD_H
#define BENCH_WORKLOAD_H

#include "bench/options.h"
#include "bench/timing.h"

typedef struct workload {
    bench_case spec;
    const run_flags *run;
    elstar_runtime *runtime;
    elstar_mesh *mesh;
    elstar_mesh_info mesh_info;
    elstar_space *space;
    elstar_space_info space_info;
    int points; /**< per direction */
    elstar_rule quadrature;
    int nodes_per_cell, points_per_cell;
    elstar_operator *op;
    const char *graph;
    /** An application is x = A b, and CG solves A x = b. So b never changes. */
    elstar_vector *b, *x;
    elstar_vector *displacement; /**< about which it is linearised, or NULL */
    double setup_seconds; /**< from the mesh to an operator that is ready, and a solve's load */
} workload;

/** The mesh's geometry in the form that a continuous space gives it. */
typedef struct geometry_nodes {
    int64_t count;
    double *coordinates; /**< [node][3] */
    int64_t *cells;      /**< [cell][node], in a space of the mesh's order */
} geometry_nodes;

/** The texts of the qfunctions' headers, in order, and then NULL. */
extern const char *const workload_headers[];

/** The gradient of that displacement, as [component][axis]. */
extern const double workload_strain[3][3];

/** A cube of volume 1 and about the case's size: Kershaw's for a solve, and else one without an
 * affine cell. */
elstar_mesh *workload_box(const bench_case *spec);

/** It borrows the flags, the runtime and the mesh. */
workload workload_create(const bench_case *spec, const run_flags *run, elstar_runtime *runtime,
                         elstar_mesh *mesh);
void workload_destroy(workload *work);

elstar_region_options workload_rule(const workload *work);

/** Its cells or those of another space, with its quadrature. */
elstar_region *workload_region(const workload *work, elstar_space *space);

/** An operator, still without fields, of one of those qfunctions. */
elstar_operator *workload_begin_operator(const workload *work, const char *name);

/** The Gauss points of all its hexahedra as [cell][point][3], or their weights; for free(). */
double *workload_point_coordinates(const workload *work);
double *workload_point_weights(const workload *work);

/** A new vector of a linear function, with slopes[component][axis]. */
elstar_vector *workload_linear_function(const workload *work, const double slopes[3][3]);

contestant workload_contestant(workload *work);

/** The bytes that one application must move, and that a solve must keep. */
int64_t workload_traffic(const workload *work);
int64_t workload_footprint(const workload *work);

geometry_nodes geometry_nodes_create(const workload *work);
void geometry_nodes_destroy(geometry_nodes *nodes);

#endif
