/* Solves a problem that is transient, nonlinear or has a velocity. */
#include "common/collection.h"
#include "common/files.h"
#include "common/nodes.h"
#include "common/program.h"
#include "poisson/hinges.h"
#include "poisson/solution.h"

#include <math.h>
#include <stdlib.h>

static void set_initial(const model *discrete, elstar_vector *u)
{
    const study *on = discrete->on;
    const int axes = on->mesh_info.axes;
    double *places = nodes_coordinates(on->precise, &on->mesh_info);
    for (int64_t node = 0; node < on->space_info.node_count; node++)
        places[node] = nodes_evaluate(discrete->posed->initial, axes, &places[node * axes]);
    check(elstar_vector_write(u, on->space_info.node_count, places));
    free(places);
}

/* The net outflow if u were this constant, or NaN where a coefficient does not allow it. */
static double net_outflow(const model *discrete, double level, elstar_vector *u, elstar_vector *r)
{
    double sum = NAN;
    check(elstar_vector_fill(u, level));
    if (elstar_form_residual(discrete->physics.form, u, NULL, r) == ELSTAR_OK)
        check(elstar_vector_sum(r, &sum));
    return sum;
}

/* Without Dirichlet values, Newton's method starts from a constant beyond which the net flow turns
 * round. At 0 the Jacobian of radiation would be singular. */
static double find_level(const model *discrete, elstar_vector *u)
{
    enum { MOST_DOUBLINGS = 40 };
    elstar_vector *r = nodes_create_vector(discrete->on->precise);
    const double sign = net_outflow(discrete, 0, u, r) > 0 ? -1 : 1;
    double level = 0;
    for (int k = 0; k < MOST_DOUBLINGS && level == 0; k++)
        if (sign * net_outflow(discrete, ldexp(sign, k), u, r) > 0)
            level = ldexp(sign, k);
    elstar_vector_destroy(r);
    return level;
}

/* Newton's method starts between the Dirichlet values, where the coefficients surely hold. */
static void set_guess(const model *discrete, const dirichlet *fixed, elstar_vector *u)
{
    double lowest = INFINITY, highest = -INFINITY;
    for (int64_t part = 0; part < discrete->on->mesh_info.part_count; part++) {
        lowest = fmin(lowest, fixed->lowest[part]);
        highest = fmax(highest, fixed->highest[part]);
    }
    check(elstar_vector_fill(u, isfinite(lowest) ? lowest / 2 + highest / 2
                                                 : find_level(discrete, u)));
}

/* A source or a flux that depends on u may fix the constant, and only the solve can tell. */
static void require_anchors(const model *discrete, const survey *data, const dirichlet *fixed)
{
    const problem *posed = discrete->posed;
    if ((conditions_variables(&posed->source) | conditions_variables(&posed->fluxes)) &
        USES_SOLUTION)
        return;
    for (int64_t part = 0; part < discrete->on->mesh_info.part_count; part++)
        if (data->parts[part][SURVEY_REACTION] == 0 && !dirichlet_holds_part(fixed, part))
            fail("the problem has no single solution: nothing fixes the constant%s; add "
                 "--dirichlet, --robin or --reaction",
                 discrete->on->mesh_info.part_count > 1 ? " on a part of the mesh" : "");
    hinges_check(discrete, fixed);
}

static void solve_steady(const model *discrete, elstar_vector *u)
{
    attempt solve;
    study_begin_solve(discrete->on, discrete->physics.form, u, 0, &solve);
    if (elstar_form_solve(discrete->physics.form, &solve.options, u, &solve.result) != ELSTAR_OK)
        fail("%s%s", elstar_error_message(),
             discrete->posed->is_nonlinear
                 ? "; there may be no solution, or --initial may give a better start"
                 : "");
    study_end_solve(discrete->on, discrete->physics.form, &solve);
}

static void advance(const model *discrete, double time, elstar_vector *u)
{
    attempt solve;
    study_begin_solve(discrete->on, discrete->physics.form, u, 1 / time, &solve);
    solve.options.time_step = discrete->posed->time_step;
    solve.options.time_tolerance = discrete->posed->time_tolerance;
    check(elstar_form_advance(discrete->physics.form, &solve.options, u, time, &solve.result));
    study_end_solve(discrete->on, discrete->physics.form, &solve);
}

static void write_frame(const study *on, int number, double time, elstar_vector *u, FILE *entries)
{
    char *path = files_frame(on->chosen->output_path, number);
    study_write(on, path, 1, &(elstar_output_field){.name = "u", .space = on->precise, .vector = u},
                &(modes){0});
    collection_write_entry(entries, time, path);
    if (fputc('\n', entries) == EOF || fflush(entries) != 0)
        fail("out of memory");
    free(path);
}

/* An interval that ends within rounding of the final time is the last. */
static void march(const model *discrete, solution *found)
{
    const problem *posed = discrete->posed;
    const study *on = discrete->on;
    const int probe_count = on->chosen->probe_count;
    const double interval = posed->output_interval > 0 ? posed->output_interval : posed->final_time;
    const int last = (int)fmax(1, ceil(posed->final_time / interval - 1e-9));
    found->time_count = posed->output_interval > 0 ? last + 1 : 0;
    found->times = allocate(last + 1, sizeof *found->times);
    found->history = allocate(last + 1, (size_t)(probe_count + 1) * sizeof *found->history);
    char *listing = NULL;
    size_t length = 0;
    FILE *entries = open_text(&listing, &length);
    for (int k = 0; k <= last; k++) {
        const double time = found->times[k] = k < last ? k * interval : posed->final_time;
        if (k > 0)
            advance(discrete, time, found->u);
        if (on->probe)
            check(elstar_probe_read(on->probe, on->precise, found->u,
                                    &found->history[(int64_t)k * probe_count], NULL));
        if (on->chosen->writes_series)
            write_frame(on, k, time, found->u, entries);
        if (on->chosen->writes_series && ranks_is_first())
            collection_write(on->chosen->output_path, listing);
    }
    fclose(entries);
    free(listing);
}

solution solution_of_general(const model *discrete)
{
    const problem *posed = discrete->posed;
    const study *on = discrete->on;
    const bool steady = posed->final_time == 0;
    solution found = {.u = nodes_create_vector(on->precise)};
    progress("checking the data");
    dirichlet fixed = dirichlet_create(discrete);
    survey data = survey_take(discrete, on->rule);
    if (steady)
        require_anchors(discrete, &data, &fixed);
    if (posed->initial)
        set_initial(discrete, found.u);
    else if (steady && posed->is_nonlinear)
        set_guess(discrete, &fixed, found.u);
    survey_destroy(&data);
    dirichlet_destroy(&fixed);
    if (steady)
        solve_steady(discrete, found.u);
    else
        march(discrete, &found);
    return found;
}
