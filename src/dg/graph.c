/* The commands of one evaluation of a DG right-hand side. */
#include "dg/dg.h"
#include "linalg/vector.h"

static const struct buffer *buffer_of(const elstar_vector *vector, int b)
{
    return vector ? &vector->buffers[b] : NULL;
}

static struct site site_of(const elstar_dg *dg, int b)
{
    return layout_site(dg->layout, b);
}

static struct commands begin(const struct pass *pass, int b, enum family family, const char *name,
                             enum urgency urgency)
{
    return commands_begin(pass->submission, site_of(pass->dg, b),
                          (struct label){family, name, b, urgency});
}

/* Cells `first` to `end` of a batch. Only its rim needs the halos. */
static void add_job(struct commands *commands, const struct pass *pass, enum dg_job job, int b,
                    int32_t first, int32_t end)
{
    const elstar_dg *dg = pass->dg;
    const struct elements own = partition_elements(dg->cells, b, dg->law.plan.precision);
    const bool on_rim = job != DG_JOB_OUTFLOW && first < dg->faces.batches[b].rim_count;
    struct dg_buffers buffers = {.clock =
                                     pass->clock ? replicas_for(pass->clock, commands->site) : NULL,
                                 .findings = pass->findings ? &pass->findings[b] : NULL,
                                 .u = buffer_of(pass->u, b),
                                 .old_sum = buffer_of(pass->old_sum, b),
                                 .sum = buffer_of(pass->sum, b),
                                 .result = buffer_of(pass->result, b),
                                 .blend = dg->blends ? &dg->blends[b] : NULL,
                                 .viscous = buffer_of(dg->viscous, b),
                                 .fields = buffer_of(pass->fields, b),
                                 .coordinates = buffer_of(dg->coordinates, b),
                                 .metrics = buffer_of(dg->metrics, b),
                                 .inverse_jacobian = buffer_of(dg->inverse_jacobian, b),
                                 .links = &dg->faces.batches[b].links,
                                 .rotations = &dg->faces.batches[b].rotations,
                                 .halo_u = on_rim ? halo_traces(&dg->halo_u, b) : NULL,
                                 .halo_fields = on_rim ? halo_traces(&dg->halo_fields, b) : NULL,
                                 .halo_blend = on_rim ? halo_traces(&dg->halo_blend, b) : NULL,
                                 .halo_viscous = on_rim ? halo_traces(&dg->halo_viscous, b) : NULL,
                                 .spill = &dg->spills[b],
                                 .boundary = &dg->faces.batches[b].named,
                                 .integrals = dg->outflows ? &dg->outflows[b] : NULL};
    for (int i = 0; i < dg->law.plan.call_count; i++)
        buffers.contexts[i] = &dg->law.qfunctions[i]->context;
    struct dg_arguments scalars = pass->scalars;
    scalars.first = first;
    scalars.end = end;
    scalars.count = own.count;
    scalars.lanes = own.lanes;
    scalars.shock_limit = dg->shock_limit;
    const struct dg_kernels *kernels = job == DG_JOB_OUTFLOW ? dg->outflow_kernels : dg->kernels;
    dg_add(commands, &kernels[own.lanes == 1], &dg->law.plan, job, scalars, &buffers);
}

elstar_status dg_submit_cells(const struct pass *pass, enum dg_job job)
{
    static const char *const names[DG_JOB_COUNT] = {
        [DG_JOB_SURVEY] = "survey", [DG_JOB_SENSE] = "sensor", [DG_JOB_LIMIT] = "limiter"};
    for (int b = 0; b < pass->dg->cells->batch_count; b++) {
        const int32_t count = pass->dg->cells->batches[b].count;
        if (count == 0)
            continue;
        struct commands commands = begin(pass, b, FAMILY_SPLIT_FORM, names[job], URGENCY_HIGH);
        add_job(&commands, pass, job, b, 0, count);
        if (job == DG_JOB_SURVEY)
            dg_add_report(&commands, &pass->findings[b],
                          reduction_add_part(pass->reports, &commands));
        TRY(commands_submit(&commands));
    }
    return ELSTAR_OK;
}

elstar_status dg_submit_outflow(const struct pass *pass)
{
    for (int b = 0; b < pass->dg->cells->batch_count; b++) {
        struct commands commands = begin(pass, b, FAMILY_SPLIT_FORM, "outflow", URGENCY_NORMAL);
        add_job(&commands, pass, DG_JOB_OUTFLOW, b, 0, pass->dg->faces.batches[b].named_count);
        TRY(commands_submit(&commands));
    }
    return ELSTAR_OK;
}

/* An array, one buffer for each batch, and the halo of its traces. */
struct traced {
    const struct buffer *arrays;
    struct halo *halo;
};

static elstar_status send_traces(const struct pass *pass, int count, const struct traced *traced)
{
    for (int i = 0; i < count; i++)
        TRY(exchange_begin(traced[i].halo->exchange, &traced[i].halo->buffers));
    for (int b = 0; b < pass->dg->cells->batch_count; b++) {
        struct commands commands = begin(pass, b, FAMILY_MIRROR, "mirror gather", URGENCY_HIGH);
        for (int i = 0; i < count; i++)
            exchange_add_gather(&commands, traced[i].halo->buffers, b, &traced[i].arrays[b]);
        TRY(commands_submit(&commands));
        for (int i = 0; i < count; i++)
            TRY(exchange_send(traced[i].halo->buffers, b));
    }
    return ELSTAR_OK;
}

static elstar_status receive_traces(const struct pass *pass, int count, const struct traced *traced)
{
    for (int i = 0; i < count; i++)
        exchange_receive(traced[i].halo->buffers);
    for (int b = 0; b < pass->dg->cells->batch_count; b++) {
        struct commands commands = begin(pass, b, FAMILY_MIRROR, "mirror scatter", URGENCY_NORMAL);
        for (int i = 0; i < count; i++)
            exchange_add_scatter(&commands, traced[i].halo->buffers, b, &traced[i].halo->traces[b]);
        TRY(commands_submit(&commands));
    }
    return ELSTAR_OK;
}

/* The cells that wait for the traces. That is all of them where nothing is gained by starting the
 * others earlier. */
static int32_t count_waiting(const elstar_dg *dg, int b)
{
    const int32_t rim_count = dg->faces.batches[b].rim_count;
    const int32_t count = dg->cells->batches[b].count;
    return rim_count == 0 || exchange_can_overlap(dg->halo_u.exchange, b, site_of(dg, b))
               ? rim_count
               : count;
}

static elstar_status submit_parts(const struct pass *pass, enum dg_job job, bool rims)
{
    static const char *const names[DG_JOB_COUNT][2] = {
        [DG_JOB_STAGE] = {"split form core", "split form rim"},
        [DG_JOB_GRADIENT] = {"gradient core", "gradient rim"}};
    const bool is_stage = job == DG_JOB_STAGE;
    for (int b = 0; b < pass->dg->cells->batch_count; b++) {
        const int32_t count = pass->dg->cells->batches[b].count;
        const int32_t waiting = count_waiting(pass->dg, b);
        struct commands commands =
            begin(pass, b, FAMILY_SPLIT_FORM, names[job][rims], URGENCY_NORMAL);
        /* Under a clock that has stopped, a stage writes nothing, and its result must stay. */
        if (!(is_stage && pass->clock) && rims == (waiting == count))
            commands_overwrite(&commands,
                               buffer_of(is_stage ? pass->result : pass->dg->viscous, b));
        add_job(&commands, pass, job, b, rims ? 0 : waiting, rims ? waiting : count);
        TRY(commands_submit(&commands));
    }
    return ELSTAR_OK;
}

/* The traces travel while the cores compute. */
static elstar_status submit_with_traces(const struct pass *pass, enum dg_job job, int count,
                                        const struct traced *traced)
{
    TRY(send_traces(pass, count, traced));
    TRY(submit_parts(pass, job, false));
    TRY(receive_traces(pass, count, traced));
    return submit_parts(pass, job, true);
}

elstar_status dg_submit_gradient(const struct pass *pass)
{
    const struct traced traced = {pass->u->buffers, &pass->dg->halo_u};
    return submit_with_traces(pass, DG_JOB_GRADIENT, 1, &traced);
}

/* After a gradient pass, the traces of u are there already. */
elstar_status dg_submit_stage(const struct pass *pass)
{
    elstar_dg *dg = pass->dg;
    const struct traced traced[] = {dg->viscous
                                        ? (struct traced){dg->viscous->buffers, &dg->halo_viscous}
                                        : (struct traced){pass->u->buffers, &dg->halo_u},
                                    {dg->blends, &dg->halo_blend}};
    if (dg->viscous)
        TRY(dg_submit_gradient(pass));
    if (dg->blends)
        TRY(dg_submit_cells(pass, DG_JOB_SENSE));
    return submit_with_traces(pass, DG_JOB_STAGE, dg->blends ? 2 : 1, traced);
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
    const struct traced traced = {(*fields)->buffers, &dg->halo_fields};
    TRY(send_traces(&pass, 1, &traced));
    TRY(receive_traces(&pass, 1, &traced));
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
