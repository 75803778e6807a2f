/* The fields that regions give to operators. */
#include <math.h>

#include "mesh/meshes.h"

/* Mirrors the box, so that its cells are turned, and shears it. It keeps volumes. */
static void shear(void *data, double *x)
{
    (void)data;
    x[0] = x[1] / 2 - x[0];
    x[1] += x[2] / 4;
}

/* Takes x from [0, 1] to [0, 1 + y^3], or to [0, 1] on a line. */
static void bulge(void *data, double *x)
{
    (void)data;
    x[0] = (x[0] + x[0] * x[0]) / 2 * (1 + x[1] * x[1] * x[1]);
}

/* The divergence of x is the dimension. */
static void normals_of_affine_sides_point_outward(void **state)
{
    const int dimension = *(const int *)*state;
    elstar_mesh *mesh = BOX(.dimension = dimension, .cells = {3, 2, 2}, .lower = {1, 1, 1},
                            .upper = {3, 2, 2}, .map = shear);
    elstar_space *space = SPACE(mesh, .degree = 1, .batch_count = 3);
    assert_true(mesh_info(mesh).affine);
    assert_close(INTEGRATE(mesh, space, MEASURE), 2, 1e-13);
    assert_close(INTEGRATE(mesh, space, MOMENT), dimension == 1 ? -4 : -2.5, 1e-13);
    assert_close(INTEGRATE(mesh, space, FLUX, .boundary = true), 2 * dimension, 1e-13);
}

static void normals_of_curved_sides_point_outward(void **state)
{
    const int dimension = *(const int *)*state;
    elstar_mesh *mesh = BOX(.dimension = dimension, .cells = {2, 2, 1}, .lower = {0, 0, 1},
                            .upper = {1, 1, 2}, .order = 3, .map = bulge);
    elstar_space *space = SPACE(mesh, .degree = 1, .batch_count = 2);
    const double volume = dimension == 1 ? 1 : 1.25;
    assert_close(INTEGRATE(mesh, space, MEASURE), volume, 1e-13);
    assert_close(INTEGRATE(mesh, space, FLUX, .boundary = true), dimension * volume, 1e-13);
}

static void groups_select_and_exclude(void **state)
{
    (void)state;
    elstar_mesh *mesh = refine(read_mesh(fixture("blocks_41.msh"), false), 1);
    elstar_space *space = SPACE(mesh, .degree = 1, .batch_count = 3);
    const char *const left[] = {"left"}, *const ends[] = {"cold inlet", "7"};
    assert_close(INTEGRATE(mesh, space, MOMENT, .group = "left"), 0.5, 1e-12);
    assert_close(INTEGRATE(mesh, space, MOMENT, .excluded_count = 1, .excluded = left), 4, 1e-12);
    assert_near(
        INTEGRATE(mesh, space, MEASURE, .group = "left", .excluded_count = 1, .excluded = left), 0,
        0);
    assert_close(
        INTEGRATE(mesh, space, MEASURE, .boundary = true, .excluded_count = 2, .excluded = ends),
        12, 1e-12);
    /* The surface at x = 1 counts once, and its normal in the file is along x. */
    assert_close(INTEGRATE(mesh, space, FLUX, .boundary = true, .group = "cut"), 1, 1e-12);
}

static void the_last_of_several_groups_holds(void **state)
{
    (void)state;
    elstar_mesh *mesh = BOX(.dimension = 2, .cells = {3, 2});
    elstar_space *space = SPACE(mesh, .degree = 1, .batch_count = 2);
    const char *const groups[] = {"ymax", NULL, "xmin", "ymin"}, *const right[] = {"xmax"};
    elstar_region *sides = REGION(space, .boundary = true, .groups = groups, .group_count = 4,
                                  .excluded = right, .excluded_count = 1);
    int indices[12], side_counts[4] = {0}, node_counts[5] = {0};
    assert_int_equal(region_info(sides).element_count, 8);
    assert_ok(elstar_region_element_groups(sides, indices));
    for (int side = 0; side < 8; side++)
        side_counts[indices[side]]++;
    assert_memory_equal(side_counts, ((int[]){0, 3, 2, 3}), sizeof side_counts);

    assert_ok(elstar_space_node_groups(space, 4, groups, indices));
    for (int node = 0; node < 12; node++)
        node_counts[1 + indices[node]]++;
    assert_memory_equal(node_counts, ((int[]){2, 0, 4, 2, 4}), sizeof node_counts);

    elstar_space_info info = {.size = sizeof info};
    assert_ok(elstar_space_constrain_groups(space, 2, &groups[2], ELSTAR_ALL_COMPONENTS));
    assert_ok(elstar_space_describe(space, &info));
    assert_int_equal(info.total_constrained_count, 6);
    assert_fails(elstar_region_create(space,
                                      ELSTAR_OPTIONS(elstar_region_options, .group_count = 1),
                                      &(elstar_region *){NULL}),
                 ELSTAR_ERROR_ARGUMENT, "`groups`");
}

/* By Pappus's theorems. The tolerance is the error of parabolas in place of arcs. */
static void the_elbow_is_a_quarter_of_a_torus(void **state)
{
    (void)state;
    elstar_mesh *mesh = read_mesh(test_source_path("meshes/elbow.msh"), true);
    elstar_space *space = SPACE(mesh, .degree = 1);
    const double length = 1.5 * M_PI / 2;
    assert_close(INTEGRATE(mesh, space, MEASURE, .group = "pipe"), M_PI / 4 * length, 1e-4);
    assert_close(INTEGRATE(mesh, space, MEASURE, .boundary = true, .group = "wall"), M_PI * length,
                 1e-4);
    assert_close(INTEGRATE(mesh, space, MEASURE, .boundary = true, .group = "inlet"), M_PI / 4,
                 1e-4);
    assert_close(INTEGRATE(mesh, space, MEASURE, .boundary = true, .group = "outlet"), M_PI / 4,
                 1e-4);
}

/* It keeps volumes, and has total degree 2. */
static void wave(void *data, double *x)
{
    shear(data, x);
    x[0] += x[1] * x[1] / 4;
}

static void normals_point_outward_on_other_shapes(void **state)
{
    const cell_type *kind = *state;
    for (int order = 1; order <= 2; order++) {
        elstar_mesh *mesh = BOX(.dimension = kind->dimension, .shape = kind->shape,
                                .cells = {3, 2, 2}, .lower = {1, 1, 1}, .upper = {3, 2, 2},
                                .order = order, .map = order == 1 ? shear : wave);
        elstar_space *space = SPACE(mesh, .degree = 1, .batch_count = 3);
        assert_close(INTEGRATE(mesh, space, FLUX, .boundary = true, .points = 3),
                     2 * kind->dimension, 1e-13);
    }
}

static void a_mixed_region_has_a_block_for_each_shape(void **state)
{
    (void)state;
    elstar_mesh *mesh = read_mesh(fixture("mixed.msh"), true);
    elstar_space *space = SPACE(mesh, .degree = 1, .batch_count = 3);
    const elstar_region_info all = region_info(REGION(space, .exactness = 4));
    assert_int_equal(all.block_count, 3);
    assert_int_equal(all.element_count, mesh_info(mesh).cell_count);
    for (int b = 0; b < 3; b++) {
        const elstar_region_info block = region_info(all.blocks[b]);
        assert_int_equal(block.element_count, mesh_info(mesh).shape_counts[block.shape]);
        assert_int_equal(block.points_per_element, ((int[]){27, 14, 6 * 3})[block.shape]);
    }
    assert_int_equal(region_info(REGION(space, .group = "tower")).shape, ELSTAR_SIMPLEX);
    assert_close(INTEGRATE(mesh, space, MOMENT), 0.5 + 2 * 1.5, 1e-11);
    assert_close(INTEGRATE(mesh, space, MOMENT, .group = "layer"), 2, 1e-11);
    assert_close(INTEGRATE(mesh, space, FLUX, .boundary = true, .points = 3), 3 * 3, 1e-11);
    assert_close(INTEGRATE(mesh, space, FLUX, .boundary = true, .points = 3, .group = "east"),
                 2 * 2, 1e-11);
    assert_close(INTEGRATE(mesh, space, FLUX, .boundary = true, .points = 3, .group = "cut"), 1,
                 1e-11);

    assert_fails(elstar_region_add_input(REGION(space, .group = "layer"),
                                         make_operator("none", "", NULL, 0), ELSTAR_POINT_WEIGHT,
                                         NULL, NULL),
                 ELSTAR_ERROR_ARGUMENT, "hexahedra and prisms", "`blocks`");
    assert_fails(
        elstar_region_create(
            space,
            ELSTAR_OPTIONS(elstar_region_options, .quadrature = ELSTAR_GAUSS_LOBATTO, .points = 12),
            &(elstar_region *){NULL}),
        ELSTAR_ERROR_ARGUMENT, "tetrahedra", "at most 11");
    assert_fails(elstar_region_create(space, ELSTAR_OPTIONS(elstar_region_options, .exactness = 32),
                                      &(elstar_region *){NULL}),
                 ELSTAR_ERROR_ARGUMENT, "1 to 31");
}

/* A quarter of a cylinder of radius 1, or of a circle. */
static void roll(void *data, double *x)
{
    (void)data;
    x[2] = sin(x[0] * M_PI / 2);
    x[0] = cos(x[0] * M_PI / 2);
}

static void surfaces_and_curves_have_their_measure(void **state)
{
    (void)state;
    elstar_mesh *sheet = BOX(.dimension = 2, .axes = 3, .shape = ELSTAR_SIMPLEX, .cells = {8, 1},
                             .upper = {1, 2}, .order = 4, .map = roll);
    elstar_space *space = SPACE(sheet, .degree = 1, .batch_count = 2);
    assert_close(INTEGRATE(sheet, space, MEASURE), M_PI, 1e-8);
    assert_close(INTEGRATE(sheet, space, MEASURE, .boundary = true), M_PI + 4, 1e-8);
    elstar_mesh *arc = BOX(.dimension = 1, .axes = 3, .cells = {8}, .order = 4, .map = roll);
    assert_close(INTEGRATE(arc, SPACE(arc, .degree = 1), MOMENT), 1, 1e-8);
}

/* out = weight * (u + the gradient of p along the first direction), for two components. */
static const char *const COUPLING =
    "#include <elstar/qfunction.h>\n"
    "ELSTAR_QFUNCTION(coupling)(void *context, int n, const elstar_scalar *const *in,\n"
    "                           elstar_scalar *const *out)\n"
    "{\n"
    "    for (int i = 0; i < n; i++)\n"
    "        for (int c = 0; c < 2; c++)\n"
    "            out[0][i + n * c] = in[0][i] * (in[1][i + n * c] + in[2][i]);\n"
    "    return 0;\n"
    "}\n";

/* On the reference line, u = 1 and p = 3 x. The weights of a linear function sum to 1. */
static void active_fields_are_constrained_and_passive_ones_not(void **state)
{
    const elstar_ordering ordering = *(const elstar_ordering *)*state;
    elstar_mesh *mesh = BOX(.dimension = 1, .cells = {1}, .lower = {-1}, .upper = {1});
    elstar_space *u = SPACE(mesh, .degree = 1, .components = 2, .ordering = ordering);
    elstar_space *p = SPACE(mesh, .degree = 2, .like = u);
    assert_ok(elstar_space_constrain(u, "xmin", 1));
    assert_ok(elstar_space_constrain(p, NULL, 0));
    elstar_vector *x = make_vector(u), *y = make_vector(u), *pressure = make_vector(p);
    assert_ok(elstar_vector_fill(x, 1));
    assert_ok(elstar_vector_write(pressure, 3, (double[]){-3, 0, 3}));

    elstar_region *region = make_region(u, NULL);
    elstar_operator *op = make_operator("coupling", COUPLING, NULL, 0);
    assert_ok(elstar_region_add_input(region, op, ELSTAR_POINT_WEIGHT, NULL, NULL));
    assert_ok(elstar_region_add_input(region, op, ELSTAR_SPACE_VALUE, NULL, NULL));
    assert_ok(elstar_region_add_input(region, op, ELSTAR_SPACE_GRADIENT, p, pressure));
    assert_ok(elstar_region_add_output(region, op, ELSTAR_SPACE_VALUE, NULL, NULL));
    assert_ok(elstar_operator_apply(op, x, y));

    double values[4];
    assert_ok(elstar_vector_read(y, 4, values));
    const double interlaced[] = {4, 1, 4, 3 + 2.0 / 3}, blocked[] = {4, 4, 1, 3 + 2.0 / 3};
    assert_all_close(4, values, ordering == ELSTAR_BLOCKED ? blocked : interlaced, 1e-14);
    assert_fails(elstar_space_constrain(u, "xmax", 0), ELSTAR_ERROR_ARGUMENT, "before");
}

static void single_precision_has_its_own_geometry(void **state)
{
    (void)state;
    elstar_mesh *mesh = BOX(.dimension = 2, .cells = {3, 2}, .map = shear);
    elstar_space *wide = SPACE(mesh, .degree = 1);
    elstar_space *narrow = SPACE(mesh, .degree = 1, .precision = ELSTAR_SINGLE, .like = wide);
    assert_close(INTEGRATE(mesh, narrow, MOMENT), -0.25, 1e-5);
    assert_close(INTEGRATE(mesh, wide, MOMENT), -0.25, 1e-13);
}

static void bulge_far_away(void *data, double *x)
{
    bulge(data, x);
    x[0] += 1e6;
    x[1] -= 1e6;
}

/* There a float resolves places only to 1/16, and the cells are narrower. */
static void single_precision_keeps_the_cells_far_from_the_origin(void **state)
{
    (void)state;
    elstar_mesh *mesh = BOX(.dimension = 2, .cells = {20, 20}, .order = 3, .map = bulge_far_away);
    elstar_space *space = SPACE(mesh, .degree = 1, .precision = ELSTAR_SINGLE, .batch_count = 2);
    assert_close(INTEGRATE(mesh, space, MEASURE), 1.25, 1e-5);
    assert_close(INTEGRATE(mesh, space, MEASURE, .boundary = true, .group = "xmax"), 1.547865655,
                 1e-5);
}

static void wrong_fields_are_refused(void **state)
{
    (void)state;
    elstar_mesh *mesh = BOX(.dimension = 1, .cells = {2});
    elstar_space *space = SPACE(mesh, .degree = 1);
    elstar_region *ends = REGION(space, .boundary = true);
    elstar_operator *op = make_operator("coupling", COUPLING, NULL, 0);
    assert_fails(
        elstar_region_add_input(ends, op, ELSTAR_SPACE_VALUE, SPACE(mesh, .degree = 1), NULL),
        ELSTAR_ERROR_ARGUMENT, "`like`");
    assert_fails(elstar_region_add_input(ends, op, ELSTAR_SPACE_GRADIENT, NULL, NULL),
                 ELSTAR_ERROR_ARGUMENT, "no gradient");
    assert_fails(elstar_region_add_input(ends, op, ELSTAR_POINT_WEIGHT, space, NULL),
                 ELSTAR_ERROR_ARGUMENT, "NULL");
    assert_fails(elstar_region_add_output(ends, op, ELSTAR_POINT_POSITION, NULL, NULL),
                 ELSTAR_ERROR_ARGUMENT, "output");
    assert_fails(elstar_region_create(space, ELSTAR_OPTIONS(elstar_region_options, .points = 21),
                                      &(elstar_region *){NULL}),
                 ELSTAR_ERROR_ARGUMENT, "1 to 20");
}

#define TEST_FOR(function, type, value, label)                                                     \
    test_add(function, &(type){value}, sizeof(type), #function " %s", label)

int main(void)
{
    static const char *const labels[] = {"1-D", "2-D", "3-D"};
    for (int d = 1; d <= 3; d++) {
        TEST_FOR(normals_of_affine_sides_point_outward, int, d, labels[d - 1]);
        TEST_FOR(normals_of_curved_sides_point_outward, int, d, labels[d - 1]);
    }
    TEST_ON_CELL_TYPES(normals_point_outward_on_other_shapes);
    TEST(a_mixed_region_has_a_block_for_each_shape);
    TEST(surfaces_and_curves_have_their_measure);
    TEST(groups_select_and_exclude);
    TEST(the_last_of_several_groups_holds);
    TEST(the_elbow_is_a_quarter_of_a_torus);
    TEST_FOR(active_fields_are_constrained_and_passive_ones_not, elstar_ordering, ELSTAR_INTERLACED,
             "interlaced");
    TEST_FOR(active_fields_are_constrained_and_passive_ones_not, elstar_ordering, ELSTAR_BLOCKED,
             "blocked");
    TEST(single_precision_has_its_own_geometry);
    TEST(single_precision_keeps_the_cells_far_from_the_origin);
    TEST(wrong_fields_are_refused);
    return test_run();
}
