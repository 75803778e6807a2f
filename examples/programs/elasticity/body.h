/* The problem on a space, and its forms. */
#ifndef ELASTICITY_BODY_H
#define ELASTICITY_BODY_H

#include "common/formulation.h"
#include "elasticity/problem.h"

typedef struct body {
    const problem *posed;
    study *on;
    formulation physics; /**< in double precision and the user's units, with all of the loads */
    double modulus;      /**< a power of two between the least and the largest */
    double contrast;     /**< the ratio of those two */
} body;

/** It borrows its arguments, makes the study's spaces, and ends the program if the problem has no
 * single solution. */
body body_create(const problem *posed, study *on);
void body_destroy(body *solid);

/** Ends the program, with the expression and the place, if a load is not finite. */
void body_require_finite(const body *solid, elstar_vector *load);

/** A form on the solver's space whose Jacobian is the stiffness over `*unit`. */
formulation body_scale(const body *solid, double *unit);

/** A form whose Jacobian at `state` is the symmetric part of that of `physics`. It follows the
 * vector. */
formulation body_symmetrize(const body *solid, elstar_vector *state);

/** A form whose Jacobian is the mass. */
formulation body_inertia(const body *solid);

/** The undeformed mesh's volume or area. */
double body_measure(const body *solid);

/** A new space of values at the points of the output, which may jump between materials. */
elstar_space *body_create_stress_space(const body *solid, int components);

#endif
