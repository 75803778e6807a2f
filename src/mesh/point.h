/* Arithmetic on points and directions in space. Meshes of fewer axes pad theirs with zeros. */
#ifndef ELSTAR_MESH_POINT_H
#define ELSTAR_MESH_POINT_H

#include <math.h>

#include "base/text.h"
#include "mesh/mesh.h"

typedef struct vec3 {
    double x[3];
} vec3;

/* a + factor * b */
static inline vec3 vec3_add(vec3 a, double factor, vec3 b)
{
    return (vec3){{a.x[0] + factor * b.x[0], a.x[1] + factor * b.x[1], a.x[2] + factor * b.x[2]}};
}

static inline vec3 vec3_subtract(vec3 a, vec3 b)
{
    return vec3_add(a, -1, b);
}

static inline vec3 vec3_scale(double factor, vec3 a)
{
    return (vec3){{factor * a.x[0], factor * a.x[1], factor * a.x[2]}};
}

static inline double vec3_dot(vec3 a, vec3 b)
{
    return a.x[0] * b.x[0] + a.x[1] * b.x[1] + a.x[2] * b.x[2];
}

static inline vec3 vec3_cross(vec3 a, vec3 b)
{
    return (vec3){{a.x[1] * b.x[2] - a.x[2] * b.x[1], a.x[2] * b.x[0] - a.x[0] * b.x[2],
                   a.x[0] * b.x[1] - a.x[1] * b.x[0]}};
}

static inline double vec3_length(vec3 a)
{
    return sqrt(vec3_dot(a, a));
}

static inline double vec3_distance(vec3 a, vec3 b)
{
    return vec3_length(vec3_subtract(a, b));
}

/* Zero stays zero. */
static inline vec3 vec3_unit(vec3 a)
{
    const double length = vec3_length(a);
    return length > 0 ? vec3_scale(1 / length, a) : a;
}

/* The part of `a` that is perpendicular to a unit vector. */
static inline vec3 vec3_reject(vec3 a, vec3 unit)
{
    return vec3_add(a, -vec3_dot(a, unit), unit);
}

/* Any vector that is perpendicular to this one. */
static inline vec3 vec3_perpendicular(vec3 a)
{
    return fabs(a.x[0]) > fabs(a.x[2]) ? (vec3){{-a.x[1], a.x[0], 0}}
                                       : (vec3){{0, -a.x[2], a.x[1]}};
}

/* It sums offsets from the first, which keeps their digits far from the origin. */
static inline vec3 vec3_mean(int64_t count, const vec3 *points)
{
    vec3 sum = {{0}};
    for (int64_t i = 1; i < count; i++)
        sum = vec3_add(sum, 1, vec3_subtract(points[i], points[0]));
    return vec3_add(points[0], 1 / (double)count, sum);
}

/* One of points[point][axis]. */
static inline vec3 point_in_array(const double *points, int axes, int64_t index)
{
    vec3 point = {{0}};
    for (int axis = 0; axis < axes; axis++)
        point.x[axis] = points[index * axes + axis];
    return point;
}

static inline vec3 mesh_point(const elstar_mesh *mesh, int64_t node)
{
    return point_in_array(mesh->coordinates, mesh->axes, node);
}

/* Fills corners[], and returns their number. */
int mesh_side_points(const elstar_mesh *mesh, int64_t side, vec3 corners[MAX_SIDE_CORNERS]);
/* The mean of those. */
vec3 mesh_side_centre(const elstar_mesh *mesh, int64_t side);

typedef struct point_text {
    char text[PLACE_BYTES];
} point_text;

/* For a message, as "(1, 0.5)", with the mesh's place. */
point_text mesh_describe_point(const elstar_mesh *mesh, vec3 point);

#endif
