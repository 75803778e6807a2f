/* Kershaw's map, which shears and flattens the cells of a cube. */
#include "bench/kershaw.h"

#include <math.h>

/* Squeezes the upper half of [0, 1] by epsilon, and stretches the lower half to make up for it. */
static double squeeze(double epsilon, double t)
{
    return t <= 0.5 ? (2 - epsilon) * t : 1 + epsilon * (t - 1);
}

void kershaw_map(void *epsilon, double *point)
{
    /* How far each plane between layers has gone from squeezing the lower half to the upper. */
    static const double blends[KERSHAW_LAYERS + 1] = {0, 0, 1, 0.5, 0, 1, 1};
    const double factor = *(const double *)epsilon;
    const double depth = KERSHAW_LAYERS * point[0];
    const int layer = (int)fmin(depth, KERSHAW_LAYERS - 1);
    const double blend = blends[layer] + (blends[layer + 1] - blends[layer]) * (depth - layer);
    for (int axis = 1; axis < 3; axis++)
        point[axis] = (1 - blend) * (1 - squeeze(factor, 1 - point[axis])) +
                      blend * squeeze(factor, point[axis]);
    for (int axis = 0; axis < 3; axis++)
        point[axis] -= 0.5;
}
