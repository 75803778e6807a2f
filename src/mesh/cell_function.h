/* A polynomial with three components on a reference cell, from its values at the nodes of any rule:
 * a cell's geometry, or part of a field. Reference coordinates are those of cell_map.h. */
#ifndef ELSTAR_MESH_CELL_FUNCTION_H
#define ELSTAR_MESH_CELL_FUNCTION_H

#include "cell/basis.h"
#include "cell/interpolation.h"
#include "mesh/cell_map.h"

/* All zeros can be cleared. Either fill `values` and call cell_function_update(), or for equally
 * spaced nodes call cell_map_load() on `map`. */
typedef struct cell_function {
    cell_map map;
    vec3 *values; /* [node], and then scratch */
    /* Gauss-Lobatto nodes of a tensor cell are used as they are, since equally spaced ones lose
     * digits at its high degrees. Those of other cells are converted. */
    bool is_lobatto_tensor;
    double abscissae[ELSTAR_MAX_NODES];
    interpolation *to_uniform;
} cell_function;

elstar_status cell_function_begin(cell_function *self, const cell_shape *shape, elstar_rule rule,
                                  int degree);
void cell_function_clear(cell_function *self);

void cell_function_update(cell_function *self);

/* Returns the offset from `map.origin`, and fills the derivatives along each direction. */
vec3 cell_function_apply(const cell_function *self, vec3 reference, vec3 slopes[3]);

/* The reference point at which the function is `map.offsets[node]` from its origin. */
vec3 cell_function_node(const cell_function *self, int node);

/* One for each shape of a mesh. */
typedef struct cell_functions {
    cell_function of[SHAPE_COUNT];
} cell_functions;

elstar_status cell_functions_begin(cell_functions *self, const elstar_mesh *mesh, elstar_rule rule,
                                   int degree);
void cell_functions_clear(cell_functions *self);
#define SCOPED_CELL_FUNCTIONS __attribute__((cleanup(cell_functions_clear)))

/* The geometry of a cell, from functions with the mesh's order and ELSTAR_UNIFORM. */
const cell_function *cell_functions_load(cell_functions *self, const elstar_mesh *mesh,
                                         int64_t cell);

/* The reference point of one of a cell's points. Unless it is NULL, `*weight` gets its weight. */
vec3 cell_points_place(const cell_points *points, int index, double *weight);

#endif
