/* What the library itself asks of a stepper. */
#ifndef ELSTAR_SOLVER_STEPPER_H
#define ELSTAR_SOLVER_STEPPER_H

#include "base/error.h"

/* By default, no step is longer than the time from the start to a call's final time over this. */
enum { STEPPER_FEWEST_STEPS = 10 };

/* Says that F may jump at the present time. The next step then does without the present rate. */
void stepper_expect_jump(elstar_stepper *stepper);

/* For what error control cannot see. `find_excess` says by what factor a step from `before` to
 * `after` is too long, and is called for each step that error control would accept. */
struct stepper_guard {
    elstar_status (*find_excess)(void *data, elstar_vector *before, elstar_vector *after,
                                 double *excess);
    void *data;
};

void stepper_set_guard(elstar_stepper *stepper, struct stepper_guard guard);

#endif
