/* The basis family's arguments, and what its CPU and CUDA kernels share. */
#ifndef ELSTAR_CODELETS_BASIS_KERNEL_H
#define ELSTAR_CODELETS_BASIS_KERNEL_H

#include "codelets/kernel.h"

/* A basis's table, in doubles: these matrices as [point][node], and then the weights. The products
 * are entry by entry, and give diagonals. */
enum basis_matrix {
    BASIS_VALUES,
    BASIS_DERIVATIVES,
    BASIS_VALUES_SQUARED,
    BASIS_VALUES_BY_DERIVATIVES,
    BASIS_DERIVATIVES_SQUARED,
    BASIS_MATRIX_COUNT
};

/* Both sides are element arrays of [array][node or point]. For each component c and term t, the
 * tensor product of matrices[t] takes node array first_node_array + c to point array
 * first_point_array + t * term_stride + c. Transposed, the terms are summed. */
struct basis_arguments {
    void *at_nodes, *at_points, *scratch;
    const double *table;
    int32_t count, lanes, dimension, nodes, points;
    int32_t components, terms, term_stride;
    int32_t node_arrays, first_node_array, point_arrays, first_point_array;
    int32_t matrices[3][3]; /* [term][axis] */
    int32_t transposed, add;
};

ELSTAR_STAGE int32_t basis_power(int32_t base, int32_t dimension)
{
    return base * (dimension > 1 ? base : 1) * (dimension > 2 ? base : 1);
}

ELSTAR_STAGE void basis_weigh_one(const struct basis_arguments *a, int32_t element, int32_t point,
                                  bool single)
{
    const double *weights = a->table + (int64_t)BASIS_MATRIX_COUNT * a->nodes * a->points;
    const struct elstar_element_view view =
        elstar_element(element, basis_power(a->points, a->dimension), a->count, a->lanes);
    double weight = 1;
    for (int32_t axis = 0, rest = point; axis < a->dimension; axis++, rest /= a->points)
        weight *= weights[rest % a->points];
    elstar_store(a->at_points, view.first + (int64_t)point * view.stride, weight, single);
}

/* One side of an entry of an element's matrix. Without a table, nodes are points. */
struct basis_side {
    const double *table;
    int32_t nodes, nodes_per_element;
    int32_t direction; /* of the derivative, or -1 for values */
};

/* Single entries of element matrices that lie on the diagonal of the assembled one, because their
 * row and column are the same node. Pair j is (rows[j], columns[j]), each as
 * component * nodes_per_element + node; an element's pairs begin at starts[element].
 *
 *     diagonal[row] += the sum over points of test(row) * response * trial(column)
 *
 * where `response` is the qfunction's output for a unit input in `trial_component`. */
struct basis_pairs_arguments {
    void *diagonal;
    const void *response;
    const uint32_t *starts, *rows, *columns;
    struct basis_side test, trial;
    int32_t count, lanes, dimension, points, points_per_element;
    int32_t components, response_arrays, trial_component;
};

ELSTAR_STAGE double basis_shape(const struct basis_pairs_arguments *a,
                                const struct basis_side *side, int32_t point, int32_t node)
{
    if (!side->table)
        return point == node;
    double value = 1;
    for (int32_t axis = 0; axis < a->dimension; axis++, point /= a->points, node /= side->nodes)
        value *=
            side->table[((axis == side->direction) * a->points + point % a->points) * side->nodes +
                        node % side->nodes];
    return value;
}

ELSTAR_STAGE void basis_pairs_one(const struct basis_pairs_arguments *a, int32_t element,
                                  bool single)
{
    const int32_t points = a->points_per_element;
    const struct elstar_element_view response =
        elstar_element(element, a->response_arrays * points, a->count, a->lanes);
    const struct elstar_element_view diagonal =
        elstar_element(element, a->components * a->test.nodes_per_element, a->count, a->lanes);
    for (uint32_t j = a->starts[element]; j < a->starts[element + 1]; j++) {
        const int32_t row = (int32_t)a->rows[j], column = (int32_t)a->columns[j];
        if (column / a->trial.nodes_per_element != a->trial_component)
            continue;
        const int32_t test = row % a->test.nodes_per_element;
        const int32_t trial = column % a->trial.nodes_per_element;
        const int32_t array = row / a->test.nodes_per_element +
                              (a->test.direction > 0 ? a->test.direction * a->components : 0);
        const int32_t only = !a->test.table ? test : !a->trial.table ? trial : -1;
        const int64_t place = diagonal.first + (int64_t)row * diagonal.stride;
        double sum = elstar_load(a->diagonal, place, single);
        for (int32_t q = only < 0 ? 0 : only; q < (only < 0 ? points : only + 1); q++)
            sum += basis_shape(a, &a->test, q, test) * basis_shape(a, &a->trial, q, trial) *
                   elstar_load(a->response,
                               response.first + ((int64_t)array * points + q) * response.stride,
                               single);
        elstar_store(a->diagonal, place, sum, single);
    }
}

/* An element array of [arrays][points] that is 1 in the array `chosen` and 0 elsewhere. */
struct basis_unit_arguments {
    void *at_points;
    int32_t count, lanes, points, arrays, chosen;
};

#endif
