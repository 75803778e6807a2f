/* Conjugate gradients, for the solvers that are built on them. */
#ifndef ELSTAR_SOLVER_CG_H
#define ELSTAR_SOLVER_CG_H

#include "solver/krylov.h"

/* As elstar_cg_solve(), with whole structs. If `patience`, which may be NULL, gives up, the solve
 * returns ELSTAR_OK within a report's interval, with `abandoned` set and x as far as it got. */
elstar_status cg_solve(const elstar_cg_options *given, const struct patience *patience,
                       elstar_vector *b, elstar_vector *x, elstar_cg_result *result,
                       bool *abandoned);

#endif
