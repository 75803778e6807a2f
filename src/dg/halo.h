/* Carries the traces of an element array to the batches that need them, through mirror tasks. A
 * batch gathers one buffer for each memory node that has a neighbour and for each other rank that
 * has, and then scatters what has come for it into its halo. */
#ifndef ELSTAR_DG_HALO_H
#define ELSTAR_DG_HALO_H

#include "codelets/mirror/mirror.h"
#include "dg/faces.h"

/* All zero carries nothing. */
struct halo {
    const elstar_partition *cells;
    elstar_precision precision;
    int block; /* scalars of one face */
    int batch_count, node_count;
    const struct faces *faces;
    /* [batch][memory node], and then the parcels that go out. Those that come in have only mail. */
    struct buffer *indices, *mail;
    int64_t first_out, first_in, mail_count;
    struct halo_batch {
        struct buffer traces;
        struct scatter_table table;
        int source_count, *sources;
    } * batches;
};

/* With 0 components, the array has one value for each cell, and so has each face. */
elstar_status halo_plan(struct halo *halo, const struct faces *faces, const elstar_partition *cells,
                        int components, elstar_precision precision);
void halo_clear(struct halo *halo);

/* All batches' gathers must be submitted before any scatter. */
void halo_add_gather(struct task *task, const struct halo *halo, int batch,
                     const struct buffer *array);
void halo_add_scatter(struct task *task, const struct halo *halo, int batch);

/* After a batch's gather, and before all scatters. */
elstar_status halo_send(const struct halo *halo, int batch);
void halo_receive(const struct halo *halo);

/* NULL if the batch has none. */
const struct buffer *halo_traces(const struct halo *halo, int batch);

#endif
