/* Finds the sign of a cell's Jacobian. */
#ifndef ELSTAR_MESH_FOLD_H
#define ELSTAR_MESH_FOLD_H

#include "mesh/mesh.h"

/* For the cells of one shape in a mesh. It is counted. */
typedef struct inspector inspector;

elstar_status inspector_create(const elstar_mesh *mesh, const cell_shape *shape,
                               inspector **result);

/* Refuses a folded or flat cell. `*affine` says whether all cells so far are. */
elstar_status inspect_cell(inspector *self, int64_t cell, bool *affine, bool *inside_out);

#endif
