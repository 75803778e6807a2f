/* elstar-elasticity's loads, supports, reactions, modes and large displacements. */
#include "examples/programs.h"

#include "mesh/vtk.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define elasticity(...) json_of(run("elstar-elasticity", "--json " __VA_ARGS__))

/* The first square has two forces of its own, by name and by number, and both have a third. */
static void forces_add_up_and_the_reactions_balance_them(void **state)
{
    if (*state)
        use_ranks(2);
    const json *result =
        elasticity("--mesh '%s' --degree 2 --body-force west=1,0 --body-force 1=2,4 "
                   "--body-force 0,8 --pressure 7=16 --pressure 'right side=32' "
                   "--fix 'left side=x' --fix 'left side=y' --fix 7=y",
                   write_two_squares(0));
    assert_close(json_number(result, "reactions.left side.0"), 48 - 3, 1e-9);
    assert_near(json_number(result, "reactions.7.0"), 0, 0);
    assert_close(json_number(result, "reactions.left side.1") +
                     json_number(result, "reactions.7.1"),
                 -20, 1e-9);
}

/* Lamé's cylinder of the radii 1 and 2, in a sleeve: σ_rr = -1 inside, and u = (4 / r - r) / 5. */
static void stress_turns_with_a_sector(void **state)
{
    (void)state;
    const char *path = test_format("%s/sector.vtu", test_directory());
    const json *result = elasticity("%s --clamp outer --pressure inner=1 --output '%s' "
                                    "--probe 'cos(0.4),sin(0.4)'",
                                    case_mesh("sector"), path);
    assert_close(json_number(result, "probes.0.displacement.1"), 0.6 * sin(0.4), 1e-5);
    /* At the radius 2, the radial stress is -7 / 13. It acts on a chord of 60 degrees. */
    assert_close(json_number(result, "reactions.outer.0"), -7 * sqrt(3) / 13, 1e-5);
    assert_close(json_number(result, "reactions.outer.1"), -7.0 / 13, 1e-5);
    const int64_t count = vtu_point_count(path);
    const double(*points)[3] = vtu_array(path, "Points", 3 * count);
    const double(*stress)[6] = vtu_array(path, "stress", 6 * count);
    for (int64_t i = 0; i < count; i++) {
        const double x = points[i][0], y = points[i][1], r4 = pow(x * x + y * y, 2);
        assert_near(stress[i][0], -5.0 / 13 - 8.0 / 13 * (x * x - y * y) / r4, 2e-3);
        assert_near(stress[i][2], -3.0 / 13, 2e-3);
        assert_near(stress[i][3], -16.0 / 13 * x * y / r4, 2e-3);
    }
}

/* Rollers on a circle let a ring turn. On an ellipse they share a weight with a point. */
static void rollers_and_points_are_supports(void **state)
{
    (void)state;
    const char *ring = test_format("%s --pressure inner=1 --fix outer=normal", case_mesh("sector"));
    assert_refused(run("elstar-elasticity", "%s", ring), 1, "free to rotate");
    const json *result = elasticity(
        "%s --fix BC=normal --fix AB=x --fix D=y --body-force 1,2 --probe 2,0", case_mesh("le1"));
    const double area = M_PI / 4 * (3.25 * 2.75 - 2);
    assert_close(json_sum(result, "reactions.%s.0", "BC AB D"), -area, 1e-6);
    assert_close(json_sum(result, "reactions.%s.1", "BC AB D"), -2 * area, 1e-6);
    assert_near(json_number(result, "probes.0.displacement.1"), 0, 1e-12);
}

/* Both strips are held along y and free along x, so in plane stress each has σ_yy = -E α T. */
static void each_material_has_its_own_expansion(void **state)
{
    (void)state;
    const json *result = elasticity("%s --degree 2 --plane stress --young 10 --expansion 0.01 "
                                    "--expansion glass=0.03 --temperature 2 --fix left=x "
                                    "--fix bottom=y --fix top=y --probe 0.05,0.5 --probe 1,0.5",
                                    case_mesh("two_materials"));
    assert_close(json_number(result, "probes.0.stress.1"), -0.2, 1e-8);
    assert_close(json_number(result, "probes.1.von_mises"), 0.6, 1e-8);
    assert_close(json_number(result, "probes.1.displacement.0"), 1.3 * 0.056, 1e-8);
    assert_close(json_number(result, "reactions.top.1"), -0.56, 1e-8);
}

/* A stiff strip is pushed by 1 against a soft one, which takes all of the strain. */
static void a_stiff_part_has_the_reaction_of_the_soft_one(void **state)
{
    (void)state;
    const json *result = elasticity("%s --degree 2 --poisson-ratio 0 --young copper=1e14 "
                                    "--young glass=0.9 --clamp left --fix left=x:1 --clamp right",
                                    case_mesh("two_materials"));
    assert_close(json_number(result, "reactions.left.0"), 1, 1e-6);
    assert_close(json_number(result, "reactions.right.0"), -1, 1e-6);
}

/* The quadrilateral is a triangle with a vertex in its longest side, where it has no area. */
static void a_cell_may_have_a_flat_corner(void **state)
{
    (void)state;
    static const char text[] = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
                               "$Nodes\n4\n1 0 0 0\n2 1 0 0\n3 0.5 0.5 0\n4 0 1 0\n$EndNodes\n"
                               "$Elements\n3\n1 3 2 1 1 1 2 3 4\n2 1 2 2 1 1 2\n3 1 2 3 1 4 1\n"
                               "$EndElements\n";
    const char *path = test_format("%s/flat.msh", test_directory());
    test_write_file(path, text, sizeof text - 1);
    const json *result =
        elasticity("--mesh '%s' --degree 2 --poisson-ratio 0 --fix 2=x:x --fix 2=y --fix 3=x "
                   "--fix 3=y:y --plane stress --expansion 1 --temperature 1",
                   path);
    assert_near(json_number(result, "max_von_mises"), 0, 1e-6);
}

/* A solid cylinder that is heated evenly and pressed on all sides. On its axis the hoop's strain is
 * a limit. */
static void a_solid_of_revolution_may_reach_its_axis(void **state)
{
    const json *result = elasticity("--box 2x2 --domain 0:3,0:1 --degree 2 --axisymmetric "
                                    "--young 40 --expansion 0.02 --temperature 2 --fix ymin=y "
                                    "--pressure xmax=1 --pressure ymax=1 --probe 0,1 %s",
                                    (const char *)*state);
    for (int c = 0; c < 3; c++)
        assert_close(json_number(result, test_format("probes.0.stress.%d", c)), -1, 1e-3);
    assert_close(json_number(result, "probes.0.displacement.1"), 0.04 - 0.01, 1e-4);
    assert_close(json_number(result, "reactions.ymin.1"), 9 * M_PI, 1e-4);
    assert_close(json_number(result, "strain_energy"), 0.03 / 2 * 9 * M_PI, 1e-4);
}

/* With ν = 0 a free square has its three rigid motions, and vibrates along each axis at c / 2. */
static void a_free_body_has_rigid_modes(void **state)
{
    (void)state;
    const json *result =
        elasticity("--box 3x3 --plane stress --poisson-ratio 0 --young 8 --density 2 --modes 8");
    int at_one = 0;
    for (int k = 0; k < 8; k++) {
        const double frequency = json_number(result, test_format("frequencies.%d", k));
        assert_true(k < 3 ? frequency < 1e-4 : frequency > 0.5);
        at_one += fabs(frequency - 1) < 1e-5;
    }
    assert_int_equal(at_one, 2);
}

/* Stretched to twice its length with μ = λ = 1, a free sheet thins to s with s² - 1 + ln 2s² = 0.
 */
static void a_neo_hookean_sheet_is_stretched_to_twice_its_length(void **state)
{
    if (*state)
        use_ranks(2);
    double square = 1;
    for (int k = 0; k < 20; k++)
        square -= (square - 1 + log(2 * square)) / (1 + 1 / square);
    const json *result = elasticity("--box 2x2 --degree 2 --material neo-hookean --plane stress "
                                    "--young 2.5 --poisson-ratio 0.25 --fix xmin=x --fix ymin=y "
                                    "--fix xmax=x:1 --probe 1,1");
    assert_close(json_number(result, "probes.0.displacement.1"), sqrt(square) - 1, 1e-8);
    assert_close(json_number(result, "reactions.xmax.0"), (4 - square) / 2, 1e-8);
    assert_close(json_number(result, "probes.0.stress.0"), (4 - square) / (2 * square), 1e-8);
}

#define RUBBER "--degree 2 --material neo-hookean --young 2 --poisson-ratio 0 "

/* With μ = 1 and λ = 0, a stretch of s in the plane gives the true stress 1 - 1 / s². */
static void a_pressure_follows_the_deformed_side(void **state)
{
    (void)state;
    const json *result =
        elasticity(RUBBER "--box 1x1 --fix xmin=x --fix ymin=y --pressure xmax=-0.75 "
                          "--pressure ymax=-0.75 --probe 1,1");
    assert_close(json_number(result, "probes.0.displacement.0"), 1, 1e-8);
    assert_close(json_number(result, "reactions.xmin.0"), -1.5, 1e-8);
    assert_refused(
        run("elstar-elasticity", RUBBER "--box 1x1 --fix xmin=x --fix ymin=y --fix xmax=x:-2"), 1,
        "no stable equilibrium was found beyond");
}

/* Euler's elastica under P L² / EI = 10: its tip drops by 0.8106 L, and moves in by 0.5550 L. */
static void a_beam_bends_far_in_load_steps(void **state)
{
    (void)state;
    const json *result = elasticity(RUBBER "--box 40x1 --domain 0:100,0:1 --clamp xmin "
                                           "--traction xmax=0,-10*2/12/100^2 --probe 100,0.5");
    assert_close(json_number(result, "probes.0.displacement.0"), -55.50, 2e-3);
    assert_close(json_number(result, "probes.0.displacement.1"), -81.06, 2e-3);
    assert_close(json_number(result, "reactions.xmin.1"), 10 * 2 / 12e4, 1e-6);
}

/* EI / L² is 1 / 60000. */
#define COLUMN RUBBER "--box 40x1 --domain 0:100,0:1 --clamp xmin --probe 100,0.5 "

/* The share of the load at which a run is refused for this cause. */
static double share_reached(const char *flags, const char *cause)
{
    const outcome ended = run("elstar-elasticity", "%s", flags);
    assert_refused(ended, 1, cause);
    const char *words = strstr(ended.errors, "beyond ");
    assert_non_null(words);
    return strtod(words + strlen("beyond "), NULL) / 100;
}

/* Under P L² / EI = K(k)², the elastica's tip is at 2 k L / K(k). For k² = 1 / 2, K is 1.854075. */
static void a_column_buckles_towards_its_side_load(void **state)
{
    if (*state)
        use_ranks(2);
    for (int sign = -1; sign <= 1; sign += 2) {
        const json *result =
            elasticity(COLUMN "--traction xmax=-1.854075^2/6e4,%g/6e4", sign * 1e-3);
        assert_close(json_number(result, "probes.0.displacement.1"),
                     sign * 100 * sqrt(2) / 1.854075, 3e-3);
    }
}

/* Euler's loads are π² / 4 with a free end, and 20.19 with a pinned one. */
static void a_column_buckles_at_eulers_load(void **state)
{
    (void)state;
    assert_close(100 * share_reached(COLUMN "--traction xmax=-100/6e4,0", "stops being positive"),
                 M_PI * M_PI / 4, 2e-3);
    assert_close(
        30 * share_reached(COLUMN "--pressure xmax=30/6e4 --fix xmax=y", "stops being positive"),
        20.19, 2e-3);
}

/* Beck's column, whose load follows its end, stays straight until it flutters at 20.05. The
 * symmetric part of its stiffness is indefinite from π² on, and also under a strong suction. */
static void a_pressure_follows_a_column_until_it_flutters(void **state)
{
    if (!HAS_CHOLMOD)
        test_skip("an LU factor needs SuiteSparse");
    if (*state)
        use_ranks(2);
    assert_close(json_number(elasticity(COLUMN "--pressure xmax=19/6e4"), "probes.0.stress.0"),
                 -19 / 6e4, 1e-6);
    assert_close(json_number(elasticity(COLUMN "--pressure xmax=-50/6e4"), "probes.0.stress.0"),
                 50 / 6e4, 1e-6);
    assert_close(30 * share_reached(COLUMN "--pressure xmax=30/6e4", "flutters"), 20.05, 1e-2);
}

/* Half of a shallow arch, whose crown is pushed down. It bears no more than the reaction with which
 * its leg buckles under a given displacement, although it is stable again once it is inverted. */
static void an_arch_is_not_followed_through_its_snap(void **state)
{
    (void)state;
    static const char text[] = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
                               "$Nodes\n4\n1 0 0 0\n2 50 5 0\n3 50 6 0\n4 0 1 0\n$EndNodes\n"
                               "$Elements\n3\n1 3 2 9 1 1 2 3 4\n2 1 2 1 1 4 1\n3 1 2 2 1 2 3\n"
                               "$EndElements\n";
    const char *path = test_format("%s/arch.msh", test_directory());
    test_write_file(path, text, sizeof text - 1);
    const char *arch = test_format(RUBBER "--mesh '%s' --refine 2 --clamp 1 --fix 2=x", path);
    const double drop = share_reached(test_format("%s --fix 2=y:-1", arch), "buckles");
    const double limit =
        -json_number(elasticity("%s --fix 2=y:-%g", arch, 0.999 * drop), "reactions.2.1");
    static const double loads[] = {3e-4, 1e-3, 1e-1};
    for (int i = 0; i < COUNT(loads); i++)
        assert_close(
            loads[i] * share_reached(test_format("%s --traction 2=0,-%g", arch, loads[i]), "snap"),
            limit, 1e-2);
}

/* The true stress is minus the pressure, however much a load or the heat thickens the sheet. */
static void a_pressure_follows_the_thickness_of_a_sheet(void **state)
{
    (void)state;
    static const char *const heats[] = {"", "--expansion 1e-3 --temperature 100"};
    for (int i = 0; i < COUNT(heats); i++) {
        const json *result =
            elasticity("--box 2x2 --degree 2 --material neo-hookean --plane stress --fix xmin=x "
                       "--fix ymin=y --pressure xmax=0.2 --probe 1,1 %s",
                       heats[i]);
        const double width = 1 + json_number(result, "probes.0.displacement.1");
        assert_close(json_number(result, "probes.0.stress.0"), -0.2, 1e-8);
        assert_close(json_number(result, "reactions.xmin.0"), 0.2 * width * width, 1e-8);
    }
}

/* A cantilever has ω² = 12.362 in units of EI / ρAL⁴. A small load P L² / EI that follows its end
 * adds P (φφ′(L) - ∫φ′²) = 0.858 P, for the first mode φ. One on its side adds nothing. */
static void a_pressure_follows_the_modes(void **state)
{
    (void)state;
    const double unloaded = json_number(elasticity(COLUMN "--modes 2"), "frequencies.0");
    const json *side = elasticity(COLUMN "--modes 2 --pressure ymax=1e-3/6e6");
    const json *end = elasticity(COLUMN "--modes 2 --pressure xmax=0.02/6e4");
    assert_close(json_number(side, "frequencies.0"), unloaded, 1e-6);
    assert_close(pow(json_number(end, "frequencies.0") / unloaded, 2) - 1, 0.858 * 0.02 / 12.362,
                 2e-2);
    for (int load = 2; load < 20; load += 15)
        assert_refused(run("elstar-elasticity", COLUMN "--modes 2 --pressure xmax=%d/6e4", load), 1,
                       "a --pressure that");
}

static void rollers_cannot_undo_an_earlier_displacement(void **state)
{
    (void)state;
    static const char *const contradictions[] = {
        "--fix xmax=x:0.1 --fix xmax=normal", "--fix ymax=x:0.1 --fix xmax=normal",
        "--fix xmax=x:0.1 --fix xmax=normal --fix xmax=y:0.2"};
    for (int i = 0; i < COUNT(contradictions); i++)
        assert_refused(
            run("elstar-elasticity", "--box 2x2 --degree 1 --clamp xmin %s", contradictions[i]), 1,
            "--fix xmax=normal contradicts");
    const json *result = elasticity("--box 2x2 --degree 1 --clamp xmin --fix xmax=normal "
                                    "--fix xmax=x:0.1 --fix ymin=normal --probe 1,0");
    assert_close(json_number(result, "probes.0.displacement.0"), 0.1, 1e-12);
    assert_near(json_number(result, "probes.0.displacement.1"), 0, 1e-12);
}

static void flags_that_do_not_suit_the_mesh_are_refused(void **state)
{
    (void)state;
    static const struct {
        const char *flags;
        int status;
        const char *words;
    } cases[] = {{"--box 1x1x1 --plane strain", 2, "--plane needs a mesh of 2 dimensions"},
                 {"--box 1x1x1 --axisymmetric", 2, "--axisymmetric needs a mesh of 2"},
                 {"--box 1x1 --plane stress --axisymmetric", 2, "either"},
                 {"--box 1x1 --temperature 1", 2, "needs --expansion"},
                 {"--box 1x1 --pressure 1", 2, "GROUP=EXPR"},
                 {"--box 1x1 --pressure xmin=t", 2, "'t' is not"},
                 {"--box 1x1 --modes 1 --density 0", 2, "--density must be positive"},
                 {"--box 1x1 --domain -1:1 --axisymmetric", 1, "reaches x = -1"},
                 {"--box 1x1 --axisymmetric --fix xmin=x", 1, "free to move along y"},
                 {"--box 1x1 --modes 1 --body-force 0,1", 1, "free to move"},
                 {"--box 1x1 --clamp xmin --probe 2,0", 1, "(2, 0)"}};
    for (int i = 0; i < COUNT(cases); i++)
        assert_refused(run("elstar-elasticity", "--degree 2 %s", cases[i].flags), cases[i].status,
                       cases[i].words);
    assert_refused(
        run("elstar-elasticity", "--mesh '%s' --density east=2 --modes 1", write_two_squares(0)), 1,
        "are in no group of --density");
}

/* The group xmin has the number 1. */
static void a_support_may_be_named_and_numbered(void **state)
{
    (void)state;
    const json *result =
        elasticity("--box 2x2 --degree 1 --fix xmin=x --fix 1=y --traction xmax=2,3");
    assert_close(json_number(result, "reactions.xmin.0"), -2, 1e-9);
    assert_close(json_number(result, "reactions.xmin.1"), -3, 1e-9);
}

int main(void)
{
    TEST(forces_add_up_and_the_reactions_balance_them);
    TEST_WITH(forces_add_up_and_the_reactions_balance_them, "on two ranks");
    TEST(stress_turns_with_a_sector);
    TEST(rollers_and_points_are_supports);
    TEST(each_material_has_its_own_expansion);
    TEST(a_stiff_part_has_the_reaction_of_the_soft_one);
    TEST(a_cell_may_have_a_flat_corner);
    TEST_WITH(a_solid_of_revolution_may_reach_its_axis, "--precision double");
    TEST_WITH(a_solid_of_revolution_may_reach_its_axis, "--precision single");
    TEST(a_free_body_has_rigid_modes);
    TEST(a_neo_hookean_sheet_is_stretched_to_twice_its_length);
    TEST_WITH(a_neo_hookean_sheet_is_stretched_to_twice_its_length, "on two ranks");
    TEST(a_pressure_follows_the_deformed_side);
    TEST(a_beam_bends_far_in_load_steps);
    TEST(a_column_buckles_towards_its_side_load);
    TEST_WITH(a_column_buckles_towards_its_side_load, "on two ranks");
    TEST(a_column_buckles_at_eulers_load);
    TEST(a_pressure_follows_a_column_until_it_flutters);
    TEST_WITH(a_pressure_follows_a_column_until_it_flutters, "on two ranks");
    TEST(an_arch_is_not_followed_through_its_snap);
    TEST(a_pressure_follows_the_thickness_of_a_sheet);
    TEST(a_pressure_follows_the_modes);
    TEST(rollers_cannot_undo_an_earlier_displacement);
    TEST(flags_that_do_not_suit_the_mesh_are_refused);
    TEST(a_support_may_be_named_and_numbered);
    return test_run();
}
