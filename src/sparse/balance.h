/* Scales for the rows and columns of a matrix, which take the units out of it. */
#ifndef ELSTAR_SPARSE_BALANCE_H
#define ELSTAR_SPARSE_BALANCE_H

#include "sparse/sparse.h"

/* Fills a scale for each row and column of scalars of a square matrix, so that the magnitudes in
 * each add up to about 1. It fails for an entry that is not finite. */
elstar_status sparse_balance(const struct sparse *matrix, double *of_rows, double *of_columns);

#endif
