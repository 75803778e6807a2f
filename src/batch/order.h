/* Orders of cells in which neighbours stay close. */
#ifndef ELSTAR_BATCH_ORDER_H
#define ELSTAR_BATCH_ORDER_H

#include "base/error.h"

/* Sorts both arrays by the keys, keeping the order of equal ones, in linear time. */
elstar_status sort_by_key(int64_t count, uint64_t *keys, int64_t *values);

/* Each fills cells[place]. */
elstar_status order_along_curve(int64_t count, int dimension, const double *centroids,
                                int64_t *cells);
elstar_status order_by_neighbours(int64_t count, int nodes_per_cell, const int64_t *nodes,
                                  int64_t node_count, int64_t *cells);

#endif
