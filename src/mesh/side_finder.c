/* Finds the boundary side that lies where a periodic map takes another, and links the two. */
#include "mesh/side_finder.h"

#include <float.h>

#include "mesh/topology.h"

/* Relative to the extent of the sides. Some programs write only six digits. */
static const double MATCH_TOLERANCE = 1e-5;

static void mark_linked(side_finder *self, const mesh_link *link)
{
    for (int end = 0; end < 2; end++)
        self->linked[topology_side_entity(self->mesh->topology, link->sides[end])] = true;
}

elstar_status side_finder_begin(side_finder *self, const elstar_mesh *mesh, int64_t count,
                                const int64_t *sides)
{
    self->mesh = mesh;
    TRY(ALLOCATE(self->linked, mesh->topology->entity_count));
    for (int64_t l = 0; l < mesh->link_count; l++)
        mark_linked(self, &mesh->links[l]);
    const vec3 start = count > 0 ? mesh_side_centre(mesh, sides[0]) : (vec3){{0}};
    double extent = 0;
    for (int64_t i = 0; i < count; i++) {
        vec3 corners[MAX_SIDE_CORNERS];
        for (int c = mesh_side_points(mesh, sides[i], corners); c-- > 0;)
            extent = fmax(extent, vec3_distance(corners[c], start));
        TRY(point_tree_add(&self->centres, mesh_side_centre(mesh, sides[i]), sides[i]));
    }
    /* A single point has no extent, but the mesh has. */
    const vec3 elsewhere = mesh_point(mesh, mesh_corner(mesh, 0, 0));
    self->tolerance = MATCH_TOLERANCE * extent +
                      256 * DBL_EPSILON * (vec3_length(start) + vec3_length(elsewhere));
    return point_tree_build(&self->centres);
}

void side_finder_clear(side_finder *self)
{
    point_tree_clear(&self->centres);
    free(self->linked);
}

bool side_finder_is_linked(const side_finder *self, int64_t side)
{
    return self->linked[topology_side_entity(self->mesh->topology, side)];
}

elstar_status side_finder_link(side_finder *self, elstar_mesh *mesh, mesh_link link)
{
    mark_linked(self, &link);
    return mesh_add_link(mesh, link);
}

/* A side, and where a map takes it. */
typedef struct moved_side {
    const side_finder *finder;
    int64_t side;
    int count;
    vec3 corners[MAX_SIDE_CORNERS], normal;
    double reach; /* the tolerance, or less where that would confuse two corners */
} moved_side;

/* Of a side in the plane or of a face in space, pointing out of the cell. */
static vec3 outward_normal(const elstar_mesh *mesh, int64_t side)
{
    vec3 corners[MAX_SIDE_CORNERS] = {{{0}}};
    const int count = mesh_side(mesh, side)->shape->corner_count;
    for (int c = 0; c < count; c++)
        corners[c] = mesh_point(mesh, mesh_outward_corner(mesh, side, c));
    const vec3 first = vec3_subtract(corners[count == 4 ? 3 : 1], corners[0]);
    return vec3_cross(first, count > 2 ? vec3_subtract(corners[2], corners[count == 4])
                                       : (vec3){{0, 0, 1}});
}

static moved_side move_side(const side_finder *finder, int64_t side, const rigid_motion *map)
{
    moved_side self = {.finder = finder, .side = side, .reach = finder->tolerance};
    self.count = mesh_side_points(finder->mesh, side, self.corners);
    for (int c = 0; c < self.count; c++) {
        self.corners[c] = motion_move(map, self.corners[c]);
        for (int earlier = 0; earlier < c; earlier++)
            self.reach =
                fmin(self.reach, vec3_distance(self.corners[c], self.corners[earlier]) / 3);
    }
    return self;
}

static bool is_free(void *data, const tree_point *centre)
{
    const moved_side *moved = data;
    return centre->item != moved->side && !side_finder_is_linked(moved->finder, centre->item);
}

/* Fills images[] with the corner of `other` at each moved one, or -1, and counts the former. */
static int match_corners(const moved_side *moved, int64_t other, int *images)
{
    vec3 corners[MAX_SIDE_CORNERS];
    const int count = mesh_side_points(moved->finder->mesh, other, corners);
    int matched = 0;
    for (int c = 0; c < moved->count; c++) {
        images[c] = -1;
        for (int image = 0; image < count; image++)
            if (vec3_distance(moved->corners[c], corners[image]) <= moved->reach)
                images[c] = image;
        matched += images[c] >= 0;
    }
    return matched;
}

bool side_finder_match(const side_finder *self, int64_t side, const rigid_motion *map,
                       mesh_link *link)
{
    const cell_shape *shape = mesh_side(self->mesh, side)->shape;
    moved_side moved = move_side(self, side, map);
    const tree_point *nearest = point_tree_nearest(
        &self->centres, vec3_mean(moved.count, moved.corners), moved.reach, is_free, &moved);
    int images[MAX_SIDE_CORNERS] = {0};
    if (!nearest || mesh_side(self->mesh, nearest->item)->shape != shape ||
        match_corners(&moved, nearest->item, images) < moved.count)
        return false;
    *link = (mesh_link){.sides = {side, nearest->item},
                        .orientation = cell_find_orientation(shape, images)};
    return link->orientation >= 0;
}

/* A wall that goes on across the period shares corners with its image too, but faces the same way.
 */
static bool faces_moved_side(void *data, const tree_point *centre)
{
    const moved_side *moved = data;
    const elstar_mesh *mesh = moved->finder->mesh;
    int images[MAX_SIDE_CORNERS];
    return is_free(data, centre) &&
           match_corners(moved, centre->item, images) >= mesh->dimension - 1 &&
           vec3_dot(vec3_unit(outward_normal(mesh, centre->item)), moved->normal) < -0.7;
}

elstar_status side_finder_check_unmatched(const side_finder *self, int64_t side,
                                          const rigid_motion *map, mesh_culprit *culprit)
{
    const elstar_mesh *mesh = self->mesh;
    if (mesh->dimension == 1 || mesh->axes > mesh->dimension)
        return ELSTAR_OK;
    moved_side moved = move_side(self, side, map);
    moved.normal = vec3_unit(motion_turn(map, outward_normal(mesh, side)));
    const vec3 none[3] = {{{0}}};
    const hull around = hull_around(none[0], moved.count, moved.corners, none,
                                    vec3_distance(moved.corners[0], moved.corners[1]) / 2);
    return point_tree_find(&self->centres, &around, faces_moved_side, &moved)
               ? refuse_unjoined_side(mesh, side, culprit)
               : ELSTAR_OK;
}

elstar_status refuse_unjoined_side(const elstar_mesh *mesh, int64_t side, mesh_culprit *culprit)
{
    culprit->cell = side_cell(side);
    return FAIL(ELSTAR_ERROR_MESH,
                "has a periodic side at %s, but no boundary side matches its image, so it cannot "
                "be joined",
                mesh_describe_point(mesh, mesh_side_centre(mesh, side)).text);
}
