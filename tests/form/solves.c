/* Solves, time steps and eigenpairs of forms with one unknown, against closed forms. */
#include <math.h>

#include "form/forms.h"

static elstar_space *square(int cells, int degree, elstar_shape shape)
{
    return SPREAD_SPACE(SHARED_BOX(.dimension = 2, .cells = {cells, cells}, .shape = shape),
                        .degree = degree, .batch_count = 3);
}

struct history {
    int count;
    double residuals[50];
};

static void record(void *data, int64_t iteration, double residual)
{
    struct history *self = data;
    self->residuals[self->count = (int)iteration] = residual;
}

static const char heat[] = "void heat(double u, const double grad_u[3], double test_grad_u[3]) {\n"
                           "    for (int a = 0; a < 3; a++) test_grad_u[a] = (1 + u) * grad_u[a];\n"
                           "}\n";

/* u + u²/2 is harmonic. */
static void newton_converges_quadratically_with_multigrid(void **state)
{
    (void)state;
    elstar_form *form = FORM(square(6, 4, ELSTAR_TENSOR), .source = heat);
    ADD(form, .function = "heat");
    FIX(form, "u", NULL, 0, "sqrt(1 + 2 * (x[0] + x[0] * x[1])) - 1");
    elstar_vector *u = form_vector(form);
    struct history seen = {0};
    const elstar_solve_result result =
        SOLVE(form, u, .method = ELSTAR_METHOD_MULTIGRID, .newton_monitor = record, .data = &seen);
    assert_int_equal(result.method, ELSTAR_METHOD_MULTIGRID);
    assert_in_range(result.newton_iterations, 3, 8);
    assert_in_range(result.iterations, 5, 70);
    assert_near(root_of_integral(form, u, "pow(u + 1 - sqrt(1 + 2 * (x[0] + x[0] * x[1])), 2)"), 0,
                1e-6);
    /* Once it is close, each step squares the residual, down to the tolerance. */
    int close_steps = 0;
    for (int i = 1; i <= seen.count; i++) {
        const double before = seen.residuals[i - 1];
        assert_that(before > 1e-2 || seen.residuals[i] < fmax(30 * before * before, 1e-11),
                    "step %d went from %g to %g", i, before, seen.residuals[i]);
        close_steps += before <= 1e-2;
    }
    assert_in_range(close_steps, 2, 4);
}

static double advection_error(int cells, double conductivity, elstar_method method)
{
    elstar_form *form =
        FORM(square(cells, 2, ELSTAR_SIMPLEX),
             .source = "double exact(const double x[3]) { return sin(2 * x[0] + x[1]); }\n"
                       "void load(const double x[3], double conductivity, double test_u[1]) {\n"
                       "    test_u[0] = -5 * conductivity * exact(x) - 5 * cos(2 * x[0] + x[1]);\n"
                       "}\n");
    ADD(form, .function = "elstar_diffusion");
    ADD(form, .function = "elstar_advection");
    ADD(form, .function = "load");
    SET(form, "conductivity", NULL, conductivity);
    SET(form, "velocity", NULL, 2, 1);
    FIX(form, NULL, NULL, ELSTAR_ALL_COMPONENTS, "exact(x)");
    elstar_vector *u = form_vector(form);
    SOLVE(form, u, .method = method);
    return root_of_integral(form, u, "pow(u - exact(x), 2)");
}

static void advection_diffusion_converges_at_its_order(void **state)
{
    (void)state;
    assert_near(log2(advection_error(8, 0.2, 0) / advection_error(16, 0.2, 0)), 3, 0.15);
}

static void strong_advection_is_solved(void **state)
{
    (void)state;
    assert_near(advection_error(16, 1e-4, 0), 0, 1e-3);
}

/* Between the first two eigenvalues, the operator is symmetric and not positive. */
static void an_indefinite_form_is_solved(void **state)
{
    (void)state;
    elstar_form *form = FORM(square(4, 4, ELSTAR_TENSOR), .source = NULL);
    ADD(form, .function = "elstar_diffusion");
    ADD(form, .function = "elstar_mass");
    SET(form, "conductivity", NULL, 1);
    SET(form, "mass", NULL, -25);
    FIX(form, NULL, NULL, 0, "sin(3 * x[0] + 4 * x[1])");
    elstar_vector *u = form_vector(form);
    SOLVE(form, u, .tolerance = 0);
    assert_near(root_of_integral(form, u, "pow(u - sin(3 * x[0] + 4 * x[1]), 2)"), 0, 1e-4);
}

/* u = e^-t sin(x + y) / 2 + t, with a capacity of 2. */
static void time_steps_follow_moving_boundary_values(void **state)
{
    (void)state;
    elstar_space *space = square(3, 4, ELSTAR_TENSOR);
    elstar_form *form = FORM(space, .source = "double exact(const double x[3], double t) {\n"
                                              "    return exp(-t) * sin(x[0] + x[1]) / 2 + t;\n"
                                              "}\n");
    ADD(form, .function = "elstar_capacity");
    ADD(form, .function = "elstar_diffusion");
    ADD(form, .function = "elstar_source");
    SET(form, "capacity", NULL, 2);
    SET(form, "conductivity", NULL, 1);
    SET(form, "source", NULL, 2);
    FIX(form, NULL, NULL, 0, "exact(x, t)");
    elstar_vector *u = field_of(form, space, "exact(x, t)");
    assert_ok(elstar_form_advance(form, NULL, u, 0.4, NULL));
    assert_ok(elstar_form_advance(form, NULL, u, 1, NULL));
    assert_near(form_info(form).time, 1, 0);
    assert_near(root_of_integral(form, u, "pow(u - exact(x, t), 2)"), 0, 1e-5);
    double inflow = 0;
    assert_ok(elstar_form_reactions(form, u, NULL, 1, (const char *[]){NULL}, &inflow));
    assert_near(inflow, INTEGRAL(form, u, .expression = "2 * dt_u - 2"), 1e-6);
    assert_close(inflow, -exp(-1) * (2 * sin(1) - sin(2)), 1e-2);
}

/* u = x / (1 + t) solves Burgers's equation. */
static void nonlinear_time_steps_match_a_closed_form(void **state)
{
    (void)state;
    elstar_space *space = SPREAD_SPACE(SHARED_BOX(.dimension = 1, .cells = {6}), .degree = 2);
    elstar_form *form =
        FORM(space, .source = "void burgers(double u, double dt_u, const double grad_u[1],\n"
                              "             double test_u[1], double test_grad_u[1]) {\n"
                              "    test_u[0] = dt_u + u * grad_u[0];\n"
                              "    test_grad_u[0] = 0.05 * grad_u[0];\n"
                              "}\n");
    ADD(form, .function = "burgers");
    FIX(form, NULL, NULL, 0, "x[0] / (1 + t)");
    elstar_vector *u = field_of(form, space, "x[0]");
    assert_ok(elstar_form_advance(form, NULL, u, 2, NULL));
    assert_near(root_of_integral(form, u, "pow(u - x[0] / 3, 2)"), 0, 2e-5);
}

static void dome(void *data, double *point)
{
    (void)data;
    const double turn = M_PI / 2 * point[0];
    point[0] = sin(turn);
    point[2] = cos(turn);
}

/* The surface unrolls to a rectangle of π/2 by 1. */
static void a_curved_surface_has_its_spectrum(void **state)
{
    (void)state;
    elstar_space *space = SPREAD_SPACE(
        SHARED_BOX(.dimension = 2, .axes = 3, .cells = {4, 3}, .order = 4, .map = dome),
        .degree = 4);
    elstar_form *form = FORM(space, .source = NULL);
    ADD(form, .function = "elstar_capacity");
    ADD(form, .function = "elstar_diffusion");
    SET(form, "capacity", NULL, 1);
    SET(form, "conductivity", NULL, 1);
    FIX(form, NULL, "xmin", 0, NULL);
    double values[3];
    elstar_vector *modes[3] = {form_vector(form), form_vector(form), form_vector(form)};
    assert_ok(elstar_form_eigenpairs(form, NULL, NULL, 3, values, modes, NULL));
    assert_all_close(3, values, ((double[]){1, 9, 1 + M_PI * M_PI}), 1e-5);
    assert_near(INTEGRAL(form, modes[1], .expression = "u * u"), 1, 1e-8);
    /* At the far end the surface runs down along z, and its border's normal lies in it. */
    assert_near(INTEGRAL(form, NULL, .expression = "normal[2]", .boundary = true, .group = "xmax"),
                -1, 1e-6);
}

static elstar_form *rubber_block(const char *end)
{
    elstar_form *form = FORM(SPREAD_SPACE(SHARED_BOX(.dimension = 2, .cells = {3, 3}), .degree = 2,
                                          .kind = ELSTAR_VECTOR),
                             .source = NULL);
    ADD(form, .function = "elstar_neo_hookean");
    SET(form, "young", NULL, 2.6e9);
    SET(form, "poisson_ratio", NULL, 0.3);
    FIX(form, NULL, "xmin", 0, NULL);
    FIX(form, NULL, "ymin", ELSTAR_NORMAL_COMPONENT, NULL);
    FIX(form, NULL, "ymax", 1, NULL);
    FIX(form, NULL, "xmax", 0, end);
    return form;
}

static void rubber_takes_a_large_displacement_at_once(void **state)
{
    (void)state;
    const double mu = 1e9, lame = 1.5e9, stretch = 0.4;
    elstar_form *form = rubber_block("-0.6");
    elstar_vector *u = form_vector(form);
    SOLVE(form, u, .tolerance = 0);
    double forces[4][2];
    assert_ok(elstar_form_reactions(form, u, NULL, 4,
                                    (const char *[]){"xmin", "xmax", "ymin", "ymax"}, forces[0]));
    const double along = mu * (stretch - 1 / stretch) + lame * log(stretch) / stretch;
    const double across = lame * log(stretch);
    assert_all_close(8, forces[0], ((double[]){-along, 0, along, 0, 0, -across, 0, across}), 1e-8);
}

static void a_step_that_inverts_a_cell_is_named(void **state)
{
    (void)state;
    elstar_form *form = rubber_block("-1.5");
    assert_fails(elstar_form_solve(form, NULL, form_vector(form), NULL), ELSTAR_ERROR_QFUNCTION,
                 "inverts a cell", "near (");
}

/* The form sees a box of a nanometre as the unit square. */
static void a_unit_of_length_keeps_single_precision_in_range(void **state)
{
    (void)state;
    elstar_space *space =
        SPREAD_SPACE(SHARED_BOX(.dimension = 2, .cells = {3, 3}, .upper = {1e-25, 1e-25}),
                     .degree = 2, .precision = ELSTAR_SINGLE);
    elstar_form *form = FORM(space, .length_unit = 1e-25);
    ADD(form, .function = "elstar_diffusion");
    ADD(form, .function = "elstar_source");
    SET(form, "conductivity", NULL, 1);
    SET(form, "source", NULL, -2);
    FIX(form, NULL, NULL, 0, "x[0] * x[0]");
    elstar_vector *u = form_vector(form);
    SOLVE(form, u, .tolerance = 0);
    assert_close(INTEGRAL(form, u, .expression = "u + grad_u[0]"), 4.0 / 3, 1e-5);
}

int main(void)
{
    TEST(newton_converges_quadratically_with_multigrid);
    TEST(advection_diffusion_converges_at_its_order);
    TEST(strong_advection_is_solved);
    TEST(an_indefinite_form_is_solved);
    TEST(time_steps_follow_moving_boundary_values);
    TEST(nonlinear_time_steps_match_a_closed_form);
    TEST(a_curved_surface_has_its_spectrum);
    TEST(rubber_takes_a_large_displacement_at_once);
    TEST(a_step_that_inverts_a_cell_is_named);
    TEST(a_unit_of_length_keeps_single_precision_in_range);
    return test_run();
}
