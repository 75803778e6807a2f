/* Fields at any points in space.
 * <elstar.h> includes this header and states the rules that hold for it. */
#ifndef ELSTAR_H
#include <elstar.h>
#elif !defined(ELSTAR_PROBE_H)
#define ELSTAR_PROBE_H

#ifdef __cplusplus
extern "C" {
#endif

/** Points, with the cells of a mesh in which they lie. It serves every space on that mesh. All
 * ranks make its calls together, give the same points, and get the answers at all of them. */
typedef struct elstar_probe elstar_probe;

/** Finds the cells of points[point][axis]. A point that cells share is in the first of them. A
 * point may lie outside by 1% of a cell, or by as much as the mesh seems to miss a curved shape
 * there. Any other is an error that names it. `count` may be 0. */
elstar_status elstar_probe_create(elstar_mesh *mesh, int64_t count, const double *points,
                                  elstar_probe **probe);
void elstar_probe_destroy(elstar_probe *probe);

/** Waits for a vector of the space, and fills values[point][component] and
 * gradients[point][component][axis]. Either may be NULL. Gradients are in physical space, and along
 * a surface or a curve. Constrained entries are read as they are. */
elstar_status elstar_probe_read(elstar_probe *probe, elstar_space *space, elstar_vector *vector,
                                double *values, double *gradients);

#ifdef __cplusplus
}
#endif

#endif
