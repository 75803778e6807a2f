/* Geometry at one point, for qfunctions. Before it come <math.h>, the cells' DIMENSION and, if
 * space has more, its AXES. Each function reads point i of n from a field as a qfunction receives
 * it. */
#ifndef EXAMPLES_GEOMETRY_H
#define EXAMPLES_GEOMETRY_H

#ifndef AXES
#define AXES DIMENSION
#endif

typedef struct point {
    elstar_scalar x, y, z, t;
} point;

static inline point point_at(const elstar_scalar *position, int n, int i)
{
    point at = {position[i], 0, 0, 0};
#if AXES > 1
    at.y = position[i + n];
#endif
#if AXES > 2
    at.z = position[i + 2 * n];
#endif
    return at;
}

static inline elstar_scalar dot(const elstar_scalar a[AXES], const elstar_scalar b[AXES])
{
    elstar_scalar sum = a[0] * b[0];
    for (int axis = 1; axis < AXES; axis++)
        sum += a[axis] * b[axis];
    return sum;
}

#if AXES == 3
static inline void cross(const elstar_scalar a[3], const elstar_scalar b[3],
                         elstar_scalar product[3])
{
    product[0] = a[1] * b[2] - a[2] * b[1];
    product[1] = a[2] * b[0] - a[0] * b[2];
    product[2] = a[0] * b[1] - a[1] * b[0];
}
#endif

static inline void read_tangents(const elstar_scalar *jacobian, int n, int i, int count,
                                 elstar_scalar tangents[DIMENSION][AXES])
{
    for (int direction = 0; direction < count; direction++)
        for (int axis = 0; axis < AXES; axis++)
            tangents[direction][axis] = jacobian[i + n * (axis + AXES * direction)];
}

/* Returns a cell's measure J over that of the reference cell, and sets cofactors[direction][axis]
 * to J dξ/dx. On a surface or a curve that gradient is tangential. */
static inline elstar_scalar cell_cofactors(const elstar_scalar *jacobian, int n, int i,
                                           elstar_scalar cofactors[DIMENSION][AXES])
{
    elstar_scalar t[DIMENSION][AXES];
    read_tangents(jacobian, n, i, DIMENSION, t);
#if AXES == 1
    cofactors[0][0] = 1;
#elif DIMENSION == 1
    for (int axis = 0; axis < AXES; axis++)
        cofactors[0][axis] = t[0][axis] / sqrt(dot(t[0], t[0]));
#elif AXES == 2
    cofactors[0][0] = t[1][1];
    cofactors[0][1] = -t[1][0];
    cofactors[1][0] = -t[0][1];
    cofactors[1][1] = t[0][0];
#elif DIMENSION == 2
    elstar_scalar normal[3];
    cross(t[0], t[1], normal);
    const elstar_scalar area = sqrt(dot(normal, normal));
    for (int axis = 0; axis < 3; axis++)
        normal[axis] /= area;
    cross(t[1], normal, cofactors[0]);
    cross(normal, t[0], cofactors[1]);
#else
    cross(t[1], t[2], cofactors[0]);
    cross(t[2], t[0], cofactors[1]);
    cross(t[0], t[1], cofactors[2]);
#endif
    return dot(t[0], cofactors[0]);
}

/* The length or area of a side, over that of the reference side. */
static inline elstar_scalar side_measure(const elstar_scalar *jacobian, int n, int i)
{
#if DIMENSION == 1
    (void)n;
    return fabs(jacobian[i]);
#else
    elstar_scalar t[DIMENSION][AXES];
    read_tangents(jacobian, n, i, DIMENSION - 1, t);
#if DIMENSION == 3
    cross(t[0], t[1], t[2]);
    return sqrt(dot(t[2], t[2]));
#else
    return sqrt(dot(t[0], t[0]));
#endif
#endif
}

#endif
