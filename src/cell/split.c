/* Cuts cells into pieces, for refinement, for boxes and for output. */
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
        for (int side = 0; side < self->shapes[piece]->side_count; side++) {
            const cell_side *own = &self->shapes[piece]->sides[side];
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

/* The pieces that have no shape yet get this one. */
static cell_split complete(cell_split self, const cell_shape *shape)
{
    for (int piece = 0; piece < self.count; piece++)
        self.shapes[piece] = self.shapes[piece] ? self.shapes[piece] : shape;
    for (int side = 0; side < self.whole->side_count; side++)
        tabulate_side(&self, side);
    return self;
}

/* Four pyramids stand on the base, one is the top, and one hangs from that. The tetrahedra have
 * their corners in the order in which Bey's rule cuts them along their shortest diagonal. */
static cell_split halve_pyramid(const cell_shape *shape)
{
    enum { PYRAMID_COUNT = 6 };
    /* clang-format off */
    cell_split self = {.whole = shape, .count = 10, .degree = 2, .corners = {
        {0, 1, 3, 4, 9}, {1, 2, 4, 5, 10}, {3, 4, 6, 7, 11}, {4, 5, 7, 8, 12},
        {9, 10, 11, 12, 13}, {10, 9, 12, 11, 4},
        {1, 10, 4, 9}, {4, 12, 7, 11}, {4, 11, 3, 9}, {5, 12, 4, 10}}};
    /* clang-format on */
    for (int piece = 0; piece < PYRAMID_COUNT; piece++)
        self.shapes[piece] = shape;
    return complete(self, cell_shape_of_kind(CELL_TETRAHEDRON));
}

cell_split cell_split_pyramid(void)
{
    return complete((cell_split){.whole = cell_shape_of_kind(CELL_PYRAMID),
                                 .count = 2,
                                 .degree = 1,
                                 .corners = {{0, 1, 3, 4}, {0, 3, 2, 4}}},
                    cell_shape_of_kind(CELL_TETRAHEDRON));
}

cell_split cell_halves(const cell_shape *shape)
{
    if (shape->kind == CELL_PYRAMID)
        return halve_pyramid(shape);
    cell_split self = {.whole = shape, .count = 1 << shape->dimension, .degree = 2};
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
    return complete(self, shape);
}

/* The tetrahedra are Kuhn's, the six paths along the edges from corner 0 to corner 7. The
 * pyramids stand on the sides, and their apex is node 13 of the lattice of degree 2. */
cell_split cell_split_cube(const cell_shape *shape)
{
    static const int corners[CELL_KINDS][MAX_PIECES][MAX_CORNERS] = {
        [CELL_TRIANGLE] = {{0, 1, 2}, {3, 2, 1}},
        [CELL_PRISM] = {{0, 1, 2, 4, 5, 6}, {3, 2, 1, 7, 6, 5}},
        [CELL_PYRAMID] = {{0, 6, 18, 24, 13},
                          {8, 2, 26, 20, 13},
                          {2, 0, 20, 18, 13},
                          {6, 8, 24, 26, 13},
                          {0, 2, 6, 8, 13},
                          {20, 18, 26, 24, 13}},
        [CELL_TETRAHEDRON] = {
            {0, 1, 3, 7}, {3, 2, 0, 7}, {0, 2, 6, 7}, {6, 4, 0, 7}, {0, 4, 5, 7}, {5, 1, 0, 7}}};
    cell_split self = {.whole = cell_shape_of(ELSTAR_TENSOR, shape->dimension),
                       .count = shape->factors[0] == 3 ? 6 : 2,
                       .degree = shape->kind == CELL_PYRAMID ? 2 : 1};
    memcpy(self.corners, corners[shape->kind], sizeof self.corners);
    return complete(self, shape);
}

void split_node_place(const cell_split *self, int piece, int degree, int node, int at[3])
{
    int own[3], origin[3], next[3];
    cell_node_place(self->shapes[piece], degree, node, own);
    cell_node_place(self->whole, self->degree, self->corners[piece][0], origin);
    for (int axis = 0; axis < 3; axis++)
        at[axis] = degree * origin[axis];
    for (int d = 0; d < self->shapes[piece]->dimension; d++) {
        cell_node_place(self->whole, self->degree,
                        self->corners[piece][self->shapes[piece]->direction_corners[d]], next);
        for (int axis = 0; axis < 3; axis++)
            at[axis] += own[d] * (next[axis] - origin[axis]);
    }
}
