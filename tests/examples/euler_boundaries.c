/* The open boundaries, inner walls and turning periodicity of elstar-euler, and what its named
 * states choose. Most cases are of degree 3 with the default fluxes, so that they share their
 * kernels. */
#include "examples/programs.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char all_errors[] = "steps l2.0 l2.1 l2.2 l2.3 linf.0 linf.3";

static void assert_errors_below(const json *result, const char *norm, double bound)
{
    for (int k = 0; k < json_number(result, "dimension") + 2; k++)
        assert_near(json_number(result, test_format("%s.%d", norm, k)), 0, bound);
}

static void constant_flow_stays_constant_at_degree_12(void **state)
{
    assert_errors_below(euler("--box 4x4 --state constant --degree 12 %s", devices_flag(*state)),
                        "linf", 1e-11);
}

static void sod_tube_runs_at_degree_7(void **state)
{
    assert_errors_below(
        euler("--box 20x1 --state sod --shock-capturing --degree 7 --final-time 0.1 %s",
              devices_flag(*state)),
        "l1", 2e-2);
}

/* ---- The gas beyond -------------------------------------------------------------------------- */

/* The two gases meet at half the inflow's speed, between two equal shocks. */
static void a_fast_inflow_starts_into_a_gas_at_rest(void **state)
{
    const double piston = 10, shock = 0.6 * piston + sqrt(0.36 * piston * piston + 1.4);
    const json *result = euler(
        "--box 50x1 --initial '1;0;0;1' --boundary 'xmin=far-field:1;20;0;1' --boundary xmax=wall "
        "--shock-capturing --positivity-floor 1e-6 --final-time 0.04 --probe 0.43,0.5 %s",
        devices_flag(*state));
    assert_close(json_number(result, "probes.0.velocity.0"), piston, 0.02);
    assert_close(json_number(result, "probes.0.pressure"), 1 + piston * shock, 0.02);
}

static void a_formula_must_give_a_physical_gas_on_the_boundary(void **state)
{
    static const char *const cases[][2] = {
        {"--initial '1;0;0;1' --boundary 'xmax=far-field:1;0;0;y-0.01'",
         "at time 0, in cell 1 at (1, 0)"},
        {"--initial '1;0;0;t>0.2?-1:1' --boundary xmax=state --time-step 0.01", "at time 0.2"}};
    for (int i = 0; i < COUNT(cases); i++) {
        const outcome finished = run("elstar-euler", "--box 2x2 --boundary wall %s %s", cases[i][0],
                                     devices_flag(*state));
        assert_refused(finished, 1, cases[i][1]);
        assert_contains(finished.errors, "positive");
    }
}

/* ---- Outflow --------------------------------------------------------------------------------- */

/* The gas enters through two of the sides. */
static void outflow_holds_a_subsonic_flow(void **state)
{
    assert_errors_below(euler("--box 16x16 --state constant --boundary outflow --final-time 5 %s",
                              devices_flag(*state)),
                        "linf", 1e-11);
}

static void a_pulse_leaves(void **state)
{
    static const char flags[] = "--box 16x4 --boundary xmin=state --boundary xmax=outflow "
                                "--final-time 5 --initial '1;0.3;0;1+0.01*exp(-100*(x-0.5)^2)";
    const json *result = euler("%s' %s", flags, devices_flag(*state));
    assert_near(json_number(result, "linf.0"), 0, 1e-5);
    assert_near(json_number(result, "linf.1"), 0, 1e-5);
    /* The energy differs from its start by just the pulse. */
    assert_close(json_number(result, "l1.3"), 0.01 / 0.4 * sqrt(M_PI / 100), 1e-4);
}

/* Beyond the ends lies the gas of t = 0, so the boundary knows nothing of Sod's shock. */
static void a_shock_leaves_no_echo(void **state)
{
    const char *path = test_format("%s/history", test_directory());
    euler("--box 50x1 --initial 'x<0.5?1:0.125;0;0;x<0.5?1:0.1' --boundary xmin=outflow "
          "--boundary xmax=outflow --shock-capturing --final-time 0.4 --history '%s' %s",
          path, devices_flag(*state));
    char *text = test_read_file(path, NULL);
    *strrchr(text, '\n') = '\0';
    char *at = strchr(strchr(strrchr(text, '\n'), ',') + 1, ',');
    /* The node on the membrane has the right state, which moves the membrane by its weight. */
    const double membrane = 0.5 - 0.02 / 12;
    /* From Toro's star values: the gas behind the shock has been leaving since the shock did. */
    const double since = 0.4 - (1 - membrane) / 1.75216, mass_flux = 0.26557 * 0.92745;
    const double momentum_flux = mass_flux * 0.92745 + 0.30313;
    assert_near(strtod(at + 1, &at), 0.125 + 0.875 * membrane - since * mass_flux, 4e-4);
    assert_near(strtod(at + 1, NULL), 0.4 * 0.9 - since * (momentum_flux - 0.1), 8e-4);
}

/* The pressure beyond the outlet would drive a shock upstream. */
static void supersonic_outflow_hears_nothing_from_outside(void **state)
{
    const json *result =
        euler("--box 4x1 --initial '1;3;0;1+99*(x>0.999)*(t>0)*(t<0.1)' --boundary "
              "xmin=state --boundary xmax=outflow --final-time 0.1 %s",
              devices_flag(*state));
    assert_errors_below(result, "linf", 1e-12);
}

/* ---- Walls between cells --------------------------------------------------------------------- */

/* Each half of the mesh then has the flow of a closed box. */
static void assert_baffle_parts_the_flow(const char *devices, int ranks, const char *flags)
{
    const char *common = test_format("--state constant --max-steps 20 %s %s", flags, devices);
    const json *half = euler("--box 3x3 --domain 0:0.5,0:1 --boundary wall %s", common);
    if (ranks > 1)
        use_ranks(ranks);
    assert_agree(euler("--mesh '%s' --boundary walls=wall %s",
                       test_source_path("tests/cases/baffle.msh"), common),
                 half, all_errors, 1e-9);
}

static void a_wall_between_cells_is_one_on_both_sides(void **state)
{
    assert_baffle_parts_the_flow(devices_flag(*state), 1, "--batches 1");
    assert_baffle_parts_the_flow(devices_flag(*state), 1, "--batches 5 --refine 1");
}

static void a_wall_between_ranks_is_one_on_both_sides(void **state)
{
    (void)state;
    assert_baffle_parts_the_flow("--devices cpu", 2, "--refine 2");
}

/* ---- Periodicity that turns ------------------------------------------------------------------ */

static const char *swirl_in_sector(const char *devices)
{
    return test_format("--mesh '%s' --initial '1;-0.2*y;0.2*x;1+0.02*(x*x+y*y)' --boundary wall "
                       "--final-time 0.5 %s",
                       test_source_path("tests/cases/sector.msh"), devices);
}

/* The gas turns like a rigid body, held by its pressure. */
static void a_swirl_is_steady_in_a_sector(void **state)
{
    const char *flags = swirl_in_sector(devices_flag(*state));
    const json *coarse = euler("%s --batches 1", flags);
    assert_errors_below(coarse, "l2", 5e-5);
    assert_agree(euler("%s --batches 5", flags), coarse, all_errors, 1e-6);
    assert_errors_below(euler("%s --refine 1", flags), "l2", 5e-6);
}

static void momentum_turns_between_ranks(void **state)
{
    (void)state;
    const char *flags =
        test_format("%s --refine 2 --max-steps 10", swirl_in_sector("--devices cpu"));
    const json *alone = euler("%s", flags);
    use_ranks(3);
    assert_agree(euler("%s", flags), alone, all_errors, 1e-5);
}

/* ---- Named states ---------------------------------------------------------------------------- */

static void named_states_have_their_own_domains(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        double width;
    } states[] = {{"blast", 4},        {"manufactured", 2}, {"taylor-green", 2 * M_PI},
                  {"density-wave", 2}, {"constant", 1},     {"vortex", 20},
                  {"sedov", 3}};
    for (int i = 0; i < COUNT(states); i++) {
        const json *result = euler("--box 2x2 --state %s --max-steps 0", states[i].name);
        assert_close(json_number(result, "measure"), pow(states[i].width, 2), 1e-13);
    }
    assert_errors_below(euler("--box 8x8 --state manufactured --final-time 0.2"), "l2", 2e-3);
}

/* Periodic ends would be a second membrane. By this time the shock has left. */
static void sod_tube_has_open_ends(void **state)
{
    (void)state;
    static const char flags[] = "--box 50x1 --state sod --shock-capturing --final-time 0.4";
    assert_errors_below(euler("%s", flags), "l1", 1e-2);
    assert_true(json_number(euler("%s --boundary xmax=wall", flags), "l1.3") > 0.05);
    assert_near(json_number(euler("%s --periodic x", flags), "conservation_error"), 0, 1e-13);
}

static void a_box_of_half_a_period_gets_the_state_on_its_sides(void **state)
{
    (void)state;
    assert_errors_below(
        euler("--box 4x4 --domain 0:0.5,0:1 --final-time 0.02 --state density-wave"), "l2", 1e-2);
}

/* ---- Size and place -------------------------------------------------------------------------- */

/* A row of squares, each with its bottom in a group of its own. */
static const char *write_row(int count)
{
    const char *path = test_format("%s/row.msh", test_directory());
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fprintf(file, "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n%d\n", 2 * count + 2);
    for (int n = 0; n < 2 * count + 2; n++)
        fprintf(file, "%d %d %d 0\n", n + 1, n / 2, n % 2);
    fprintf(file, "$EndNodes\n$Elements\n%d\n", 2 * count);
    for (int i = 1; i <= count; i++)
        fprintf(file, "%d 1 2 %d %d %d %d\n%d 3 2 1 1 %d %d %d %d\n", 2 * i - 1, i, i, 2 * i - 1,
                2 * i + 1, 2 * i, 2 * i - 1, 2 * i + 1, 2 * i + 2, 2 * i);
    fputs("$EndElements\n", file);
    assert_int_equal(fclose(file), 0);
    return path;
}

/* Only the last group is a wall. In one short step it holds back the gas of a unit of length. */
static void each_of_3000_groups_has_its_own_kind(void **state)
{
    enum { GROUPS = 3000 };
    const json *result =
        euler("--mesh '%s' --initial '1;0;-1;1' --time-step 1e-6 --max-steps 1 --boundary outflow "
              "$(seq -f '--boundary %%g=state' %d) --boundary %d=wall %s",
              write_row(GROUPS), GROUPS - 1, GROUPS, devices_flag(*state));
    assert_close(json_number(result, "conservation_error") * GROUPS, 1e-6 * (3.5 + 0.5), 1e-2);
}

static void single_precision_is_as_accurate_far_from_the_origin(void **state)
{
    const char *flags = test_format("--box 8x8 --initial '2+sin(2*pi*(x+y-t));0.7;0.3;1' "
                                    "--final-time 0.25 --precision single %s",
                                    devices_flag(*state));
    assert_agree(euler("%s --domain 1000000:1000001", flags), euler("%s", flags),
                 "measure l2.0 l2.3", 1e-2);
    assert_refused(run("elstar-euler", "%s --domain 1000000:1000001 --boundary state", flags), 1,
                   "--precision double");
}

int main(void)
{
    TEST_ON_DEVICES(constant_flow_stays_constant_at_degree_12);
    TEST_ON_DEVICES(sod_tube_runs_at_degree_7);
    TEST_ON_DEVICES(a_fast_inflow_starts_into_a_gas_at_rest);
    TEST_ON_DEVICES(a_formula_must_give_a_physical_gas_on_the_boundary);
    TEST_ON_DEVICES(outflow_holds_a_subsonic_flow);
    TEST_ON_DEVICES(a_pulse_leaves);
    TEST_ON_DEVICES(a_shock_leaves_no_echo);
    TEST_ON_DEVICES(supersonic_outflow_hears_nothing_from_outside);
    TEST_ON_DEVICES(a_wall_between_cells_is_one_on_both_sides);
    TEST(a_wall_between_ranks_is_one_on_both_sides);
    TEST_ON_DEVICES(a_swirl_is_steady_in_a_sector);
    TEST(momentum_turns_between_ranks);
    TEST(named_states_have_their_own_domains);
    TEST(sod_tube_has_open_ends);
    TEST(a_box_of_half_a_period_gets_the_state_on_its_sides);
    TEST_ON_DEVICES(each_of_3000_groups_has_its_own_kind);
    TEST_ON_DEVICES(single_precision_is_as_accurate_far_from_the_origin);
    return test_run();
}
