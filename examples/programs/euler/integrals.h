/* Integrals of the state, by the quadrature of its own nodes. */
#ifndef EULER_INTEGRALS_H
#define EULER_INTEGRALS_H

#include "euler/model.h"

enum { MAX_INTEGRALS = MAX_VARIABLES + 2, MAX_SUMS = MAX_INTEGRALS + 2 };

typedef struct integrals {
    int count;
    /** Of each conserved variable, and then of the kinetic energy and the entropy. */
    double values[MAX_INTEGRALS];
    double enstrophy; /**< of ρ |∇ × v|² / 2, from the derivatives within each cell */
    double measure;
} integrals;

integrals integrals_find(const model *flow);

/** The same in two parts, around a call that takes the measurements. `sums` has room for
 * MAX_SUMS. */
void integrals_ask(const model *flow, double *sums, elstar_dg_measurements *asked);
integrals integrals_from(const model *flow, const double *sums);

/** The rate at which the semi-discretisation changes the integral of the entropy. */
double integrals_entropy_rate(const model *flow);

#endif
