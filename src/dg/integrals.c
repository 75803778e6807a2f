/* Integrates a function of the state over the mesh. Devices integrate over each cell and add up
 * their batches' cells, and the host adds up the batches. */
#include "dg/measure.h"
#include "linalg/vector.h"

static elstar_status take_function(elstar_dg *dg, elstar_qfunction *function, int count)
{
    const struct dg_plan *law = &dg->law.plan;
    struct dg_integrand *self = &dg->integrand;
    const int batch_count = dg->cells->batch_count;
    dg_integrand_clear(self, batch_count);
    self->plan = (struct dg_plan){.precision = law->precision,
                                  .dimension = law->dimension,
                                  .nodes = law->nodes,
                                  .variables = law->variables,
                                  .fields = law->fields,
                                  .prepared = law->variables + law->fields,
                                  .integrands = count,
                                  .call_count = 1,
                                  .calls = {{.name = function->name, .source = function->source}},
                                  .roles = {DG_ROLE_INTEGRAND}};
    TRY(ALLOCATE(self->of_cells, batch_count));
    TRY(ALLOCATE(self->totals, batch_count));
    for (int b = 0; b < batch_count; b++)
        if (dg->cells->batches[b].count > 0) {
            TRY(buffer_create(&self->of_cells[b], dg->cells->batches[b].count,
                              (size_t)count * sizeof(double)));
            TRY(buffer_create_on_host(&self->totals[b], count, sizeof(double)));
        }
    self->function = object_retain(function);
    return ELSTAR_OK;
}

elstar_status dg_prepare_integrals(elstar_dg *dg, elstar_qfunction *function, int count)
{
    struct dg_integrand *self = &dg->integrand;
    if (function != self->function || count != self->plan.integrands)
        TRY(take_function(dg, function, count));
    for (int b = 0; b < dg->cells->batch_count; b++)
        if (dg->cells->batches[b].count > 0)
            TRY(dg_load_for_batch(dg, &self->plan, b, self->kernels));
    return ELSTAR_OK;
}

static elstar_status submit_batch(const struct pass *pass, int b)
{
    const elstar_dg *dg = pass->dg;
    const struct dg_integrand *self = &dg->integrand;
    const struct elements own = partition_elements(dg->cells, b, self->plan.precision);
    struct commands commands =
        commands_begin(pass->submission, layout_site(dg->layout, b),
                       (struct label){FAMILY_SPLIT_FORM, "integrals", b, URGENCY_NORMAL});
    dg_add(
        &commands, &self->kernels[own.lanes == 1], &self->plan, DG_JOB_INTEGRATE,
        (struct dg_arguments){
            .end = own.count, .count = own.count, .lanes = own.lanes, .time = pass->scalars.time},
        &(struct dg_buffers){.u = &pass->u->buffers[b],
                             .fields = pass->fields ? &pass->fields->buffers[b] : NULL,
                             .coordinates = &dg->coordinates->buffers[b],
                             .metrics = &dg->metrics->buffers[b],
                             .inverse_jacobian = &dg->inverse_jacobian->buffers[b],
                             .integrals = &self->of_cells[b],
                             .contexts = {&self->function->context}});
    for (int64_t k = 0; k < self->plan.integrands; k++)
        vector_add_reduction(&commands, VECTOR_SUM, 1, ELSTAR_DOUBLE,
                             (struct span){&self->of_cells[b], k * own.count}, NULL, own.count,
                             (struct span){&self->totals[b], k});
    return commands_submit(&commands);
}

elstar_status dg_submit_integrals(const struct pass *pass)
{
    for (int b = 0; b < pass->dg->cells->batch_count; b++)
        if (pass->dg->cells->batches[b].count > 0)
            TRY(submit_batch(pass, b));
    return ELSTAR_OK;
}

elstar_status dg_collect_integrals(const elstar_dg *dg, double *integrals)
{
    double totals[ELSTAR_MAX_VARIABLES];
    for (int b = 0; b < dg->cells->batch_count; b++) {
        if (dg->cells->batches[b].count == 0)
            continue;
        TRY(buffer_download(&dg->integrand.totals[b], layout_host_node(dg->layout, b), totals));
        for (int k = 0; k < dg->integrand.plan.integrands; k++)
            integrals[k] += totals[k];
    }
    return ELSTAR_OK;
}
