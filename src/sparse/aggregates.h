/* Groups the rows of a matrix into aggregates, each of which becomes one row of a coarser matrix.
 */
#ifndef ELSTAR_SPARSE_AGGREGATES_H
#define ELSTAR_SPARSE_AGGREGATES_H

#include "sparse/sparse.h"

enum { NO_AGGREGATE = -1 };

struct aggregates {
    /* [entry]: how hard the column pulls the row along, as a share of the row's hardest pull. It is
     * 0 on the diagonal, and where the pull is too weak for a smooth error to follow it. */
    float *strengths;
    int32_t *of_row; /* NO_AGGREGATE for a row that is coupled to none */
    int32_t count;
};

void aggregates_clear(struct aggregates *aggregates);

/* The first `translations` components of a block are those of constant fields. Only rows are
 * aggregated, so the columns of other ranks are in none. */
elstar_status aggregates_find(const struct sparse *matrix, int translations,
                              struct aggregates *aggregates);

#endif
