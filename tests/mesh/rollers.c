/* Constraints along normals. The cases also run on several ranks. */
#include <math.h>

#include "mesh/spread.h"
#include "mesh/vtk.h"

enum { NORMAL = ELSTAR_NORMAL_COMPONENT, ALL = ELSTAR_ALL_COMPONENTS };

static elstar_space *displacement(elstar_mesh *mesh, int degree)
{
    return SPREAD_SPACE(mesh, .degree = degree, .kind = ELSTAR_VECTOR, .batch_count = 2);
}

static void hold(elstar_space *space, const char *group, int component)
{
    assert_ok(elstar_space_constrain(space, group, component));
}

static int64_t held_count(const elstar_space *space)
{
    return space_info(space).total_constrained_count;
}

static double largest_of_ranks(double value)
{
    assert_ok(elstar_team_reduce(spread_team(), ELSTAR_REDUCE_MAX, 1, &value));
    return value;
}

/* ---- Shapes, whose side "xmax" has the radius 2, and whose cells differ in size ---- */

static void to_ring(void *data, double *x)
{
    (void)data;
    const double radius = 1 + x[0], angle = 0.3 + x[1] * (0.7 + 0.3 * x[1]);
    x[0] = radius * cos(angle);
    x[1] = radius * sin(angle);
}

static void to_twisted_tube(void *data, double *x)
{
    x[1] += 0.3 * x[2] * x[1] * (1 - x[1]);
    to_ring(data, x);
}

static void to_ball(void *data, double *x)
{
    (void)data;
    const double y = x[1] * (0.7 + 0.3 * x[1]), z = x[2] - 0.3 * x[1];
    x[0] = (1 + x[0]) / sqrt(1 + y * y + z * z);
    x[1] = x[0] * y;
    x[2] = x[0] * z;
}

static void to_egg(void *data, double *x)
{
    to_ball(data, x);
    x[2] += 0.2 * sin(x[0] + x[1]);
}

typedef struct body {
    const char *name;
    void (*map)(void *data, double *x);
    int dimension, round_axes;
    elstar_shape shape;
    int order, degree;
} body;

static elstar_mesh *mesh_of(const body *given, int across, int along, bool periodic)
{
    return spread(BOX(.dimension = given->dimension, .cells = {across, along, along},
                      .shape = given->shape, .order = given->order, .map = given->map,
                      .periodic = {false, periodic}));
}

typedef struct comparison {
    const body *given;
    double error;
} comparison;

/* The one constrained entry must be along the normal, and the view must show that. */
static void compare_normal(void *data, const elstar_node_view *view)
{
    comparison *self = data;
    const double *x = view->place;
    double normal[3] = {x[0], x[1], self->given->round_axes == 3 ? x[2] : 0}, along = 0;
    if (self->given->map == to_egg) {
        normal[2] -= 0.2 * sin(x[0] + x[1]);
        for (int axis = 0; axis < 2; axis++)
            normal[axis] -= normal[2] * 0.2 * cos(x[0] + x[1]);
    }
    const double length = hypot(hypot(normal[0], normal[1]), normal[2]);
    assert_int_equal(view->normal_count, 1);
    assert_int_equal(view->constrained[0] + view->constrained[1] + view->constrained[2], 1);
    for (int axis = 0; axis < 3; axis++) {
        self->error = fmax(self->error, fabs(view->normals[0][axis] - normal[axis] / length));
        for (int c = 0; c < 3; c++)
            along += view->constrained[c] * view->frame[axis][c] * view->normals[0][axis];
    }
    assert_near(fabs(along), 1, 1e-14);
}

static double normal_error(const body *given, elstar_space *space)
{
    comparison self = {given};
    hold(space, "xmax", NORMAL);
    assert_ok(
        elstar_space_visit_nodes(space, true, 1, (const char *[]){"xmax"}, compare_normal, &self));
    return largest_of_ranks(self.error);
}

static void a_round_body_is_free_to_turn(void **state)
{
    const body *given = *state;
    elstar_space *space = displacement(mesh_of(given, 1, 4, false), given->degree);
    assert_near(normal_error(given, space), 0, 1e-7);
    if (given->round_axes < given->dimension) {
        assert_fails(elstar_space_check_supports(space), ELSTAR_ERROR_ARGUMENT, "free to slide");
        hold(space, "zmin", NORMAL);
    }
    assert_fails(elstar_space_check_supports(space), ELSTAR_ERROR_ARGUMENT, "free to rotate");
    hold(space, "ymin", NORMAL);
    hold(space, "ymax", NORMAL);
    assert_ok(elstar_space_check_supports(space));
}

static void other_normals_converge_at_the_order_of_the_mesh(void **state)
{
    const body *given = *state;
    double errors[2];
    for (int i = 0; i < 2; i++)
        errors[i] = normal_error(given, displacement(mesh_of(given, 1, 8 << i, false), 3));
    assert_that(log2(errors[0] / errors[1]) > given->order - 0.3, "the errors are %g and %g",
                errors[0], errors[1]);
}

/* The wedge is periodic about its edge on the z axis, and its outer side is flat. */
static void rollers_combine_with_a_periodic_rotation(void **state)
{
    (void)state;
    elstar_space *sector = displacement(spread_case("sector"), 3);
    hold(sector, NULL, NORMAL);
    assert_int_equal(held_count(sector), 2 * 4 * 3);
    assert_fails(elstar_space_check_supports(sector), ELSTAR_ERROR_ARGUMENT, "free to rotate");
    elstar_space *wedge = displacement(spread_case("wedge"), 2);
    hold(wedge, "outer", NORMAL);
    assert_fails(elstar_space_check_supports(wedge), ELSTAR_ERROR_ARGUMENT, "free to slide");
    hold(wedge, "bottom", NORMAL);
    assert_ok(elstar_space_check_supports(wedge));
}

/* ---- Edges and corners ---- */

static void tilt(void *data, double *x)
{
    (void)data;
    const double a = x[0], b = x[1], c = x[2];
    x[0] = (2 * a - b + 2 * c) / 3;
    x[1] = (2 * a + 2 * b - c) / 3;
    x[2] = (-a + 2 * b + 2 * c) / 3;
}

/* Each of the six faces has 5 x 5 nodes. */
static void edges_and_corners_hold_all_their_normals(void **state)
{
    (void)state;
    for (int shape = ELSTAR_TENSOR; shape <= ELSTAR_PYRAMID; shape++) {
        elstar_space *space = displacement(
            spread(BOX(.dimension = 3, .cells = {2, 2, 2}, .shape = shape, .map = tilt)), 2);
        hold(space, NULL, NORMAL);
        assert_int_equal(held_count(space), 6 * 25);
    }
}

static void to_ramp(void *data, double *x)
{
    (void)data;
    x[1] += fmax(x[0] - 0.5, 0) * tan(10 * M_PI / 180);
}

static void a_shallow_edge_between_flat_sides_is_one(void **state)
{
    (void)state;
    elstar_space *space =
        displacement(spread(BOX(.dimension = 2, .cells = {6, 1}, .map = to_ramp)), 1);
    hold(space, "ymin", NORMAL);
    assert_int_equal(held_count(space), 7 + 1);
}

/* The sides have 9 nodes each. On their edge, the roller and the component hold two directions. */
static void the_order_of_constraints_does_not_matter(void **state)
{
    (void)state;
    elstar_mesh *mesh = spread(BOX(.dimension = 3, .cells = {2, 2, 2}, .map = tilt));
    elstar_space *first = displacement(mesh, 1), *second = displacement(mesh, 1);
    hold(first, "xmin", NORMAL);
    hold(first, "ymin", 1);
    hold(second, "ymin", 1);
    hold(second, "xmin", NORMAL);
    hold(second, "xmin", NORMAL);
    assert_int_equal(held_count(first), 2 * 9);
    assert_int_equal(held_count(second), 2 * 9);
}

static void the_border_of_a_surface_has_normals_along_it(void **state)
{
    (void)state;
    elstar_space *space = displacement(spread(BOX(.dimension = 2, .axes = 3, .cells = {2, 2},
                                                  .shape = ELSTAR_SIMPLEX, .map = tilt)),
                                       2);
    hold(space, NULL, NORMAL);
    assert_int_equal(held_count(space), 4 * 5);
}

static void only_a_vector_has_a_normal_component(void **state)
{
    (void)state;
    elstar_space *space =
        SPREAD_SPACE(spread(BOX(.dimension = 2, .cells = {2, 2})), .degree = 1, .components = 2);
    assert_fails(elstar_space_constrain(space, NULL, NORMAL), ELSTAR_ERROR_ARGUMENT,
                 "ELSTAR_VECTOR");
}

/* ---- Solids ---- */

static elstar_operator *stiffness_on(elstar_space *space)
{
    elstar_qfunction *qfunction = NULL;
    elstar_operator *op = NULL;
    const char *source = test_format("#define AXES %d\n%s", space_info(space).components,
                                     test_read_file(fixture("strain.h"), NULL));
    assert_ok(elstar_qfunction_create(
        spread_runtime(),
        ELSTAR_OPTIONS(elstar_qfunction_options, .name = "strain", .source = source), &qfunction));
    DEFER(elstar_qfunction_destroy, qfunction);
    assert_ok(elstar_operator_create(qfunction, &op));
    DEFER(elstar_operator_destroy, op);
    elstar_region *cells = make_region(space, NULL);
    assert_ok(elstar_region_add_input(cells, op, ELSTAR_POINT_WEIGHT, NULL, NULL));
    assert_ok(elstar_region_add_input(cells, op, ELSTAR_POINT_JACOBIAN, NULL, NULL));
    assert_ok(elstar_region_add_input(cells, op, ELSTAR_SPACE_GRADIENT, NULL, NULL));
    assert_ok(elstar_region_add_output(cells, op, ELSTAR_SPACE_GRADIENT, NULL, NULL));
    return op;
}

static void sides_along_the_axes_turn_nothing(void **state)
{
    (void)state;
    elstar_space *space = displacement(spread(BOX(.dimension = 2, .cells = {3, 2})), 1);
    hold(space, NULL, NORMAL);
    assert_int_equal(held_count(space), 2 * 4 + 2 * 3);
    elstar_operator *op = stiffness_on(space);
    elstar_graph graph = ELSTAR_GRAPH_STAGED;
    assert_ok(elstar_operator_set_graph(op, ELSTAR_GRAPH_FUSED));
    assert_ok(elstar_operator_prepare(op, &graph, NULL));
    assert_int_equal(graph, ELSTAR_GRAPH_FUSED);
}

/* Lamé's thick cylinder or sphere in a rigid sleeve of radius 2, in which it also turns. */
static void lame(const double *x, int count, double *u)
{
    const double swelling = pow(2 / hypot(hypot(x[0], x[1]), x[2]), count) - 1;
    const double turn[3] = {-x[1], x[0], 0};
    for (int c = 0; c < count && c < 3; c++)
        u[c] = swelling * x[c] + turn[c];
}

static void rotation(const double *x, int count, double *u)
{
    (void)count;
    u[0] = -x[1];
    u[1] = x[0];
}

typedef struct solution {
    elstar_mesh *mesh;
    elstar_space *space;
    elstar_vector *u;
    int64_t iterations;
} solution;

static solution solve_sleeve(const body *given, int across, int along)
{
    const bool periodic = given->dimension == 2;
    solution made = {mesh_of(given, across, along, periodic)};
    made.space = displacement(made.mesh, given->degree);
    hold(made.space, "xmax", NORMAL);
    assert_ok(elstar_space_constrain_groups(
        made.space, periodic ? 1 : 5, (const char *[]){"xmin", "ymin", "ymax", "zmin", "zmax"},
        ALL));
    elstar_operator *op = stiffness_on(made.space);
    elstar_vector *b = make_vector(made.space);
    elstar_solver *solver = NULL;
    elstar_cg_result result = {.size = sizeof result};
    made.u = make_vector(made.space);
    assert_ok(elstar_operator_lift(op, interpolate(made.space, lame), b));
    assert_ok(
        elstar_solver_create(op, made.space,
                             ELSTAR_OPTIONS(elstar_solver_options,
                                            .method = ELSTAR_METHOD_MULTIGRID, .tolerance = 1e-11),
                             &solver));
    DEFER(elstar_solver_destroy, solver);
    assert_ok(elstar_solver_solve(solver, b, made.u, &result));
    made.iterations = result.iterations;
    return made;
}

/* The root of the mean square, at points of which a quarter are on the sleeve. */
static double sleeve_error(const body *given, solution solved)
{
    enum { POINTS = 400 };
    const int d = given->dimension;
    double points[POINTS * 3], values[POINTS * 3], exact[POINTS * 3] = {0}, sum = 0;
    test_random_restart();
    for (int p = 0; p < POINTS; p++) {
        double x[3] = {0};
        for (int axis = 0; axis < d; axis++)
            x[axis] = axis == 0 && p % 4 == 0 ? 1 : (1 + 0.9 * test_random()) / 2;
        given->map(NULL, x);
        lame(x, d, &exact[p * d]);
        for (int axis = 0; axis < d; axis++)
            points[p * d + axis] = x[axis];
    }
    elstar_probe *probe = NULL;
    assert_ok(elstar_probe_create(solved.mesh, POINTS, points, &probe));
    DEFER(elstar_probe_destroy, probe);
    assert_ok(elstar_probe_read(probe, solved.space, solved.u, values, NULL));
    for (int i = 0; i < POINTS * d; i++)
        sum += pow(values[i] - exact[i], 2);
    return sqrt(sum / POINTS);
}

static void a_body_in_a_sleeve_converges_at_full_order(void **state)
{
    const body *given = *state;
    const int cells = given->dimension == 2 ? 6 : 3;
    const solution coarse = solve_sleeve(given, cells, cells);
    const solution fine = solve_sleeve(given, 2 * cells, 2 * cells);
    const double errors[] = {sleeve_error(given, coarse), sleeve_error(given, fine)};
    assert_that(log2(errors[0] / errors[1]) > given->degree + 0.6, "the errors are %g and %g",
                errors[0], errors[1]);
    assert_in_range(fine.iterations, 1, 30);
}

static void transfers_and_files_keep_a_rotation(void **state)
{
    (void)state;
    elstar_mesh *mesh = mesh_of(&(body){.map = to_ring, .dimension = 2, .order = 2}, 1, 4, true);
    elstar_space *coarse = displacement(mesh, 2);
    elstar_space *fine = SPREAD_SPACE(mesh, .degree = 3, .kind = ELSTAR_VECTOR, .like = coarse);
    hold(coarse, NULL, NORMAL);
    hold(fine, NULL, NORMAL);
    elstar_transfer *transfer = NULL;
    assert_ok(elstar_transfer_create_between(coarse, fine, &transfer));
    DEFER(elstar_transfer_destroy, transfer);
    elstar_vector *u = make_vector(fine), *miss = interpolate(fine, rotation);
    double norm = 1;
    assert_ok(elstar_transfer_apply(transfer, interpolate(coarse, rotation), u));
    assert_ok(elstar_vector_axpby(1, u, -1, miss));
    assert_ok(elstar_vector_norm(miss, ELSTAR_NORM_MAX, &norm));
    assert_near(norm, 0, 1e-8);
    if (mesh_info(mesh).cell_count < 4) /* the ranks have different folders */
        return;
    const char *path = test_format("%s/u.vtu", test_directory());
    const elstar_output_field *field =
        ELSTAR_OPTIONS(elstar_output_field, .name = "u", .space = fine, .vector = u);
    assert_ok(elstar_mesh_write_vtu(mesh, path, 1, &field));
    const int64_t count = vtu_point_count(path);
    const double *x = vtu_array(path, "Points", 3 * count),
                 *written = vtu_array(path, "u", 3 * count);
    for (int64_t p = 0; p < count; p++)
        assert_near(hypot(written[3 * p] + x[3 * p + 1], written[3 * p + 1] - x[3 * p]), 0, 1e-8);
}

static void add(CMUnitTestFunction function, const char *name, body given)
{
    test_add(function, &given, sizeof given, "%s %s, order %d, degree %d", name, given.name,
             given.order, given.degree);
}

#define ADD(function, ...) add(function, #function, (body){__VA_ARGS__})
#define RING "ring", to_ring, 2, 2
#define TUBE "tube", to_twisted_tube, 3, 2
#define BALL "ball", to_ball, 3, 3
#define EGG "egg", to_egg, 3, 3

int main(void)
{
    for (int order = 1; order <= 2; order++) {
        ADD(a_round_body_is_free_to_turn, RING, ELSTAR_SIMPLEX, order, 4);
        ADD(a_round_body_is_free_to_turn, TUBE, order == 1 ? ELSTAR_TENSOR : ELSTAR_SIMPLEX, order,
            3);
        ADD(a_round_body_is_free_to_turn, "prisms", to_ring, 3, 2, ELSTAR_PRISM, order, 3);
        ADD(a_round_body_is_free_to_turn, BALL, order == 1 ? ELSTAR_SIMPLEX : ELSTAR_TENSOR, order,
            3);
        ADD(other_normals_converge_at_the_order_of_the_mesh, EGG, ELSTAR_SIMPLEX, order, 3);
    }
    ADD(a_round_body_is_free_to_turn, "pyramids", to_ball, 3, 3, ELSTAR_PYRAMID, 2, 3);
    TEST(rollers_combine_with_a_periodic_rotation);
    TEST(edges_and_corners_hold_all_their_normals);
    TEST(a_shallow_edge_between_flat_sides_is_one);
    TEST(the_order_of_constraints_does_not_matter);
    TEST(the_border_of_a_surface_has_normals_along_it);
    TEST(only_a_vector_has_a_normal_component);
    TEST(sides_along_the_axes_turn_nothing);
    ADD(a_body_in_a_sleeve_converges_at_full_order, RING, ELSTAR_TENSOR, 3, 3);
    ADD(a_body_in_a_sleeve_converges_at_full_order, BALL, ELSTAR_SIMPLEX, 2, 2);
    TEST(transfers_and_files_keep_a_rotation);
    return test_run();
}
