/* Tells whether the entries of a history or a series are those of the run that a restart continues.
 */
#include "euler/lineage.h"

#include "common/program.h"

#include <inttypes.h>
#include <math.h>

/* The tolerance allows for a restart in the other precision. */
static bool agree(const integrals *found, const integrals *own)
{
    const int entropy = own->count - 1, kinetic = entropy - 1, energy = kinetic - 1;
    const double mass = own->values[0];
    const double motion = own->values[kinetic] + 1e-20 * own->values[energy];
    for (int k = 0; k < own->count; k++) {
        const double scale = k == entropy            ? fabs(own->values[k]) + 10 * mass
                             : k == kinetic          ? motion
                             : k == 0 || k == energy ? own->values[k]
                                                     : sqrt(2 * mass * motion);
        if (fabs(found->values[k] - own->values[k]) > 1e-5 * scale)
            return false;
    }
    return true;
}

static _Noreturn void refuse(const inquiry *file)
{
    fail("cannot continue %s: it is from another run than %s; remove it, or name another file",
         file->path, file->run->flow->posed->restart_path);
}

bool inquiry_admit(inquiry *file, int64_t step, double time, const integrals *sums)
{
    const lineage *run = file->run;
    const elstar_clock *clock = &run->flow->clock;
    const problem *posed = run->flow->posed;
    if ((step < clock->steps) != (time < clock->time) ||
        (step > clock->steps) != (time > clock->time) ||
        (step == clock->steps && sums && !agree(sums, &run->now)))
        refuse(file);
    if (step > clock->steps && (time > posed->final_time || step > posed->max_steps))
        fail("cannot continue %s: it goes on to step %" PRId64 " at t = %g, past the end of this "
             "run, and that part would be lost; run further, or name another file",
             file->path, step, time);
    file->has_checkpoint_step |= step == clock->steps;
    file->has_later_step |= step > clock->steps;
    file->starts_otherwise |= step == 0 && sums && run->initial && !agree(sums, run->initial);
    return step <= clock->steps;
}

/* The start counts only for want of better, as a restart may give its boundaries a new state. */
void inquiry_finish(const inquiry *file, bool has_every_step)
{
    if (!file->has_checkpoint_step &&
        (file->starts_otherwise || (has_every_step && file->has_later_step)))
        refuse(file);
}
