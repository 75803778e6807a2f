/* Estimates of the eigenvalues of D⁻¹A, for a symmetric operator A with diagonal D. */
#ifndef ELSTAR_SOLVER_SPECTRUM_H
#define ELSTAR_SOLVER_SPECTRUM_H

#include "solver/map.h"

/* Both lie inside the true ones. Eigenvalues that are 0 do not count, and isolated ones near 0 are
 * found late or never. */
struct spectrum {
    double smallest, largest;
};

/* Takes at least as many steps as the largest needs, and then up to `most_steps` until the smallest
 * has settled. It waits, so call it outside any submission. */
elstar_status spectrum_estimate(elstar_map *map, elstar_vector *inverse_diagonal, int most_steps,
                                struct spectrum *spectrum);

#endif
