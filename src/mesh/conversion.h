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

/* Those that one mesh has needed so far. Set `node_order`, and the rest to zero. */
typedef struct conversions {
    elstar_node_order node_order;
    conversion of[SHAPE_COUNT][2]; /* [family][edges only] */
} conversions;

void conversions_clear(conversions *self);
#define SCOPED_CONVERSIONS __attribute__((cleanup(conversions_clear)))

/* How many nodes a cell's list has. */
int conversion_count_listed(const cell_shape *shape, int order, bool edges_only);

/* It is made on first use, and lives as long as `self`. */
elstar_status conversions_find(conversions *self, const cell_shape *shape, int order,
                               bool edges_only, const conversion **found);

/* For a cell that has its listed nodes. The missing ones become new ones, from `*node_count` on. */
void conversion_complete(const conversion *self, elstar_mesh *mesh, int64_t cell,
                         int64_t *node_count);

#endif
