/* The integrals of a solution that the program reports. */
#ifndef POISSON_NORMS_H
#define POISSON_NORMS_H

#include "poisson/solution.h"

typedef struct norms {
    double measure, energy;
    double error; /**< in L2, against --exact, or else against 0 */
} norms;

/** Ends the program if one is not finite. */
norms norms_integrate(const model *discrete, const solution *found);

#endif
