/* The tasks of conjugate gradients. */
#include "solver/cg_steps.h"

#include "solver/joining.h"

void cg_clear(struct cg *s)
{
    for (int i = 0; i < s->report_count; i++) {
        buffer_free(&s->reports[i].buffer);
        history_clear(&s->reports[i].history);
    }
    free(s->reports);
    history_clear(&s->history);
    buffer_free(&s->state);
    tree_clear(&s->tree);
    buffers_free(s->sums, s->batch_count);
    free(s->batches);
    free(s->batch_numbers);
    object_release(s->x);
    object_release(s->r);
    object_release(s->z);
    object_release(s->p);
    object_release(s->q);
    object_release(s->inverse_diagonal);
}

/* ---- Tasks ---- */

static elstar_status end_task(struct cg *s)
{
    const elstar_status status = s->task.submission ? task_submit(&s->task) : ELSTAR_OK;
    s->task.submission = NULL;
    return status;
}

/* The task for the next step of batch i, or of the scalars if i is -1. Steps share a task where
 * they could not overlap: a stage's steps on one GPU, and all stages if there is nothing else. */
static struct task *next_task(struct cg *s, struct submission *submission, int i, const char *name)
{
    const int b = i < 0 ? 0 : s->batch_numbers[i];
    const int home = i < 0 ? s->home : layout_home(s->r->layout, b);
    if (s->task.submission && (s->in_one_stream || (i > 0 && s->task.home == home &&
                                                    device_set_has(s->resident_gpus, home))))
        return &s->task;
    const elstar_status status = end_task(s);
    s->task = task_begin(
        submission, home,
        (struct task_label){FAMILY_VECTOR, s->in_one_stream ? "cg" : name, b, URGENCY_HIGH});
    task_try(&s->task, status);
    return &s->task;
}

static void add_dot(struct cg *s, struct submission *submission, bool of_direction)
{
    for (int i = 0; i < s->batch_count; i++) {
        const struct cg_batch *batch = &s->batches[i];
        struct task *task = next_task(s, submission, i, "cg dot");
        if (!of_direction) /* r·r is in the same buffer, and must stay */
            task_keep(task, batch->sums);
        vector_add_reduction(task, VECTOR_DOT, 1, batch->precision,
                             of_direction ? batch->p : batch->r, of_direction ? batch->q : batch->z,
                             batch->owned, batch->sums);
    }
}

static void add_advance(struct cg *s, struct submission *submission, enum cg_stage stage,
                        const struct cg_report *report)
{
    struct cg_advance sum = {.stage = CG_ONLY_SUM,
                             .settings = s->settings,
                             .parts = s->sums,
                             .part_count = s->batch_count,
                             .precision = s->r->layout->precision};
    struct task *task = next_task(s, submission, -1, "cg scalars");
    for (int l = 0; l < s->tree.level_count; l++) {
        struct tree_level *level = &s->tree.levels[l];
        sum.state = &level->parts[level->own];
        cg_add_advance(task, sum);
        elstar_status status = end_task(s);
        if (status == ELSTAR_OK)
            status = tree_submit(&s->tree, level);
        task = next_task(s, submission, -1, "cg scalars");
        task_try(task, status);
        sum.parts = level->parts;
        sum.part_count = level->part_count;
    }
    sum.stage = stage;
    sum.state = &s->state;
    sum.report = report ? &report->buffer : NULL;
    cg_add_advance(task, sum);
}

/* From q = A p to the new residual and its sums. */
static void add_first_half(struct cg *s, struct submission *submission, bool first)
{
    if (!first) {
        add_dot(s, submission, true);
        add_advance(s, submission, CG_ALPHA, NULL);
    }
    for (int i = 0; i < s->batch_count; i++)
        cg_add_residual(next_task(s, submission, i, "cg residual"), &s->batches[i], first);
}

/* From z to the new solution and direction. */
static void add_second_half(struct cg *s, struct submission *submission, bool first,
                            const struct cg_report *report)
{
    if (s->given.precondition)
        add_dot(s, submission, false);
    add_advance(s, submission, first ? s->opening : CG_BETA, report);
    for (int i = 0; i < s->batch_count; i++)
        cg_add_direction(next_task(s, submission, i, "cg direction"), &s->batches[i]);
}

enum half { FIRST_HALF = 1, SECOND_HALF = 2 };

static elstar_status add_steps(struct cg *s, struct submission *submission, int halves, bool first,
                               struct cg_report *report)
{
    TRY(history_merge(&submission->history, &s->history));
    TRY(history_merge(&submission->history, halves & FIRST_HALF ? &s->q->history : &s->z->history));
    TRY(history_merge(&s->history, &submission->history));
    if (halves & FIRST_HALF)
        add_first_half(s, submission, first);
    if (halves & SECOND_HALF)
        add_second_half(s, submission, first, report);
    TRY(end_task(s));
    if (report) {
        report->pending = true;
        TRY(history_merge(&report->history, &s->history));
    }
    if (halves & SECOND_HALF)
        TRY(vector_written(submission, s->x));
    return vector_written(submission, halves & SECOND_HALF ? s->p : s->r);
}

static elstar_status submit_steps(struct cg *s, int halves, bool first, struct cg_report *report)
{
    SUBMISSION(submission, s->runtime);
    return add_steps(s, &submission, halves, first, report);
}

elstar_status cg_apply(const struct cg *s, elstar_vector *x, elstar_vector *y)
{
    return s->given.op ? elstar_operator_apply(s->given.op, x, y)
                       : error_guard_callback(s->given.apply, s->given.data, x, y,
                                              "conjugate gradients: the caller's operator");
}

elstar_status cg_precondition(const struct cg *s, elstar_vector *r, elstar_vector *z)
{
    return error_guard_callback(s->given.precondition, s->given.data, r, z,
                                "conjugate gradients: the caller's preconditioner");
}

static elstar_status download(const struct cg *s, const struct cg_report *report,
                              struct cg_state *state)
{
    return buffer_download(&report->buffer, runtime_device(s->runtime, s->home)->host_node, state);
}

/* Whether the latest iteration, or the next, should reach the tolerance at the latest rate. */
static bool end_is_near(const struct cg *s)
{
    const double steps = (double)(s->submitted + 1 - s->reported.iterations);
    return s->given.tolerance > 0 && s->rate > 0 &&
           s->reported.residual_squared * pow(s->rate, steps) <= s->settings.threshold_squared;
}

static elstar_status submit_residual_report(struct cg *s, const struct cg_report *report)
{
    SUBMISSION(submission, s->runtime);
    add_advance(s, &submission, CG_ONLY_SUM, report);
    return end_task(s);
}

/* A callback may cost far more than a wait, and late reports would let it run twice in vain. The
 * last iteration's z is not used, so the result is the same either way. */
static elstar_status look_for_end(struct cg *s, const struct cg_report *report)
{
    struct cg_state state = {0};
    TRY(submit_residual_report(s, report));
    TRY(download(s, report, &state));
    s->finished = state.sums[1] <= s->settings.threshold_squared;
    return ELSTAR_OK;
}

/* `report`, which is not pending and may be NULL, is made if it is `due` or the solve ends. */
static elstar_status submit_update(struct cg *s, bool first, struct cg_report *report, bool due)
{
    if (!s->given.precondition)
        return submit_steps(s, FIRST_HALF | SECOND_HALF, first, due ? report : NULL);
    TRY(submit_steps(s, FIRST_HALF, first, NULL));
    s->submitted += !first;
    if (report && end_is_near(s))
        TRY(look_for_end(s, report));
    if (!s->finished)
        TRY(cg_precondition(s, s->r, s->z));
    return submit_steps(s, SECOND_HALF, first, due || s->finished ? report : NULL);
}

/* On one batch of a GPU nothing can overlap, and every task would leave it idle for some 20 µs. */
static bool can_join(const struct cg *s)
{
    const elstar_operator *op = s->given.op;
    return op && !s->given.precondition && !s->runtime->team && op->root->batch_count == 1 &&
           device_set_has(s->resident_gpus, s->home) && operator_is_fused(op) &&
           layout_matches(op->x_layout, op->y_layout);
}

elstar_status cg_submit_iterations(struct cg *s, int64_t count, struct cg_report *report)
{
    if (!can_join(s)) {
        for (int64_t i = 1; i <= count && !s->finished; i++) {
            TRY(cg_apply(s, s->p, s->q));
            TRY(submit_update(s, false, report, i == count));
        }
        return ELSTAR_OK;
    }
    SUBMISSION(submission, s->runtime);
    struct task all =
        task_begin(&submission, s->home,
                   (struct task_label){FAMILY_FUSED, "cg iterations", 0, URGENCY_NORMAL});
    task_join(&all);
    for (int64_t i = 1; i <= count && all.status == ELSTAR_OK; i++)
        if (task_try(&all,
                     operator_submit(&submission, s->given.op,
                                     (struct application_request){.masked = true}, s->p, s->q)))
            task_try(&all, add_steps(s, &submission, FIRST_HALF | SECOND_HALF, false,
                                     i == count ? report : NULL));
    return task_submit(&all);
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

/* ---- Set-up ---- */

static elstar_status describe_batches(struct cg *s)
{
    const elstar_layout *layout = s->r->layout;
    TRY(ALLOCATE(s->batches, layout->batch_count));
    TRY(ALLOCATE(s->batch_numbers, layout->batch_count));
    TRY(ALLOCATE(s->sums, layout->batch_count));
    int64_t longest = 0;
    s->home = runtime_lead_device(s->runtime);
    for (int b = 0; b < layout->batch_count; b++) {
        const struct layout_batch *own = &layout->batches[b];
        if (own->length == 0)
            continue;
        if (own->length > longest) {
            longest = own->length;
            s->home = layout_home(layout, b);
        }
        const int i = s->batch_count++;
        s->batch_numbers[i] = b;
        s->batches[i] = (struct cg_batch){
            .state = &s->state,
            .sums = &s->sums[i],
            .x = &s->x->buffers[b],
            .r = &s->r->buffers[b],
            .z = &s->z->buffers[b],
            .p = &s->p->buffers[b],
            .q = &s->q->buffers[b],
            .inverse_diagonal = s->inverse_diagonal ? &s->inverse_diagonal->buffers[b] : NULL,
            .count = own->length,
            .owned = own->owned,
            .precision = layout->precision};
        TRY(buffer_create(&s->sums[i], 2, sizeof(double)));
    }
    for (int d = 0; d < s->runtime->machine.device_count; d++)
        s->resident_gpus |= is_resident_gpu(layout->partition, d) ? device_bit(d) : 0;
    s->in_one_stream =
        s->batch_count == 1 || (device_set_has(s->resident_gpus, s->home) &&
                                partition_reach(layout->partition) == device_bit(s->home));
    const int node = runtime_device(s->runtime, s->home)->host_node;
    const struct cg_state zeros = {0};
    TRY(tree_create(&s->tree, s->runtime, node, &zeros, sizeof zeros));
    return buffer_upload(&s->state, node, &zeros, 1, sizeof zeros);
}

elstar_status cg_create_vectors(struct cg *s, elstar_vector *x)
{
    SUBMISSION(submission, s->runtime);
    elstar_layout *layout = vector_counted_layout(x);
    if (s->given.op) {
        TRY(operator_prepare(s->given.op));
        REQUIRE(s->given.op->x_layout && s->given.op->y_layout,
                "conjugate gradients: operator %s needs an active input and output",
                operator_name(s->given.op));
        layout = s->given.op->y_layout;
    }
    TRY(vector_for_writing(&submission, x, layout, true, &s->x));
    if (s->given.jacobi) {
        TRY(elstar_vector_create(layout, &s->inverse_diagonal));
        TRY(elstar_operator_diagonal(s->given.op, s->inverse_diagonal));
        TRY(elstar_vector_invert(s->inverse_diagonal));
        TRY(history_merge(&submission.history, &s->inverse_diagonal->history));
    } else if (s->given.inverse_diagonal) {
        TRY(vector_for_reading(&submission, s->given.inverse_diagonal, layout,
                               &s->inverse_diagonal));
    }
    TRY(elstar_vector_create(layout, &s->r));
    TRY(elstar_vector_create(layout, &s->p));
    TRY(elstar_vector_create(layout, &s->q));
    if (s->given.precondition)
        TRY(elstar_vector_create(layout, &s->z));
    else
        s->z = object_retain(s->r);
    return history_merge(&s->history, &submission.history);
}

elstar_status cg_create_state(struct cg *s, int report_count)
{
    TRY(ALLOCATE(s->reports, report_count));
    s->report_count = report_count;
    for (int i = 0; i < report_count; i++)
        TRY(buffer_create(&s->reports[i].buffer, 1, sizeof(struct cg_state)));
    return describe_batches(s);
}

elstar_status cg_submit_start(struct cg *s, enum cg_stage opening, bool reports)
{
    for (int i = 0; i < s->report_count; i++)
        s->reports[i].pending = false;
    s->opening = opening;
    s->finished = false;
    s->submitted = s->reported.iterations;
    s->rate = 0;
    TRY(history_merge(&s->history, &s->r->history));
    return submit_update(s, true, reports ? s->reports : NULL, true);
}
