/* The flags of the linear solver, and a solve with progress and figures. */
#include "common/solver.h"

#include "common/program.h"

#include <inttypes.h>
#include <math.h>

enum { DEFAULT_MAX_ITERATIONS = 100000, HIGHEST_SMOOTHER_DEGREE = 32 };

static const double default_tolerance[] = {[ELSTAR_DOUBLE] = 1e-10, [ELSTAR_SINGLE] = 1e-5};
static const double seconds_between_updates = 0.1;

const char *const geometry_names[] = {"stored", "recomputed", NULL};
const char *const preconditioner_names[] = {"jacobi", "multigrid", "direct", NULL};
static const char *const smoother_names[] = {"jacobi", "schwarz", NULL};

const char solver_flags_help[] =
    "\nSolver:\n"
    "  --degree P                     1 to 16, or to 10 on all but tensor cells (4, or\n"
    "                                 the mesh's order if that is higher)\n"
    "  --points Q                     Gauss points per direction (P + 2, or what the mesh needs)\n"
    "  --tolerance T                  the relative residual, or less where a part of the\n"
    "                                 domain needs it (1e-10; 1e-5 in single precision)\n"
    "  --max-iterations N             of a linear solve (100000)\n"
    "  --preconditioner NAME          jacobi, multigrid or direct (whichever should be\n"
    "                                 fastest, and a stronger one if that is slow)\n"
    "  --smoother jacobi|schwarz      of multigrid (schwarz on distorted cells)\n"
    "  --smoother-degree K            of its Chebyshev polynomials (from the cells' shapes)\n"
    "  --cycle-precision same|single  of its V-cycle (single where that is safe and faster)\n"
    "  --geometry stored|recomputed   the geometric factors (whichever should be faster)\n";

bool solver_flags_take(solver_flags *chosen, flags *line)
{
    static const char *const cycle_precisions[] = {"same", "single", NULL};
    if (flag_is(line, "--degree"))
        chosen->degree = flag_integer(line, 1, ELSTAR_MAX_NODES - 1);
    else if (flag_is(line, "--points"))
        chosen->points = flag_integer(line, 2, ELSTAR_MAX_POINTS);
    else if (flag_is(line, "--tolerance"))
        chosen->tolerance = flag_positive(line);
    else if (flag_is(line, "--max-iterations"))
        chosen->max_iterations = flag_integer(line, 1, INT32_MAX);
    else if (flag_is(line, "--preconditioner"))
        chosen->preconditioner =
            (elstar_method)(ELSTAR_METHOD_JACOBI + flag_choice(line, preconditioner_names));
    else if (flag_is(line, "--smoother"))
        chosen->smoother =
            (elstar_smoother)(ELSTAR_SMOOTHER_JACOBI + flag_choice(line, smoother_names));
    else if (flag_is(line, "--smoother-degree"))
        chosen->smoother_degree = flag_integer(line, 1, HIGHEST_SMOOTHER_DEGREE);
    else if (flag_is(line, "--cycle-precision"))
        chosen->cycle_precision =
            (elstar_cycle_precision)(ELSTAR_CYCLE_SAME + flag_choice(line, cycle_precisions));
    else if (flag_is(line, "--geometry"))
        chosen->geometry = (elstar_storage)(ELSTAR_STORED + flag_choice(line, geometry_names));
    else
        return false;
    return true;
}

double power_of_two_near(double value)
{
    return ldexp(1, ilogb(value));
}

void solver_require_range(const run_flags *run, const char *what, double least, double largest)
{
    /* Around 1, entries that differ by this factor leave a float room for residuals and products.
     */
    const double widest_in_single = 1e40;
    if (run->precision == ELSTAR_SINGLE && largest > widest_in_single * least)
        fail("%s range from %.1e to %.1e, which is too wide for single precision; use double", what,
             least, largest);
}

static void show_iteration(void *data, int64_t iteration, double residual)
{
    (void)data;
    static double last_shown;
    const double now = seconds_now();
    if (now - last_shown < seconds_between_updates)
        return;
    last_shown = now;
    progress("iteration %" PRId64 ", residual %.2e", iteration, residual);
}

void solver_describe(const elstar_solver *solver, solver_result *figures)
{
    elstar_solver_info info = {.size = sizeof info};
    elstar_chebyshev_info coarse = {.size = sizeof coarse};
    check(elstar_solver_describe(solver, &info));
    figures->method = info.method;
    figures->switches = info.switches;
    if (!info.multigrid)
        return;
    elstar_multigrid_info *cycle = &figures->multigrid;
    cycle->size = sizeof *cycle;
    check(elstar_multigrid_describe(info.multigrid, cycle));
    check(elstar_multigrid_describe_level(
        info.multigrid, cycle->level_count - cycle->algebraic_count - 1, &coarse));
    figures->coarse_degree = coarse.degree;
}

elstar_solve_options solver_options(const solver_flags *chosen, elstar_hierarchy_options *multigrid)
{
    *multigrid = (elstar_hierarchy_options){.size = sizeof *multigrid,
                                            .smoother = chosen->smoother,
                                            .smoother_degree = chosen->smoother_degree,
                                            .precision = chosen->cycle_precision,
                                            .portable_contexts = true};
    return (elstar_solve_options){.size = sizeof(elstar_solve_options),
                                  .tolerance = chosen->tolerance,
                                  .method = chosen->preconditioner,
                                  .multigrid = multigrid,
                                  .max_iterations = chosen->max_iterations ? chosen->max_iterations
                                                                           : DEFAULT_MAX_ITERATIONS,
                                  .monitor = show_iteration};
}

elstar_solver *solver_create(const solver_flags *chosen, const run_flags *run, elstar_operator *op,
                             elstar_space *space)
{
    progress("making the preconditioner");
    elstar_hierarchy_options multigrid;
    const elstar_solve_options given = solver_options(chosen, &multigrid);
    const elstar_solver_options options = {
        .size = sizeof options,
        .method = given.method,
        .multigrid = given.multigrid,
        .monitor = given.monitor,
        .tolerance = given.tolerance > 0 ? given.tolerance : default_tolerance[run->precision],
        .max_iterations = given.max_iterations};
    elstar_solver *solver = NULL;
    check(elstar_solver_create(op, space, &options, &solver));
    return solver;
}

solver_result solver_run(const solver_flags *chosen, const run_flags *run, elstar_runtime *runtime,
                         elstar_solver *solver, elstar_vector *b, elstar_vector *x)
{
    solver_result figures = {0};
    elstar_hierarchy_options multigrid;
    const int64_t most_iterations = solver_options(chosen, &multigrid).max_iterations;
    check(elstar_runtime_wait(runtime));
    run_record(run, runtime);

    const int64_t moved_before = run_statistics(runtime).bytes_moved;
    figures.began = seconds_now();
    elstar_cg_result result = {.size = sizeof result};
    const elstar_status status = elstar_solver_solve(solver, b, x, &result);
    if (status == ELSTAR_ERROR_CONVERGENCE && result.iterations == most_iterations)
        fail("no convergence: %s (see --max-iterations, --preconditioner and --tolerance)",
             elstar_error_message());
    check(status);
    check(elstar_runtime_wait(runtime));
    figures.seconds = seconds_since(figures.began);
    figures.iterations = result.iterations;
    figures.residual = result.residual;
    figures.bytes_moved = run_statistics(runtime).bytes_moved - moved_before;
    solver_describe(solver, &figures);
    elstar_solver_destroy(solver);
    return figures;
}

void solver_report_iterations(report *out, const solver_result *result)
{
    const elstar_multigrid_info *cycle = &result->multigrid;
    report_text(out, "preconditioner",
                result->method ? preconditioner_names[result->method - ELSTAR_METHOD_JACOBI]
                               : NULL);
    if (result->method == ELSTAR_METHOD_MULTIGRID) {
        report_integer(out, "levels", cycle->level_count - cycle->algebraic_count);
        report_integer(out, "algebraic_levels", cycle->algebraic_count);
        report_text(out, "coarsening", cycle->refined ? "refined" : "degree");
        report_text(out, "coarse_solver", cycle->direct ? "direct" : "algebraic");
        report_integer(out, "coarse_degree", result->coarse_degree);
        report_text(out, "smoother", smoother_names[cycle->smoother - ELSTAR_SMOOTHER_JACOBI]);
        report_integer(out, "smoother_degree", cycle->smoother_degree);
        report_text(out, "cycle_precision",
                    cycle->precision == ELSTAR_SINGLE ? "single" : "double");
    }
    report_integer(out, "switches", result->switches);
    report_integer(out, "iterations", result->iterations);
    report_real(out, "residual", result->residual, 3);
}
