/* The integrals of a solution that the program reports. */
#ifndef POISSON_NORMS_H
#define POISSON_NORMS_H

#include "common/tally.h"
#include "poisson/model.h"

typedef struct norms {
    double measure, energy;
    double error; /**< in L2, against --exact, or else against 0 */
} norms;

/** The operators that find them, which can be compiled before the solution is known. */
typedef struct norm_operators {
    tally integrals;
    elstar_operator *sum;
} norm_operators;

/** For the vectors that will hold the solution, and the same less a constant on each part, which
 * has the more accurate gradient. */
norm_operators norms_begin(const model *discrete, elstar_vector *u, elstar_vector *rest);

/** Destroys the operators. It ends the program if a norm is not finite. */
norms norms_integrate(const model *discrete, norm_operators *made);

#endif
