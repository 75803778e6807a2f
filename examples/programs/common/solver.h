/* The flags of the linear solver, and a solve with progress and figures. */
#ifndef EXAMPLES_SOLVER_H
#define EXAMPLES_SOLVER_H

#include "common/run.h"

/** The names of ELSTAR_STORED and ELSTAR_RECOMPUTED, then NULL. */
extern const char *const geometry_names[];

/** The names of ELSTAR_METHOD_JACOBI and the methods after it, then NULL. */
extern const char *const preconditioner_names[];

/** All zero before the first flag, which selects the defaults. */
typedef struct solver_flags {
    int degree, points;
    double tolerance;
    int max_iterations;
    elstar_storage geometry;
    elstar_method preconditioner;
    elstar_smoother smoother;
    int smoother_degree;
    elstar_cycle_precision cycle_precision;
} solver_flags;

extern const char solver_flags_help[];

/** Takes the current flag, if it is one of these. */
bool solver_flags_take(solver_flags *chosen, flags *line);

typedef struct solver_result {
    /** Of the preconditioner with which it ended. */
    elstar_method method;
    elstar_multigrid_info multigrid;
    int coarse_degree, switches;
    int64_t iterations, bytes_moved;
    double residual;
    double began, seconds; /**< of the iterations, which follow the preconditioner's set-up */
} solver_result;

elstar_solver *solver_create(const solver_flags *chosen, const run_flags *run, elstar_operator *op,
                             elstar_space *space);

/** Solves for b from the x given, and destroys the solver. It ends the program if that does not
 * converge. The recording for --trace and --dag begins with the iterations. */
solver_result solver_run(const solver_flags *chosen, const run_flags *run, elstar_runtime *runtime,
                         elstar_solver *solver, elstar_vector *b, elstar_vector *x);

/** The options for a form's solves, which point to `*multigrid`. */
elstar_solve_options solver_options(const solver_flags *chosen,
                                    elstar_hierarchy_options *multigrid);

/** Fills in what the preconditioner has chosen. */
void solver_describe(const elstar_solver *solver, solver_result *figures);

/** Adds preconditioner, with what multigrid has chosen, switches, iterations and residual. */
void solver_report_iterations(report *out, const solver_result *result);

/** A unit for the solver. As a power of two, it changes no digit of what is divided by it. */
double power_of_two_near(double value);

/** Ends the program if the operator's entries, which range so far, need a wider precision. */
void solver_require_range(const run_flags *run, const char *what, double least, double largest);

#endif
