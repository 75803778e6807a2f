/* The CSV file of --history: the integrals at each step. */
#include "euler/history.h"

#include "common/program.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static _Noreturn void cannot_write(const history *rows)
{
    fail("cannot write %s: %s", rows->path, strerror(errno));
}

/* Cuts off the rows that will be computed again, and one that was left unfinished. */
static void cut_after(history *rows, FILE *old, const char *header, int64_t step)
{
    char *line = NULL;
    size_t capacity = 0;
    if (getline(&line, &capacity, old) < 0 || strcmp(line, header) != 0)
        fail("cannot continue %s: it has other columns; remove it, or name another file",
             rows->path);
    off_t kept = ftello(old);
    while (getline(&line, &capacity, old) > 0 && strchr(line, '\n')) {
        const int64_t number = strtoll(line, NULL, 10);
        if (number > step || number <= rows->last_step)
            break;
        rows->last_step = number;
        kept = ftello(old);
    }
    free(line);
    if (ferror(old) || truncate(rows->path, kept) != 0)
        cannot_write(rows);
}

history history_open(const model *flow)
{
    history rows = {.path = flow->posed->history_path, .last_step = -1};
    if (!rows.path)
        return rows;
    char *header = format_text("step,time,mass,momentum_x,momentum_y,%senergy,kinetic_energy,"
                               "entropy\n",
                               flow->info.dimension == 3 ? "momentum_z," : "");
    FILE *old = flow->posed->restart_path ? open_to_continue(rows.path) : NULL;
    const bool continued = old != NULL;
    if (continued) {
        cut_after(&rows, old, header, flow->clock.steps);
        fclose(old);
    }
    rows.last_step = (int64_t)ranks_max((double)rows.last_step);
    if (ranks_is_first()) {
        rows.stream = fopen(rows.path, continued ? "a" : "w");
        if (!rows.stream || (!continued && fputs(header, rows.stream) < 0))
            cannot_write(&rows);
    }
    free(header);
    return rows;
}

void history_close(history *rows)
{
    if (rows->stream && fclose(rows->stream) != 0)
        cannot_write(rows);
}

void history_write(history *rows, integrator *sums)
{
    const elstar_clock *clock = &sums->flow->clock;
    if (!rows->path || rows->last_step == clock->steps)
        return;
    const integrals found = integrator_integrate(sums);
    rows->last_step = clock->steps;
    if (!rows->stream)
        return;
    fprintf(rows->stream, "%" PRId64 ",%.17g", clock->steps, clock->time);
    for (int k = 0; k < found.count; k++)
        fprintf(rows->stream, ",%.17g", found.values[k]);
    if (fputc('\n', rows->stream) < 0 || fflush(rows->stream) != 0)
        cannot_write(rows);
}
