/* The problem as the command line states it. */
#ifndef ELASTICITY_PROBLEM_H
#define ELASTICITY_PROBLEM_H

#include "common/expression.h"
#include "common/mesh_flags.h"
#include "common/solver.h"

enum { MOST_AXES = 3 };

typedef struct material {
    char *group; /**< NULL for the cells that no other material has */
    double young, poisson_ratio;
} material;

typedef struct support {
    const char *flag;
    char *group;
    int axis; /**< or ELSTAR_ALL_COMPONENTS */
    expression *displacement;
} support;

typedef struct force {
    const char *flag;
    char *group; /**< the sides of a traction, or NULL for a body force */
    int count;
    expression *components[MOST_AXES];
} force;

typedef struct problem {
    mesh_flags mesh;
    run_flags run;
    solver_flags solver;
    const char *output_path;
    int material_count, support_count, force_count;
    material *materials; /**< the first, and only that, has no group */
    support *supports;
    force *forces;
} problem;

problem problem_from_flags(int argc, char *const *argv);
void problem_require_dimension(const problem *posed, int dimension);
void problem_destroy(problem *posed);

#endif
