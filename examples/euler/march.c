/* Advances the flow to its end, and writes files on the way. */
#include "euler/march.h"

#include "common/program.h"
#include "euler/history.h"
#include "euler/output.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

/* Times that differ by less than this part of themselves are one. */
static const double same_time = 1e-13;
static const double progress_seconds = 0.1;

typedef struct journey {
    model *flow;
    integrator *sums;
    history rows;
    series *frames;         /* NULL without a .pvd file */
    int64_t stride;         /* the most steps between two looks at the flow */
    const char *checkpoint; /* the latest, or NULL */
    double checkpoint_time;
    march_result result;
} journey;

/* The next multiple of the interval, or the end. It is rounded to what a user would type, so that a
 * run that ends at 0.3 and one that passes 3 × 0.1 take the same steps. */
static double next_stop(const problem *posed, double time)
{
    if (posed->interval == 0)
        return posed->final_time;
    const double passed = floor(time * (1 + same_time) / posed->interval);
    char *text = format_text("%.*g", DBL_DIG, (passed + 1) * posed->interval);
    const double stop = strtod(text, NULL);
    free(text);
    return stop * (1 + same_time) < posed->final_time ? stop : posed->final_time;
}

static elstar_status advance(model *flow, double stop, int64_t max_steps)
{
    const elstar_advance_options options = {.size = sizeof options,
                                            .final_time = stop,
                                            .max_steps = max_steps,
                                            .cfl = flow->posed->cfl,
                                            .step = flow->posed->time_step,
                                            .floor = flow->posed->floor};
    return elstar_dg_advance(flow->dg, &options, flow->u, &flow->clock);
}

static _Noreturn void break_down(const journey *trip)
{
    const char *advice = "see --cfl, --shock-capturing and --positivity-floor";
    if (!trip->checkpoint)
        fail("%s (%s)", elstar_error_message(), advice);
    fail("%s (%s); %s holds the state at t = %g", elstar_error_message(), advice, trip->checkpoint,
         trip->checkpoint_time);
}

static void take_steps(journey *trip, double stop)
{
    model *flow = trip->flow;
    const int64_t before = flow->clock.steps, left = flow->posed->max_steps - before;
    const int64_t moved = run_statistics(flow->runtime).bytes_moved;
    const double began = seconds_now();
    const elstar_status status = advance(flow, stop, left < trip->stride ? left : trip->stride);
    const double seconds = seconds_since(began);
    if (status == ELSTAR_ERROR_BREAKDOWN)
        break_down(trip);
    check(status);

    trip->result.steps += flow->clock.steps - before;
    trip->result.seconds += seconds;
    trip->result.bytes_moved += run_statistics(flow->runtime).bytes_moved - moved;
    if (!trip->rows.path && flow->clock.steps - before == trip->stride &&
        seconds < progress_seconds)
        trip->stride *= 2;
}

static void show_progress(const model *flow)
{
    const double part = fmax(flow->clock.time / flow->posed->final_time,
                             (double)flow->clock.steps / (double)flow->posed->max_steps);
    progress("step %" PRId64 ", t = %g (%.0f%%)", flow->clock.steps, flow->clock.time, 100 * part);
}

static void write_frame(journey *trip)
{
    if (!trip->frames)
        return;
    integrator_shrink(trip->sums);
    series_write(trip->frames);
}

/* The checkpoint comes last, so that a restart finds all that led up to it. */
static void write_files(journey *trip)
{
    model *flow = trip->flow;
    write_frame(trip);
    if (!flow->posed->checkpoint_path)
        return;
    trip->checkpoint = flow->posed->checkpoint_path;
    trip->checkpoint_time = flow->clock.time;
    check(elstar_dg_write_checkpoint(flow->dg, trip->checkpoint, flow->method, flow->u,
                                     &flow->clock));
}

static bool has_ended(const model *flow)
{
    return flow->clock.time >= flow->posed->final_time ||
           flow->clock.steps >= flow->posed->max_steps;
}

march_result march(model *flow, integrator *sums)
{
    const problem *posed = flow->posed;
    /* With no step to take, this compiles the kernels, and checks the state before any file is
     * touched. */
    progress("compiling the kernels");
    check(advance(flow, flow->clock.time, 0));

    journey trip = {.flow = flow,
                    .sums = sums,
                    .frames = posed->series ? series_open(flow) : NULL,
                    .stride =
                        posed->history_path || ranks_any(isatty(STDERR_FILENO)) ? 1 : INT64_MAX,
                    .checkpoint = posed->restart_path,
                    .checkpoint_time = flow->clock.time,
                    .result = {.began = seconds_now()}};
    trip.rows = history_open(flow);
    history_write(&trip.rows, sums);
    write_frame(&trip);

    run_record(&posed->run, flow->runtime);
    for (double stop = next_stop(posed, flow->clock.time); !has_ended(flow);) {
        show_progress(flow);
        take_steps(&trip, stop);
        history_write(&trip.rows, sums);
        if (flow->clock.time >= stop && !has_ended(flow)) {
            write_files(&trip);
            stop = next_stop(posed, flow->clock.time);
        }
    }
    progress("writing the files");
    write_files(&trip);
    integrator_shrink(sums);
    if (posed->output_path && !posed->series)
        output_write_state(flow, posed->output_path);
    run_write_record(&posed->run, flow->runtime);
    history_close(&trip.rows);
    series_close(trip.frames);
    return trip.result;
}
