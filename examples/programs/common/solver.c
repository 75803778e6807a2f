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
    "  --max-iterations N             of conjugate gradients (100000)\n"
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
        chosen->geometry = (geometry_kind)(GEOMETRY_STORED + flag_choice(line, geometry_names));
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
    double *last_shown = data;
    const double now = seconds_now();
    if (now - *last_shown < seconds_between_updates)
        return;
    *last_shown = now;
    progress("iteration %" PRId64 ", residual %.2e", iteration, residual);
}

static void describe(const elstar_solver *solver, solver_result *figures)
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

void solver_lift(elstar_operator *op, elstar_vector *given, elstar_vector *b)
{
    check(elstar_operator_lift(op, given, b));
    check(elstar_vector_axpby(-1, given, 1, b));
}

solver_result solver_run(const solver_flags *chosen, const run_flags *run, elstar_runtime *runtime,
                         elstar_operator *op, elstar_space *space, elstar_vector *b,
                         elstar_vector *x)
{
    progress("making the preconditioner");
    solver_result figures = {0};
    double last_shown = 0;
    const elstar_solver_options options = {
        .size = sizeof options,
        .method = chosen->preconditioner,
        .multigrid =
            ELSTAR_OPTIONS(elstar_hierarchy_options, .smoother = chosen->smoother,
                           .smoother_degree = chosen->smoother_degree,
                           .precision = chosen->cycle_precision, .portable_contexts = true),
        .monitor = show_iteration,
        .data = &last_shown,
        .tolerance = chosen->tolerance > 0 ? chosen->tolerance : default_tolerance[run->precision],
        .max_iterations = chosen->max_iterations ? chosen->max_iterations : DEFAULT_MAX_ITERATIONS};
    elstar_solver *solver = NULL;
    check(elstar_solver_create(op, space, &options, &solver));
    check(elstar_runtime_wait(runtime));
    run_record(run, runtime);

    const int64_t moved_before = run_statistics(runtime).bytes_moved;
    figures.began = seconds_now();
    elstar_cg_result result = {.size = sizeof result};
    const elstar_status status = elstar_solver_solve(solver, b, x, &result);
    if (status == ELSTAR_ERROR_CONVERGENCE && result.iterations == options.max_iterations)
        fail("no convergence: %s (see --max-iterations, --preconditioner and --tolerance)",
             elstar_error_message());
    check(status);
    check(elstar_runtime_wait(runtime));
    figures.seconds = seconds_since(figures.began);
    figures.iterations = result.iterations;
    figures.residual = result.residual;
    figures.bytes_moved = run_statistics(runtime).bytes_moved - moved_before;
    describe(solver, &figures);
    elstar_solver_destroy(solver);
    return figures;
}

void solver_report_space(report *out, const char *mesh_path, const elstar_mesh_info *mesh,
                         const elstar_space_info *space, quadrature rule)
{
    if (mesh_path)
        report_text(out, "mesh", mesh_path);
    report_integer(out, "dimension", mesh->dimension);
    report_integer(out, "cells", mesh->total_cell_count);
    report_integer(out, "degree", space->degree);
    if (mesh->shape_counts[ELSTAR_SIMPLEX] < mesh->total_cell_count)
        report_integer(out, "points", rule.points);
    if (mesh->shape_counts[ELSTAR_TENSOR] < mesh->total_cell_count)
        report_integer(out, "exactness", rule.exactness);
    report_integer(out, "dofs", space->total_length);
}

void solver_report_iterations(report *out, const solver_result *result)
{
    const elstar_multigrid_info *cycle = &result->multigrid;
    report_text(out, "preconditioner", preconditioner_names[result->method - ELSTAR_METHOD_JACOBI]);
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

void solver_report_costs(report *out, const solver_result *result, double began)
{
    report_integer(out, "bytes_moved", result->bytes_moved);
    report_real(out, "setup_seconds", result->began - began, 3);
    report_real(out, "solve_seconds", result->seconds, 3);
}
