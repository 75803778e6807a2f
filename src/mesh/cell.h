/* The reference cell: its corners, sides and entities, and interpolation on it.
 *
 * Corner c lies at the upper end of direction d if bit d of c is set. A side's own directions are
 * the cell's other ones, ascending. Vertices, edges, faces and the interior are "entities", and an
 * entity's "slot" is the node inside it in a grid of three nodes per direction. */
#ifndef ELSTAR_MESH_CELL_H
#define ELSTAR_MESH_CELL_H

#include "base/memory.h"

enum { MAX_SIDES = 6, MAX_CORNERS = 8, MAX_SIDE_CORNERS = 4, MAX_SLOTS = 27 };

/* An orientation takes one frame of an edge or a face to another: first the flips, then the swap.
 */
enum { FLIP_FIRST = 1, FLIP_SECOND = 2, SWAP_DIRECTIONS = 4, ORIENTATION_COUNT = 8 };

/* Where node `node` of a grid with `width` nodes per direction lies in the other frame. */
int orientation_apply(int orientation, int width, int node);
/* The orientation that does `first` and then `second`. */
int orientation_compose(int first, int second);
int orientation_invert(int orientation);
bool orientation_mirrors(int orientation);

/* Nodes of a cell with `width` nodes per direction: at a corner, and at node `node` of a side. */
int cell_corner_node(int dimension, int width, int corner);
int cell_side_node(int width, int side, int node);

/* The slot of the entity that has this node inside it. */
int cell_node_slot(int dimension, int width, int node);
int slot_dimension(int slot);

/* Whether the side's own frame gives the inward normal. */
bool side_faces_inward(int side);

/* Like cell_side_node(), in a frame that gives the outward normal. */
int cell_outward_side_node(int dimension, int width, int side, int node);

/* A 1-D matrix whose rows sum to 1, such as values of a Lagrange basis. */
typedef struct interpolation {
    int from, to;
    double weights[ELSTAR_MAX_NODES * ELSTAR_MAX_NODES]; /* [to][from] */
} interpolation;

elstar_status interpolation_between_rules(elstar_rule from_rule, int from, elstar_rule to_rule,
                                          int to, interpolation *matrix);

/* Applies matrices[d] along each direction d to values[node][component], and returns the result,
 * which is in `values` or `scratch`. Both have room for the larger grid, and both are overwritten.
 * Constants, and nodes that the grids have in common, are kept to the bit. */
double *cell_interpolate(int dimension, int components, const interpolation *const matrices[3],
                         double *values, double *scratch);

#endif
