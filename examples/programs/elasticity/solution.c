/* The ways from the loads to the displacement. */
#include "elasticity/solution.h"

#include "common/nodes.h"
#include "common/program.h"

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
    bool oblique = on->mesh_info.turns;
    for (int i = 0; i < supports->count; i++)
        oblique = oblique || supports->items[i].component == ELSTAR_NORMAL_COMPONENT;
    if (oblique || conditions_are_zero(supports, 0, 1))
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

/* It tries the whole load first. A step that fails is halved, and one that was easy is doubled.
 * Each starts on the line through the last two equilibria. */
static void solve_in_steps(const body *solid, solution *found)
{
    enum { MOST_NEWTON_ITERATIONS = 20, EASY_ITERATIONS = 8, MOST_STEPS = 1000 };
    const double shortest = 1.0 / 4096;
    elstar_form *form = solid->physics.form;
    elstar_vector *last = nodes_create_vector(solid->on->precise);
    elstar_vector *slope = nodes_create_vector(solid->on->precise);
    double done = 0, step = 1;
    while (done < 1) {
        step = fmin(step, 1 - done);
        progress("at %.3g%% of the load", 100 * (done + step));
        check(elstar_vector_copy(last, found->u));
        check(elstar_vector_axpby(step, slope, 1, found->u));
        check(elstar_form_set_time(form, done + step));
        attempt solve;
        study_begin_solve(solid->on, form, found->u, 0, &solve);
        solve.options.max_newton_iterations = MOST_NEWTON_ITERATIONS;
        const elstar_status status =
            elstar_form_solve(form, &solve.options, found->u, &solve.result);
        if (status != ELSTAR_ERROR_CONVERGENCE && status != ELSTAR_ERROR_QFUNCTION)
            check(status);
        if (status != ELSTAR_OK && (step <= shortest || found->load_steps >= MOST_STEPS))
            fail("no equilibrium was found beyond %.4g%% of the load, where the body may buckle, "
                 "burst or be crushed: %s",
                 100 * done, elstar_error_message());
        study_end_solve(solid->on, form, &solve);
        if (status != ELSTAR_OK) {
            step /= 2;
            continue;
        }
        check(elstar_vector_copy(found->u, slope));
        check(elstar_vector_axpby(-1 / step, last, 1 / step, slope));
        check(elstar_vector_copy(found->u, last));
        done += step;
        step *= solve.result.newton_iterations <= EASY_ITERATIONS ? 2 : 1;
        found->load_steps++;
    }
    elstar_vector_destroy(slope);
    elstar_vector_destroy(last);
}

solution solution_find(const body *solid)
{
    const problem *posed = solid->posed;
    const study *on = solid->on;
    solution found = {.u = nodes_create_vector(on->precise)};
    if (posed->mode_count > 0 && !problem_has_loads(posed))
        return found;
    progress("integrating the load");
    if (!conditions_are_zero(&posed->supports, 0, 1))
        formulation_impose(&solid->physics, on->precise, found.u);
    elstar_vector *load = study_load(on, solid->physics.form, found.u);
    body_require_finite(solid, load);
    if (posed->neo_hookean) {
        elstar_vector_destroy(load);
        solve_in_steps(solid, &found);
    } else {
        solve_linear(solid, load, &found);
    }
    return found;
}
