/* The map from the reference cell to a cell of a mesh at any point. Reference coordinates are 0
 * at corner 0 here, and the edges from there have length 1. */
#ifndef ELSTAR_MESH_CELL_MAP_H
#define ELSTAR_MESH_CELL_MAP_H

#include "mesh/point.h"

/* Each factor of a shape has one more barycentric coordinate than it has dimensions. A pyramid
 * has one for each side. */
enum { MAX_BARYCENTRIC = 6 };

typedef struct cell_map {
    const cell_shape *shape;
    int order, node_count;
    int (*lattice)[MAX_BARYCENTRIC]; /* [node]: its barycentric coordinates, times the order */
    vec3 origin;                     /* the cell's first node */
    vec3 *offsets; /* [node]: from there, which keeps the digits of a small cell */
    /* Only for a pyramid: the offsets in its layered basis, and the matrix that gives them. */
    vec3 *layered;
    double *to_layered;
} cell_map;

elstar_status cell_map_begin(cell_map *self, const cell_shape *shape, int order);
void cell_map_clear(cell_map *self);

/* Makes it the map of this cell, which must have its shape. */
void cell_map_load(cell_map *self, const elstar_mesh *mesh, int64_t cell);

/* For a caller that has filled `origin` and `offsets` itself. */
void cell_map_update(cell_map *self);

/* Fills barycentric[] from coordinates that sum to at most `whole` in each factor, and returns
 * their number. The directions' own come first, and then the remainder of each factor. */
int cell_barycentric(const cell_shape *shape, vec3 at, double whole, double *barycentric);

/* The reference point of a corner. */
vec3 cell_corner_point(const cell_shape *shape, int corner);

/* The reference point in the middle of an entity of the cell. */
vec3 cell_map_middle(const cell_map *self, int slot);

/* Returns the offset from `origin`, and fills the derivatives along each direction. */
vec3 cell_map_apply(const cell_map *self, vec3 reference, vec3 tangents[3]);

/* Fills the gradients of the reference coordinates: the dual basis of so many tangents. */
void dual_basis(int dimension, const vec3 tangents[3], vec3 gradients[3]);

#endif
