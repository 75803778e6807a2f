/* The right-hand side, and a survey of the data at every quadrature point. */
#include "poisson/load.h"

#include "common/nodes.h"
#include "common/program.h"

#include <math.h>
#include <stdlib.h>

ELSTAR_EMBED(survey_header, "poisson/survey.h");
ELSTAR_EMBED(load_header, "poisson/load_qfunction.h");

enum { REACTION, SUPPLY, CONDUCTIVITY, COEFFICIENTS };

static bool is_finite(double value)
{
    return isfinite(value);
}

static bool is_positive(double value)
{
    return isfinite(value) && value > 0;
}

static bool is_not_negative(double value)
{
    return isfinite(value) && value >= 0;
}

/* All ranks call it, and one that finds the fault ends the run. */
static void refuse(const term *part, const coefficient *all)
{
    if (!part->given->on_sides)
        coefficient_require(part, &all[CONDUCTIVITY], is_positive,
                            "not positive, or NaN or infinite,");
    coefficient_require(part, &all[REACTION], is_not_negative, "negative, NaN or infinite");
    coefficient_require(part, &all[SUPPLY], is_finite, "NaN or infinite");
    /* Once all ranks are here, it is the host that has rounded otherwise than the kernel. */
    if (ranks_any(true))
        fail("an expression is just at the edge of its range somewhere, such as a conductivity of "
             "0");
}

static void add_term(const model *discrete, const term *part, load *given)
{
    enum { OWN_INPUTS = 3 };
    const coefficient all[COEFFICIENTS] = {[REACTION] = model_reaction(discrete, part),
                                           [SUPPLY] = model_supply(discrete, part),
                                           [CONDUCTIVITY] = model_conductivity()};
    const int count = COEFFICIENTS - part->given->on_sides;
    source *code = model_begin_source(discrete);
    source_define(code, "ON_SIDES", part->given->on_sides);
    coefficients_define(part, count, all, OWN_INPUTS, code);
    source_add_header(code, "poisson/survey.h", survey_header);
    source_add_header(code, "poisson/load_qfunction.h", load_header);
    elstar_operator *op = source_finish(code, discrete->runtime, "poisson_load");
    term_add_geometry(part, op, true);
    coefficients_add_inputs(part, count, all, op);
    check(elstar_region_add_output(part->region, op, ELSTAR_SPACE_VALUE, NULL, given->b));
    check(elstar_region_add_output(part->region, op, ELSTAR_SPACE_VALUE, NULL, given->masses));
    check(elstar_region_add_output(part->region, op, ELSTAR_SPACE_VALUE, NULL, given->reactions));
    tally_attach(&given->survey, part->region, op);
    check(elstar_operator_apply_add(op, NULL, NULL));
    elstar_operator_destroy(op);

    /* The earlier terms had no faults, so any are this one's. */
    tally_read(&given->survey);
    if (ranks_any(tally_peak(&given->survey, SURVEY_FAULTS) >= 0))
        refuse(part, all);
}

load load_create(const model *discrete, const terms *all)
{
    load given = {.b = nodes_create_vector(discrete->precise),
                  .masses = nodes_create_vector(discrete->precise),
                  .reactions = nodes_create_vector(discrete->precise),
                  .survey = tally_create(discrete->runtime, discrete->mesh, discrete->precise,
                                         ELSTAR_DOUBLE, SURVEY_COMPONENTS)};
    for (int i = 0; i < all->count; i++)
        add_term(discrete, &all->items[i], &given);
    for (int c = 0; c < SURVEY_COMPONENTS; c++)
        if (!isfinite(tally_total(&given.survey, c)))
            fail("an integral of the data overflows; give the problem in other units");
    return given;
}

void load_destroy(load *given)
{
    tally_destroy(&given->survey);
    elstar_vector_destroy(given->reactions);
    elstar_vector_destroy(given->masses);
    elstar_vector_destroy(given->b);
}

budget *load_budgets(const model *discrete, const load *given)
{
    const tally *survey = &given->survey;
    int64_t *parts = nodes_parts(survey->space, discrete->mesh);
    budget *budgets = allocate(discrete->mesh_info.part_count, sizeof *budgets);
    for (int64_t vertex = 0; vertex < survey->vertex_count; vertex++)
        for (int c = 0; survey->owned[vertex] && c < SURVEY_COMPONENTS; c++)
            budgets[parts[vertex]][c] += survey->values[vertex * SURVEY_COMPONENTS + c];
    ranks_reduce(ELSTAR_REDUCE_SUM, discrete->mesh_info.part_count * SURVEY_COMPONENTS, *budgets);
    free(parts);
    return budgets;
}
