/* Transfers between degrees, as two operators: P = W Σ R_fineᵀ B R_coarse and its transpose. */
#ifndef ELSTAR_SOLVER_TRANSFER_H
#define ELSTAR_SOLVER_TRANSFER_H

#include "operator/operator.h"

struct elstar_transfer {
    object base;
    elstar_layout *coarse, *fine; /* which the operators keep alive */
    elstar_operator *up, *down;
};

#endif
