/* From a point in space to the reference point of one cell that is, or comes nearest to, it. */
#ifndef ELSTAR_MESH_CELL_INVERSE_H
#define ELSTAR_MESH_CELL_INVERSE_H

#include "mesh/cell_function.h"

/* A reference cell, as the points at which inward . x + offset is not negative for any side. That
 * is 1 at the corner farthest from the side. */
typedef struct reference_cell {
    const cell_shape *shape;
    vec3 middle, corners[MAX_CORNERS], inward[MAX_SIDES];
    double offsets[MAX_SIDES];
} reference_cell;

void reference_cell_fill(reference_cell *self, const cell_shape *shape);

typedef struct cell_inverse {
    const reference_cell *cell;
    const cell_function *geometry;
    double diameter;
    double rounding; /* as a fraction of the cell */
    /* The affine map that agrees with the cell's in its middle, whose inverse gives first guesses.
     */
    vec3 centre, gradients[3];
    double guess_error; /* the most that those seem to be off by; infinite until it is surveyed */
} cell_inverse;

/* Sets the affine map. */
void cell_inverse_begin(cell_inverse *self);

/* Sets the error, with which most other cells' points are turned away at once. */
void cell_inverse_survey(cell_inverse *self);

/* Whether the point is in the cell, up to rounding. It gives up early on one that is not. */
bool cell_inverse_contains(const cell_inverse *self, vec3 point, vec3 *reference);

/* A point so far outside a cell, as a fraction of it, is still read from its polynomials. */
#define CELL_OVERHANG 0.01

/* The distance of a point that is within the overhang, or else within `slack` of the cell, in which
 * case `*reference` is the cell's nearest point. For any other it is infinite. */
double cell_inverse_approach(const cell_inverse *self, vec3 point, double slack, vec3 *reference);

#endif
