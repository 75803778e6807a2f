/* Finds the rigid motions that take periodic sides to their images. */
#include "mesh/motion.h"

#include <float.h>

#include "mesh/point.h"

/* The corners of one end of a link, in the frame of its first side. */
typedef struct link_end {
    int count;
    vec3 corners[MAX_SIDE_CORNERS];
} link_end;

static link_end end_of(const elstar_mesh *mesh, const mesh_link *link, int end)
{
    link_end self = {.count = mesh_side(mesh, link->sides[0])->shape->corner_count};
    for (int c = 0; c < self.count; c++) {
        const int own = end ? orientation_apply(link->orientation, 2, c) : c;
        self.corners[c] = mesh_point(mesh, mesh_side_corner(mesh, link->sides[end], own));
    }
    return self;
}

/* Orthonormal: the side's tangents, and then the normal of its frame. */
static void find_frame(const link_end *end, vec3 frame[3])
{
    frame[0] = vec3_unit(vec3_subtract(end->corners[1], end->corners[0]));
    frame[1] = end->count > 2 ? vec3_subtract(end->corners[2], end->corners[0]) : (vec3){{0, 0, 1}};
    frame[1] = vec3_unit(vec3_reject(frame[1], frame[0]));
    frame[2] = vec3_cross(frame[0], frame[1]);
}

rigid_motion mesh_link_motion(const elstar_mesh *mesh, const mesh_link *link)
{
    const link_end from = end_of(mesh, link, 0), to = end_of(mesh, link, 1);
    rigid_motion self = {.rotation = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    const vec3 shift = vec3_subtract(to.corners[0], from.corners[0]);
    double misfit = 0, size = 0;
    for (int c = 1; c < from.count; c++) {
        misfit += vec3_distance(vec3_subtract(to.corners[c], from.corners[c]), shift);
        size += vec3_distance(from.corners[c], from.corners[0]);
    }
    const double rounding =
        64 * DBL_EPSILON * (vec3_length(from.corners[0]) + vec3_length(to.corners[0]));
    self.is_translation = misfit <= 1e-6 * size + rounding;
    if (!self.is_translation) {
        vec3 before[3], after[3];
        find_frame(&from, before);
        find_frame(&to, after);
        /* What leaves through one side enters through the other. */
        const bool flipped = mesh_side(mesh, link->sides[0])->faces_inward ^
                             mesh_side(mesh, link->sides[1])->faces_inward ^
                             orientation_mirrors(link->orientation);
        after[2] = vec3_scale(flipped ? 1 : -1, after[2]);
        for (int i = 0; i < 3; i++)
            for (int j = 0; j < 3; j++)
                self.rotation[i][j] = after[0].x[i] * before[0].x[j] +
                                      after[1].x[i] * before[1].x[j] +
                                      after[2].x[i] * before[2].x[j];
    }
    for (int i = 0; i < 3; i++) {
        self.shift[i] = to.corners[0].x[i];
        for (int j = 0; j < 3; j++)
            self.shift[i] -= self.rotation[i][j] * from.corners[0].x[j];
    }
    return self;
}
