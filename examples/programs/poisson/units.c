/* The units in which the solver sees the problem. */
#include "poisson/units.h"

#include "common/program.h"

#include <math.h>

units units_choose(const model *discrete, const load *given, const dirichlet *fixed)
{
    const tally *survey = &given->survey;
    double least = INFINITY, largest = 0, solution = 0;
    for (int64_t vertex = 0; vertex < survey->vertex_count; vertex++) {
        const double *sums = &survey->values[vertex * SURVEY_COMPONENTS];
        const double diagonal = sums[SURVEY_DIFFUSION] + sums[SURVEY_REACTION];
        least = fmin(least, diagonal);
        largest = fmax(largest, diagonal);
        solution = fmax(solution, sums[SURVEY_GROSS_SUPPLY] / diagonal);
    }
    for (int64_t i = 0; i < fixed->count; i++)
        solution = fmax(solution, fabs(fixed->values[i]));
    least = -ranks_max(-least);
    largest = ranks_max(largest);
    solution = ranks_max(solution);

    const elstar_mesh_info *mesh = &discrete->mesh_info;
    const double cell = tally_total(survey, SURVEY_MEASURE) / (double)mesh->total_cell_count;
    const bool supplied = tally_total(survey, SURVEY_GROSS_SUPPLY) > 0;
    const double stiffness = sqrt(least) * sqrt(largest);
    solution = solution > 0 || supplied ? solution : 1;
    if (!isnormal(cell) || !isnormal(least) || !isnormal(solution) ||
        !isnormal(stiffness * solution))
        fail("the operator or the solution is beyond the range of double precision; give the "
             "problem in other units");
    const problem *posed = discrete->posed;
    solver_require_range(&posed->run, "the operator's entries", least, largest);
    return (units){.length = power_of_two_near(pow(cell, 1.0 / mesh->dimension)),
                   .stiffness = power_of_two_near(stiffness),
                   .solution = power_of_two_near(solution)};
}
