/* The way from the data to the solution. */
#ifndef POISSON_SOLUTION_H
#define POISSON_SOLUTION_H

#include "poisson/floating.h"
#include "poisson/norms.h"

typedef struct solution {
    elstar_vector *u; /**< in double precision */
    norms integrals;
    floating parts;
    const char *graph;
    solver_result solver;
} solution;

/** Ends the program if it finds none. */
solution solution_find(const model *discrete);
void solution_destroy(solution *found);

#endif
