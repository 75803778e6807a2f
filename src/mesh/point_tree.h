/* A k-d tree. It halves the points and not the space, so no grading makes it deep. */
#ifndef ELSTAR_MESH_POINT_TREE_H
#define ELSTAR_MESH_POINT_TREE_H

#include "mesh/point.h"

typedef struct tree_point {
    vec3 place;
    int64_t item; /* the caller's */
    vec3 extent;  /* the point stands for the box that reaches so far from it, both ways */
    int64_t part; /* a search can skip all points of one; 0 is none */
} tree_point;

typedef struct bounding_box {
    vec3 lower, upper;
} bounding_box;

/* All zeros is an empty tree. Add all points, and build it before any search. */
typedef struct point_tree {
    int64_t count, capacity;
    tree_point *points;
    bounding_box *boxes; /* of the branches; those of branch b are 2b + 1 and 2b + 2 */
    int64_t *parts;      /* [branch]: that of all its points, or 0 */
} point_tree;

void point_tree_clear(point_tree *self);
elstar_status point_tree_add(point_tree *self, vec3 place, int64_t item);
elstar_status point_tree_add_box(point_tree *self, bounding_box box, int64_t item, int64_t part);
elstar_status point_tree_build(point_tree *self);

/* The points x of a box for which direction . (x - origin) lies in an interval, for each of three
 * directions. Those keep it tight round a thin shape that lies askew. They may be zero. */
typedef struct hull {
    bounding_box box;
    vec3 origin, directions[3];
    double lower[3], upper[3];
    int64_t skipped_part; /* unless it is 0 */
} hull;

/* The least one that has all points within `margin` of origin + offsets[i]. */
hull hull_around(vec3 origin, int count, const vec3 *offsets, const vec3 directions[3],
                 double margin);

/* Whether the points origin + offsets[i] all lie beyond one end of one of its intervals. */
bool hull_excludes(const hull *self, vec3 origin, int count, const vec3 *offsets);

typedef bool (*point_filter)(void *data, const tree_point *point);

/* The first point whose box meets the hull, and that the filter accepts, or NULL. */
const tree_point *point_tree_find(const point_tree *self, const hull *within, point_filter accept,
                                  void *data);

/* The nearest point within `reach` that the filter accepts, or NULL. */
const tree_point *point_tree_nearest(const point_tree *self, vec3 place, double reach,
                                     point_filter accept, void *data);

#endif
