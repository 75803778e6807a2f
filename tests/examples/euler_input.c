/* What elstar-euler refuses: flags, meshes, paths and unphysical states. */
#include "examples/programs.h"

#include <stdlib.h>
#include <string.h>

static void wrong_flags_give_status_2(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "give a state"},
        {"--state calm", "sod or sedov"},
        {"--state sod --initial '1;0;0;1'", "either"},
        {"--initial '1;0;1'", "RHO;VX;VY;P"},
        {"--initial '1;0;0;0;1'", "in 2-D"},
        {"--initial '1;0;;1'", "VY"},
        {"--initial '1;0;0;system(1)'", "--initial's P"},
        {"--state sod --box 100", "100x1"},
        {"--state sod --degree 16", "from 1 to 15"},
        {"--state sod --gamma 1", "above 1"},
        {"--state sod --gamma 2+x", "needs a number"},
        {"--state sod --volume-flux llf", "or chandrashekar"},
        {"--state sod --surface-flux roe", "llf, hll or hllc"},
        {"--state sod --cfl 0", "positive"},
        {"--state sod --cfl 1 --time-step 1", "either"},
        {"--state sod --final-time -1", "negative"},
        {"--state sod --max-steps -1", "whole number"},
        {"--state sod --output-interval 0", "positive"},
        {"--state sod --graph staged", "no --graph staged"},
        {"--state sod --boundary xmin=door", "total or far-field"},
        {"--state sod --boundary wall:1", "needs 'wall'"},
        {"--state sod --boundary xmin=pressure", "needs 'pressure:P'"},
        {"--state sod --boundary pressure:", "--boundary's P"},
        {"--state sod --boundary pressure:-1", "positive"},
        {"--state sod --boundary 'total:1;0'", "--boundary's T must be positive"},
        {"--state sod --boundary 'far-field:1;1/0;0;1'", "VX must be finite"},
        {"--state sod --boundary 'far-field:1;0;0;0;1'", "2 components in 2-D"},
        {"--state sod --boundary no-slip", "needs a positive --viscosity"},
        {"--state sod --boundary isothermal:1 --viscosity 0", "needs a positive --viscosity"},
        {"--state sod --viscosity -1", "not negative"},
        {"--state sod --viscosity 'sqrt(-1)'", "finite"},
        {"--state sod --viscosity 1+x", "'x' is not T"},
        {"--state sod --viscosity 1 --prandtl 0", "positive"},
        {"--state sod --prandtl 1", "goes with --viscosity"},
        {"--state sod --gradients entropy", "goes with --viscosity"},
        {"--state viscous-manufactured --viscosity T", "a positive number"},
        {"--state sod --gravity 1", "2 or 3 numbers"},
        {"--state sod --gravity 0,0,1", "2 components"},
        {"--state sod --probe 0,0,1", "2 components"},
        {"--state sod --shock-limit 0.2", "goes with --shock-capturing"},
        {"--state sod --shock-capturing --shock-limit 2", "at most 1"},
        {"--state sod --force ymin", "needs a --boundary ymin="},
        {"--state sod --force xmin --force xmin", "twice"},
        {"--state sod --boundary =wall", "no group"},
        {"--state sod --boundary ymax=wall", "one of ymin and ymax"},
        {"--state sod --boundary 1=wall --boundary 2=wall --periodic x", "--periodic x"},
        {"--state sod --output u.png", "FILE.pvd"},
        {"--state sod --output 'a\nb.pvd'", "control character"},
        {"--state sod --history a --checkpoint a", "the same file"},
        {"--restart a --boundary state", "needs --state"},
        {"--restart a --boundary outflow", "needs --state"},
    };
    for (int i = 0; i < COUNT(cases); i++)
        assert_refused(run("elstar-euler", "--box 2x2 %s", cases[i][0]), 2, cases[i][1]);
    assert_refused(run("elstar-euler", "--state sod --mesh a.msh --warp"), 2, "goes with --box");
}

/* The mesh is not there either, and would be the next thing to fail. */
static void paths_are_checked_before_the_work(void **state)
{
    (void)state;
    static const char *const flags[] = {"--output", "--history", "--checkpoint", "--trace"};
    const char *folder = test_directory();
    for (int i = 0; i < COUNT(flags); i++)
        assert_refused(run("elstar-euler", "--state sod --mesh '%s/a.msh' %s '%s/none/u.pvd'",
                           folder, flags[i], folder),
                       1, "cannot write");
}

static void every_side_on_the_boundary_needs_a_kind(void **state)
{
    (void)state;
    const char *flags = test_format("--mesh '%s' --state constant --max-steps 1 "
                                    "--boundary 'left side=wall'",
                                    write_two_squares(0));
    assert_refused(run("elstar-euler", "%s", flags), 1, "no --boundary names 5 of the sides");
    assert_refused(run("elstar-euler", "%s --boundary top=wall", flags), 1, "right side");
    assert_near(json_number(euler("%s --boundary outflow", flags), "steps"), 1, 0);
}

static void other_shapes_are_refused(void **state)
{
    (void)state;
    assert_refused(run("elstar-euler", "--box 3x3 --shape triangles --state constant"), 1,
                   "triangles");
    assert_refused(run("elstar-euler", "--box 3x3 --shape prisms --state constant"), 2,
                   "3 dimensions");
}

static void folded_warp_is_refused(void **state)
{
    (void)state;
    assert_refused(run("elstar-euler", "--box 3x3x3 --warp --state constant"), 1, "folded");
}

/* Only the nodes inside one cell are bad: those of [5, 6] × [2, 3]. */
static void bad_state_in_one_cell_is_found(void **state)
{
    static const char *const cases[][3] = {
        {"-1", "1", "density"}, {"1", "-1", "pressure"}, {"1", "sqrt(-1)", "NaN"}};
    const char *devices = devices_flag(*state);
    const char *kept = test_format("%s/kept", test_directory());
    test_write_file(kept, "old", 3);
    for (int i = 0; i < COUNT(cases); i++) {
        const outcome failed =
            run("elstar-euler",
                "--box 9x9 --domain 0:9 --batches 3 %s --checkpoint '%s' --initial "
                "'hypot(x-5.5,y-2.5) < 0.4 ? %s : 1; 0; 0; hypot(x-5.5,y-2.5) < 0.4 ? %s : 1'",
                devices, kept, cases[i][0], cases[i][1]);
        assert_refused(failed, 1, cases[i][2]);
        assert_contains(failed.errors, "at time 0,");
        assert_contains(failed.errors, "(5.");
        assert_contains(failed.errors, ", 2.");
    }
    assert_string_equal(test_read_file(kept, NULL), "old");
}

static void unstable_run_stops_with_the_time_and_advice(void **state)
{
    const outcome failed = run("elstar-euler", "--box 6x6 --domain -1:1 --state blast --cfl 4 %s",
                               devices_flag(*state));
    assert_refused(failed, 1, "see --cfl");
    assert_contains(failed.errors, "at time 0.");
}

int main(void)
{
    TEST(wrong_flags_give_status_2);
    TEST(paths_are_checked_before_the_work);
    TEST(every_side_on_the_boundary_needs_a_kind);
    TEST(other_shapes_are_refused);
    TEST(folded_warp_is_refused);
    TEST_ON_DEVICES(bad_state_in_one_cell_is_found);
    TEST_ON_DEVICES(unstable_run_stops_with_the_time_and_advice);
    return test_run();
}
