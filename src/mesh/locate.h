/* Finds the cells in which points lie. */
#ifndef ELSTAR_MESH_LOCATE_H
#define ELSTAR_MESH_LOCATE_H

#include "mesh/cell_function.h"

/* A rank's cells, in the order of the whole mesh. */
typedef struct cell_source {
    elstar_team *team;
    int axes;
    int64_t count;
    double rounding; /* of the geometry, as a fraction of a cell */
    void *data;
    /* The result is valid until the next call. */
    const cell_function *(*load)(void *data, int64_t cell);
    int64_t (*number)(void *data, int64_t cell);
    /* Optional: fills slacks[cell] with how far the true shape may lie outside each. */
    elstar_status (*find_slacks)(void *data, double *slacks);
} cell_source;

typedef struct point_location {
    int64_t cell; /* -1 if another rank has the point */
    vec3 reference;
} point_location;

/* For points[point][axis], which all ranks give alike and together. A point that cells share is in
 * the first of them, and one just outside in the nearest. `*lost` gets the first point that no rank
 * has, or -1. */
elstar_status locate_points(const cell_source *cells, int64_t count, const double *points,
                            point_location *locations, int64_t *lost);

/* The same in the cells of a mesh. */
elstar_status mesh_locate_points(const elstar_mesh *mesh, int64_t count, const double *points,
                                 point_location *locations, int64_t *lost);

#endif
