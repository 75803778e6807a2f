/* The problem as the command line states it. */
#ifndef ELASTICITY_PROBLEM_H
#define ELASTICITY_PROBLEM_H

#include "common/conditions.h"
#include "common/study.h"

enum { MOST_MODES = 1000 };

/** What a mesh of two dimensions stands for. */
typedef enum section { SECTION_DEFAULT = 0, PLANE_STRAIN, PLANE_STRESS, AXISYMMETRIC } section;

typedef struct problem {
    study_flags common;
    /** Of each of these, the first, and only that, is for all cells. */
    conditions young, poisson_ratio, density, expansion, temperature;
    conditions supports, tractions, pressures, body_forces;
    section section;
    bool neo_hookean;
    int mode_count;
} problem;

problem problem_from_flags(int argc, char *const *argv);

/** Ends the program unless the flags suit the mesh. It sums the forces on each group. */
void problem_fit(problem *posed, const study *on);
void problem_destroy(problem *posed);

/** Whether anything strains the body. */
bool problem_has_loads(const problem *posed);

bool problem_has_rollers(const problem *posed);

/** Whether a pressure follows the deformed sides. */
bool problem_has_follower(const problem *posed);

/** The value of a constant of the material. */
double problem_constant(const conditions *given, int index);

#endif
