/* What elstar-poisson and elstar-elasticity do alike: the mesh, the spaces, probes, solves and
 * the frame of the report. */
#ifndef EXAMPLES_STUDY_H
#define EXAMPLES_STUDY_H

#include "common/mesh_flags.h"
#include "common/quadrature.h"
#include "common/solver.h"

typedef struct probe_flag {
    int count;
    double point[3];
} probe_flag;

/** All zero before the first flag. */
typedef struct study_flags {
    mesh_flags mesh;
    run_flags run;
    solver_flags solver;
    const char *output_path;
    bool writes_series;
    int probe_count;
    probe_flag *probes;
} study_flags;

/** Takes the current flag, or ends the program if it is none of these. */
void study_flags_take(study_flags *chosen, flags *line);

/** For problems that are not solved in units of the solver's own: single precision then serves only
 * multigrid's cycle, with a message. */
void study_flags_widen(study_flags *chosen);

typedef struct study {
    const study_flags *chosen;
    double began;
    elstar_mesh *mesh;
    elstar_mesh_info mesh_info;
    elstar_probe *probe; /**< NULL without --probe */
    elstar_runtime *runtime;
    quadrature rule;
    elstar_space *space; /**< of the solver, in its precision */
    /** Of the data and the solution, in double precision. It is `space` if that has it. */
    elstar_space *precise;
    elstar_space_info space_info;
    /** Of all solves so far. */
    solver_result solver;
    int64_t newton_iterations, steps, rejected_steps;
    const char *graph;
    elstar_storage storage;
} study;

/** Checks the files, makes the mesh and starts the runtime. */
study study_begin(const study_flags *chosen);

/** Finds the probes, and makes spaces with room for so many stored factors at each point. */
void study_discretize(study *self, elstar_component_kind kind, int factors);

/** Frees the flags' probes too, and returns the status for main(). */
int study_end(study *self);

/** The options of a form with this quadrature. */
elstar_form_options study_form_options(const study *self, quadrature rule);

/** For free entries -F(0), and 0 for those that have the Dirichlet values `given`. */
elstar_vector *study_load(const study *self, elstar_form *form, elstar_vector *given);

/** Solves a linear, symmetric problem in the solver's own units. `scaled` is a form on `space`
 * whose Jacobian is the operator over `stiffness`, and `size` is about that of the solution. `u`
 * goes from the Dirichlet values to the solution. It destroys `load`. */
void study_solve_linear(study *self, elstar_form *scaled, double stiffness, double size,
                        elstar_vector *load, elstar_vector *u);

/** One of a form's own solves, which these two enclose, so that its figures count. */
typedef struct attempt {
    elstar_hierarchy_options multigrid;
    elstar_solve_options options;
    elstar_solve_result result;
    double began;
    int64_t bytes_moved;
} attempt;

/** `shift` is as for elstar_form_jacobian(), and is not 0 for time steps. */
void study_begin_solve(study *self, elstar_form *form, elstar_vector *u, double shift,
                       attempt *solve);
void study_end_solve(study *self, elstar_form *form, const attempt *solve);

/** The lowest eigenpairs of a form at `u`, for study_modes_destroy(). `flag` is for messages. */
typedef struct modes {
    int count;
    double *values;
    elstar_vector **shapes; /**< NULL without --output */
} modes;

modes study_find_modes(study *self, elstar_form *form, elstar_vector *u, int count,
                       const char *flag);
void study_modes_destroy(modes *found);

/** Writes fields, and the shapes as mode_1 and so on. */
void study_write(const study *self, const char *path, int count, const elstar_output_field *fields,
                 const modes *found);

/** The report's keys before and after the program's own. */
report study_begin_report(const study *self, double measure);
void study_end_report(const study *self, report *out, elstar_vector *u);

/** Begins a probe's object, with its `point`. */
void study_begin_probe(const study *self, report *out, int probe);

#endif
