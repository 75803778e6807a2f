/* Geometry at one point, for qfunctions. Before it come <math.h> and DIMENSION. Each function reads
 * point i of n from a field as a qfunction receives it. */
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

#if DIMENSION == 3
static inline void cross(const elstar_scalar *jacobian, int n, int i, int first, int second,
                         elstar_scalar product[3])
{
    const elstar_scalar *a = &jacobian[i + 3 * n * first];
    const elstar_scalar *b = &jacobian[i + 3 * n * second];
    product[0] = a[n] * b[2 * n] - a[2 * n] * b[n];
    product[1] = a[2 * n] * b[0] - a[0] * b[2 * n];
    product[2] = a[0] * b[n] - a[n] * b[0];
}
#endif

/* Returns a cell's determinant J, and sets cofactors[direction][axis] to J dξ/dx. */
static inline elstar_scalar cell_cofactors(const elstar_scalar *jacobian, int n, int i,
                                           elstar_scalar cofactors[DIMENSION][DIMENSION])
{
#if DIMENSION == 1
    cofactors[0][0] = 1;
#elif DIMENSION == 2
    cofactors[0][0] = jacobian[i + 3 * n];
    cofactors[0][1] = -jacobian[i + 2 * n];
    cofactors[1][0] = -jacobian[i + n];
    cofactors[1][1] = jacobian[i];
#else
    cross(jacobian, n, i, 1, 2, cofactors[0]);
    cross(jacobian, n, i, 2, 0, cofactors[1]);
    cross(jacobian, n, i, 0, 1, cofactors[2]);
#endif
    elstar_scalar determinant = jacobian[i] * cofactors[0][0];
    for (int axis = 1; axis < DIMENSION; axis++)
        determinant += jacobian[i + n * axis] * cofactors[0][axis];
    return determinant;
}

static inline elstar_scalar dot(const elstar_scalar a[DIMENSION], const elstar_scalar b[DIMENSION])
{
    elstar_scalar sum = a[0] * b[0];
    for (int axis = 1; axis < DIMENSION; axis++)
        sum += a[axis] * b[axis];
    return sum;
}

/* The length or area of a side, over that of the reference side. */
static inline elstar_scalar side_measure(const elstar_scalar *jacobian, int n, int i)
{
    elstar_scalar normal[DIMENSION];
#if DIMENSION == 1
    normal[0] = jacobian[i];
#elif DIMENSION == 2
    normal[0] = jacobian[i + n];
    normal[1] = -jacobian[i];
#else
    cross(jacobian, n, i, 0, 1, normal);
#endif
    return sqrt(dot(normal, normal));
}

#endif
