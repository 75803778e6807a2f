/* Finds the rigid motions that take periodic sides to their images. */
#include "mesh/motion.h"

#include <string.h>

/* Relative errors of coordinates up to this are noise: some programs write six digits. */
static const double NOISE = 1e-6;
/* No noise explains a larger angle between two sides. */
static const double MOST_NOISY_ANGLE = 1e-3;

rigid_motion motion_by_shift(vec3 from, vec3 to)
{
    rigid_motion self = {.rotation = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, .is_translation = true};
    memcpy(self.shift, vec3_subtract(to, from).x, sizeof self.shift);
    return self;
}

rigid_motion motion_by_frames(vec3 from, const vec3 before[3], vec3 to, const vec3 after[3])
{
    rigid_motion self = {.is_translation = false};
    double turn = 0;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            for (int k = 0; k < 3; k++)
                self.rotation[i][j] += after[k].x[i] * before[k].x[j];
            turn += fabs(self.rotation[i][j] - (i == j));
        }
    memcpy(self.shift, vec3_subtract(to, motion_turn(&self, from)).x, sizeof self.shift);
    return turn <= NOISE ? motion_by_shift(from, to) : self;
}

vec3 motion_turn(const rigid_motion *self, vec3 vector)
{
    vec3 turned = {{0}};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            turned.x[i] += self->rotation[i][j] * vector.x[j];
    return turned;
}

vec3 motion_move(const rigid_motion *self, vec3 point)
{
    vec3 moved = motion_turn(self, point);
    for (int i = 0; i < 3; i++)
        moved.x[i] += self->shift[i];
    return moved;
}

static rigid_motion invert(const rigid_motion *self)
{
    rigid_motion inverse = {.is_translation = self->is_translation};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            inverse.rotation[i][j] = self->rotation[j][i];
            inverse.shift[i] -= self->rotation[j][i] * self->shift[j];
        }
    return inverse;
}

/* The corners at one end of a link, in the frame of its first side. */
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

/* Two directions along a face. Those of a quadrilateral are its diagonals, as a corner may be flat.
 */
static void find_tangents(const link_end *end, vec3 tangents[2])
{
    const vec3 *corners = end->corners;
    tangents[0] = vec3_subtract(corners[end->count == 4 ? 3 : end->count > 1], corners[0]);
    tangents[1] =
        end->count > 2 ? vec3_subtract(corners[2], corners[end->count == 4]) : (vec3){{0, 0, 1}};
}

/* The length of an edge, or about the width of a face. */
static double width_of(const link_end *end)
{
    vec3 tangents[2];
    find_tangents(end, tangents);
    if (end->count <= 2)
        return vec3_length(tangents[0]);
    return vec3_length(vec3_cross(tangents[0], tangents[1])) /
           (vec3_length(tangents[0]) + vec3_length(tangents[1]));
}

bool mesh_link_mirrors(const elstar_mesh *mesh, const mesh_link *link)
{
    const bool opposed = mesh_side(mesh, link->sides[0])->faces_inward !=
                         mesh_side(mesh, link->sides[1])->faces_inward;
    return opposed == orientation_mirrors(link->orientation);
}

static bool needs_reflection(const elstar_mesh *mesh, const mesh_link *link)
{
    return mesh->axes == mesh->dimension && mesh_link_mirrors(mesh, link);
}

/* Orthonormal frames at the two ends, such that what leaves one side enters the other. */
static void find_frame(const elstar_mesh *mesh, const mesh_link *link, int end, vec3 frame[3])
{
    const link_end own = end_of(mesh, link, end);
    find_tangents(&own, frame);
    if (mesh->axes > mesh->dimension) { /* an edge of a surface has the cell to turn with it */
        const int64_t cell = side_cell(link->sides[end]);
        frame[1] = (vec3){{0}};
        for (int c = 0; c < mesh_shape(mesh, cell)->corner_count; c++)
            frame[1] = vec3_add(
                frame[1], end ? 1 : -1,
                vec3_subtract(mesh_point(mesh, mesh_corner(mesh, cell, c)), own.corners[0]));
    }
    frame[0] = vec3_unit(frame[0]);
    frame[1] = vec3_unit(vec3_reject(frame[1], frame[0]));
    frame[2] =
        vec3_scale(end && needs_reflection(mesh, link) ? -1 : 1, vec3_cross(frame[0], frame[1]));
}

static double misfit(const rigid_motion *motion, const link_end *from, const link_end *to)
{
    double most = 0;
    for (int c = 0; c < from->count; c++)
        most = fmax(most, vec3_distance(motion_move(motion, from->corners[c]), to->corners[c]));
    return most;
}

static double tolerance_of(const link_end *from, const link_end *to)
{
    const double width = width_of(from);
    const double size = width + vec3_length(from->corners[0]) + vec3_length(to->corners[0]);
    return fmin(NOISE * size, MOST_NOISY_ANGLE * width);
}

static rigid_motion motion_of_sides(const elstar_mesh *mesh, const mesh_link *link)
{
    const link_end from = end_of(mesh, link, 0), to = end_of(mesh, link, 1);
    const rigid_motion shift = motion_by_shift(from.corners[0], to.corners[0]);
    if (from.count == 1 ||
        (!needs_reflection(mesh, link) && misfit(&shift, &from, &to) <= tolerance_of(&from, &to)))
        return shift;
    vec3 before[3], after[3];
    find_frame(mesh, link, 0, before);
    find_frame(mesh, link, 1, after);
    return motion_by_frames(from.corners[0], before, to.corners[0], after);
}

static bool mirrors(const rigid_motion *motion)
{
    vec3 rows[3];
    memcpy(rows, motion->rotation, sizeof rows);
    return vec3_dot(vec3_cross(rows[0], rows[1]), rows[2]) < 0;
}

/* The known motion that fits best, plus 1, or 0. Sides that are not congruent may each bring their
 * own, so only the first ones are tried. */
static int find_known(const elstar_mesh *mesh, const mesh_link *link, double widest)
{
    enum { MOST_TRIED = 32 };
    const link_end from = end_of(mesh, link, 0), to = end_of(mesh, link, 1);
    double least = fmax(tolerance_of(&from, &to), NOISE * widest);
    int best = 0;
    for (int m = 0; m < MIN(mesh->motion_count, MOST_TRIED); m++) {
        const double error = misfit(&mesh->motions[m], &from, &to);
        if (error < least && mirrors(&mesh->motions[m]) == needs_reflection(mesh, link)) {
            least = error;
            best = m + 1;
        }
    }
    return best;
}

typedef struct sized_link {
    double width;
    int64_t link;
} sized_link;

static int compare_widths(const void *a, const void *b)
{
    const sized_link *first = a, *second = b;
    if (first->width != second->width)
        return first->width < second->width ? 1 : -1;
    return (first->link > second->link) - (first->link < second->link);
}

/* The widest sides come first, and lend their motions to the slivers of a boundary layer. */
elstar_status mesh_find_motions(elstar_mesh *mesh)
{
    SCOPED sized_link *sorted = NULL;
    TRY(ALLOCATE(sorted, mesh->link_count));
    for (int64_t l = 0; l < mesh->link_count; l++) {
        const link_end from = end_of(mesh, &mesh->links[l], 0);
        sorted[l] = (sized_link){width_of(&from), l};
    }
    qsort(sorted, (size_t)mesh->link_count, sizeof *sorted, compare_widths);
    mesh->motion_count = 0;
    mesh->turns = false;
    for (int64_t i = 0; i < mesh->link_count; i++) {
        mesh_link *link = &mesh->links[sorted[i].link];
        link->motion = find_known(mesh, link, sorted[0].width);
        if (!link->motion) {
            const rigid_motion own = motion_of_sides(mesh, link);
            link->motion = (int)mesh->motion_count + 1;
            TRY(mesh_add_motions(mesh, 2, (const rigid_motion[]){own, invert(&own)}));
        }
        if (mesh->motions[link->motion - 1].is_translation)
            link->motion = 0;
    }
    mesh->motion_count = mesh->turns ? mesh->motion_count : 0;
    return ELSTAR_OK;
}

elstar_status mesh_add_motions(elstar_mesh *mesh, int64_t count, const rigid_motion *motions)
{
    for (int64_t m = 0; m < count; m++) {
        TRY(RESERVE(mesh->motions, mesh->motion_capacity, mesh->motion_count + 1));
        mesh->motions[mesh->motion_count++] = motions[m];
        mesh->turns |= !motions[m].is_translation;
    }
    return ELSTAR_OK;
}

rigid_motion mesh_link_motion(const elstar_mesh *mesh, const mesh_link *link)
{
    if (link->motion)
        return mesh->motions[link->motion - 1];
    return motion_by_shift(end_of(mesh, link, 0).corners[0], end_of(mesh, link, 1).corners[0]);
}
