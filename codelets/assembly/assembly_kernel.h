/* The arguments of the commands that only assembly needs, and their work on one item. */
#ifndef ELSTAR_CODELETS_ASSEMBLY_KERNEL_H
#define ELSTAR_CODELETS_ASSEMBLY_KERNEL_H

#include "codelets/basis/scattered_kernel.h"

/* An element array of [arrays][length] that is 1 in the array `chosen` and 0 elsewhere. */
struct assembly_unit_arguments {
    void *result;
    int32_t count, lanes, length, arrays, chosen;
};

enum assembly_shape { SHAPE_IDENTITY, SHAPE_TENSOR, SHAPE_DENSE, SHAPE_SCATTERED };

/* One side of an entry of an element's matrix. `table` is a tensor basis's own, a dense one's
 * by_nodes, or the Chebyshev coefficients. */
struct assembly_side {
    const double *table;
    int32_t shape, dimension;
    int32_t nodes, points; /* per direction */
    int32_t nodes_per_element;
    int32_t row; /* of the basis */
};

/* An entry of an element's matrix, and its share in an entry of the element's diagonal. All three
 * are component * nodes_per_element + node. */
struct assembly_pair {
    int32_t row, column, target;
    double weight;
};

/* Single entries of element matrices that are summed into one entry of a vector. An element's pairs
 * begin at starts[element].
 *
 *     diagonal[target] += weight * the sum over points of test(row) * response * trial(column)
 *
 * where `response` is the qfunction's output, from `first_array` on, for a unit input in
 * `trial_component`. */
struct assembly_pairs_arguments {
    void *diagonal;
    const void *response, *places;
    const uint32_t *starts;
    const struct assembly_pair *pairs;
    struct assembly_side test, trial;
    int32_t count, lanes, points;
    int32_t components, response_arrays, first_array, trial_component;
};

ELSTAR_STAGE double assembly_entry(const struct assembly_pairs_arguments *a,
                                   const struct assembly_side *side, int32_t element, int32_t point,
                                   int32_t node, bool single)
{
    if (side->shape == SHAPE_IDENTITY)
        return point == node;
    if (side->shape == SHAPE_DENSE)
        return side
            ->table[((int64_t)side->row * a->points + point) * side->nodes_per_element + node];
    const struct elstar_element_view places =
        elstar_element(element, (side->dimension + 1) * a->points, a->count, a->lanes);
    double value = 1;
    for (int32_t axis = 0, rest = point; axis < side->dimension;
         axis++, rest /= side->points, node /= side->nodes) {
        const int32_t matrix = axis == side->row - 1 ? BASIS_DERIVATIVES : BASIS_VALUES;
        value *= side->shape == SHAPE_TENSOR
                     ? side->table[(matrix * side->points + rest % side->points) * side->nodes +
                                   node % side->nodes]
                     : scattered_shape(
                           side->table, side->nodes, matrix, node % side->nodes,
                           scattered_place(a->places, places, a->points, axis, point, single));
    }
    return value;
}

ELSTAR_STAGE void assembly_pairs_one(const struct assembly_pairs_arguments *a, int32_t element,
                                     bool single)
{
    const struct elstar_element_view response =
        elstar_element(element, a->response_arrays * a->points, a->count, a->lanes);
    const struct elstar_element_view diagonal =
        elstar_element(element, a->components * a->test.nodes_per_element, a->count, a->lanes);
    for (uint32_t j = a->starts[element]; j < a->starts[element + 1]; j++) {
        const int32_t row = a->pairs[j].row, column = a->pairs[j].column;
        if (column / a->trial.nodes_per_element != a->trial_component)
            continue;
        const int32_t test = row % a->test.nodes_per_element;
        const int32_t trial = column % a->trial.nodes_per_element;
        const int64_t array = a->first_array + row / a->test.nodes_per_element;
        const int32_t only = a->test.shape == SHAPE_IDENTITY    ? test
                             : a->trial.shape == SHAPE_IDENTITY ? trial
                                                                : -1;
        double sum = 0;
        for (int32_t q = only < 0 ? 0 : only; q < (only < 0 ? a->points : only + 1); q++)
            sum += assembly_entry(a, &a->test, element, q, test, single) *
                   assembly_entry(a, &a->trial, element, q, trial, single) *
                   elstar_load(a->response,
                               response.first + (array * a->points + q) * response.stride, single);
        const int64_t place = diagonal.first + (int64_t)a->pairs[j].target * diagonal.stride;
        elstar_store(a->diagonal, place,
                     elstar_load(a->diagonal, place, single) + a->pairs[j].weight * sum, single);
    }
}

/* Copies an element array of `items` into one of `all_items`, from `first_item` on. */
struct assembly_insert_arguments {
    void *to;
    const void *from;
    int32_t count, lanes, items, all_items, first_item;
};

ELSTAR_STAGE void assembly_insert_one(const struct assembly_insert_arguments *a, int32_t element,
                                      int32_t item, bool single)
{
    const struct elstar_element_view from = elstar_element(element, a->items, a->count, a->lanes);
    const struct elstar_element_view to = elstar_element(element, a->all_items, a->count, a->lanes);
    elstar_store(a->to, to.first + (int64_t)(a->first_item + item) * to.stride,
                 elstar_load(a->from, from.first + (int64_t)item * from.stride, single), single);
}

/* Takes one column of each element's matrix from an element array to values[element][row], with the
 * signs and constraints of the two tables, which may be NULL. An item's entry in a table is the
 * remainder of its number. With `points` not 0, the column is `column` plus the row's point. */
struct assembly_place_arguments {
    void *values;
    const void *from;
    const uint32_t *test_table, *trial_table;
    int32_t count, lanes, rows, test_entries, trial_entries, column, points;
};

ELSTAR_STAGE uint32_t assembly_flags(const struct assembly_place_arguments *a,
                                     const uint32_t *table, int32_t entries, int32_t element,
                                     int32_t item)
{
    const struct elstar_element_view view = elstar_element(element, entries, a->count, a->lanes);
    return table ? table[view.first + (int64_t)(item % entries) * view.stride] : 0;
}

ELSTAR_STAGE void assembly_place_one(const struct assembly_place_arguments *a, int32_t element,
                                     int32_t row, bool single)
{
    const struct elstar_element_view from = elstar_element(element, a->rows, a->count, a->lanes);
    const uint32_t test = assembly_flags(a, a->test_table, a->test_entries, element, row);
    const uint32_t trial = assembly_flags(a, a->trial_table, a->trial_entries, element,
                                          a->column + (a->points ? row % a->points : 0));
    const double value = elstar_load(a->from, from.first + (int64_t)row * from.stride, single);
    elstar_store(a->values, (int64_t)element * a->rows + row,
                 (test | trial) & ELSTAR_ENTRY_CONSTRAINED ? 0
                 : (test ^ trial) & ELSTAR_ENTRY_NEGATED   ? -value
                                                           : value,
                 single);
}

#endif
