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
    elstar_operator_destroy(sums->enstrophy);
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

static void add_given(elstar_operator *op, const model *flow, int components, elstar_vector *vector)
{
    elstar_restriction *nodes = model_create_nodes(flow, components);
    check(elstar_operator_add_input(
        op, ELSTAR_OPTIONS(elstar_field, .restriction = nodes, .vector = vector)));
    elstar_restriction_destroy(nodes);
}

/* From u to each node's part. */
static elstar_operator *create_enstrophy(const integrator *sums)
{
    const model *flow = sums->flow;
    const int d = flow->info.dimension, n = flow->info.degree + 1;
    elstar_restriction *state = model_create_nodes(flow, flow->info.variables);
    elstar_restriction *part = model_create_nodes(flow, 1);
    elstar_basis *basis = NULL;
    elstar_operator *op = NULL;
    check(elstar_basis_create(flow->runtime,
                              ELSTAR_OPTIONS(elstar_basis_options, .dimension = d, .nodes = n,
                                             .points = n, .node_rule = ELSTAR_GAUSS_LOBATTO,
                                             .quadrature = ELSTAR_GAUSS_LOBATTO),
                              &basis));
    check(elstar_operator_create(flow->fields.enstrophy, &op));
    for (elstar_mode mode = ELSTAR_VALUE; mode <= ELSTAR_GRADIENT; mode++)
        check(elstar_operator_add_input(
            op, ELSTAR_OPTIONS(elstar_field, .mode = mode, .restriction = state, .basis = basis)));
    add_given(op, flow, d * d, flow->info.metrics);
    add_given(op, flow, 1, flow->info.inverse_jacobian);
    add_given(op, flow, 1, sums->weights);
    check(elstar_operator_add_output(op, ELSTAR_OPTIONS(elstar_field, .restriction = part)));
    elstar_basis_destroy(basis);
    elstar_restriction_destroy(part);
    elstar_restriction_destroy(state);
    return op;
}

double integrator_enstrophy(integrator *sums)
{
    double total = 0;
    if (!sums->enstrophy)
        sums->enstrophy = create_enstrophy(sums);
    if (!sums->parts[0])
        sums->parts[0] = model_create_vector(sums->flow, 1);
    check(elstar_operator_apply(sums->enstrophy, sums->flow->u, sums->parts[0]));
    check(elstar_vector_sum(sums->parts[0], &total));
    return total;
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
