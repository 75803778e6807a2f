/* elstar-poisson: solves −∇·(κ∇u) + cu = f on a mesh. */
#include "common/files.h"
#include "common/nodes.h"
#include "common/program.h"
#include "poisson/solution.h"

#include <stdlib.h>

const char program_name[] = "elstar-poisson";

static void write_output(const model *discrete, elstar_vector *u)
{
    progress("writing the solution");
    const elstar_output_field *field =
        ELSTAR_OPTIONS(elstar_output_field, .name = "u", .space = discrete->precise, .vector = u);
    check(elstar_mesh_write_vtu(discrete->mesh, discrete->posed->output_path, 1, &field));
}

static uint64_t checksum_of(const model *discrete, elstar_vector *u)
{
    double *values = nodes_read(u);
    const uint64_t checksum = run_checksum(discrete->space_info.length, values);
    free(values);
    return checksum;
}

static void print_report(const model *discrete, const solution *found, double began)
{
    const norms *integrals = &found->integrals;
    const problem *posed = discrete->posed;
    const uint64_t checksum = checksum_of(discrete, found->u);
    report out = report_begin(posed->run.json);
    solver_report_space(&out, posed->mesh.path, &discrete->mesh_info, &discrete->space_info,
                        discrete->rule);
    report_real(&out, "measure", integrals->measure, 14);
    solver_report_iterations(&out, &found->solver);
    report_real(&out, "energy", integrals->energy, 12);
    if (posed->exact)
        report_real(&out, "l2_error", integrals->error, 4);
    floating_report(&found->parts, &out);
    run_report_solution(&out, checksum, discrete->space_info.partition, found->graph);
    report_text(&out, "geometry", geometry_names[discrete->recomputed]);
    run_report(&posed->run, discrete->runtime, &out);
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
    model discrete;
    model_create(&posed, runtime, mesh, &discrete);

    solution found = solution_find(&discrete);
    run_write_record(&posed.run, runtime);
    if (posed.output_path)
        write_output(&discrete, found.u);
    print_report(&discrete, &found, began);

    solution_destroy(&found);
    model_destroy(&discrete);
    elstar_runtime_destroy(runtime);
    elstar_mesh_destroy(mesh);
    problem_destroy(&posed);
    return finish_output();
}
