/* The programs on problems whose rows differ by many powers of ten. */
#include "examples/programs.h"

static const char *two_materials(void)
{
    return test_format("--mesh '%s' --source 0 --preconditioner",
                       test_source_path("tests/cases/two_materials.msh"));
}

static void a_stiff_robin_term_does_not_hide_the_inside(void **state)
{
    const json *result = poisson("--box 8x8 --source 0 --robin 'xmin=1e12;1e12' --dirichlet xmax=0 "
                                 "--exact 1-x --preconditioner %s",
                                 (const char *)*state);
    assert_near(json_number(result, "l2_error"), 0, 1e-8);
}

static void a_conductor_does_not_hide_an_insulator(void **state)
{
    const json *result =
        poisson("%s %s --conductivity copper=6e7 --conductivity glass=1e-12 --dirichlet left=1 "
                "--dirichlet right=0 --exact 'x<0.1?1:(1-x)/0.9'",
                two_materials(), (const char *)*state);
    assert_near(json_number(result, "l2_error"), 0, 1e-7);
    assert_close(json_number(result, "fluxes.left"), -1e-12 / 0.9, 1e-4);
    assert_close(json_number(result, "fluxes.right"), 1e-12 / 0.9, 1e-4);
}

/* The energy is the square of the drop over the layers' resistance. */
static void single_precision_finds_the_flux_through_an_insulator(void **state)
{
    const json *result =
        poisson("%s %s --conductivity copper=400 --conductivity glass=0.025 --dirichlet left=373 "
                "--dirichlet right=293 --precision single",
                two_materials(), (const char *)*state);
    assert_close(json_number(result, "energy"), 80 * 80 / (0.1 / 400 + 0.9 / 0.025), 2e-4);
    assert_close(json_number(result, "fluxes.left"), -80 / (0.1 / 400 + 0.9 / 0.025), 2e-4);
}

int main(void)
{
    static const char *const methods[] = {"jacobi", "multigrid", "direct"};
    for (int i = 0; i < 2 + HAS_CHOLMOD; i++) {
        const char *preconditioner = methods[i];
        TEST_WITH(a_stiff_robin_term_does_not_hide_the_inside, preconditioner);
        TEST_WITH(a_conductor_does_not_hide_an_insulator, preconditioner);
        TEST_WITH(single_precision_finds_the_flux_through_an_insulator, preconditioner);
    }
    return test_run();
}
