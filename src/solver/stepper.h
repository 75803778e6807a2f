/* What the library itself asks of a stepper. */
#ifndef ELSTAR_SOLVER_STEPPER_H
#define ELSTAR_SOLVER_STEPPER_H

#include "base/error.h"

/* By default, no step is longer than the time from the start to a call's final time over this. */
enum { STEPPER_FEWEST_STEPS = 10 };

/* Says that F may jump at the present time. The next step then does without the present rate. */
void stepper_expect_jump(elstar_stepper *stepper);

#endif
