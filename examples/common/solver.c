/* The flags of the linear solver, and a solve with progress and figures. */
#include "common/solver.h"

#include "common/program.h"

#include <inttypes.h>

enum { DEFAULT_MAX_ITERATIONS = 100000 };

static const double default_tolerance[] = {[ELSTAR_DOUBLE] = 1e-10, [ELSTAR_SINGLE] = 1e-5};
static const double seconds_between_updates = 0.1;

const char *const geometry_names[] = {"stored", "recomputed", NULL};

const char solver_flags_help[] =
    "\nSolver:\n"
    "  --degree P                     1 to 16 (4, or the mesh's order if that is higher)\n"
    "  --points Q                     Gauss points per direction (P + 2, or what the mesh needs)\n"
    "  --tolerance T                  the relative residual (1e-10; 1e-5 in single precision)\n"
    "  --max-iterations N             of conjugate gradients (100000)\n"
    "  --preconditioner jacobi\n"
    "  --geometry stored|recomputed   the geometric factors (whichever should be faster)\n";

bool solver_flags_take(solver_flags *chosen, flags *line)
{
    static const char *const preconditioners[] = {"jacobi", NULL};
    if (flag_is(line, "--degree"))
        chosen->degree = flag_integer(line, 1, ELSTAR_MAX_NODES - 1);
    else if (flag_is(line, "--points"))
        chosen->points = flag_integer(line, 2, ELSTAR_MAX_POINTS);
    else if (flag_is(line, "--tolerance"))
        chosen->tolerance = flag_positive(line);
    else if (flag_is(line, "--max-iterations"))
        chosen->max_iterations = flag_integer(line, 1, INT32_MAX);
    else if (flag_is(line, "--preconditioner"))
        flag_choice(line, preconditioners);
    else if (flag_is(line, "--geometry"))
        chosen->geometry = (geometry_kind)(GEOMETRY_STORED + flag_choice(line, geometry_names));
    else
        return false;
    return true;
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

static elstar_vector *inverse_diagonal(elstar_operator *op, const elstar_vector *like)
{
    elstar_layout *layout = NULL;
    elstar_vector *diagonal = NULL;
    check(elstar_vector_layout(like, &layout));
    check(elstar_vector_create(layout, &diagonal));
    check(elstar_operator_diagonal(op, diagonal));
    check(elstar_vector_invert(diagonal));
    return diagonal;
}

void solver_lift(elstar_operator *op, elstar_vector *given, elstar_vector *b)
{
    check(elstar_operator_lift(op, given, b));
    check(elstar_vector_axpby(-1, given, 1, b));
}

solver_result solver_run(const solver_flags *chosen, const run_flags *run, elstar_runtime *runtime,
                         elstar_operator *op, elstar_vector *b, elstar_vector *x)
{
    progress("making the preconditioner");
    double last_shown = 0;
    const elstar_cg_options options = {
        .size = sizeof options,
        .op = op,
        .inverse_diagonal = inverse_diagonal(op, b),
        .monitor = show_iteration,
        .data = &last_shown,
        .tolerance = chosen->tolerance > 0 ? chosen->tolerance : default_tolerance[run->precision],
        .max_iterations = chosen->max_iterations ? chosen->max_iterations : DEFAULT_MAX_ITERATIONS};
    check(elstar_runtime_wait(runtime));
    run_record(run, runtime);

    const int64_t moved_before = run_statistics(runtime).bytes_moved;
    const double began = seconds_now();
    elstar_cg_result result = {.size = sizeof result};
    const elstar_status status = elstar_cg_solve(&options, b, x, &result);
    if (status == ELSTAR_ERROR_CONVERGENCE)
        fail("no convergence: after %" PRId64 " iterations the relative residual is %.3g, above "
             "%.3g; raise --max-iterations or --tolerance",
             result.iterations, result.residual, options.tolerance);
    check(status);
    check(elstar_runtime_wait(runtime));
    const solver_result figures = {.seconds = seconds_now() - began,
                                   .began = began,
                                   .iterations = result.iterations,
                                   .residual = result.residual,
                                   .bytes_moved =
                                       run_statistics(runtime).bytes_moved - moved_before};
    elstar_vector_destroy(options.inverse_diagonal);
    return figures;
}

void solver_report_space(report *out, const char *mesh_path, const elstar_mesh_info *mesh,
                         const elstar_space_info *space, int points)
{
    if (mesh_path)
        report_text(out, "mesh", mesh_path);
    report_integer(out, "dimension", mesh->dimension);
    report_integer(out, "cells", mesh->cell_count);
    report_integer(out, "degree", space->degree);
    report_integer(out, "points", points);
    report_integer(out, "dofs", space->length);
}

void solver_report_costs(report *out, const solver_result *result, double began)
{
    report_integer(out, "bytes_moved", result->bytes_moved);
    report_real(out, "setup_seconds", result->began - began, 3);
    report_real(out, "solve_seconds", result->seconds, 3);
}
