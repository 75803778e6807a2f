/* The integrals of a solution that the program reports. */
#include "poisson/norms.h"

#include "common/program.h"

#include <math.h>
#include <stdlib.h>

enum { MEASURE, ENERGY, SQUARED_ERROR, INTEGRAL_COUNT };

ELSTAR_EMBED(norms_header, "poisson/norms_qfunction.h");

static elstar_operator *create_material(const model *discrete, const term *part,
                                        const expression *exact, elstar_vector *u,
                                        elstar_vector *rest, const tally *integrals)
{
    enum { OWN_INPUTS = 5 };
    const coefficient conductivity = model_conductivity();
    source *code = model_begin_source(discrete);
    coefficients_define(part, 1, &conductivity, OWN_INPUTS, code);
    source_add_expression(code, "exact", exact);
    source_add_header(code, "poisson/norms_qfunction.h", norms_header);
    elstar_operator *op = source_finish(code, discrete->runtime, "poisson_norms");
    term_add_geometry(part, op, true);
    check(elstar_region_add_input(part->region, op, ELSTAR_SPACE_VALUE, NULL, u));
    check(elstar_region_add_input(part->region, op, ELSTAR_SPACE_GRADIENT, NULL, rest));
    coefficients_add_inputs(part, 1, &conductivity, op);
    tally_attach(integrals, part->region, op);
    return op;
}

norm_operators norms_begin(const model *discrete, elstar_vector *u, elstar_vector *rest)
{
    const problem *posed = discrete->posed;
    expression *zero = expression_parse("--exact", "0");
    norm_operators made = {.integrals =
                               tally_create(discrete->runtime, discrete->mesh, discrete->precise,
                                            ELSTAR_DOUBLE, INTEGRAL_COUNT)};
    /* The square of the error has a higher degree than the rule of simplices and prisms. */
    const bool finer = posed->exact && discrete->mesh_info.shape_counts[ELSTAR_TENSOR] <
                                           discrete->mesh_info.total_cell_count;
    terms all = finer ? model_terms(discrete, discrete->precise,
                                    quadrature_of_points(discrete->rule.points))
                      : discrete->all;
    elstar_operator **summands = allocate(all.count, sizeof(elstar_operator *));
    int count = 0;
    for (; count < all.count && !all.items[count].given->on_sides; count++)
        summands[count] =
            create_material(discrete, &all.items[count], posed->exact ? posed->exact : zero, u,
                            rest, &made.integrals);
    check(elstar_operator_create_sum(discrete->runtime, count, summands, &made.sum));
    for (int i = 0; i < count; i++)
        elstar_operator_destroy(summands[i]);
    free((void *)summands);
    if (finer)
        terms_destroy(&all);
    expression_destroy(zero);
    return made;
}

norms norms_integrate(const model *discrete, norm_operators *made)
{
    const problem *posed = discrete->posed;
    check(elstar_operator_apply_add(made->sum, NULL, NULL));
    elstar_operator_destroy(made->sum);
    tally_read(&made->integrals);
    const norms result = {.measure = tally_total(&made->integrals, MEASURE),
                          .energy = tally_total(&made->integrals, ENERGY),
                          .error = sqrt(tally_total(&made->integrals, SQUARED_ERROR))};
    tally_destroy(&made->integrals);
    if (!isfinite(result.energy))
        fail("the solution's energy is beyond the range of double precision; give the problem in "
             "other units");
    if (posed->exact && !isfinite(result.error))
        fail("%s is NaN or infinite somewhere in the mesh, or the square of the error overflows",
             expression_label(posed->exact));
    return result;
}
