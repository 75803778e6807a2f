/* Chebyshev's iteration, as a smoother and as a coarse solver. */
#ifndef ELSTAR_SOLVER_CHEBYSHEV_H
#define ELSTAR_SOLVER_CHEBYSHEV_H

#include "operator/operator.h"

struct elstar_chebyshev {
    object base;
    elstar_operator *op;
    int degree;
    double lower, upper;
    elstar_vector *inverse_diagonal;
    elstar_vector *q, *other; /* A x, and every second iterate; free for others between calls */
};

/* One whose interval reaches down to the smallest eigenvalues, as far as its degree allows. With a
 * `degree` of 0, that is as high as they need, up to `affordable`. */
elstar_status chebyshev_create_solver(elstar_operator *op, int degree, double affordable,
                                      elstar_chebyshev **solver);

/* For a prepared operator, and vectors in its layout. */
elstar_status chebyshev_submit(struct submission *submission, elstar_chebyshev *self,
                               bool from_zero, elstar_vector *b, elstar_vector *x);

#endif
