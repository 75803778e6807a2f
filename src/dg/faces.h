/* What lies behind each side of each batch's cells. */
#ifndef ELSTAR_DG_FACES_H
#define ELSTAR_DG_FACES_H

#include "batch/sharing.h"
#include "codelets/dg/dg_kernel.h"
#include "mesh/mesh.h"

/* A side whose neighbour is in another batch. The link is that batch's way to its nodes. Numbers
 * past the last batch count the messages that come in, and the link's index is then a place in one.
 */
struct halo_face {
    int batch;
    struct dg_link link;
};

/* Where a cell is among the batches. */
struct cell_place {
    int32_t batch, index;
};

/* Makes places[cell], which the caller frees. */
elstar_status faces_place_cells(const elstar_partition *cells, struct cell_place **places);

struct batch_faces {
    struct buffer links;
    struct buffer rotations; /* only if a link turns */
    int32_t rim_count;       /* the first cells, which include all that have a halo face */
    struct halo_face *halo;
    int64_t halo_count, halo_capacity;
    /* The sides in groups of the boundary, as struct dg_side, and the number of each one's group.
     */
    struct buffer named;
    int32_t *groups, named_count;
};

struct faces {
    int dimension, nodes; /* per direction */
    int batch_count, group_count;
    struct batch_faces *batches;
    struct messages out, in; /* of faces, to and from other ranks; by batch, and by rank */
    /* Of all ranks. */
    int64_t boundary_count, unnamed_count; /* boundary sides, and those without a number */
    bool turns;                            /* some periodic side does */
    uint64_t hash;                         /* of the neighbours, whatever the batches */
};

/* The law in the options must be a whole one of this release. */
elstar_status faces_find(struct faces *faces, const elstar_mesh *mesh,
                         const elstar_partition *cells, const elstar_dg_options *given);
void faces_clear(struct faces *faces);

/* The way to the nodes of an item of a message that goes out. */
struct dg_link faces_link_of_item(const struct faces *faces, int64_t item);

#endif
