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

/* What the array has for each cell and component. */
enum halo_source {
    HALO_CELLS, /* one value, and so has each face */
    HALO_NODES, /* its nodes */
    HALO_SIDES  /* its nodes, and then those of its sides, which are the ones to send */
};

elstar_status halo_plan(struct halo *halo, const struct faces *faces, const elstar_partition *cells,
                        enum halo_source source, int components, elstar_precision precision);
void halo_clear(struct halo *halo);

/* NULL if the batch has none. */
const struct buffer *halo_traces(const struct halo *halo, int batch);

#endif
