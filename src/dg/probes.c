/* Reads a state at fixed points. */
#include <string.h>

#include "dg/locate.h"
#include "dg/measure.h"
#include "linalg/vector.h"

struct batch_probes {
    int count;
    int *numbers;                 /* among the caller's points */
    struct buffer probes, values; /* as in dg_probe_arguments */
};

static void probes_clear(void *self)
{
    elstar_dg_probes *probes = self;
    for (int b = 0; probes->batches && b < probes->dg->cells->batch_count; b++) {
        free(probes->batches[b].numbers);
        buffer_free(&probes->batches[b].probes);
        buffer_free(&probes->batches[b].values);
    }
    free(probes->batches);
    object_release(probes->dg);
}

static elstar_status fill_batch(elstar_dg_probes *probes, const struct location *locations, int b)
{
    const elstar_dg *dg = probes->dg;
    struct batch_probes *own = &probes->batches[b];
    SCOPED struct dg_probe *found = NULL;
    TRY(ALLOCATE(found, own->count));
    TRY(ALLOCATE(own->numbers, own->count));
    for (int p = 0, i = 0; p < probes->count; p++)
        if (locations[p].batch == b) {
            found[i] = locations[p].probe;
            own->numbers[i++] = p;
        }
    TRY(buffer_upload(&own->probes, layout_host_node(dg->layout, b), found, own->count,
                      sizeof *found));
    return buffer_create_on_host(&own->values, own->count,
                                 (size_t)dg->law.plan.variables * sizeof(double));
}

static elstar_status fill_batches(elstar_dg_probes *probes, const struct location *locations)
{
    SUBMISSION(submission, probes->dg->runtime);
    TRY(ALLOCATE(probes->batches, probes->dg->cells->batch_count));
    for (int p = 0; p < probes->count; p++)
        if (locations[p].batch >= 0)
            probes->batches[locations[p].batch].count++;
    for (int b = 0; b < probes->dg->cells->batch_count; b++)
        if (probes->batches[b].count > 0)
            TRY(fill_batch(probes, locations, b));
    return ELSTAR_OK;
}

elstar_status elstar_dg_probes_create(elstar_dg *dg, int count, const double *points,
                                      elstar_dg_probes **probes)
{
    REQUIRE_GIVEN(probes);
    *probes = NULL;
    REQUIRE_GIVEN(dg);
    REQUIRE_GIVEN(points);
    REQUIRE(count > 0, "DG: the count of probes is %d, and must be positive", count);
    SCOPED struct location *locations = NULL;
    SCOPED_OBJECT elstar_dg_probes *self = NULL;
    TRY(ALLOCATE(locations, count));
    TRY(OBJECT_CREATE(self, probes_clear));
    self->dg = object_retain(dg);
    self->count = count;
    TRY(dg_locate(dg, count, points, locations));
    TRY_TOGETHER(dg->runtime->team, fill_batches(self, locations));
    *probes = TAKE(self);
    return ELSTAR_OK;
}

void elstar_dg_probes_destroy(elstar_dg_probes *probes)
{
    object_release(probes);
}

elstar_status dg_submit_probes(const struct pass *pass, const elstar_dg_probes *probes)
{
    const elstar_dg *dg = probes->dg;
    const struct dg_plan *plan = &dg->law.plan;
    for (int b = 0; b < dg->cells->batch_count; b++) {
        const struct batch_probes *own = &probes->batches[b];
        if (own->count == 0)
            continue;
        const struct elements cells = partition_elements(dg->cells, b, plan->precision);
        struct commands commands =
            commands_begin(pass->submission, layout_site(dg->layout, b),
                           (struct label){FAMILY_SPLIT_FORM, "probes", b, URGENCY_NORMAL});
        const struct dg_probe_arguments scalars = {.count = cells.count,
                                                   .lanes = cells.lanes,
                                                   .probe_count = own->count,
                                                   .variables = plan->variables,
                                                   .n = plan->nodes,
                                                   .nodes = dg->nodes_per_cell};
        dg_add_probes(&commands, scalars, plan->precision, &pass->u->buffers[b], &own->probes,
                      &own->values);
        TRY(commands_submit(&commands));
    }
    return ELSTAR_OK;
}

elstar_status dg_collect_probes(const elstar_dg_probes *probes, double *values)
{
    const elstar_dg *dg = probes->dg;
    const int64_t variables = dg->law.plan.variables;
    SCOPED double *found = NULL;
    TRY(ALLOCATE(found, probes->count * variables));
    for (int b = 0; b < dg->cells->batch_count; b++) {
        const struct batch_probes *own = &probes->batches[b];
        if (own->count > 0)
            TRY(buffer_download(&own->values, layout_host_node(dg->layout, b), found));
        for (int64_t i = 0; i < own->count; i++)
            memcpy(&values[own->numbers[i] * variables], &found[i * variables],
                   (size_t)variables * sizeof *values);
    }
    return ELSTAR_OK;
}
