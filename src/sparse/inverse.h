/* The whole inverse of a small matrix, which a device applies in one product. */
#ifndef ELSTAR_SPARSE_INVERSE_H
#define ELSTAR_SPARSE_INVERSE_H

#include "sparse/level.h"

/* For a level that is all on one rank. Where it is singular, the result is the inverse with a
 * spring for each field without energy. So it is positive definite, and exact on the matrix's
 * range. */
elstar_status sparse_level_invert(const struct sparse_level *level, struct sparse *inverse);

#endif
