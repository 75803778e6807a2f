/* Matrices of three rows and columns: rotations, frames and orthogonal projectors. */
#ifndef ELSTAR_SPACE_MAT3_H
#define ELSTAR_SPACE_MAT3_H

#include "mesh/point.h"

typedef struct mat3 {
    vec3 rows[3];
} mat3;

#define MAT3_IDENTITY ((mat3){{{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}})

static inline vec3 mat3_apply(const mat3 *matrix, vec3 v)
{
    return (vec3){
        {vec3_dot(matrix->rows[0], v), vec3_dot(matrix->rows[1], v), vec3_dot(matrix->rows[2], v)}};
}

vec3 mat3_apply_transpose(const mat3 *matrix, vec3 v);
bool mat3_is_identity(const mat3 *matrix);
mat3 mat3_multiply(mat3 a, mat3 b);

/* a + factor * u vᵀ */
mat3 mat3_add_outer(mat3 a, double factor, vec3 u, vec3 v);

/* The projector onto all directions that are perpendicular to this one's range. */
mat3 projector_complement(mat3 projector);

/* Widens a projector's range by a direction, unless that is within this angle of it. Returns
 * whether it did. */
bool projector_include(mat3 *projector, vec3 direction, double least_angle);

#endif
