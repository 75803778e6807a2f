/* The flags of the linear solver, and a solve with progress and figures. */
#include "common/solver.h"

#include "common/nodes.h"
#include "common/program.h"

#include <inttypes.h>
#include <math.h>

enum { DEFAULT_MAX_ITERATIONS = 100000, HIGHEST_SMOOTHER_DEGREE = 32 };

static const double default_tolerance[] = {[ELSTAR_DOUBLE] = 1e-10, [ELSTAR_SINGLE] = 1e-5};
static const double seconds_between_updates = 0.1;

const char *const geometry_names[] = {"stored", "recomputed", NULL};
static const char *const preconditioner_names[] = {"jacobi", "multigrid", NULL};

const char solver_flags_help[] =
    "\nSolver:\n"
    "  --degree P                     1 to 16, or to 10 on simplices and prisms (4, or\n"
    "                                 the mesh's order if that is higher)\n"
    "  --points Q                     Gauss points per direction (P + 2, or what the mesh needs)\n"
    "  --tolerance T                  the relative residual, or less where a part of the\n"
    "                                 domain needs it (1e-10; 1e-5 in single precision)\n"
    "  --max-iterations N             of conjugate gradients (100000)\n"
    "  --preconditioner NAME          jacobi or multigrid (whichever should be faster)\n"
    "  --smoother-degree K            of multigrid's Chebyshev smoothers (2)\n"
    "  --cycle-precision same|single  of multigrid's V-cycle (same as --precision)\n"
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
            (preconditioner_kind)(PRECONDITIONER_JACOBI + flag_choice(line, preconditioner_names));
    else if (flag_is(line, "--smoother-degree"))
        chosen->smoother_degree = flag_integer(line, 1, HIGHEST_SMOOTHER_DEGREE);
    else if (flag_is(line, "--cycle-precision"))
        chosen->single_cycle = flag_choice(line, cycle_precisions) == 1;
    else if (flag_is(line, "--geometry"))
        chosen->geometry = (geometry_kind)(GEOMETRY_STORED + flag_choice(line, geometry_names));
    else
        return false;
    return true;
}

/* With n unknowns in d dimensions, Jacobi's work grows like n^(1 + 1/d), and multigrid's like n
 * from a dearer set-up. The thresholds are from the times in docs/multigrid.md. */
bool solver_uses_multigrid(preconditioner_kind asked, elstar_runtime *runtime,
                           const elstar_mesh_info *mesh, int degree, int components)
{
    if (asked != PRECONDITIONER_AUTOMATIC)
        return asked == PRECONDITIONER_MULTIGRID;
    const double unknowns = nodes_cubes(mesh) * pow(degree, mesh->dimension) * components;
    const double threshold = run_is_on_gpu(runtime) ? 4e9 : 4e6;
    return degree > 1 && pow(unknowns, 1 + 1.0 / mesh->dimension) >= threshold;
}

bool solver_has_floats(const solver_flags *chosen, const run_flags *run)
{
    return run->precision == ELSTAR_SINGLE || chosen->single_cycle;
}

double power_of_two_near(double value)
{
    return ldexp(1, ilogb(value));
}

void solver_require_range(const solver_flags *chosen, const run_flags *run, const char *what,
                          double least, double largest)
{
    /* Around 1, entries that differ by this factor leave a float room for residuals and products.
     */
    const double widest_in_single = 1e40;
    if (solver_has_floats(chosen, run) && largest > widest_in_single * least)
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

static elstar_map *create_jacobi(elstar_operator *op, const elstar_vector *like)
{
    elstar_layout *layout = NULL;
    elstar_vector *diagonal = NULL;
    check(elstar_vector_layout(like, &layout));
    check(elstar_vector_create(layout, &diagonal));
    check(elstar_operator_diagonal(op, diagonal));
    check(elstar_vector_invert(diagonal));
    elstar_map *jacobi = NULL;
    check(elstar_map_from_diagonal(diagonal, &jacobi));
    elstar_vector_destroy(diagonal);
    return jacobi;
}

/* NULL for Jacobi. */
static elstar_map *choose_multigrid(const solver_flags *chosen, const run_flags *run,
                                    const discretization *problem, solver_result *figures)
{
    elstar_mesh_info mesh = {.size = sizeof mesh};
    const elstar_space_info space = nodes_describe(problem->space);
    check(elstar_mesh_describe(problem->mesh, &mesh));
    if (!solver_uses_multigrid(chosen->preconditioner, problem->runtime, &mesh, space.degree,
                               space.components))
        return NULL;
    elstar_multigrid *multigrid =
        hierarchy_create(problem, chosen->single_cycle ? ELSTAR_SINGLE : run->precision,
                         chosen->smoother_degree, &figures->levels);
    elstar_chebyshev_info coarse = {.size = sizeof coarse};
    check(elstar_multigrid_describe_level(multigrid, figures->levels - 1, &coarse));
    figures->coarse_degree = coarse.degree;
    elstar_map *cycle = NULL;
    check(elstar_map_from_multigrid(multigrid, &cycle));
    elstar_multigrid_destroy(multigrid);
    return cycle;
}

void solver_lift(elstar_operator *op, elstar_vector *given, elstar_vector *b)
{
    check(elstar_operator_lift(op, given, b));
    check(elstar_vector_axpby(-1, given, 1, b));
}

solver_result solver_run(const solver_flags *chosen, const run_flags *run,
                         const discretization *problem, elstar_vector *b, elstar_vector *x)
{
    progress("making the preconditioner");
    elstar_runtime *runtime = problem->runtime;
    solver_result figures = {0};
    double last_shown = 0;
    elstar_map *cycle = choose_multigrid(chosen, run, problem, &figures);
    const elstar_cg_options options = {
        .size = sizeof options,
        .op = problem->op,
        .preconditioner = cycle ? cycle : create_jacobi(problem->op, b),
        .monitor = show_iteration,
        .data = &last_shown,
        .tolerance = chosen->tolerance > 0 ? chosen->tolerance : default_tolerance[run->precision],
        .max_iterations = chosen->max_iterations ? chosen->max_iterations : DEFAULT_MAX_ITERATIONS};
    check(elstar_runtime_wait(runtime));
    run_record(run, runtime);

    const int64_t moved_before = run_statistics(runtime).bytes_moved;
    figures.began = seconds_now();
    elstar_cg_result result = {.size = sizeof result};
    const elstar_status status = elstar_cg_solve(&options, b, x, &result);
    if (status == ELSTAR_ERROR_CONVERGENCE && result.iterations == options.max_iterations)
        fail("no convergence: %s (see --max-iterations, --preconditioner and --tolerance)",
             elstar_error_message());
    check(status);
    check(elstar_runtime_wait(runtime));
    figures.seconds = seconds_since(figures.began);
    figures.iterations = result.iterations;
    figures.residual = result.residual;
    figures.bytes_moved = run_statistics(runtime).bytes_moved - moved_before;
    elstar_map_destroy(options.preconditioner);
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
    report_text(out, "preconditioner", preconditioner_names[result->levels > 0]);
    if (result->levels > 0) {
        report_integer(out, "levels", result->levels);
        report_integer(out, "coarse_degree", result->coarse_degree);
    }
    report_integer(out, "iterations", result->iterations);
    report_real(out, "residual", result->residual, 3);
}

void solver_report_costs(report *out, const solver_result *result, double began)
{
    report_integer(out, "bytes_moved", result->bytes_moved);
    report_real(out, "setup_seconds", result->began - began, 3);
    report_real(out, "solve_seconds", result->seconds, 3);
}
