/* The ways in which two frames of an edge or a face can differ. */
#ifndef ELSTAR_CELL_ORIENTATION_H
#define ELSTAR_CELL_ORIENTATION_H

#include <stdbool.h>

/* An orientation takes one frame to another, and 0 is the identity of every shape. On an edge or a
 * quadrilateral it is first the flips, then the swap. The other five permutations of a triangle's
 * corners have the numbers after those. */
enum {
    FLIP_FIRST = 1,
    FLIP_SECOND = 2,
    SWAP_DIRECTIONS = 4,
    SQUARE_ORIENTATIONS = 8,
    FLIP_TRIANGLE = SQUARE_ORIENTATIONS, /* exchanges corners 0 and 1 */
    ORIENTATION_COUNT = SQUARE_ORIENTATIONS + 5
};

/* Where node `node` of a lattice with `width` nodes along an edge lies in the other frame. */
int orientation_apply(int orientation, int width, int node);
/* The orientation that does `first` and then `second`. */
int orientation_compose(int first, int second);
int orientation_invert(int orientation);
bool orientation_mirrors(int orientation);

/* The one that takes a triangle's corners 0 and 1 to these. */
int orientation_of_triangle(int first, int second);

#endif
