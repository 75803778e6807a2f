/* The problem as the command line states it. */
#ifndef POISSON_PROBLEM_H
#define POISSON_PROBLEM_H

#include "common/conditions.h"
#include "common/study.h"

/** A flux's values: the g of κ ∂u/∂n + α u = g, and that α, which --neumann has as 0. */
enum { VALUE, ALPHA };

typedef struct problem {
    study_flags common;
    /** Of each of these, the first, and only that, is for all cells. */
    conditions source, conductivity, reaction, capacity, velocity, exact;
    conditions dirichlet;
    conditions fluxes;     /**< --neumann and --robin */
    bool default_boundary; /**< no flag gave a boundary condition */
    expression *initial;   /**< may be NULL */
    double final_time;     /**< 0 for a steady problem */
    double time_step, time_tolerance, output_interval;
    int eigenvalue_count;
    bool is_nonlinear; /**< an expression holds u */
    bool is_simple;    /**< it is steady, linear and symmetric */
} problem;

problem problem_from_flags(int argc, char *const *argv);
void problem_require_axes(const problem *posed, int axes);
void problem_destroy(problem *posed);

#endif
