/* elstar-poisson's probes and fluxes, and its problems with time, a velocity, u in an expression or
 * eigenvalues. Most cases are on lines, whose kernels compile fastest. */
#include "examples/programs.h"

#include "mesh/vtk.h"

#include <math.h>

/* u = x² + xy with κ = (2, 3). Two of the supports meet at a corner. */
static void fluxes_and_probes_of_an_orthotropic_plate_are_exact(void **state)
{
    if (*state)
        use_ranks(2);
    const json *result =
        poisson("--box 3x2 --domain 0:1+1,0:1 --degree 2 --conductivity '2,max(1,3)' --source -4 "
                "--dirichlet xmin=0 --dirichlet ymin=x*x --neumann 'xmax=2*(2*x+y)*nx' "
                "--robin 'ymax=1;4*x+x*x' --probe 1/2,0.25 --probe 2,1");
    assert_close(json_number(result, "fluxes.xmin"), 1, 1e-9);
    assert_close(json_number(result, "fluxes.xmax"), -9, 1e-9);
    assert_close(json_number(result, "fluxes.ymin"), 6, 1e-9);
    assert_close(json_number(result, "fluxes.ymax"), -6, 1e-9);
    assert_near(json_number(result, "probes.0.point.0"), 0.5, 0);
    assert_close(json_number(result, "probes.0.u"), 0.375, 1e-9);
    assert_close(json_number(result, "probes.0.gradient.0"), 1.25, 1e-9);
    assert_close(json_number(result, "probes.1.gradient.1"), 2, 1e-9);
}

/* A uniform source on [0, 1] of [0, 2] sends three quarters of its supply to the left. */
static void a_source_on_a_group_is_zero_elsewhere(void **state)
{
    (void)state;
    const json *result = poisson("--mesh '%s' --source west=4 --dirichlet 'left side=5' "
                                 "--dirichlet 7=5",
                                 write_two_squares(0));
    assert_close(json_number(result, "fluxes.left side"), 3, 1e-9);
    assert_close(json_number(result, "fluxes.right side"), 1, 1e-9);
}

static void fluxes_leave_out_periodic_sides_and_keep_their_digits(void **state)
{
    (void)state;
    const json *result = poisson("--box 2x2 --periodic x --source 0 --dirichlet 1e12+y");
    assert_false(json_has(result, "fluxes.xmin"));
    assert_close(json_number(result, "fluxes.ymin"), 1, 1e-3);
    assert_near(json_sum(result, "fluxes.%s", "ymin ymax"), 0, 1e-9);
}

/* With κ = u, it is u² that is linear. From a start at 0, κ would vanish. */
static void a_conductivity_may_depend_on_u(void **state)
{
    if (*state)
        use_ranks(2);
    const json *result = poisson("--box 16 --conductivity u --source 0 --dirichlet 1+x "
                                 "--exact 'sqrt(1+3*x)'");
    assert_near(json_number(result, "l2_error"), 0, 1e-7);
    assert_close(json_number(result, "fluxes.xmin"), 1.5, 1e-9);
    assert_in_range(json_number(result, "newton_iterations"), 2, 7);
}

static void radiation_alone_fixes_the_temperature(void **state)
{
    (void)state;
    const json *result = poisson("--box 2 --source 1000 --conductivity 50 "
                                 "--neumann 'xmax=-5.67e-8*u^4' --probe 0");
    assert_close(json_number(result, "probes.0.u"), pow(1000 / 5.67e-8, 0.25) + 10, 1e-9);
    assert_close(json_number(result, "fluxes.xmax"), 1000, 1e-9);
}

/* u = (exp(5x) - 1) / (exp(5) - 1), whose total flux 5u - u' is constant. */
static void a_velocity_makes_a_boundary_layer(void **state)
{
    (void)state;
    const json *result =
        poisson("--box 16 --velocity 5 --source 0 --dirichlet x --exact 'expm1(5*x)/expm1(5)'");
    assert_near(json_number(result, "l2_error"), 0, 1e-7);
    assert_close(json_number(result, "fluxes.xmin"), 5 / expm1(5), 1e-7);
    assert_close(json_number(result, "advective_fluxes.xmax"), 5, 1e-12);
    assert_near(json_sum(result, "%s", "fluxes.xmin fluxes.xmax advective_fluxes.xmax"), 0, 1e-7);
}

/* u = exp(-π² t / 2) sin πx. The last interval is shorter than the others. */
static void a_sine_decays_in_a_series_of_frames(void **state)
{
    (void)state;
    const char *folder = test_directory();
    const json *result =
        poisson("--box 8 --source 0 --capacity 2 --initial 'sin(pi*x)' --final-time 0.25 "
                "--output-interval 0.1 --output '%s/a&b.pvd' --probe 0.5 %s",
                folder, (const char *)*state);
    for (int k = 0; k <= 3; k++) {
        const double time = fmin(k / 10.0, 0.25), peak = exp(-M_PI * M_PI * time / 2);
        assert_close(json_number(result, test_format("times.%d", k)), time, 1e-15);
        assert_close(json_number(result, test_format("probes.0.history.%d", k)), peak, 1e-4);
    }
    assert_close(json_number(result, "fluxes.xmin"), M_PI * exp(-M_PI * M_PI / 8), 1e-4);
    const char *list = test_read_file(test_format("%s/a&b.pvd", folder), NULL);
    assert_int_equal(count_of(list, "file=\"a&#38;b_"), 4);
    const char *last = test_format("%s/a&b_000003.vtu", folder);
    const int64_t count = vtu_point_count(last);
    const double *points = vtu_array(last, "Points", 3 * count), *u = vtu_array(last, "u", count);
    for (int64_t i = 0; i < count; i++)
        assert_near(u[i], exp(-M_PI * M_PI / 8) * sin(M_PI * points[3 * i]), 1e-4);
}

/* An insulated bar has λ = c + (kπ)², over its capacity. */
static void an_insulated_bar_has_its_eigenvalues(void **state)
{
    (void)state;
    const char *path = test_format("%s/modes.vtu", test_directory());
    const json *result =
        poisson("--box 8 --neumann xmin=0 --capacity 2 --eigenvalues 3 --output '%s'", path);
    for (int k = 0; k < 3; k++)
        assert_near(json_number(result, test_format("eigenvalues.%d", k)), k * k * M_PI * M_PI / 2,
                    1e-5);
    const int64_t count = vtu_point_count(path);
    const double *x = vtu_array(path, "Points", 3 * count), *u = vtu_array(path, "mode_2", count);
    for (int64_t i = 0; i < count; i++)
        assert_near(fabs(u[i]), fabs(cos(M_PI * x[3 * i])), 1e-4);
}

static void flags_that_do_not_go_together_are_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"--dirichlet 'xmin=sin(t)'", "--dirichlet 'sin(t)' holds t, which needs --final-time"},
        {"--source t", "needs --final-time"},
        {"--time-step 1", "--time-step needs --final-time"},
        {"--initial x", "needs --final-time"},
        {"--final-time 1 --output-interval 0.5 --output u.vtu", "FILE.pvd"},
        {"--final-time 1 --output-interval 1e-30", "at most"},
        {"--dirichlet u", "'u' is not x, y, z, t, pi"},
        {"--source nx", "'nx' is not"},
        {"--eigenvalues 1 --velocity 1,0", "symmetric"},
        {"--velocity 1", "needs 2 components"},
        {"--conductivity 1,2,3", "one for each of the mesh's axes"},
        {"--probe 0.5", "needs 2 coordinates"},
        {"--probe x,0", "needs a number"}};
    for (int i = 0; i < COUNT(cases); i++)
        assert_refused(run("elstar-poisson", "--box 2x2 %s", cases[i][0]), 2, cases[i][1]);
    assert_refused(run("elstar-poisson", "--box 2x2 --probe 0.5,1.5"), 1, "(0.5, 1.5)");
    assert_refused(run("elstar-poisson", "--box 2x2 --probe 0.5,0.5,1"), 1, "outside the mesh");
}

/* Bratu's problem has no solution for a factor above 3.51. */
static void problems_without_a_solution_are_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"--source '4*exp(u)'", "there may be no solution"},
        {"--conductivity u --source 0 --dirichlet x-2", "--conductivity is not positive"},
        {"--velocity 1 --neumann xmin=0", "nothing fixes the constant"},
        {"--eigenvalues 2 --capacity 0", "--capacity '0' is not positive"},
        {"--eigenvalues 8", "only 7 free unknowns"}};
    for (int i = 0; i < COUNT(cases); i++)
        assert_refused(run("elstar-poisson", "--box 2 %s", cases[i][0]), 1, cases[i][1]);
}

/* Jacobi's method moves information by one cell in each iteration. */
static void newtons_solves_have_the_default_limit_on_iterations(void **state)
{
    (void)state;
    const json *result = poisson("--box 10500 --degree 1 --preconditioner jacobi --tolerance 1e-4 "
                                 "--dirichlet xmin=0 --source 1+0*u");
    assert_true(json_number(result, "iterations") > 10000);
    assert_close(json_number(result, "fluxes.xmin"), 1, 1e-3);
}

int main(void)
{
    TEST(fluxes_and_probes_of_an_orthotropic_plate_are_exact);
    TEST_WITH(fluxes_and_probes_of_an_orthotropic_plate_are_exact, "on two ranks");
    TEST(a_source_on_a_group_is_zero_elsewhere);
    TEST(fluxes_leave_out_periodic_sides_and_keep_their_digits);
    TEST(a_conductivity_may_depend_on_u);
    TEST_WITH(a_conductivity_may_depend_on_u, "on two ranks");
    TEST(radiation_alone_fixes_the_temperature);
    TEST(a_velocity_makes_a_boundary_layer);
    TEST_WITH(a_sine_decays_in_a_series_of_frames, "--time-tolerance 1e-6");
    TEST_WITH(a_sine_decays_in_a_series_of_frames, "--time-step 0.005");
    TEST(an_insulated_bar_has_its_eigenvalues);
    TEST(flags_that_do_not_go_together_are_refused);
    TEST(problems_without_a_solution_are_refused);
    TEST(newtons_solves_have_the_default_limit_on_iterations);
    return test_run();
}
