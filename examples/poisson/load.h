/* The right-hand side, and a survey of the data at every quadrature point. */
#ifndef POISSON_LOAD_H
#define POISSON_LOAD_H

#include "common/tally.h"
#include "poisson/model.h"
#include "poisson/survey.h"

typedef struct load {
    elstar_vector *b;      /**< without the Dirichlet values' part */
    elstar_vector *masses; /**< the integral of each unconstrained basis function */
    tally survey;          /**< already read */
} load;

/** Ends the program if a coefficient is out of its range anywhere. */
load load_create(const model *discrete, const terms *all);
void load_destroy(load *given);

#endif
