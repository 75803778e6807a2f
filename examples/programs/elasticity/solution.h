/* The ways from the loads to the displacement. */
#ifndef ELASTICITY_SOLUTION_H
#define ELASTICITY_SOLUTION_H

#include "elasticity/body.h"

typedef struct solution {
    elstar_vector *u; /**< in double precision, and less the translation */
    /** What the supports' displacements have in common. It strains nothing, but would cost the
     * strain its digits. */
    double translation[MOST_AXES];
    int load_steps;
} solution;

/** Ends the program if it finds no solution. */
solution solution_find(const body *solid);

#endif
