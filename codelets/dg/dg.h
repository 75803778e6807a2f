/* The split-form family's fused kernels: a law's fluxes on the fly, and what time steps need. */
#ifndef ELSTAR_CODELETS_DG_H
#define ELSTAR_CODELETS_DG_H

#include "codelets/builtin.h"
#include "codelets/dg/dg_kernel.h"
#include "codelets/dg/dg_probe_kernel.h"
#include "codelets/vector/vector.h"
#include "plan/plan.h"

/* A law's functions. */
enum dg_role {
    DG_ROLE_PREPARE,
    DG_ROLE_VOLUME_FLUX,
    DG_ROLE_SURFACE_FLUX,
    DG_ROLE_BOUNDARY_FLUX,
    DG_ROLE_SOURCE,
    DG_ROLE_WAVE_SPEED,
    DG_ROLE_SENSOR,
    DG_ROLE_POSITIVE,
    DG_ROLE_VISCOUS_FLUX,
    DG_ROLE_GRADIENT_VARIABLES,
    DG_ROLE_BOUNDARY_VALUES,
    DG_ROLE_VISCOUS_BOUNDARY_FLUX,
    DG_ROLE_DIFFUSIVITY,
    DG_ROLE_OUTER_STATE,
    DG_ROLE_INTEGRAND, /* no part of a law, and the only call of its plan */
    DG_ROLE_COUNT
};

/* All that the kernels depend on. */
struct dg_plan {
    elstar_precision precision;
    int dimension, nodes; /* per direction */
    int variables, fields, prepared, positive_count;
    int gradients; /* values of φ, or 0 without viscous terms */
    bool two_sided;
    bool only_outflow; /* Few runs need that job, so it is compiled by itself. */
    int integrands;    /* If not 0, the only job is to integrate so many values. */
    /* The first components of the vectors in u and g. There are none if no side turns. */
    int vector_count, vectors[ELSTAR_MAX_VARIABLES];
    int call_count;
    struct plan_call calls[DG_MOST_CALLS];
    enum dg_role roles[DG_MOST_CALLS];
};

bool dg_plan_has(const struct dg_plan *plan, enum dg_role role);

/* Of dg_arguments.viscous, for each cell and variable. */
int dg_viscous_items(const struct dg_plan *plan);

enum dg_job {
    DG_JOB_STAGE,     /* the right-hand side, with a Runge-Kutta update if there is a clock */
    DG_JOB_SURVEY,    /* checks u, and finds the rate for the step */
    DG_JOB_SENSE,     /* sets the blend */
    DG_JOB_LIMIT,     /* changes u in place */
    DG_JOB_GRADIENT,  /* sets `viscous` */
    DG_JOB_OUTFLOW,   /* integrates the flux through each side on the boundary */
    DG_JOB_INTEGRATE, /* integrates a function over each cell */
    DG_JOB_COUNT
};

/* The blocks of a CUDA kernel whose threads share whole cells. */
struct dg_blocks {
    int threads, cells, resident;
    int64_t work_bytes; /* of one block */
    int spilled;        /* the number of blocks, or 0 if the work fits in shared memory */
};

/* How the CUDA kernels run on one kind of card. */
struct dg_shape {
    int lanes; /* of the batch's arrays */
    struct dg_blocks stage, gradient;
    int nodes_per_thread; /* of a line, in the stage: 1 or 2 */
    int teams;            /* cells in a block of the other jobs */
};

struct dg_shape dg_shape_choose(const struct dg_plan *plan, const struct cuda_card *card,
                                int lanes);
struct cuda_launch dg_shape_launch(const struct dg_plan *plan, const struct dg_shape *shape,
                                   enum dg_job job);

/* The text of the CUDA kernels, or with a NULL shape of the CPU's. The caller frees it. */
elstar_status dg_source(const struct dg_plan *plan, const struct dg_shape *shape, char **source);

struct dg_kernels {
    struct kernel jobs[DG_JOB_COUNT];
    size_t scratch_bytes;
    /* The most that any GPU spills: bytes of one block, and blocks. */
    int64_t spill_bytes, spilled_blocks;
};

/* Adds what `devices` lack, for batches with these lanes. */
elstar_status dg_load(elstar_runtime *runtime, const struct dg_plan *plan, int lanes,
                      device_set devices, struct dg_kernels *kernels);

/* The buffers of dg_arguments. Any may be NULL. */
struct dg_buffers {
    const struct buffer *clock, *findings, *u, *old_sum, *sum, *result, *blend, *viscous;
    const struct buffer *fields, *coordinates, *metrics, *inverse_jacobian, *links, *rotations;
    const struct buffer *halo_u, *halo_fields, *halo_blend, *halo_viscous, *spill;
    const struct buffer *boundary, *integrals;
    const struct buffer *contexts[DG_MOST_CALLS];
};

/* `scalars` has all but the pointers. Of the buffers, the step binds those that the job uses. */
void dg_add(struct commands *commands, const struct dg_kernels *kernels, const struct dg_plan *plan,
            enum dg_job job, struct dg_arguments scalars, const struct dg_buffers *buffers);

/* Reads a batch's u at its probes. `scalars` has all but the pointers. */
void dg_add_probes(struct commands *commands, struct dg_probe_arguments scalars,
                   elstar_precision precision, const struct buffer *u, const struct buffer *probes,
                   const struct buffer *values);

/* Moves a batch's findings into a part of a reduction. */
void dg_add_report(struct commands *commands, const struct buffer *findings,
                   const struct buffer *part);

/* Ends a time step and sizes the next, from the reports of all batches. */
void dg_add_tick(struct commands *commands, const struct buffer *clock, struct terms reports);

#endif
