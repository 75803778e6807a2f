/* The arguments for a tensor basis at points that each have their own place, and the work on one
 * point or one line of nodes. */
#ifndef ELSTAR_CODELETS_SCATTERED_KERNEL_H
#define ELSTAR_CODELETS_SCATTERED_KERNEL_H

#include "codelets/basis/basis_kernel.h"

enum { SCATTERED_MOST_NODES = 17 };

/* `basis.points` is that of a whole element, and `basis.table` has the Chebyshev coefficients.
 * `places` is an element array of [dimension + 1][point]: the coordinates, and then 1 for a real
 * point and 0 for padding. */
struct scattered_arguments {
    struct basis_arguments basis;
    const void *places;
};

ELSTAR_STAGE double scattered_place(const void *places, struct elstar_element_view view,
                                    int32_t points, int32_t axis, int32_t point, bool single)
{
    return elstar_load(places, view.first + ((int64_t)axis * points + point) * view.stride, single);
}

/* What an entry of an enum basis_matrix would be for a point at x, by Clenshaw's recurrence. */
ELSTAR_STAGE double scattered_shape(const double *coefficients, int32_t nodes, int32_t matrix,
                                    int32_t node, double x)
{
    const int32_t factors = matrix < BASIS_VALUES_SQUARED ? 1 : 2;
    const int32_t derivatives = matrix - (factors == 1 ? BASIS_VALUES : BASIS_VALUES_SQUARED);
    double product = 1;
    for (int32_t factor = 0; factor < factors; factor++) {
        const double *own = coefficients + (int64_t)((factor < derivatives) * nodes + node) * nodes;
        double next = 0, after = 0;
        for (int32_t k = nodes - 1; k > 0; k--) {
            const double sum = own[k] + 2 * x * next - after;
            after = next;
            next = sum;
        }
        product *= own[0] + x * next - after;
    }
    return product;
}

ELSTAR_STAGE void scattered_to_point(const struct scattered_arguments *s, int32_t element,
                                     int32_t point, bool single)
{
    const struct basis_arguments *a = &s->basis;
    const int32_t P = a->nodes, nodes = basis_power(P, a->dimension);
    const struct elstar_element_view in = elstar_element(element, a->node_arrays * nodes, a->count,
                                                         a->lanes),
                                     out = elstar_element(element, a->point_arrays * a->points,
                                                          a->count, a->lanes),
                                     places =
                                         elstar_element(element, (a->dimension + 1) * a->points,
                                                        a->count, a->lanes);
    for (int32_t t = 0; t < a->terms; t++) {
        double shapes[3][SCATTERED_MOST_NODES] = {{1}, {1}, {1}};
        for (int32_t axis = 0; axis < a->dimension; axis++)
            for (int32_t i = 0; i < P; i++)
                shapes[axis][i] = scattered_shape(
                    a->table, P, a->matrices[t][axis], i,
                    scattered_place(s->places, places, a->points, axis, point, single));
        for (int64_t c = 0; c < a->components; c++) {
            double sum = 0;
            for (int32_t line = 0; line < nodes / P; line++) {
                const int64_t first = (a->first_array + c) * nodes + (int64_t)line * P;
                double along = 0;
                for (int32_t i = 0; i < P; i++)
                    along += shapes[0][i] *
                             elstar_load(a->at_nodes, in.first + (first + i) * in.stride, single);
                sum += along * shapes[1][line % P] * shapes[2][line / P];
            }
            const int64_t array = a->first_array + (int64_t)t * a->node_arrays + c;
            elstar_store(a->at_points, out.first + (array * a->points + point) * out.stride, sum,
                         single);
        }
    }
}

/* The transpose, for one of an element's lines along x. */
ELSTAR_STAGE void scattered_to_line(const struct scattered_arguments *s, int32_t element,
                                    int32_t line, bool single)
{
    const struct basis_arguments *a = &s->basis;
    const int32_t P = a->nodes, nodes = basis_power(P, a->dimension);
    const struct elstar_element_view out = elstar_element(element, a->node_arrays * nodes, a->count,
                                                          a->lanes),
                                     in = elstar_element(element, a->point_arrays * a->points,
                                                         a->count, a->lanes),
                                     places =
                                         elstar_element(element, (a->dimension + 1) * a->points,
                                                        a->count, a->lanes);
    for (int64_t c = 0; c < a->components; c++) {
        double sums[SCATTERED_MOST_NODES] = {0};
        for (int32_t t = 0; t < a->terms; t++)
            for (int32_t point = 0; point < a->points; point++) {
                const int64_t array = a->first_array + (int64_t)t * a->node_arrays + c;
                double value = elstar_load(
                    a->at_points, in.first + (array * a->points + point) * in.stride, single);
                for (int32_t axis = 1; axis < a->dimension; axis++)
                    value *= scattered_shape(
                        a->table, P, a->matrices[t][axis], axis == 1 ? line % P : line / P,
                        scattered_place(s->places, places, a->points, axis, point, single));
                const double x = scattered_place(s->places, places, a->points, 0, point, single);
                for (int32_t i = 0; i < P; i++)
                    sums[i] += value * scattered_shape(a->table, P, a->matrices[t][0], i, x);
            }
        const int64_t first = (a->first_array + c) * nodes + (int64_t)line * P;
        for (int32_t i = 0; i < P; i++) {
            const int64_t place = out.first + (first + i) * out.stride;
            elstar_store(a->at_nodes, place,
                         a->add ? elstar_load(a->at_nodes, place, single) + sums[i] : sums[i],
                         single);
        }
    }
}

/* Clears all of a point's arrays if it is padding. */
ELSTAR_STAGE void scattered_drop_one(const struct scattered_arguments *s, int32_t element,
                                     int32_t point, bool single)
{
    const struct basis_arguments *a = &s->basis;
    const struct elstar_element_view view = elstar_element(element, a->point_arrays * a->points,
                                                           a->count, a->lanes),
                                     places =
                                         elstar_element(element, (a->dimension + 1) * a->points,
                                                        a->count, a->lanes);
    if (scattered_place(s->places, places, a->points, a->dimension, point, single) == 0)
        for (int64_t array = 0; array < a->point_arrays; array++)
            elstar_store(a->at_points, view.first + (array * a->points + point) * view.stride, 0,
                         single);
}

#endif
