/* The diagonal of a scalar operator on a tensor basis, as an operator of its own. */
#ifndef ELSTAR_OPERATOR_FUSED_DIAGONAL_H
#define ELSTAR_OPERATOR_FUSED_DIAGONAL_H

#include "operator/operator.h"

/* For a planned operator that is no sum. Sets its term's `diagonal`, if the operator is scalar and
 * has one tensor basis and one restriction for all its active fields. */
elstar_status fused_diagonal_create(elstar_operator *op);

/* The same, once, and only if the operator is large enough to repay another kernel. */
elstar_status fused_diagonal_consider(elstar_operator *op);

#endif
