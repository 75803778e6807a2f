/* An operator's matrix on the host, with the entries of its elements summed. */
#ifndef ELSTAR_ASSEMBLY_SUMMED_H
#define ELSTAR_ASSEMBLY_SUMMED_H

#include "operator/operator.h"
#include "sparse/places.h"

/* A block couples the components of two nodes. */
struct summed {
    elstar_layout *layout; /* the operator's */
    struct spread spread;
    struct sparse matrix; /* the own rows */
    int32_t *rows;        /* [node] */
    int64_t constrained_count;
    int64_t *constrained; /* the entries that this rank owns, in the caller's numbering */
};

void summed_clear(struct summed *summed);
#define SCOPED_SUMMED __attribute__((cleanup(summed_clear)))

/* All but the matrix, for an operator that maps a layout to itself. All ranks call both together,
 * outside a submission. */
elstar_status summed_begin(elstar_operator *op, struct summed *summed);
elstar_status summed_create(elstar_operator *op, struct summed *summed);

#endif
