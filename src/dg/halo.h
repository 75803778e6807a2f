/* The traces of an element array that each batch needs from the others: an exchange that copies. */
#ifndef ELSTAR_DG_HALO_H
#define ELSTAR_DG_HALO_H

#include "batch/exchange.h"
#include "dg/faces.h"

/* All zero carries nothing. */
struct halo {
    struct exchange *exchange;
    struct exchange_buffers *buffers;
    struct buffer *traces; /* [batch] */
};

/* With 0 components, the array has one value for each cell, and so has each face. */
elstar_status halo_plan(struct halo *halo, const struct faces *faces, const elstar_partition *cells,
                        int components, elstar_precision precision);
void halo_clear(struct halo *halo);

/* NULL if the batch has none. */
const struct buffer *halo_traces(const struct halo *halo, int batch);

#endif
