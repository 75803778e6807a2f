/* The orders in which file formats list the nodes of a cell. */
#ifndef ELSTAR_MESH_NODE_ORDER_H
#define ELSTAR_MESH_NODE_ORDER_H

#include "mesh/cell.h"

/* Each fills nodes[], in the format's order, with the cell's own numbers. Corners and edges come
 * first. */
void node_order_of_gmsh(const cell_shape *shape, int degree, int *nodes);
void node_order_of_vtk(const cell_shape *shape, int degree, int *nodes);

#endif
