/* The right-hand side, and a survey of the data at every quadrature point. */
#ifndef POISSON_LOAD_H
#define POISSON_LOAD_H

#include "common/tally.h"
#include "poisson/model.h"
#include "poisson/survey.h"

/** All is in double precision. */
typedef struct load {
    elstar_vector *b;         /**< without the Dirichlet values' part */
    elstar_vector *masses;    /**< the integral of each basis function */
    elstar_vector *reactions; /**< the same with c and α, which is the operator applied to 1 */
    tally survey;             /**< already read */
} load;

/** Ends the program if a coefficient is out of its range anywhere. */
load load_create(const model *discrete, const terms *all);
void load_destroy(load *given);

/** The survey of one connected part of the mesh. */
typedef double budget[SURVEY_COMPONENTS];

/** One for each part, of all ranks together, for free(). */
budget *load_budgets(const model *discrete, const load *given);

#endif
