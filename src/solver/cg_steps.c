/* The iterations of conjugate gradients:
 *
 *     q = A p        alpha = rho / p·q        r -= alpha q
 *     z = M r        rho = r·z                x += alpha p,  p = z + beta p
 *
 * The devices wait for each other twice, for p·q and for rho. An operator's shared nodes travel
 * along with the first. The variants with one wait find p·q as a difference, which cancels on the
 * badly conditioned problems that must be solved too. */
#include "solver/cg_steps.h"

#include "linalg/sums.h"

elstar_status cg_create(struct cg *s, elstar_map *map, elstar_map *preconditioner, elstar_vector *x,
                        int report_count)
{
    elstar_layout *layout = map->layout;
    elstar_vector *entries = preconditioner ? map_entries(preconditioner) : NULL;
    const struct cg_state zeros = {0};
    s->runtime = layout->runtime;
    s->map = object_retain(map);
    s->preconditioner = entries ? NULL : object_retain(preconditioner);
    s->x = object_retain(x);
    if (entries) {
        TRY(vector_take(entries, layout, ACCESS_READ, &s->inverse_diagonal));
        TRY(history_merge(&s->history, &s->inverse_diagonal->history));
    }
    TRY(elstar_vector_create(layout, &s->r));
    TRY(elstar_vector_create(layout, &s->p));
    TRY(elstar_vector_create(layout, &s->q));
    if (s->preconditioner)
        TRY(elstar_vector_create(layout, &s->z));
    else
        s->z = object_retain(s->r);
    TRY(ALLOCATE(s->reports, report_count));
    s->report_count = report_count;
    for (int i = 0; i < report_count; i++)
        TRY(buffer_create_on_host(&s->reports[i].buffer, 1, sizeof zeros));
    return replicas_create(&s->scalars, placement_of(layout, false), s->runtime, &zeros,
                           sizeof zeros);
}

void cg_clear(struct cg *s)
{
    for (int i = 0; i < s->report_count; i++) {
        buffer_free(&s->reports[i].buffer);
        history_clear(&s->reports[i].history);
    }
    free(s->reports);
    history_clear(&s->history);
    replicas_clear(&s->scalars);
    object_release(s->x);
    object_release(s->r);
    object_release(s->z);
    object_release(s->p);
    object_release(s->q);
    object_release(s->inverse_diagonal);
    object_release(s->preconditioner);
    object_release(s->map);
}

/* ---- Commands ---- */

/* The scalars and the vectors all depend on each other, and on the input that is new. */
static elstar_status depend_on(struct cg *s, struct submission *submission,
                               const elstar_vector *input)
{
    TRY(history_merge(&submission->history, &s->history));
    TRY(history_merge(&submission->history, &input->history));
    history_clear(&s->history);
    return history_merge(&s->history, &submission->history);
}

static elstar_status begin_sums(const struct cg *s, struct submission *submission, int words,
                                struct reduction *sums)
{
    return reduction_begin(sums, submission, words, false, s->r->layout);
}

/* Takes each device's scalars through a stage. */
static elstar_status advance(const struct cg *s, struct submission *submission, enum cg_stage stage,
                             struct terms sums, const struct cg_report *report)
{
    const struct placement *at = &s->scalars.placement;
    FOR_EACH_DEVICE(d, at->devices) {
        struct commands commands =
            commands_begin(submission, at->sites[d],
                           (struct label){FAMILY_VECTOR, "cg scalars", 0, URGENCY_NORMAL});
        cg_add_advance(&commands, stage, s->settings, sums, &s->scalars.buffers[d],
                       report && d == at->lead ? &report->buffer : NULL);
        TRY(commands_submit(&commands));
    }
    return ELSTAR_OK;
}

/* With `sums`, this is the residual's update, which writes its parts; else the direction's. */
static elstar_status update(const struct cg *s, struct submission *submission,
                            struct reduction *sums, bool first)
{
    const elstar_layout *layout = s->r->layout;
    for (int b = 0; b < layout->batch_count; b++) {
        if (layout->batches[b].length == 0)
            continue;
        struct commands commands =
            commands_begin(submission, layout_site(layout, b),
                           sums ? (struct label){FAMILY_VECTOR, "cg residual", b, URGENCY_HIGH}
                                : (struct label){FAMILY_VECTOR, "cg direction", b, URGENCY_NORMAL});
        const struct cg_batch batch = {
            .state = replicas_for(&s->scalars, commands.site),
            .sums = sums ? reduction_add_part(sums, &commands) : NULL,
            .x = &s->x->buffers[b],
            .r = &s->r->buffers[b],
            .z = &s->z->buffers[b],
            .p = &s->p->buffers[b],
            .q = &s->q->buffers[b],
            .inverse_diagonal = s->inverse_diagonal ? &s->inverse_diagonal->buffers[b] : NULL,
            .count = layout->batches[b].length,
            .owned = layout->batches[b].owned,
            .precision = layout->precision};
        if (sums)
            cg_add_residual(&commands, &batch, first);
        else
            cg_add_direction(&commands, &batch);
        TRY(commands_submit(&commands));
    }
    return ELSTAR_OK;
}

/* ---- An iteration ---- */

static elstar_status find_alpha(struct cg *s)
{
    elstar_operator *op = map_operator(s->map);
    struct reduction curvature;
    TRY(op ? elstar_operator_prepare(op, NULL, NULL) : elstar_map_apply(s->map, s->p, s->q));
    SUBMISSION(submission, s->runtime);
    TRY(begin_sums(s, &submission, 1, &curvature));
    if (op)
        TRY(operator_submit(&submission, op,
                            (struct application_request){.masked = true, .product = &curvature},
                            s->p, s->q));
    else
        TRY(vector_reduce_terms(&curvature, &(struct vector_term){VECTOR_DOT, 1, s->p, s->q},
                                false));
    TRY(depend_on(s, &submission, s->q));
    return advance(s, &submission, CG_ALPHA, curvature.terms, NULL);
}

static elstar_status find_direction(struct cg *s, struct submission *submission, bool first,
                                    struct terms sums, struct cg_report *report)
{
    TRY(advance(s, submission, first ? s->opening : CG_BETA, sums, report));
    TRY(update(s, submission, NULL, first));
    if (report) {
        report->pending = true;
        history_clear(&report->history);
        TRY(history_merge(&report->history, &s->history));
    }
    TRY(vector_written(submission, s->x));
    return vector_written(submission, s->p);
}

/* Where z is r, or a diagonal times r, the residual's update finds rho too. */
static elstar_status finish_directly(struct cg *s, bool first, struct cg_report *report)
{
    struct reduction sums;
    SUBMISSION(submission, s->runtime);
    TRY(depend_on(s, &submission, s->r));
    TRY(begin_sums(s, &submission, 2, &sums));
    TRY(update(s, &submission, &sums, first));
    TRY(reduction_finish(&sums));
    return find_direction(s, &submission, first, sums.terms, report);
}

/* If `preview` is not NULL, it receives r·r. */
static elstar_status find_residual(struct cg *s, bool first, const struct cg_report *preview)
{
    struct reduction sums;
    SUBMISSION(submission, s->runtime);
    TRY(depend_on(s, &submission, s->r));
    TRY(begin_sums(s, &submission, 2, &sums));
    TRY(update(s, &submission, &sums, first));
    TRY(vector_written(&submission, s->r));
    if (!preview)
        return ELSTAR_OK;
    TRY(reduction_finish(&sums));
    return advance(s, &submission, CG_ONLY_SUM, sums.terms, preview);
}

/* A solve that is finished has no new z, and keeps the sums of its preview. */
static elstar_status use_preconditioned(struct cg *s, bool first, struct cg_report *report)
{
    const struct vector_term terms[] = {{VECTOR_DOT, 1, s->r, s->z}, {VECTOR_DOT, 1, s->r, s->r}};
    struct reduction sums = {.terms.precision = s->r->layout->precision};
    SUBMISSION(submission, s->runtime);
    TRY(depend_on(s, &submission, s->z));
    if (!s->finished) {
        TRY(begin_sums(s, &submission, 2, &sums));
        TRY(vector_reduce_terms(&sums, terms, false));
    }
    return find_direction(s, &submission, first, sums.terms, report);
}

static elstar_status download(const struct cg *s, const struct cg_report *report,
                              struct cg_state *state)
{
    const struct device *lead = runtime_device(s->runtime, s->scalars.placement.lead);
    return buffer_download(&report->buffer, lead->host_node, state);
}

/* Whether the latest iteration, or the next, should reach the tolerance at the latest rate. */
static bool end_is_near(const struct cg *s)
{
    const double steps = (double)(s->submitted + 1 - s->reported.iterations);
    return s->has_tolerance && s->rate > 0 &&
           s->reported.residual_squared * pow(s->rate, steps) <= s->settings.threshold_squared;
}

/* All that follows alpha. `report`, which is not pending and may be NULL, is made if it is `due` or
 * the solve ends.
 *
 * A preconditioner may cost far more than a wait, and late reports would let it run twice in vain.
 * So near the end the host looks at each residual. The last iteration's z is not used, and the
 * result is the same either way. */
static elstar_status finish_iteration(struct cg *s, bool first, struct cg_report *report, bool due)
{
    if (!s->preconditioner)
        return finish_directly(s, first, due ? report : NULL);
    s->submitted += !first;
    const struct cg_report *preview = end_is_near(s) ? report : NULL;
    TRY(find_residual(s, first, preview));
    if (preview) {
        struct cg_state state = {0};
        TRY(download(s, preview, &state));
        s->finished = state.sums[1] <= s->settings.threshold_squared;
    }
    if (!s->finished)
        TRY(elstar_map_apply(s->preconditioner, s->r, s->z));
    return use_preconditioned(s, first, due || s->finished ? report : NULL);
}

elstar_status cg_submit_start(struct cg *s, enum cg_stage opening, bool reports)
{
    for (int i = 0; i < s->report_count; i++)
        s->reports[i].pending = false;
    s->opening = opening;
    s->finished = false;
    s->submitted = s->reported.iterations;
    s->rate = 0;
    TRY(history_merge(&s->history, &s->x->history));
    return finish_iteration(s, true, reports ? s->reports : NULL, true);
}

elstar_status cg_submit_iterations(struct cg *s, int64_t count, struct cg_report *report)
{
    SEQUENCE(sequence, s->runtime, !s->map->calls_back && !s->preconditioner);
    for (int64_t i = 1; i <= count && !s->finished; i++) {
        TRY(find_alpha(s));
        TRY(finish_iteration(s, false, report, i == count));
    }
    return ELSTAR_OK;
}

elstar_status cg_read_report(struct cg *s, struct cg_report *report, struct cg_state *state)
{
    if (!report->pending)
        return ELSTAR_OK;
    report->pending = false;
    TRY(download(s, report, state));
    TRY_TOGETHER(s->runtime->team, history_check(&report->history));
    if (state->iterations > s->reported.iterations)
        s->rate = pow(state->residual_squared / s->reported.residual_squared,
                      1 / (double)(state->iterations - s->reported.iterations));
    s->reported = *state;
    return ELSTAR_OK;
}
