/* The programs against published answers, with the commands of docs/validation.md. Cook's membrane
 * and the cantilever are in tests/solver/hard.c. */
#include "examples/programs.h"

#include <math.h>

#define elasticity(...) json_of(run("elstar-elasticity", "--json " __VA_ARGS__))

static const double published = 5e-3;

/* The pull on the outer arc has the resultant 10 (2.75, 3.25). */
static void nafems_le1_has_its_stress_at_the_hole(void **state)
{
    (void)state;
    const json *result = elasticity("%s --plane stress --young 210e3 --fix AB=x --fix CD=y "
                                    "--pressure BC=-10 --probe 2,0",
                                    case_mesh("le1"));
    assert_close(json_number(result, "probes.0.stress.1"), 92.7, published);
    assert_near(json_number(result, "probes.0.stress.2"), 0, 0);
    assert_close(json_number(result, "reactions.AB.0"), -27.5, 1e-9);
    assert_close(json_number(result, "reactions.CD.1"), -32.5, 1e-9);
    assert_near(json_number(result, "reactions.AB.1"), 0, 0);
}

static void nafems_t4_has_its_temperature_on_the_cooled_side(void **state)
{
    (void)state;
    const json *result = poisson("--box 6x10 --domain 0:0.6,0:1 --conductivity 52 --source 0 "
                                 "--dirichlet ymin=100 --robin 'xmax=750;0' --robin 'ymax=750;0' "
                                 "--probe 0.6,0.2");
    assert_close(json_number(result, "probes.0.u"), 18.25, published);
    assert_near(json_number(result, "fluxes.xmin"), 0, 0);
    assert_close(json_sum(result, "fluxes.%s", "xmax ymax"), -json_number(result, "fluxes.ymin"),
                 1e-9);
}

static void nafems_t3_has_its_temperature_after_32_seconds(void **state)
{
    (void)state;
    const json *result =
        poisson("--box 5 --domain 0:0.1 --conductivity 35 --capacity 7200*440.5 "
                "--source 0 --dirichlet xmin=0 "
                "--dirichlet 'xmax=100*sin(pi*t/40)' --final-time 32 --probe 0.08");
    assert_close(json_number(result, "probes.0.u"), 36.60, published);
}

static void nafems_fv32_has_its_frequencies(void **state)
{
    (void)state;
    const json *result = elasticity(
        "%s --plane stress --young 2e11 --density 8000 --clamp root --modes 3", case_mesh("fv32"));
    assert_close(json_number(result, "frequencies.0"), 44.623, published);
    assert_close(json_number(result, "frequencies.1"), 130.03, published);
    assert_close(json_number(result, "frequencies.2"), 162.70, published);
}

/* ∫ T r dr from 1 on, for T = 100 ln(2 / r) / ln 2. */
static double heat_within(double r)
{
    return 100 / M_LN2 * (r * r * (2 * log(2 / r) + 1) - (2 * M_LN2 + 1)) / 4;
}

/* Lamé's stresses, and those of a long cylinder with a radial temperature whose ends are held. The
 * radii are 1 and 2. */
static void a_thick_cylinder_under_pressure_and_heat_has_its_closed_form(void **state)
{
    (void)state;
    const double young = 210e3, nu = 0.3, alpha = 1.2e-5, p = 100, k = alpha * young / (1 - nu);
    const json *result = elasticity(
        "--box 8x1 --domain 1:2,0:0.25 --axisymmetric --young 210e3 --expansion 1.2e-5 "
        "--temperature '100*log(2/x)/log(2)' --pressure xmin=100 --fix ymin=y --fix ymax=y "
        "--probe 1,0.1 --probe 1.5,0.1 --probe 2,0.1");
    for (int i = 0; i < 3; i++) {
        const double r = 1 + i / 2.0, heat = 100 * log(2 / r) / M_LN2;
        const double radial = p / 3 * (1 - 4 / (r * r)) +
                              k * ((r * r - 1) / 3 * heat_within(2) - heat_within(r)) / (r * r);
        const double hoop = p / 3 * (1 + 4 / (r * r)) - k * heat +
                            k * ((r * r + 1) / 3 * heat_within(2) + heat_within(r)) / (r * r);
        const double axial = nu * (radial + hoop) - young * alpha * heat;
        const double stresses[] = {radial, axial, hoop, 0};
        for (int c = 0; c < COUNT(stresses); c++)
            assert_near(json_number(result, test_format("probes.%d.stress.%d", i, c)), stresses[c],
                        0.02);
        assert_close(json_number(result, test_format("probes.%d.displacement.0", i)),
                     r * ((hoop - nu * (radial + axial)) / young + alpha * heat), 1e-7);
    }
    const double force = 2 * M_PI * (nu * p - young * alpha * heat_within(2));
    assert_close(json_number(result, "reactions.ymax.1"), force, 1e-7);
    assert_close(json_number(result, "reactions.ymin.1"), -force, 1e-7);
}

int main(void)
{
    TEST(nafems_le1_has_its_stress_at_the_hole);
    TEST(nafems_t4_has_its_temperature_on_the_cooled_side);
    TEST(nafems_t3_has_its_temperature_after_32_seconds);
    TEST(nafems_fv32_has_its_frequencies);
    TEST(a_thick_cylinder_under_pressure_and_heat_has_its_closed_form);
    return test_run();
}
