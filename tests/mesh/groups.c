/* Groups of curves and points, and meshes from other programs' arrays. */
#include <math.h>
#include <string.h>

#include "mesh/meshes.h"

#define GROUP(...) ELSTAR_OPTIONS(elstar_mesh_group, __VA_ARGS__)
#define CORNERS(...) .corners = ((const int64_t[]){__VA_ARGS__})

static elstar_group_info find_group(const elstar_mesh *mesh, int dimension, int number)
{
    elstar_group_info info = {.size = sizeof info};
    for (int64_t g = 0; g < mesh_info(mesh).group_count; g++) {
        assert_ok(elstar_mesh_describe_group(mesh, g, &info));
        if (info.dimension == dimension && info.number == number)
            return info;
    }
    fail_with("no group %d of dimension %d", number, dimension);
    return info;
}

static void assert_on_x_axis(const sampling *nodes, const char *group, int64_t count)
{
    assert_group_on_plane(nodes, group, count, 1, 0);
    assert_group_on_plane(nodes, group, count, 2, 0);
}

/* The hinge has 3 edges. Number 1 is also that of the bottom, and of the pin. */
static void curves_and_points_are_read_and_refined(void **state)
{
    for (int times = 0; times < 2; times++) {
        elstar_mesh *mesh = refine(read_mesh(fixture(*state), true), times);
        const sampling nodes = sample(mesh, 3);
        assert_int_equal(mesh_info(mesh).group_count, 6);
        assert_int_equal(find_group(mesh, 3, 1).count, nodes.cell_count);
        assert_int_equal(find_group(mesh, 1, 1).count, 3 << times);
        assert_int_equal(find_group(mesh, 0, 3).count, 2);
        assert_null(find_group(mesh, 0, 3).name);
        assert_on_x_axis(&nodes, "curve:1", (9 << times) + 1);
        assert_on_x_axis(&nodes, "3", 2);
        assert_group_on_plane(&nodes, "point:1", 1, 0, 1);
        assert_group_on_plane(&nodes, "2", 3 * find_group(mesh, 1, 2).count + 2, 2, 0);
    }
}

static void count_visit(void *farthest, const elstar_node_view *view)
{
    double *x = &((double *)farthest)[view->group];
    *x = fmax(*x, 1 - view->place[0] + view->place[1] + view->place[2]);
}

static void spaces_take_them_and_regions_do_not(void **state)
{
    (void)state;
    elstar_mesh *mesh = read_mesh(fixture("frame_41.msh"), true);
    assert_string_equal(find_group(mesh, 1, 1).name, "hinge");
    elstar_space *space = SPACE(mesh, .degree = 2, .components = 3);
    const char *const names[] = {"hinge", "pin"};
    assert_ok(elstar_space_constrain_groups(space, 2, names, 2));
    assert_ok(elstar_space_constrain(space, "pin", ELSTAR_ALL_COMPONENTS));
    assert_int_equal(space_info(space).total_constrained_count, 7 + 2);

    int *indices = NEW(int, space_info(space).node_count), counts[3] = {0};
    assert_ok(elstar_space_node_groups(space, 2, names, indices));
    for (int64_t n = 0; n < space_info(space).node_count; n++)
        counts[indices[n] + 1]++;
    assert_true(counts[1] == 6 && counts[2] == 1);
    double farthest[2] = {-1, -1};
    assert_ok(elstar_space_visit_nodes(space, true, 2, names, count_visit, farthest));
    assert_all_close(2, farthest, ((double[]){1, 0}), 1e-14);

    for (int several = 0; several < 2; several++)
        assert_int_equal(
            element_count(REGION(space, .boundary = true, .excluded = names, .excluded_count = 2,
                                 .groups = (const char *[]){NULL}, .group_count = several)),
            mesh_info(mesh).boundary_side_count);
    elstar_region *region = NULL;
    assert_fails(elstar_region_create(
                     space,
                     ELSTAR_OPTIONS(elstar_region_options, .boundary = true, .group = "hinge"),
                     &region),
                 ELSTAR_ERROR_ARGUMENT, "that is a group of curves", "of points: \"pin\" (1), 3");
    assert_fails(elstar_space_constrain(space, "away", 0), ELSTAR_ERROR_ARGUMENT, "no group");
    elstar_group_info info = {.size = sizeof info};
    assert_fails(elstar_mesh_describe_group(mesh, 6, &info), ELSTAR_ERROR_ARGUMENT, "6 groups");
}

/* Two cubes along x, in VTK's order. The second is inside out. */
static elstar_mesh_options two_cubes(int count, const elstar_mesh_group *const *groups)
{
    static const double coordinates[] = {0, 0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0,
                                         1, 1, 1, 1, 0, 1, 2, 0, 0, 2, 1, 0, 2, 1, 1, 2, 0, 1};
    static const int64_t cells[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 4, 5, 6, 7};
    return *ELSTAR_OPTIONS(elstar_mesh_options, .dimension = 3, .node_count = 12,
                           .coordinates = coordinates, .cell_count = 2, .cells = cells,
                           .node_order = ELSTAR_ORDER_VTK, .group_count = count, .groups = groups);
}

static void groups_are_given_by_their_corners(void **state)
{
    (void)state;
    const elstar_mesh_group *groups[] = {
        GROUP(.name = "left", .count = 1, CORNERS(0, 1, 2, 3), .corner_count = 4),
        GROUP(.name = "right", .count = 1, CORNERS(8, 9, 10, 11), .corner_count = 4),
        GROUP(.name = "cut", .count = 1, CORNERS(7, 6, 5, 4), .corner_count = 4),
        GROUP(.name = "axis", .number = 5, .count = 2, CORNERS(0, 4, 8, 4), .corner_count = 2),
        GROUP(.name = "middle", .count = 1, CORNERS(6), .corner_count = 1)};
    const elstar_mesh_options options = two_cubes(COUNT(groups), groups);
    elstar_mesh *mesh = make_mesh(&options), *ring = NULL;
    const sampling nodes = sample(mesh, 2);
    assert_group_on_plane(&nodes, "right", 9, 0, 2);
    assert_near(INTEGRATE(mesh, nodes.space, FLUX, .boundary = true, .group = "cut"), -1, 1e-14);
    assert_on_x_axis(&nodes, "axis", 5);

    elstar_space *broken = SPACE(mesh, .degree = 1, .discontinuous = true);
    assert_ok(elstar_space_constrain(broken, "middle", 0));
    assert_int_equal(space_info(broken).total_constrained_count, 2);

    assert_ok(elstar_mesh_join_periodic(mesh, "left", "right", &ring));
    DEFER(elstar_mesh_destroy, ring);
    const sampling round = sample(refine(ring, 1), 2);
    assert_on_x_axis(&round, "axis", 8);
}

static void assert_group_refused(const elstar_mesh_group *group, const char *cause)
{
    const elstar_mesh_options options = two_cubes(1, &group);
    elstar_mesh *mesh = NULL;
    assert_fails(elstar_mesh_create(&options, &mesh), ELSTAR_ERROR_ARGUMENT, cause);
}

static void corners_of_nothing_are_refused(void **state)
{
    (void)state;
    assert_group_refused(GROUP(.count = 1, CORNERS(0, 2), .corner_count = 2), "is no edge");
    assert_group_refused(GROUP(.count = 1, CORNERS(0, 1, 2, -1), .corner_count = 4), "is no side");
    assert_group_refused(GROUP(.count = 1, CORNERS(12), .corner_count = 1), "has node 12");
    assert_group_refused(GROUP(.count = 1, CORNERS(0), .corner_count = 5), "is 1 to 4");
    assert_group_refused(GROUP(.count = 1, .corner_count = 1), "that of its `corners`");
}

/* VTK_QUADRATIC_HEXAHEDRON, with the middle of the edge from corner 2 to corner 6 moved along x.
 * That adds a parabola of mean 2/3, which fades linearly along y. */
static void vtks_twenty_nodes_make_a_curved_cell(void **state)
{
    (void)state;
    static const int edges[12][2] = {{0, 1}, {1, 2}, {2, 3}, {3, 0}, {4, 5}, {5, 6},
                                     {6, 7}, {7, 4}, {0, 4}, {1, 5}, {2, 6}, {3, 7}};
    double x[20][3] = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0},
                       {0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {0, 1, 1}};
    int64_t cell[20];
    for (int n = 0; n < 20; n++) {
        cell[n] = n;
        for (int axis = 0; n >= 8 && axis < 3; axis++)
            x[n][axis] = (x[edges[n - 8][0]][axis] + x[edges[n - 8][1]][axis]) / 2;
    }
    x[18][0] += 0.3;
    elstar_mesh *mesh =
        MESH(.dimension = 3, .order = 2, .node_count = 20, .coordinates = x[0], .cell_count = 1,
             .cells = cell, .node_order = ELSTAR_ORDER_VTK, .edges_only = true);
    assert_near(INTEGRATE(mesh, SPACE(mesh, .degree = 2), MEASURE, .boundary = false), 1.1, 1e-14);
}

int main(void)
{
    static const char *const frames[] = {"frame_1.msh", "frame_22.msh", "frame_40.msh",
                                         "frame_41.msh"};
    for (int i = 0; i < COUNT(frames); i++)
        TEST_WITH(curves_and_points_are_read_and_refined, frames[i]);
    TEST(spaces_take_them_and_regions_do_not);
    TEST(groups_are_given_by_their_corners);
    TEST(corners_of_nothing_are_refused);
    TEST(vtks_twenty_nodes_make_a_curved_cell);
    return test_run();
}
