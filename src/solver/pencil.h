/* The two maps of an eigenvalue problem, once they are known to suit it. */
#ifndef ELSTAR_SOLVER_PENCIL_H
#define ELSTAR_SOLVER_PENCIL_H

#include "solver/map.h"

struct pencil {
    elstar_map *stiffness, *mass; /* the caller's */
    elstar_layout *layout;
    double epsilon;
    int64_t free_count; /* of all ranks */
    /* These are 0 at constrained entries. D is the mass's diagonal, or else its rows' sizes. */
    elstar_vector *free, *diagonal;
    elstar_vector *weights;            /* D^(-1/2) */
    elstar_vector *stiffness_diagonal; /* its magnitudes; NULL if there is a preconditioner */
};

/* Fails unless both maps are symmetric on the free entries, and the mass is positive there. */
elstar_status pencil_prepare(struct pencil *pencil, const elstar_eigen_options *given);
void pencil_clear(struct pencil *pencil);

#endif
