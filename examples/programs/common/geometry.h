/* Geometry at one point, for qfunctions. Before it come <math.h> and the cells' DIMENSION. Each
 * function reads point i of n from a field as a qfunction receives it. */
#ifndef EXAMPLES_GEOMETRY_H
#define EXAMPLES_GEOMETRY_H

typedef struct point {
    elstar_scalar x, y, z, t;
} point;

static inline point point_at(const elstar_scalar *position, int n, int i)
{
    point at = {position[i], 0, 0, 0};
#if DIMENSION > 1
    at.y = position[i + n];
#endif
#if DIMENSION > 2
    at.z = position[i + 2 * n];
#endif
    return at;
}

static inline elstar_scalar dot(const elstar_scalar a[DIMENSION], const elstar_scalar b[DIMENSION])
{
    elstar_scalar sum = a[0] * b[0];
    for (int axis = 1; axis < DIMENSION; axis++)
        sum += a[axis] * b[axis];
    return sum;
}

#if DIMENSION == 3
static inline void cross(const elstar_scalar a[3], const elstar_scalar b[3],
                         elstar_scalar product[3])
{
    product[0] = a[1] * b[2] - a[2] * b[1];
    product[1] = a[2] * b[0] - a[0] * b[2];
    product[2] = a[0] * b[1] - a[1] * b[0];
}
#endif

/* Returns a cell's measure J over that of the reference cell, and sets cofactors[direction][axis]
 * to J dξ/dx. */
static inline elstar_scalar cell_cofactors(const elstar_scalar *jacobian, int n, int i,
                                           elstar_scalar cofactors[DIMENSION][DIMENSION])
{
    elstar_scalar t[DIMENSION][DIMENSION];
    for (int direction = 0; direction < DIMENSION; direction++)
        for (int axis = 0; axis < DIMENSION; axis++)
            t[direction][axis] = jacobian[i + n * (axis + DIMENSION * direction)];
#if DIMENSION == 1
    cofactors[0][0] = 1;
#elif DIMENSION == 2
    cofactors[0][0] = t[1][1];
    cofactors[0][1] = -t[1][0];
    cofactors[1][0] = -t[0][1];
    cofactors[1][1] = t[0][0];
#else
    cross(t[1], t[2], cofactors[0]);
    cross(t[2], t[0], cofactors[1]);
    cross(t[0], t[1], cofactors[2]);
#endif
    return dot(t[0], cofactors[0]);
}

#endif
