/* The commands that assembly adds to those of the staged graph. */
#include "codelets/assembly/assembly.h"

#define FILE_NAME "codelets/assembly/assembly_cuda.cu"

static void add_copying(struct commands *commands, const struct builtin *kernel,
                        struct elements elements, int items, const void *arguments,
                        size_t argument_bytes)
{
    const int64_t count = (int64_t)elements.count * items;
    builtin_add(
        commands, kernel, elements.precision, count,
        (struct cost){.bytes = 2 * (double)count * (double)scalar_bytes(elements.precision)},
        arguments, argument_bytes);
}

void assembly_add_unit(struct commands *commands, struct elements elements, int arrays, int length,
                       int chosen, struct span result)
{
    const struct assembly_unit_arguments a = {.count = elements.count,
                                              .lanes = elements.lanes,
                                              .length = length,
                                              .arrays = arrays,
                                              .chosen = chosen};
    add_copying(commands, BUILTIN(assembly_unit), elements, arrays * length, &a, sizeof a);
    bind_span(commands, PLACE(a, result), result, elements.precision, ACCESS_WRITE);
}

static struct assembly_side side_of(const struct pairs_step *step, const struct loaded_basis *basis,
                                    int row)
{
    if (!basis)
        return (struct assembly_side){.shape = SHAPE_IDENTITY, .nodes_per_element = step->points};
    const struct tensor_basis *tensor = basis->tensor;
    return (struct assembly_side){.shape = !tensor                        ? SHAPE_DENSE
                                           : step->test.places.points > 0 ? SHAPE_SCATTERED
                                                                          : SHAPE_TENSOR,
                                  .dimension = basis->sizes.dimension,
                                  .nodes = tensor ? tensor->nodes : 0,
                                  .points = tensor ? tensor->points : 0,
                                  .nodes_per_element = basis->sizes.nodes,
                                  .row = row};
}

static void bind_side(struct commands *commands, size_t place, const struct loaded_basis *basis,
                      int32_t shape)
{
    if (shape == SHAPE_DENSE)
        commands_bind(commands, place, &basis->dense[ELSTAR_DOUBLE], basis_by_nodes_at(basis),
                      ACCESS_READ);
    else if (shape != SHAPE_IDENTITY)
        commands_bind(commands, place, &basis->table,
                      shape == SHAPE_SCATTERED ? basis_coefficients_at(basis) : 0, ACCESS_READ);
}

void assembly_add_pairs(struct commands *commands, const struct pairs_step *step)
{
    const struct basis_step *test = &step->test;
    const elstar_precision precision = test->elements.precision;
    const struct assembly_pairs_arguments a = {.test = side_of(step, test->basis, step->test_row),
                                               .trial = side_of(step, step->trial, step->trial_row),
                                               .count = test->elements.count,
                                               .lanes = test->elements.lanes,
                                               .points = step->points,
                                               .components = test->components,
                                               .response_arrays = step->response_arrays,
                                               .first_array = step->first_array,
                                               .trial_component = step->trial_component};
    const double count = (double)step->pairs->pairs.bytes / sizeof(struct assembly_pair);
    const struct cost cost = {.flops = 4 * count * a.points};
    builtin_add(commands, BUILTIN(assembly_pairs), precision, a.count, cost, &a, sizeof a);
    commands_bind(commands, PLACE(a, starts), &step->pairs->starts,
                  step->first_element * (int64_t)sizeof(uint32_t), ACCESS_READ);
    commands_bind(commands, PLACE(a, pairs), &step->pairs->pairs, 0, ACCESS_READ);
    bind_side(commands, PLACE(a, test.table), test->basis, a.test.shape);
    bind_side(commands, PLACE(a, trial.table), step->trial, a.trial.shape);
    bind_span(commands, PLACE(a, places), test->places.span, precision, ACCESS_READ);
    bind_span(commands, PLACE(a, response), test->at_points, precision, ACCESS_READ);
    bind_span(commands, PLACE(a, diagonal), test->at_nodes, precision, ACCESS_UPDATE);
}

void assembly_add_insert(struct commands *commands, struct elements elements, int items,
                         struct span from, int all_items, int first_item, struct span to)
{
    const struct assembly_insert_arguments a = {.count = elements.count,
                                                .lanes = elements.lanes,
                                                .items = items,
                                                .all_items = all_items,
                                                .first_item = first_item};
    add_copying(commands, BUILTIN(assembly_insert), elements, items, &a, sizeof a);
    bind_span(commands, PLACE(a, from), from, elements.precision, ACCESS_READ);
    bind_span(commands, PLACE(a, to), to, elements.precision, ACCESS_UPDATE);
}

void assembly_add_place(struct commands *commands, const struct place_step *step)
{
    const struct assembly_place_arguments a = {.count = step->elements.count,
                                               .lanes = step->elements.lanes,
                                               .rows = step->rows,
                                               .test_entries = step->test_entries,
                                               .trial_entries = step->trial_entries,
                                               .column = step->column,
                                               .points = step->points};
    const int64_t per_entry = step->first_element * (int64_t)sizeof(uint32_t);
    add_copying(commands, BUILTIN(assembly_place), step->elements, a.rows, &a, sizeof a);
    commands_bind(commands, PLACE(a, test_table), step->test_table, per_entry * a.test_entries,
                  ACCESS_READ);
    commands_bind(commands, PLACE(a, trial_table), step->trial_table, per_entry * a.trial_entries,
                  ACCESS_READ);
    bind_span(commands, PLACE(a, from), step->from, step->elements.precision, ACCESS_READ);
    bind_span(commands, PLACE(a, values), step->values, step->elements.precision, ACCESS_WRITE);
}
