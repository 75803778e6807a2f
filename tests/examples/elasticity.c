/* elstar-elasticity against exact solutions and beam theory, and on problems that have none. Most
 * cases are of degree 2, so that they share their kernels. */
#include "examples/programs.h"

#include "mesh/vtk.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define elasticity(...) json_of(run("elstar-elasticity", "--json --tolerance 1e-12 " __VA_ARGS__))

/* The first piece of a file that the program wrote. */
typedef struct samples {
    int64_t count;
    const double (*points)[3], (*displacements)[3];
    const double *stresses;
} samples;

static const char *new_output(void)
{
    return test_format("%s/body.vtu", test_directory());
}

static samples read_samples(const char *path)
{
    const int64_t count = vtu_point_count(path);
    return (samples){count, vtu_array(path, "Points", 3 * count),
                     vtu_array(path, "displacement", 3 * count),
                     vtu_array(path, "von_mises", count)};
}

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
    assert_close(json_number(elasticity("%s --young east=4 --young 2 --poisson-ratio 2=0", flags),
                             "max_displacement"),
                 0.75, 1e-10);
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

/* Lamé's thick cylinder of radii 1 and 2, clamped outside, under a pressure of 1, has
 * u = (4 / r - r) / 5. */
static void sector_of_a_cylinder_moves_radially(void **state)
{
    const char *path = new_output();
    const json *result = elasticity("%s --clamp outer --traction inner=x,y --output '%s' %s",
                                    case_mesh("sector"), path, devices_flag(*state));
    assert_close(json_number(result, "max_displacement"), 0.6, 1e-6);
    assert_string_equal(json_string(result, "graph"), "staged");
    const samples file = read_samples(path);
    for (int64_t i = 0; i < file.count; i++) {
        const double *x = file.points[i], scale = (4 / (x[0] * x[0] + x[1] * x[1]) - 1) / 5;
        assert_near(file.displacements[i][0], scale * x[0], 1e-5);
        assert_near(file.displacements[i][1], scale * x[1], 1e-5);
    }
}

/* A sixth of a hexagonal prism, with its axis, under σ_xx = σ_yy = 1. The support along y holds
 * another direction at each image of the periodic edge. */
static void assert_wedge_expands(const char *flags, double tolerance)
{
    const char *path = new_output();
    const json *result = json_of(run("elstar-elasticity",
                                     "--json %s --degree 2 --traction outer=1,0,0 --fix bottom=z "
                                     "--fix outer=y:0.7*y --output '%s' %s",
                                     case_mesh("wedge"), path, flags));
    assert_close(json_number(result, "max_displacement"), hypot(1.4 / sqrt(3), 0.6), tolerance);
    const samples file = read_samples(path);
    for (int64_t i = 0; i < file.count; i++) {
        for (int axis = 0; axis < 3; axis++)
            assert_near(file.displacements[i][axis], (axis < 2 ? 0.7 : -0.6) * file.points[i][axis],
                        tolerance);
        assert_near(file.stresses[i], 1, 10 * tolerance);
    }
}

static void wedge_with_its_axis_expands(void **state)
{
    assert_wedge_expands(test_format("--batches 3 %s", devices_flag(*state)), 1e-8);
    assert_wedge_expands(
        test_format("--preconditioner multigrid --cycle-precision single %s", devices_flag(*state)),
        1e-8);
}

static void ranks_agree_on_turns_and_hinges(void **state)
{
    (void)state;
    use_ranks(3);
    assert_wedge_expands("--devices cpu --preconditioner multigrid --tolerance 1e-8", 1e-6);
    assert_refused(run("elstar-elasticity", "%s --clamp left", case_mesh("hinge")), 1,
                   "hinge at (1, 1)");
}

/* Both strips are stretched by 0.001, so in plane strain σ_yy = E / 910 and σ_zz = 0.3 σ_yy. */
static void each_material_keeps_its_stress_up_to_the_interface(void **state)
{
    const char *path = new_output();
    const double copper = 210e3 / 910 * sqrt(0.79), glass = 2.0 / 910 * sqrt(0.79);
    const json *result = elasticity("%s --degree 2 --young copper=210e3 --young glass=2 --fix "
                                    "bottom=y --fix left=x --fix top=y:0.001 --output '%s' %s",
                                    case_mesh("two_materials"), path, devices_flag(*state));
    assert_close(json_number(result, "max_von_mises"), copper, 1e-5);
    const samples file = read_samples(path);
    int on_interface[2] = {0};
    for (int64_t i = 0; i < file.count; i++) {
        const double x = file.points[i][0];
        const bool between = fabs(x - 0.1) < 1e-9, stiff = between ? file.stresses[i] > 1 : x < 0.1;
        assert_close(file.stresses[i], stiff ? copper : glass, 1e-5);
        on_interface[stiff] += between;
    }
    assert_int_equal(on_interface[0], 21);
    assert_int_equal(on_interface[1], 21);
}

/* With ν = 0 and σ_xx = y, the von Mises stress |y| has a kink inside the cells. */
static void bending_stress_is_true_at_every_point(void **state)
{
    const char *path = new_output();
    elasticity("--box 2x1 %s --domain 0:4,-0.7:1 --poisson-ratio 0 --clamp xmin "
               "--traction xmax=y,0 --output '%s'",
               (const char *)*state, path);
    const samples file = read_samples(path);
    for (int64_t i = 0; i < file.count; i++) {
        assert_true(file.stresses[i] >= 0);
        assert_near(file.stresses[i], fabs(file.points[i][1]), 1e-8);
    }
}

/* The same bending, where a float resolves places only to 1/16. */
static void single_precision_is_accurate_far_from_the_origin(void **state)
{
    const json *result = json_of(run(
        "elstar-elasticity",
        "--json --box 2x2 --degree 2 --domain 1e6:1000001.1 --precision single --poisson-ratio 0 "
        "--clamp xmin --traction xmax=y-1e6,0 %s",
        devices_flag(*state)));
    assert_close(json_number(result, "strain_energy"), pow(1.1, 4) / 6, 1e-4);
    assert_close(json_number(result, "max_von_mises"), 1.1, 1e-3);
}

/* With ν = 0, a cube of edge l under its weight f has σ = f (l - x). */
static void assert_cube_stretches(const char *flags, double young, double f, double l)
{
    const json *result = json_of(run("elstar-elasticity",
                                     "--json --box 2x2x2 --degree 2 --domain 0:%.17g --young %.17g "
                                     "--poisson-ratio 0 --clamp xmin --body-force %.17g,0,0 "
                                     "--precision single %s",
                                     l, young, f, flags));
    assert_close(json_number(result, "max_displacement"), f * l * l / (2 * young), 1e-4);
    assert_close(json_number(result, "strain_energy"), f * f * pow(l, 5) / (6 * young), 1e-4);
    assert_close(json_number(result, "max_von_mises"), f * l, 1e-4);
}

static void moduli_loads_and_lengths_may_have_any_size(void **state)
{
    const char *flags = devices_flag(*state);
    assert_cube_stretches(flags, 1e12, 1e-12, 1e-12);
    assert_cube_stretches(flags, 1e-12, 1e12, 1e12);
    for (int i = 0; i < (test_all_requested() ? 40 : 3); i++) {
        const double young = pow(1e12, test_random()), f = pow(1e12, test_random());
        assert_cube_stretches(flags, young, f, pow(1e12, test_random()));
    }
}

static void a_translation_of_the_supports_costs_the_stress_no_digits(void **state)
{
    (void)state;
    const json *result =
        json_of(run("elstar-elasticity", "--json --box 2x2 --degree 2 --precision single "
                                         "--poisson-ratio 0 --fix xmin=x:3000 --fix xmin=y:-4000 "
                                         "--traction xmax=0.001,0"));
    assert_near(json_number(result, "max_displacement"), hypot(3000.001, 4000), 1e-6);
    assert_close(json_number(result, "strain_energy"), 5e-7, 1e-4);
    assert_close(json_number(result, "max_von_mises"), 1e-3, 1e-4);
}

/* A row of unit squares. Square i is the group i, counted from 1, and so is its upper side. The
 * lower sides are the group `count` + 1. */
static const char *write_row(int count)
{
    const char *path = test_format("%s/row.msh", test_directory());
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fprintf(file, "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n%d\n", 2 * count + 2);
    for (int node = 0; node < 2 * count + 2; node++)
        fprintf(file, "%d %d %d 0\n", node + 1, node / 2, node % 2);
    fprintf(file, "$EndNodes\n$Elements\n%d\n", 3 * count);
    for (int i = 1, n = 2; i <= count; i++, n += 2) {
        fprintf(file, "%d 1 2 %d %d %d %d\n", 3 * i - 2, count + 1, count + 1, n - 1, n + 1);
        fprintf(file, "%d 1 2 %d %d %d %d\n", 3 * i - 1, i, i, n, n + 2);
        fprintf(file, "%d 3 2 %d %d %d %d %d %d\n", 3 * i, i, i, n - 1, n + 1, n + 2, n);
    }
    fputs("$EndElements\n", file);
    assert_int_equal(fclose(file), 0);
    return path;
}

/* Square i has the modulus i, and two loads that add up to i, so all have a strain of 1. */
static void every_cell_may_have_its_own_flags(void **state)
{
    enum { CELLS = 40 };
    const char *flags = devices_flag(*state);
    for (int i = 1; i <= CELLS; i++)
        flags = test_format("%s --young %d=%d --fix %d=x --traction %d=0,%d --traction %d=0,%d*y",
                            flags, i, i, i, i, 3 * i, i, -2 * i);
    const json *result = elasticity("--mesh '%s' --degree 2 --poisson-ratio 0 --clamp %d %s",
                                    write_row(CELLS), CELLS + 1, flags);
    assert_close(json_number(result, "max_displacement"), 1, 1e-9);
    assert_close(json_number(result, "strain_energy"), CELLS * (CELLS + 1) / 4.0, 1e-9);
    assert_close(json_number(result, "max_von_mises"), CELLS, 1e-9);
}

static void ill_posed_meshes_are_refused(void **state)
{
    (void)state;
    const outcome hinged =
        run("elstar-elasticity", "%s --clamp left --body-force 0,1", case_mesh("hinge"));
    assert_refused(hinged, 1, "mechanism");
    assert_contains(hinged.errors, "hinge at (1, 1)");
    assert_refused(run("elstar-elasticity",
                       "%s --young copper=210e3 --poisson-ratio glass=0.2 --clamp left",
                       case_mesh("two_materials")),
                   1, "are in no group of --young");
    assert_refused(run("elstar-elasticity", "%s --traction inner=x,y", case_mesh("sector")), 1,
                   "free to rotate");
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
    TEST_ON_DEVICES(sector_of_a_cylinder_moves_radially);
    TEST_ON_DEVICES(wedge_with_its_axis_expands);
    TEST(ranks_agree_on_turns_and_hinges);
    TEST_ON_DEVICES(each_material_keeps_its_stress_up_to_the_interface);
    TEST_WITH(bending_stress_is_true_at_every_point, "--degree 4");
    TEST_WITH(bending_stress_is_true_at_every_point, "--degree 3 --shape triangles");
    TEST_ON_DEVICES(single_precision_is_accurate_far_from_the_origin);
    TEST_ON_DEVICES(moduli_loads_and_lengths_may_have_any_size);
    TEST(a_translation_of_the_supports_costs_the_stress_no_digits);
    TEST_ON_DEVICES(every_cell_may_have_its_own_flags);
    TEST(ill_posed_meshes_are_refused);
    TEST(bad_problems_are_refused);
    return test_run();
}
