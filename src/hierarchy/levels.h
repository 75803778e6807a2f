/* An operator at falling degrees. */
#ifndef ELSTAR_HIERARCHY_LEVELS_H
#define ELSTAR_HIERARCHY_LEVELS_H

#include "hierarchy/rediscretize.h"
#include "solver/map.h"

/* An operator on its space, with the spaces and transfers that any of its multigrids has needed. */
struct problem {
    object base;
    elstar_operator *op;
    elstar_space *space;
    struct freedom freedom;
    double most_stretch; /* by the latest survey of its cells, or 0 */
    elstar_space *spaces[ELSTAR_MAX_NODES][PRECISION_COUNT]; /* [degree][precision] */
    struct kept_transfer {
        const elstar_space *coarse;
        elstar_transfer *transfer;
    } transfers[ELSTAR_MAX_NODES][PRECISION_COUNT]; /* to those */
};

elstar_status problem_create(elstar_operator *op, elstar_space *space, struct problem **problem);

/* Gives the space of a degree and a precision, which the problem keeps. All ranks call this and the
 * calls below together. */
elstar_status problem_space(struct problem *problem, int degree, elstar_precision precision,
                            elstar_space **space);

enum { MOST_DEGREES = 6 };

/* The last level has the problem's precision, as its matrix will be taken. */
struct degree_levels {
    int count;
    struct degree_level {
        elstar_space *space; /* the problem's, like the transfer */
        elstar_transfer *transfer;
        elstar_operator *op;
        elstar_map *map;
        elstar_vector *inverse_diagonal; /* NULL on the last, unless a check needed it */
    } items[MOST_DEGREES];
};

void degree_levels_clear(struct degree_levels *levels);

/* With `single`, the levels have that precision if it proves safe. */
elstar_status degree_levels_create(struct problem *problem, int lowest, bool single,
                                   struct degree_levels *levels);

#endif
