/* Fills a cell that has nodes on its edges only. */
#include "cell/blend.h"

#include "base/lagrange.h"

/* The node's barycentric coordinate for a corner in one factor, or in all others their product. */
static double nearness(const cell_shape *shape, int order, int node, int corner, int factor,
                       bool others)
{
    double product = 1;
    for (int f = 0; f < shape->factor_count; corner /= shape->factors[f++] + 1) {
        const int count = simplex_node_count(shape->factors[f], order);
        int barycentric[4] = {0};
        simplex_node_place(shape->factors[f], order, node % count, barycentric);
        if ((f == factor) != others)
            product *= (double)barycentric[corner % (shape->factors[f] + 1)] / order;
        node /= count;
    }
    return product;
}

/* How near a node is to an edge's lower and upper end, and to the edge itself across it. */
typedef struct edge_view {
    double lower, upper, across;
} edge_view;

/* A pyramid's function of degree 1 for a corner, without its terms in the directions `skipped`. */
static double pyramid_nearness(const cell_shape *shape, int order, int node, int corner,
                               int skipped)
{
    int at[3];
    cell_node_place(shape, order, node, at);
    const double width = order - at[2];
    double product = (corner == 4 ? at[2] : width) / order;
    for (int d = 0; d < 2 && corner < 4; d++)
        if (!(skipped >> d & 1))
            product *= (corner >> d & 1 ? at[d] : width - at[d]) / width;
    return product;
}

static edge_view view_edge(const cell_shape *shape, int order, int node, const int ends[2])
{
    if (shape->kind == CELL_PYRAMID) {
        const int skipped = ends[1] == 4 ? 0 : 3 - (ends[0] ^ ends[1]);
        const double lower = pyramid_nearness(shape, order, node, ends[0], skipped);
        return (edge_view){lower, pyramid_nearness(shape, order, node, ends[1], skipped),
                           lower > 0 ? pyramid_nearness(shape, order, node, ends[0], 0) / lower
                                     : 0};
    }
    int factor = 0;
    for (int stride = shape->factors[0] + 1; ends[0] / stride != ends[1] / stride;)
        stride *= shape->factors[++factor] + 1;
    return (edge_view){nearness(shape, order, node, ends[0], factor, false),
                       nearness(shape, order, node, ends[1], factor, false),
                       nearness(shape, order, node, ends[0], factor, true)};
}

/* Adds the edge's departure from its chord, over the parabola that vanishes at its ends, times the
 * extension of that parabola into the cell. So a face depends on its own edges only. */
static void blend_edge(const cell_shape *shape, int order, int missing, const int ends[2],
                       double *weights)
{
    int at[2][3];
    cell_node_place(shape, 1, ends[0], at[0]);
    cell_node_place(shape, 1, ends[1], at[1]);
    const edge_view view = view_edge(shape, order, missing, ends);
    if (view.lower == 0 || view.upper == 0)
        return;
    const double t = (1 + view.upper - view.lower) / 2;
    const double share = view.across * view.lower * view.upper / (t * (1 - t));
    double ticks[ELSTAR_MAX_NODES] = {0}, values[ELSTAR_MAX_NODES];
    for (int i = 0; i <= order; i++)
        ticks[i] = (double)i / order;
    lagrange_evaluate(order + 1, ticks, 1, &t, values, NULL);
    values[0] -= 1 - t;
    values[order] -= t;
    for (int i = 0; i <= order; i++) {
        int place[3];
        for (int d = 0; d < 3; d++)
            place[d] = (order - i) * at[0][d] + i * at[1][d];
        weights[cell_node(shape, order, place)] += share * values[i];
    }
}

void cell_blend_edges(const cell_shape *shape, int order, int missing, double *weights)
{
    for (int node = 0; node < cell_node_count(shape, order); node++)
        weights[node] = 0;
    for (int corner = 0; corner < shape->corner_count; corner++)
        weights[cell_corner_node(shape, order, corner)] =
            shape->kind == CELL_PYRAMID ? pyramid_nearness(shape, order, missing, corner, 0)
                                        : nearness(shape, order, missing, corner, -1, true);
    for (int slot = 0; slot < shape->slot_count; slot++)
        if (shape->slots[slot].shape->kind == CELL_LINE)
            blend_edge(shape, order, missing, shape->slots[slot].corners, weights);
}
