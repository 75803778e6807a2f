/* The quadric surface that fits some points of a boundary. It is the very circle, sphere or
 * cylinder if they lie on one. */
#ifndef ELSTAR_SPACE_QUADRIC_H
#define ELSTAR_SPACE_QUADRIC_H

#include "mesh/point.h"

enum { QUADRIC_TERMS = 9 };

/* The surface z = Σ coefficient × term(x, y, z), in coordinates along `axes` from `centre`. */
typedef struct quadric {
    vec3 centre, axes[3];
    double size; /* the unit of those; 0 if there is no quadric */
    double coefficients[QUADRIC_TERMS];
} quadric;

/* `centre` and the unit `normal` need only be near the surface's. Points in a plane get none. */
quadric quadric_fit(vec3 centre, vec3 normal, int64_t count, const vec3 *points);

/* About the signed distance from the surface of centre + offset. `*gradient` gets its gradient. */
double quadric_height(const quadric *self, vec3 offset, vec3 *gradient);

#endif
