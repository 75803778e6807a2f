/* Integrates what flows out through the groups of the boundary. Devices integrate over each side,
 * and the host adds up the sides. */
#include "dg/measure.h"

static elstar_status prepare_batch(elstar_dg *dg, int b)
{
    struct dg_plan plan = dg->law.plan;
    plan.only_outflow = true;
    TRY(dg_load_for_batch(dg, &plan, b, dg->outflow_kernels));
    const int64_t count = dg->faces.batches[b].named_count;
    const size_t bytes = (size_t)plan.variables * sizeof(double);
    if (dg->outflows[b].handle)
        return ELSTAR_OK;
    return (count * (int64_t)bytes <= BUFFER_SMALL_BYTES ? buffer_create_on_host : buffer_create)(
        &dg->outflows[b], count, bytes);
}

elstar_status dg_prepare_fluxes(elstar_dg *dg)
{
    if (!dg->outflows)
        TRY(ALLOCATE(dg->outflows, dg->cells->batch_count));
    for (int b = 0; b < dg->cells->batch_count; b++)
        if (dg->faces.batches[b].named_count > 0)
            TRY(prepare_batch(dg, b));
    return ELSTAR_OK;
}

elstar_status dg_submit_fluxes(const struct pass *pass)
{
    struct pass on_boundary = *pass;
    on_boundary.scalars.only_boundary = true;
    if (pass->dg->viscous)
        TRY(dg_submit_gradient(&on_boundary));
    return dg_submit_outflow(&on_boundary);
}

static elstar_status add_batch(const elstar_dg *dg, int b, double *fluxes)
{
    const struct batch_faces *own = &dg->faces.batches[b];
    const int64_t variables = dg->law.plan.variables;
    const int node = layout_host_node(dg->layout, b);
    const double *outflows = NULL;
    TRY(buffer_open(&dg->outflows[b], ACCESS_READ, node, (void **)&outflows));
    for (int64_t i = 0; i < own->named_count; i++)
        for (int64_t v = 0; v < variables; v++)
            fluxes[own->groups[i] * variables + v] += outflows[i * variables + v];
    buffer_close(&dg->outflows[b], node);
    return ELSTAR_OK;
}

elstar_status dg_collect_fluxes(const elstar_dg *dg, double *fluxes)
{
    for (int b = 0; b < dg->cells->batch_count; b++)
        if (dg->faces.batches[b].named_count > 0)
            TRY(add_batch(dg, b, fluxes));
    return ELSTAR_OK;
}
