/* Finds the vectors that an operator writes, and their constrained rows. */
#include <string.h>

#include "operator/operator.h"

enum { LARGE_PROBLEM_BYTES = 16 << 20 };

void targets_free(elstar_operator *op)
{
    for (int t = 0; t < op->target_count; t++) {
        for (int b = 0; op->targets[t].batches && b < op->root->batch_count; b++)
            buffer_free(&op->targets[t].batches[b].rows);
        free(op->targets[t].batches);
    }
    free(TAKE(op->targets));
    op->target_count = 0;
}

static elstar_status add_active_source(elstar_operator *op, elstar_layout *layout)
{
    if (!op->x_layout)
        op->x_layout = layout;
    REQUIRE(layout->length == op->x_layout->length,
            "operator %s: its active inputs all read x, but need the lengths %lld and %lld",
            operator_name(op), (long long)op->x_layout->length, (long long)layout->length);
    return ELSTAR_OK;
}

static elstar_status add_sink(elstar_operator *op, const struct bound_field *sink)
{
    int t = 0;
    while (t < op->target_count && op->targets[t].vector != sink->vector)
        t++;
    if (t == op->target_count)
        op->targets[op->target_count++] =
            (struct target){.vector = sink->vector, .layout = sink->restriction->layout};
    REQUIRE(layout_matches(op->targets[t].layout, sink->restriction->layout),
            "operator %s: outputs that go to one vector must have one layout", operator_name(op));
    op->targets[t].sink_count++;
    if (!sink->vector)
        op->y_layout = op->targets[t].layout;
    return ELSTAR_OK;
}

static int compare_rows(const void *left, const void *right)
{
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

/* A kernel knows only its own mask, and what it added to an identity row would be lost or kept,
 * depending on the batches. */
static elstar_status check_mask(const elstar_operator *op, const elstar_restriction *sink, int b,
                                const uint32_t *rows, int64_t row_count)
{
    if (sink->batches[b].constrained_count == row_count)
        return ELSTAR_OK;
    SCOPED uint32_t *targets = NULL;
    TRY(restriction_expand(sink, b, ELSTAR_ENTRY_CONSTRAINED, &targets));
    const int64_t count = partition_elements(sink->elements, b, sink->layout->precision).count;
    for (int64_t i = 0; i < count * sink->nodes * sink->components; i++)
        REQUIRE(!bsearch(&targets[i], rows, (size_t)row_count, sizeof *rows, compare_rows),
                "operator %s: one output adds to an entry that another constrains; give their "
                "restrictions the same `constrained`",
                operator_name(op));
    return ELSTAR_OK;
}

static elstar_status collect_rows(const elstar_operator *op, struct target *target, int b)
{
    SCOPED uint32_t *rows = NULL;
    int64_t count = 0, capacity = 0, lists = 0;
    for (int m = 0; m < op->member_count; m++) {
        const struct term *term = op->members[m]->term;
        for (int f = term->plan.source_count; f < term->plan.field_count; f++) {
            const struct restriction_batch *own = &term->fields[f].restriction->batches[b];
            if (term->fields[f].vector != target->vector || own->constrained_count == 0)
                continue;
            TRY(RESERVE(rows, capacity, count + own->constrained_count));
            memcpy(rows + count, own->constrained, (size_t)own->constrained_count * sizeof *rows);
            count += own->constrained_count;
            lists++;
        }
    }
    if (lists == 0)
        return ELSTAR_OK;
    if (lists > 1)
        qsort(rows, (size_t)count, sizeof *rows, compare_rows);
    struct target_rows *kept = &target->batches[b];
    for (int64_t i = 0; i < count; i++)
        if (kept->count == 0 || rows[i] != rows[kept->count - 1]) {
            kept->owned += rows[i] < target->layout->batches[b].owned;
            rows[kept->count++] = rows[i];
        }
    for (int m = 0; m < op->member_count; m++) {
        const struct term *term = op->members[m]->term;
        for (int f = term->plan.source_count; f < term->plan.field_count; f++)
            if (term->fields[f].vector == target->vector)
                TRY(check_mask(op, term->fields[f].restriction, b, rows, kept->count));
    }
    return buffer_upload(&kept->rows, layout_host_node(target->layout, b), rows, kept->count,
                         sizeof *rows);
}

static elstar_status plan_targets(elstar_operator *op)
{
    int64_t most = 0;
    for (int m = 0; m < op->member_count; m++)
        most += op->members[m]->term->plan.field_count;
    targets_free(op);
    TRY(ALLOCATE(op->targets, most));
    op->root = op->members[0]->term->elements->root;
    for (int m = 0; m < op->member_count; m++) {
        const struct term *term = op->members[m]->term;
        REQUIRE(term->elements->root == op->root,
                "operator sum: term %d is on another partition than the first", m);
        for (int f = 0; f < term->plan.field_count; f++)
            if (f >= term->plan.source_count)
                TRY(add_sink(op, &term->fields[f]));
            else if (field_is_active(&term->fields[f]))
                TRY(add_active_source(op, term->fields[f].restriction->layout));
    }
    for (int t = 0; t < op->target_count; t++) {
        TRY(ALLOCATE(op->targets[t].batches, op->root->batch_count));
        for (int b = 0; b < op->root->batch_count; b++)
            TRY(collect_rows(op, &op->targets[t], b));
    }
    return ELSTAR_OK;
}

elstar_status operator_plan(elstar_operator *op)
{
    for (int m = 0; m < op->member_count; m++)
        if (!op->members[m]->term)
            TRY(term_create(op->members[m]));
    if (!op->planned)
        TRY(plan_targets(op));
    if (!op->planned && op->root->cell_count > LARGE_PROBLEM_BYTES / op->root->bytes_per_cell)
        memory_return_unused();
    op->planned = op->frozen = true;
    return ELSTAR_OK;
}
