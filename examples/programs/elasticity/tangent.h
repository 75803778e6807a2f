/* The stiffness of a neo-Hookean body about a deformed state, and solves with it. */
#ifndef ELASTICITY_TANGENT_H
#define ELASTICITY_TANGENT_H

#include "elasticity/body.h"
#include "elasticity/spectrum.h"

/** A pressure that follows its side may make the stiffness unsymmetric. */
typedef struct tangent {
    const body *solid;
    elstar_vector *u;
    formulation symmetrized, inertia; /**< only with a pressure */
    elstar_form *form;                /**< whose Jacobian is the symmetric part */
    /* The rest is from tangent_examine(). */
    elstar_operator *whole, *symmetric;
    elstar_solver *solver; /**< for the symmetric part, if that is positive definite */
    elstar_map *factor;    /**< or else for the whole */
} tangent;

/** It borrows its arguments. */
tangent tangent_create(const body *solid, elstar_vector *u);
void tangent_destroy(tangent *self);

/** Moves to the present u, under this share of the loads. The solves need a stable state. */
stability tangent_examine(tangent *self, double share);

/** These solve with the symmetric part, which needs `solver`, and to a few digits with the whole.
 * The constrained entries of x become those of b. */
elstar_status tangent_solve_symmetric(tangent *self, elstar_vector *b, elstar_vector *x);
elstar_status tangent_solve(tangent *self, elstar_vector *b, elstar_vector *x);

/** Frees what tangent_examine() has made. */
void tangent_release(tangent *self);

#endif
