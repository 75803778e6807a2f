/* Chebyshev's iteration, as a smoother and as a coarse solver. */
#ifndef ELSTAR_SOLVER_CHEBYSHEV_H
#define ELSTAR_SOLVER_CHEBYSHEV_H

#include "solver/spectrum.h"

struct elstar_chebyshev {
    object base;
    elstar_map *map;
    pthread_mutex_t lock; /* for TAKE_TURN() */
    int degree;
    double lower, upper; /* the former is 0 for the fourth kind */
    struct relaxation relaxation;
    elstar_vector *q, *other; /* A x, and every second iterate; free for others between calls */
    elstar_vector *z;         /* what the relaxation's inner operator gives */
};

/* With a `range` of 0 it is of the fourth kind. It keeps the relaxation's objects. */
elstar_status chebyshev_create_smoother(elstar_map *map, elstar_vector *inverse_diagonal,
                                        struct relaxation relaxation, int degree, double range,
                                        elstar_chebyshev **smoother);

/* Makes an iteration whose interval reaches down to the smallest eigenvalues, as far as its degree
 * allows. With a `degree` of 0, that is as high as they need, up to `affordable`. */
elstar_status chebyshev_create_solver(elstar_map *map, int degree, double affordable,
                                      elstar_chebyshev **solver);

#endif
