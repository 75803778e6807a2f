/* The problem as the command line states it. */
#ifndef EULER_PROBLEM_H
#define EULER_PROBLEM_H

#include "common/expression.h"
#include "common/mesh_flags.h"
#include "common/run.h"
#include "euler/boundary.h"

enum { MAX_VARIABLES = 5 };

/** A place or a direction from the command line. */
typedef struct triple {
    int axes; /**< 0 unless given */
    double values[3];
} triple;

typedef struct problem {
    mesh_flags mesh; /**< a box has its extent and its periodic axes filled in */
    bool warp;
    run_flags run;

    double gamma;
    expression *viscosity; /**< in T; NULL for the Euler equations */
    double prandtl;
    triple gravity;
    state_name state;
    int initial_count;                  /**< the expressions that --initial gave, or 0 */
    expression *initial[MAX_VARIABLES]; /**< ρ, vx, vy, vz and p; zeros where none was given */

    int group_count;
    char **groups;
    boundary *group_sides;
    bool has_other_kind; /**< for the sides that are in no group */
    boundary other_sides;

    int degree;
    flux_name volume_flux, surface_flux;
    bool entropy_gradients;
    bool shock_capturing;
    double shock_limit; /**< 0 unless given */
    double floor;       /**< 0 without the limiter */

    double cfl, time_step; /**< 0 unless given */
    double final_time, interval;
    int64_t max_steps;

    const char *output_path, *history_path, *checkpoint_path, *restart_path;
    bool series; /**< `output_path` is a .pvd file */
    bool no_errors;
    int force_count, probe_count;
    const char **forces; /**< names among `groups` */
    triple *probes;
} problem;

extern const char *const flux_names[];

/** Ends the program if the command line is wrong. */
problem problem_from_flags(int argc, char *const *argv);
void problem_destroy(problem *posed);

/** Ends the program unless the flags suit a mesh of this dimension. */
void problem_require_dimension(const problem *posed, int dimension);

/** The boundary with this number: -1 for the sides in no group, or that of a group. */
const boundary *problem_boundary(const problem *posed, int number);
bool problem_has_kind(const problem *posed, boundary_kind kind);

/** The number of the last group of this name, or -1. */
int problem_find_group(const problem *posed, const char *name);

/** Whether some boundary has the state's formula beyond it. */
bool problem_has_state_boundary(const problem *posed);

/** Whether the state comes with a source. */
bool problem_is_manufactured(const problem *posed);

/** Whether a value of some boundary depends on any of the variables, such as USES_TIME. */
bool problem_boundary_uses(const problem *posed, unsigned variables);

/** Whether a boundary or the source has a formula that may depend on the place. */
bool problem_steps_need_places(const problem *posed);

/** What a restart must share with its checkpoint, beside mesh and degree, for free(). */
char *problem_method(const problem *posed);

#endif
