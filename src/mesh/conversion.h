/* Makes cells from lists of nodes in other programs' orders, which may have only the edges. */
#ifndef ELSTAR_MESH_CONVERSION_H
#define ELSTAR_MESH_CONVERSION_H

#include "mesh/mesh.h"

/* For cells of one shape. */
typedef struct conversion {
    int listed_count;
    int *places;     /* in the cell, for each listed node and then each missing one */
    double *weights; /* [missing node][node of the cell] */
} conversion;

/* How many nodes a cell's list has. */
int conversion_count_listed(const cell_shape *shape, int order, bool edges_only);

elstar_status conversion_begin(conversion *self, const cell_shape *shape, int order,
                               elstar_node_order node_order, bool edges_only);
void conversion_clear(conversion *self);

/* For a cell that has its listed nodes. The missing ones become new ones, from `*node_count` on. */
void conversion_complete(const conversion *self, elstar_mesh *mesh, int64_t cell,
                         int64_t *node_count);

#endif
