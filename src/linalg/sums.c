/* Reductions of whole vectors. */
#include "linalg/sums.h"

#include <float.h>

#include "linalg/number.h"

/* A batch whose nodes other ranks own has a part too, so that the result shows its failures. */
elstar_status vector_reduce_terms(struct reduction *reduction, const struct vector_term *terms,
                                  bool all_copies)
{
    const elstar_layout *layout = terms->x->layout;
    for (int b = 0; b < layout->batch_count; b++) {
        const struct layout_batch *batch = &layout->batches[b];
        if (batch->length == 0)
            continue;
        struct commands commands =
            commands_begin(reduction->submission, layout_site(layout, b),
                           (struct label){FAMILY_VECTOR, "reduce", b, URGENCY_HIGH});
        const struct buffer *part = reduction_add_part(reduction, &commands);
        for (int i = 0; i < reduction->terms.words; i++)
            vector_add_reduction(&commands, terms[i].kind, terms[i].scale, layout->precision,
                                 (struct span){&terms[i].x->buffers[b], 0},
                                 terms[i].y ? &terms[i].y->buffers[b] : NULL,
                                 all_copies ? batch->length : batch->owned, (struct span){part, i});
        commands_mark_independent(&commands, 0);
        TRY(commands_submit(&commands));
    }
    return reduction_finish(reduction);
}

/* The vectors of some terms, as they lie in one layout. */
struct operands {
    int count;
    elstar_vector *x[PART_WORDS], *y[PART_WORDS];
};

static void operands_clear(struct operands *operands)
{
    for (int i = 0; i < operands->count; i++) {
        object_release(operands->x[i]);
        object_release(operands->y[i]);
    }
}

/* Up to PART_WORDS reductions of one kind. The entries of `y` may be NULL. */
static elstar_status reduce(struct vector_term kind, int count, elstar_vector *const *x,
                            elstar_vector *const *y, bool for_host, elstar_number *const *results)
{
    elstar_layout *layout = vector_counted_layout(x[0]);
    struct operands native __attribute__((cleanup(operands_clear))) = {.count = count};
    struct vector_term terms[PART_WORDS];
    struct reduction reduction;
    SUBMISSION(submission, layout->runtime);
    for (int i = 0; i < count; i++) {
        TRY(vector_for_reading(&submission, x[i], layout, &native.x[i]));
        if (y[i])
            TRY(vector_for_reading(&submission, y[i], layout, &native.y[i]));
        terms[i] = (struct vector_term){kind.kind, kind.scale, native.x[i], native.y[i]};
    }
    TRY(reduction_begin(&reduction, &submission, count, vector_takes_largest(kind.kind), layout));
    TRY(vector_reduce_terms(&reduction, terms, false));
    return numbers_take(&reduction, layout, for_host, results);
}

elstar_status elstar_vector_dots(int count, elstar_vector *const *x, elstar_vector *const *y,
                                 elstar_number *const *results)
{
    REQUIRE(count >= 0, "%s: count is negative", __func__);
    if (count == 0)
        return ELSTAR_OK;
    REQUIRE_GIVEN(x);
    REQUIRE_GIVEN(y);
    REQUIRE_GIVEN(results);
    for (int i = 0; i < count; i++)
        REQUIRE(x[i] && y[i] && results[i], "%s: %s[%d] is NULL", __func__,
                !x[i]   ? "x"
                : !y[i] ? "y"
                        : "results",
                i);
    for (int first = 0, end = 0; first < count; first = end) {
        while (end < MIN(count, first + PART_WORDS) &&
               vector_counted_layout(x[end]) == vector_counted_layout(x[first]))
            end++;
        TRY(reduce((struct vector_term){.kind = VECTOR_DOT}, end - first, x + first, y + first,
                   false, results + first));
    }
    return ELSTAR_OK;
}

elstar_status vector_measure(enum vector_reduction kind, double scale, elstar_vector *x,
                             elstar_vector *y, double *result)
{
    SCOPED_OBJECT elstar_number *number = NULL;
    TRY(number_new(x->layout->runtime, &number));
    TRY(reduce((struct vector_term){.kind = kind, .scale = scale}, 1, &x, &y, true, &number));
    return elstar_number_read(number, result);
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

/* If the squares overflow or underflow, x is scaled by a power of two, which changes no digit. */
elstar_status vector_length(elstar_vector *x, double squares, double *length)
{
    double scale = 1;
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
    if (norm == ELSTAR_NORM_2) {
        double squares = 0;
        TRY(vector_measure(VECTOR_SUM_OF_SQUARES, 1, x, NULL, &squares));
        return vector_length(x, squares, result);
    }
    return vector_measure(norm == ELSTAR_NORM_1 ? VECTOR_SUM_OF_MAGNITUDES
                                                : VECTOR_LARGEST_MAGNITUDE,
                          1, x, NULL, result);
}

/* ---- Several results for the host ---- */

elstar_status reading_submit(struct reading *reading, int count, const struct vector_term *terms)
{
    const elstar_layout *layout = terms->x->layout;
    struct span results[PART_WORDS];
    struct reduction reduction;
    SUBMISSION(submission, layout->runtime);
    const struct placement at = placement_of(layout, true);
    reading->runtime = layout->runtime;
    reading->host_node = runtime_device(layout->runtime, at.lead)->host_node;
    TRY(buffer_create(&reading->buffer, count, sizeof(double)));
    for (int i = 0; i < count; i++) {
        results[i] = (struct span){&reading->buffer, i};
        TRY(history_merge(&submission.history, &terms[i].x->history));
        if (terms[i].y)
            TRY(history_merge(&submission.history, &terms[i].y->history));
    }
    TRY(history_merge(&reading->history, &submission.history));
    TRY(reduction_begin(&reduction, &submission, count, vector_takes_largest(terms->kind), layout));
    TRY(vector_reduce_terms(&reduction, terms, false));
    struct commands commands = commands_begin(
        &submission, at.sites[at.lead], (struct label){FAMILY_VECTOR, "join", 0, URGENCY_NORMAL});
    number_add_join(&commands, reduction.terms, results);
    return commands_submit(&commands);
}

elstar_status reading_wait(const struct reading *reading, double *results)
{
    elstar_status status = buffer_download(&reading->buffer, reading->host_node, results);
    if (status == ELSTAR_OK)
        status = history_check(&reading->history);
    TRY_TOGETHER(reading->runtime->team, status);
    return ELSTAR_OK;
}

void reading_clear(struct reading *reading)
{
    buffer_free(&reading->buffer);
    history_clear(&reading->history);
}

elstar_status vector_measure_all(int count, const struct vector_term *terms, double *results)
{
    for (int first = 0; first < count; first += PART_WORDS) {
        struct reading reading __attribute__((cleanup(reading_clear))) = {0};
        TRY(reading_submit(&reading, MIN(count - first, PART_WORDS), terms + first));
        TRY(reading_wait(&reading, results + first));
    }
    return ELSTAR_OK;
}
