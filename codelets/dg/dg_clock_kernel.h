/* The kernel that ends one time step and sizes the next. */
#ifndef ELSTAR_CODELETS_DG_CLOCK_KERNEL_H
#define ELSTAR_CODELETS_DG_CLOCK_KERNEL_H

#include "codelets/dg/dg_kernel.h"

enum { DG_BATCHES_PER_TICK = 32 };

/* Collects the findings of some batches, which may be NULL. The last such kernel moves the clock.
 */
struct dg_tick_arguments {
    struct dg_clock *clock;
    struct dg_findings *findings[DG_BATCHES_PER_TICK];
    int32_t first_batch, last;
};

ELSTAR_STAGE void dg_begin_next_step(struct dg_clock *clock)
{
    if (clock->step > 0) {
        clock->time = clock->lands ? clock->final_time : clock->time + clock->step;
        clock->steps++;
    }
    const double step =
        clock->fixed_step > 0 ? clock->fixed_step : clock->step_times_rate / clock->found.rate;
    clock->found.rate = 0;
    /* A remainder that is only rounding goes into this step. */
    clock->lands =
        clock->time + step >= clock->final_time - elstar_times(1e-12, fabs(clock->final_time));
    clock->step = clock->lands ? clock->final_time - clock->time : step;
    clock->running = clock->found.failure == DG_NO_FAILURE && clock->time < clock->final_time &&
                     clock->steps < clock->most_steps;
    clock->stalled =
        clock->running && !(clock->time + clock->step > clock->time && isfinite(clock->step));
    clock->running = clock->running && !clock->stalled;
}

ELSTAR_STAGE void dg_tick_once(const struct dg_tick_arguments *a)
{
    struct dg_clock *clock = a->clock;
    if (!clock->running)
        return;
    for (int32_t i = 0; i < DG_BATCHES_PER_TICK; i++) {
        struct dg_findings *findings = a->findings[i];
        if (!findings)
            continue;
        if (findings->failure < clock->found.failure) {
            clock->found.failure = findings->failure;
            clock->failed_batch = a->first_batch + i;
        }
        clock->found.rate = findings->rate > clock->found.rate ? findings->rate : clock->found.rate;
        findings->rate = 0;
    }
    if (a->last && dg_failure_unpack(clock->found.failure).stage < DG_STAGES)
        clock->running = false;
    else if (a->last)
        dg_begin_next_step(clock);
}

#endif
