/* The basis family's arguments, and what its CPU and CUDA kernels share. */
#ifndef ELSTAR_CODELETS_BASIS_KERNEL_H
#define ELSTAR_CODELETS_BASIS_KERNEL_H

#include "codelets/kernel.h"

/* A tensor basis's table, in doubles: these matrices as [point][node], the weights, and its
 * Chebyshev coefficients. The products are entry by entry, and give diagonals. */
enum basis_matrix {
    BASIS_VALUES,
    BASIS_DERIVATIVES,
    BASIS_VALUES_SQUARED,
    BASIS_VALUES_BY_DERIVATIVES,
    BASIS_DERIVATIVES_SQUARED,
    BASIS_MATRIX_COUNT
};

/* Both sides are element arrays of [array][node or point]. For each component c and term t, the
 * tensor product of matrices[t] takes node array first_array + c to point array
 * first_array + t * node_arrays + c. Transposed, the terms are summed. */
struct basis_arguments {
    void *at_nodes, *at_points, *scratch;
    const double *table;
    int32_t count, lanes, dimension, nodes, points;
    int32_t components, terms;
    int32_t node_arrays, point_arrays, first_array;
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

#endif
