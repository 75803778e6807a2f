/* The public ways to apply an operator. */
#include "codelets/restriction/restriction.h"
#include "operator/operator.h"

elstar_status operator_check_active(const elstar_operator *op, const elstar_layout *layout,
                                    const elstar_vector *vector, const char *name, const char *role)
{
    REQUIRE(vector || !layout, "operator %s: %s is NULL, but there is an active %s",
            operator_name(op), name, role);
    REQUIRE(layout || !vector, "operator %s: it has no active %s, so %s must be NULL",
            operator_name(op), role, name);
    REQUIRE(!vector || vector->layout->length == layout->length,
            "operator %s: the length of %s is %lld, but its active %s needs a length of %lld",
            operator_name(op), name, (long long)vector->layout->length, role,
            (long long)layout->length);
    return ELSTAR_OK;
}

static elstar_status apply(elstar_operator *op, struct application_request request,
                           elstar_vector *x, elstar_vector *y)
{
    if (op->member_count == 0)
        return y && request.kind == APPLY_SET ? elstar_vector_fill(y, 0) : ELSTAR_OK;
    SUBMISSION(submission, op->runtime);
    TRY(operator_prepare(op));
    TRY(operator_check_active(op, op->x_layout, x, "x", "input"));
    TRY(operator_check_active(op, op->y_layout, y, "y", "output"));
    return operator_submit(&submission, op, request, x, y);
}

elstar_status elstar_operator_apply(elstar_operator *op, elstar_vector *x, elstar_vector *y)
{
    REQUIRE_GIVEN(op);
    return apply(op, (struct application_request){.kind = APPLY_SET, .masked = true}, x, y);
}

elstar_status elstar_operator_apply_add(elstar_operator *op, elstar_vector *x, elstar_vector *y)
{
    REQUIRE_GIVEN(op);
    return apply(op, (struct application_request){.kind = APPLY_ADD, .masked = true}, x, y);
}

elstar_status elstar_operator_apply_unconstrained(elstar_operator *op, elstar_vector *x,
                                                  elstar_vector *y)
{
    REQUIRE_GIVEN(op);
    return apply(op, (struct application_request){.kind = APPLY_SET, .masked = false}, x, y);
}

elstar_status operator_prepare_square(elstar_operator *op, const char *purpose)
{
    TRY(operator_prepare(op));
    bool square = op->x_layout && op->y_layout;
    for (int m = 0; square && m < op->member_count; m++) {
        const struct term *term = op->members[m]->term;
        for (int f = 0; f < term->plan.source_count; f++)
            square = square && (!field_is_active(&term->fields[f]) ||
                                layout_matches(term->fields[f].restriction->layout, op->y_layout));
    }
    REQUIRE(square, "operator %s: %s needs an active input and output, all in one layout",
            operator_name(op), purpose);
    return ELSTAR_OK;
}

static elstar_status copy_constrained(struct submission *submission, const elstar_operator *op,
                                      const elstar_vector *from, const elstar_vector *to)
{
    const struct target *target = operator_y_target(op);
    for (int b = 0; b < op->root->batch_count; b++) {
        struct commands commands =
            commands_begin(submission, partition_site(op->root, b),
                           (struct label){FAMILY_RESTRICTION, "constrain", b, URGENCY_NORMAL});
        restriction_add_rows(&commands, target->layout->precision, &target->batches[b].rows,
                             target->batches[b].count, &from->buffers[b], 0, false,
                             &to->buffers[b]);
        TRY(commands_submit(&commands));
    }
    return ELSTAR_OK;
}

elstar_status operator_copy_constrained(elstar_operator *op, elstar_vector *from, elstar_vector *to)
{
    SCOPED_OBJECT elstar_vector *read = NULL, *written = NULL;
    SUBMISSION(submission, op->runtime);
    TRY(operator_plan(op));
    TRY(vector_for_reading(&submission, from, op->y_layout, &read));
    TRY(vector_for_writing(&submission, to, op->y_layout, true, &written));
    TRY(copy_constrained(&submission, op, read, written));
    return vector_finish_writing(&submission, to, written);
}

elstar_status elstar_operator_lift(elstar_operator *op, elstar_vector *values, elstar_vector *b)
{
    REQUIRE_GIVEN(op);
    REQUIRE_GIVEN(values);
    REQUIRE_GIVEN(b);
    if (op->member_count == 0)
        return ELSTAR_OK;
    SCOPED_OBJECT elstar_vector *given = NULL, *right = NULL, *boundary = NULL, *effect = NULL;
    SUBMISSION(submission, op->runtime);
    TRY(operator_prepare_square(op, "lifting"));
    TRY(vector_for_reading(&submission, values, op->y_layout, &given));
    TRY(vector_for_writing(&submission, b, op->y_layout, true, &right));
    TRY(elstar_vector_create(op->y_layout, &boundary));
    TRY(elstar_vector_create(op->y_layout, &effect));
    TRY(copy_constrained(&submission, op, given, boundary));
    TRY(operator_submit(&submission, op, (struct application_request){.kind = APPLY_SET}, boundary,
                        effect));
    TRY(vector_submit_update(&submission, VECTOR_AXPBY, -1, effect, 1, right, right));
    TRY(copy_constrained(&submission, op, boundary, right));
    return vector_finish_writing(&submission, b, right);
}
