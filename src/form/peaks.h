/* Keeps time steps from taking an unknown across a narrow peak of a term, such as a latent heat. */
#ifndef ELSTAR_FORM_PEAKS_H
#define ELSTAR_FORM_PEAKS_H

#include "form/equations.h"
#include "solver/stepper.h"

/* A counted object, which lives no longer than the equations. */
struct peaks;
elstar_status peaks_create(struct equations *equations, struct peaks **self);

/* For one call's steps, during which the parameters stay as they are. All ranks use it together. */
struct stepper_guard peaks_guard(struct peaks *self);

#endif
