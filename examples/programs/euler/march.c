/* Advances the flow to its end, and writes files on the way. */
#include "euler/march.h"

#include "common/program.h"
#include "euler/checkpoints.h"
#include "euler/history.h"
#include "euler/output.h"
#include "euler/signals.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* Times that differ by less than this part of themselves are one. */
static const double same_time = 1e-13;
/* About so long passes between two looks at the flow, for its progress and for signals. */
static const double progress_seconds = 0.1;

/* A signal's number is added to it, as shells do. */
enum { STATUS_SIGNALLED = 128 };

typedef struct journey {
    model *flow;
    history rows;
    series *frames; /* NULL without a .pvd file */
    int64_t stride; /* the most steps between two looks at the flow */
    checkpoints saved;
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
    if (!trip->saved.latest)
        fail("%s (%s)", elstar_error_message(), advice);
    fail("%s (%s); %s holds the state at t = %g", elstar_error_message(), advice,
         trip->saved.latest, trip->saved.latest_time);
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
    if (trip->frames)
        series_write(trip->frames);
}

/* It comes after the other files, so that a restart finds all that led up to it. */
static void write_checkpoint(journey *trip)
{
    if (!trip->flow->posed->checkpoint_path)
        return;
    history_sync(&trip->rows);
    checkpoints_write(&trip->saved);
}

/* A signal adds no frame, so the series is that of an unbroken run. */
static void answer_signals(journey *trip)
{
    const model *flow = trip->flow;
    const request asked = flow->posed->checkpoint_path ? signals_take() : (request){0};
    if (!asked.saves)
        return;
    write_checkpoint(trip);
    const char *path = trip->saved.latest;
    if (!asked.ending_signal) {
        warning("on SIGUSR1, %s holds the state at t = %g; the run goes on", path,
                flow->clock.time);
        return;
    }
    run_write_record(&flow->posed->run, flow->runtime);
    progress_end();
    char *text = format_text("%s: %s ends the run at t = %g, after %" PRId64 " steps; go on with "
                             "--restart %s",
                             program_name, asked.ending_signal == SIGINT ? "SIGINT" : "SIGTERM",
                             flow->clock.time, flow->clock.steps, path);
    elstar_team_abort(ranks_team(), STATUS_SIGNALLED + asked.ending_signal, text);
    abort();
}

static bool has_ended(const model *flow)
{
    return flow->clock.time >= flow->posed->final_time ||
           flow->clock.steps >= flow->posed->max_steps;
}

/* The history comes last, since opening it changes it, and the others may still refuse. */
static journey set_out(model *flow, const integrals *initial)
{
    const problem *posed = flow->posed;
    const bool is_watched =
        posed->history_path || posed->checkpoint_path || ranks_any(isatty(STDERR_FILENO));
    lineage run = {.flow = flow, .initial = initial};
    if (posed->restart_path && (posed->series || posed->history_path))
        run.now = integrals_find(flow);
    journey trip = {.flow = flow,
                    .stride = is_watched ? 1 : INT64_MAX,
                    .saved = checkpoints_open(flow, next_stop(posed, flow->clock.time)),
                    .result = {.began = seconds_now()}};
    trip.frames = posed->series ? series_open(&run) : NULL;
    trip.rows = history_open(&run);
    return trip;
}

march_result march(model *flow, const integrals *initial)
{
    const problem *posed = flow->posed;
    /* With no step to take, this compiles the kernels, and checks the state before any file is
     * touched. */
    progress("compiling the kernels");
    check(advance(flow, flow->clock.time, 0));

    journey trip = set_out(flow, initial);
    history_write(&trip.rows, flow);
    write_frame(&trip);

    run_record(&posed->run, flow->runtime);
    for (double stop = next_stop(posed, flow->clock.time); !has_ended(flow);) {
        answer_signals(&trip);
        show_progress(flow);
        take_steps(&trip, stop);
        history_write(&trip.rows, flow);
        if (flow->clock.time >= stop && !has_ended(flow)) {
            write_frame(&trip);
            write_checkpoint(&trip);
            stop = next_stop(posed, flow->clock.time);
        }
    }
    progress("writing the files");
    write_frame(&trip);
    write_checkpoint(&trip);
    if (posed->output_path && !posed->series)
        output_write_state(flow, posed->output_path);
    run_write_record(&posed->run, flow->runtime);
    history_close(&trip.rows);
    series_close(trip.frames);
    checkpoints_close(&trip.saved);
    return trip.result;
}
