/* The V-cycle's levels, for the files that make them. */
#ifndef ELSTAR_SOLVER_MULTIGRID_H
#define ELSTAR_SOLVER_MULTIGRID_H

#include "solver/chebyshev.h"
#include "sparse/tiles.h"

/* All are references. A level takes the next one's correction through a transfer or through tiles.
 * The last has neither, nor has one whose `next_is_refined`. */
struct level {
    elstar_layout *layout;
    /* The smoother. On the last level it is the solver, unless that is `solver`. A level without
     * one only passes its vectors on. */
    elstar_chebyshev *chebyshev;
    elstar_map *solver;
    elstar_transfer *transfer;
    struct tiles *up, *down;
    bool next_is_refined; /* that is a matrix of degree 1 on the same nodes */
    bool calls_back;      /* as a map may, on this level or below */
    elstar_vector *b, *x; /* NULL on the finest level */
};

/* The first member of an object that says how a multigrid is made. */
struct recipe {
    object base;
    /* Adds all levels to an empty one. All ranks call it together. */
    elstar_status (*build)(struct recipe *recipe, elstar_multigrid *multigrid);
};

struct elstar_multigrid {
    object base;
    struct recipe *recipe;
    struct cycle {
        int64_t count, capacity;
        struct level *levels;
        elstar_multigrid_info info;
    } cycle;
    pthread_mutex_t lock; /* for TAKE_TURN() */
};

/* It keeps the recipe, for elstar_multigrid_renew(). */
elstar_status multigrid_create(struct recipe *recipe, elstar_multigrid **multigrid);

/* Appends a level with this layout, for the caller to complete. It moves the earlier ones. */
elstar_status multigrid_add_level(elstar_multigrid *multigrid, elstar_layout *layout,
                                  struct level **level);

/* These change all smoothers in place: their degrees, and the upper ends of their intervals. */
void multigrid_raise_degrees(elstar_multigrid *multigrid, int factor);
void multigrid_raise_bounds(elstar_multigrid *multigrid, double factor);

#endif
