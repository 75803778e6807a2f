/* The ways from the loads to the displacement. */
#include "elasticity/solution.h"

#include "common/nodes.h"
#include "common/program.h"
#include "elasticity/path.h"
#include "elasticity/supports.h"

#include <math.h>
#include <stdlib.h>

/* Subtracts from the supports' displacements along an axis the one that is nearest to 0, and
 * returns it. If they have both signs, that is 0. */
static double remove_translation(const body *solid, int axis, double *values)
{
    const conditions *supports = &solid->posed->supports;
    const int64_t node_count = solid->on->space_info.node_count;
    const int d = solid->on->mesh_info.dimension;
    uint8_t *held = allocate(node_count, sizeof *held);
    for (const condition *item = supports->items; item < supports->items + supports->count; item++)
        if (item->component == axis || item->component == ELSTAR_ALL_COMPONENTS)
            check(elstar_space_mark_boundary(solid->on->precise, item->group, held));
    double least = INFINITY, largest = -INFINITY;
    for (int64_t node = 0; node < node_count; node++) {
        least = held[node] ? fmin(least, values[node * d + axis]) : least;
        largest = held[node] ? fmax(largest, values[node * d + axis]) : largest;
    }
    least = -ranks_max(-least);
    largest = ranks_max(largest);
    const double common = least > largest ? 0 : fmin(fmax(0, least), largest);
    for (int64_t node = 0; node < node_count; node++)
        values[node * d + axis] -= held[node] ? common : 0;
    free(held);
    return common;
}

/* Where periodicity turns or rollers hold, the entries are not those along the axes. */
static void remove_translations(const body *solid, solution *found)
{
    const conditions *supports = &solid->posed->supports;
    const study *on = solid->on;
    if (on->mesh_info.turns || problem_has_rollers(solid->posed) ||
        conditions_are_zero(supports, 0, 1))
        return;
    double *values = nodes_read(found->u);
    for (int axis = solid->posed->section == AXISYMMETRIC; axis < on->mesh_info.dimension; axis++)
        found->translation[axis] = remove_translation(solid, axis, values);
    check(elstar_vector_write(found->u, on->space_info.length, values));
    free(values);
}

/* With the solver's units of displacement and of stiffness, a float has room for the numbers,
 * whatever units the user has. */
static void solve_linear(const body *solid, elstar_vector *load, solution *found)
{
    remove_translations(solid, found);
    double stiffness = 0, force = 0, given = 0;
    formulation scaled = body_scale(solid, &stiffness);
    check(elstar_vector_norm(load, ELSTAR_NORM_MAX, &force));
    check(elstar_vector_norm(found->u, ELSTAR_NORM_MAX, &given));
    const double size = force > 0 || given > 0 ? fmax(force / stiffness, given) : 1;
    if (!isnormal(size) || !isnormal(size * stiffness))
        fail("the body or its displacement is beyond the range of double precision; give the "
             "problem in other units");
    study_solve_linear(solid->on, scaled.form, stiffness, power_of_two_near(size), load, found->u);
    formulation_destroy(&scaled);
}

solution solution_find(const body *solid)
{
    const problem *posed = solid->posed;
    const study *on = solid->on;
    solution found = {.u = nodes_create_vector(on->precise)};
    if (posed->mode_count > 0 && !problem_has_loads(posed))
        return found;
    progress("integrating the load");
    if (!conditions_are_zero(&posed->supports, 0, 1)) {
        formulation_impose(&solid->physics, on->precise, found.u);
        supports_require_agreement(solid, found.u);
    }
    elstar_vector *load = study_load(on, solid->physics.form, found.u);
    body_require_finite(solid, load);
    if (posed->neo_hookean) {
        elstar_vector_destroy(load);
        found.load_steps = path_follow(solid, found.u);
    } else {
        solve_linear(solid, load, &found);
    }
    return found;
}
