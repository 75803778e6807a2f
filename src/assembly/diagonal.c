/* An operator's diagonal, and the columns of its point blocks. */
#include "assembly/element_diagonal.h"
#include "codelets/restriction/restriction.h"

static elstar_status submit_diagonal(struct submission *submission, elstar_operator *op,
                                     struct application_request request, elstar_vector *result)
{
    TRY(operator_check_active(op, op->y_layout, result, "the diagonal", "output"));
    if (!request.blocks)
        TRY(operator_load_diagonal(op));
    for (int m = 0; request.blocks && m < op->member_count; m++)
        TRY(term_load_staged(op->members[m]->term));
    request.kind = APPLY_DIAGONAL;
    request.masked = true;
    request.submit_diagonal = diagonal_submit;
    return operator_submit(submission, op, request, NULL, result);
}

elstar_status elstar_operator_diagonal(elstar_operator *op, elstar_vector *diagonal)
{
    REQUIRE_GIVEN(op);
    REQUIRE_GIVEN(diagonal);
    if (op->member_count == 0)
        return elstar_vector_fill(diagonal, 0);
    SUBMISSION(submission, op->runtime);
    TRY(operators_compile(1, &op, (const unsigned[]){FOR_DIAGONAL}));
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
    struct commands commands =
        commands_begin(submission, layout_site(target->layout, b),
                       (struct label){FAMILY_RESTRICTION, "constrain", b, URGENCY_NORMAL});
    restriction_add_rows(&commands, target->layout->precision, &chosen, count, NULL, 1, false,
                         &y->buffers[b]);
    return commands_submit(&commands);
}

elstar_status elstar_operator_block_diagonal(elstar_operator *op, int column, elstar_vector *result)
{
    REQUIRE_GIVEN(op);
    REQUIRE_GIVEN(result);
    if (op->member_count == 0)
        return elstar_vector_fill(result, 0);
    SCOPED_OBJECT elstar_vector *native = NULL;
    SUBMISSION(submission, op->runtime);
    TRY(operators_compile(1, &op, (const unsigned[]){FOR_DIAGONAL}));
    TRY(operator_prepare_square(op, "the block diagonal"));
    const int components = op->y_layout->components;
    REQUIRE(column >= 0 && column < components,
            "operator %s: its point blocks have no column %d; its layout has %d components",
            operator_name(op), column, components);
    if (components == 1)
        return submit_diagonal(&submission, op, (struct application_request){0}, result);
    for (int m = 0; m < op->member_count; m++)
        TRY(term_check_unread(op->members[m]->term, result));
    TRY(vector_for_writing(&submission, result, op->y_layout, false, &native));
    TRY(submit_diagonal(&submission, op,
                        (struct application_request){.blocks = true, .column = column}, native));
    for (int b = 0; b < op->root->batch_count; b++)
        TRY(submit_ones(&submission, operator_y_target(op), b, column, native));
    return vector_finish_writing(&submission, result, native);
}
