/* elstar-poisson gives the same answer in any units, and from any zero of u or of space. */
#include "examples/programs.h"

#include <math.h>
#include <string.h>

static double tolerance_for(const char *flags)
{
    return strstr(flags, "single") ? 1e-4 : 1e-8;
}

/* On a cube with edge l, u = a s (2 - s) with s = x / l solves -k Δu = f for a = f l² / 2k. It is 0
 * at xmin, and with α = k / l it has k ∂u/∂n + α u = α a at xmax. */
static void assert_solves_cube(const char *flags, double k, double f, double l)
{
    const double a = f * l * l / (2 * k), tolerance = tolerance_for(flags);
    const json *result = poisson("--box 3x2x2 --degree 2 --domain 0:%.17g --conductivity %.17g "
                                 "--source %.17g --dirichlet xmin=0 "
                                 "--robin 'xmax=%.17g;%.17g' --exact 0 %s",
                                 l, k, f, k / l, k / l * a, flags);
    assert_close(json_number(result, "measure"), l * l * l, 1e-12);
    assert_close(json_number(result, "energy"), 4 * k * a * a * l / 3, tolerance);
    assert_close(json_number(result, "l2_error"), a * sqrt(8 * l * l * l / 15), tolerance);
}

static void coefficients_loads_and_lengths_may_have_any_size(void **state)
{
    const char *flags = test_format("%s --precision single", devices_flag(*state));
    assert_solves_cube(flags, 1e12, 1e-12, 1e-12);
    assert_solves_cube(flags, 1e-12, 1e12, 1e12);
    assert_solves_cube(flags, 1e-12, 1e12, 1e-12);
    for (int i = 0; i < (test_all_requested() ? 40 : 4); i++) {
        const double k = pow(1e12, test_random()), f = pow(1e12, test_random());
        assert_solves_cube(i % 2 ? flags : devices_flag(*state), k, f, pow(1e12, test_random()));
    }
}

/* With s = x - 1e6 and κ = 1 + s, the flux is constant for u = log(1 + s). A float has x only to
 * 0.06, and none holds the factor of 1e-60. */
static void expressions_keep_double_precision(void **state)
{
    const json *result =
        poisson("--box 8 --domain 1e6:1000001 --conductivity '1e-60*(1+x-1e6)' --source 0 "
                "--dirichlet xmin=0 "
                "--neumann xmax=1e-60 --exact 'log(1+x-1e6)' --precision single %s",
                devices_flag(*state));
    assert_near(json_number(result, "l2_error"), 0, 1e-4);
    assert_close(json_number(result, "energy"), 1e-60 * log(2), 1e-4);
}

static void a_large_constant_in_the_dirichlet_values_costs_no_digits(void **state)
{
    const json *result =
        poisson("--box 7 --source 0 --dirichlet 1e9+x --exact 1e9+x %s", (const char *)*state);
    assert_near(json_number(result, "l2_error"), 0, 1e-4);
    assert_close(json_number(result, "energy"), 1, tolerance_for(*state));
}

/* All that a unit source supplies leaves through the Robin end: u = 1 / α + (1 - x²) / 2. */
static void a_weak_robin_term_or_reaction_fixes_the_constant(void **state)
{
    const char *flags = *state;
    const json *robin =
        poisson("--box 7 --robin 'xmax=1e-12;0' --exact '1e12+(1-x*x)/2' %s", flags);
    assert_near(json_number(robin, "l2_error"), 0, 1e-2);
    assert_close(json_number(robin, "energy"), 1.0 / 3, tolerance_for(flags));
    assert_false(json_has(robin, "floating_parts.0.imbalance"));
    const json *reaction =
        poisson("--box 7 --neumann xmin=0 --reaction 1e-20 --exact 1e20 %s", flags);
    assert_near(json_number(reaction, "l2_error"), 0, 1e6);
    assert_near(json_number(reaction, "energy"), 0, 1e-20);
}

static void what_no_units_can_hold_is_refused(void **state)
{
    (void)state;
    assert_refused(run("elstar-poisson", "--box 7 --robin 'xmax=1e50;0' --precision single"), 1,
                   "too wide for single precision");
    assert_refused(run("elstar-poisson", "--box 7 --source 1e-200 --conductivity 1e200"), 1,
                   "beyond the range of double precision");
    assert_refused(run("elstar-poisson", "--box 7 --source 1e200"), 1,
                   "beyond the range of double precision");
}

int main(void)
{
    TEST_ON_DEVICES(coefficients_loads_and_lengths_may_have_any_size);
    TEST_ON_DEVICES(expressions_keep_double_precision);
    TEST_WITH(a_large_constant_in_the_dirichlet_values_costs_no_digits, "--precision double");
    TEST_WITH(a_large_constant_in_the_dirichlet_values_costs_no_digits, "--precision single");
    TEST_WITH(a_weak_robin_term_or_reaction_fixes_the_constant, "--precision double");
    TEST_WITH(a_weak_robin_term_or_reaction_fixes_the_constant, "--precision single");
    TEST(what_no_units_can_hold_is_refused);
    return test_run();
}
