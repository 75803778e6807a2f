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

typedef struct time_loop {
    model *flow;
    history rows;
    series *frames; /* NULL without a .pvd file */
    int64_t stride; /* the most steps between two looks at the flow */
    checkpoints saved;
    march_result result;
} time_loop;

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

static elstar_status advance(model *flow, double stop, int64_t max_steps,
                             const elstar_dg_measurements *asked)
{
    const elstar_advance_options options = {.size = sizeof options,
                                            .final_time = stop,
                                            .max_steps = max_steps,
                                            .cfl = flow->posed->cfl,
                                            .step = flow->posed->time_step,
                                            .floor = flow->posed->floor,
                                            .measurements = asked};
    const elstar_status status = elstar_dg_advance(flow->dg, &options, flow->u, &flow->clock);
    if (status == ELSTAR_ERROR_QFUNCTION)
        fail("%s; a formula must give a positive density, pressure and temperature there, and a "
             "wall may only move along itself",
             elstar_error_message());
    return status;
}

static _Noreturn void break_down(const time_loop *loop)
{
    /* A value that fails within a step spoils the gas before it is checked. */
    const char *advice = problem_boundary_uses(loop->flow->posed, USES_TIME)
                             ? "see --cfl, --shock-capturing and --positivity-floor; or a formula "
                               "of --boundary is no longer positive"
                             : "see --cfl, --shock-capturing and --positivity-floor";
    if (!loop->saved.latest)
        fail("%s (%s)", elstar_error_message(), advice);
    fail("%s (%s); %s holds the state at t = %g", elstar_error_message(), advice,
         loop->saved.latest, loop->saved.latest_time);
}

static void take_steps(time_loop *loop, double stop)
{
    model *flow = loop->flow;
    const int64_t before = flow->clock.steps, left = flow->posed->max_steps - before;
    const int64_t moved = run_statistics(flow->runtime).bytes_moved;
    const double began = seconds_now();
    const elstar_status status = advance(flow, stop, left < loop->stride ? left : loop->stride,
                                         loop->rows.path ? &loop->rows.asked : NULL);
    const double seconds = seconds_since(began);
    if (status == ELSTAR_ERROR_BREAKDOWN)
        break_down(loop);
    check(status);

    loop->result.steps += flow->clock.steps - before;
    loop->result.seconds += seconds;
    loop->result.bytes_moved += run_statistics(flow->runtime).bytes_moved - moved;
    if (!loop->rows.path && flow->clock.steps - before == loop->stride &&
        seconds < progress_seconds)
        loop->stride *= 2;
}

static void show_progress(const model *flow)
{
    const double part = fmax(flow->clock.time / flow->posed->final_time,
                             (double)flow->clock.steps / (double)flow->posed->max_steps);
    progress("step %" PRId64 ", t = %g (%.0f%%)", flow->clock.steps, flow->clock.time, 100 * part);
}

static void write_frame(time_loop *loop)
{
    if (loop->frames)
        series_write(loop->frames);
}

/* It comes after the other files, so that a restart finds all that led up to it. */
static void write_checkpoint(time_loop *loop)
{
    if (!loop->flow->posed->checkpoint_path)
        return;
    history_sync(&loop->rows);
    checkpoints_write(&loop->saved);
}

/* A signal adds no frame, so the series is that of an unbroken run. */
static void answer_signals(time_loop *loop)
{
    const model *flow = loop->flow;
    const request asked = flow->posed->checkpoint_path ? signals_take() : (request){0};
    if (!asked.saves)
        return;
    write_checkpoint(loop);
    const char *path = loop->saved.latest;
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
static time_loop begin_loop(model *flow, const integrals *initial)
{
    const problem *posed = flow->posed;
    const bool is_watched =
        posed->history_path || posed->checkpoint_path || ranks_any(isatty(STDERR_FILENO));
    lineage run = {.flow = flow, .initial = initial};
    if (posed->restart_path && (posed->series || posed->history_path))
        run.now = integrals_find(flow);
    time_loop loop = {.flow = flow,
                      .stride = is_watched ? 1 : INT64_MAX,
                      .saved = checkpoints_open(flow, next_stop(posed, flow->clock.time)),
                      .result = {.began = seconds_now()}};
    loop.frames = posed->series ? series_open(&run) : NULL;
    loop.rows = history_open(&run);
    return loop;
}

march_result march(model *flow, const integrals *initial)
{
    const problem *posed = flow->posed;
    /* With no step to take, this compiles the kernels, and checks the state before any file is
     * touched. */
    progress("compiling the kernels");
    check(advance(flow, flow->clock.time, 0, NULL));

    time_loop loop = begin_loop(flow, initial);
    write_frame(&loop);

    run_record(&posed->run, flow->runtime);
    for (double stop = next_stop(posed, flow->clock.time); !has_ended(flow);) {
        answer_signals(&loop);
        show_progress(flow);
        take_steps(&loop, stop);
        history_write(&loop.rows, flow);
        if (flow->clock.time >= stop && !has_ended(flow)) {
            write_frame(&loop);
            write_checkpoint(&loop);
            stop = next_stop(posed, flow->clock.time);
        }
    }
    progress("writing the files");
    write_frame(&loop);
    write_checkpoint(&loop);
    if (posed->output_path && !posed->series)
        output_write_state(flow, posed->output_path);
    run_write_record(&posed->run, flow->runtime);
    history_close(&loop.rows);
    series_close(loop.frames);
    checkpoints_close(&loop.saved);
    return loop.result;
}
