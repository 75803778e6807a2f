/* The CSV file of --history: the integrals, forces and probes at each step. */
#include "euler/history.h"

#include "common/program.h"
#include "euler/earlier.h"
#include "euler/readings.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static _Noreturn void cannot_write(const history *rows)
{
    fail("cannot write %s: %s", rows->path, strerror(errno));
}

/* For free(). */
static char *make_header(const model *flow, bool is_short)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    if (!stream)
        fail("out of memory");
    fprintf(stream, "step,time,mass,momentum_x,momentum_y,%senergy,kinetic_energy,entropy%s",
            flow->info.dimension == 3 ? "momentum_z," : "", is_short ? "" : ",enstrophy");
    readings_write_names(flow, stream);
    if (fputc('\n', stream) < 0 || fclose(stream) != 0)
        fail("out of memory");
    return text;
}

static bool is_header(const char *line, const model *flow, bool is_short)
{
    char *header = make_header(flow, is_short);
    const bool is_same = strcmp(line, header) == 0;
    free(header);
    return is_same;
}

/* Fills `sums`, whose count is set, and passes over so many `more` columns. */
static bool parse_row(char *line, int more, int64_t *step, double *time, integrals *sums)
{
    *step = strtoll(line, &line, 10);
    for (int k = -1; k < sums->count + more; k++) {
        if (*line != ',')
            return false;
        const double value = strtod(line + 1, &line);
        if (k < sums->count)
            *(k < 0 ? time : &sums->values[k]) = value;
    }
    return *line == '\n';
}

/* Cuts off the rows that will be computed again, and one that was left unfinished. */
static void cut_after(history *rows, earlier_file *old, const lineage *run)
{
    const int readings = readings_count(run->flow);
    const bool has_line = earlier_next(old);
    rows->is_short = has_line && readings == 0 && is_header(old->line, run->flow, true);
    if (!has_line || !is_header(old->line, run->flow, rows->is_short))
        fail("cannot continue %s: it has other columns; remove it, or name another file",
             rows->path);
    inquiry file = {.run = run, .path = rows->path};
    off_t kept = ftello(old->stream);
    for (int64_t before = -1; earlier_next(old) && strchr(old->line, '\n');) {
        int64_t step = 0;
        double time = 0;
        integrals sums = {.count = run->now.count};
        if (!parse_row(old->line, rows->is_short ? 0 : 1 + readings, &step, &time, &sums) ||
            step <= before)
            fail("cannot continue %s: its row after step %" PRId64 " is not as this program writes "
                 "it; remove it, or name another file",
                 rows->path, before);
        before = step;
        if (inquiry_admit(&file, step, time, &sums)) {
            rows->last_step = step;
            kept = ftello(old->stream);
        }
    }
    earlier_close(old, rows->path);
    inquiry_finish(&file, true);
    if (truncate(rows->path, kept) != 0)
        cannot_write(rows);
}

history history_open(const lineage *run)
{
    const model *flow = run->flow;
    history rows = {.path = flow->posed->history_path, .last_step = -1};
    if (!rows.path)
        return rows;
    char *header = make_header(flow, false);
    earlier_file old = flow->posed->restart_path ? earlier_open(rows.path) : (earlier_file){0};
    const bool continued = old.stream != NULL;
    if (continued)
        cut_after(&rows, &old, run);
    rows.last_step = (int64_t)ranks_max((double)rows.last_step);
    if (ranks_is_first()) {
        rows.stream = fopen(rows.path, continued ? "a" : "w");
        if (!rows.stream || (!continued && fputs(header, rows.stream) < 0))
            cannot_write(&rows);
    }
    free(header);
    rows.asked = readings_ask(flow);
    integrals_ask(flow, allocate(MAX_SUMS, sizeof(double)), &rows.asked);
    check(elstar_dg_measure(flow->dg, &rows.asked, flow->clock.time, flow->u));
    history_write(&rows, flow);
    return rows;
}

void history_close(history *rows)
{
    readings_release(&rows->asked);
    free(rows->asked.integrals);
    if (rows->stream && fclose(rows->stream) != 0)
        cannot_write(rows);
}

void history_sync(history *rows)
{
    if (rows->stream && fsync(fileno(rows->stream)) != 0 && errno != EINVAL)
        cannot_write(rows);
}

static void write_values(FILE *stream, int count, const double *values)
{
    for (int k = 0; k < count; k++)
        fprintf(stream, ",%.17g", values[k]);
}

void history_write(history *rows, const model *flow)
{
    const elstar_clock *clock = &flow->clock;
    if (!rows->path || rows->last_step == clock->steps)
        return;
    const integrals found = integrals_from(flow, rows->asked.integrals);
    double *readings = readings_from(flow, &rows->asked);
    rows->last_step = clock->steps;
    if (rows->stream) {
        fprintf(rows->stream, "%" PRId64 ",%.17g", clock->steps, clock->time);
        write_values(rows->stream, found.count, found.values);
        write_values(rows->stream, rows->is_short ? 0 : 1, &found.enstrophy);
        write_values(rows->stream, readings_count(flow), readings);
        if (fputc('\n', rows->stream) < 0 || fflush(rows->stream) != 0)
            cannot_write(rows);
    }
    free(readings);
}
