/* The orders in which file formats list the nodes of a cell. */
#ifndef ELSTAR_CELL_NODE_ORDER_H
#define ELSTAR_CELL_NODE_ORDER_H

#include "cell/cell.h"

/* Each fills nodes[], in the format's order, with the cell's own numbers. Corners and edges come
 * first. */
void node_order_of_gmsh(const cell_shape *shape, int degree, int *nodes);
void node_order_of_vtk(const cell_shape *shape, int degree, int *nodes);
/* As in XML files of version 1.0, whose hexahedra have the last two edges the other way round. */
void node_order_of_old_vtk(const cell_shape *shape, int degree, int *nodes);

#endif
