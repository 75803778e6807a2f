/* Pyramids: their functions, and meshes in which they join hexahedra to tetrahedra. */
#include <math.h>
#include <string.h>

#include "cell/basis.h"
#include "cell/factor.h"
#include "mesh/meshes.h"
#include "mesh/vtk.h"

#define PYRAMID(...)                                                                               \
    ELSTAR_OPTIONS(elstar_mesh_options, .dimension = 3, .shape = ELSTAR_PYRAMID, .cell_count = 1,  \
                   .cells = IN_ORDER, __VA_ARGS__)
#define PYRAMID_BOX(...) BOX(.dimension = 3, .shape = ELSTAR_PYRAMID, __VA_ARGS__)

static const int64_t IN_ORDER[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9, 10,
                                   11, 12, 13, 14, 15, 16, 17, 18, 19, 20};
static const double CORNERS[5][3] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}, {0, 0, 1}};

/* ---- The reference cell ---- */

/* u^i v^j w^k, which is x^i y^j w^(k - i - j). */
static double monomial(const double *point, int i, int j, int k)
{
    const double x = (1 + point[0]) / 2, y = (1 + point[1]) / 2, w = (1 - point[2]) / 2;
    return w == 0 ? k == 0 : pow(x / w, i) * pow(y / w, j) * pow(w, k);
}

static double integrate_monomial(const point_set *rule, int i, int j, int k)
{
    double sum = 0;
    for (int q = 0; q < rule->count; q++) {
        assert_true(rule->weights[q] > 0);
        sum += rule->weights[q] * monomial(&rule->points[3 * q], i, j, k);
    }
    return sum * (i + 1) * (j + 1) * (k + 3) / 8;
}

static void rules_are_exact(void **state)
{
    (void)state;
    for (int e = 1; e <= MAX_EXACTNESS; e += e < 10 ? 1 : 7) {
        cell_points *rules = NEW(cell_points, 2);
        DEFER(cell_points_clear, &rules[0]);
        DEFER(cell_points_clear, &rules[1]);
        const cell_shape *shape = cell_shape_of_kind(CELL_PYRAMID);
        assert_ok(cell_points_of_exactness(shape, e, &rules[0]));
        assert_ok(cell_points_of_rule(shape, ELSTAR_GAUSS_LOBATTO, MIN(e, 11), &rules[1]));
        for (int m = 0; m < 8; m++)
            assert_near(integrate_monomial(rules[0].factors, m % 2 * e, m / 2 % 2 * e, m / 4 * e),
                        1, 1e-12);
        for (int m = 0; m < 4; m++)
            assert_near(integrate_monomial(rules[1].factors, m == 1, m == 2, m > 0), 1, 1e-13);
    }
}

static void nodes_interpolate_the_rational_space(void **state)
{
    (void)state;
    static const double point[3] = {-0.3, -0.65, -0.2}, u = 0.35 / 0.6, v = 0.175 / 0.6, w = 0.6;
    for (int p = 1; p <= 10; p += p < 6 ? 1 : 4) {
        const int count = cell_node_count(cell_shape_of_kind(CELL_PYRAMID), p);
        double *nodes = NEW(double, 3 * count), *table = NEW(double, 4 * count);
        assert_ok(pyramid_nodes(ELSTAR_GAUSS_LOBATTO, p, nodes));
        assert_ok(pyramid_lagrange(ELSTAR_GAUSS_LOBATTO, p, 1, point, table, &table[count]));
        for (int m = 0; m < (p + 1) * (p + 1) * (p + 1); m++) {
            const int i = m % (p + 1), j = m / (p + 1) % (p + 1), k = m / (p + 1) / (p + 1);
            const double value = monomial(point, i, j, k), slope = value / w / 2;
            const double expected[4] = {value, i * slope / u, j * slope / v, (i + j - k) * slope};
            for (int d = 0; MAX(i, j) <= k && d < 4; d++) {
                double sum = 0;
                for (int n = 0; n < count; n++)
                    sum += table[d * count + n] * monomial(&nodes[3 * n], i, j, k);
                assert_near(sum, expected[d], 1e-13);
            }
        }
    }
}

/* On a side, the functions are those of the side's own shape, and the others vanish. */
static void sides_have_the_functions_of_their_shapes(void **state)
{
    (void)state;
    enum { DEGREE = 5, NODES = 91 };
    static const double along[2] = {-0.45, -0.2};
    const cell_shape *shape = cell_shape_of_kind(CELL_PYRAMID);
    for (int s = 0; s < shape->side_count; s++) {
        const cell_side *side = &shape->sides[s];
        double point[3], values[NODES], expected[NODES] = {0}, own[NODES];
        for (int axis = 0; axis < 3; axis++) {
            const double first = CORNERS[side->corners[0]][axis];
            point[axis] = 2 * first - 1;
            for (int d = 0; d < 2; d++)
                point[axis] += (1 + along[d]) * (CORNERS[side->corners[1 + d]][axis] - first);
        }
        const bool is_base = side->shape->kind == CELL_QUADRILATERAL;
        int nodes[NODES];
        cell_side_nodes(shape, DEGREE, s, false, nodes);
        assert_ok(pyramid_lagrange(ELSTAR_GAUSS_LOBATTO, DEGREE, 1, point, values, NULL));
        assert_ok(simplex_lagrange(2 - is_base, ELSTAR_GAUSS_LOBATTO, DEGREE, 1 + is_base, along,
                                   own, NULL));
        for (int n = 0; n < cell_node_count(side->shape, DEGREE); n++)
            expected[nodes[n]] = is_base ? own[n % 6] * own[6 + n / 6] : own[n];
        assert_all_close(NODES, values, expected, 1e-13);
    }
}

/* ---- Meshes ---- */

static double power_at(const double *x, int degree)
{
    return pow(1 + x[0] - 2 * x[1] + x[2] / 2, degree);
}

static elstar_vector *interpolate_power(const sampling *nodes, int degree)
{
    double *values = NEW(double, nodes->node_count);
    for (int64_t node = 0; node < nodes->node_count; node++)
        values[node] = power_at(&nodes->coordinates[3 * node], degree);
    elstar_vector *vector = make_vector(nodes->space);
    assert_ok(elstar_vector_write(vector, nodes->node_count, values));
    return vector;
}

/* A node that neighbours saw in different places would spoil the polynomial in one of them. The
 * points are the vertices, apexes among them, and random ones in [0, length] x [0, 1]^2. */
static void assert_holds_polynomials(elstar_mesh *mesh, double length, int degree)
{
    const sampling nodes = sample(mesh, degree), vertices = sample(mesh, 1);
    const int64_t count = vertices.node_count + 4 * nodes.cell_count;
    double *points = NEW(double, 3 * count), *values = NEW(double, count);
    double *gradients = NEW(double, 3 * count);
    for (int64_t i = 0; i < 3 * count; i++)
        points[i] = i < 3 * vertices.node_count ? vertices.coordinates[i]
                                                : fabs(test_random()) * (i % 3 ? 1 : length);
    elstar_probe *probe = NULL;
    assert_ok(elstar_probe_create(mesh, count, points, &probe));
    DEFER(elstar_probe_destroy, probe);
    assert_ok(elstar_probe_read(probe, nodes.space, interpolate_power(&nodes, degree), values,
                                gradients));
    for (int64_t p = 0; p < count; p++) {
        assert_near(values[p], power_at(&points[3 * p], degree), 1e-8);
        assert_near(gradients[3 * p + 2], degree * power_at(&points[3 * p], degree - 1) / 2, 1e-7);
    }
}

static void a_hybrid_mesh_conforms_and_is_refined(void **state)
{
    (void)state;
    elstar_mesh *coarse = read_mesh(fixture("hybrid.msh"), true), *fine = refine(coarse, 1);
    const elstar_mesh_info before = mesh_info(coarse), after = mesh_info(fine);
    assert_int_equal(before.shape_counts[ELSTAR_PYRAMID], 1);
    assert_int_equal(after.shape_counts[ELSTAR_PYRAMID], 6);
    assert_int_equal(after.shape_counts[ELSTAR_SIMPLEX],
                     8 * before.shape_counts[ELSTAR_SIMPLEX] + 4);
    assert_int_equal(after.boundary_side_count, 4 * before.boundary_side_count);
    assert_holds_polynomials(coarse, 2, 6);
    assert_holds_polynomials(fine, 2, 4);
    const sampling nodes = sample(refine(fine, 1), 2);
    assert_group_on_plane(&nodes, "cut", 9 * 9, 0, 1);
    assert_group_on_plane(&nodes, "edge", 17, 1, 1);
    assert_int_equal(element_count(REGION(nodes.space, .group = "hexahedra")), 64);
}

/* Inner vertices move, so bases are warped. Each cell is turned or mirrored at random. */
static void distorted_pyramids_conform_in_any_orientation(void **state)
{
    (void)state;
    const sampling box = sample(PYRAMID_BOX(.cells = {2, 2, 2}), 1);
    double *x = NEW(double, 3 * box.node_count);
    int64_t *cells = NEW(int64_t, 5 * box.cell_count);
    for (int64_t i = 0; i < 3 * box.node_count; i++)
        x[i] = box.coordinates[i] + (fmod(box.coordinates[i], 1) != 0 ? test_random() / 25 : 0);
    for (int64_t first = 0; first < 5 * box.cell_count; first += 5) {
        const int orientation = (int)test_random_below(SQUARE_ORIENTATIONS);
        for (int c = 0; c < 5; c++)
            cells[first + c] =
                box.nodes[first + (c < 4 ? orientation_apply(orientation, 2, c) : c)];
    }
    elstar_mesh *mesh = MESH(.dimension = 3, .shape = ELSTAR_PYRAMID, .node_count = box.node_count,
                             .coordinates = x, .cell_count = box.cell_count, .cells = cells);
    assert_false(mesh_info(mesh).affine);
    assert_holds_polynomials(mesh, 1, 5);
    assert_holds_polynomials(refine(mesh, 1), 1, 3);
    assert_near(INTEGRATE(mesh, SPACE(mesh, .degree = 1), MEASURE, .boundary = false), 1, 1e-14);
}

/* The nodes of degree p are those of a grid of that degree, and the middles of its cubes. */
static void a_box_of_pyramids_can_be_a_torus(void **state)
{
    (void)state;
    elstar_mesh *plain = PYRAMID_BOX(.cells = {2, 1, 1}, .upper = {2, 1, 1}, .order = 3);
    assert_true(mesh_info(plain).affine && mesh_info(refine(plain, 1)).affine);
    assert_holds_polynomials(plain, 2, 4);
    assert_group_on_plane(&(sampling[]){sample(plain, 2)}[0], "ymax", 5 * 3, 1, 1);
    elstar_mesh *torus = PYRAMID_BOX(.cells = {1, 1, 1}, .periodic = {true, true, true});
    for (int times = 0; times <= 2; times++) {
        assert_int_equal(mesh_info(refine(torus, times)).boundary_side_count, 0);
        assert_int_equal(sample(refine(torus, times), 4).node_count, 2 * 64 << 3 * times);
    }
}

/* Gmsh made the same straight cells at each order. */
static void gmsh_nodes_are_in_order(void **state)
{
    const sampling given = sample(read_mesh(fixture(*state), true), 5);
    const sampling straight = sample(read_mesh(fixture("hybrid.msh"), true), 5);
    assert_int_equal(given.node_count, straight.node_count);
    assert_all_close(3 * given.node_count, given.coordinates, straight.coordinates, 1e-10);
}

static void bend(const double *x, double *y)
{
    memcpy(y,
           (double[]){x[0] + x[1] * x[2] / 5 + x[1] * x[1] / 9,
                      x[1] + x[0] * x[0] / 7 - x[0] * x[2] / 6,
                      x[2] + x[0] * x[1] / 8 + x[2] * x[2] / 4},
           3 * sizeof *y);
}

/* The orders are those of the two programs' manuals. */
static void edges_alone_give_a_quadratic_map(void **state)
{
    const bool is_vtk = strcmp(*state, "vtk") == 0;
    const char *edges = is_vtk ? "0112233004142434" : "0103041214232434";
    const int order = is_vtk ? 2 : 3, count = 5 + 8 * (order - 1), round[5] = {0, 1, 3, 2, 4};
    double x[21][3];
    for (int n = 0; n < count; n++) {
        const char *ends = n < 5 ? NULL : &edges[(n - 5) / (order - 1) * 2];
        const double t = ends ? ((n - 5) % (order - 1) + 1.0) / order : 0;
        for (int axis = 0; axis < 3; axis++)
            x[n][axis] = (1 - t) * CORNERS[round[ends ? ends[0] - '0' : n]][axis] +
                         t * CORNERS[round[ends ? ends[1] - '0' : n]][axis];
        bend(x[n], x[n]);
    }
    elstar_mesh *curved = make_mesh(
        PYRAMID(.order = order, .node_count = count, .coordinates = x[0], .edges_only = true,
                .node_order = is_vtk ? ELSTAR_ORDER_VTK : ELSTAR_ORDER_GMSH));
    elstar_mesh *plain = make_mesh(PYRAMID(.node_count = 5, .coordinates = CORNERS[0]));
    for (int times = 0; times < 2; times++) {
        const sampling found = sample(refine(curved, times), 4);
        const sampling straight = sample(refine(plain, times), 4);
        for (int64_t i = 0; i < found.cell_count * found.nodes_per_cell; i++) {
            double expected[3];
            bend(&straight.coordinates[3 * straight.nodes[i]], expected);
            for (int axis = 0; axis < 3; axis++)
                assert_near(found.coordinates[3 * found.nodes[i] + axis], expected[axis], 1e-14);
        }
    }
}

static elstar_status try_mesh(const elstar_mesh_options *options)
{
    elstar_mesh *mesh = NULL;
    const elstar_status status = elstar_mesh_create(options, &mesh);
    elstar_mesh_destroy(mesh);
    return status;
}

/* z + bulge z (1 - z) has the slope 1 - bulge at the apex. */
static elstar_status try_bulge(double bulge)
{
    double x[14][3];
    assert_ok(pyramid_nodes(ELSTAR_UNIFORM, 2, x[0]));
    for (int n = 0; n < 14; n++)
        x[n][2] += bulge * (1 - x[n][2] * x[n][2]) / 2;
    return try_mesh(PYRAMID(.order = 2, .node_count = 14, .coordinates = x[0]));
}

/* Corner 3 lies at (a, a), so the base is convex if a > 1/2. */
static elstar_status try_kite(double a, double height)
{
    const double x[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, a, a, 0, 0.3, 0.3, height};
    return try_mesh(PYRAMID(.node_count = 5, .coordinates = x));
}

static void folded_and_flat_pyramids_are_refused(void **state)
{
    (void)state;
    assert_ok(try_kite(0.51, 1));
    assert_ok(try_kite(0.51, -1e-6));
    assert_fails(try_kite(0.49, 1), ELSTAR_ERROR_MESH, "folded");
    assert_fails(try_kite(0.8, 0), ELSTAR_ERROR_MESH, "flat");
    assert_ok(try_bulge(0.95));
    assert_fails(try_bulge(1.05), ELSTAR_ERROR_MESH, "folded");
    assert_fails(try_mesh(PYRAMID(.node_count = 5, .coordinates = CORNERS[0], .order = 3,
                                  .node_order = ELSTAR_ORDER_VTK)),
                 ELSTAR_ERROR_ARGUMENT, "VTK has no order");
}

static void a_refinement_that_would_fold_is_refused(void **state)
{
    (void)state;
    static const double x[14][3] = {{0, 0, 0},   {1, 0, 0},      {1.75, 0, 0}, {0, 0.875, 0},
                                    {1, 1, 0},   {2, 1, -0.125}, {0, 2, 0.5},  {0.625, 2, 0},
                                    {2, 2, 0},   {0, 0, 1},      {1, 0, 1},    {0, 1, 1},
                                    {0.5, 1, 1}, {0, 0, 1.5}};
    elstar_mesh *mesh = make_mesh(PYRAMID(.order = 2, .node_count = 14, .coordinates = x[0]));
    assert_fails(elstar_mesh_refine(mesh, 1, &(elstar_mesh *){NULL}), ELSTAR_ERROR_MESH,
                 "apex at (0, 0, 1.5) is too distorted");
}

/* The second hangs by its apex from a point on the first's slanted side, or from just above it. */
static void pyramids_that_only_touch_are_refused(void **state)
{
    (void)state;
    for (int apart = 0; apart < 2; apart++) {
        double x[10][3];
        for (int n = 0; n < 5; n++) {
            memcpy(x[n], CORNERS[n], sizeof x[n]);
            memcpy(x[5 + n],
                   (double[]){0.6 + CORNERS[n][0], 0.2 + CORNERS[n][1],
                              1.4 + 1e-5 * apart - CORNERS[n][2]},
                   sizeof x[n]);
        }
        elstar_mesh_options options = *PYRAMID(.node_count = 10, .coordinates = x[0]);
        options.cell_count = 2;
        if (apart)
            assert_ok(try_mesh(&options));
        else
            assert_fails(try_mesh(&options), ELSTAR_ERROR_MESH,
                         "touches another at (0.6, 0.2, 0.4)");
    }
}

static void vtk_and_meshio_read_a_hybrid_mesh(void **state)
{
    (void)state;
    const char *folder = test_directory();
    elstar_mesh *mesh = refine(read_mesh(fixture("hybrid.msh"), true), 1);
    for (int degree = 1; degree <= 3; degree += 2) {
        const sampling nodes = sample(mesh, degree);
        const elstar_output_field *field =
            ELSTAR_OPTIONS(elstar_output_field, .name = "u", .space = nodes.space,
                           .vector = interpolate_power(&nodes, degree));
        assert_ok(elstar_mesh_write_vtu(mesh, test_format("%s/%d.vtu", folder, degree), 1, &field));
    }
    assert_vtk_script_passes("tests/mesh/check_pyramids.py", folder);
    assert_meshio_agrees_with_vtk(folder);
}

int main(void)
{
    TEST(rules_are_exact);
    TEST(nodes_interpolate_the_rational_space);
    TEST(sides_have_the_functions_of_their_shapes);
    TEST(a_hybrid_mesh_conforms_and_is_refined);
    TEST(distorted_pyramids_conform_in_any_orientation);
    TEST(a_box_of_pyramids_can_be_a_torus);
    TEST_WITH(gmsh_nodes_are_in_order, "hybrid_5.msh");
    TEST_WITH(gmsh_nodes_are_in_order, "hybrid_13_nodes.msh");
    TEST_WITH(edges_alone_give_a_quadratic_map, "vtk");
    TEST_WITH(edges_alone_give_a_quadratic_map, "gmsh");
    TEST(folded_and_flat_pyramids_are_refused);
    TEST(a_refinement_that_would_fold_is_refused);
    TEST(pyramids_that_only_touch_are_refused);
    TEST(vtk_and_meshio_read_a_hybrid_mesh);
    return test_run();
}
