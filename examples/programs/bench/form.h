/* A case's operator once more, as the Jacobian of a ready-made form. */
#ifndef BENCH_FORM_H
#define BENCH_FORM_H

#include "bench/workload.h"

typedef struct form_rival {
    elstar_form *form;
    workload work; /**< the case's own, but for its operator; it must not be destroyed */
} form_rival;

/** It has the workload's space, quadrature and displacement, and stores what that stores. */
form_rival form_rival_create(const workload *work);
void form_rival_destroy(form_rival *rival);

/** Ends the program unless both give the same A b. Returns their relative difference, in the
 * maximum norm. It overwrites the workload's x. */
double form_rival_check(const form_rival *rival, const workload *work);

#endif
