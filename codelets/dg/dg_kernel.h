/* The arguments of the fused split-form kernels, and what they share with the host. */
#ifndef ELSTAR_CODELETS_DG_KERNEL_H
#define ELSTAR_CODELETS_DG_KERNEL_H

#include "codelets/kernel.h"

enum { DG_MOST_CALLS = 14, DG_STAGES = 5 };

enum { DG_LINK_LOCAL, DG_LINK_HALO, DG_LINK_BOUNDARY };

/* What lies behind a side: cell `index` of the batch, face `index` of the batch's halo, or the
 * boundary with the number `index`. The side's node (a, b) meets the neighbour's node
 * first + a * along[0] + b * along[1]. A halo is [face][component][node], in the side's own frame.
 * With `turns`, the neighbour's vectors need the side's rotation. */
struct dg_link {
    int32_t index;
    uint8_t kind, turns;
    int16_t first, along[2];
};

struct dg_side {
    int32_t cell, number;
};

/* Makes a link to a cell count the nodes of that cell's sides, as [side][node]. */
ELSTAR_STAGE struct dg_link dg_link_among_sides(struct dg_link link, int dimension, int n)
{
    const int face = dimension == 3 ? n * n : dimension == 2 ? n : 1;
    const int a = link.along[0] < 0 ? -link.along[0] : link.along[0];
    const int b = link.along[1] < 0 ? -link.along[1] : link.along[1];
    const int r = a != 1 && b != 1 ? 0 : a != n && b != n ? 1 : 2; /* the side's direction */
    const int i = link.first % n, j = link.first / n % n, k = link.first / (n * n);
    const int side = 2 * r + ((r == 0 ? i : r == 1 ? j : k) > 0);
    link.first = (int16_t)(side * face + (r == 0 ? j : i) + (r == 2 ? j : k) * n);
    if (r == 0 || (r == 1 && a > 1))
        link.along[0] = (int16_t)(link.along[0] / n);
    if (r == 0 || (r == 1 && b > 1))
        link.along[1] = (int16_t)(link.along[1] / n);
    return link;
}

/* Failures are packed so that the least is the earliest. Stage DG_STAGES is the end of a step. */
#define DG_NO_FAILURE (~(uint64_t)0)

/* Causes from DG_NOT_POSITIVE on count the law's positive values. */
enum {
    DG_NOT_FINITE,
    DG_NOT_POSITIVE,
    DG_NO_OUTER_STATE = 253,
    DG_NO_DIFFUSIVITY,
    DG_NO_WAVE_SPEED
};

struct dg_failure {
    int32_t stage, cause, cell, node;
};

ELSTAR_STAGE uint64_t dg_failure_pack(int32_t stage, int32_t cause, int32_t cell, int32_t node)
{
    return (uint64_t)stage << 56 | (uint64_t)cause << 48 | (uint64_t)cell << 16 | (uint64_t)node;
}

ELSTAR_STAGE struct dg_failure dg_failure_unpack(uint64_t packed)
{
    const struct dg_failure failure = {(int32_t)(packed >> 56), (int32_t)(packed >> 48 & 0xff),
                                       (int32_t)(packed >> 16 & 0xffffffff),
                                       (int32_t)(packed & 0xffff)};
    return failure;
}

/* What the kernels of one batch have found. */
struct dg_findings {
    uint64_t failure;
    /* The largest sum over directions of wave speed per reference length, with diffusion's share.
     */
    double rate;
};

/* A failure's stage and cause alone. The earliest gives the largest, and no failure gives 0. */
ELSTAR_STAGE int32_t dg_alarm(uint64_t failure)
{
    return (int32_t)(~failure >> 48);
}

/* A batch reports its alarm and its rate, as a part of a reduction that takes the largest. */
enum { DG_REPORT_WORDS = 2 };

/* The time of a run, of which each device has a copy. Once it has stopped, kernels that were
 * submitted ahead do nothing. */
struct dg_clock {
    double time, step; /* at the start of the step that is under way, and its length */
    double final_time, fixed_step, step_times_rate;
    double rate; /* as in dg_findings, of the state at `time` */
    int64_t steps, most_steps;
    int32_t alarm, running, lands, stalled;
};

/* Arrays are element arrays unless they say otherwise. Those that a kernel does without are NULL.
 */
struct dg_arguments {
    int32_t first, end;   /* the cells to do; `first` begins a group of lanes */
    int32_t count, lanes; /* of the batch's element arrays */
    int32_t stage;
    int32_t only_boundary; /* a gradient pass may leave out cells that have no side on it */
    /* Of the stage, in steps after the clock's time. Without a clock, the time itself. */
    double time;
    /* With a clock: sum = a * old_sum + step * rate, and result = u + b * sum. Else result = rate.
     * Either sum may be NULL, and `old_sum` may be the same array as `sum` or `result`. */
    double a, b;
    double floor, shock_limit;
    double diffusion_weight; /* in a rate, of a diffusivity per squared reference length */
    const struct dg_clock *clock;
    struct dg_findings *findings;
    void *u, *sum, *result;
    const void *old_sum;
    void *blend; /* [cell]: the sensor's α, before smoothing */
    /* [cell][variable][item], from the gradient pass to the stage. The items are the cell's own
     * part of J ∇·f_v at its nodes, and then the outward f_v·n at [side][node]. */
    void *viscous;
    const void *fields, *coordinates, *metrics, *inverse_jacobian;
    const struct dg_link *links; /* [cell][side] */
    const void *rotations;       /* [cell][side][row][column], if any link turns */
    const void *halo_u, *halo_fields, *halo_blend, *halo_viscous;
    /* For the outflow, whose `first` and `end` count these sides instead of cells. */
    const struct dg_side *boundary;
    double *integrals; /* [side][variable] of the outflow, or [value][cell] of an integrand */
    void *contexts[DG_MOST_CALLS];
    int32_t *faults[DG_MOST_CALLS];
    int32_t context_words[DG_MOST_CALLS]; /* for a CUDA kernel to compare */
    void *scratch;
    void *spill; /* on a GPU, each block's memory where shared memory is too small */
};

#endif
