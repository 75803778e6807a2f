/* The arguments for a basis that is given as whole matrices, and the work on one node or point. */
#ifndef ELSTAR_CODELETS_DENSE_KERNEL_H
#define ELSTAR_CODELETS_DENSE_KERNEL_H

#include "codelets/kernel.h"

/* Both sides are element arrays of [array][node or point]. For each component c and term t, matrix
 * first_row + t takes node array first_array + c to point array first_array + t * node_arrays + c.
 * Transposed, the terms are summed.
 *
 * `by_points` is [row][node][padded_points] and `by_nodes` is [row][point][node], so that
 * neighbouring threads read neighbouring entries in both directions. */
struct dense_arguments {
    void *at_nodes, *at_points;
    const double *by_points, *by_nodes;
    int32_t count, lanes, nodes, points, padded_points;
    int32_t components, terms, node_arrays, first_array, first_row;
    int32_t trial_row; /* for diagonals, a matrix that multiplies entry by entry; or -1 */
    int32_t add;
};

ELSTAR_STAGE double dense_entry(const struct dense_arguments *a, int32_t term, int32_t point,
                                int32_t node)
{
    const double *entries = a->by_nodes + (int64_t)point * a->nodes + node;
    const int64_t size = (int64_t)a->points * a->nodes;
    return entries[(a->first_row + term) * size] *
           (a->trial_row < 0 ? 1 : entries[a->trial_row * size]);
}

/* For tensor cores, a matrix is also kept in square tiles, as [tile of points][tile of nodes]. */
enum { DENSE_TILE = 8 };

ELSTAR_STAGE int32_t dense_tile_count(int32_t length)
{
    return (length + DENSE_TILE - 1) / DENSE_TILE;
}

/* Within a tile. Each quarter fills a cache line, in an order that spreads a warp's reads over all
 * banks, whether it multiplies by the matrix or by its transpose. */
ELSTAR_STAGE int32_t dense_tile_place(int32_t point, int32_t node)
{
    return point / 4 * 32 + node / 4 * 16 + (point % 4 ^ point / 4 * 2) * 4 +
           (node % 4 ^ node / 4 * 2);
}

/* The tiles begin on a cache line, after so many other scalars. */
ELSTAR_STAGE int64_t dense_tiles_at(int64_t scalars)
{
    return (scalars + 15) / 16 * 16;
}

enum { DENSE_WIDEST = 16 };

/* These two work on `width` elements from `element` on, side by side in a group of lanes. */
ELSTAR_STAGE void dense_to_point(const struct dense_arguments *a, int32_t element, int32_t width,
                                 int32_t point, bool single)
{
    const struct elstar_element_view in =
        elstar_element(element, a->node_arrays * a->nodes, a->count, a->lanes);
    const struct elstar_element_view out =
        elstar_element(element, a->terms * a->node_arrays * a->points, a->count, a->lanes);
    for (int32_t t = 0; t < a->terms; t++)
        for (int64_t c = a->first_array; c < a->first_array + a->components; c++) {
            const double *entries =
                a->by_points + (int64_t)(a->first_row + t) * a->nodes * a->padded_points + point;
            double sums[DENSE_WIDEST] = {0};
            for (int64_t node = 0; node < a->nodes; node++)
                for (int32_t e = 0; e < width; e++)
                    sums[e] +=
                        entries[node * a->padded_points] *
                        elstar_load(a->at_nodes, in.first + (c * a->nodes + node) * in.stride + e,
                                    single);
            const int64_t item = ((int64_t)t * a->node_arrays + c) * a->points + point;
            for (int32_t e = 0; e < width; e++)
                elstar_store(a->at_points, out.first + item * out.stride + e, sums[e], single);
        }
}

ELSTAR_STAGE void dense_to_node(const struct dense_arguments *a, int32_t element, int32_t width,
                                int32_t node, bool single)
{
    const struct elstar_element_view in =
        elstar_element(element, a->terms * a->node_arrays * a->points, a->count, a->lanes);
    const struct elstar_element_view out =
        elstar_element(element, a->node_arrays * a->nodes, a->count, a->lanes);
    for (int64_t c = a->first_array; c < a->first_array + a->components; c++) {
        const int64_t place = out.first + (c * a->nodes + node) * out.stride;
        double sums[DENSE_WIDEST] = {0};
        for (int32_t e = 0; a->add && e < width; e++)
            sums[e] = elstar_load(a->at_nodes, place + e, single);
        for (int32_t t = 0; t < a->terms; t++)
            for (int32_t point = 0; point < a->points; point++) {
                const double entry = dense_entry(a, t, point, node);
                const int64_t item = ((int64_t)t * a->node_arrays + c) * a->points + point;
                for (int32_t e = 0; e < width; e++)
                    sums[e] +=
                        entry * elstar_load(a->at_points, in.first + item * in.stride + e, single);
            }
        for (int32_t e = 0; e < width; e++)
            elstar_store(a->at_nodes, place + e, sums[e], single);
    }
}

/* `by_points` has the weights. */
ELSTAR_STAGE void dense_weigh_one(const struct dense_arguments *a, int32_t element, int32_t point,
                                  bool single)
{
    const struct elstar_element_view view = elstar_element(element, a->points, a->count, a->lanes);
    elstar_store(a->at_points, view.first + (int64_t)point * view.stride, a->by_points[point],
                 single);
}

#endif
