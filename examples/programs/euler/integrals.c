/* Integrals of the state, by the quadrature of its own nodes. */
#include "euler/integrals.h"

#include "common/program.h"

integrator integrator_create(const model *flow)
{
    integrator sums = {.flow = flow, .weights = model_create_vector(flow, 1)};
    elstar_vector *mass = model_begin_from_places(flow, sums.weights, 1);
    check(elstar_geometry_compute(ELSTAR_OPTIONS(elstar_geometry_options, .cells = flow->info.cells,
                                                 .dimension = flow->info.dimension,
                                                 .degree = flow->info.degree, .mass = mass),
                                  flow->info.precise_coordinates));
    model_end_from_places(mass, sums.weights);
    check(elstar_vector_sum(sums.weights, &sums.measure));
    return sums;
}

void integrator_destroy(integrator *sums)
{
    integrator_shrink(sums);
    elstar_vector_destroy(sums->weights);
}

integrals integrator_integrate(integrator *sums)
{
    const model *flow = sums->flow;
    integrals found = {.count = flow->info.variables + 2};
    for (int k = 0; k < found.count; k++)
        if (!sums->parts[k])
            sums->parts[k] = model_create_vector(flow, 1);
    elstar_vector *const inputs[] = {flow->u, sums->weights};
    check(elstar_qfunction_apply(flow->fields.integrands, 2, inputs, found.count, sums->parts));
    for (int k = 0; k < found.count; k++)
        check(elstar_vector_sum(sums->parts[k], &found.values[k]));
    return found;
}

void integrator_shrink(integrator *sums)
{
    for (int k = 0; k < MAX_INTEGRALS; k++) {
        elstar_vector_destroy(sums->parts[k]);
        sums->parts[k] = NULL;
    }
}

double integrator_entropy_rate(const integrator *sums)
{
    const model *flow = sums->flow;
    elstar_vector *rate = model_create_vector(flow, flow->info.variables);
    elstar_vector *parts = model_create_vector(flow, 1);
    elstar_vector *const inputs[] = {flow->u, rate, sums->weights};
    double total = 0;
    check(elstar_dg_apply(flow->dg, flow->clock.time, flow->u, rate));
    check(elstar_qfunction_apply(flow->fields.entropy_rate, 3, inputs, 1, &parts));
    check(elstar_vector_sum(parts, &total));
    elstar_vector_destroy(parts);
    elstar_vector_destroy(rate);
    return total;
}
