/* The levels of a multigrid that are made of a sparse matrix. */
#ifndef ELSTAR_SOLVER_ALGEBRAIC_H
#define ELSTAR_SOLVER_ALGEBRAIC_H

#include "assembly/summed.h"
#include "solver/multigrid.h"

/* As elstar_algebraic_options. */
struct modes {
    int count;
    double *values;
    bool have_translations; /* they begin with one for each component, in place of the constants */
};

static inline void modes_clear(struct modes *modes)
{
    free(modes->values);
}

/* Each appends the level of a map, and all below it. They take the map's matrix from `summed`. All
 * ranks call them together. The smoothers' `degree` may be 0 for the default. */
elstar_status algebraic_add_levels(elstar_multigrid *multigrid, elstar_map *map,
                                   struct summed *summed, struct modes modes, int degree);
elstar_status algebraic_add_factor(elstar_multigrid *multigrid, struct summed *summed);
elstar_status algebraic_add_lu(elstar_multigrid *multigrid, struct summed *summed,
                               double most_flops);

#endif
