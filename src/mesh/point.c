/* Points of a mesh. */
#include "mesh/point.h"

vec3 mesh_side_centre(const elstar_mesh *mesh, int64_t side)
{
    vec3 corners[MAX_SIDE_CORNERS] = {{{0}}};
    return vec3_mean(mesh_side_points(mesh, side, corners), corners);
}

int mesh_side_points(const elstar_mesh *mesh, int64_t side, vec3 corners[MAX_SIDE_CORNERS])
{
    const int count = mesh_side(mesh, side)->shape->corner_count;
    for (int c = 0; c < count; c++)
        corners[c] = mesh_point(mesh, mesh_side_corner(mesh, side, c));
    return count;
}

point_text mesh_describe_point(const elstar_mesh *mesh, vec3 point)
{
    const int axes = mesh->place[2] != 0 ? 3 : MAX(mesh->axes, mesh->place[1] != 0 ? 2 : 1);
    point_text self = {{0}};
    for (int axis = 0; axis < axes; axis++)
        point.x[axis] += mesh->place[axis];
    text_of_place(axes, point.x, 10, self.text);
    return self;
}
