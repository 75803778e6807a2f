/* Time steps of forms: what error control alone would miss, and the rates that results see. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "form/forms.h"

static void skip_on_ranks(void)
{
    elstar_team_info team = {.size = sizeof team};
    assert_ok(elstar_team_describe(spread_team(), &team));
    if (team.rank_count > 1)
        test_skip("it takes hundreds of steps, which are slow on ranks");
}

static double supplied(elstar_form *form, elstar_vector *u)
{
    double reaction = NAN;
    assert_ok(elstar_form_reactions(form, u, NULL, 1, (const char *[]){"xmin"}, &reaction));
    return reaction;
}

/* ---- Pulses ---- */

/* With insulated ends, the integral of u is that of all the supply. Each pulse supplies 1. */
static void steps_do_not_pass_over_a_short_pulse(void **state)
{
    if (strstr(*state, "exp"))
        skip_on_ranks();
    elstar_form *form =
        FORM(line(1), .source = test_format("void heat(double t, double w, const double x[3],\n"
                                            "          double test_u[1]) { test_u[0] = -(%s); }\n",
                                            (const char *)*state));
    ADD(form, .function = "elstar_capacity");
    ADD(form, .function = "heat");
    SET(form, "capacity", NULL, 1);
    SET(form, "w", NULL, 1e-7);
    elstar_vector *u = form_vector(form);
    assert_ok(elstar_form_advance(form, NULL, u, 1, NULL));
    assert_close(INTEGRAL(form, u, .expression = "u"), 1, 1e-4);
}

/* Each end is heated at its own time, and the right one for twice as long. */
static void pulses_may_differ_by_group(void **state)
{
    (void)state;
    elstar_form *form =
        FORM(line(1), .source = "void heat(double t, const double on[2],\n"
                                "          double test_u[1]) {\n"
                                "    test_u[0] = t > on[0] && t < on[1] ? -1e6 : 0;\n"
                                "}\n");
    ADD(form, .function = "elstar_capacity");
    ADD(form, .function = "heat", .boundary = true);
    SET(form, "capacity", NULL, 1);
    assert_ok(elstar_form_set_on_sides(form, "on", "xmin", 2, (double[]){0.23, 0.230001}));
    assert_ok(elstar_form_set_on_sides(form, "on", "xmax", 2, (double[]){0.5, 0.500002}));
    elstar_vector *u = form_vector(form);
    for (int k = 1; k <= 2; k++) {
        assert_ok(elstar_form_advance(form, NULL, u, 0.5 * k, NULL));
        assert_close(INTEGRAL(form, u, .expression = "u"), 2 * k - 1, 1e-6);
    }
}

/* On one linear cell with a free end, v' / 3 + g' / 6 + v - g = 0. So a short pulse of g with the
 * area A leaves v = 4.5 A exp(-3 t). */
static void steps_do_not_pass_over_a_pulse_of_a_dirichlet_value(void **state)
{
    (void)state;
    elstar_form *form =
        FORM(SPREAD_SPACE(SHARED_BOX(.dimension = 1, .cells = {1}), .degree = 1), .source = NULL);
    ADD(form, .function = "elstar_capacity");
    ADD(form, .function = "elstar_diffusion");
    SET(form, "capacity", NULL, 1);
    SET(form, "conductivity", NULL, 1);
    FIX(form, NULL, "xmin", 0, "fmax(0, 1 - fabs(t - 0.52) / 1e-4) / 1e-4");
    elstar_vector *u = form_vector(form);
    assert_ok(elstar_form_advance(form, NULL, u, 1, NULL));
    assert_close(2 * INTEGRAL(form, u, .expression = "u"), 4.5 * exp(-3 * 0.48), 1e-3);
}

static void endless_switching_is_refused(void **state)
{
    (void)state;
    elstar_form *form = rod(NULL);
    FIX(form, NULL, "xmin", 0, "fmod(t, 1e-9) < 1e-10");
    assert_fails(elstar_form_advance(form, NULL, form_vector(form), 1, NULL),
                 ELSTAR_ERROR_CONVERGENCE, "switches more than 100000 times");
}

static void a_dirichlet_value_with_a_pole_is_refused(void **state)
{
    skip_on_ranks();
    elstar_form *form = rod(NULL);
    FIX(form, NULL, "xmin", 0, *state);
    const elstar_solve_options loose = {sizeof loose, .time_tolerance = 1e-3};
    assert_fails(elstar_form_advance(form, &loose, form_vector(form), 1, NULL),
                 ELSTAR_ERROR_BREAKDOWN, "stopped at t = 0.523598776");
}

/* The source passes over the rod from t = 33 to 34, and gives each point 1. */
static void steps_do_not_pass_over_a_travelling_pulse(void **state)
{
    (void)state;
    elstar_form *form =
        FORM(line(1), .source = "void heat(double t, const double x[3], double test_u[1]) {\n"
                                "    test_u[0] = -fmax(0, 1 - fabs(x[0] + 33 - t) / 0.25) / 0.25;\n"
                                "}\n");
    ADD(form, .function = "elstar_capacity");
    ADD(form, .function = "heat");
    SET(form, "capacity", NULL, 1);
    elstar_vector *u = form_vector(form);
    assert_ok(elstar_vector_fill(u, 293));
    const elstar_solve_options loose = {sizeof loose, .time_tolerance = 1e-4};
    assert_ok(elstar_form_advance(form, &loose, u, 100, NULL));
    assert_close(INTEGRAL(form, u, .expression = "u - 293"), 1, 1e-2);
}

/* ---- Peaks ---- */

static elstar_form *melting_rod(elstar_space *space, const char *peak)
{
    elstar_form *form =
        FORM(space, .source = test_format("void store(double u, double dt_u, double w,\n"
                                          "           double test_u[1]) {\n"
                                          "    test_u[0] = (1 + (%s)) * dt_u;\n"
                                          "}\n",
                                          peak));
    ADD(form, .function = "store");
    ADD(form, .function = "elstar_diffusion");
    ADD(form, .function = "elstar_source");
    SET(form, "conductivity", NULL, 1);
    SET(form, "w", NULL, 1e-3);
    return form;
}

/* Each peak is a latent heat of 1 at u = 0.53, so 2 of heat raise u to 1, and -2 bring it back. */
static void steps_do_not_pass_over_a_latent_heat(void **state)
{
    if (strstr(*state, "exp"))
        skip_on_ranks();
    elstar_form *form = melting_rod(line(1), *state);
    elstar_vector *u = form_vector(form);
    for (int k = 1; k <= 2; k++) {
        SET(form, "source", NULL, 3 - 2 * k);
        assert_ok(elstar_form_advance(form, NULL, u, 2 * k, NULL));
        assert_near(INTEGRAL(form, u, .expression = "u"), 2 - k, 1e-2);
    }
}

/* The points beside the end cross the peak in no time, which no step can follow. */
static void a_dirichlet_value_may_jump_across_a_latent_heat(void **state)
{
    (void)state;
    skip_on_ranks();
    elstar_form *form = melting_rod(line(1), "fmax(0, 1 - fabs(u - 0.53) / w) / w");
    SET(form, "source", NULL, 0);
    SET(form, "w", NULL, 0.05);
    FIX(form, NULL, "xmin", 0, "t > 0.25 ? 2 : 0");
    elstar_vector *u = form_vector(form);
    const elstar_solve_options loose = {sizeof loose, .time_tolerance = 1e-3};
    assert_ok(elstar_form_advance(form, &loose, u, 20, NULL));
    assert_close(INTEGRAL(form, u, .expression = "u"), 2, 1e-3);
}

/* A wall at 1 melts a solid at 0. The latent heat is 1 at u = 0.3, for which Neumann's solution has
 * the flux 2.684 at t = 0.1. The width of the peak and of the cells each change that a little. */
static void a_hot_wall_melts_a_solid(void **state)
{
    skip_on_ranks();
    const double start = strtod(*state, NULL);
    elstar_form *form =
        melting_rod(SPREAD_SPACE(SHARED_BOX(.dimension = 1, .cells = {40}), .degree = 1),
                    "exp(-pow((u - 0.3) / w, 2)) / sqrt(M_PI) / w");
    SET(form, "source", NULL, 0);
    SET(form, "w", NULL, 0.1);
    FIX(form, NULL, "xmin", 0, test_format("t >= %g", start));
    elstar_vector *u = form_vector(form);
    assert_ok(elstar_form_advance(form, NULL, u, start + 0.1, NULL));
    assert_close(supplied(form, u), 2.684, 0.02);
}

static void a_rounded_kink_costs_no_steps(void **state)
{
    (void)state;
    elstar_form *form = melting_rod(line(1), "1e-6 * sqrt((u - 0.53) * (u - 0.53) + w * w)");
    SET(form, "source", NULL, 1);
    SET(form, "w", NULL, 1e-6);
    elstar_solve_result result = {.size = sizeof result};
    assert_ok(elstar_form_advance(form, NULL, form_vector(form), 1, &result));
    assert_int_equal(result.rejected_steps, 0);
}

/* ---- Rates ---- */

static void only_the_latest_state_has_a_rate(void **state)
{
    (void)state;
    elstar_form *form = rod(NULL);
    FIX(form, NULL, "xmin", 0, NULL);
    elstar_vector *steady = form_vector(form), *u = form_vector(form), *copy = form_vector(form);
    const elstar_solve_options steps = {sizeof steps, .time_step = 0.01};
    SOLVE(form, steady, .tolerance = 0);
    assert_ok(elstar_form_advance(form, &steps, u, 0.02, NULL));
    assert_ok(elstar_vector_copy(u, copy));
    const double stored = INTEGRAL(form, copy, .expression = "dt_u");
    assert_true(stored > 0.5 && stored < 1);
    assert_close(supplied(form, copy), stored - 1, 1e-6);

    double value = 0;
    assert_ok(elstar_form_advance(form, &steps, u, 0.04, NULL));
    assert_fails(elstar_form_integrate(form, TERM(.expression = "dt_u"), copy, 1, &value),
                 ELSTAR_ERROR_ARGUMENT, "rate of u");
    assert_fails(elstar_form_reactions(form, steady, NULL, 1, (const char *[]){"xmin"}, &value),
                 ELSTAR_ERROR_ARGUMENT, "rate of u");
    assert_close(INTEGRAL(form, steady, .expression = "u"), 1.0 / 3, 1e-9);

    SOLVE(form, steady, .tolerance = 0);
    assert_close(supplied(form, steady), -1, 1e-9);
    assert_close(supplied(form, u), INTEGRAL(form, u, .expression = "dt_u") - 1, 1e-6);
}

/* All of the rod warms at the rate 1. A caller's sum of steps leaves such a remainder. */
static void a_tiny_last_step_keeps_the_rate(void **state)
{
    (void)state;
    elstar_form *form = rod(NULL);
    FIX(form, NULL, "xmin", 0, "293 + t");
    elstar_vector *u = form_vector(form);
    assert_ok(elstar_vector_fill(u, 293));
    assert_ok(elstar_form_advance(form, NULL, u, 10 - 2e-14, NULL));
    assert_ok(elstar_form_advance(form, NULL, u, 10, NULL));
    assert_close(INTEGRAL(form, u, .expression = "dt_u"), 1, 1e-6);
    assert_near(supplied(form, u), 0, 1e-6);
}

int main(void)
{
    TEST_WITH(steps_do_not_pass_over_a_short_pulse,
              "t > 0.52 && x[0] < 0.5 && t < 0.52 + w ? 2 / w : 0");
    TEST_WITH(steps_do_not_pass_over_a_short_pulse,
              "exp(-pow((t - 0.52) / w, 2)) / sqrt(M_PI) / w");
    TEST_WITH(steps_do_not_pass_over_a_short_pulse, "fmod(t + 0.1, 0.25) < w ? 0.25 / w : 0");
    TEST_WITH(steps_do_not_pass_over_a_short_pulse, "exp(-t / w) / w");
    TEST(pulses_may_differ_by_group);
    TEST(steps_do_not_pass_over_a_pulse_of_a_dirichlet_value);
    TEST(endless_switching_is_refused);
    TEST_WITH(a_dirichlet_value_with_a_pole_is_refused, "tan(3 * t)");
    TEST_WITH(a_dirichlet_value_with_a_pole_is_refused, "1 / cos(3 * t)");
    TEST(steps_do_not_pass_over_a_travelling_pulse);
    TEST_WITH(steps_do_not_pass_over_a_latent_heat, "u > 0.53 && u < 0.53 + w ? 1 / w : 0");
    TEST_WITH(steps_do_not_pass_over_a_latent_heat,
              "exp(-pow((u - 0.53) / w, 2)) / sqrt(M_PI) / w");
    TEST(a_dirichlet_value_may_jump_across_a_latent_heat);
    TEST_WITH(a_hot_wall_melts_a_solid, "0");
    TEST_WITH(a_hot_wall_melts_a_solid, "0.0625");
    TEST(a_rounded_kink_costs_no_steps);
    TEST(only_the_latest_state_has_a_rate);
    TEST(a_tiny_last_step_keeps_the_rate);
    return test_run();
}
