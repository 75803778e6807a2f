/* Transfers between degrees, as two operators: P = W Σ R_fineᵀ B R_coarse and its transpose. */
#ifndef ELSTAR_SOLVER_TRANSFER_H
#define ELSTAR_SOLVER_TRANSFER_H

#include "operator/operator.h"

struct elstar_transfer {
    object base;
    elstar_layout *coarse, *fine; /* which the operators keep alive */
    elstar_operator *up, *down;
};

/* As elstar_transfer_create(). The weights of the fine nodes are scalars, which must not turn: if
 * `unturned` is not NULL, it has for each piece the fine restriction without turns or constraints.
 */
elstar_status transfer_create(int count, const elstar_transfer_piece *const *pieces,
                              elstar_restriction *const *unturned, elstar_transfer **transfer);

#endif
