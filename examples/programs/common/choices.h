/* What the solvers choose where the command line leaves it open. */
#ifndef EXAMPLES_CHOICES_H
#define EXAMPLES_CHOICES_H

#include "common/solver.h"

typedef struct choices {
    int degree;
    quadrature rule;
    bool recomputed;
    elstar_method preconditioner; /**< as given */
} choices;

/** `coefficient_cost` is what recomputing would evaluate at each point, as by expression_cost(). */
choices choices_make(const solver_flags *given, elstar_runtime *runtime,
                     const elstar_mesh_info *mesh, int coefficient_cost);

/** A space with room for a solver's vectors and, if they are stored, so many factors per point. */
elstar_space *choices_create_space(const choices *made, const run_flags *run,
                                   elstar_runtime *runtime, elstar_mesh *mesh, int components,
                                   int factors);

#endif
