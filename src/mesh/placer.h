/* Finds where in space the nodes of a lattice lie. */
#ifndef ELSTAR_MESH_PLACER_H
#define ELSTAR_MESH_PLACER_H

#include "mesh/numbering.h"

/* It keeps the places of the latest cell, so ask for one cell's nodes in a row. */
typedef struct node_placer {
    const elstar_mesh *mesh;
    interpolation *maps[SHAPE_COUNT];
    int64_t cell, length;
    double *work; /* twice `length` */
    const double *points;
} node_placer;

void node_placer_clear(node_placer *self);
#define SCOPED_NODE_PLACER __attribute__((cleanup(node_placer_clear)))

elstar_status node_placer_begin(node_placer *self, const elstar_mesh *mesh, elstar_rule rule,
                                int degree);

/* Fills point[axis], for the mesh's axes. */
void node_placer_place(node_placer *self, int64_t cell, int node, double *point);

/* Fills coordinates[node][axis], for nodes at the points of `rule`. */
elstar_status numbering_coordinates(const numbering *self, const elstar_mesh *mesh,
                                    elstar_rule rule, double *coordinates);

#endif
