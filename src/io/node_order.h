/* The orders in which file formats list the nodes of a cell. */
#ifndef ELSTAR_IO_NODE_ORDER_H
#define ELSTAR_IO_NODE_ORDER_H

#include "cell/cell.h"

/* Each fills nodes[], in the format's order, with the cell's own numbers. Corners and edges come
 * first. */
void node_order_of_gmsh(const cell_shape *shape, int degree, int *nodes);
void node_order_of_vtk(const cell_shape *shape, int degree, int *nodes);

#endif
