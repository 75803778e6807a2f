/* The operator −∇·(κ∇u) + cu, with its Robin terms, divided by the unit of stiffness. */
#ifndef POISSON_OPERATOR_H
#define POISSON_OPERATOR_H

#include "poisson/units.h"

typedef struct scaled_model {
    const model *discrete;
    units unit;
} scaled_model;

/** The caller destroys it. */
elstar_operator *operator_create(const scaled_model *scaled);

#endif
