/* The ways in which two frames of an edge or a face can differ. */
#include "cell/orientation.h"

/* Where each corner of a triangle goes. The odd permutations come first. */
static const int PERMUTATIONS[6][3] = {{0, 1, 2}, {1, 0, 2}, {2, 1, 0},
                                       {0, 2, 1}, {1, 2, 0}, {2, 0, 1}};

static bool is_of_triangle(int orientation)
{
    return orientation >= SQUARE_ORIENTATIONS;
}

static const int *permutation(int orientation)
{
    return PERMUTATIONS[is_of_triangle(orientation) ? orientation - SQUARE_ORIENTATIONS + 1 : 0];
}

int orientation_of_triangle(int first, int second)
{
    for (int orientation = SQUARE_ORIENTATIONS; orientation < ORIENTATION_COUNT; orientation++)
        if (permutation(orientation)[0] == first && permutation(orientation)[1] == second)
            return orientation;
    return 0;
}

static int apply_to_triangle(const int *images, int width, int node)
{
    int row = 0, turned[3] = {0};
    while (node >= width - row)
        node -= width - row++;
    turned[images[0]] = width - 1 - node - row;
    turned[images[1]] = node;
    turned[images[2]] = row;
    return turned[1] + turned[2] * (2 * width + 1 - turned[2]) / 2;
}

int orientation_apply(int orientation, int width, int node)
{
    if (is_of_triangle(orientation))
        return apply_to_triangle(permutation(orientation), width, node);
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
    if (is_of_triangle(first) || is_of_triangle(second))
        return orientation_of_triangle(permutation(second)[permutation(first)[0]],
                                       permutation(second)[permutation(first)[1]]);
    return first ^ (first & SWAP_DIRECTIONS ? exchange_flips(second) : second);
}

int orientation_invert(int orientation)
{
    if (is_of_triangle(orientation))
        return orientation_mirrors(orientation) ? orientation
                                                : orientation_compose(orientation, orientation);
    return orientation & SWAP_DIRECTIONS ? exchange_flips(orientation) : orientation;
}

bool orientation_mirrors(int orientation)
{
    if (is_of_triangle(orientation))
        return orientation < SQUARE_ORIENTATIONS + 3;
    return (orientation ^ orientation >> 1 ^ orientation >> 2) & 1;
}
