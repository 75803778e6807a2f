/* Advances the flow to its end, and writes files on the way. */
#ifndef EULER_MARCH_H
#define EULER_MARCH_H

#include "euler/integrals.h"

/** Of this run's time steps and their measurements, without compilation or output. */
typedef struct march_result {
    int64_t steps, bytes_moved;
    double began, seconds;
} march_result;

/** `initial` has the integrals at t = 0, or is NULL. It ends the program if the state becomes
 * unphysical, or a signal says so. */
march_result march(model *flow, const integrals *initial);

#endif
