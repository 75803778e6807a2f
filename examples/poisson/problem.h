/* The problem as the command line states it. */
#ifndef POISSON_PROBLEM_H
#define POISSON_PROBLEM_H

#include "common/expression.h"
#include "common/mesh_flags.h"
#include "common/solver.h"

/** One flag with a group. Where groups of one kind overlap, the later flag holds. */
typedef struct condition {
    const char *flag;
    char *group;       /**< NULL for all cells, or the whole boundary */
    expression *value; /**< κ, u, or the g of κ ∂u/∂n + α u = g */
    expression *alpha; /**< for a flux; zero for --neumann */
} condition;

typedef struct conditions {
    int count;
    condition *items;
} conditions;

typedef struct problem {
    mesh_flags mesh;
    run_flags run;
    solver_flags solver;
    const char *output_path;
    expression *source, *reaction;
    expression *exact;    /**< may be NULL */
    conditions materials; /**< the first, and only that, is for all cells */
    conditions dirichlet;
    conditions fluxes; /**< --neumann and --robin */
} problem;

problem problem_from_flags(int argc, char *const *argv);
void problem_destroy(problem *posed);

#endif
