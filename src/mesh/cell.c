/* The reference cell: its corners, sides and entities, and interpolation on it. */
#include "mesh/cell.h"

#include "base/lagrange.h"

int orientation_apply(int orientation, int width, int node)
{
    const int u = orientation & FLIP_FIRST ? width - 1 - node % width : node % width;
    const int v = orientation & FLIP_SECOND ? width - 1 - node / width : node / width;
    return orientation & SWAP_DIRECTIONS ? v + width * u : u + width * v;
}

static int exchange_flips(int orientation)
{
    return (orientation & SWAP_DIRECTIONS) | (orientation & FLIP_FIRST ? FLIP_SECOND : 0) |
           (orientation & FLIP_SECOND ? FLIP_FIRST : 0);
}

int orientation_compose(int first, int second)
{
    return first ^ (first & SWAP_DIRECTIONS ? exchange_flips(second) : second);
}

int orientation_invert(int orientation)
{
    return orientation & SWAP_DIRECTIONS ? exchange_flips(orientation) : orientation;
}

bool orientation_mirrors(int orientation)
{
    return (orientation ^ orientation >> 1 ^ orientation >> 2) & 1;
}

int cell_corner_node(int dimension, int width, int corner)
{
    int node = 0;
    for (int d = dimension - 1; d >= 0; d--)
        node = node * width + (corner >> d & 1) * (width - 1);
    return node;
}

int cell_side_node(int width, int side, int node)
{
    const int stride = integer_power(width, side / 2);
    return node % stride + stride * ((side % 2) * (width - 1) + width * (node / stride));
}

int cell_node_slot(int dimension, int width, int node)
{
    int slot = 0;
    for (int d = 0, stride = 1; d < dimension; d++, stride *= 3, node /= width)
        slot += stride * (node % width == 0 ? 0 : node % width == width - 1 ? 2 : 1);
    return slot;
}

int slot_dimension(int slot)
{
    return (slot % 3 == 1) + (slot / 3 % 3 == 1) + (slot / 9 == 1);
}

bool side_faces_inward(int side)
{
    return (side / 2 == 1) != (side % 2 == 0);
}

int cell_outward_side_node(int dimension, int width, int side, int node)
{
    const int orientation = dimension > 1 && side_faces_inward(side) ? FLIP_FIRST : 0;
    return cell_side_node(width, side, orientation_apply(orientation, width, node));
}

elstar_status interpolation_between_rules(elstar_rule from_rule, int from, elstar_rule to_rule,
                                          int to, interpolation *matrix)
{
    double nodes[ELSTAR_MAX_NODES], points[ELSTAR_MAX_NODES];
    TRY(elstar_rule_evaluate(from_rule, from, nodes, NULL));
    TRY(elstar_rule_evaluate(to_rule, to, points, NULL));
    matrix->from = from;
    matrix->to = to;
    lagrange_evaluate(from, nodes, to, points, matrix->weights, NULL);
    return ELSTAR_OK;
}

/* in[line][from][inner] gives out[line][to][inner]. Summing differences from the value with the
 * largest weight is what keeps constants and common nodes exact. */
static void interpolate_lines(const interpolation *matrix, int64_t lines, int64_t inner,
                              const double *restrict in, double *restrict out)
{
    for (int64_t to = 0; to < matrix->to; to++) {
        const double *weights = &matrix->weights[to * matrix->from];
        int pivot = 0;
        for (int from = 1; from < matrix->from; from++)
            pivot = weights[from] > weights[pivot] ? from : pivot;
        for (int64_t line = 0; line < lines; line++)
            for (int64_t i = 0; i < inner; i++) {
                const double *values = &in[line * matrix->from * inner + i];
                const double base = values[pivot * inner];
                double sum = 0;
                for (int from = 0; from < matrix->from; from++)
                    sum += weights[from] * (values[from * inner] - base);
                out[(line * matrix->to + to) * inner + i] = base + sum;
            }
    }
}

double *cell_interpolate(int dimension, int components, const interpolation *const matrices[3],
                         double *values, double *scratch)
{
    int64_t inner = components;
    for (int d = 0; d < dimension; d++) {
        int64_t lines = 1;
        for (int later = d + 1; later < dimension; later++)
            lines *= matrices[later]->from;
        interpolate_lines(matrices[d], lines, inner, values, scratch);
        inner *= matrices[d]->to;
        double *const result = scratch;
        scratch = values;
        values = result;
    }
    return values;
}
