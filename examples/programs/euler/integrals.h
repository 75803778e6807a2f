/* Integrals of the state, by the quadrature of its own nodes. */
#ifndef EULER_INTEGRALS_H
#define EULER_INTEGRALS_H

#include "euler/model.h"

enum { MAX_INTEGRALS = MAX_VARIABLES + 2 };

typedef struct integrals {
    int count;
    /** Of each conserved variable, and then of the kinetic energy and the entropy. */
    double values[MAX_INTEGRALS];
    double enstrophy; /**< of ρ |∇ × v|² / 2, from the derivatives within each cell */
    double measure;
} integrals;

integrals integrals_find(const model *flow);

/** The rate at which the semi-discretisation changes the integral of the entropy. */
double integrals_entropy_rate(const model *flow);

#endif
