/* Integrals of the state, by the quadrature of its own nodes. */
#include "euler/integrals.h"

#include "common/program.h"

#include <string.h>

void integrals_ask(const model *flow, double *sums, elstar_dg_measurements *asked)
{
    asked->integrand = flow->fields.integrands;
    asked->integral_count = flow->info.variables + 4;
    asked->integrals = sums;
}

integrals integrals_from(const model *flow, const double *sums)
{
    const int count = flow->info.variables + 2;
    integrals found = {.count = count, .enstrophy = sums[count], .measure = sums[count + 1]};
    memcpy(found.values, sums, (size_t)count * sizeof *sums);
    return found;
}

integrals integrals_find(const model *flow)
{
    double sums[MAX_SUMS];
    elstar_dg_measurements asked = {.size = sizeof asked};
    integrals_ask(flow, sums, &asked);
    check(elstar_dg_measure(flow->dg, &asked, flow->clock.time, flow->u));
    return integrals_from(flow, sums);
}

/* w J */
static elstar_vector *create_weights(const model *flow)
{
    elstar_vector *weights = model_create_vector(flow, 1);
    elstar_vector *mass = model_begin_from_places(flow, weights, 1);
    check(elstar_geometry_compute(ELSTAR_OPTIONS(elstar_geometry_options, .cells = flow->info.cells,
                                                 .dimension = flow->info.dimension,
                                                 .degree = flow->info.degree, .mass = mass),
                                  flow->info.precise_coordinates));
    model_end_from_places(mass, weights);
    return weights;
}

double integrals_entropy_rate(const model *flow)
{
    elstar_vector *weights = create_weights(flow);
    elstar_vector *rate = model_create_vector(flow, flow->info.variables);
    elstar_vector *parts = model_create_vector(flow, 1);
    elstar_vector *const inputs[] = {flow->u, rate, weights};
    double total = 0;
    check(elstar_dg_apply(flow->dg, flow->clock.time, flow->u, rate));
    check(elstar_qfunction_apply(flow->fields.entropy_rate, 3, inputs, 1, &parts));
    check(elstar_vector_sum(parts, &total));
    elstar_vector_destroy(parts);
    elstar_vector_destroy(rate);
    elstar_vector_destroy(weights);
    return total;
}
