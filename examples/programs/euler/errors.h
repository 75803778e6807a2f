/* The state's formula less the solution, at 2N + 1 Gauss-Lobatto points per direction. */
#ifndef EULER_ERRORS_H
#define EULER_ERRORS_H

#include "euler/model.h"

/** For each variable. The first two are means over the volume. */
typedef struct errors {
    double l1[MAX_VARIABLES], l2[MAX_VARIABLES], linf[MAX_VARIABLES];
} errors;

/** `u` holds the values of the model's state. */
errors errors_measure(const model *flow, const double *u);

#endif
