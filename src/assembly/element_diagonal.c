/* The diagonals of a term's element matrices, or a column of their point blocks.
 *
 * The qfunction runs once for each active value at the points, with that value 1 and the others 0.
 * Where a source and a sink have the same restriction and basis, its response is contracted with
 * the products of the basis's matrices. Any other entry that belongs to the result is listed as a
 * pair, and summed by itself. */
#include "assembly/element_diagonal.h"

#include "codelets/assembly/assembly.h"

/* In a block, a free row may have a constrained or a turned column, which only the pairs know. */
static bool contracts(const struct term_batch *on, int source, int sink)
{
    const struct bound_field *trial = &on->term->fields[source], *test = &on->term->fields[sink];
    return trial->basis && trial->basis == test->basis && trial->restriction == test->restriction &&
           !(on->request.blocks && (trial->restriction->table == TABLE_PER_SCALAR ||
                                    restriction_turns_batch(trial->restriction, on->batch)));
}

struct pair_lists {
    uint32_t *starts;
    struct assembly_pair *pairs;
    int64_t count, capacity;
    struct batch_turns test, trial;
};

static void pair_lists_clear(struct pair_lists *lists)
{
    free(lists->starts);
    free(lists->pairs);
    batch_turns_clear(&lists->test);
    batch_turns_clear(&lists->trial);
}

/* Lists one entry of an element's matrix, which with turns is a sum of several. If the contraction
 * has `counted` it as if nothing turned, only the difference is listed. */
static elstar_status add_pairs(struct pair_lists *lists, int32_t element, int32_t row,
                               int32_t column, bool negated, bool counted)
{
    struct weighted_item rows[TURN_WIDTH], columns[TURN_WIDTH];
    const int row_count = batch_turns_spread(&lists->test, element, row, rows);
    const int column_count = batch_turns_spread(&lists->trial, element, column, columns);
    for (int i = 0; i < row_count; i++)
        for (int j = 0; j < column_count; j++) {
            const double weight = (negated ? -1 : 1) * rows[i].weight * columns[j].weight -
                                  (counted && i == 0 && j == 0 ? 1 : 0);
            if (weight == 0)
                continue;
            REQUIRE(lists->count < INT32_MAX,
                    "diagonal: a batch has too many entries; ask for more batches");
            TRY(RESERVE(lists->pairs, lists->capacity, lists->count + 1));
            lists->pairs[lists->count++] =
                (struct assembly_pair){rows[i].item, columns[j].item, row, weight};
        }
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
    const bool diagonal_is_done = contracts(on, source, sink);
    SCOPED uint32_t *of_column = NULL, *of_row = NULL;
    SCOPED int32_t *latest = NULL, *earlier = NULL; /* each scalar's columns as a list, from 1 */
    TRY(restriction_expand(trial, on->batch, ELSTAR_ENTRY_CONSTRAINED | ELSTAR_ENTRY_NEGATED,
                           &of_column));
    TRY(restriction_expand(test, on->batch, ELSTAR_ENTRY_NEGATED, &of_row));
    TRY(ALLOCATE(latest, trial->layout->batches[on->batch].length));
    TRY(ALLOCATE(earlier, columns));
    TRY(ALLOCATE(lists->starts, all.count + 1));
    TRY(batch_turns_read(test, on->batch, &lists->test));
    TRY(batch_turns_read(trial, on->batch, &lists->trial));
    for (int32_t e = 0; e < all.count; e++) {
        const struct elstar_element_view in = elstar_element(e, columns, all.count, all.lanes);
        const struct elstar_element_view out = elstar_element(e, rows, all.count, all.lanes);
        const uint32_t *own = of_column + in.first;
        for (int32_t column = 0; column < columns; column++) {
            const uint32_t entry = own[(int64_t)column * in.stride];
            if (!(entry & ELSTAR_ENTRY_CONSTRAINED)) {
                earlier[column] = latest[entry & ELSTAR_ENTRY_OFFSET];
                latest[entry & ELSTAR_ENTRY_OFFSET] = column + 1;
            }
        }
        for (int32_t row = 0; row < rows; row++) {
            const uint32_t entry = of_row[out.first + (int64_t)row * out.stride];
            int64_t scalar = entry & ELSTAR_ENTRY_OFFSET;
            if (on->request.blocks)
                scalar = layout_partner(test->layout, on->batch, scalar, on->request.column);
            for (int32_t column = latest[scalar] - 1; column >= 0; column = earlier[column] - 1)
                TRY(add_pairs(lists, e, row, column,
                              (entry ^ own[(int64_t)column * in.stride]) & ELSTAR_ENTRY_NEGATED,
                              diagonal_is_done && column % trial->nodes == row % test->nodes &&
                                  (on->request.blocks || column == row)));
        }
        for (int32_t column = 0; column < columns; column++)
            latest[own[(int64_t)column * in.stride] & ELSTAR_ENTRY_OFFSET] = 0;
        lists->starts[e + 1] = (uint32_t)lists->count;
    }
    return ELSTAR_OK;
}

static elstar_status find_pairs(const struct term_batch *on, int source, int sink,
                                struct assembly_pairs *pairs)
{
    const elstar_restriction *trial = on->term->fields[source].restriction;
    if (contracts(on, source, sink) && !trial->has_repeats &&
        !restriction_turns_batch(trial, on->batch))
        return ELSTAR_OK;
    struct pair_lists lists __attribute__((cleanup(pair_lists_clear))) = {0};
    TRY(list_pairs(on, source, sink, &lists));
    if (lists.count == 0)
        return ELSTAR_OK;
    const int node = layout_host_node(trial->layout, on->batch);
    TRY(buffer_upload(&pairs->starts, node, lists.starts,
                      trial->elements->batches[on->batch].count + 1, sizeof(uint32_t)));
    return buffer_upload(&pairs->pairs, node, lists.pairs, lists.count, sizeof *lists.pairs);
}

/* [source][field] */
struct all_pairs {
    struct assembly_pairs *items;
    int count;
};

static void all_pairs_clear(struct all_pairs *pairs)
{
    for (int i = 0; pairs->items && i < pairs->count; i++) {
        buffer_free(&pairs->items[i].starts);
        buffer_free(&pairs->items[i].pairs);
    }
    free(pairs->items);
}

/* The one value at the points that is 1. */
struct unit {
    int source, component;
    int row; /* of the source's basis */
};

static void add_response(struct commands *commands, const struct chunk *chunk,
                         const struct assembly_pairs *pairs, struct unit unit, int sink,
                         elstar_mode mode)
{
    const struct term *term = chunk->on->term;
    const struct plan *plan = &term->plan;
    const struct plan_field *field = &plan->fields[sink];
    const int slot = mode == ELSTAR_VALUE ? field->value_slot : field->derivative_slot;
    const bool blocks = chunk->on->request.blocks;
    if (slot == NO_SLOT)
        return;
    struct pairs_step step = {.pairs = pairs,
                              .first_element = chunk->first,
                              .test = chunk_step(chunk, sink, chunk_sink(chunk, sink), slot),
                              .trial = term->fields[unit.source].basis,
                              .points = plan->points_per_element,
                              .response_arrays = plan->slot_sizes[slot],
                              .test_row =
                                  field->sizes ? basis_first_row(field->sizes, (int)mode) : 0,
                              .trial_row = unit.row,
                              .trial_component = unit.component};
    if (contracts(chunk->on, unit.source, sink))
        basis_add_diagonal(commands, &step.test, mode, blocks ? 0 : unit.component,
                           blocks ? field->components : 1, unit.row);
    for (; pairs->pairs.handle && step.first_array < step.response_arrays;
         step.first_array += field->components, step.test_row++)
        assembly_add_pairs(commands, &step);
}

static elstar_status submit_unit(const struct chunk *chunk, const struct all_pairs *pairs,
                                 struct unit unit, int slot, int array)
{
    const struct term *term = chunk->on->term;
    const struct plan *plan = &term->plan;
    struct commands probe = chunk_commands(chunk, FAMILY_QFUNCTION, "qfunction of a unit");
    chunk_add_unit(&probe, chunk, slot, array);
    chunk_add_call(&probe, chunk, plan->call_count - 1);
    TRY(commands_submit(&probe));

    struct commands sum = chunk_commands(chunk, FAMILY_BASIS, "diagonal");
    for (int sink = plan->source_count; sink < plan->field_count; sink++)
        if (field_is_active(&term->fields[sink])) {
            const struct assembly_pairs *own =
                &pairs->items[unit.source * plan->field_count + sink];
            add_response(&sum, chunk, own, unit, sink, ELSTAR_VALUE);
            add_response(&sum, chunk, own, unit, sink, plan->fields[sink].derivative);
        }
    return commands_submit(&sum);
}

static elstar_status submit_units(const struct chunk *chunk, const struct all_pairs *pairs,
                                  int source, elstar_mode mode)
{
    const struct term_batch *on = chunk->on;
    const struct plan *plan = &on->term->plan;
    const struct plan_field *field = &plan->fields[source];
    const int slot = mode == ELSTAR_VALUE ? field->value_slot : field->derivative_slot;
    const int first_row = field->sizes ? basis_first_row(field->sizes, (int)mode) : 0;
    const elstar_restriction *trial = on->term->fields[source].restriction;
    const int wanted = on->request.column - trial->first_component;
    for (int array = 0; slot != NO_SLOT && array < plan->slot_sizes[slot]; array++) {
        const struct unit unit = {source, array % field->components,
                                  first_row + array / field->components};
        if (!on->request.blocks || unit.component == wanted ||
            restriction_turns_batch(trial, on->batch))
            TRY(submit_unit(chunk, pairs, unit, slot, array));
    }
    return ELSTAR_OK;
}

static elstar_status submit_chunk(const struct chunk *chunk, void *pairs)
{
    const struct term *term = chunk->on->term;
    for (int f = 0; f < term->plan.source_count; f++)
        if (field_is_active(&term->fields[f])) {
            TRY(submit_units(chunk, pairs, f, ELSTAR_VALUE));
            TRY(submit_units(chunk, pairs, f, term->plan.fields[f].derivative));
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
        struct commands zero = chunk_commands(&(struct chunk){.on = on}, FAMILY_VECTOR, "fill");
        vector_add_update(&zero, (struct vector_update){
                                     .operation = VECTOR_FILL,
                                     .y = whole(sums),
                                     .count = sums->bytes / (int64_t)scalar_bytes(plan->precision),
                                     .precision = plan->precision});
        TRY(commands_submit(&zero));
    }
    return chunks_submit(on, workspace, true, submit_chunk, &pairs);
}
