/* Meshes from arrays and boxes: their checks, their geometry, and their refinement. */
#include <math.h>

#include "mesh/meshes.h"

#define TRY_MESH(...)                                                                              \
    elstar_mesh_create(ELSTAR_OPTIONS(elstar_mesh_options, __VA_ARGS__), &(elstar_mesh *){NULL})
#define TRY_BOX(...)                                                                               \
    elstar_mesh_create_box(ELSTAR_OPTIONS(elstar_box_options, __VA_ARGS__), &(elstar_mesh *){NULL})
#define GROUP(...) ELSTAR_OPTIONS(elstar_mesh_group, __VA_ARGS__)

/* Two unit squares side by side: 3 4 5 over 0 1 2. */
static const double STRIP[] = {0, 0, 1, 0, 2, 0, 0, 1, 1, 1, 2, 1};
#define ON_STRIP .dimension = 2, .node_count = 6, .coordinates = STRIP
static const int64_t IN_ORDER[] = {0, 1, 2, 3, 4, 5, 6, 7, 8};

static void box_has_its_counts_and_sides(void **state)
{
    (void)state;
    elstar_mesh *mesh =
        BOX(.dimension = 3, .cells = {2, 3, 4}, .lower = {-1, 0, 2}, .upper = {1, 0, 5});
    const elstar_mesh_info info = mesh_info(mesh);
    assert_int_equal(info.cell_count, 24);
    assert_int_equal(info.boundary_side_count, 2 * (6 + 8 + 12));
    assert_int_equal(info.part_count, 1);
    assert_true(info.affine);
    const sampling nodes = sample(mesh, 2);
    assert_int_equal(nodes.node_count, 5 * 7 * 9);
    assert_group_on_plane(&nodes, "xmin", 7 * 9, 0, -1);
    assert_group_on_plane(&nodes, "xmax", 7 * 9, 0, 1);
    assert_group_on_plane(&nodes, "3", 5 * 9, 1, 0);
    assert_group_on_plane(&nodes, "ymax", 5 * 9, 1, 1);
    assert_group_on_plane(&nodes, "zmin", 5 * 7, 2, 2);
    assert_group_on_plane(&nodes, "6", 5 * 7, 2, 5);
}

static void box_coordinates_are_exact_where_they_can_be(void **state)
{
    (void)state;
    const sampling line =
        sample(BOX(.dimension = 1, .cells = {98}, .lower = {-1}, .upper = {1}), 1);
    assert_true(sample_point(&line, 49, 0)[0] == 0);
    assert_true(sample_point(&line, 97, 1)[0] == 1);

    const sampling square =
        sample(BOX(.dimension = 2, .cells = {1, 1}, .upper = {0.7, 0.3}, .order = 3), 7);
    for (int j = 0; j < 8; j++)
        assert_true(sample_point(&square, 0, 7 + 8 * j)[0] == 0.7);
}

static void shear(void *data, double *x)
{
    (void)data;
    x[0] += x[1] / 3;
}

/* Of degree 3 in each variable, and with a positive Jacobian on the unit cube. */
static void bend(void *data, double *x)
{
    (void)data;
    x[1] += x[0] * x[0] * x[0] * (1 + x[2]) / 4;
    x[2] += x[0] * x[2] * x[2] / 3;
}

static void only_constant_jacobians_are_affine(void **state)
{
    (void)state;
    assert_true(
        mesh_info(BOX(.dimension = 3, .cells = {7, 3, 2}, .map = shear, .order = 3)).affine);
    assert_false(mesh_info(BOX(.dimension = 3, .cells = {7, 3, 2}, .map = bend)).affine);
    assert_false(mesh_info(MESH(.dimension = 1, .order = 2, .node_count = 3, .cell_count = 1,
                                .coordinates = (double[]){0, 0.5 + 1e-12, 1}, .cells = IN_ORDER))
                     .affine);
}

static void refinement_keeps_the_curved_shape_and_the_groups(void **state)
{
    (void)state;
    elstar_mesh *mesh = refine(BOX(.dimension = 3, .cells = {1, 2, 1}, .map = bend, .order = 3), 2);
    assert_int_equal(mesh_info(mesh).boundary_side_count, 10 * 16);
    const sampling bent = sample(mesh, 4);
    const sampling straight = sample(refine(BOX(.dimension = 3, .cells = {1, 2, 1}), 2), 4);
    assert_int_equal(bent.node_count, 17 * 33 * 17);
    for (int64_t cell = 0; cell < 128; cell++)
        for (int n = 0; n < bent.nodes_per_cell; n++) {
            const double *x = sample_point(&straight, cell, n);
            double expected[3] = {x[0], x[1], x[2]};
            bend(NULL, expected);
            for (int axis = 0; axis < 3; axis++)
                assert_near(sample_point(&bent, cell, n)[axis], expected[axis], 1e-14);
        }
    assert_group_on_plane(&bent, "xmax", 33 * 17, 0, 1);
    assert_group_on_plane(&straight, "ymax", 17 * 17, 1, 1);
}

static void inside_out_cells_are_turned_with_their_sides(void **state)
{
    (void)state;
    const elstar_mesh_group *groups[] = {
        GROUP(.name = "right", .count = 1, .cells = (int64_t[]){1}, .sides = (int[]){0})};
    const sampling nodes =
        sample(MESH(ON_STRIP, .cell_count = 2, .cells = (int64_t[]){0, 1, 3, 4, 2, 1, 5, 4},
                    .group_count = 1, .groups = groups),
               1);
    const double *origin = sample_point(&nodes, 1, 0), *u = sample_point(&nodes, 1, 1),
                 *v = sample_point(&nodes, 1, 2);
    assert_near((u[0] - origin[0]) * (v[1] - origin[1]) - (u[1] - origin[1]) * (v[0] - origin[0]),
                1, 0);
    assert_group_on_plane(&nodes, "right", 2, 0, 2);
}

static void pieces_that_share_no_vertex_are_counted(void **state)
{
    (void)state;
    const double x[] = {0, 1, 2, 3, 4, 5};
    const int64_t cells[] = {0, 1, 4, 5, 2, 3, 3, 4};
#define SEGMENTS .dimension = 1, .node_count = 6, .coordinates = x, .cells = cells
    assert_int_equal(mesh_info(MESH(SEGMENTS, .cell_count = 3)).part_count, 3);
    assert_int_equal(mesh_info(MESH(SEGMENTS, .cell_count = 4)).part_count, 2);
    assert_int_equal(mesh_info(MESH(SEGMENTS, .cell_count = 4, .periodic_count = 1,
                                    .periodic = (int64_t[]){0, 5}))
                         .part_count,
                     1);
}

/* The slope along x is (x - 0.3)^2 - depth, which is positive at every node. */
static void dip(void *data, double *x)
{
    x[0] = pow(x[0] - 0.3, 3) / 3 - *(double *)data * x[0];
}

static void a_fold_between_the_nodes_is_found(void **state)
{
    (void)state;
    for (int dimension = 1; dimension <= 3; dimension++) {
#define DIPPED .dimension = dimension, .cells = {1, 1, 1}, .order = 3, .map = dip
        assert_fails(TRY_BOX(DIPPED, .data = &(double){5e-4}), ELSTAR_ERROR_MESH,
                     "cell 0 is folded");
        assert_int_equal(mesh_info(BOX(DIPPED, .data = &(double){-5e-4})).cell_count, 1);
    }
}

static void a_straight_corner_is_no_fold_but_a_reflex_one_is(void **state)
{
    (void)state;
#define KITE(x)                                                                                    \
    .dimension = 2, .node_count = 4, .coordinates = (double[]){0, 0, 1, 0, 0, 1, x, x},            \
    .cell_count = 1, .cells = IN_ORDER
    assert_int_equal(mesh_info(MESH(KITE(0.5 - 1e-13))).cell_count, 1);
    assert_fails(TRY_MESH(KITE(0.499)), ELSTAR_ERROR_MESH, "cell 0 is folded");
    assert_fails(TRY_MESH(KITE(NAN)), ELSTAR_ERROR_MESH, "cell 0", "finite");
}

/* Past the limit, the determinant of a folded cell would overflow and show no sign. */
static void coordinates_have_a_limit(void **state)
{
    (void)state;
    assert_int_equal(mesh_info(MESH(.dimension = 1, .node_count = 2, .cell_count = 1,
                                    .coordinates = (double[]){-1e50, 1e50}, .cells = IN_ORDER))
                         .cell_count,
                     1);
    assert_fails(TRY_MESH(KITE(-1e306)), ELSTAR_ERROR_MESH, "cell 0", "-1e+306", "1e+50");
}

static void a_curved_cell_in_a_plane_is_flat(void **state)
{
    (void)state;
    enum { SIDE = 11, NODES = SIDE * SIDE * SIDE };
    double *points = NEW(double, 3 * NODES);
    int64_t *nodes = NEW(int64_t, NODES);
    for (int n = 0; n < NODES; n++) {
        const int i = n % SIDE, j = n / SIDE % SIDE, k = n / SIDE / SIDE;
        nodes[n] = n;
        points[3 * n] = i + 0.01 * k * k;
        points[3 * n + 1] = j;
    }
    assert_fails(TRY_MESH(.dimension = 3, .order = SIDE - 1, .node_count = NODES,
                          .coordinates = points, .cell_count = 1, .cells = nodes),
                 ELSTAR_ERROR_MESH, "cell 0 is flat");
}

static void broken_cells_are_named(void **state)
{
    (void)state;
#define SECOND_CELL(...) ON_STRIP, .cell_count = 2, .cells = (int64_t[]){0, 1, 3, 4, __VA_ARGS__}
    assert_fails(TRY_MESH(SECOND_CELL(1, 2, 5, 4)), ELSTAR_ERROR_MESH, "cell 1 is folded");
    assert_fails(TRY_MESH(SECOND_CELL(0, 1, 1, 2)), ELSTAR_ERROR_MESH, "cell 1 is flat");
    assert_fails(TRY_MESH(SECOND_CELL(1, 2, 4, 4)), ELSTAR_ERROR_MESH, "cell 1 is collapsed");
    assert_fails(TRY_MESH(SECOND_CELL(0, 2, 3, 5)), ELSTAR_ERROR_MESH, "cell 1 overlaps");
    assert_fails(TRY_MESH(SECOND_CELL(1, 2, 4, 6)), ELSTAR_ERROR_ARGUMENT, "cell 1 has node 6");
}

static void wrong_groups_and_pairs_are_refused(void **state)
{
    (void)state;
#define WITH_GROUP(...)                                                                            \
    SECOND_CELL(1, 2, 4, 5),                                                                       \
        .group_count = 1, .groups = (const elstar_mesh_group *[]){GROUP(.count = 1, __VA_ARGS__)}
#define WITH_PAIR(...)                                                                             \
    SECOND_CELL(1, 2, 4, 5), .periodic_count = 1, .periodic = (int64_t[])                          \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }
    assert_fails(TRY_MESH(WITH_GROUP(.cells = (int64_t[]){2})), ELSTAR_ERROR_ARGUMENT, "cell 2");
    assert_fails(TRY_MESH(WITH_GROUP(.cells = IN_ORDER, .sides = (int[]){4})),
                 ELSTAR_ERROR_ARGUMENT, "side 4");
    assert_fails(TRY_MESH(WITH_PAIR(0, -1)), ELSTAR_ERROR_ARGUMENT, "node -1");
    assert_fails(TRY_MESH(WITH_PAIR(0, 2)), ELSTAR_ERROR_MESH, "nodes 0 and 2", "periodic");
}

static void wrong_sizes_are_refused(void **state)
{
    (void)state;
    assert_fails(TRY_BOX(.dimension = 4), ELSTAR_ERROR_ARGUMENT, "dimension");
    assert_fails(TRY_BOX(.dimension = 2, .cells = {1}), ELSTAR_ERROR_ARGUMENT, "along y");
    assert_fails(TRY_BOX(.dimension = 1, .cells = {1}, .lower = {2}, .upper = {1}),
                 ELSTAR_ERROR_ARGUMENT, "from 2 to 1");
    assert_fails(TRY_BOX(.dimension = 1, .cells = {1}, .order = 17), ELSTAR_ERROR_ARGUMENT, "17");
    assert_fails(TRY_BOX(.dimension = 2, .cells = {INT64_MAX, 2}), ELSTAR_ERROR_ARGUMENT,
                 "too large");
    assert_fails(
        elstar_mesh_refine(BOX(.dimension = 3, .cells = {1, 1, 1}), 10, &(elstar_mesh *){NULL}),
        ELSTAR_ERROR_ARGUMENT, "refine less");
}

int main(void)
{
    TEST(box_has_its_counts_and_sides);
    TEST(box_coordinates_are_exact_where_they_can_be);
    TEST(only_constant_jacobians_are_affine);
    TEST(refinement_keeps_the_curved_shape_and_the_groups);
    TEST(inside_out_cells_are_turned_with_their_sides);
    TEST(pieces_that_share_no_vertex_are_counted);
    TEST(a_fold_between_the_nodes_is_found);
    TEST(a_straight_corner_is_no_fold_but_a_reflex_one_is);
    TEST(coordinates_have_a_limit);
    TEST(a_curved_cell_in_a_plane_is_flat);
    TEST(broken_cells_are_named);
    TEST(wrong_groups_and_pairs_are_refused);
    TEST(wrong_sizes_are_refused);
    return test_run();
}
