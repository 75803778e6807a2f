/* What a linear map shows of itself when it is applied to random vectors. */
#ifndef ELSTAR_SOLVER_PROBE_H
#define ELSTAR_SOLVER_PROBE_H

#include "solver/map.h"

/* Estimates of the rows' norms. Rows of zeros and those of the identity do not count, since they
 * do not change with the units. Both are 1 if there are no others. */
struct row_sizes {
    double small; /* the harmonic mean, which any region of small rows pulls down to them */
    double largest;
};

/* Sets `sizes` to each row's, or to -1 for a row of the identity. `v` and `w` are overwritten. */
elstar_status probe_rows(elstar_map *map, elstar_vector *v, elstar_vector *w, elstar_vector *sizes,
                         struct row_sizes *found);

/* Says no only where the difference is far more than rounding in single precision would make. */
elstar_status probe_symmetry(elstar_map *map, bool *symmetric);

#endif
