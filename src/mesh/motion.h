/* The rigid motions that take periodic sides to their images. */
#ifndef ELSTAR_MESH_MOTION_H
#define ELSTAR_MESH_MOTION_H

#include "mesh/point.h"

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

/* Gives the links of a new mesh their motions. Refinement and distribution pass those on, since
 * small sides would give them less accurately. */
elstar_status mesh_find_motions(elstar_mesh *mesh);
elstar_status mesh_add_motions(elstar_mesh *mesh, int64_t count, const rigid_motion *motions);

rigid_motion motion_by_shift(vec3 from, vec3 to);
/* Takes `from` to `to`, and each vector of one orthonormal frame to that of the other. */
rigid_motion motion_by_frames(vec3 from, const vec3 before[3], vec3 to, const vec3 after[3]);

vec3 motion_turn(const rigid_motion *self, vec3 vector);
vec3 motion_move(const rigid_motion *self, vec3 point);

/* Whether the link joins its cells as mirror images. On a surface or a curve, which can turn over,
 * that means that they face opposite ways. */
bool mesh_link_mirrors(const elstar_mesh *mesh, const mesh_link *link);

#endif
