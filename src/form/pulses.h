/* The times at which steps must end, so that they do not pass over a short pulse. */
#ifndef ELSTAR_FORM_PULSES_H
#define ELSTAR_FORM_PULSES_H

#include "form/equations.h"

/* A counted object, which has what is abrupt in time in the terms and the Dirichlet values. It
 * lives no longer than the equations. */
struct pulses;
elstar_status pulses_create(struct equations *equations, struct pulses **self);

/* Finds the stops from the form's time up to `final_time`, for a run that began at `start_time` and
 * whose steps are at most `longest_step`. Each rank searches its own elements. */
elstar_status pulses_search(struct pulses *self, double start_time, double final_time,
                            double longest_step);

/* Takes the earliest stop that any rank has left, or gives INFINITY. All ranks call it together. */
double pulses_next_stop(struct pulses *self);

#endif
