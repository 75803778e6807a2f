/* Matrices of three rows and columns: rotations, frames and orthogonal projectors. */
#include "space/mat3.h"

bool mat3_is_identity(const mat3 *matrix)
{
    bool same = true;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            same = same && matrix->rows[i].x[j] == (i == j);
    return same;
}

static mat3 mat3_transpose(mat3 a)
{
    mat3 result;
    for (int i = 0; i < 3; i++)
        result.rows[i] = (vec3){{a.rows[0].x[i], a.rows[1].x[i], a.rows[2].x[i]}};
    return result;
}

vec3 mat3_apply_transpose(const mat3 *matrix, vec3 v)
{
    const mat3 transpose = mat3_transpose(*matrix);
    return mat3_apply(&transpose, v);
}

mat3 mat3_multiply(mat3 a, mat3 b)
{
    const mat3 columns = mat3_transpose(b);
    for (int i = 0; i < 3; i++)
        a.rows[i] = mat3_apply(&columns, a.rows[i]);
    return a;
}

mat3 mat3_add_outer(mat3 a, double factor, vec3 u, vec3 v)
{
    for (int i = 0; i < 3; i++)
        a.rows[i] = vec3_add(a.rows[i], factor * u.x[i], v);
    return a;
}

mat3 projector_complement(mat3 projector)
{
    for (int i = 0; i < 3; i++)
        projector.rows[i] = vec3_subtract(MAT3_IDENTITY.rows[i], projector.rows[i]);
    return projector;
}

/* A short remainder is projected twice, since scaling it up scales its rounding too. */
bool projector_include(mat3 *projector, vec3 direction, double least_angle)
{
    const mat3 rest = projector_complement(*projector);
    direction = mat3_apply(&rest, direction);
    if (vec3_length(direction) <= least_angle)
        return false;
    direction = vec3_unit(mat3_apply(&rest, direction));
    *projector = mat3_add_outer(*projector, 1, direction, direction);
    return true;
}
