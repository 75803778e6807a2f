/* The programs, with their default solver, on problems that Jacobi's preconditioner cannot solve in
 * thousands of iterations. */
#include <math.h>

#include "examples/programs.h"

/* The sparse direct solver is what makes the solids that are thin, or like rubber, easy. */
static void needs_cholmod(void)
{
    if (!HAS_CHOLMOD)
        test_skip("this build has no CHOLMOD");
}

static const json *solve(void **state, const char *program, const char *flags, int most)
{
    const json *result = json_of(
        run(test_format("elstar-%s", program), "--json %s %s", devices_flag(*state), flags));
    assert_in_range(json_number(result, "iterations"), 1, most);
    return result;
}

static const char *on_mesh(const char *name, const char *flags)
{
    return test_format("--mesh '%s' %s", test_source_path(test_format("tests/cases/%s.msh", name)),
                       flags);
}

/* By default small problems are factored, so multigrid solves them once more. */
static void assert_exact_either_way(void **state, const char *flags)
{
    assert_near(json_number(solve(state, "poisson", flags, 60), "l2_error"), 0, 1e-8);
    flags = test_format("%s --preconditioner multigrid", flags);
    assert_near(json_number(solve(state, "poisson", flags, 60), "l2_error"), 0, 1e-8);
}

static void a_boundary_layer_mesh(void **state)
{
    assert_exact_either_way(
        state, on_mesh("layer", "--source 0 --dirichlet in=1 --dirichlet out=0 --exact 1-x"));
}

static void flat_cells_of_1000_to_1(void **state)
{
    assert_exact_either_way(state,
                            test_format("--box %s --domain 0:1000,0:1 --source 0 "
                                        "--dirichlet xmin=0 --dirichlet xmax=1 --exact x/1000",
                                        test_all_requested() ? "200x200" : "24x24"));
}

/* Beam theory gives F L³ / (3 E I). The first cell is too long to let the clamp's hold on the
 * cross-section fade, which makes the beam a little stiffer. */
static void a_cantilever_of_1000_to_1(void **state)
{
    needs_cholmod();
    const json *result = solve(state, "elasticity",
                               "--box 20x1x1 --degree 3 --domain 0:1000,0:1,0:1 --young 210e3 "
                               "--clamp xmin --traction xmax=0,0,-1 --probe 1000,0.5,0.5",
                               60);
    assert_close(json_number(result, "max_displacement"), 1e9 / (3 * 210e3 / 12), 5e-3);
    assert_close(json_number(result, "probes.0.displacement.2"), -19048, 5e-3);
}

/* The middle of the loaded side rises by 16.43. The load is 1, so the energy is half the mean rise
 * of that side, which is nearly straight. */
static void cooks_membrane_of_rubber(void **state)
{
    needs_cholmod();
    const json *result =
        solve(state, "elasticity",
              on_mesh("cook", "--refine 2 --young 1.1249812509 --poisson-ratio "
                              "0.49997500125 --clamp left --traction right=0,0.0625 --probe 48,52"),
              60);
    assert_close(2 * json_number(result, "strain_energy"), 16.43, 3e-3);
    assert_close(json_number(result, "probes.0.displacement.1"), 16.43, 5e-3);
    assert_near(json_number(result, "reactions.left.1"), -1, 1e-7);
}

/* Beam theory gives q L⁴ / (8 E I). */
static void a_beam_under_its_weight(void **state)
{
    const json *result =
        solve(state, "elasticity",
              test_format("--box %s --domain 0:5,0:0.1,0:0.1 --degree 3 --young 210e9 --clamp xmin "
                          "--body-force 0,0,-77000 --tolerance 1e-8",
                          test_all_requested() ? "400x8x8" : "60x2x2"),
              30);
    assert_close(json_number(result, "max_displacement"), 770 * pow(5, 4) / (8 * 210e9 * 1e-4 / 12),
                 5e-3);
}

/* Plate theory gives 0.00126532 q a⁴ / D, where D = E t³ / (12 (1 - ν²)). */
static void a_clamped_plate_of_100_to_1(void **state)
{
    needs_cholmod();
    const json *result =
        solve(state, "elasticity",
              test_format("--box %s --degree 3 --domain 0:1,0:1,0:0.01 --young 1e6 --clamp xmin "
                          "--clamp xmax --clamp ymin --clamp ymax --body-force 0,0,-1",
                          test_all_requested() ? "32x32x2" : "10x10x1"),
              60);
    assert_close(json_number(result, "max_displacement"), 0.00126532 * 0.01 * 12 * 0.91, 1e-2);
}

/* Steel on a pad that is 100000 times softer. The factor is the reference. */
static void a_bracket_on_a_soft_pad(void **state)
{
    const char *flags =
        on_mesh("bracket", test_format("--refine %d --degree 2 --young steel=210e3 --young pad=2.1 "
                                       "--clamp base --traction hole=0,0,-1 --tolerance 1e-8",
                                       test_all_requested()));
    const json *result = solve(state, "elasticity", flags, 60);
    if (HAS_CHOLMOD)
        assert_agree(
            result, solve(state, "elasticity", test_format("%s --preconditioner direct", flags), 3),
            "strain_energy max_displacement", 1e-6);
}

/* The ranks' border cuts every strong line, and too many rows lie along it for the usual gathering.
 */
static void flat_cells_whose_strong_lines_cross_ranks(void **state)
{
    if (!test_all_requested())
        test_skip("it needs a million cells; set ELSTAR_TEST_ALL");
    use_ranks(2);
    const json *result = solve(state, "poisson",
                               "--box 104x103x103 --domain 0:1e-3,0:1,0:1 --degree 1 --points 2 "
                               "--source 0 --dirichlet ymin=0 --dirichlet ymax=1 --exact y "
                               "--preconditioner multigrid --max-iterations 60",
                               60);
    assert_near(json_number(result, "l2_error"), 0, 1e-8);
}

int main(void)
{
    TEST_ON_DEVICES(a_boundary_layer_mesh);
    TEST_WITH(flat_cells_of_1000_to_1, "cpu");
    TEST_WITH(a_cantilever_of_1000_to_1, "cpu");
    TEST_WITH(cooks_membrane_of_rubber, "cpu");
    TEST_ON_DEVICES(a_beam_under_its_weight);
    TEST_ON_DEVICES(a_clamped_plate_of_100_to_1);
    TEST_WITH(a_bracket_on_a_soft_pad, "cpu");
    TEST_WITH(flat_cells_whose_strong_lines_cross_ranks, "cpu");
    return test_run();
}
