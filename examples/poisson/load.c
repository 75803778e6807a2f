/* The right-hand side, and a survey of the data at every quadrature point. */
#include "poisson/load.h"

#include "common/nodes.h"
#include "common/program.h"
#include "common/source.h"

ELSTAR_EMBED(survey_header, "poisson/survey.h");
ELSTAR_EMBED(load_header, "poisson/load_qfunction.h");

static void require_allowed(const model *discrete, const tally *survey, int component,
                            const expression *formula, const char *fault)
{
    const int64_t vertex = tally_peak(survey, component);
    if (vertex >= 0)
        fail("%s is %s near %s", expression_label(formula), fault,
             nodes_place(survey->space, &discrete->mesh_info, vertex));
}

static void add_term(const model *discrete, const term *part, load *given)
{
    const expression *reaction = part->boundary ? part->data->alpha : discrete->posed->reaction;
    const expression *supply = part->boundary ? part->data->value : discrete->posed->source;
    source *code = model_begin_source(discrete);
    source_define(code, "ON_SIDES", part->boundary);
    if (!part->boundary)
        source_add_expression(code, "conductivity", part->data->value);
    source_add_expression(code, "reaction", reaction);
    source_add_expression(code, "supply", supply);
    source_add_header(code, "poisson/survey.h", survey_header);
    source_add_header(code, "poisson/load_qfunction.h", load_header);
    elstar_operator *op = source_finish(code, discrete->runtime, "poisson_load");
    term_add_geometry(part, op, true);
    check(elstar_region_add_output(part->region, op, ELSTAR_SPACE_VALUE, NULL, given->b));
    check(elstar_region_add_output(part->region, op, ELSTAR_SPACE_VALUE, NULL, given->masses));
    tally_attach(&given->survey, part->region, op);
    check(elstar_operator_apply_add(op, NULL, NULL));
    elstar_operator_destroy(op);

    /* The earlier terms had no faults, so any are this one's. */
    tally_read(&given->survey);
    require_allowed(discrete, &given->survey, SURVEY_BAD_CONDUCTIVITY, part->data->value,
                    "not positive, or NaN or infinite,");
    require_allowed(discrete, &given->survey, SURVEY_BAD_REACTION, reaction,
                    "negative, NaN or infinite");
    require_allowed(discrete, &given->survey, SURVEY_BAD_SUPPLY, supply, "NaN or infinite");
}

load load_create(const model *discrete, const terms *all)
{
    load given = {.b = nodes_create_vector(discrete->space),
                  .masses = nodes_create_vector(discrete->space),
                  .survey = tally_create(discrete->runtime, discrete->mesh, discrete->space,
                                         discrete->posed->run.precision, SURVEY_COMPONENTS)};
    for (int i = 0; i < all->count; i++)
        add_term(discrete, &all->items[i], &given);
    return given;
}

void load_destroy(load *given)
{
    tally_destroy(&given->survey);
    elstar_vector_destroy(given->masses);
    elstar_vector_destroy(given->b);
}
