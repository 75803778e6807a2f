/* What a linear map shows of itself when it is applied to random vectors. */
#ifndef ELSTAR_SOLVER_PROBE_H
#define ELSTAR_SOLVER_PROBE_H

#include "linalg/sums.h"
#include "solver/map.h"

/* Estimates of the rows' norms. Rows of zeros and those of the identity do not count, since they
 * do not change with the units. Both are 1 if there are no others. */
struct row_sizes {
    double small; /* the harmonic mean, which any region of small rows pulls down to them */
    double largest;
    bool may_be_skew; /* false only if probe_skew() would most likely find nothing */
};

struct row_probe {
    elstar_precision precision;
    struct reading first_product, sums, largest;
};

/* Sets `sizes`, which must be zeros, to each row's, or to -1 for a row of the identity. It applies
 * the map twice, overwrites `v` and `w`, and does not wait. */
elstar_status probe_rows_submit(struct row_probe *probe, elstar_map *map, elstar_vector *v,
                                elstar_vector *w, elstar_vector *sizes);
elstar_status probe_rows_wait(const struct row_probe *probe, struct row_sizes *found);
void row_probe_clear(struct row_probe *probe);

/* Whether the map differs from its transpose, in rows of any size, by more than its own rounding or
 * inexactness explains. Here and below, the identity's rows and their columns do not count. */
elstar_status probe_skew(elstar_map *map, elstar_vector *sizes, bool *skew);

/* Says no only where the map is far from symmetric or from linear, by much more than rounding in
 * single precision would make it. */
elstar_status probe_symmetry(elstar_map *map, bool *symmetric);

#endif
