/* Chebyshev's iteration, as a smoother and as a coarse solver. */
#ifndef ELSTAR_SOLVER_CHEBYSHEV_H
#define ELSTAR_SOLVER_CHEBYSHEV_H

#include "solver/map.h"

struct elstar_chebyshev {
    object base;
    elstar_map *map;
    pthread_mutex_t lock; /* for TAKE_TURN() */
    int degree;
    double lower, upper;
    elstar_vector *inverse_diagonal;
    elstar_vector *q, *other; /* A x, and every second iterate; free for others between calls */
};

/* One whose interval reaches down to the smallest eigenvalues, as far as its degree allows. With a
 * `degree` of 0, that is as high as they need, up to `affordable`. */
elstar_status chebyshev_create_solver(elstar_map *map, int degree, double affordable,
                                      elstar_chebyshev **solver);

#endif
