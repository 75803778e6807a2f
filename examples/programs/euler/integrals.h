/* Integrals of the state, by the quadrature of its own nodes. */
#ifndef EULER_INTEGRALS_H
#define EULER_INTEGRALS_H

#include "euler/model.h"

enum { MAX_INTEGRALS = MAX_VARIABLES + 2 };

/** Of each conserved variable, and then of the kinetic energy and the entropy. */
typedef struct integrals {
    int count;
    double values[MAX_INTEGRALS];
} integrals;

typedef struct integrator {
    const model *flow;
    double measure;
    elstar_vector *weights;              /**< w J */
    elstar_vector *parts[MAX_INTEGRALS]; /**< kept from one integration to the next */
    elstar_operator *enstrophy;          /**< made on first use */
} integrator;

integrator integrator_create(const model *flow);
void integrator_destroy(integrator *sums);

integrals integrator_integrate(integrator *sums);

/** Of ρ |∇ × v|² / 2, from the derivatives within each cell. */
double integrator_enstrophy(integrator *sums);

/** Frees what the latest integration kept, to make room for other work. */
void integrator_shrink(integrator *sums);

/** The rate at which the semi-discretisation changes the integral of the entropy. */
double integrator_entropy_rate(const integrator *sums);

#endif
