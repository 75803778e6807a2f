/* The inside of a DG discretisation. */
#ifndef ELSTAR_DG_DG_H
#define ELSTAR_DG_DG_H

#include "codelets/dg/dg.h"
#include "dg/halo.h"
#include "element/qfunction.h"
#include "linalg/reduction.h"
#include "linalg/replicas.h"

struct law {
    struct dg_plan plan;
    elstar_qfunction *qfunctions[DG_MOST_CALLS]; /* of the plan's calls */
    char **positive_names;
};

/* Copies the caller's law. The plan's dimension, nodes and precision must be set. */
elstar_status law_take(struct law *law, const elstar_runtime *runtime, const elstar_law *given);
void law_clear(struct law *law);

/* With the faces' hash, it tells one mesh from another, for checkpoints. docs/dg.md has the
 * formulas. */
struct fingerprint {
    double shape, tolerance;
};

/* Sets the shape and its tolerance, from coordinates[cell][axis][node]. */
void dg_fingerprint_shape(elstar_dg *dg, const double *coordinates);

/* The function that was last integrated, with what that needs. */
struct dg_integrand {
    elstar_qfunction *function;
    struct dg_plan plan;
    struct dg_kernels kernels[2];
    struct buffer *of_cells, *totals; /* [batch]: [value][cell], and [value] */
};

void dg_integrand_clear(struct dg_integrand *integrand, int batch_count);

/* The versions of all that a survey has read, and its time. */
struct surveyed {
    int64_t u, fields, contexts;
    double time;
};

struct elstar_dg {
    object base;
    elstar_runtime *runtime;
    elstar_partition *cells;
    struct law law;
    int nodes_per_cell;
    int64_t total_cell_count;
    double place[3]; /* of a flat mesh */
    struct faces faces;
    struct fingerprint fingerprint;
    elstar_layout *layout, *field_layout;
    elstar_vector *coordinates, *precise_coordinates, *metrics, *inverse_jacobian;
    elstar_vector *fields; /* the caller's */
    struct buffer *blends; /* [batch], with a sensor */
    double shock_limit;
    elstar_vector *viscous; /* as in dg_arguments, with viscous terms */

    /* What depends on the batches' homes, as of a generation of the partition. */
    int64_t generation;
    struct dg_kernels kernels[2];         /* for batches laid out for a CPU, and for a GPU */
    struct dg_kernels outflow_kernels[2]; /* likewise, loaded on first use */
    struct buffer *spills;                /* [batch] */
    struct halo halo_u, halo_fields, halo_blend, halo_viscous;
    int64_t fields_version; /* that `halo_fields` has */

    elstar_vector *sum, *spare; /* for time steps, made on first use */
    struct buffer *outflows;    /* [batch], likewise */
    struct dg_integrand integrand;
    /* The sound state that the latest steps left, so that the next need not survey it again. */
    struct surveyed surveyed;
    double surveyed_rate;
};

/* Of an element array on the nodes. */
elstar_status dg_create_layout(const elstar_dg *dg, int components, elstar_precision precision,
                               elstar_layout **layout);

/* Makes the coordinates, the metric terms and the fingerprint. */
elstar_status dg_create_geometry(elstar_dg *dg, const elstar_mesh *mesh,
                                 const elstar_dg_options *given);

/* Adds what the batch's devices lack to the one of the two that has its lanes. */
elstar_status dg_load_for_batch(const elstar_dg *dg, const struct dg_plan *plan, int b,
                                struct dg_kernels kernels[2]);

/* Loads the kernels and plans the exchanges, if the batches have new homes. */
elstar_status dg_settle(elstar_dg *dg);

/* One pass of kernels over all batches. */
struct pass {
    struct submission *submission;
    elstar_dg *dg;
    const elstar_vector *fields, *u, *old_sum, *sum, *result;
    const struct replicas *clock;
    const struct buffer *findings; /* [batch] */
    struct reduction *reports;     /* of the findings, which a survey makes */
    struct dg_arguments scalars;
};

/* Gives the fields as kernels need them, or NULL, and sends their traces. Release `*fields`. */
elstar_status dg_read_fields(struct submission *submission, elstar_dg *dg, elstar_vector **fields);

/* A stage begins with the gradient pass, if the law has viscous terms. */
elstar_status dg_submit_gradient(const struct pass *pass);
elstar_status dg_submit_stage(const struct pass *pass);
elstar_status dg_submit_outflow(const struct pass *pass);
elstar_status dg_submit_cells(const struct pass *pass, enum dg_job job);

#endif
