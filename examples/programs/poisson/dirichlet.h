/* The Dirichlet values at the nodes. */
#ifndef POISSON_DIRICHLET_H
#define POISSON_DIRICHLET_H

#include "poisson/model.h"

typedef struct dirichlet {
    uint8_t *held;            /**< [node]: 0 or 1 */
    elstar_vector *values;    /**< 0 where nothing is held */
    double *lowest, *highest; /**< [part], of all ranks; infinite if the part has no value */
} dirichlet;

/** Ends the program if an expression has no value at one of its nodes. */
dirichlet dirichlet_create(const model *discrete);
void dirichlet_destroy(dirichlet *given);

bool dirichlet_holds_part(const dirichlet *given, int64_t part);

#endif
