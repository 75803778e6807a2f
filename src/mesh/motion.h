/* The rigid motions that take periodic sides to their images. */
#ifndef ELSTAR_MESH_MOTION_H
#define ELSTAR_MESH_MOTION_H

#include "mesh/mesh.h"

/* Takes a point x to rotation * x + shift, and a vector v to rotation * v. The matrix is
 * orthogonal, and that of the identity beyond the mesh's axes. It mirrors if the link does. */
typedef struct rigid_motion {
    double rotation[3][3]; /* [row][column] */
    double shift[3];
    bool is_translation; /* the rotation is then exactly the identity */
} rigid_motion;

/* The motion that takes link->sides[0] to link->sides[1]. The transpose of its rotation takes
 * vectors back. */
rigid_motion mesh_link_motion(const elstar_mesh *mesh, const mesh_link *link);

#endif
