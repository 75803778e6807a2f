/* A form's expressions, evaluated on the host at single points. */
#ifndef ELSTAR_FORM_HOST_H
#define ELSTAR_FORM_HOST_H

#include "base/text.h"
#include "form/physics.h"

struct host_function {
    struct physics physics;
    struct symbol_list inputs;
    evaluator *evaluator;
    double *variables; /* by the `variable` of each input, for the caller to set */
    double *scratch, *results;
};

void host_function_clear(struct host_function *self);

/* The arguments are those of physics_of_quantity(). */
elstar_status host_function_create(elstar_form *form, const elstar_term *term, int count,
                                   bool spreads, struct host_function *self);

/* Sets the inputs that are the position, the time or a parameter outside its groups. */
void host_function_place(struct host_function *self, const elstar_form *form, const double *place);

/* Fills `results`, and fails, with the place, if a requirement is broken. */
elstar_status host_function_run(struct host_function *self, int axes, const double *place);

#endif
