/* Fields at points in space. The cases also run on several ranks. */
#include <math.h>

#include "mesh/spread.h"
#include "space/probe.h"

static elstar_probe *make_probe(elstar_mesh *mesh, int64_t count, const double *points)
{
    elstar_probe *probe = NULL;
    assert_ok(elstar_probe_create(mesh, count, points, &probe));
    DEFER(elstar_probe_destroy, probe);
    return probe;
}

#define assert_outside(mesh, words, ...)                                                           \
    assert_fails(                                                                                  \
        elstar_probe_create(mesh, 1, (const double[]){__VA_ARGS__}, &(elstar_probe *){NULL}),      \
        ELSTAR_ERROR_ARGUMENT, words, "outside")

/* Quadratic, so that a mesh of order 2 has it exactly. */
static void bend(void *dimension, double *x)
{
    const double a = x[0], b = *(int *)dimension > 1 ? x[1] : 0,
                 c = *(int *)dimension > 2 ? x[2] : 0;
    x[0] += 0.3 * b * b + 0.2 * a * a;
    if (*(int *)dimension > 1)
        x[1] += 0.4 * a * (1 - a) + 0.2 * c * c;
    if (*(int *)dimension > 2)
        x[2] += 0.3 * a * b;
}

static void quadratics(const double *x, int count, double *values)
{
    for (int c = 0; c < count; c++)
        values[c] = c + x[c % 3] * (x[0] + 2 * x[1] + 3 * x[2]);
}

static void position(const double *x, int count, double *values)
{
    for (int c = 0; c < count; c++)
        values[c] = x[c];
}

typedef struct variant {
    elstar_shape shape;
    int dimension, degree;
} variant;

/* A third of the coordinates are on the planes between cells or on the boundary. The first points
 * approach the middle of a cube, where pyramids have their apex. */
static void quadratics_are_exact_on_curved_cells(void **state)
{
    enum { POINTS = 200, COMPONENTS = 4 };
    variant *v = *state;
    const int d = v->dimension;
    elstar_mesh *mesh = spread(BOX(.dimension = d, .cells = {2, 2, 2}, .shape = v->shape,
                                   .order = 2, .map = bend, .data = &v->dimension));
    elstar_space *space =
        SPREAD_SPACE(mesh, .degree = v->degree, .components = COMPONENTS, .batch_count = 2);
    double points[POINTS * 3], values[2][POINTS * COMPONENTS], slopes[2][POINTS * COMPONENTS * 3];
    for (int p = 0; p < POINTS; p++) {
        double x[3] = {0};
        for (int axis = 0; axis < d; axis++)
            x[axis] = test_random_below(3) ? (1 + test_random()) / 2 : 0.5 * test_random_below(3);
        for (int axis = 0; p < 18 && axis < d; axis++)
            x[axis] = 0.25 + pow(0.1, p) * test_random() / 4;
        bend(&v->dimension, x);
        quadratics(x, COMPONENTS, &values[0][p * COMPONENTS]);
        for (int axis = 0; axis < d; axis++) {
            points[p * d + axis] = x[axis];
            for (int c = 0; c < COMPONENTS; c++)
                slopes[0][(p * COMPONENTS + c) * d + axis] =
                    (1 + axis) * x[c % 3] + (axis == c % 3) * (x[0] + 2 * x[1] + 3 * x[2]);
        }
    }
    assert_ok(elstar_probe_read(make_probe(mesh, POINTS, points), space,
                                interpolate(space, quadratics), values[1], slopes[1]));
    assert_all_close(POINTS * COMPONENTS, values[1], values[0], 1e-13);
    assert_all_close(POINTS * COMPONENTS * d, slopes[1], slopes[0], 1e-11);
}

/* The mesh has flat facets on the unit sphere, whose edges are up to 0.6 long. */
static void a_sphere_is_found_on_its_facets(void **state)
{
    (void)state;
    enum { POINTS = 100 };
    elstar_mesh *mesh = spread_case("shell");
    elstar_space *space = SPREAD_SPACE(mesh, .degree = 1, .components = 3);
    double points[POINTS][3], values[POINTS][3], gradients[POINTS][3][3];
    for (int p = 0; p < POINTS; p++) {
        const double z = test_random(), angle = M_PI * test_random();
        points[p][0] = sqrt(1 - z * z) * cos(angle);
        points[p][1] = sqrt(1 - z * z) * sin(angle);
        points[p][2] = z;
    }
    assert_ok(elstar_probe_read(make_probe(mesh, POINTS, points[0]), space,
                                interpolate(space, position), values[0], gradients[0][0]));
    assert_all_close(3 * POINTS, values[0], points[0], 0.1);
    for (int p = 0; p < POINTS; p++) /* the gradient of x projects on the facet */
        assert_near(gradients[p][0][0] + gradients[p][1][1] + gradients[p][2][2], 2, 1e-13);
    assert_outside(mesh, "(0, 0.6, 0)", 0, 0.6, 0);
    assert_outside(mesh, "(1.3, 0, 0)", 1.3, 0, 0);
}

static void to_parabola(void *data, double *x)
{
    (void)data;
    x[1] = x[0] * x[0];
    x[2] = 2 * x[0];
}

static void the_gradient_on_a_curve_is_along_it(void **state)
{
    (void)state;
    elstar_mesh *mesh =
        spread(BOX(.dimension = 1, .axes = 3, .cells = {3}, .order = 2, .map = to_parabola));
    elstar_space *space = SPREAD_SPACE(mesh, .degree = 2);
    double value = 0, gradient[3];
    assert_ok(elstar_probe_read(make_probe(mesh, 1, (const double[]){0.5, 0.25, 1}), space,
                                interpolate(space, position), &value, gradient));
    assert_near(value, 0.5, 1e-14);
    assert_all_close(3, gradient, ((const double[]){1.0 / 6, 1.0 / 6, 2.0 / 6}), 1e-13);
    assert_outside(mesh, "(0.5, 0.3, 1)", 0.5, 0.3, 1);
}

static void to_thin_ring(void *data, double *x)
{
    (void)data;
    const double radius = 1 + 1e-3 * x[0], angle = M_PI / 2 * x[1];
    x[0] = radius * cos(angle);
    x[1] = radius * sin(angle);
}

/* The chords miss the arc by 9 times the ring's thickness. A flat plate has no such excuse. */
static void only_a_curved_boundary_may_be_missed(void **state)
{
    (void)state;
    elstar_mesh *ring = spread(BOX(.dimension = 2, .cells = {1, 6}, .map = to_thin_ring));
    elstar_space *space = SPREAD_SPACE(ring, .degree = 6, .components = 2);
    const double angle = 5 * M_PI / 24, chord = 1.001 * cos(M_PI / 24);
    double nearest[2];
    assert_ok(elstar_probe_read(
        make_probe(ring, 1, (const double[]){1.001 * cos(angle), 1.001 * sin(angle)}), space,
        interpolate(space, position), nearest, NULL));
    assert_all_close(2, nearest, ((const double[]){chord * cos(angle), chord * sin(angle)}), 1e-12);
    assert_outside(ring, "(0.8, 0.65)", 0.8, 0.65);

    elstar_mesh *plate = spread(BOX(.dimension = 2, .cells = {4, 1}, .upper = {1, 1e-3}));
    space = SPREAD_SPACE(plate, .degree = 1, .components = 2);
    const double close[] = {0.4, 1.005e-3};
    assert_ok(elstar_probe_read(make_probe(plate, 1, close), space, interpolate(space, position),
                                nearest, NULL));
    assert_all_close(2, nearest, close, 1e-14);
    assert_outside(plate, "(0.4, 0.0011)", 0.4, 1.1e-3);
}

static void zigzag(const double *x, int count, double *values)
{
    values[count - 1] = fabs(fmod(x[0] - 1e6, 2) - 1);
}

static void a_shared_point_is_in_the_first_cell(void **state)
{
    (void)state;
    elstar_mesh *mesh =
        spread(BOX(.dimension = 1, .cells = {6}, .lower = {1e6}, .upper = {1e6 + 6}));
    elstar_space *space = SPREAD_SPACE(mesh, .degree = 1, .batch_count = 2);
    double points[8] = {1e6 + 3 + 1e-7}, slopes[8];
    for (int p = 1; p < 8; p++)
        points[p] = 1e6 + 7 - p;
    assert_ok(elstar_probe_read(make_probe(mesh, 8, points), space, interpolate(space, zigzag),
                                NULL, slopes));
    assert_all_close(8, slopes, ((const double[]){1, 1, -1, 1, -1, 1, -1, -1}), 1e-9);
}

static void a_vector_is_read_as_it_is_at_the_point(void **state)
{
    (void)state;
    elstar_mesh *mesh = spread_case("sector");
    elstar_space *space = SPREAD_SPACE(mesh, .degree = 4, .kind = ELSTAR_VECTOR);
    const double points[] = {1.5, 0, 0.75, 0.75 * sqrt(3), 2 * cos(1), 2 * sin(1)};
    double values[6];
    assert_ok(elstar_probe_read(make_probe(mesh, 3, points), space, interpolate(space, position),
                                values, NULL));
    assert_all_close(6, values, points, 1e-8);
}

static void points_know_their_cells_groups_and_sizes(void **state)
{
    (void)state;
    const elstar_mesh_group *right = ELSTAR_OPTIONS(elstar_mesh_group, .name = "right", .count = 1,
                                                    .cells = (const int64_t[]){1});
    elstar_mesh *mesh =
        spread(MESH(.dimension = 2, .node_count = 5, .cell_count = 2, .group_count = 1,
                    .groups = &right, .coordinates = (const double[]){0, 0, 2, 0, 0, 1, 2, 2, 6, 0},
                    .shapes = (const elstar_shape[]){ELSTAR_TENSOR, ELSTAR_SIMPLEX},
                    .cells = (const int64_t[]){0, 1, 2, 3, 1, 4, 3}));
    elstar_probe *probe = make_probe(mesh, 3, (const double[]){3, 1, 1, 1, 4, 0.5});
    int indices[3], in_right[3];
    double sizes[3];
    assert_ok(probe_groups(probe, 2, (const char *[]){NULL, "right"}, indices));
    assert_ok(probe_groups(probe, 1, (const char *[]){"right"}, in_right));
    assert_ok(probe_cell_sizes(probe, sizes));
    assert_memory_equal(indices, ((const int[]){1, 0, 1}), sizeof indices);
    assert_memory_equal(in_right, ((const int[]){0, -1, 0}), sizeof in_right);
    assert_all_close(3, sizes, ((const double[]){2, sqrt(3), 2}), 1e-14);
}

static void a_pyramid_has_a_sixth_of_its_cube(void **state)
{
    (void)state;
    elstar_mesh *mesh = spread(BOX(.dimension = 3, .cells = {1, 1, 1}, .shape = ELSTAR_PYRAMID));
    double size = 0;
    assert_ok(probe_cell_sizes(make_probe(mesh, 1, (const double[]){0.2, 0.3, 1.001}), &size));
    assert_near(size, cbrt(1.0 / 6), 1e-14);
}

static void bad_input_gets_its_cause(void **state)
{
    (void)state;
    elstar_mesh *mesh = spread(BOX(.dimension = 1, .cells = {8}));
    elstar_space *space = SPREAD_SPACE(mesh, .degree = 1);
    elstar_probe *probe = make_probe(mesh, 0, NULL), *none = NULL;
    assert_ok(elstar_probe_read(probe, space, make_vector(space), NULL, NULL));
    assert_fails(elstar_probe_create(mesh, 2, (const double[]){0, NAN}, &none),
                 ELSTAR_ERROR_ARGUMENT, "point 1", "nan");
    assert_outside(mesh, "(1e+300)", 1e300);
    assert_fails(
        elstar_probe_read(probe, space, make_vector(SPREAD_SPACE(mesh, .degree = 2)), NULL, NULL),
        ELSTAR_ERROR_ARGUMENT, "length");
    space = SPREAD_SPACE(spread(BOX(.dimension = 1, .cells = {8})), .degree = 1);
    assert_fails(elstar_probe_read(probe, space, make_vector(space), NULL, NULL),
                 ELSTAR_ERROR_ARGUMENT, "another mesh");
}

int main(void)
{
    static const variant variants[] = {{ELSTAR_TENSOR, 1, 16}, {ELSTAR_TENSOR, 2, 4},
                                       {ELSTAR_TENSOR, 3, 12}, {ELSTAR_SIMPLEX, 2, 10},
                                       {ELSTAR_SIMPLEX, 3, 4}, {ELSTAR_PRISM, 3, 5},
                                       {ELSTAR_PYRAMID, 3, 4}};
    for (int i = 0; i < COUNT(variants); i++)
        test_add(quadratics_are_exact_on_curved_cells, &variants[i], sizeof variants[i],
                 "quadratics_are_exact_on_curved_cells shape %d in %d-D", variants[i].shape,
                 variants[i].dimension);
    TEST(a_sphere_is_found_on_its_facets);
    TEST(the_gradient_on_a_curve_is_along_it);
    TEST(only_a_curved_boundary_may_be_missed);
    TEST(a_shared_point_is_in_the_first_cell);
    TEST(a_vector_is_read_as_it_is_at_the_point);
    TEST(points_know_their_cells_groups_and_sizes);
    TEST(a_pyramid_has_a_sixth_of_its_cube);
    TEST(bad_input_gets_its_cause);
    return test_run();
}
