/* Relaxations: the cheap inverses S that Chebyshev's iteration speeds up. */
#ifndef ELSTAR_SOLVER_RELAXATION_H
#define ELSTAR_SOLVER_RELAXATION_H

#include "solver/map.h"

/* S is `weights`, which for Jacobi's method are the diagonal's inverse. With an inner operator,
 * such as Schwarz's, it is weights × inner × weights. */
struct relaxation {
    elstar_vector *weights;
    elstar_operator *inner;
};

void relaxation_clear(struct relaxation *relaxation);
#define SCOPED_RELAXATION __attribute__((cleanup(relaxation_clear)))

/* One thread at a time may apply the map. */
elstar_status map_from_relaxation(struct relaxation relaxation, elstar_map **map);

/* Noise of such a size that A gives each entry about the same energy. It depends on the batches. */
elstar_status make_scaled_noise(elstar_vector *inverse_diagonal, elstar_vector *x);

#endif
