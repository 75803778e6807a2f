/* The kernels that end one time step and size the next. */
#ifndef ELSTAR_CODELETS_DG_CLOCK_KERNEL_H
#define ELSTAR_CODELETS_DG_CLOCK_KERNEL_H

#include "codelets/dg/dg_kernel.h"
#include "codelets/vector/number_kernel.h"

struct dg_report_arguments {
    struct dg_findings *findings;
    double *part;
};

ELSTAR_STAGE void dg_report_once(const struct dg_report_arguments *a)
{
    a->part[0] = dg_alarm(a->findings->failure);
    a->part[1] = a->findings->rate > 0 ? a->findings->rate : 0;
    a->findings->rate = 0;
}

struct dg_tick_arguments {
    struct dg_clock *clock;
    struct reduction_terms reports;
};

ELSTAR_STAGE void dg_begin_next_step(struct dg_clock *clock, double rate)
{
    if (clock->step > 0) {
        clock->time = clock->lands ? clock->final_time : clock->time + clock->step;
        clock->steps++;
    }
    clock->rate = rate;
    const double step = clock->fixed_step > 0 ? clock->fixed_step : clock->step_times_rate / rate;
    /* A remainder that is only rounding goes into this step. */
    clock->lands =
        clock->time + step >= clock->final_time - elstar_times(1e-12, fabs(clock->final_time));
    clock->step = clock->lands ? clock->final_time - clock->time : step;
    clock->running =
        clock->alarm == 0 && clock->time < clock->final_time && clock->steps < clock->most_steps;
    clock->stalled =
        clock->running && !(clock->time + clock->step > clock->time && isfinite(clock->step));
    clock->running = clock->running && !clock->stalled;
}

ELSTAR_STAGE void dg_tick_once(const struct dg_tick_arguments *a)
{
    struct dg_clock *clock = a->clock;
    if (!clock->running)
        return;
    clock->alarm = (int32_t)reduction_total(&a->reports, 0, 0);
    if (clock->alarm > dg_alarm(dg_failure_pack(DG_STAGES, 0, 0, 0))) /* within the step */
        clock->running = false;
    else
        dg_begin_next_step(clock, reduction_total(&a->reports, 1, 0));
}

#endif
