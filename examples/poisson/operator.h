/* The operator −∇·(κ∇u) + cu, with its Robin terms. */
#ifndef POISSON_OPERATOR_H
#define POISSON_OPERATOR_H

#include "poisson/model.h"

elstar_operator *operator_create(const model *discrete);

/** The model with its operator, for the solver. It borrows both. */
discretization operator_describe(const model *discrete, elstar_operator *op);

#endif
