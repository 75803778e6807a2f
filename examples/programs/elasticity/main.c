/* elstar-elasticity: solves for the displacements and vibrations of an isotropic elastic body. */
#include "common/balance.h"
#include "common/nodes.h"
#include "common/program.h"
#include "elasticity/solution.h"
#include "elasticity/vibrations.h"

#include <math.h>
#include <stdlib.h>

const char program_name[] = "elstar-elasticity";

/* Where the function reading() puts its results. */
enum { STRESS_COMPONENTS = 6, AT_VON_MISES = 6, AT_DISPLACEMENT = 7 };

typedef struct results {
    double measure, strain_energy, max_displacement, max_von_mises;
    elstar_output_field von_mises, stress; /* the latter only for --output */
    int support_count;
    const char **supports;
    double *reactions, *readings;
    modes vibrations;
} results;

static elstar_output_field interpolate(const body *solid, elstar_vector *u, const char *name,
                                       const char *function, int components)
{
    elstar_output_field field = {.name = name,
                                 .space = body_create_stress_space(solid, components)};
    field.vector = nodes_create_vector(field.space);
    check(elstar_form_interpolate(solid->physics.form,
                                  ELSTAR_OPTIONS(elstar_term, .function = function), u, field.space,
                                  field.vector));
    elstar_vector *weights = nodes_create_vector(field.space);
    check(elstar_form_interpolate(solid->physics.form,
                                  ELSTAR_OPTIONS(elstar_term, .function = "weight"), u, field.space,
                                  weights));
    check(elstar_vector_invert(weights));
    check(elstar_vector_multiply(weights, field.vector, field.vector));
    elstar_vector_destroy(weights);
    return field;
}

/* A basis function of a simplex is zero at the other nodes only to rounding. */
static void clear_negative_rounding(const elstar_output_field *field)
{
    const int64_t length = nodes_describe(field->space).length;
    double *values = nodes_read(field->vector);
    for (int64_t i = 0; i < length; i++)
        values[i] = fmax(values[i], 0);
    check(elstar_vector_write(field->vector, length, values));
    free(values);
}

static void evaluate_stress(const body *solid, elstar_vector *u, results *all)
{
    double sums[2];
    check(elstar_form_integrate(solid->physics.form,
                                ELSTAR_OPTIONS(elstar_term, .function = "measure_and_energy"), u, 2,
                                sums));
    all->measure = sums[0];
    all->strain_energy = sums[1];
    all->von_mises = interpolate(solid, u, "von_mises", "weighted_von_mises", 1);
    check(elstar_vector_norm(all->von_mises.vector, ELSTAR_NORM_MAX, &all->max_von_mises));
    if (!isnormal(all->measure) || !isfinite(all->strain_energy) || !isfinite(all->max_von_mises))
        fail("the stress or its energy is beyond the range of double precision; give the problem "
             "in other units");
    if (!solid->on->chosen->output_path)
        return;
    clear_negative_rounding(&all->von_mises);
    all->stress = interpolate(solid, u, "stress", "weighted_stress", STRESS_COMPONENTS);
}

static void find_reactions(const body *solid, elstar_vector *u, results *all)
{
    const conditions *supports = &solid->posed->supports;
    int *firsts = conditions_firsts(supports, solid->on->mesh);
    all->supports = conditions_groups(supports);
    for (int i = 0; i < supports->count; i++)
        if (firsts[i] == i)
            all->supports[all->support_count++] = supports->items[i].group;
    free(firsts);
    all->reactions = allocate(all->support_count, MOST_AXES * sizeof(double));
    if (all->support_count == 0)
        return;
    const balance_request request = {.find = elstar_form_reactions,
                                     .group_count = all->support_count,
                                     .groups = all->supports,
                                     .values = all->reactions};
    double stiffness = 0;
    formulation scaled = {0};
    if (solid->contrast > MILD_CONTRAST && !solid->posed->neo_hookean &&
        problem_has_loads(solid->posed))
        scaled = body_scale(solid, &stiffness);
    balance_find(solid->on, solid->physics.form, u, scaled.form, &request);
    formulation_destroy(&scaled);
}

static void add_translation(const study *on, solution *found, results *all)
{
    const int d = on->mesh_info.dimension;
    for (int64_t i = 0; i < on->chosen->probe_count; i++)
        for (int axis = 0; axis < d; axis++)
            all->readings[i * (AT_DISPLACEMENT + d) + AT_DISPLACEMENT + axis] +=
                found->translation[axis];
    double *u = nodes_read(found->u);
    for (double *own = u; own < u + on->space_info.length; own += d) {
        for (int axis = 0; axis < d; axis++)
            own[axis] += found->translation[axis];
        const double distance = hypot(hypot(own[0], own[1]), d == 3 ? own[2] : 0);
        all->max_displacement = fmax(all->max_displacement, distance);
    }
    check(elstar_vector_write(found->u, on->space_info.length, u));
    all->max_displacement = ranks_max(all->max_displacement);
    free(u);
}

static results evaluate(const body *solid, solution *found)
{
    const study *on = solid->on;
    const int per_probe = AT_DISPLACEMENT + on->mesh_info.dimension;
    results all = {.readings =
                       allocate(on->chosen->probe_count, (size_t)per_probe * sizeof(double))};
    all.vibrations = vibrations_find(solid, found->u);
    progress("computing the stress");
    evaluate_stress(solid, found->u, &all);
    find_reactions(solid, found->u, &all);
    if (on->probe)
        check(elstar_form_probe(solid->physics.form,
                                ELSTAR_OPTIONS(elstar_term, .function = "reading"), found->u,
                                on->probe, per_probe, all.readings));
    add_translation(on, found, &all);
    return all;
}

static void report_probes(const study *on, const results *all, report *out)
{
    const int d = on->mesh_info.dimension;
    report_begin_array(out, "probes");
    for (int i = 0; i < on->chosen->probe_count; i++) {
        const double *own = &all->readings[(int64_t)i * (AT_DISPLACEMENT + d)];
        study_begin_probe(on, out, i);
        report_reals(out, "displacement", d, &own[AT_DISPLACEMENT], 8);
        report_real(out, "von_mises", own[AT_VON_MISES], 6);
        report_reals(out, "stress", STRESS_COMPONENTS, own, 6);
        report_end(out);
    }
    report_end(out);
}

static void print_report(const body *solid, const solution *found, const results *all)
{
    const study *on = solid->on;
    const int d = on->mesh_info.dimension;
    report out = study_begin_report(on, all->measure);
    if (solid->posed->neo_hookean) {
        report_integer(&out, "newton_iterations", on->newton_iterations);
        report_integer(&out, "load_steps", found->load_steps);
    }
    report_real(&out, "strain_energy", all->strain_energy, 10);
    report_real(&out, "max_displacement", all->max_displacement, 10);
    report_real(&out, "max_von_mises", all->max_von_mises, 6);
    if (all->vibrations.count > 0)
        report_reals(&out, "frequencies", all->vibrations.count, all->vibrations.values, 8);
    if (all->support_count > 0 || out.json) {
        report_begin_object(&out, "reactions");
        for (int i = 0; i < all->support_count; i++)
            report_reals(&out, all->supports[i], d, &all->reactions[(int64_t)i * d], 8);
        report_end(&out);
    }
    if (on->probe)
        report_probes(on, all, &out);
    study_end_report(on, &out, found->u);
}

int main(int argc, char **argv)
{
    ranks_join();
    problem posed = problem_from_flags(argc, argv);
    study on = study_begin(&posed.common);
    problem_fit(&posed, &on);
    body solid = body_create(&posed, &on);
    solution found = solution_find(&solid);
    results all = evaluate(&solid, &found);
    run_write_record(&posed.common.run, on.runtime);
    const elstar_output_field fields[] = {
        {.name = "displacement", .space = on.precise, .vector = found.u},
        all.von_mises,
        all.stress};
    if (posed.common.output_path)
        study_write(&on, posed.common.output_path, COUNT(fields), fields, &all.vibrations);
    print_report(&solid, &found, &all);

    for (int i = 0; i < COUNT(fields); i++)
        elstar_vector_destroy(fields[i].vector);
    elstar_space_destroy(all.von_mises.space);
    elstar_space_destroy(all.stress.space);
    study_modes_destroy(&all.vibrations);
    free(all.readings);
    free(all.reactions);
    free((void *)all.supports);
    body_destroy(&solid);
    problem_destroy(&posed);
    return study_end(&on);
}
