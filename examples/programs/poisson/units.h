/* The units in which the solver sees the problem. They bring its numbers near 1, so that single
 * precision has room for them whatever units the user has. As powers of two they round nothing. */
#ifndef POISSON_UNITS_H
#define POISSON_UNITS_H

#include "poisson/dirichlet.h"
#include "poisson/load.h"

typedef struct units {
    double length;    /**< about that of a cell */
    double stiffness; /**< of the operator's entries: between the least and the largest */
    double solution;
} units;

/** Ends the program if no units would do for the solver's precision. */
units units_choose(const model *discrete, const load *given, const dirichlet *fixed);

#endif
