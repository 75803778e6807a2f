/* The file of --checkpoint, which is never replaced by an earlier state. */
#include "euler/checkpoints.h"

#include "common/program.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

/* A run that is repeated on other devices reaches the same step at a slightly different time. */
static bool is_later(double time, double other)
{
    return time > other * (1 + 1e-9);
}

/* The clock is at zero if the path has no checkpoint. */
static elstar_clock clock_in(const char *path)
{
    elstar_clock found = {.size = sizeof found};
    struct stat status;
    const bool exists = ranks_is_first() && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                        elstar_dg_read_checkpoint_clock(path, &found) == ELSTAR_OK;
    found.time = ranks_max(exists ? found.time : 0);
    found.steps = ranks_total(exists ? found.steps : 0);
    return found;
}

checkpoints checkpoints_open(const model *flow, double first_time)
{
    const problem *posed = flow->posed;
    const char *path = posed->checkpoint_path;
    const elstar_clock found = path ? clock_in(path) : (elstar_clock){0};
    if (is_later(found.time, flow->clock.time)) {
        if (is_later(found.time, first_time) || found.steps > posed->max_steps)
            fail("%s holds a later checkpoint, at t = %g after %" PRId64 " steps, than this run "
                 "would put in its place; go on from it with --restart %s, remove it, or name "
                 "another file",
                 path, found.time, found.steps, path);
        warning("%s holds a checkpoint at t = %g, which this run replaces once it is as far; "
                "--restart %s would go on from it",
                path, found.time, path);
    }
    return (checkpoints){.flow = flow,
                         .found_time = found.time,
                         .latest =
                             posed->restart_path ? format_text("%s", posed->restart_path) : NULL,
                         .latest_time = flow->clock.time};
}

void checkpoints_close(checkpoints *saved)
{
    free(saved->latest);
}

/* For free(). */
static char *unused_path_beside(const char *path)
{
    for (int number = 1;; number++) {
        char *other = format_text("%s.%d", path, number);
        struct stat status;
        if (!ranks_any(ranks_is_first() && lstat(other, &status) == 0))
            return other;
        free(other);
    }
}

void checkpoints_write(checkpoints *saved)
{
    const model *flow = saved->flow;
    const char *path = flow->posed->checkpoint_path;
    const bool is_early = is_later(saved->found_time, flow->clock.time);
    free(saved->latest);
    saved->latest = is_early ? unused_path_beside(path) : format_text("%s", path);
    saved->latest_time = flow->clock.time;
    check(elstar_dg_write_checkpoint(flow->dg, saved->latest, flow->method, flow->u, &flow->clock));
    if (is_early)
        warning("%s keeps its later checkpoint, at t = %g; the one at t = %g is in %s", path,
                saved->found_time, flow->clock.time, saved->latest);
}
