/* elstar-elasticity: solves for the small displacements of an isotropic elastic body. */
#include "common/files.h"
#include "common/nodes.h"
#include "common/program.h"
#include "elasticity/body.h"

#include <math.h>
#include <stdlib.h>

const char program_name[] = "elstar-elasticity";

typedef struct solution {
    elstar_vector *u, *von_mises;
    const char *graph;
    solver_result solver;
    double strain_energy, max_displacement, max_von_mises;
    uint64_t checksum;
} solution;

/* The solver's unit of displacement. With it and the stiffness's, a float has room for the numbers,
 * whatever units the user has. */
static double choose_unit(const body *solid, elstar_vector *load)
{
    double force = 0, given = 0;
    check(elstar_vector_norm(load, ELSTAR_NORM_MAX, &force));
    check(elstar_vector_norm(solid->given, ELSTAR_NORM_MAX, &given));
    const double stiffness = body_stiffness_unit(solid);
    const double size = force > 0 || given > 0 ? fmax(force / stiffness, given) : 1;
    if (!isnormal(solid->measure) || !isnormal(size) || !isnormal(size * stiffness))
        fail("the body or its displacement is beyond the range of double precision; give the "
             "problem in other units");
    return power_of_two_near(size);
}

/* It leaves the supports' translation out of `u`. */
static solution solve(const body *solid)
{
    const problem *posed = solid->posed;
    progress("integrating the load");
    elstar_vector *load = body_load(solid);
    const double unit = choose_unit(solid, load);
    nodes_scale(load, 1 / (unit * body_stiffness_unit(solid)));
    elstar_vector *b = nodes_copy_to(solid->space, load);
    elstar_vector_destroy(load);

    progress("preparing the operator");
    elstar_operator *op = body_stiffness(solid);
    solution found = {.u = nodes_copy_to(solid->precise, solid->given),
                      .graph = run_prepare(&posed->run, op)};
    nodes_scale(found.u, 1 / unit);
    elstar_vector *x = nodes_copy_to(solid->space, found.u);
    solver_lift(op, x, b);
    check(elstar_vector_fill(x, 0));
    found.solver = solver_run(&posed->solver, &posed->run, solid->runtime, op, solid->space, b, x);
    check(elstar_vector_axpby(unit, x, unit, found.u));
    elstar_vector_destroy(x);
    elstar_operator_destroy(op);
    elstar_vector_destroy(b);
    return found;
}

static void evaluate_stress(const body *solid, solution *found)
{
    progress("computing the stress");
    found->strain_energy = body_strain_energy(solid, found->u);
    found->von_mises = body_von_mises(solid, found->u);
    check(elstar_vector_norm(found->von_mises, ELSTAR_NORM_MAX, &found->max_von_mises));
    if (!isfinite(found->strain_energy) || !isfinite(found->max_von_mises))
        fail("the stress or its energy is beyond the range of double precision; give the problem "
             "in other units");
}

static void complete_displacement(const body *solid, solution *found)
{
    const int64_t length = solid->space_info.length;
    const int d = solid->mesh_info.dimension;
    double *u = nodes_read(found->u);
    for (double *own = u; own < u + length; own += d) {
        for (int axis = 0; axis < d; axis++)
            own[axis] += solid->translation[axis];
        const double distance = hypot(hypot(own[0], own[1]), d == 3 ? own[2] : 0);
        found->max_displacement = fmax(found->max_displacement, distance);
    }
    check(elstar_vector_write(found->u, length, u));
    found->max_displacement = ranks_max(found->max_displacement);
    found->checksum = run_checksum(length, u);
    free(u);
}

static void write_output(const body *solid, const solution *found)
{
    progress("writing the solution");
    const elstar_output_field *const fields[] = {
        ELSTAR_OPTIONS(elstar_output_field, .name = "displacement", .space = solid->precise,
                       .vector = found->u),
        ELSTAR_OPTIONS(elstar_output_field, .name = "von_mises", .space = solid->stresses,
                       .vector = found->von_mises)};
    check(elstar_mesh_write_vtu(solid->mesh, solid->posed->output_path, 2, fields));
}

static void print_report(const body *solid, const solution *found, double began)
{
    const problem *posed = solid->posed;
    report out = report_begin(posed->run.json);
    solver_report_space(&out, posed->mesh.path, &solid->mesh_info, &solid->space_info,
                        solid->made.rule);
    report_real(&out, "measure", solid->measure, 14);
    solver_report_iterations(&out, &found->solver);
    report_real(&out, "strain_energy", found->strain_energy, 10);
    report_real(&out, "max_displacement", found->max_displacement, 10);
    report_real(&out, "max_von_mises", found->max_von_mises, 6);
    run_report_solution(&out, found->checksum, solid->space_info.partition, found->graph);
    report_text(&out, "geometry", geometry_names[solid->made.recomputed]);
    run_report(&posed->run, solid->runtime, &out);
    solver_report_costs(&out, &found->solver, began);
    report_end(&out);
}

int main(int argc, char **argv)
{
    ranks_join();
    problem posed = problem_from_flags(argc, argv);
    const double began = seconds_now();
    const named_file files[] = {{"--mesh", posed.mesh.path, FILE_INPUT, NULL},
                                {"--output", posed.output_path, FILE_OUTPUT, NULL}};
    files_check(&posed.run, COUNT(files), files);
    mesh_flags_check(&posed.mesh);
    run_start_early(&posed.run);
    elstar_mesh *mesh = mesh_flags_load(&posed.mesh);
    elstar_runtime *runtime = run_start(&posed.run);
    body solid = body_create(&posed, runtime, mesh);

    solution found = solve(&solid);
    evaluate_stress(&solid, &found);
    complete_displacement(&solid, &found);
    run_write_record(&posed.run, runtime);
    if (posed.output_path)
        write_output(&solid, &found);
    print_report(&solid, &found, began);

    elstar_vector_destroy(found.von_mises);
    elstar_vector_destroy(found.u);
    body_destroy(&solid);
    elstar_runtime_destroy(runtime);
    elstar_mesh_destroy(mesh);
    problem_destroy(&posed);
    return finish_output();
}
