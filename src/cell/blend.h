/* Fills a cell that has nodes on its edges only. */
#ifndef ELSTAR_CELL_BLEND_H
#define ELSTAR_CELL_BLEND_H

#include "cell/cell.h"

/* For a cell that has nodes on its edges only, fills weights[node] with the share of each of those
 * in the position of another one, `missing`. */
void cell_blend_edges(const cell_shape *shape, int order, int missing, double *weights);

#endif
