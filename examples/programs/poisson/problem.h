/* The problem as the command line states it. */
#ifndef POISSON_PROBLEM_H
#define POISSON_PROBLEM_H

#include "common/mesh_flags.h"
#include "common/solver.h"
#include "common/terms.h"

/** A condition's values: κ, u, or the g of κ ∂u/∂n + α u = g; and that α, which --neumann has as 0.
 */
enum { VALUE, ALPHA };

typedef struct problem {
    mesh_flags mesh;
    run_flags run;
    solver_flags solver;
    const char *output_path;
    expression *source, *reaction;
    expression *exact;    /**< may be NULL */
    conditions materials; /**< the first, and only that, is for all cells */
    conditions dirichlet;
    conditions fluxes;         /**< --neumann and --robin */
    bool default_conductivity; /**< no flag gave the first of the materials */
    bool default_boundary;     /**< no flag gave a boundary condition */
} problem;

problem problem_from_flags(int argc, char *const *argv);
void problem_destroy(problem *posed);

#endif
