/* Cuts cells into pieces, for refinement, for boxes and for output. */
#ifndef ELSTAR_CELL_SPLIT_H
#define ELSTAR_CELL_SPLIT_H

#include "cell/cell.h"

enum { MAX_PIECES = 10, MAX_SIDE_PIECES = 4 };

typedef struct side_piece {
    int piece, side;
    int corners[MAX_SIDE_CORNERS]; /* in the lattice of the whole side */
} side_piece;

/* The pieces of one cell follow those of the cell before it. No piece is inside out. */
typedef struct cell_split {
    const cell_shape *whole, *shapes[MAX_PIECES];
    int count;
    int degree; /* of the whole's lattice in which the corners are */
    int corners[MAX_PIECES][MAX_CORNERS];
    int side_counts[MAX_SIDES];
    side_piece sides[MAX_SIDES][MAX_SIDE_PIECES];
} cell_split;

/* The corners of one of a simplex's 2^dimension children, in its lattice of degree 2. */
const int *simplex_half(int dimension, int child);

/* The products of the factors' children, those of the first factor running fastest. A pyramid
 * has 6 pyramids, and then 4 tetrahedra. */
cell_split cell_halves(const cell_shape *shape);

/* A square or a cube as cells of this shape, such that its translates conform. */
cell_split cell_split_cube(const cell_shape *shape);

/* A pyramid as two tetrahedra, whose lattices make up its own. */
cell_split cell_split_pyramid(void);

/* Where a piece's node of this degree lies in the whole's lattice of `degree * self->degree`. */
void split_node_place(const cell_split *self, int piece, int degree, int node, int at[3]);

/* -1 if the item is not there. */
static inline int place_among(int count, const int *items, int item)
{
    for (int i = 0; i < count; i++)
        if (items[i] == item)
            return i;
    return -1;
}

#endif
