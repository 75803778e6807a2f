/* The problem as the command line states it. */
#ifndef ELASTICITY_PROBLEM_H
#define ELASTICITY_PROBLEM_H

#include "common/mesh_flags.h"
#include "common/solver.h"
#include "common/terms.h"

enum { MOST_AXES = 3 };

/** A constant of the material, by groups of cells. Where those overlap, the later one holds. */
typedef struct property {
    const char *flag;
    int count;
    char **groups; /**< the first, and only that, is NULL, for all cells */
    double *values;
    bool has_general; /**< a flag has set the first value */
} property;

typedef struct problem {
    mesh_flags mesh;
    run_flags run;
    solver_flags solver;
    const char *output_path;
    property young, poisson_ratio;
    /** Their values are by axis. Those of a support are NULL along the axes that it leaves free. */
    conditions supports, tractions, body_forces;
} problem;

problem problem_from_flags(int argc, char *const *argv);
void problem_require_dimension(const problem *posed, int dimension);
void problem_destroy(problem *posed);

#endif
