/* The reference cells: their lattices of nodes, corners, sides and entities.
 *
 * Every shape but one is a product of simplices, its "factors": a hexahedron of three lines, a
 * prism of a triangle and a line. Its lattice of degree p has the points whose whole coordinates
 * sum to at most p in each factor, numbered with the first direction running fastest. The corners
 * are the lattice of degree 1. Each factor gives a side at the lower end of each of its directions,
 * and then one opposite its first corner.
 *
 * The pyramid counts as one factor of dimension 3, which is no simplex: see factor.h. Layer k of
 * its lattice is a square one of degree p - k. It has the sides of a hexahedron, but for the last.
 *
 * Vertices, edges, faces and the interior are "entities", each in a "slot" of the cell. The cell's
 * frame of an entity is the one in which its corners ascend. Its nodes then ascend too. */
#ifndef ELSTAR_CELL_CELL_H
#define ELSTAR_CELL_CELL_H

#include "base/memory.h"
#include "cell/orientation.h"

enum { SHAPE_COUNT = ELSTAR_PYRAMID + 1 };
enum { MAX_SIDES = 6, MAX_CORNERS = 8, MAX_SIDE_CORNERS = 4, MAX_SLOTS = 27, MAX_SIDE_SLOTS = 9 };

/* That of a tensor cell is its dimension. */
typedef enum cell_kind {
    CELL_POINT,
    CELL_LINE,
    CELL_QUADRILATERAL,
    CELL_HEXAHEDRON,
    CELL_TRIANGLE,
    CELL_TETRAHEDRON,
    CELL_PRISM,
    CELL_PYRAMID,
    CELL_KINDS
} cell_kind;

typedef struct cell_shape cell_shape;

typedef struct cell_entity {
    const cell_shape *shape;
    unsigned mask; /* a bit for each corner */
    int corners[MAX_CORNERS];
} cell_entity;

typedef struct cell_side {
    const cell_shape *shape;
    const int *corners;
    int slot;
    int slots[MAX_SIDE_SLOTS]; /* the cell's, for each of the side's own */
    bool faces_inward;         /* the normal of its frame does */
} cell_side;

struct cell_shape {
    const char *name; /* in the plural */
    cell_kind kind;
    elstar_shape family;
    int factors[3]; /* their dimensions */
    int dimension, factor_count, corner_count, side_count, slot_count;
    int interior_slot, corner_slots[MAX_CORNERS];
    int direction_corners[3]; /* next to corner 0 */
    cell_entity slots[MAX_SLOTS];
    cell_side sides[MAX_SIDES];
    /* Those that it can have as an edge or a face. The second, if any, mirrors it. */
    int orientation_count, orientations[SQUARE_ORIENTATIONS];
};

const cell_shape *cell_shape_of_kind(cell_kind kind);
/* NULL for a prism or a pyramid below three dimensions. */
const cell_shape *cell_shape_of(elstar_shape family, int dimension);

int simplex_node_count(int dimension, int degree);
int simplex_node(int dimension, int degree, const int *at);
/* Fills barycentric[dimension + 1], whole numbers that sum to the degree. The lattice's coordinates
 * are those after the first. */
void simplex_node_place(int dimension, int degree, int node, int *barycentric);

int cell_node_count(const cell_shape *shape, int degree);
/* The nodes that lie on no side. */
int cell_inner_count(const cell_shape *shape, int degree);
/* The degree of the lattice that those form in a factor; negative if there are none. */
static inline int simplex_inner_degree(int dimension, int degree)
{
    return degree - dimension - 1;
}

/* The same for a factor of any shape. */
static inline int cell_inner_degree(const cell_shape *shape, int f, int degree)
{
    return shape->kind == CELL_PYRAMID ? degree - 3
                                       : simplex_inner_degree(shape->factors[f], degree);
}

/* Between a node and its coordinates in the lattice. -1 stands for a place outside. */
int cell_node(const cell_shape *shape, int degree, const int at[3]);
void cell_node_place(const cell_shape *shape, int degree, int node, int at[3]);
int cell_corner_node(const cell_shape *shape, int degree, int corner);

/* The slot of the entity that has this node inside it, and that of the entity with these corners.
 */
int cell_node_slot(const cell_shape *shape, int degree, int node);
int cell_find_slot(const cell_shape *shape, unsigned mask);

/* Fills nodes[] with those of a side, in a frame that gives the outward normal if `outward`. */
void cell_side_nodes(const cell_shape *shape, int degree, int side, bool outward, int *nodes);

/* The orientation that takes each corner c of an edge or a face to images[c], or -1. */
int cell_find_orientation(const cell_shape *shape, const int *images);

/* Node `node` of a side of a tensor cell with `width` nodes per direction. */
int tensor_side_node(int width, int side, int node);

#endif
