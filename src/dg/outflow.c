/* Integrates what flows out through the groups of the boundary. Devices integrate over each side,
 * and the host adds up the sides. */
#include <string.h>

#include "dg/dg.h"
#include "linalg/vector.h"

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

static elstar_status prepare(elstar_dg *dg)
{
    TRY(dg_settle(dg));
    if (!dg->outflows)
        TRY(ALLOCATE(dg->outflows, dg->cells->batch_count));
    for (int b = 0; b < dg->cells->batch_count; b++)
        if (dg->faces.batches[b].named_count > 0)
            TRY(prepare_batch(dg, b));
    return ELSTAR_OK;
}

static elstar_status submit(elstar_dg *dg, double time, elstar_vector *u, struct history *history)
{
    SCOPED_OBJECT elstar_vector *fields = NULL, *native = NULL;
    SUBMISSION(submission, dg->runtime);
    TRY_TOGETHER(dg->runtime->team, prepare(dg));
    TRY(dg_read_fields(&submission, dg, &fields));
    TRY(vector_for_reading(&submission, u, dg->layout, &native));
    const struct pass pass = {.submission = &submission,
                              .dg = dg,
                              .fields = fields,
                              .u = native,
                              .scalars = {.time = time, .only_boundary = true}};
    if (dg->viscous)
        TRY(dg_submit_gradient(&pass));
    TRY(dg_submit_outflow(&pass));
    return history_merge(history, &submission.history);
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

static elstar_status add_batches(const elstar_dg *dg, struct history *history, double *fluxes)
{
    for (int b = 0; b < dg->cells->batch_count; b++)
        if (dg->faces.batches[b].named_count > 0)
            TRY(add_batch(dg, b, fluxes));
    return history_check(history);
}

elstar_status elstar_dg_boundary_fluxes(elstar_dg *dg, double time, elstar_vector *u,
                                        double *fluxes)
{
    REQUIRE_GIVEN(dg);
    REQUIRE_GIVEN(u);
    REQUIRE_GIVEN(fluxes);
    REQUIRE(dg->faces.group_count > 0, "DG: its options name no boundaries to integrate over");
    const int64_t count = (int64_t)dg->faces.group_count * dg->law.plan.variables;
    struct history history __attribute__((cleanup(history_clear))) = {0};
    TRY(submit(dg, time, u, &history));
    memset(fluxes, 0, (size_t)count * sizeof *fluxes);
    TRY_TOGETHER(dg->runtime->team, add_batches(dg, &history, fluxes));
    team_reduce(dg->runtime->team, ELSTAR_REDUCE_SUM, count, fluxes);
    return ELSTAR_OK;
}
