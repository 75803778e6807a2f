/* The inverse of any square operator, by a sparse LU factor. */
#ifndef ELSTAR_SOLVER_LU_H
#define ELSTAR_SOLVER_LU_H

#include "solver/map.h"

/* As elstar_map_from_lu(). On all ranks it also refuses, with ELSTAR_ERROR_MEMORY, an operator
 * whose assembly or factor would take longer than `most_flops` operations of a dense factorisation,
 * of which a core does about 1e10 in a second. */
elstar_status map_from_lu(elstar_operator *op, double most_flops, elstar_map **map);

#endif
