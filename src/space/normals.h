/* The normals of the smooth shape that some sides of a mesh stand for.
 *
 * A side's own normal is off by as much as the mesh misses that shape, which is enough to keep a
 * wheel from turning. So a quadric is fitted to the nodes of the side and of its neighbours, and
 * only what that misses at the nodes is interpolated as the geometry is. The normals are then those
 * of the quadric where the nodes lie on one, and elsewhere of the order of the side's own. */
#ifndef ELSTAR_SPACE_NORMALS_H
#define ELSTAR_SPACE_NORMALS_H

#include "mesh/cell_inverse.h"
#include "mesh/numbering.h"
#include "space/quadric.h"

/* What the rank with a side's cell works out, for all that have it as a ghost. */
typedef struct side_shape {
    bool is_outer; /* else its normal may point either way */
    bool is_curved;
    double bend; /* the kink with its neighbours, at the corner where that is least */
    quadric fit;
} side_shape;

typedef struct smooth_side {
    int64_t code;
    int64_t whole_code; /* in the whole mesh */
    side_shape shape;
} smooth_side;

typedef struct smooth_sides {
    object counted;
    int64_t count;
    smooth_side *sides; /* with the ghosts', in the whole mesh's order */
} smooth_sides;

/* The sides of `earlier`, which may be NULL, and those of these groups. All ranks call it together.
 */
elstar_status smooth_sides_create(const elstar_mesh *mesh, const smooth_sides *earlier,
                                  int group_count, const char *const *groups,
                                  smooth_sides **result);

/* The angle between two sides' unit normals at one place. */
double angle_between_sides(const side_shape *a, vec3 normal_a, const side_shape *b, vec3 normal_b);

/* Sides that meet at a larger angle than this have an edge of the shape between them. */
double smooth_limit(const side_shape *a, const side_shape *b);

/* Gives the normals of one side after another. All zeros can be cleared. */
typedef struct normal_finder {
    const elstar_mesh *mesh;
    side_lattices lattices; /* of the geometry */
    cell_function places[CELL_KINDS], heights[CELL_KINDS];
    /* For sides that have no normal but with their cell: the ends of a line, and the borders of a
     * surface or a curve. */
    cell_functions cells;
    reference_cell references[SHAPE_COUNT];
    const smooth_side *side;
} normal_finder;

elstar_status normal_finder_begin(normal_finder *self, const elstar_mesh *mesh);
void normal_finder_clear(normal_finder *self);
void normal_finder_load(normal_finder *self, const smooth_side *side);

/* The unit normal at a reference point of the side, in the frame that gives the outward one. */
vec3 normal_finder_at(const normal_finder *self, vec3 reference);

#endif
