/* Viscous flows, against the test suite of Trixi.jl (commit 37ff4ac, MIT licence), closed forms and
 * published values. */
#include "examples/programs.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "examples/patch.h"

typedef struct reference {
    const char *name, *flags; /* without flags, it is the library's own program */
    double l2[5], tolerance;
    bool is_sampled;
} reference;

#define MANUFACTURED                                                                               \
    " --state viscous-manufactured --viscosity 0.01 --volume-flux central --final-time 0.1 "       \
    "--time-step 0.002"
#define HEATED "isothermal:2+0.5*sin(pi*x)*cos(pi*y)*cos(pi*t)"

static const reference references[] = {
    {"diffusion", NULL, {4.0915532997994255e-6}, 1e-6, false},
    {"adiabatic",
     "--box 4x4" MANUFACTURED,
     {0.0021116725306624543, 0.003432235149083229, 0.003874252819605527, 0.012469246082535005},
     1e-6,
     true},
    {"isothermal",
     "--box 4x4 --boundary 'ymin=" HEATED "' --boundary 'ymax=" HEATED "'" MANUFACTURED,
     {0.0021036296503840883, 0.003435843933397192, 0.003867359878114748, 0.012670355349293195},
     1e-6,
     false},
    {"entropy",
     "--box 4x4 --gradients entropy" MANUFACTURED,
     {0.002140374251729127, 0.003425828709496601, 0.0038915122887358097, 0.012506862342858291},
     1e-6,
     false},
    {"3d",
     "--box 4x4x4" MANUFACTURED,
     {0.0019582188528520267, 0.002653449504302849, 0.002898264205184317, 0.0026534495043028534,
      0.009511572365092744},
     1e-6,
     false},
    {"taylor-green",
     "--box 8x8x8 --domain -3.141592653589793:3.141592653589793 --state taylor-green --viscosity "
     "0.5 --surface-flux hll --final-time 0.1 --time-step 0.001",
     {0.00010224058587038077, 0.0495497587993557, 0.049549758799355706, 0.005853982640046797,
      0.0916112529095154},
     2e-5,
     false}};

typedef struct variant {
    const reference *expected;
    int batches, ranks;
    const char *devices;
} variant;

static void matches_trixi(void **state)
{
    const variant *chosen = *state;
    const reference *expected = chosen->expected;
    const char *devices = devices_flag(chosen->devices);
    if (chosen->ranks > 1)
        use_ranks(chosen->ranks);
    const json *result =
        expected->flags
            ? euler("%s --batches %d %s", expected->flags, chosen->batches, devices)
            : json_of(run("../tests/dg/diffusion_run", "%d %s", chosen->batches, chosen->devices));
    for (int k = 0; k < COUNT(expected->l2) && expected->l2[k] > 0; k++)
        assert_close(json_number(result, test_format("l2.%d", k)), expected->l2[k],
                     expected->tolerance);
}

/* Ranocha's fluxes make no entropy, so all that is left is proportional to the viscosity. The
 * states are as good as noise on these cells. */
static void viscous_terms_never_raise_the_entropy(void **state)
{
    const bool is_3d = strcmp(*state, "4x4x4") == 0;
    for (int i = 0; i < (test_all_requested() ? 3 : 1); i++) {
        static const char *const states[] = {
            "1+0.9*sin(91*x*y+z);sin(57*x+y*y);cos(33*x*y-z)%s;1+0.9*cos(75*x+49*y*z)",
            "1+0.99*sin(9*x*y+z);0;0%s;1", "1;5*(x>1);0%s;x+y>3?0.001:1"};
        const char *flags =
            test_format("--box %s --warp --surface-flux ranocha --gradients entropy --max-steps 0 "
                        "--initial '%s'",
                        (const char *)*state, test_format(states[i], is_3d ? ";0" : ""));
        const double rate = json_number(euler("%s --viscosity 0.01", flags), "entropy_rate");
        assert_true(rate < -1e-4);
        assert_close(json_number(euler("%s --viscosity 1 --batches 3", flags), "entropy_rate"),
                     100 * rate, 1e-8);
    }
}

/* ---- Couette flow: a wall at rest with T = 1 below, and an adiabatic one at a speed of 1.5 ----
 */

static const double wall_speed = 1.5, viscosity = 0.1, heating = 0.72 * 0.4 / 1.4 * 1.5 * 1.5;

static const char *couette(const char *bottom, const char *top)
{
    return test_format("--viscosity %g --initial '1/(1+%.17g*(y-y*y/2));%g*y;0;1' --boundary "
                       "%s=isothermal:1 --boundary '%s=no-slip:%g;0' --force %s --force %s",
                       viscosity, heating, wall_speed, bottom, top, wall_speed, bottom, top);
}

static void wave_inside(double point[2])
{
    const double x = point[0], y = point[1];
    point[0] += 0.1 * sin(M_PI * y);
    point[1] += 0.06 * sin(2 * M_PI * x) * sin(M_PI * y);
}

typedef struct refinement {
    bool is_unstructured;
    int degree;
    double viscosity, order;
} refinement;

static void couette_flow_converges(void **state)
{
    const refinement *chosen = *state;
    const int cells = chosen->is_unstructured ? 2 : 4;
    const char *mesh = patch_write((patch){{cells, cells}, chosen->is_unstructured, wave_inside});
    const double shear = chosen->viscosity * wall_speed;
    double errors[2];
    for (int i = 0; i < COUNT(errors); i++) {
        const json *result =
            euler("--mesh '%s' --refine %d --periodic-pair left,right --degree %d --final-time 0.1 "
                  "--batches 1 %s --viscosity %g",
                  mesh, i + 1, chosen->degree, couette("bottom", "top"), chosen->viscosity);
        assert_close(json_number(result, "forces.bottom.0"), shear, 1e-3);
        assert_close(json_number(result, "forces.top.0"), -shear, 1e-3);
        errors[i] = json_number(result, "l2.3");
        printf("# the error is %g, and that of the shear %.2g\n", errors[i],
               json_number(result, "forces.bottom.0") / shear - 1);
    }
    const double order = log2(errors[0] / errors[1]);
    assert_that(order >= chosen->order, "the order is %g", order);
}

static void the_history_has_enstrophy_forces_and_probes(void **state)
{
    const char *path = test_format("%s/rows", test_directory());
    const char *flags = test_format("--box 3x6 --domain 0:2,0:1 --batches 4 --probe 0.3,0.7 "
                                    "--probe 2,0 --history '%s' --checkpoint '%s.saved' %s %s",
                                    path, path, couette("ymin", "ymax"), devices_flag(*state));
    euler("%s --max-steps 2", flags);
    const json *result = euler("%s --max-steps 4 --restart '%s.saved'", flags, path);
    char *text = test_read_file(path, NULL);
    assert_contains(text,
                    ",enstrophy,ymin_force_x,ymin_force_y,ymax_force_x,ymax_force_y,probe1_density,"
                    "probe1_velocity_x,probe1_velocity_y,probe1_pressure,probe2_density,");
    assert_int_equal(count_of(text, "\n"), 6);
    *strrchr(text, '\n') = '\0';
    double row[21];
    char *at = strrchr(text, '\n');
    for (int k = 0; k < COUNT(row); k++)
        row[k] = strtod(at + 1, &at);
    const double shear = 2 * viscosity * wall_speed, density = 1 / (1 + heating * (0.7 - 0.49 / 2));
    const double expected[] = {row[2] * wall_speed * wall_speed / 2,
                               shear,
                               -2,
                               -shear,
                               2,
                               density,
                               0.7 * wall_speed,
                               0,
                               1,
                               1,
                               0,
                               0,
                               1};
    assert_all_close(COUNT(expected), &row[8], expected, 5e-5);
    assert_near(json_number(result, "forces.ymax.0"), row[11], 0);
    assert_near(json_number(result, "probes.0.velocity.0"), row[14], 0);
    assert_near(json_number(result, "probes.1.point.0"), 2, 0);
    assert_refused(run("elstar-euler", "%s --restart '%s.saved' --viscosity 0.2", flags, path), 1,
                   "viscosity 0.1");
    assert_refused(run("elstar-euler", "%s --probe 1,1.1", flags), 1, "(1, 1.1) lies outside");
}

static void a_wall_must_move_along_itself_and_be_warm(void **state)
{
    static const char *const walls[] = {"no-slip:0;-1", "no-slip:1;0.01", "isothermal:1;0;1"};
    for (int i = 0; i < COUNT(walls); i++)
        assert_refused(run("elstar-euler", "--box 3x6 %s --boundary 'ymax=%s' %s",
                           couette("ymin", "ymax"), walls[i], devices_flag(*state)),
                       1, "may only move along itself");
    assert_refused(run("elstar-euler", "--box 3x6 %s --boundary 'ymax=isothermal:x-0.01' %s",
                       couette("ymin", "ymax"), devices_flag(*state)),
                   1, "at (0, 1): the state beyond");
}

static void ranks_share_forces_and_probes(void **state)
{
    (void)state;
    const char *flags =
        test_format("--box 3x6 --max-steps 3 --probe 0.3,0.1 --probe 0.5,0.5 --probe 1,0.9 %s",
                    couette("ymin", "ymax"));
    const json *alone = euler("%s", flags);
    use_ranks(3);
    assert_agree(
        euler("%s", flags), alone,
        "forces.ymin.0 forces.ymax.1 probes.0.density probes.1.velocity.0 probes.2.pressure",
        1e-12);
}

/* ---- Others ---- */

/* With p = 2 and ρ = 1 it is 0.02 everywhere. */
static void viscosity_follows_the_temperature(void **state)
{
    (void)state;
    const char *flags = "--box 4x4 --initial '1;sin(2*pi*y);0;2' --max-steps 0 --viscosity";
    assert_agree(euler("%s 0.01*T", flags), euler("%s 0.02", flags), "entropy_rate", 1e-12);
    assert_refused(run("elstar-euler", "%s 1-T", flags), 1, "diffusivity is negative");
}

static void default_steps_are_stable_at_degree(void **state)
{
    static const char *const walls[] = {
        "--boundary isothermal:1", "--boundary wall",
        "--boundary pressure:1 --boundary 'xmin=total:1;1' --boundary 'ymin=far-field:1;0;0;1'"};
    for (int i = 0; i < 4 * COUNT(walls); i++) {
        const char *flags =
            test_format("--box 3x2 --degree %s --viscosity %g --prandtl %g %s --max-steps 150 "
                        "--initial '1;1e-3*sin(917*x*y);1e-3*cos(713*x+y);1+1e-3*sin(579*x-y*y)'",
                        (const char *)*state, pow(0.03, i % 4 - 1), i % 2 ? 0.72 : 5, walls[i / 4]);
        assert_true(json_number(euler("%s", flags), "linf.1") < 3e-3);
    }
}

static void bend_to_sector(double point[2])
{
    const double radius = 2 - point[1], angle = point[0] * M_PI / 3;
    point[0] = radius * cos(angle);
    point[1] = radius * sin(angle);
}

/* Between a cylinder of radius 1 that turns and one of radius 2 at rest, v = (4 / r - r) / 3 times
 * the speed. The stress on the first is 8/3 μ times that, and a chord of the sector is 1 long. */
static void stresses_turn_with_the_periodicity(void **state)
{
    (void)state;
    const json *result =
        euler("--mesh '%s' --periodic-pair left,right --batches 3 --viscosity 0.1 --final-time 0.2 "
              "--initial '1;-y*(4/(x*x+y*y)-1)/300;x*(4/(x*x+y*y)-1)/300;1' --boundary "
              "bottom=no-slip --boundary 'top=no-slip:-y/100;x/100' --force top",
              patch_write((patch){{3, 3}, true, bend_to_sector}));
    const double along =
        sqrt(0.75) * json_number(result, "forces.top.1") - json_number(result, "forces.top.0") / 2;
    assert_close(along, -8.0 / 3 * 0.1 / 100, 1e-3);
    assert_true(json_number(result, "linf.1") < 2e-5);
}

static void bend_round_cylinder(double point[2])
{
    const double radius = 0.5 * pow(160, point[0] * (0.7 + 0.3 * point[0])),
                 angle = M_PI * point[1];
    point[0] = radius * cos(angle);
    point[1] = radius * sin(angle);
}

/* The upper half, at Mach 0.15. The value is Dennis and Chang's (1970), as it is commonly quoted.
 */
static void a_cylinder_has_its_drag_at_reynolds_40(void **state)
{
    const char *stream = "1;1;0;1/1.4/0.15^2";
    const json *result = euler(
        "--mesh '%s' --viscosity 0.025 --initial '%s' --boundary wall --boundary left=no-slip "
        "--boundary 'right=far-field:%s' --force left --final-time 40 --cfl 0.9 --batches 1 %s",
        patch_write((patch){{10, 8}, false, bend_round_cylinder}), stream, stream,
        devices_flag(*state));
    printf("# the drag coefficient is %.4f\n", 4 * json_number(result, "forces.left.0"));
    assert_close(4 * json_number(result, "forces.left.0"), 1.522, 0.05);
}

static void add_references(const char *devices)
{
    for (int i = 0; i < 3 * COUNT(references); i++) {
        const variant chosen = {&references[i / 3], i % 3 == 1 ? 7 : 1, i % 3 == 2 ? 3 : 1,
                                devices};
        if (test_all_requested() || chosen.expected->is_sampled ||
            (strcmp(devices, "cuda") == 0 && chosen.ranks == 1))
            test_add(matches_trixi, &chosen, sizeof chosen, "matches_trixi %s batches%d ranks%d %s",
                     chosen.expected->name, chosen.batches, chosen.ranks, devices);
    }
}

/* The order is N + 1/2 while the surface flux damps the jumps, and N where the viscosity prevails.
 */
static void add_couette_flows(void)
{
    static const refinement cases[] = {
        {true, 3, 0.002, 3.5}, {true, 4, 0.002, 4.5}, {false, 3, 0.002, 3.5}, {true, 3, 0.05, 3}};
    for (int i = 0; i < (test_all_requested() ? COUNT(cases) : 1); i++)
        test_add(couette_flow_converges, &cases[i], sizeof *cases,
                 "couette_flow_converges %s degree%d viscosity%g",
                 cases[i].is_unstructured ? "unstructured" : "structured", cases[i].degree,
                 cases[i].viscosity);
}

int main(void)
{
    add_references("cpu");
    add_references("cuda");
    TEST_WITH(viscous_terms_never_raise_the_entropy, "5x5");
    add_couette_flows();
    TEST_ON_DEVICES(the_history_has_enstrophy_forces_and_probes);
    TEST_ON_DEVICES(a_wall_must_move_along_itself_and_be_warm);
    if (!test_all_requested())
        return test_run();
    TEST_WITH(viscous_terms_never_raise_the_entropy, "4x4x4");
    TEST(ranks_share_forces_and_probes);
    TEST(viscosity_follows_the_temperature);
    TEST_WITH(default_steps_are_stable_at_degree, "1");
    TEST_WITH(default_steps_are_stable_at_degree, "6");
    TEST_WITH(default_steps_are_stable_at_degree, "15");
    TEST(stresses_turn_with_the_periodicity);
    TEST_ON_DEVICES(a_cylinder_has_its_drag_at_reynolds_40);
    return test_run();
}
