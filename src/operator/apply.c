/* The public ways to apply an operator. */
#include "codelets/restriction/restriction.h"
#include "operator/operator.h"

static elstar_status check_active(const elstar_operator *op, const elstar_layout *layout,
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
    TRY(check_active(op, op->x_layout, x, "x", "input"));
    TRY(check_active(op, op->y_layout, y, "y", "output"));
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

static elstar_status submit_diagonal(struct submission *submission, elstar_operator *op,
                                     struct application_request request, elstar_vector *result)
{
    TRY(check_active(op, op->y_layout, result, "the diagonal", "output"));
    for (int m = 0; m < op->member_count; m++)
        TRY(term_load_staged(op->members[m]->term));
    request.kind = APPLY_DIAGONAL;
    request.masked = true;
    return operator_submit(submission, op, request, NULL, result);
}

elstar_status elstar_operator_diagonal(elstar_operator *op, elstar_vector *diagonal)
{
    REQUIRE_GIVEN(op);
    REQUIRE_GIVEN(diagonal);
    if (op->member_count == 0)
        return elstar_vector_fill(diagonal, 0);
    SUBMISSION(submission, op->runtime);
    TRY(operator_prepare_square(op, "the diagonal"));
    return submit_diagonal(&submission, op, (struct application_request){0}, diagonal);
}

/* Sets the constrained entries of one component to 1, in every copy. */
static elstar_status submit_ones(struct submission *submission, const struct target *target, int b,
                                 int component, const elstar_vector *y)
{
    const struct target_rows *all = &target->batches[b];
    const int node = layout_host_node(target->layout, b);
    SCOPED uint32_t *rows = NULL;
    int64_t count = 0;
    TRY(ALLOCATE(rows, all->count));
    if (all->count > 0)
        TRY(buffer_download(&all->rows, node, rows));
    for (int64_t i = 0; i < all->count; i++)
        if (layout_partner(target->layout, b, rows[i], component) == rows[i])
            rows[count++] = rows[i];
    if (count == 0)
        return ELSTAR_OK;
    struct buffer chosen __attribute__((cleanup(buffer_free))) = {0};
    TRY(buffer_upload(&chosen, node, rows, count, sizeof *rows));
    struct task task =
        task_begin(submission, layout_site(target->layout, b),
                   (struct task_label){FAMILY_RESTRICTION, "constrain", b, URGENCY_NORMAL});
    restriction_add_rows(&task, target->layout->precision, &chosen, count, NULL, 1, false,
                         &y->buffers[b]);
    return task_submit(&task);
}

elstar_status elstar_operator_block_diagonal(elstar_operator *op, int column, elstar_vector *result)
{
    REQUIRE_GIVEN(op);
    REQUIRE_GIVEN(result);
    if (op->member_count == 0)
        return elstar_vector_fill(result, 0);
    SCOPED_OBJECT elstar_vector *native = NULL;
    SUBMISSION(submission, op->runtime);
    TRY(operator_prepare_square(op, "the block diagonal"));
    const int components = op->y_layout->components;
    REQUIRE(column >= 0 && column < components,
            "operator %s: its point blocks have no column %d; its layout has %d components",
            operator_name(op), column, components);
    if (components == 1)
        return submit_diagonal(&submission, op, (struct application_request){0}, result);
    TRY(vector_for_writing(&submission, result, op->y_layout, false, &native));
    TRY(submit_diagonal(&submission, op,
                        (struct application_request){.blocks = true, .column = column}, native));
    for (int b = 0; b < op->root->batch_count; b++)
        TRY(submit_ones(&submission, operator_y_target(op), b, column, native));
    return vector_finish_writing(&submission, result, native);
}

static elstar_status copy_constrained(struct submission *submission, const elstar_operator *op,
                                      const elstar_vector *from, const elstar_vector *to)
{
    const struct target *target = operator_y_target(op);
    for (int b = 0; b < op->root->batch_count; b++) {
        struct task task =
            task_begin(submission, partition_site(op->root, b),
                       (struct task_label){FAMILY_RESTRICTION, "constrain", b, URGENCY_NORMAL});
        restriction_add_rows(&task, target->layout->precision, &target->batches[b].rows,
                             target->batches[b].count, &from->buffers[b], 0, false,
                             &to->buffers[b]);
        TRY(task_submit(&task));
    }
    return ELSTAR_OK;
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
