/* elstar-elasticity against exact solutions and beam theory, and on problems that have none. Most
 * cases are of degree 2, so that they share their kernels. */
#include "examples/programs.h"

#include <math.h>

#define elasticity(...) json_of(run("elstar-elasticity", "--json --tolerance 1e-12 " __VA_ARGS__))

/* σ = 2 and E = 200: a strain of 0.01 along the bar, and -0.003 across. */
static void bar_in_tension_is_exact(void **state)
{
    static const char *const loads[] = {"--traction xmax=2,0,0", "--fix xmax=x:0.04 --batches 3",
                                        "--traction 'xmax=pow(2,2),0,0' --traction xmax=-2,0,0"};
    for (int i = 0; i < COUNT(loads); i++) {
        const json *result = elasticity("--box 4x2x1 --domain 0:4,0:1,0:2 --degree 2 --young 200 "
                                        "--fix xmin=x --fix ymin=y --fix zmin=z %s %s",
                                        loads[i], devices_flag(*state));
        assert_close(json_number(result, "measure"), 8, 1e-13);
        assert_close(json_number(result, "max_displacement"), hypot(0.04, hypot(0.003, 0.006)),
                     1e-10);
        assert_close(json_number(result, "strain_energy"), 2 * 0.01 / 2 * 8, 1e-10);
        assert_close(json_number(result, "max_von_mises"), 2, 1e-9);
    }
}

/* With σ_zz = ν σ, the strains are (1 - ν²) σ / E and -ν (1 + ν) σ / E. */
static void strip_is_in_plane_strain(void **state)
{
    (void)state;
    const json *result = elasticity("--box 3x2 --degree 2 --poisson-ratio 0.25 --fix xmin=x "
                                    "--fix ymin=y --traction xmax=1,0");
    assert_close(json_number(result, "max_displacement"), hypot(15.0 / 16, 5.0 / 16), 1e-10);
    assert_close(json_number(result, "max_von_mises"), sqrt(13.0 / 16), 1e-9);
}

/* The same strip, in cells enough that Jacobi would need hundreds of iterations. */
static void multigrid_honours_single_components(void **state)
{
    const json *result = elasticity("--box 16x16 --degree 2 --poisson-ratio 0.25 --fix xmin=x "
                                    "--fix ymin=y --traction xmax=1,0 --preconditioner multigrid "
                                    "--batches 3 %s",
                                    devices_flag(*state));
    assert_close(json_number(result, "max_displacement"), hypot(15.0 / 16, 5.0 / 16), 1e-10);
    assert_in_range(json_number(result, "iterations"), 1, 25);
}

/* A shear stress of 1 with μ = 1. */
static void periodic_layer_shears(void **state)
{
    (void)state;
    const json *result = elasticity("--box 2x2 --periodic x --degree 2 --young 2.6 --clamp ymin "
                                    "--traction ymax=1,0");
    assert_close(json_number(result, "max_displacement"), 1, 1e-10);
    assert_close(json_number(result, "max_von_mises"), sqrt(3), 1e-9);
}

/* Each square stretches by 1 / E. */
static void groups_have_their_own_material(void **state)
{
    (void)state;
    const char *flags = test_format("--mesh '%s' --degree 2 --clamp 'left side' --traction 7=1,0 "
                                    "--poisson-ratio 0",
                                    write_two_squares(0));
    assert_close(json_number(elasticity("%s --young east=4 --young 2", flags), "max_displacement"),
                 0.75, 1e-10);
    assert_close(
        json_number(elasticity("%s --young east=4 --young west=5", flags), "max_displacement"),
        0.45, 1e-10);
}

/* Under its weight q, a beam's tip sags by q L⁴ / (8 E I), with I = h⁴ / 12; under a load P at the
 * tip, by P L³ / (3 E I). */
static void slender_cantilever_follows_beam_theory(void **state)
{
    const char *flags = test_format("--box 20x1x1 --domain 0:20,0:1,0:1 --degree 2 --young 1e6 "
                                    "--clamp xmin %s",
                                    devices_flag(*state));
    assert_close(json_number(elasticity("%s --body-force 0,0,-1", flags), "max_displacement"),
                 pow(20, 4) * 12 / 8e6, 0.02);
    assert_close(json_number(elasticity("%s --traction xmax=0,1,0", flags), "max_displacement"),
                 pow(20, 3) * 12 / 3e6, 0.02);
}

/* A rigid rotation and a uniform expansion by 0.01, whose energy density is 4.5 K ε². */
static void curved_cells_take_a_linear_displacement(void **state)
{
    const char *flags = "";
    static const char *const groups[] = {"inlet", "outlet", "wall"};
    for (int i = 0; i < COUNT(groups); i++)
        flags = test_format("%s --fix '%s=x:x/100+y' --fix '%s=y:y/100-x+z' --fix '%s=z:z/100-y'",
                            flags, groups[i], groups[i], groups[i]);
    const json *result =
        elasticity("--mesh '%s' --degree 2 --young 1.2 %s %s", test_source_path("meshes/elbow.msh"),
                   flags, devices_flag(*state));
    assert_close(json_number(result, "strain_energy"), 4.5e-4 * json_number(result, "measure"),
                 1e-8);
    assert_near(json_number(result, "max_von_mises"), 0, 1e-8);
}

static void file_holds_displacement_and_stress(void **state)
{
    (void)state;
    const char *path = test_format("%s/body.vtu", test_directory());
    elasticity("--box 2x2 --degree 2 --clamp xmin --traction xmax=1,0 --output '%s'", path);
    const char *contents = test_read_file(path, NULL);
    assert_contains(contents, "Name=\"displacement\" NumberOfComponents=\"3\"");
    assert_contains(contents, "Name=\"von_mises\" NumberOfComponents=\"1\"");
}

static void bad_problems_are_refused(void **state)
{
    (void)state;
    static const struct {
        const char *flags;
        int status;
        const char *words;
    } cases[] = {{"--box 2 --clamp xmin", 2, "2 or 3 dimensions"},
                 {"--box 2x2 --young 0", 2, "positive"},
                 {"--box 2x2 --poisson-ratio 0.5", 2, "below 0.5"},
                 {"--box 2x2 --fix xmin", 2, "GROUP=x|y|z"},
                 {"--box 2x2 --fix xmin=w", 2, "x, y or z"},
                 {"--box 2x2 --fix xmin=z", 2, "axis z"},
                 {"--box 2x2 --traction 1,0", 2, "GROUP=TX"},
                 {"--box 2x2 --body-force 1,0,0", 2, "needs 2 components"},
                 {"--box 2x2 --body-force 1,0,0,0", 2, "more than 3"},
                 {"--box 2x2 --clamp left", 1, "xmin"},
                 {"--box 2x2 --clamp xmin --young steel=2", 1, "steel"},
                 {"--box 2x2 --clamp xmin --traction 'xmax=log(-y),0'", 1, "NaN"},
                 {"--box 2x2 --fix 'xmin=x:1/y' --fix xmin=y", 1, "infinite"},
                 {"--box 2x2", 1, "free to move along x"},
                 {"--box 2x2 --fix xmin=x", 1, "free to move along y"},
                 {"--box 2x2 --fix xmin=y --fix ymin=x", 1, "free to rotate"},
                 {"--box 2x2x2 --fix xmin=x --fix ymin=z --fix zmin=y", 1, "free to rotate"}};
    for (int i = 0; i < COUNT(cases); i++)
        assert_refused(run("elstar-elasticity", "--degree 2 %s", cases[i].flags), cases[i].status,
                       cases[i].words);
    assert_refused(
        run("elstar-elasticity", "--mesh '%s' --clamp 'left side'", write_two_squares(1)), 1,
        "the part at (");
}

int main(void)
{
    TEST_ON_DEVICES(bar_in_tension_is_exact);
    TEST(strip_is_in_plane_strain);
    TEST_ON_DEVICES(multigrid_honours_single_components);
    TEST(periodic_layer_shears);
    TEST(groups_have_their_own_material);
    TEST_ON_DEVICES(slender_cantilever_follows_beam_theory);
    TEST_ON_DEVICES(curved_cells_take_a_linear_displacement);
    TEST(file_holds_displacement_and_stress);
    TEST(bad_problems_are_refused);
    return test_run();
}
