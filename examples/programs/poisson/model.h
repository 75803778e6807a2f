/* The problem on a space, and its forms. */
#ifndef POISSON_MODEL_H
#define POISSON_MODEL_H

#include "common/formulation.h"
#include "poisson/problem.h"

typedef struct model {
    const problem *posed;
    study *on;
    formulation physics; /**< in double precision and the user's units */
} model;

/** It borrows its arguments, and makes the study's spaces. */
model model_create(const problem *posed, study *on);
void model_destroy(model *discrete);

/** Makes `physics` anew, which frees the vectors that it has come to keep. */
void model_renew(model *discrete);

/** The integrals of functions for cells and sides against each basis function of a space, as
 * [node][component] for free(). Formulas of t or u count as 1.
 * With `on_host`, a coefficient that is out of its range ends the program. */
double *model_moments(const model *discrete, const char *cell, const char *side, quadrature rule,
                      bool on_host, elstar_space *space);

/** A form on the solver's space whose Jacobian is the operator over `stiffness`. `length` is about
 * that of a cell. */
formulation model_scale(const model *discrete, double stiffness, double length);

#endif
