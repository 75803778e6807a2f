/* The problem on a space, and its operators. */
#ifndef ELASTICITY_BODY_H
#define ELASTICITY_BODY_H

#include "common/choices.h"
#include "elasticity/problem.h"

typedef struct body {
    const problem *posed;
    elstar_runtime *runtime;
    elstar_mesh *mesh;
    elstar_mesh_info mesh_info;
    choices made;
    elstar_space *space, *scalars; /**< of displacements, and of one value at the same nodes */
    elstar_space_info space_info;
    elstar_vector *given; /**< the supports' displacements, and zero elsewhere */
} body;

/** It borrows its arguments. */
body body_create(const problem *posed, elstar_runtime *runtime, elstar_mesh *mesh);
void body_destroy(body *solid);

elstar_operator *body_stiffness(const body *solid);

/** The body with its stiffness, for the solver. It borrows both. */
discretization body_describe(const body *solid, elstar_operator *stiffness);

/** These return new vectors. The stress at a node is the mean of its cells', by their masses. */
elstar_vector *body_load(const body *solid);
elstar_vector *body_von_mises(const body *solid, elstar_vector *u);

double body_measure(const body *solid);

#endif
