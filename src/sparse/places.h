/* Where the rows of a host's sparse matrix are in the vectors of a layout. */
#ifndef ELSTAR_SPARSE_PLACES_H
#define ELSTAR_SPARSE_PLACES_H

#include "linalg/vector.h"
#include "sparse/spread.h"

/* Says which node of a layout each row of a host's matrix is. */
struct row_places {
    elstar_layout *layout;
    int32_t count;
    struct row_place {
        int32_t batch;  /* -1 if the rank does not have it */
        uint32_t first; /* the batch's scalar of its first component */
    } * items;
};

void row_places_clear(struct row_places *places);
#define SCOPED_ROW_PLACES __attribute__((cleanup(row_places_clear)))

/* The entries in a matrix's block: the components of a layout of nodes, and 1 for other layouts. */
static inline int layout_block(const elstar_layout *layout)
{
    return layout->kind == LAYOUT_NODES ? layout->components : 1;
}

static inline int64_t layout_entry_of(const elstar_layout *layout, int64_t node, int component)
{
    return layout_block(layout) == 1
               ? node
               : node * layout->node_stride + component * layout->component_stride;
}

static inline int64_t layout_node_of(const elstar_layout *layout, int64_t entry, int *component)
{
    const int block = layout_block(layout);
    const bool blocked = block > 1 && layout->node_stride == 1;
    *component = (int)(blocked ? entry / layout->node_count : entry % block);
    return blocked ? entry % layout->node_count : entry / block;
}

/* For a layout whose node n is rows[n], of `count`. Without `rows` it is row n. */
elstar_status row_places_find(elstar_layout *layout, const int32_t *rows, int32_t count,
                              struct row_places *places);

/* With a new layout of double precision for all rows of a spread. All ranks call it together. On
 * CPUs, `bytes` of work are cut into several batches if that pays. */
elstar_status row_places_create(elstar_runtime *runtime, const struct spread *spread, int block,
                                double bytes, struct row_places *places);

/* Makes a spread of a layout's nodes, and rows[node], for the caller to free. The nodes that a rank
 * owns are numbered in the caller's order. All ranks call it together. */
elstar_status layout_spread(const elstar_layout *layout, struct spread *spread, int32_t **rows);

/* Makes a vector of the sums of all ranks' values[row][component], for the first `count` rows. */
elstar_status row_places_write(const struct row_places *places, int32_t count, const double *values,
                               elstar_vector **vector);

#endif
