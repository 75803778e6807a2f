/* Forms that change between calls, and calls that fail. The meshes are lines, whose kernels are
 * small. */
#include <math.h>
#include <string.h>

#include "form/forms.h"

static void a_name_that_is_misspelt_after_a_solve_is_refused(void **state)
{
    (void)state;
    elstar_form *form = rod(NULL);
    FIX(form, NULL, NULL, 0, NULL);
    elstar_vector *u = form_vector(form);
    double lowest = 0;
    SOLVE(form, u, .tolerance = 0);
    SET(form, "sorce", NULL, 2);
    assert_fails(elstar_form_solve(form, NULL, u, NULL), ELSTAR_ERROR_ARGUMENT, "\"sorce\"");
    assert_fails(elstar_form_advance(form, NULL, u, 1, NULL), ELSTAR_ERROR_ARGUMENT, "\"sorce\"");
    assert_fails(elstar_form_eigenpairs(form, NULL, u, 1, &lowest, NULL, NULL),
                 ELSTAR_ERROR_ARGUMENT, "\"sorce\"");
}

static void the_latest_of_many_settings_holds(void **state)
{
    (void)state;
    elstar_form *form = FORM(line(2), .source = NULL);
    assert_ok(elstar_form_set_on_sides(form, "k", "xmin", 1, (double[]){1000}));
    for (int i = 1; i <= 9; i++) {
        /* Both are names of the far end. */
        assert_ok(elstar_form_set_on_sides(form, "k", i % 3 ? "xmax" : "2", 1, (double[]){i}));
        assert_near(INTEGRAL(form, NULL, .expression = "k", .boundary = true), 1000 + i, 1e-12);
    }
}

struct meddler {
    elstar_form *form;
    elstar_vector *u;
    double mean;
};

static void meddle(void *data, int64_t iteration, double residual)
{
    (void)iteration;
    (void)residual;
    struct meddler *self = data;
    assert_fails(elstar_form_add(self->form, TERM(.function = "elstar_source")),
                 ELSTAR_ERROR_ARGUMENT, "in a solve");
    assert_fails(elstar_form_set_on_sides(self->form, "source", "xmin", 1, (double[]){1}),
                 ELSTAR_ERROR_ARGUMENT, "in a solve");
    assert_fails(elstar_form_solve(self->form, NULL, self->u, NULL), ELSTAR_ERROR_ARGUMENT,
                 "in a solve");
    self->mean = INTEGRAL(self->form, self->u, .expression = "u");
}

static void a_monitor_may_read_results_but_not_change_the_form(void **state)
{
    (void)state;
    struct meddler seen = {.form = rod(NULL)};
    FIX(seen.form, NULL, NULL, 0, NULL);
    seen.u = form_vector(seen.form);
    SOLVE(seen.form, seen.u, .newton_monitor = meddle, .data = &seen);
    assert_close(seen.mean, 1.0 / 12, 1e-10);
    SET(seen.form, "source", NULL, 2);
}

static void a_final_time_may_be_past_by_rounding(void **state)
{
    (void)state;
    elstar_form *form = rod(NULL);
    elstar_vector *u = form_vector(form);
    const elstar_solve_options steps = {sizeof steps, .time_step = 0.3};
    assert_ok(elstar_form_advance(form, &steps, u, nextafter(0.3, 1), NULL));
    assert_ok(elstar_form_advance(form, &steps, u, 0.3, NULL));
    assert_close(INTEGRAL(form, u, .expression = "u"), 0.3, 1e-6);
    assert_fails(elstar_form_advance(form, &steps, u, 0.2999999, NULL), ELSTAR_ERROR_ARGUMENT,
                 "0.2999999");
}

/* du/dt = -u. The errors of the second run must not be measured against the first one's size. */
static void a_new_state_starts_a_new_run(void **state)
{
    (void)state;
    elstar_form *form = FORM(line(2), .source = NULL);
    ADD(form, .function = "elstar_capacity");
    ADD(form, .function = "elstar_mass");
    SET(form, "capacity", NULL, 1);
    SET(form, "mass", NULL, 1);
    elstar_vector *u = form_vector(form);
    assert_ok(elstar_vector_fill(u, 1e12));
    assert_ok(elstar_form_advance(form, NULL, u, 1e-3, NULL));
    assert_ok(elstar_vector_fill(u, 1));
    assert_ok(elstar_form_advance(form, NULL, u, 4.001, NULL));
    assert_close(INTEGRAL(form, u, .expression = "u"), exp(-4), 1e-4);
}

static void a_solve_that_nothing_holds_says_so(void **state)
{
    (void)state;
    elstar_form *form = rod("void radiate(double u, double test_u[1]) { test_u[0] = pow(u, 4); }");
    ADD(form, .function = "radiate", .boundary = true, .group = "xmax");
    elstar_vector *u = form_vector(form);
    const elstar_solve_options few = {sizeof few, .max_iterations = 50};
    assert_int_not_equal(elstar_form_solve(form, &few, u, NULL), ELSTAR_OK);
    assert_non_null(strstr(elstar_error_message(), "a constant to u changes no equation"));
    /* The end is at 1, and u = 1 + (1 - x²) / 2. */
    assert_ok(elstar_vector_fill(u, 2));
    SOLVE(form, u, .tolerance = 0);
    assert_close(INTEGRAL(form, u, .expression = "u"), 4.0 / 3, 1e-9);

    form = rod(NULL);
    SET(form, "conductivity", NULL, 0);
    assert_int_not_equal(elstar_form_solve(form, &few, form_vector(form), NULL), ELSTAR_OK);
    assert_non_null(strstr(elstar_error_message(), "The Jacobian is zero"));
}

static elstar_space *copper_and_glass(void)
{
    return SPREAD_SPACE(spread_case("two_materials"), .degree = 1);
}

static void a_load_beyond_the_other_terms_is_named(void **state)
{
    (void)state;
    elstar_form *form = FORM(copper_and_glass(), .source = NULL);
    ADD(form, .function = "elstar_mass", .group = "glass");
    ADD(form, .function = "elstar_source");
    SET(form, "mass", NULL, 1);
    SET(form, "source", NULL, 1);
    const elstar_solve_options few = {sizeof few, .method = ELSTAR_METHOD_JACOBI,
                                      .max_iterations = 5};
    assert_int_not_equal(elstar_form_solve(form, &few, form_vector(form), NULL), ELSTAR_OK);
    assert_non_null(strstr(elstar_error_message(), "nodes have a load, but no term"));
}

static void a_projection_on_a_group_is_exact_there(void **state)
{
    (void)state;
    elstar_space *space = copper_and_glass();
    elstar_form *form = FORM(space, .source = NULL);
    elstar_vector *u = form_vector(form);
    assert_ok(elstar_form_project(form, TERM(.expression = "1 + x[1]", .group = "glass"), NULL,
                                  space, u));
    assert_near(INTEGRAL(form, u, .expression = "fabs(u - 1 - x[1])", .group = "glass"), 0, 1e-10);
    assert_near(
        INTEGRAL(form, u, .expression = "fabs(u - 1 - x[1])", .boundary = true, .group = "left"),
        1.5, 1e-12);
}

static void a_start_outside_a_functions_domain_is_placed(void **state)
{
    (void)state;
    elstar_space *space = line(2);
    elstar_form *form =
        FORM(space, .source = "void a(double u, double test_u[1]) { test_u[0] = log(u); }");
    ADD(form, .function = "a");
    assert_fails(elstar_form_solve(form, NULL, field_of(form, space, "5.0 / 6 - x[0]"), NULL),
                 ELSTAR_ERROR_BREAKDOWN, "no finite value, near (0.916667)");
}

static void an_unknown_without_an_equation_is_named(void **state)
{
    (void)state;
    elstar_space *space = line(2);
    elstar_form *form =
        FORM(space, .source = "void a(double u, double test_u[1]) { test_u[0] = u - 1; }");
    assert_ok(elstar_form_add_unknown(form, "v", space));
    ADD(form, .function = "a");
    assert_fails(elstar_form_solve(form, NULL, form_vector(form), NULL), ELSTAR_ERROR_ARGUMENT,
                 "no equation determines v");
}

static void eigenpairs_follow_the_values_of_parameters(void **state)
{
    (void)state;
    elstar_form *form = FORM(
        line(4), .source = "void drift(const double grad_u[1], double speed, double test_u[1],\n"
                           "           double test_grad_u[1]) {\n"
                           "    elstar_require(speed < 10, \"it is too fast\");\n"
                           "    test_u[0] = speed * grad_u[0];\n"
                           "    test_grad_u[0] = grad_u[0];\n"
                           "}\n");
    ADD(form, .function = "elstar_capacity");
    ADD(form, .function = "drift");
    SET(form, "capacity", NULL, 1);
    FIX(form, NULL, NULL, 0, NULL);
    double lowest = 0;
    SET(form, "speed", NULL, 20);
    assert_fails(elstar_form_eigenpairs(form, NULL, NULL, 1, &lowest, NULL, NULL),
                 ELSTAR_ERROR_QFUNCTION, "too fast");
    SET(form, "speed", NULL, 1);
    assert_fails(elstar_form_eigenpairs(form, NULL, NULL, 1, &lowest, NULL, NULL),
                 ELSTAR_ERROR_ARGUMENT, "Jacobian is not");
    SET(form, "speed", NULL, 0);
    assert_ok(elstar_form_eigenpairs(form, NULL, NULL, 1, &lowest, NULL, NULL));
    assert_close(lowest, M_PI * M_PI, 1e-7);
}

/* Only the left half has terms, so it is a rod of that length with one free end. */
static void eigenpairs_leave_out_cells_without_terms(void **state)
{
    (void)state;
    elstar_form *form = FORM(
        line(4), .source = "void half(double dt_u, const double grad_u[1], const double x[3],\n"
                           "          double test_u[1], double test_grad_u[1]) {\n"
                           "    test_u[0] = x[0] < 0.5 ? dt_u : 0;\n"
                           "    test_grad_u[0] = x[0] < 0.5 ? grad_u[0] : 0;\n"
                           "}\n");
    ADD(form, .function = "half");
    FIX(form, NULL, "xmin", 0, NULL);
    double lowest = 0;
    assert_ok(elstar_form_eigenpairs(form, NULL, NULL, 1, &lowest, NULL, NULL));
    assert_close(lowest, M_PI * M_PI, 1e-7);
}

static void a_constant_divisor_keeps_a_form_linear(void **state)
{
    (void)state;
    elstar_form *form = FORM(
        line(2), .source = "void a(double u, double test_u[1]) { test_u[0] = (u - 293) / 0.3; }\n"
                           "void b(double u, double test_u[1]) { test_u[0] = u * u * u; }\n");
    ADD(form, .function = "a");
    assert_true(form_info(form).linear);
    ADD(form, .function = "b");
    assert_false(form_info(form).linear);
}

static void quadrature_serves_the_degree_of_a_known_field(void **state)
{
    (void)state;
    elstar_mesh *mesh = SHARED_BOX(.dimension = 1, .cells = {4}, .upper = {4});
    elstar_space *space = SPREAD_SPACE(mesh, .degree = 1);
    elstar_space *fine = SPREAD_SPACE(mesh, .degree = 8, .like = space);
    elstar_form *form = FORM(space, .source = NULL);
    assert_ok(
        elstar_form_set_field(form, "source", fine, field_of(form, fine, "9 * pow(x[0], 8)")));
    assert_close(INTEGRAL(form, NULL, .expression = "source"), pow(4, 9), 1e-12);
    ADD(form, .function = "elstar_source");
    ADD(form, .function = "elstar_mass");
    SET(form, "mass", NULL, 1);
    elstar_vector *u = form_vector(form);
    SOLVE(form, u, .tolerance = 0);
    assert_close(INTEGRAL(form, u, .expression = "u"), pow(4, 9), 1e-9);
}

/* The resistances are 1e-13 and 0.9, so the flux is 1 / 0.9 through a section of 1. */
static void reactions_keep_their_digits_beside_a_very_good_conductor(void **state)
{
    (void)state;
    elstar_form *form =
        FORM(SPREAD_SPACE(spread_case("two_materials"), .degree = 2), .source = NULL);
    ADD(form, .function = "elstar_diffusion");
    SET(form, "conductivity", NULL, 1);
    SET(form, "conductivity", "copper", 1e12);
    FIX(form, NULL, "left", 0, "293");
    FIX(form, NULL, "right", 0, "292");
    elstar_vector *u = form_vector(form);
    SOLVE(form, u, .tolerance = 0);
    const char *const ends[] = {"left", "right"};
    const double flux = INTEGRAL(form, NULL, .expression = "1") / 0.9;
    double found[2];
    assert_ok(elstar_form_reactions(form, u, NULL, 2, ends, found));
    assert_all_close(2, found, ((double[]){flux, -flux}), 1e-7);
    assert_ok(elstar_form_fluxes(form, u, NULL, 2, ends, found));
    assert_all_close(2, found, ((double[]){-flux, flux}), 1e-7);

    /* Another u has its own reactions, which do not balance. */
    assert_ok(elstar_vector_fill(u, 0));
    assert_ok(elstar_form_impose(form, u));
    assert_ok(elstar_form_reactions(form, u, NULL, 2, ends, found));
    assert_true(found[0] > 1e12 && found[1] > 0);
}

int main(void)
{
    TEST(a_name_that_is_misspelt_after_a_solve_is_refused);
    TEST(the_latest_of_many_settings_holds);
    TEST(a_monitor_may_read_results_but_not_change_the_form);
    TEST(a_final_time_may_be_past_by_rounding);
    TEST(a_new_state_starts_a_new_run);
    TEST(a_solve_that_nothing_holds_says_so);
    TEST(a_load_beyond_the_other_terms_is_named);
    TEST(a_projection_on_a_group_is_exact_there);
    TEST(a_start_outside_a_functions_domain_is_placed);
    TEST(an_unknown_without_an_equation_is_named);
    TEST(eigenpairs_follow_the_values_of_parameters);
    TEST(eigenpairs_leave_out_cells_without_terms);
    TEST(a_constant_divisor_keeps_a_form_linear);
    TEST(quadrature_serves_the_degree_of_a_known_field);
    TEST(reactions_keep_their_digits_beside_a_very_good_conductor);
    return test_run();
}
