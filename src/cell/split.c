/* Cuts cells into pieces, for refinement and for boxes of simplices or prisms. */
#include "cell/split.h"

#include <string.h>

/* Tetrahedra are cut by Bey's rule, under which all descendants have one of three shapes.
 * Exchanging corners 0 and 2 keeps that property, and turns those round that it leaves inside out.
 */
const int *simplex_half(int dimension, int child)
{
    /* clang-format off */
    static const int halves[3][MAX_PIECES][4] = {
        {{0, 1}, {1, 2}},
        {{0, 1, 3}, {1, 2, 4}, {3, 4, 5}, {4, 3, 1}},
        {{0, 1, 3, 6}, {1, 2, 4, 7}, {3, 4, 5, 8}, {6, 7, 8, 9},
         {1, 3, 6, 7}, {4, 3, 1, 7}, {3, 6, 7, 8}, {7, 4, 3, 8}}};
    /* clang-format on */
    return halves[dimension - 1][child];
}

static void tabulate_side(cell_split *self, int whole_side)
{
    int nodes[MAX_SIDE_SLOTS] = {0};
    const int count = cell_node_count(self->whole->sides[whole_side].shape, self->degree);
    cell_side_nodes(self->whole, self->degree, whole_side, false, nodes);
    for (int piece = 0; piece < self->count; piece++)
        for (int side = 0; side < self->shape->side_count; side++) {
            const cell_side *own = &self->shape->sides[side];
            side_piece found = {.piece = piece, .side = side};
            bool lies_on = true;
            for (int c = 0; c < own->shape->corner_count; c++) {
                found.corners[c] = place_among(count, nodes, self->corners[piece][own->corners[c]]);
                lies_on &= found.corners[c] >= 0;
            }
            if (lies_on)
                self->sides[whole_side][self->side_counts[whole_side]++] = found;
        }
}

static cell_split with_sides(cell_split self)
{
    for (int side = 0; side < self.whole->side_count; side++)
        tabulate_side(&self, side);
    return self;
}

cell_split cell_halves(const cell_shape *shape)
{
    cell_split self = {.whole = shape, .shape = shape, .count = 1 << shape->dimension, .degree = 2};
    for (int piece = 0; piece < self.count; piece++)
        for (int corner = 0; corner < shape->corner_count; corner++)
            for (int f = 0, stride = 1, child = piece, rest = corner; f < shape->factor_count;
                 f++) {
                const int dimension = shape->factors[f];
                const int *corners = simplex_half(dimension, child % (1 << dimension));
                self.corners[piece][corner] += stride * corners[rest % (dimension + 1)];
                stride *= simplex_node_count(dimension, 2);
                child >>= dimension;
                rest /= dimension + 1;
            }
    return with_sides(self);
}

/* The tetrahedra are Kuhn's, the six paths along the edges from corner 0 to corner 7. */
cell_split cell_split_cube(const cell_shape *shape)
{
    static const int corners[CELL_KINDS][MAX_PIECES][MAX_CORNERS] = {
        [CELL_TRIANGLE] = {{0, 1, 2}, {3, 2, 1}},
        [CELL_PRISM] = {{0, 1, 2, 4, 5, 6}, {3, 2, 1, 7, 6, 5}},
        [CELL_TETRAHEDRON] = {
            {0, 1, 3, 7}, {3, 2, 0, 7}, {0, 2, 6, 7}, {6, 4, 0, 7}, {0, 4, 5, 7}, {5, 1, 0, 7}}};
    cell_split self = {.whole = cell_shape_of(ELSTAR_TENSOR, shape->dimension),
                       .shape = shape,
                       .count = shape->kind == CELL_TETRAHEDRON ? 6 : 2,
                       .degree = 1};
    memcpy(self.corners, corners[shape->kind], sizeof self.corners);
    return with_sides(self);
}

void split_node_place(const cell_split *self, int piece, int degree, int node, int at[3])
{
    int own[3], origin[3], next[3];
    cell_node_place(self->shape, degree, node, own);
    cell_node_place(self->whole, self->degree, self->corners[piece][0], origin);
    for (int axis = 0; axis < 3; axis++)
        at[axis] = degree * origin[axis];
    for (int d = 0; d < self->shape->dimension; d++) {
        cell_node_place(self->whole, self->degree,
                        self->corners[piece][self->shape->direction_corners[d]], next);
        for (int axis = 0; axis < 3; axis++)
            at[axis] += own[d] * (next[axis] - origin[axis]);
    }
}
