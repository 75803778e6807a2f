/* Linear maps: what every solver takes, as its operator and as its preconditioner.
 * <elstar.h> includes this header and states the rules that hold for it. */
#ifndef ELSTAR_H
#include <elstar.h>
#elif !defined(ELSTAR_MAP_H)
#define ELSTAR_MAP_H

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Linear maps ----------------------------------------------------------------------------- */

/** y = A x, for vectors of one length. A map keeps what it is made of, and those below follow its
 * changes. <elstar/multigrid.h> makes maps of Chebyshev's iteration and of the V-cycle. */
typedef struct elstar_map elstar_map;

/** The operator needs an active input and output, and can get no more fields or members. */
elstar_status elstar_map_from_operator(elstar_operator *op, elstar_map **map);

/** y = entries x, entry by entry. */
elstar_status elstar_map_from_diagonal(elstar_vector *entries, elstar_map **map);

/** The sum of one or more maps, each times its weight. NULL weights are all 1. */
elstar_status elstar_map_from_sum(int count, const double *weights, elstar_map *const *terms,
                                  elstar_map **map);

/** y = A⁻¹ x, by a sparse Cholesky factor of a symmetric and positive operator as it is now. The
 * first rank's host makes the factor and applies it, so both wait. For a singular operator it gives
 * one of the solutions. It fails in a build without CHOLMOD. */
elstar_status elstar_map_from_factor(elstar_operator *op, elstar_map **map);

/** The same for any square operator, by a sparse LU factor with pivoting. The operator may be
 * indefinite, not symmetric, and zero on its diagonal. If it is singular, the map gives one of the
 * solutions for an x in its range. A factor that would not fit the host's memory gives
 * ELSTAR_ERROR_MEMORY, and an entry that is not finite ELSTAR_ERROR_BREAKDOWN. It needs UMFPACK,
 * which a build has if it has CHOLMOD. */
elstar_status elstar_map_from_lu(elstar_operator *op, elstar_map **map);

/** The caller's own y = A x. It may submit work and return, or wait for results. */
typedef elstar_status (*elstar_apply_callback)(void *data, elstar_vector *x, elstar_vector *y);

typedef struct elstar_callback_options {
    size_t size;
    elstar_layout *layout; /**< of the vectors that solvers give to `apply` */
    elstar_apply_callback apply;
    void *data;
    elstar_vector *diagonal; /**< of A, for the solvers that need it; may be NULL */
} elstar_callback_options;

elstar_status elstar_map_from_callback(const elstar_callback_options *options, elstar_map **map);
void elstar_map_destroy(elstar_map *map);

/** The layout in which it works, which lives as long as the map and must not be destroyed. */
elstar_status elstar_map_layout(const elstar_map *map, elstar_layout **layout);

elstar_status elstar_map_apply(elstar_map *map, elstar_vector *x, elstar_vector *y);

/** It fails for a map that does not know its diagonal, such as a V-cycle. */
elstar_status elstar_map_diagonal(elstar_map *map, elstar_vector *diagonal);

#ifdef __cplusplus
}
#endif

#endif
