/* The ways from the data to the solution. */
#ifndef POISSON_SOLUTION_H
#define POISSON_SOLUTION_H

#include "poisson/floating.h"

typedef struct solution {
    elstar_vector *u; /**< in double precision */
    /** The same less a constant on each part, which has the more accurate gradient; or NULL. */
    elstar_vector *rest;
    floating parts;
    /** If the fluxes may need a correction, the solver's form; else all zeros. */
    formulation scaled;
    /** With --output-interval: the times, and u at the probes as [time][probe]. */
    int time_count;
    double *times, *history;
} solution;

/** The first is for a problem that `is_simple`. Each ends the program if it finds no solution. */
solution solution_of_simple(model *discrete);
solution solution_of_general(const model *discrete);

#endif
