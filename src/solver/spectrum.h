/* Estimates of the eigenvalues of S A, for a symmetric operator A and a relaxation S. */
#ifndef ELSTAR_SOLVER_SPECTRUM_H
#define ELSTAR_SOLVER_SPECTRUM_H

#include "solver/relaxation.h"

/* Both estimates lie inside the true spectrum. Eigenvalues that are 0 do not count, and isolated
 * ones near 0 are found late or never. */
struct spectrum {
    double smallest, largest;
};

/* Takes at least as many steps as the largest needs, and then up to `most_steps` until the smallest
 * has settled. It waits, so call it outside any submission. */
elstar_status spectrum_estimate(elstar_map *map, elstar_vector *inverse_diagonal, int most_steps,
                                struct spectrum *spectrum);

/* The largest alone, from noise that the devices make, and that therefore depends on the batches.
 */
elstar_status spectrum_estimate_largest(elstar_map *map, elstar_vector *inverse_diagonal,
                                        struct relaxation relaxation, double *largest);

#endif
