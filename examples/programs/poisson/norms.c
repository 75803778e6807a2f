/* The integrals of a solution that the program reports. */
#include "poisson/norms.h"

#include "common/program.h"
#include "common/tally.h"

#include <math.h>

enum { MEASURE, ENERGY, SQUARED_ERROR, INTEGRAL_COUNT };

ELSTAR_EMBED(norms_header, "poisson/norms_qfunction.h");

static void add_material(const model *discrete, const term *part, const expression *exact,
                         const solution *found, const tally *integrals)
{
    enum { OWN_INPUTS = 5 };
    const coefficient conductivity = model_conductivity();
    source *code = model_begin_source(discrete);
    coefficients_define(part, 1, &conductivity, OWN_INPUTS, code);
    source_add_expression(code, "exact", exact);
    source_add_header(code, "poisson/norms_qfunction.h", norms_header);
    elstar_operator *op = source_finish(code, discrete->runtime, "poisson_norms");
    term_add_geometry(part, op, true);
    check(elstar_region_add_input(part->region, op, ELSTAR_SPACE_VALUE, NULL, found->u));
    check(elstar_region_add_input(part->region, op, ELSTAR_SPACE_GRADIENT, NULL, found->rest));
    coefficients_add_inputs(part, 1, &conductivity, op);
    tally_attach(integrals, part->region, op);
    check(elstar_operator_apply_add(op, NULL, NULL));
    elstar_operator_destroy(op);
}

norms norms_integrate(const model *discrete, const solution *found)
{
    const problem *posed = discrete->posed;
    expression *zero = expression_parse("--exact", "0");
    tally integrals = tally_create(discrete->runtime, discrete->mesh, discrete->precise,
                                   ELSTAR_DOUBLE, INTEGRAL_COUNT);
    /* The square of the error has a higher degree than the rule of simplices and prisms. */
    const bool finer = posed->exact && discrete->mesh_info.shape_counts[ELSTAR_TENSOR] <
                                           discrete->mesh_info.total_cell_count;
    terms all = finer ? model_terms(discrete, discrete->precise,
                                    quadrature_of_points(discrete->rule.points))
                      : discrete->all;
    for (int i = 0; i < all.count && !all.items[i].given->on_sides; i++)
        add_material(discrete, &all.items[i], posed->exact ? posed->exact : zero, found,
                     &integrals);
    if (finer)
        terms_destroy(&all);
    tally_read(&integrals);
    const norms result = {.measure = tally_total(&integrals, MEASURE),
                          .energy = tally_total(&integrals, ENERGY),
                          .error = sqrt(tally_total(&integrals, SQUARED_ERROR))};
    tally_destroy(&integrals);
    expression_destroy(zero);
    if (!isfinite(result.energy))
        fail("the solution's energy is beyond the range of double precision; give the problem in "
             "other units");
    if (posed->exact && !isfinite(result.error))
        fail("%s is NaN or infinite somewhere in the mesh, or the square of the error overflows",
             expression_label(posed->exact));
    return result;
}
