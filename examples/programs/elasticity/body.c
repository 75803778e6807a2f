/* The problem on a space, and its forms. */
#include "elasticity/body.h"

#include "common/nodes.h"
#include "common/program.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

ELSTAR_EMBED(physics_header, "elasticity/physics.h");

static void set_lame(elstar_form *form, const conditions *ratios)
{
    for (int i = 0; i < ratios->count; i++) {
        const double nu = problem_constant(ratios, i);
        const double lame[2] = {nu / ((1 + nu) * (1 - 2 * nu)), 1 / (2 * (1 + nu))};
        conditions_check(ratios, elstar_form_set(form, "lame", ratios->items[i].group, 2, lame));
    }
}

typedef enum content { STIFFNESS, LOADED, INERTIA } content;

/* It has only the term that holds on all cells. The moduli are multiplied by `factor`. */
static formulation formulate(const body *solid, elstar_space *space, double factor, content holds,
                             formulation_options options)
{
    const bool loaded = holds == LOADED, inert = holds == INERTIA;
    const problem *posed = solid->posed;
    const int d = solid->on->mesh_info.dimension;
    const coefficient all[] = {
        {"young", &posed->young, 0, 1, POSITIVE, factor},
        {"density", &posed->density, 0, 1, POSITIVE, inert || (loaded && posed->mode_count > 0)},
        {"expansion", &posed->expansion, 0, 1, ANY_VALUE, loaded},
        {"temperature", &posed->temperature, 0, 1, ANY_VALUE, loaded},
        {"body_force", &posed->body_forces, 0, d, ANY_VALUE, loaded},
        {"traction", &posed->tractions, 0, d, ANY_VALUE, loaded},
        {"pressure", &posed->pressures, 0, 1, ANY_VALUE, loaded}};
    char *definitions = format_text(
        "#define DIMENSION %d\n#define PLANE_STRESS %d\n#define AXISYMMETRIC %d\n"
        "#define NEO_HOOKEAN %d\n",
        d, posed->section == PLANE_STRESS, posed->section == AXISYMMETRIC, posed->neo_hookean);
    options.path = "elasticity/physics.h";
    options.physics = physics_header;
    options.definitions = definitions;
    options.axes = d;
    options.coefficient_count = COUNT(all);
    options.coefficients = all;
    options.supports = &posed->supports;
    options.supports_grow = true;
    const formulation made = formulation_create(space, &options);
    free(definitions);
    set_lame(made.form, &posed->poisson_ratio);
    check(elstar_form_set_time(made.form, 1));
    check(elstar_form_add(made.form,
                          ELSTAR_OPTIONS(elstar_term, .function = inert ? "inertia" : "balance")));
    return made;
}

static formulation formulate_with_forces(const body *solid, formulation_options options)
{
    const problem *posed = solid->posed;
    options.form = study_form_options(solid->on, solid->on->rule);
    const formulation made = formulate(solid, solid->on->precise, 1, LOADED, options);
    formulation_add_term(&made, "weigh", &posed->body_forces);
    formulation_add_term(&made, "pull", &posed->tractions);
    formulation_add_term(&made, "press", &posed->pressures);
    return made;
}

formulation body_symmetrize(const body *solid, elstar_vector *state)
{
    const study *on = solid->on;
    const formulation made =
        formulate(solid, on->precise, 1, LOADED,
                  (formulation_options){.form = study_form_options(on, on->rule)});
    check(elstar_form_set_field(made.form, "state", on->precise, state));
    formulation_add_term(&made, "press_symmetrically", &solid->posed->pressures);
    return made;
}

formulation body_inertia(const body *solid)
{
    const study *on = solid->on;
    return formulate(solid, on->precise, 1, INERTIA,
                     (formulation_options){.form = study_form_options(on, on->rule)});
}

static void require_everywhere(const study *on, const conditions *given, const char *what)
{
    if (given->count == 1 || !given->is_default)
        return;
    int64_t *counts = conditions_count_elements(given, on->space);
    if (counts[0] > 0)
        fail("%" PRId64 " of the %" PRId64 " cells are in no group of %s, and would be left with a "
             "%s of 1; give their groups one too, or give %s without a group",
             counts[0], on->mesh_info.total_cell_count, given->flags, what, given->flags);
    free(counts);
}

static void survey_moduli(body *solid)
{
    const problem *posed = solid->posed;
    const conditions *young = &posed->young;
    double least = INFINITY, largest = 0;
    for (int i = young->count > 1 && young->is_default; i < young->count; i++) {
        least = fmin(least, problem_constant(young, i));
        largest = fmax(largest, problem_constant(young, i));
    }
    solver_require_range(&posed->common.run, "the moduli", least, largest);
    solid->modulus = power_of_two_near(sqrt(least) * sqrt(largest));
    solid->contrast = largest / least;
}

static void require_radii(const study *on)
{
    const double rounding = 1e-10;
    double *places = nodes_coordinates(on->space, &on->mesh_info), least = 0, largest = 0;
    for (int64_t node = 0; node < on->space_info.node_count; node++) {
        least = fmin(least, places[2 * node]);
        largest = fmax(largest, places[2 * node]);
    }
    free(places);
    least = -ranks_max(-least);
    if (least < -rounding * ranks_max(largest))
        fail("--axisymmetric takes x for the radius, but the mesh reaches x = %.9g", least);
}

/* Any motion of a ring but that along its axis strains its hoops. So it is as well held as a plane
 * body whose whole boundary is held in x. */
static void require_supports(const body *solid)
{
    const study *on = solid->on;
    const conditions *supports = &solid->posed->supports;
    elstar_space *ring = NULL;
    if (solid->posed->section == AXISYMMETRIC) {
        check(elstar_space_create(on->runtime, on->mesh,
                                  ELSTAR_OPTIONS(elstar_space_options, .degree = 2,
                                                 .kind = ELSTAR_VECTOR, .like = on->space),
                                  &ring));
        check(elstar_space_constrain(ring, NULL, 0));
        for (int i = 0; i < supports->count; i++)
            check(elstar_space_constrain(ring, supports->items[i].group,
                                         supports->items[i].component));
    }
    const elstar_status held = elstar_space_check_supports(ring ? ring : on->precise);
    if (held == ELSTAR_ERROR_ARGUMENT)
        fail("%s with --clamp or --fix", elstar_error_message());
    check(held);
    elstar_space_destroy(ring);
}

body body_create(const problem *posed, study *on)
{
    const int d = on->mesh_info.dimension;
    study_discretize(on, ELSTAR_VECTOR, d * d);
    if (posed->section == AXISYMMETRIC)
        require_radii(on);
    body solid = {.posed = posed, .on = on};
    survey_moduli(&solid);
    require_everywhere(on, &posed->young, "modulus");
    if (posed->mode_count > 0)
        require_everywhere(on, &posed->density, "density");
    solid.physics = formulate_with_forces(&solid, (formulation_options){0});
    check(elstar_form_prepare(solid.physics.form));
    if (posed->mode_count == 0 || problem_has_loads(posed))
        require_supports(&solid);
    return solid;
}

void body_destroy(body *solid)
{
    formulation_destroy(&solid->physics);
}

void body_require_finite(const body *solid, elstar_vector *load)
{
    double total = 0;
    check(elstar_vector_sum(load, &total));
    if (isfinite(total))
        return;
    const formulation checked =
        formulate_with_forces(solid, (formulation_options){.on_host = true, .strict = true});
    check(elstar_form_residual(checked.form, NULL, NULL, load));
    check(elstar_vector_sum(load, &total));
    fail("the integral of the loads is NaN or infinite");
}

double body_measure(const body *solid)
{
    double measure = 0;
    check(elstar_form_integrate(solid->physics.form, ELSTAR_OPTIONS(elstar_term, .expression = "1"),
                                NULL, 1, &measure));
    if (!isnormal(measure))
        fail("the body is beyond the range of double precision; give the problem in other units");
    return measure;
}

/* A product of several lengths may be beyond a float, but not beyond a double. */
formulation body_scale(const body *solid, double *unit)
{
    const study *on = solid->on;
    const elstar_mesh_info *mesh = &on->mesh_info;
    const bool single = on->space != on->precise, ring = solid->posed->section == AXISYMMETRIC;
    formulation_options options = {.form = study_form_options(on, on->rule)};
    const double cell = single ? body_measure(solid) / (double)mesh->total_cell_count : 1;
    options.form.length_unit = power_of_two_near(pow(cell, 1.0 / mesh->dimension));
    *unit = solid->modulus * pow(options.form.length_unit, mesh->dimension - 2 + ring);
    return formulate(solid, on->space, 1 / solid->modulus, STIFFNESS, options);
}

/* Its nodes are the points of the output. Between other nodes, a polynomial through values of the
 * von Mises stress would miss it, and even dip below zero, wherever the stress changes its sign.
 * The components of a stress differ between the images of a periodic node that turns. */
elstar_space *body_create_stress_space(const body *solid, int components)
{
    const problem *posed = solid->posed;
    const study *on = solid->on;
    const conditions *const all[] = {&posed->young, &posed->poisson_ratio, &posed->expansion,
                                     &posed->temperature, NULL};
    const char **groups = NULL;
    int count = 0;
    for (int k = 0; all[k]; k++) {
        groups = reallocate((void *)groups, count + all[k]->count, sizeof *groups);
        for (int i = 1; i < all[k]->count; i++)
            groups[count++] = all[k]->items[i].group;
    }
    const int order = on->mesh_info.order, degree = on->space_info.degree;
    const bool apart = components > 1 && on->mesh_info.turns;
    elstar_space *space = NULL;
    check(elstar_space_create(
        on->runtime, on->mesh,
        ELSTAR_OPTIONS(elstar_space_options, .degree = order > degree ? order : degree,
                       .components = components, .kind = ELSTAR_SCALARS,
                       .node_rule = ELSTAR_UNIFORM, .discontinuous = apart, .separate = groups,
                       .separate_count = apart ? 0 : count, .like = on->space),
        &space));
    free((void *)groups);
    return space;
}
