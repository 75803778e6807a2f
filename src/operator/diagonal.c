/* The diagonals of a term's element matrices.
 *
 * The qfunction runs once for each active value at the points, with that value 1 and the others 0.
 * Where a source and a sink have the same restriction and basis, its response is contracted with
 * the products of the basis's matrices. Any other entry whose row and column are one scalar of the
 * vector is listed as a pair, and summed by itself. */
#include "operator/operator.h"

static bool contracts(const struct term *term, int source, int sink)
{
    return term->fields[source].basis && term->fields[source].basis == term->fields[sink].basis &&
           term->fields[source].restriction == term->fields[sink].restriction;
}

struct pair_lists {
    uint32_t *starts, *rows, *columns;
    int64_t count, row_capacity, column_capacity;
};

static void pair_lists_clear(struct pair_lists *lists)
{
    free(lists->starts);
    free(lists->rows);
    free(lists->columns);
}

static elstar_status add_pair(struct pair_lists *lists, int32_t row, int32_t column)
{
    REQUIRE(lists->count < INT32_MAX,
            "diagonal: a batch has too many entries; ask for more batches");
    TRY(RESERVE(lists->rows, lists->row_capacity, lists->count + 1));
    TRY(RESERVE(lists->columns, lists->column_capacity, lists->count + 1));
    lists->rows[lists->count] = (uint32_t)row;
    lists->columns[lists->count++] = (uint32_t)column;
    return ELSTAR_OK;
}

static elstar_status list_pairs(const struct term_batch *on, int source, int sink,
                                struct pair_lists *lists)
{
    const elstar_restriction *trial = on->term->fields[source].restriction;
    const elstar_restriction *test = on->term->fields[sink].restriction;
    const struct elements all =
        partition_elements(trial->elements, on->batch, trial->layout->precision);
    const int32_t columns = trial->nodes * trial->components, rows = test->nodes * test->components;
    const bool diagonal_is_done = contracts(on->term, source, sink);
    SCOPED uint32_t *of_column = NULL, *of_row = NULL;
    SCOPED int32_t *latest = NULL, *earlier = NULL; /* each scalar's columns as a list, from 1 */
    TRY(restriction_expand(trial, on->batch, &of_column));
    TRY(restriction_expand(test, on->batch, &of_row));
    TRY(ALLOCATE(latest, trial->layout->batches[on->batch].length));
    TRY(ALLOCATE(earlier, columns));
    TRY(ALLOCATE(lists->starts, all.count + 1));
    for (int32_t e = 0; e < all.count; e++) {
        const struct elstar_element_view in = elstar_element(e, columns, all.count, all.lanes);
        const struct elstar_element_view out = elstar_element(e, rows, all.count, all.lanes);
        for (int32_t column = 0; column < columns; column++) {
            const uint32_t scalar = of_column[in.first + (int64_t)column * in.stride];
            if (!(scalar & ELSTAR_ENTRY_CONSTRAINED)) {
                earlier[column] = latest[scalar];
                latest[scalar] = column + 1;
            }
        }
        for (int32_t row = 0; row < rows; row++) {
            const uint32_t scalar =
                of_row[out.first + (int64_t)row * out.stride] & ~ELSTAR_ENTRY_CONSTRAINED;
            for (int32_t next = latest[scalar]; next; next = earlier[next - 1])
                if (!diagonal_is_done || next - 1 != row)
                    TRY(add_pair(lists, row, next - 1));
        }
        for (int32_t column = 0; column < columns; column++)
            latest[of_column[in.first + (int64_t)column * in.stride] & ~ELSTAR_ENTRY_CONSTRAINED] =
                0;
        lists->starts[e + 1] = (uint32_t)lists->count;
    }
    return ELSTAR_OK;
}

static elstar_status find_pairs(const struct term_batch *on, int source, int sink,
                                struct basis_pairs *pairs)
{
    const elstar_restriction *trial = on->term->fields[source].restriction;
    if (contracts(on->term, source, sink) && !trial->has_repeats)
        return ELSTAR_OK;
    struct pair_lists lists __attribute__((cleanup(pair_lists_clear))) = {0};
    TRY(list_pairs(on, source, sink, &lists));
    if (lists.count == 0)
        return ELSTAR_OK;
    const int node = layout_host_node(trial->layout, on->batch);
    TRY(buffer_upload(&pairs->starts, node, lists.starts,
                      trial->elements->batches[on->batch].count + 1, sizeof(uint32_t)));
    TRY(buffer_upload(&pairs->rows, node, lists.rows, lists.count, sizeof(uint32_t)));
    return buffer_upload(&pairs->columns, node, lists.columns, lists.count, sizeof(uint32_t));
}

/* [source][field] */
struct all_pairs {
    struct basis_pairs *items;
    int count;
};

static void all_pairs_clear(struct all_pairs *pairs)
{
    for (int i = 0; pairs->items && i < pairs->count; i++) {
        buffer_free(&pairs->items[i].starts);
        buffer_free(&pairs->items[i].rows);
        buffer_free(&pairs->items[i].columns);
    }
    free(pairs->items);
}

/* The one value at the points that is 1. */
struct unit {
    int source, slot, component, direction;
};

static struct basis_side side_of(const struct plan *plan, int field, int direction)
{
    return (struct basis_side){NULL, plan_nodes(plan, &plan->fields[field]),
                               plan_nodes_per_element(plan, &plan->fields[field]), direction};
}

static void add_response(struct task *task, const struct chunk *chunk,
                         const struct basis_pairs *pairs, struct unit unit, int sink,
                         elstar_mode mode)
{
    const struct term *term = chunk->on->term;
    const struct plan *plan = &term->plan;
    const struct plan_field *field = &plan->fields[sink];
    const int slot = mode == ELSTAR_GRADIENT ? field->gradient_slot : field->value_slot;
    if (slot == NO_SLOT)
        return;
    const struct basis_step step = {term->fields[sink].basis, chunk->elements, field->components,
                                    chunk_sink(chunk, sink), chunk->slots[slot]};
    if (contracts(term, unit.source, sink))
        basis_add_diagonal(task, &step, mode, unit.component, unit.direction);
    for (int d = 0; pairs->rows.handle && d < plan->slot_sizes[slot] / field->components; d++) {
        const struct basis_pairs_arguments arguments = {
            .test = side_of(plan, sink, mode == ELSTAR_GRADIENT ? d : NO_DERIVATIVE),
            .trial = side_of(plan, unit.source, unit.direction),
            .count = chunk->elements.count,
            .lanes = chunk->elements.lanes,
            .dimension = plan->dimension,
            .points = plan->points,
            .points_per_element = plan->points_per_element,
            .components = field->components,
            .response_arrays = plan->slot_sizes[slot],
            .trial_component = unit.component};
        basis_add_pairs(task, plan->precision, arguments, pairs, chunk->first, step.basis,
                        term->fields[unit.source].basis, step.at_points, step.at_nodes);
    }
}

static elstar_status submit_unit(const struct chunk *chunk, const struct all_pairs *pairs,
                                 struct unit unit)
{
    const struct term *term = chunk->on->term;
    const struct plan *plan = &term->plan;
    const int array =
        unit.component + MAX(0, unit.direction) * plan->fields[unit.source].components;
    struct task probe = chunk_task(chunk, FAMILY_QFUNCTION, "qfunction of a unit");
    for (int f = 0; f < plan->source_count; f++) {
        const int slots[] = {plan->fields[f].value_slot, plan->fields[f].gradient_slot};
        for (int i = 0; field_is_active(&term->fields[f]) && i < 2; i++)
            if (slots[i] != NO_SLOT)
                basis_add_unit(&probe, chunk->elements, plan->points_per_element,
                               plan->slot_sizes[slots[i]], slots[i] == unit.slot ? array : -1,
                               chunk->slots[slots[i]].buffer);
    }
    chunk_add_call(&probe, chunk, plan->call_count - 1);
    TRY(task_submit(&probe));

    struct task sum = chunk_task(chunk, FAMILY_BASIS, "diagonal");
    for (int sink = plan->source_count; sink < plan->field_count; sink++)
        if (field_is_active(&term->fields[sink])) {
            const struct basis_pairs *own = &pairs->items[unit.source * plan->field_count + sink];
            add_response(&sum, chunk, own, unit, sink, ELSTAR_VALUE);
            add_response(&sum, chunk, own, unit, sink, ELSTAR_GRADIENT);
        }
    return task_submit(&sum);
}

static elstar_status submit_chunk(const struct chunk *chunk, void *pairs)
{
    const struct term *term = chunk->on->term;
    const struct plan *plan = &term->plan;
    TRY(chunk_submit_sources(chunk, false));
    TRY(chunk_submit_calls(chunk, plan->call_count - 1));
    for (int f = 0; f < plan->source_count; f++) {
        const struct plan_field *field = &plan->fields[f];
        for (int c = 0; field_is_active(&term->fields[f]) && c < field->components; c++) {
            if (field->value_slot != NO_SLOT)
                TRY(submit_unit(chunk, pairs,
                                (struct unit){f, field->value_slot, c, NO_DERIVATIVE}));
            for (int d = 0; field->gradient_slot != NO_SLOT && d < plan->dimension; d++)
                TRY(submit_unit(chunk, pairs, (struct unit){f, field->gradient_slot, c, d}));
        }
    }
    return ELSTAR_OK;
}

elstar_status diagonal_submit(const struct term_batch *on, const struct workspace *workspace)
{
    const struct term *term = on->term;
    const struct plan *plan = &term->plan;
    struct all_pairs pairs __attribute__((cleanup(all_pairs_clear))) = {
        .count = plan->source_count * plan->field_count};
    TRY(ALLOCATE(pairs.items, pairs.count));
    for (int sink = plan->source_count; sink < plan->field_count; sink++) {
        if (!field_is_active(&term->fields[sink]))
            continue;
        for (int source = 0; source < plan->source_count; source++)
            if (field_is_active(&term->fields[source]))
                TRY(find_pairs(on, source, sink, &pairs.items[source * plan->field_count + sink]));
        const struct buffer *sums = &workspace->fields[sink];
        struct task zero = chunk_task(&(struct chunk){.on = on}, FAMILY_VECTOR, "fill");
        vector_add_update(&zero, (struct vector_update){
                                     .operation = VECTOR_FILL,
                                     .y = whole(sums),
                                     .count = sums->bytes / (int64_t)scalar_bytes(plan->precision),
                                     .precision = plan->precision});
        TRY(task_submit(&zero));
    }
    return chunks_submit(on, workspace, submit_chunk, &pairs);
}
