/* elstar-euler on flows whose behaviour is known, and the shallow-water example. Most cases are of
 * degree 3 with the default fluxes, so that they share their kernels. */
#include "examples/programs.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double largest(const json *result, const char *key)
{
    double most = 0;
    for (int k = 0; k < json_number(result, "dimension") + 2; k++)
        most = fmax(most, json_number(result, test_format("%s.%d", key, k)));
    return most;
}

static const json *assert_stays_constant(const char *path, const char *flags)
{
    const json *result =
        euler("--mesh '%s' --state constant --boundary state --max-steps 20 %s", path, flags);
    assert_near(json_number(result, "steps"), 20, 0);
    assert_near(largest(result, "linf"), 0, 1e-11);
    return result;
}

static void constant_flow_stays_constant_in_the_elbow(void **state)
{
    const json *result = assert_stays_constant(
        test_source_path("meshes/elbow.msh"),
        test_format("--boundary outlet=outflow --batches 3 %s", devices_flag(*state)));
    assert_close(json_number(result, "measure"), 3 * M_PI * M_PI / 16, 1e-3);
}

static void constant_flow_stays_constant_in(void **state)
{
    assert_stays_constant(shared_mesh(*state), "");
}

static void ranocha_conserves_everything_on_a_warped_box(void **state)
{
    const json *result = euler("--box 4x4x4 --warp --domain -1:1 --state blast --max-steps 20 "
                               "--surface-flux ranocha --batches 3 %s",
                               devices_flag(*state));
    assert_true(largest(result, "l2") > 1e-3);
    assert_near(json_number(result, "conservation_error"), 0, 1e-14);
    assert_near(json_number(result, "entropy_rate"), 0, 1e-14);
}

static const char rough_flow[] = "--box 6x6 --warp --domain -1:1 --state blast --max-steps 10";

static void entropy_is_conserved_by(void **state)
{
    const json *result = euler("%s %s", rough_flow, (const char *)*state);
    assert_near(json_number(result, "conservation_error"), 0, 1e-14);
    assert_near(json_number(result, "entropy_rate"), 0, 1e-14);
}

static void entropy_is_dissipated_by(void **state)
{
    const json *result = euler("%s %s", rough_flow, (const char *)*state);
    assert_near(json_number(result, "conservation_error"), 0, 1e-14);
    assert_true(json_number(result, "entropy_rate") < -1e-5);
}

static const char density_wave[] =
    "--box 8x8 --initial '2+sin(2*pi*(x+y-t));0.7;0.3;1' --final-time 0.25";

static void density_wave_is_carried_by(void **state)
{
    const json *result = euler("%s %s", density_wave, (const char *)*state);
    assert_near(largest(result, "l2"), 0, 2e-3);
    assert_near(json_number(result, "conservation_error"), 0, 1e-13);
}

static void single_precision_is_close_to_double(void **state)
{
    const char *flags = test_format("%s %s", density_wave, devices_flag(*state));
    const json *single = euler("%s --precision single", flags);
    assert_near(json_number(single, "l2.0"), json_number(euler("%s", flags), "l2.0"), 1e-5);
    assert_near(json_number(single, "conservation_error"), 0, 1e-5);
}

static void named_states_are_solutions(void **state)
{
    (void)state;
    static const char flags[] = "--box 16x16 --domain -1:1 --final-time 0.05";
    const double named = json_number(euler("%s --state density-wave", flags), "l2.0");
    const json *written = euler("%s --initial '1+0.98*sin(2*pi*(x+y-0.3*t));0.1;0.2;20'", flags);
    assert_close(named, json_number(written, "l2.0"), 1e-8);
    assert_near(named, 0, 1e-2);
    assert_near(largest(euler("%s --state manufactured", flags), "l2"), 0, 1e-4);
}

static void vortex_converges_at_half_an_order_above_the_degree(void **state)
{
    const char *flags = test_format("--box 32x32 --domain -7.5:7.5 --state vortex --cfl 1 "
                                    "--final-time 3 %s",
                                    devices_flag(*state));
    const json *coarse = euler("%s", flags), *fine = euler("%s --refine 1", flags);
    for (int k = 0; k < 4; k++) {
        const char *key = test_format("l2.%d", k);
        const double order = log2(json_number(coarse, key) / json_number(fine, key));
        printf("# the order of variable %d is %.2f\n", k, order);
        assert_true(order >= 3.5);
    }
}

static void vortex_leaves_through_sides_with_the_given_state(void **state)
{
    const json *result = euler("--box 12x12 --domain -2:2 --state vortex --boundary state "
                               "--final-time 2 %s",
                               devices_flag(*state));
    assert_near(largest(result, "l2"), 0, 1e-3);
}

/* The exact density has the star values of Toro, Riemann Solvers and Numerical Methods for Fluid
 * Dynamics, table 4.3, test 1. The other variables are only right at t = 0. */
static void sod_tube_matches_the_riemann_solution(void **state)
{
    const char *flags = test_format("--box 100x1 --boundary xmin=wall --boundary xmax=outflow "
                                    "--shock-capturing --final-time 0.2 %s",
                                    devices_flag(*state));
    const json *written =
        euler("%s --initial 'x-0.5 >= 1.75216*t ? 0.125 : x-0.5 >= 0.92745*t ? 0.26557 : "
              "x-0.5 >= -0.07027*t ? 0.42632 : x-0.5 <= -sqrt(1.4)*t ? 1 : "
              "(5/6 - (x-0.5)/(6*sqrt(1.4)*t))^5; 0; 0; x < 0.5 ? 1 : 0.1'",
              flags);
    const double error = json_number(written, "l1.0");
    printf("# the mean error of the density is %.3g\n", error);
    assert_near(error, 0, 5e-3);
    const json *named = euler("%s --state sod", flags);
    assert_near(json_number(named, "l1.0"), error, 1e-5);
    assert_near(largest(named, "l1"), 0, 1e-2);
}

static void sedov_blast_runs_to_its_end(void **state)
{
    const json *result = euler("--box 16x16 --domain -1:1 --state sedov --boundary wall "
                               "--shock-capturing --final-time 1 %s",
                               devices_flag(*state));
    assert_near(json_number(result, "time"), 1, 0);
    assert_near(json_number(result, "conservation_error"), 0, 1e-12);
    assert_true(json_number(result, "entropy_rate") < 0);
}

static void limiter_carries_a_sharp_blast_and_conserves(void **state)
{
    const char *flags = test_format("--box 16x16 --domain -1:1 --boundary wall --shock-capturing "
                                    "--initial '1;0;0;hypot(x,y) < 0.22 ? 3 : 1e-5' "
                                    "--final-time 0.2 %s",
                                    devices_flag(*state));
    assert_refused(run("elstar-euler", "%s", flags), 1, "pressure is not positive");
    const json *limited = euler("%s --positivity-floor 1e-6", flags);
    assert_near(json_number(limited, "conservation_error"), 0, 1e-13);
}

/* The gas leaves one wall at Mach 5, which opens a vacuum, and hits the other. */
static void limiter_carries_a_flow_off_a_wall_at_mach_5(void **state)
{
    const json *result = euler("--box 50x1 --initial '1.4;5;0;1' --boundary xmin=wall --boundary "
                               "xmax=wall --shock-capturing --positivity-floor 1e-6 "
                               "--final-time 0.05 --cfl 0.2 %s",
                               devices_flag(*state));
    assert_near(json_number(result, "time"), 0.05, 0);
    /* Until their waves meet, the walls push with the pressures of their Riemann problems. */
    const double pressure = 1 + 1.4 * 5 * (3 + sqrt(10));
    assert_close(json_number(result, "conservation_error"), 0.05 * pressure, 0.02);
}

/* The flow is even about x = 0 and x = 1, so walls there change nothing. */
static void walls_are_mirrors(void **state)
{
    const char *flags = test_format("--initial '1+0.2*cos(pi*x);0;0.1;(1+0.2*cos(pi*x))^1.4' "
                                    "--final-time 0.4 %s",
                                    devices_flag(*state));
    const json *whole = euler("%s --box 16x1 --domain -1:1,0:1", flags);
    const json *half = euler("%s --box 8x1 --boundary xmin=wall --boundary 2=wall", flags);
    assert_true(json_number(whole, "l2.1") > 0.1);
    for (int k = 0; k < 4; k++) {
        const char *key = test_format("l2.%d", k);
        assert_close(json_number(half, key), json_number(whole, key), 1e-6);
    }
}

static void later_boundary_flag_holds(void **state)
{
    (void)state;
    static const char flags[] = "--box 2x2 --state constant --max-steps 3 --boundary outflow";
    assert_near(largest(euler("%s --boundary xmin=wall --boundary 1=outflow", flags), "linf"), 0,
                1e-13);
    assert_true(largest(euler("%s --boundary 1=outflow --boundary xmin=wall", flags), "linf") >
                1e-3);
}

static double number_after(const char *text, const char *words)
{
    assert_contains(text, words);
    return strtod(strstr(text, words) + strlen(words), NULL);
}

static void lake_stays_at_rest_and_a_wave_keeps_its_mass(void **state)
{
    devices_flag(*state);
    test_setenv("ELSTAR_DEVICES", *state);
    const outcome finished = run("shallow_water/shallow_water", " ");
    assert_that(finished.status == 0, "%s", finished.errors);
    assert_contains(finished.output, "\nwave:");
    const char *lake = finished.output, *wave = strstr(lake, "\nwave:");
    assert_true(number_after(lake, "lake: in") > 10);
    assert_near(number_after(lake, "moved by"), 0, 1e-13);
    assert_near(number_after(wave, "moved by"), 0.1, 0.05);
    assert_near(number_after(wave, "changed by"), 0, 1e-15);
}

int main(void)
{
    TEST_ON_DEVICES(constant_flow_stays_constant_in_the_elbow);
    TEST_WITH(constant_flow_stays_constant_in, "public/nek5000_pipe.msh");
    TEST_WITH(constant_flow_stays_constant_in, "public/palace_cylinder_hex.msh");
    TEST_WITH(constant_flow_stays_constant_in, "public/petsc_gmsh-hex-20node.msh");
    TEST_WITH(constant_flow_stays_constant_in, "public/mfem_periodic-cube.msh");
    TEST_ON_DEVICES(ranocha_conserves_everything_on_a_warped_box);
    TEST_WITH(entropy_is_conserved_by, "--surface-flux ranocha");
    TEST_WITH(entropy_is_conserved_by, "--volume-flux chandrashekar --surface-flux chandrashekar");
    TEST_WITH(entropy_is_dissipated_by, "--surface-flux llf");
    TEST_WITH(entropy_is_dissipated_by, "--surface-flux hll");
    TEST_WITH(density_wave_is_carried_by, "--volume-flux shima --surface-flux hll");
    TEST_WITH(density_wave_is_carried_by, "--volume-flux kennedy-gruber");
    TEST_ON_DEVICES(single_precision_is_close_to_double);
    TEST(named_states_are_solutions);
    TEST_ON_DEVICES(vortex_converges_at_half_an_order_above_the_degree);
    TEST_ON_DEVICES(vortex_leaves_through_sides_with_the_given_state);
    TEST_ON_DEVICES(sod_tube_matches_the_riemann_solution);
    TEST_ON_DEVICES(sedov_blast_runs_to_its_end);
    TEST_ON_DEVICES(limiter_carries_a_sharp_blast_and_conserves);
    TEST_ON_DEVICES(limiter_carries_a_flow_off_a_wall_at_mach_5);
    TEST_ON_DEVICES(walls_are_mirrors);
    TEST(later_boundary_flag_holds);
    TEST_ON_DEVICES(lake_stays_at_rest_and_a_wave_keeps_its_mass);
    return test_run();
}
