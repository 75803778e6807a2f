/* Solves a problem that is steady, linear and symmetric, in units of the solver's own. They bring
 * its numbers near 1, so that single precision has room for them whatever units the user has. As
 * powers of two they round nothing. */
#include "common/balance.h"
#include "common/nodes.h"
#include "common/program.h"
#include "poisson/datum.h"
#include "poisson/hinges.h"
#include "poisson/solution.h"

#include <math.h>

typedef struct units {
    double length;    /* about that of a cell */
    double stiffness; /* of the operator's entries: between the least and the largest */
    double contrast;  /* the ratio of those two */
    double solution;
} units;

static units choose_units(const study *on, const survey *data, elstar_vector *given)
{
    double least = INFINITY, largest = 0, size = 0;
    check(elstar_vector_norm(given, ELSTAR_NORM_MAX, &size));
    for (int64_t vertex = 0; vertex < data->vertex_count; vertex++) {
        const double *sums = data->vertices[vertex];
        const double diagonal = sums[SURVEY_DIFFUSION] + sums[SURVEY_REACTION];
        least = fmin(least, diagonal);
        largest = fmax(largest, diagonal);
        size = fmax(size, sums[SURVEY_GROSS_SUPPLY] / diagonal);
    }
    least = -ranks_max(-least);
    largest = ranks_max(largest);
    size = ranks_max(size);

    const double cell = data->whole[SURVEY_MEASURE] / (double)on->mesh_info.total_cell_count;
    const double stiffness = sqrt(least) * sqrt(largest);
    size = size > 0 || data->whole[SURVEY_GROSS_SUPPLY] > 0 ? size : 1;
    if (!isnormal(cell) || !isnormal(least) || !isnormal(size) || !isnormal(stiffness * size))
        fail("the operator or the solution is beyond the range of double precision; give the "
             "problem in other units");
    solver_require_range(&on->chosen->run, "the operator's entries", least, largest);
    return (units){.length = power_of_two_near(pow(cell, 1.0 / on->mesh_info.dimension)),
                   .stiffness = power_of_two_near(stiffness),
                   .contrast = largest / least,
                   .solution = power_of_two_near(size)};
}

solution solution_of_simple(model *discrete)
{
    study *on = discrete->on;
    const problem *posed = discrete->posed;
    progress("integrating the load");
    dirichlet fixed = dirichlet_create(discrete);
    survey data = survey_take(discrete, on->rule);
    solution found = {0};
    if (posed->eigenvalue_count > 0 && data.whole[SURVEY_GROSS_SUPPLY] == 0 &&
        conditions_are_zero(&posed->dirichlet, 0, 1)) {
        survey_destroy(&data);
        dirichlet_destroy(&fixed);
        return (solution){.u = nodes_create_vector(on->precise)};
    }
    elstar_vector *load = study_load(on, discrete->physics.form, fixed.values);
    hinges_check(discrete, &fixed);
    found.parts = floating_find(discrete, &data, &fixed);
    datum *levels = datum_remove(discrete, &data, load, &fixed);
    const units unit = choose_units(on, &data, fixed.values);
    found.u = fixed.values;
    fixed.values = NULL;
    survey_destroy(&data);
    dirichlet_destroy(&fixed);
    model_renew(discrete);

    formulation scaled = model_scale(discrete, unit.stiffness, unit.length);
    study_solve_linear(on, scaled.form, unit.stiffness, unit.solution, load, found.u);
    if (unit.contrast > MILD_CONTRAST && !datum_has_loose_parts(levels))
        found.scaled = scaled;
    else
        formulation_destroy(&scaled);
    if (levels) {
        found.rest = found.u;
        found.u = nodes_create_vector(on->precise);
        datum_restore(levels, found.rest, found.u);
    }
    datum_destroy(levels);
    return found;
}
