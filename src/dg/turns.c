/* Finds the rotations that vectors need across periodic sides. */
#include "dg/turns.h"

#include <inttypes.h>

/* The corners of a link's two sides, in the frame of the first, where the caller's map puts them.
 */
struct ends {
    int count;
    vec3 corners[2][MAX_SIDE_CORNERS];
};

static struct ends ends_of(const elstar_mesh *mesh, const elstar_dg_options *given,
                           const mesh_link *link)
{
    struct ends ends = {.count = 1 << (mesh->dimension - 1)};
    for (int end = 0; end < 2; end++)
        for (int c = 0; c < ends.count; c++) {
            const int own = end ? orientation_apply(link->orientation, 2, c) : c;
            ends.corners[end][c] = mesh_point(mesh, mesh_side_corner(mesh, link->sides[end], own));
            if (given->map)
                given->map(given->data, ends.corners[end][c].x);
        }
    return ends;
}

static vec3 edge_of(const struct ends *ends, int end, int corner)
{
    return vec3_subtract(ends->corners[end][corner], ends->corners[end][0]);
}

/* Coordinates may have as few as six digits, unless that would blur the side itself. */
static bool fits(const rigid_motion *motion, const struct ends *ends)
{
    const double reach = vec3_length(ends->corners[0][0]) + vec3_length(ends->corners[1][0]);
    double size = 0, misfit = 0;
    for (int c = 1; c < ends->count; c++) {
        size += vec3_length(edge_of(ends, 0, c));
        misfit += vec3_distance(motion_turn(motion, edge_of(ends, 0, c)), edge_of(ends, 1, c));
    }
    return misfit <= MIN(1e-6 * (size + reach), 1e-3 * size);
}

static rigid_motion motion_of_ends(const struct ends *ends, bool mirrors)
{
    vec3 frames[2][3];
    for (int end = 0; end < 2; end++) {
        vec3 *frame = frames[end];
        frame[0] = vec3_unit(edge_of(ends, end, 1));
        frame[1] = ends->count > 2 ? vec3_unit(vec3_reject(edge_of(ends, end, 3), frame[0]))
                                   : (vec3){{0, 0, 1}};
        frame[2] = vec3_scale(end && mirrors ? -1 : 1, vec3_cross(frame[0], frame[1]));
    }
    return motion_by_frames(ends->corners[0][0], frames[0], ends->corners[1][0], frames[1]);
}

static elstar_status refuse(const elstar_mesh *mesh, const mesh_link *link, const char *cause)
{
    return FAIL(ELSTAR_ERROR_MESH,
                "DG: the periodicity between cells %" PRId64 " and %" PRId64 " %s",
                mesh_cell_number(mesh, side_cell(link->sides[0])),
                mesh_cell_number(mesh, side_cell(link->sides[1])), cause);
}

static elstar_status add_link(struct turns *turns, const mesh_link *link,
                              const rigid_motion *motion)
{
    TRY(RESERVE(turns->rotations, turns->capacity, turns->count + 2));
    for (int end = 0; end < 2; end++) {
        for (int row = 0; row < 3; row++)
            for (int column = 0; column < 3; column++)
                turns->rotations[turns->count].entries[row][column] =
                    end ? motion->rotation[row][column] : motion->rotation[column][row];
        TRY(table_add(&turns->places, link->sides[end], turns->count++));
    }
    return ELSTAR_OK;
}

elstar_status turns_find(struct turns *turns, const elstar_mesh *mesh,
                         const elstar_dg_options *given, bool may_turn)
{
    for (int64_t l = 0; l < mesh->link_count; l++) {
        const mesh_link *link = &mesh->links[l];
        const struct ends ends = ends_of(mesh, given, link);
        rigid_motion motion = mesh_link_motion(mesh, link);
        if (given->map && !fits(&motion, &ends))
            motion = motion_of_ends(&ends, mesh_link_mirrors(mesh, link));
        if (!fits(&motion, &ends))
            return refuse(mesh, link,
                          "is neither a translation nor a rotation, as their sides differ in "
                          "shape; mesh the whole domain, or ignore the periodicity");
        if (motion.is_translation)
            continue;
        if (!may_turn)
            return refuse(mesh, link,
                          "is no translation, so vectors such as a momentum must turn with it; "
                          "name them in the law's `vectors`, or set its `only_scalars`");
        TRY(add_link(turns, link, &motion));
    }
    return ELSTAR_OK;
}

void turns_clear(struct turns *turns)
{
    table_clear(&turns->places);
    free(turns->rotations);
}

const struct rotation *turns_rotation(const struct turns *turns, int64_t side)
{
    const table_entry *entry = turns->count > 0 ? table_find(&turns->places, side) : NULL;
    return entry ? &turns->rotations[entry->value] : NULL;
}
