/* The flags of the linear solver, and a solve with progress and figures. */
#ifndef EXAMPLES_SOLVER_H
#define EXAMPLES_SOLVER_H

#include "common/hierarchy.h"
#include "common/run.h"

typedef enum geometry_kind {
    GEOMETRY_AUTOMATIC = 0,
    GEOMETRY_STORED,
    GEOMETRY_RECOMPUTED
} geometry_kind;

/** The names of GEOMETRY_STORED and GEOMETRY_RECOMPUTED, then NULL. */
extern const char *const geometry_names[];

typedef enum preconditioner_kind {
    PRECONDITIONER_AUTOMATIC = 0,
    PRECONDITIONER_JACOBI,
    PRECONDITIONER_MULTIGRID
} preconditioner_kind;

/** All zero before the first flag, which selects the defaults. */
typedef struct solver_flags {
    int degree, points;
    double tolerance;
    int max_iterations;
    geometry_kind geometry;
    preconditioner_kind preconditioner;
    int smoother_degree;
    bool single_cycle; /**< multigrid runs in single precision, whatever the problem's */
} solver_flags;

extern const char solver_flags_help[];

/** Takes the current flag, if it is one of these. */
bool solver_flags_take(solver_flags *chosen, flags *line);

/** Whether multigrid is asked for, or nothing is and it should be faster. */
bool solver_uses_multigrid(preconditioner_kind asked, elstar_runtime *runtime,
                           const elstar_mesh_info *mesh, int degree, int components);

typedef struct solver_result {
    int levels, coarse_degree; /**< of multigrid, or 0 for Jacobi */
    int64_t iterations, bytes_moved;
    double residual;
    double began, seconds; /**< of the iterations, which follow the preconditioner's set-up */
} solver_result;

/** Makes b the right-hand side for the solution less `given`, its boundary values, so that the
 * reported residual does not depend on the coefficients' units. */
void solver_lift(elstar_operator *op, elstar_vector *given, elstar_vector *b);

/** Solves the problem for b from the x given, and ends the program if it does not converge. The
 * recording for --trace and --dag begins with the iterations. */
solver_result solver_run(const solver_flags *chosen, const run_flags *run,
                         const discretization *problem, elstar_vector *b, elstar_vector *x);

/** Adds mesh, unless that is NULL, and dimension, cells, degree, points, exactness and dofs. */
void solver_report_space(report *out, const char *mesh_path, const elstar_mesh_info *mesh,
                         const elstar_space_info *space, quadrature rule);

/** Adds preconditioner, with multigrid's levels and coarse_degree, iterations and residual. */
void solver_report_iterations(report *out, const solver_result *result);

/** Adds bytes_moved, solve_seconds, and setup_seconds for a program that began then. */
void solver_report_costs(report *out, const solver_result *result, double began);

/** Whether the solver or its preconditioner works in single precision. */
bool solver_has_floats(const solver_flags *chosen, const run_flags *run);

/** For a unit of the solver's own, which then rounds nothing. */
double power_of_two_near(double value);

/** Ends the program if the operator's entries, which range so far, need a wider precision. */
void solver_require_range(const solver_flags *chosen, const run_flags *run, const char *what,
                          double least, double largest);

#endif
