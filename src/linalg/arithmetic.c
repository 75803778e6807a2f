/* Updates of whole vectors. */
#include "linalg/node_exchange.h"
#include "linalg/number.h"

static const struct buffer *copy_for(const elstar_number *number, struct site site)
{
    return number ? replicas_for(&number->copies, site) : NULL;
}

static elstar_status submit_update(struct submission *submission, enum vector_operation operation,
                                   elstar_factor alpha, const elstar_vector *a, elstar_factor beta,
                                   const elstar_vector *b, const elstar_vector *y)
{
    const elstar_layout *layout = y->layout;
    const char *name = operation == VECTOR_FILL ? "fill" : "update";
    for (int i = 0; i < layout->batch_count; i++) {
        const struct site site = layout_site(layout, i);
        struct commands commands = commands_begin(
            submission, site, (struct label){FAMILY_VECTOR, name, i, URGENCY_NORMAL});
        vector_add_update(
            &commands,
            (struct vector_update){
                .operation = operation,
                .alpha = alpha.constant,
                .beta = beta.constant,
                .ratios = {{copy_for(alpha.numerator, site), copy_for(alpha.denominator, site)},
                           {copy_for(beta.numerator, site), copy_for(beta.denominator, site)}},
                .a = whole(a ? &a->buffers[i] : NULL),
                .b = whole(b ? &b->buffers[i] : NULL),
                .y = whole(&y->buffers[i]),
                .count = layout->batches[i].length,
                .precision = layout->precision});
        TRY(commands_submit(&commands));
    }
    return ELSTAR_OK;
}

static elstar_factor constant(double value)
{
    return (elstar_factor){.constant = value};
}

elstar_status vector_submit_update(struct submission *submission, enum vector_operation operation,
                                   double alpha, const elstar_vector *a, double beta,
                                   const elstar_vector *b, elstar_vector *y)
{
    return submit_update(submission, operation, constant(alpha), a, constant(beta), b, y);
}

static elstar_status combine(enum vector_operation operation, elstar_factor alpha, elstar_vector *a,
                             elstar_factor beta, elstar_vector *b, elstar_vector *y)
{
    enum { NUMBERS = 4 };
    const elstar_number *numbers[NUMBERS] = {alpha.numerator, alpha.denominator, beta.numerator,
                                             beta.denominator};
    SCOPED_OBJECT elstar_vector *native_a = NULL, *native_b = NULL, *native_y = NULL;
    SUBMISSION(submission, y->layout->runtime);
    for (int i = 0; i < NUMBERS; i++)
        TRY(number_for_reading(&submission, numbers[i]));
    const bool reads_y = operation == VECTOR_ROW_SIZES || operation == VECTOR_IDENTITY_ROWS;
    TRY(vector_for_writing(&submission, y, y->layout, reads_y, &native_y));
    if (a)
        TRY(vector_for_reading(&submission, a, y->layout, &native_a));
    if (b)
        TRY(vector_for_reading(&submission, b, y->layout, &native_b));
    TRY(vector_written(&submission, y));
    return submit_update(&submission, operation, alpha, native_a, beta, native_b, y);
}

elstar_status vector_combine(enum vector_operation operation, double alpha, elstar_vector *a,
                             double beta, elstar_vector *b, elstar_vector *y)
{
    return combine(operation, constant(alpha), a, constant(beta), b, y);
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
    return elstar_vector_update(constant(alpha), x, constant(beta), y);
}

elstar_status elstar_vector_update(elstar_factor alpha, elstar_vector *x, elstar_factor beta,
                                   elstar_vector *y)
{
    REQUIRE_GIVEN(x);
    REQUIRE_GIVEN(y);
    return beta.constant == 0 ? combine(VECTOR_SCALE, alpha, x, constant(0), NULL, y)
                              : combine(VECTOR_AXPBY, alpha, x, beta, y, y);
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
        struct commands commands =
            commands_begin(&submission, layout_site(layout, b),
                           (struct label){FAMILY_VECTOR, "noise", b, URGENCY_NORMAL});
        commands_overwrite(&commands, &y->buffers[b]);
        vector_add_update(
            &commands, (struct vector_update){.operation = VECTOR_NOISE,
                                              .alpha = (double)(stream * layout->batch_count + b),
                                              .y = whole(&y->buffers[b]),
                                              .count = layout->batches[b].owned,
                                              .precision = layout->precision});
        batch_add_zeros(&commands, y, b, layout->batches[b].owned);
        TRY(commands_submit(&commands));
    }
    TRY(vector_written(&submission, y));
    return node_exchange_submit(&submission, y);
}
