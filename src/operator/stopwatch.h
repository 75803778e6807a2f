/* Times an operator on one device at a time, on vectors of its own. */
#ifndef ELSTAR_OPERATOR_STOPWATCH_H
#define ELSTAR_OPERATOR_STOPWATCH_H

#include "operator/operator.h"

struct stopwatch {
    elstar_operator *op;
    elstar_vector *x, *y;
};

/* For a prepared operator whose outputs are all active. Both wait for all tasks. */
elstar_status stopwatch_create(elstar_operator *op, struct stopwatch *watch);
elstar_status stopwatch_time(const struct stopwatch *watch, int device, double *seconds);
void stopwatch_clear(struct stopwatch *watch);

#endif
