/* The tasks of one evaluation of a DG right-hand side. */
#include "batch/vector.h"
#include "dg/dg.h"

static const struct buffer *buffer_of(const elstar_vector *vector, int b)
{
    return vector ? &vector->buffers[b] : NULL;
}

static struct task begin(const struct pass *pass, int b, enum family family, const char *name,
                         enum urgency urgency)
{
    return task_begin(pass->submission, partition_home(pass->dg->cells, b),
                      (struct task_label){family, name, b, urgency});
}

/* Cells `first` to `end` of a batch. Only its rim needs the halos. */
static void add_job(struct task *task, const struct pass *pass, enum dg_job job, int b,
                    int32_t first, int32_t end)
{
    const elstar_dg *dg = pass->dg;
    const struct elements own = partition_elements(dg->cells, b, dg->law.plan.precision);
    const bool on_rim = first < dg->faces.batches[b].rim_count;
    struct dg_buffers buffers = {.clock = pass->clock,
                                 .findings = pass->findings ? &pass->findings[b] : NULL,
                                 .u = buffer_of(pass->u, b),
                                 .sum = buffer_of(pass->sum, b),
                                 .result = buffer_of(pass->result, b),
                                 .blend = dg->blends ? &dg->blends[b] : NULL,
                                 .fields = buffer_of(pass->fields, b),
                                 .coordinates = buffer_of(dg->coordinates, b),
                                 .metrics = buffer_of(dg->metrics, b),
                                 .inverse_jacobian = buffer_of(dg->inverse_jacobian, b),
                                 .links = &dg->faces.batches[b].links,
                                 .rotations = &dg->faces.batches[b].rotations,
                                 .halo_u = on_rim ? halo_traces(&dg->halo_u, b) : NULL,
                                 .halo_fields = on_rim ? halo_traces(&dg->halo_fields, b) : NULL,
                                 .halo_blend = on_rim ? halo_traces(&dg->halo_blend, b) : NULL,
                                 .spill = &dg->spills[b]};
    for (int i = 0; i < dg->law.plan.call_count; i++)
        buffers.contexts[i] = &dg->law.qfunctions[i]->context;
    struct dg_arguments scalars = pass->scalars;
    scalars.first = first;
    scalars.end = end;
    scalars.count = own.count;
    scalars.lanes = own.lanes;
    dg_add(task, &dg->kernels[own.lanes == 1], &dg->law.plan, job, scalars, &buffers);
}

elstar_status dg_submit_cells(const struct pass *pass, enum dg_job job)
{
    static const char *const names[DG_JOB_COUNT] = {
        [DG_JOB_SURVEY] = "survey", [DG_JOB_SENSE] = "sensor", [DG_JOB_LIMIT] = "limiter"};
    for (int b = 0; b < pass->dg->cells->batch_count; b++) {
        struct task task = begin(pass, b, FAMILY_SPLIT_FORM, names[job], URGENCY_HIGH);
        add_job(&task, pass, job, b, 0, pass->dg->cells->batches[b].count);
        TRY(task_submit(&task));
    }
    return ELSTAR_OK;
}

/* `blends` is NULL unless they go along. */
static elstar_status submit_gather(const struct pass *pass, int b, const struct halo *halo,
                                   const elstar_vector *vector, const struct buffer *blends)
{
    struct task task = begin(pass, b, FAMILY_MIRROR, "mirror gather", URGENCY_HIGH);
    halo_add_gather(&task, halo, b, &vector->buffers[b]);
    if (blends)
        halo_add_gather(&task, &pass->dg->halo_blend, b, &blends[b]);
    TRY(task_submit(&task));
    TRY(halo_send(halo, b));
    return blends ? halo_send(&pass->dg->halo_blend, b) : ELSTAR_OK;
}

static elstar_status submit_scatter(const struct pass *pass, int b, const struct halo *halo,
                                    const struct buffer *blends)
{
    struct task task = begin(pass, b, FAMILY_MIRROR, "mirror scatter", URGENCY_NORMAL);
    halo_add_scatter(&task, halo, b);
    if (blends)
        halo_add_scatter(&task, &pass->dg->halo_blend, b);
    return task_submit(&task);
}

static elstar_status submit_part(const struct pass *pass, int b, bool rim)
{
    const int32_t count = pass->dg->cells->batches[b].count;
    const int32_t rim_count = pass->dg->faces.batches[b].rim_count;
    struct task task = begin(pass, b, FAMILY_SPLIT_FORM, rim ? "split form rim" : "split form core",
                             URGENCY_NORMAL);
    /* Under a clock that has stopped, a stage writes nothing. */
    if (!pass->clock && rim == (rim_count == count))
        task_overwrite(&task, &pass->result->buffers[b]);
    add_job(&task, pass, DG_JOB_STAGE, b, rim ? 0 : rim_count, rim ? rim_count : count);
    return task_submit(&task);
}

/* The traces travel while the cores compute. */
elstar_status dg_submit_stage(const struct pass *pass)
{
    const elstar_dg *dg = pass->dg;
    if (dg->blends)
        TRY(dg_submit_cells(pass, DG_JOB_SENSE));
    for (int b = 0; b < dg->cells->batch_count; b++)
        TRY(submit_gather(pass, b, &dg->halo_u, pass->u, dg->blends));
    for (int b = 0; b < dg->cells->batch_count; b++)
        TRY(submit_part(pass, b, false));
    halo_receive(&dg->halo_u);
    if (dg->blends)
        halo_receive(&dg->halo_blend);
    for (int b = 0; b < dg->cells->batch_count; b++) {
        TRY(submit_scatter(pass, b, &dg->halo_u, dg->blends));
        TRY(submit_part(pass, b, true));
    }
    return ELSTAR_OK;
}

elstar_status dg_read_fields(struct submission *submission, elstar_dg *dg, elstar_vector **fields)
{
    const struct pass pass = {.submission = submission, .dg = dg};
    if (!dg->field_layout)
        return ELSTAR_OK;
    REQUIRE(dg->fields, "DG: the law has fields; give them with elstar_dg_set_fields()");
    TRY(vector_for_reading(submission, dg->fields, dg->field_layout, fields));
    if (dg->fields_version == dg->fields->version)
        return ELSTAR_OK;
    for (int b = 0; b < dg->cells->batch_count; b++)
        TRY(submit_gather(&pass, b, &dg->halo_fields, *fields, NULL));
    halo_receive(&dg->halo_fields);
    for (int b = 0; b < dg->cells->batch_count; b++)
        TRY(submit_scatter(&pass, b, &dg->halo_fields, NULL));
    dg->fields_version = dg->fields->version;
    return ELSTAR_OK;
}

elstar_status elstar_dg_apply(elstar_dg *dg, double time, elstar_vector *u, elstar_vector *rate)
{
    REQUIRE_GIVEN(dg);
    REQUIRE_GIVEN(u);
    REQUIRE_GIVEN(rate);
    REQUIRE(rate != u && rate != dg->fields, "DG: the same vector is both read and written");
    SCOPED_OBJECT elstar_vector *fields = NULL, *native_u = NULL, *native_rate = NULL;
    SUBMISSION(submission, dg->runtime);
    TRY(dg_settle(dg));
    TRY(dg_read_fields(&submission, dg, &fields));
    TRY(vector_for_reading(&submission, u, dg->layout, &native_u));
    TRY(vector_for_writing(&submission, rate, dg->layout, false, &native_rate));
    TRY(vector_written(&submission, rate));
    TRY(dg_submit_stage(&(struct pass){.submission = &submission,
                                       .dg = dg,
                                       .fields = fields,
                                       .u = native_u,
                                       .result = native_rate,
                                       .scalars.time = time}));
    return vector_finish_writing(&submission, rate, native_rate);
}
