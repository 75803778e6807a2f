/* The problem as the command line states it. */
#ifndef EULER_PROBLEM_H
#define EULER_PROBLEM_H

#include "common/expression.h"
#include "common/mesh_flags.h"
#include "common/run.h"
#include "euler/names.h"

enum { MAX_VARIABLES = 5 };

typedef struct problem {
    mesh_flags mesh; /**< a box has its extent and its periodic axes filled in */
    bool warp;
    run_flags run;

    double gamma;
    state_name state;
    int initial_count;                  /**< the expressions that --initial gave, or 0 */
    expression *initial[MAX_VARIABLES]; /**< ρ, vx, vy, vz and p; zeros where none was given */

    int group_count;
    char **groups;
    boundary_kind *group_kinds;
    bool has_other_kind; /**< for the sides that are in no group */
    boundary_kind other_kind;

    int degree;
    flux_name volume_flux, surface_flux;
    bool shock_capturing;
    double floor; /**< 0 without the limiter */

    double cfl, time_step; /**< 0 unless given */
    double final_time, interval;
    int64_t max_steps;

    const char *output_path, *history_path, *checkpoint_path, *restart_path;
    bool series; /**< `output_path` is a .pvd file */
    bool no_errors;
} problem;

extern const char *const flux_names[];

/** Ends the program if the command line is wrong. */
problem problem_from_flags(int argc, char *const *argv);
void problem_destroy(problem *posed);

/** Ends the program unless the flags suit a mesh of this dimension. */
void problem_require_dimension(const problem *posed, int dimension);

/** Whether some boundary is no wall, and so has the state beyond it. */
bool problem_has_open_boundary(const problem *posed);

/** Whether a boundary or the source has a formula that is not constant. */
bool problem_steps_need_places(const problem *posed);

/** What a restart must share with its checkpoint, beside mesh and degree, for free(). */
char *problem_method(const problem *posed);

#endif
