/* Forms with several unknowns. */
#include <math.h>
#include <stdio.h>

#include "form/forms.h"

/* The velocity is the curl of sin(x) sin(2y), and the pressure cos(x + y). */
static const char source[] =
    "void stokes(const double x[2], const double grad_u[2][2], double p, double viscosity,\n"
    "            double test_u[2], double test_grad_u[2][2], double test_p[1]) {\n"
    "    for (int i = 0; i < 2; i++)\n"
    "        for (int j = 0; j < 2; j++)\n"
    "            test_grad_u[i][j] = viscosity * grad_u[i][j] - (i == j) * p;\n"
    "    test_p[0] = -grad_u[0][0] - grad_u[1][1];\n"
    "    test_u[0] = -10 * viscosity * sin(x[0]) * cos(2 * x[1]) + sin(x[0] + x[1]);\n"
    "    test_u[1] = 5 * viscosity * cos(x[0]) * sin(2 * x[1]) + sin(x[0] + x[1]);\n"
    "}\n"
    "void outflow(const double x[2], double viscosity, double test_u[2]) {\n"
    "    test_u[0] = cos(x[0] + x[1]) - 2 * viscosity * cos(x[0]) * cos(2 * x[1]);\n"
    "    test_u[1] = -viscosity * sin(x[0]) * sin(2 * x[1]);\n"
    "}\n"
    "void solid(const double grad_u[2][2], double p, double ratio, double test_u[2],\n"
    "           double test_grad_u[2][2], double test_p[1]) {\n"
    "    for (int i = 0; i < 2; i++)\n"
    "        for (int j = 0; j < 2; j++)\n"
    "            test_grad_u[i][j] = grad_u[i][j] + grad_u[j][i] - (i == j) * p;\n"
    "    test_p[0] = -grad_u[0][0] - grad_u[1][1] - p * (1 - 2 * ratio) / (2 * ratio);\n"
    "    test_u[1] = 1;\n"
    "}\n"
    "void kovasznay(const double u[2], const double grad_u[2][2], double p, double test_u[2],\n"
    "               double test_grad_u[2][2], double test_p[1]) {\n"
    "    for (int i = 0; i < 2; i++)\n"
    "        for (int j = 0; j < 2; j++) {\n"
    "            test_grad_u[i][j] = grad_u[i][j] / 40 - (i == j) * p;\n"
    "            test_u[i] += u[j] * grad_u[i][j];\n"
    "        }\n"
    "    test_p[0] = grad_u[0][0] + grad_u[1][1];\n"
    "}\n"
    "#define L (20 - sqrt(400 + 4 * M_PI * M_PI))\n"
    "#define WAKE_X (1 - exp(L * x[0]) * cos(2 * M_PI * x[1]))\n"
    "#define WAKE_Y (L / (2 * M_PI) * exp(L * x[0]) * sin(2 * M_PI * x[1]))\n"
    "#define FLOW_X (2 * sin(x[0]) * cos(2 * x[1]))\n"
    "#define FLOW_Y (-cos(x[0]) * sin(2 * x[1]))\n";

static elstar_form *taylor_hood(int cells, elstar_shape shape, int degree, const char *function)
{
    elstar_mesh *mesh = SHARED_BOX(.dimension = 2, .cells = {cells, cells}, .shape = shape);
    elstar_space *velocity =
        SPREAD_SPACE(mesh, .degree = degree, .kind = ELSTAR_VECTOR, .batch_count = 2);
    elstar_form *form = FORM(velocity, .source = source);
    assert_ok(elstar_form_add_unknown(form, "p",
                                      SPREAD_SPACE(mesh, .degree = degree - 1, .like = velocity)));
    ADD(form, .function = function);
    return form;
}

struct flow {
    double velocity_error, pressure_error;
    int64_t iterations;
};

static struct flow solve_stokes(int cells, double viscosity, elstar_method method)
{
    elstar_form *form = taylor_hood(cells, ELSTAR_SIMPLEX, 2, "stokes");
    ADD(form, .function = "outflow", .boundary = true, .group = "xmax");
    SET(form, "viscosity", NULL, viscosity);
    for (int i = 0; i < 3; i++)
        FIX(form, "u", ((const char *[]){"xmin", "ymin", "ymax"})[i], ELSTAR_ALL_COMPONENTS,
            "FLOW_X, FLOW_Y");
    elstar_vector *u = form_vector(form);
    const int64_t iterations = SOLVE(form, u, .method = method).iterations;
    double squares[2];
    assert_ok(
        elstar_form_integrate(form,
                              TERM(.expression = "pow(u[0] - FLOW_X, 2) + pow(u[1] - FLOW_Y, 2),"
                                                 "pow(p - cos(x[0] + x[1]), 2)",
                                   .exactness = 8),
                              u, 2, squares));
    printf("# %d cells across: %d iterations\n", cells, (int)iterations);
    return (struct flow){sqrt(squares[0]), sqrt(squares[1]), iterations};
}

static void stokes_converges_at_its_orders_in_steady_iterations(void **state)
{
    (void)state;
    struct flow flows[4];
    for (int level = 0; level < 4; level++)
        flows[level] = solve_stokes(4 << level, 1, ELSTAR_METHOD_MULTIGRID);
    assert_near(log2(flows[2].velocity_error / flows[3].velocity_error), 3, 0.1);
    assert_that(log2(flows[2].pressure_error / flows[3].pressure_error) > 1.9, "%g after %g",
                flows[3].pressure_error, flows[2].pressure_error);
    assert_in_range(flows[3].iterations, 1, flows[0].iterations * 3 / 2);
}

static void stokes_is_solved_in_any_units(void **state)
{
    (void)state;
    const struct flow thick = solve_stokes(4, 1e12, 0), usual = solve_stokes(4, 1e3, 0);
    assert_close(thick.velocity_error, usual.velocity_error, 1e-3);
    assert_close(thick.pressure_error, 1e9 * usual.pressure_error, 1e-2);
}

/* Under its own weight between rollers, a column has u_y = (y² / 2 - y) / (λ + 2μ). */
static void mixed_elasticity_hardly_notices_incompressibility(void **state)
{
    (void)state;
    const double ratios[] = {0.3, 0.49999};
    int64_t iterations[2];
    for (int i = 0; i < 2; i++) {
        elstar_form *column = taylor_hood(8, ELSTAR_TENSOR, 2, "solid");
        elstar_form *beam = taylor_hood(8, ELSTAR_TENSOR, 2, "solid");
        SET(column, "ratio", NULL, ratios[i]);
        SET(beam, "ratio", NULL, ratios[i]);
        for (int k = 0; k < 3; k++)
            FIX(column, "u", ((const char *[]){"xmin", "xmax", "ymin"})[k], ELSTAR_NORMAL_COMPONENT,
                NULL);
        FIX(beam, "u", "xmin", ELSTAR_ALL_COMPONENTS, NULL);
        elstar_vector *u = form_vector(column);
        SOLVE(column, u, .method = ELSTAR_METHOD_MULTIGRID);
        assert_close(INTEGRAL(column, u, .expression = "u[1]"),
                     -1 / (3 * (2 * ratios[i] / (1 - 2 * ratios[i]) + 2)), 1e-6);
        iterations[i] =
            SOLVE(beam, form_vector(beam), .method = ELSTAR_METHOD_MULTIGRID).iterations;
        printf("# ratio %g: %d iterations\n", ratios[i], (int)iterations[i]);
    }
    assert_in_range(iterations[1], 1, 2 * iterations[0]);
}

/* Kovasznay's flow at Re = 40. It is enclosed, so the pressure's constant is free. */
static void navier_stokes_matches_kovasznays_flow(void **state)
{
    (void)state;
    elstar_form *form = taylor_hood(4, ELSTAR_TENSOR, 4, "kovasznay");
    FIX(form, "u", NULL, ELSTAR_ALL_COMPONENTS, "WAKE_X, WAKE_Y");
    elstar_vector *u = form_vector(form);
    const elstar_solve_result result = SOLVE(form, u, .tolerance = 1e-8);
    printf("# %d steps, %d iterations\n", (int)result.newton_iterations, (int)result.iterations);
    assert_near(root_of_integral(form, u, "pow(u[0] - WAKE_X, 2) + pow(u[1] - WAKE_Y, 2)"), 0,
                3e-4);
}

/* Heat in steel, in SI units, expands a bar: the two equations differ by ten orders. */
static void unknowns_in_different_units_all_converge(void **state)
{
    (void)state;
    elstar_mesh *mesh = SHARED_BOX(.dimension = 1, .cells = {12});
    elstar_space *space = SPREAD_SPACE(mesh, .degree = 4);
    elstar_form *form =
        FORM(space, .source =
                        "void bar(const double grad_u[1], double heat, const double grad_heat[1],\n"
                        "         double test_grad_u[1], double test_grad_heat[1]) {\n"
                        "    test_grad_u[0] = 2e11 * (grad_u[0] - 1e-5 * heat);\n"
                        "    test_grad_heat[0] = 0.1 * heat * grad_heat[0];\n"
                        "}\n");
    elstar_space *other = SPREAD_SPACE(mesh, .degree = 4, .like = space);
    assert_ok(elstar_form_add_unknown(form, "heat", other));
    ADD(form, .function = "bar");
    FIX(form, "u", "xmin", 0, NULL);
    FIX(form, "heat", NULL, 0, "300 + 100 * x[0]");
    elstar_vector *u = form_vector(form);
    assert_ok(elstar_form_insert(form, "heat", field_of(form, other, "300"), u));
    SOLVE(form, u, .tolerance = 0);
    /* The square of the temperature is linear. */
    assert_close(INTEGRAL(form, u, .expression = "u", .boundary = true, .group = "xmax"),
                 1e-5 * 2 / 3 * (64e6 - 27e6) / 7e4, 1e-9);
}

static void a_vector_has_the_unknowns_in_turn(void **state)
{
    (void)state;
    elstar_mesh *mesh = SHARED_BOX(.dimension = 2, .cells = {4, 3});
    elstar_space *first = SPREAD_SPACE(mesh, .degree = 2, .components = 3,
                                       .ordering = ELSTAR_BLOCKED, .batch_count = 3);
    elstar_space *second = SPREAD_SPACE(mesh, .degree = 1, .discontinuous = true, .like = first);
    elstar_form *form = FORM(first, .unknown = "a");
    assert_ok(elstar_form_add_unknown(form, "b", second));
    elstar_vector *whole = form_vector(form), *a = field_of(form, first, "x[0], x[1], 2");
    elstar_vector *b = make_vector(second);
    assert_ok(elstar_form_insert(form, "a", a, whole));
    assert_ok(elstar_form_insert(form, "b", field_of(form, second, "x[0] * x[1]"), whole));
    assert_close(INTEGRAL(form, whole, .expression = "a[0] * a[2] + grad_a[1][1] + b"), 2.25,
                 1e-13);
    assert_ok(elstar_form_extract(form, "b", whole, b));
    const int64_t length = form_info(form).length, offset = space_info(first).length;
    double *all = NEW(double, length), *parts = NEW(double, length);
    assert_ok(elstar_vector_read(whole, length, all));
    assert_ok(elstar_vector_read(a, offset, parts));
    assert_ok(elstar_vector_read(b, length - offset, parts + offset));
    assert_all_close(length, all, parts, 0);
}

static elstar_form *two_on_a_line(int cells, const char *source, elstar_space **space)
{
    *space = SPREAD_SPACE(SHARED_BOX(.dimension = 1, .cells = {cells}), .degree = 4);
    elstar_form *form = FORM(*space, .source = source);
    assert_ok(elstar_form_add_unknown(form, "v", *space));
    ADD(form, .function = "both");
    FIX(form, "u", NULL, 0, NULL);
    FIX(form, "v", NULL, 0, NULL);
    return form;
}

/* u = sin(πx) cos(πt), in steps that cross 25 nodes. A mass alone would be a poor model. */
static void a_wave_takes_long_steps_in_few_iterations(void **state)
{
    (void)state;
    elstar_space *space = NULL;
    elstar_form *form =
        two_on_a_line(100,
                      "void both(double dt_u, const double grad_u[1], double v, double dt_v,\n"
                      "          double test_u[1], double test_v[1], double test_grad_v[1]) {\n"
                      "    test_u[0] = dt_u - v;\n"
                      "    test_v[0] = dt_v;\n"
                      "    test_grad_v[0] = grad_u[0];\n"
                      "}\n",
                      &space);
    elstar_vector *u = form_vector(form);
    assert_ok(elstar_form_insert(form, "u", field_of(form, space, "sin(M_PI * x[0])"), u));
    const elstar_solve_options steps = {sizeof steps, .time_step = 1.0 / 16,
                                        .method = ELSTAR_METHOD_MULTIGRID};
    elstar_solve_result result = {.size = sizeof result};
    assert_ok(elstar_form_advance(form, &steps, u, 0.25, &result));
    assert_close(INTEGRAL(form, u, .expression = "u"), sqrt(2) / M_PI, 1e-3);
    assert_in_range(result.iterations, 12, 20 * result.newton_iterations);
}

/* A hinged beam, with its moment v. The deflection is (x - 2x³ + x⁴) / 24. */
static void an_unknown_needs_no_block_of_its_own(void **state)
{
    (void)state;
    elstar_space *space = NULL;
    elstar_form *form = two_on_a_line(
        4,
        "void both(const double grad_u[1], double v, const double grad_v[1], double test_u[1],\n"
        "          double test_grad_u[1], double test_v[1], double test_grad_v[1]) {\n"
        "    test_u[0] = -1;\n"
        "    test_grad_u[0] = grad_v[0];\n"
        "    test_v[0] = -v;\n"
        "    test_grad_v[0] = grad_u[0];\n"
        "}\n",
        &space);
    elstar_vector *u = form_vector(form);
    SOLVE(form, u, .tolerance = 0);
    assert_close(INTEGRAL(form, u, .expression = "u"), 1.0 / 120, 1e-8);
}

int main(void)
{
    TEST(stokes_converges_at_its_orders_in_steady_iterations);
    TEST(stokes_is_solved_in_any_units);
    TEST(mixed_elasticity_hardly_notices_incompressibility);
    TEST(navier_stokes_matches_kovasznays_flow);
    TEST(unknowns_in_different_units_all_converge);
    TEST(a_vector_has_the_unknowns_in_turn);
    TEST(a_wave_takes_long_steps_in_few_iterations);
    TEST(an_unknown_needs_no_block_of_its_own);
    return test_run();
}
