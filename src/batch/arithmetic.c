/* Updates and reductions of whole vectors. */
#include <float.h>

#include "batch/exchange.h"

elstar_status vector_submit_update(struct submission *submission, enum vector_operation operation,
                                   double alpha, const elstar_vector *a, double beta,
                                   const elstar_vector *b, elstar_vector *y)
{
    const elstar_layout *layout = y->layout;
    for (int i = 0; i < layout->batch_count; i++) {
        struct task task = task_begin(
            submission, layout_home(layout, i),
            (struct task_label){FAMILY_VECTOR, operation == VECTOR_FILL ? "fill" : "update", i,
                                URGENCY_NORMAL});
        vector_add_update(&task, (struct vector_update){.operation = operation,
                                                        .alpha = alpha,
                                                        .beta = beta,
                                                        .a = whole(a ? &a->buffers[i] : NULL),
                                                        .b = whole(b ? &b->buffers[i] : NULL),
                                                        .y = whole(&y->buffers[i]),
                                                        .count = layout->batches[i].length,
                                                        .precision = layout->precision});
        TRY(task_submit(&task));
    }
    return ELSTAR_OK;
}

void batch_add_zeros(struct task *task, const elstar_vector *y, int batch, int64_t first)
{
    vector_add_update(task,
                      (struct vector_update){.operation = VECTOR_FILL,
                                             .y = {&y->buffers[batch], first},
                                             .count = y->layout->batches[batch].length - first,
                                             .precision = y->layout->precision});
}

elstar_status vector_combine(enum vector_operation operation, double alpha, elstar_vector *a,
                             double beta, elstar_vector *b, elstar_vector *y)
{
    SCOPED_OBJECT elstar_vector *native_a = NULL, *native_b = NULL, *native_y = NULL;
    SUBMISSION(submission, y->layout->runtime);
    TRY(vector_for_writing(&submission, y, y->layout, operation >= VECTOR_ROW_SIZES, &native_y));
    if (a)
        TRY(vector_for_reading(&submission, a, y->layout, &native_a));
    if (b)
        TRY(vector_for_reading(&submission, b, y->layout, &native_b));
    TRY(vector_written(&submission, y));
    return vector_submit_update(&submission, operation, alpha, native_a, beta, native_b, y);
}

elstar_status elstar_vector_fill(elstar_vector *y, double value)
{
    REQUIRE_GIVEN(y);
    return vector_combine(VECTOR_FILL, value, NULL, 0, NULL, y);
}

elstar_status elstar_vector_copy(elstar_vector *x, elstar_vector *y)
{
    REQUIRE_GIVEN(x);
    REQUIRE_GIVEN(y);
    return vector_combine(VECTOR_SCALE, 1, x, 0, NULL, y);
}

elstar_status elstar_vector_axpby(double alpha, elstar_vector *x, double beta, elstar_vector *y)
{
    REQUIRE_GIVEN(x);
    REQUIRE_GIVEN(y);
    return beta == 0 ? vector_combine(VECTOR_SCALE, alpha, x, 0, NULL, y)
                     : vector_combine(VECTOR_AXPBY, alpha, x, beta, y, y);
}

elstar_status elstar_vector_multiply(elstar_vector *a, elstar_vector *b, elstar_vector *y)
{
    REQUIRE_GIVEN(a);
    REQUIRE_GIVEN(b);
    REQUIRE_GIVEN(y);
    return vector_combine(VECTOR_MULTIPLY, 0, a, 0, b, y);
}

elstar_status elstar_vector_invert(elstar_vector *y)
{
    REQUIRE_GIVEN(y);
    return vector_combine(VECTOR_INVERT, 0, y, 0, NULL, y);
}

/* A node's owner draws its numbers, and the exchange gives them to the copies. */
elstar_status vector_randomize(elstar_vector *y, int seed)
{
    const elstar_layout *layout = y->layout;
    const int64_t stream =
        (int64_t)seed * team_size(layout->runtime->team) + team_rank(layout->runtime->team);
    SUBMISSION(submission, layout->runtime);
    for (int b = 0; b < layout->batch_count; b++) {
        struct task task =
            task_begin(&submission, layout_home(layout, b),
                       (struct task_label){FAMILY_VECTOR, "noise", b, URGENCY_NORMAL});
        task_overwrite(&task, &y->buffers[b]);
        vector_add_update(
            &task, (struct vector_update){.operation = VECTOR_NOISE,
                                          .alpha = (double)(stream * layout->batch_count + b),
                                          .y = whole(&y->buffers[b]),
                                          .count = layout->batches[b].owned,
                                          .precision = layout->precision});
        batch_add_zeros(&task, y, b, layout->batches[b].owned);
        TRY(task_submit(&task));
    }
    TRY(vector_written(&submission, y));
    return exchange_submit(&submission, y);
}

/* One number for each batch. */
struct parts {
    int count;
    struct buffer *buffers;
    struct history history;
};

static void parts_clear(struct parts *parts)
{
    buffers_free(parts->buffers, parts->count);
    history_clear(&parts->history);
}

static elstar_status submit_reduction(enum vector_reduction reduction, double scale,
                                      elstar_vector *x, elstar_vector *y, struct parts *parts)
{
    elstar_layout *layout = vector_counted_layout(x);
    SCOPED_OBJECT elstar_vector *a = NULL, *b = NULL;
    SUBMISSION(submission, layout->runtime);
    TRY(vector_for_reading(&submission, x, layout, &a));
    if (y)
        TRY(vector_for_reading(&submission, y, layout, &b));
    TRY(history_merge(&parts->history, &submission.history));
    TRY(ALLOCATE(parts->buffers, layout->batch_count));
    parts->count = layout->batch_count;
    for (int i = 0; i < layout->batch_count; i++) {
        if (layout->batches[i].owned == 0)
            continue;
        TRY(buffer_create(&parts->buffers[i], 1, sizeof(double)));
        struct task task =
            task_begin(&submission, layout_home(layout, i),
                       (struct task_label){FAMILY_VECTOR, "reduce", i, URGENCY_HIGH});
        vector_add_reduction(&task, reduction, scale, layout->precision, &a->buffers[i],
                             b ? &b->buffers[i] : NULL, layout->batches[i].owned,
                             &parts->buffers[i]);
        TRY(task_submit(&task));
    }
    return ELSTAR_OK;
}

/* The batches' parts are joined in order, so the result does not depend on the scheduler. */
elstar_status vector_measure(enum vector_reduction reduction, double scale, elstar_vector *x,
                             elstar_vector *y, double *result)
{
    struct parts parts __attribute__((cleanup(parts_clear))) = {0};
    const elstar_layout *layout = vector_counted_layout(x);
    TRY(submit_reduction(reduction, scale, x, y, &parts));
    double total = 0;
    for (int b = 0; b < parts.count; b++) {
        double part = 0;
        if (parts.buffers[b].handle)
            TRY(buffer_download(&parts.buffers[b], layout_host_node(layout, b), &part));
        total = vector_takes_largest(reduction) ? vector_larger(total, part) : total + part;
    }
    /* No part waits for a batch whose nodes other ranks own, yet its tasks may fail. */
    if (layout->runtime->team) {
        vector_settle(x);
        vector_settle(y ? y : x);
    }
    TRY_TOGETHER(layout->runtime->team, history_check(&parts.history));
    team_reduce(layout->runtime->team,
                vector_takes_largest(reduction) ? ELSTAR_REDUCE_MAX : ELSTAR_REDUCE_SUM, 1, &total);
    *result = total;
    return ELSTAR_OK;
}

elstar_status elstar_vector_dot(elstar_vector *x, elstar_vector *y, double *result)
{
    REQUIRE_GIVEN(x);
    REQUIRE_GIVEN(y);
    REQUIRE_GIVEN(result);
    return vector_measure(VECTOR_DOT, 1, x, y, result);
}

elstar_status elstar_vector_sum(elstar_vector *x, double *result)
{
    REQUIRE_GIVEN(x);
    REQUIRE_GIVEN(result);
    return vector_measure(VECTOR_SUM, 1, x, NULL, result);
}

/* A power of two changes no digit. One of these brings any squares that left the range back. */
static elstar_status find_length(elstar_vector *x, double *length)
{
    double squares = 0, scale = 1;
    TRY(vector_measure(VECTOR_SUM_OF_SQUARES, scale, x, NULL, &squares));
    if (x->layout->precision == ELSTAR_DOUBLE && (squares < 0x1p-900 || squares > DBL_MAX)) {
        scale = squares < 1 ? 0x1p600 : 0x1p-600;
        TRY(vector_measure(VECTOR_SUM_OF_SQUARES, scale, x, NULL, &squares));
    }
    *length = sqrt(squares) / scale;
    return ELSTAR_OK;
}

elstar_status elstar_vector_norm(elstar_vector *x, elstar_norm norm, double *result)
{
    REQUIRE_GIVEN(x);
    REQUIRE_GIVEN(result);
    REQUIRE((unsigned)norm <= ELSTAR_NORM_MAX, "there is no norm %d", (int)norm);
    if (norm == ELSTAR_NORM_2)
        return find_length(x, result);
    return vector_measure(norm == ELSTAR_NORM_1 ? VECTOR_SUM_OF_MAGNITUDES
                                                : VECTOR_LARGEST_MAGNITUDE,
                          1, x, NULL, result);
}
