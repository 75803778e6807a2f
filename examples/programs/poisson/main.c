/* elstar-poisson: solves m ∂u/∂t + w·∇u − ∇·(κ∇u) + cu = f on a mesh. */
#include "common/nodes.h"
#include "common/program.h"
#include "poisson/fluxes.h"

#include <math.h>
#include <stdlib.h>

const char program_name[] = "elstar-poisson";

typedef struct results {
    double measure, energy, error;
    fluxes outward;
    modes eigenpairs;
    double *values, *gradients; /* at the probes */
} results;

static void integrate(const model *discrete, const solution *found, results *all)
{
    const conditions *exact = &discrete->posed->exact;
    elstar_form *form = discrete->physics.form;
    double sums[2];
    check(elstar_form_integrate(form, ELSTAR_OPTIONS(elstar_term, .function = "measure_and_energy"),
                                found->rest ? found->rest : found->u, 2, sums));
    all->measure = sums[0];
    all->energy = sums[1];
    if (!isfinite(all->energy))
        fail("the solution's energy is beyond the range of double precision; give the problem in "
             "other units");
    if (exact->is_default)
        return;
    /* The square of the error has a higher degree than the rule of simplices and prisms. */
    const quadrature rule = quadrature_of_points(discrete->on->rule.points);
    check(elstar_form_integrate(form,
                                ELSTAR_OPTIONS(elstar_term, .function = "squared_error",
                                               .points = rule.points, .exactness = rule.exactness),
                                found->u, 1, sums));
    all->error = sqrt(sums[0]);
    if (!isfinite(all->error))
        fail("%s is NaN or infinite somewhere in the mesh, or the square of the error overflows",
             expression_label(exact->items[0].values[0]));
}

static results evaluate(const model *discrete, const solution *found)
{
    study *on = discrete->on;
    const int probe_count = on->chosen->probe_count;
    progress("integrating the solution");
    results all = {.values = allocate(probe_count, sizeof(double)),
                   .gradients = allocate(probe_count, MOST_AXES * sizeof(double))};
    integrate(discrete, found, &all);
    all.outward = fluxes_find(discrete, found);
    if (on->probe) {
        check(elstar_probe_read(on->probe, on->precise, found->u, all.values, NULL));
        check(elstar_probe_read(on->probe, on->precise, found->rest ? found->rest : found->u, NULL,
                                all.gradients));
    }
    all.eigenpairs = study_find_modes(on, discrete->physics.form, NULL,
                                      discrete->posed->eigenvalue_count, "--eigenvalues");
    return all;
}

static void report_probes(const study *on, const solution *found, const results *all, report *out)
{
    const int count = on->chosen->probe_count, axes = on->mesh_info.axes;
    report_begin_array(out, "probes");
    for (int i = 0; i < count; i++) {
        study_begin_probe(on, out, i);
        report_real(out, "u", all->values[i], 8);
        report_reals(out, "gradient", axes, &all->gradients[(int64_t)i * axes], 6);
        if (found->time_count > 0) {
            report_begin_array(out, "history");
            for (int64_t k = 0; k < found->time_count; k++)
                report_real(out, NULL, found->history[k * count + i], 6);
            report_end(out);
        }
        report_end(out);
    }
    report_end(out);
}

static void print_report(const model *discrete, const solution *found, const results *all)
{
    const problem *posed = discrete->posed;
    const study *on = discrete->on;
    report out = study_begin_report(on, all->measure);
    if (posed->is_nonlinear)
        report_integer(&out, "newton_iterations", on->newton_iterations);
    if (posed->final_time > 0) {
        report_real(&out, "time", posed->final_time, 10);
        report_integer(&out, "steps", on->steps);
        report_integer(&out, "rejected_steps", on->rejected_steps);
    }
    report_real(&out, "energy", all->energy, 12);
    if (!posed->exact.is_default)
        report_real(&out, "l2_error", all->error, 4);
    if (posed->eigenvalue_count > 0)
        report_reals(&out, "eigenvalues", all->eigenpairs.count, all->eigenpairs.values, 10);
    fluxes_report(&all->outward, &out);
    if (found->time_count > 0)
        report_reals(&out, "times", found->time_count, found->times, 6);
    if (on->probe)
        report_probes(on, found, all, &out);
    floating_report(&found->parts, &out);
    study_end_report(on, &out, found->u);
}

int main(int argc, char **argv)
{
    ranks_join();
    problem posed = problem_from_flags(argc, argv);
    study on = study_begin(&posed.common);
    model discrete = model_create(&posed, &on);
    solution found =
        posed.is_simple ? solution_of_simple(&discrete) : solution_of_general(&discrete);
    results all = evaluate(&discrete, &found);
    run_write_record(&posed.common.run, on.runtime);
    if (posed.common.output_path && !posed.common.writes_series)
        study_write(&on, posed.common.output_path, 1,
                    &(elstar_output_field){.name = "u", .space = on.precise, .vector = found.u},
                    &all.eigenpairs);
    print_report(&discrete, &found, &all);

    free(all.values);
    free(all.gradients);
    study_modes_destroy(&all.eigenpairs);
    fluxes_destroy(&all.outward);
    free(found.times);
    free(found.history);
    formulation_destroy(&found.scaled);
    floating_destroy(&found.parts);
    elstar_vector_destroy(found.rest);
    elstar_vector_destroy(found.u);
    model_destroy(&discrete);
    problem_destroy(&posed);
    return study_end(&on);
}
