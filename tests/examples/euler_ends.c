/* Inlets, outlets and far fields with values of their own, gravity, and the cap on blending. */
#include "examples/programs.h"

#include <math.h>
#include <stdio.h>

#include "examples/patch.h"

/* From a reservoir with p = 1 and T = 1 to the pressure 0.85, without losses. */
#define DUCT                                                                                       \
    "--boundary wall --boundary 'left=total:1;1' --boundary right=pressure:0.85 --batches 1"

static double duct_speed(void)
{
    return sqrt(7 * (1 - pow(0.85, 2.0 / 7)));
}

static void keep_straight(double point[2])
{
    point[1] *= 2;
}

static void a_duct_takes_the_speed_that_its_ends_give(void **state)
{
    const json *result = euler(
        "--mesh '%s' " DUCT
        " --initial '1;0;0;0.9' --surface-flux hllc --final-time 40 --probe 0.5,1 --force right %s",
        patch_write((patch){{2, 1}, false, keep_straight}), devices_flag(*state));
    const double density = pow(0.85, 1 / 1.4), speed = duct_speed();
    assert_close(json_number(result, "probes.0.pressure"), 0.85, 1e-5);
    assert_close(json_number(result, "probes.0.density"), density, 1e-5);
    assert_close(json_number(result, "probes.0.velocity.0"), speed, 1e-5);
    assert_close(json_number(result, "forces.right.0"), 2 * (0.85 + density * speed * speed), 1e-5);
}

static void raise_bump(double point[2])
{
    point[0] = 3 * point[0] - 1.5;
    point[1] = 0.8 * point[1] + (1 - point[1]) * 0.0625 * exp(-25 * point[0] * point[0]);
}

/* Both ends reflect sound, and only the scheme's damping removes that which rings across the duct.
 */
static void flow_over_a_bump_becomes_steady(void **state)
{
    (void)state;
    const char *flags = test_format(
        "--mesh '%s' " DUCT
        " --degree 2 --cfl 1.5 --initial '0.89;0.56;0;0.85' --probe 0.01,0.07 --probe 1.2,0.4",
        patch_write((patch){{12, 3}, false, raise_bump}));
    const json *earlier = euler("%s --final-time 800", flags);
    const json *later = euler("%s --final-time 811", flags);
    assert_agree(later, earlier, "probes.0.pressure probes.0.velocity.0 probes.1.density", 1e-6);
    assert_close(json_number(later, "probes.1.velocity.0"), duct_speed(), 2e-3);
    assert_true(json_number(later, "probes.0.velocity.0") > 1.2 * duct_speed());
}

static void a_far_field_replaces_the_gas(void **state)
{
    (void)state;
    const json *result = euler("--box 2x2 --initial '1;0;0;1' --boundary "
                               "'far-field:2;0.5;t<=1?0:0.3;1.5' --final-time 25 --probe 0.4,0.4");
    assert_close(json_number(result, "probes.0.density"), 2, 1e-5);
    assert_close(json_number(result, "probes.0.velocity.1"), 0.3, 1e-5);
    assert_close(json_number(result, "probes.0.pressure"), 1.5, 1e-5);
}

static void gravity_accelerates_a_free_gas_without_heating_it(void **state)
{
    const json *result =
        euler("--box 2x2 --initial '2;1+0.5*t;-3*t;1' --gravity 0.5,-3 --final-time 0.3 %s",
              devices_flag(*state));
    for (int k = 0; k < 4; k++)
        assert_near(json_number(result, test_format("linf.%d", k)), 0, 1e-12);
}

static void the_ground_carries_an_atmosphere(void **state)
{
    (void)state;
    const json *result =
        euler("--box 1x8 --initial 'exp(-2*y);0;0;exp(-2*y)' --gravity 0,-2 --boundary ymin=wall "
              "--boundary ymax=wall --force ymin --force ymax");
    assert_near(json_number(result, "linf.2"), 0, 1e-4);
    assert_close(json_number(result, "forces.ymin.1") + json_number(result, "forces.ymax.1"),
                 exp(-2) - 1, 1e-4);
}

/* A jump within each cell makes every cell blend as far as it may. Ranocha's flux makes no entropy
 * in the volume, and the state is continuous between cells. */
static void the_shock_limit_scales_the_finite_volumes(void **state)
{
    (void)state;
    const char *flags = "--box 1x1 --initial 'abs(x-0.3)<0.1?4:1;0;0;abs(x-0.3)<0.1?4:1' "
                        "--boundary outflow --shock-capturing --max-steps 0";
    const double usual = json_number(euler("%s", flags), "entropy_rate");
    assert_true(usual < -0.1);
    assert_close(json_number(euler("%s --shock-limit 0.1", flags), "entropy_rate"), usual / 5,
                 1e-10);
    assert_close(json_number(euler("%s --shock-limit 1", flags), "entropy_rate"), usual * 2, 1e-10);
}

int main(void)
{
    TEST_ON_DEVICES(a_duct_takes_the_speed_that_its_ends_give);
    TEST_ON_DEVICES(gravity_accelerates_a_free_gas_without_heating_it);
    if (!test_all_requested())
        return test_run();
    TEST(the_shock_limit_scales_the_finite_volumes);
    TEST(flow_over_a_bump_becomes_steady);
    TEST(a_far_field_replaces_the_gas);
    TEST(the_ground_carries_an_atmosphere);
    return test_run();
}
