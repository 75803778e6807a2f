/* Flags, exit statuses and the form of the results. */
#include "examples/programs.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static void help_and_version_succeed(void **state)
{
    const char *program = *state;
    outcome finished = run(program, "--help");
    assert_int_equal(finished.status, 0);
    assert_contains(finished.output, test_format("Usage: %s", program));
    assert_contains(finished.output, "--json");
    finished = run(program, "--version");
    assert_int_equal(finished.status, 0);
    assert_string_equal(finished.output, test_format("%s %s\n", program, elstar_version()));
    assert_refused(run(program, "--colour"), 2, "unknown flag --colour");
}

static void wrong_flags_give_status_2(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "--mesh FILE or --box"},
        {"--box 2 --mesh a.msh", "either"},
        {"--box 2 stray", "'stray'"},
        {"--box", "needs a value"},
        {"--box --json", "needs a value"},
        {"--box 2 --json=yes", "takes no value"},
        {"--box 2x2x2x2", "1 to 3 dimensions"},
        {"--box 2x0", "whole number"},
        {"--box 2x", "whole number"},
        {"--box 2 --degree 17", "from 1 to 16"},
        {"--box 2 --degree 2.5", "whole number"},
        {"--box 2 --degree 3 --points 3", "above the degree"},
        {"--box 2 --domain 1:0", "LO below HI"},
        {"--box 2 --domain 0:nan", "needs a number"},
        {"--box 2x2x2 --domain 0:1,0:2", "2 intervals"},
        {"--box 2 --periodic y", "that axis"},
        {"--box 2 --tolerance 0", "positive"},
        {"--box 2 --batches -1", "whole number"},
        {"--box 2 --graph both", "fused or staged"},
        {"--box 2 --preconditioner ilu", "jacobi, multigrid or direct"},
        {"--box 2 --devices abacus", "abacus"},
        {"--box 2 --neumann 'x==1'", "GROUP=EXPR"},
        {"--box 2 --robin xmin=1", "ALPHA;G"},
        {"--box 2 --dirichlet =1", "no group"},
    };
    for (int i = 0; i < COUNT(cases); i++)
        assert_refused(run("elstar-poisson", "%s", cases[i][0]), 2, cases[i][1]);
}

/* -u'' = 1 on [0, 2] has u = x (2 - x) / 2, whose energy is 2/3. */
static void json_has_every_key(void **state)
{
    (void)state;
    const json *result = poisson("--box=3 --domain 0:2 --refine 1 --batches 2");
    assert_near(json_number(result, "cells"), 6, 0);
    assert_near(json_number(result, "dofs"), 25, 0);
    assert_near(json_number(result, "batches"), 2, 0);
    assert_near(json_number(result, "ranks"), 1, 0);
    assert_close(json_number(result, "measure"), 2, 1e-13);
    assert_close(json_number(result, "energy"), 2.0 / 3, 1e-9);
    assert_true(json_number(result, "residual") <= 1e-10);
    assert_string_equal(json_string(result, "graph"), "fused");
    assert_int_equal(strlen(json_string(result, "checksum")), 16);
    assert_false(json_has(result, "l2_error"));
    static const char *const positive[] = {"iterations",  "setup_seconds", "solve_seconds",
                                           "tasks.fused", "tasks.mirror",  "tasks.vector"};
    for (int i = 0; i < COUNT(positive); i++)
        assert_that(json_number(result, positive[i]) > 0, "%s is not positive", positive[i]);
    static const char *const counts[] = {"workers.cpu",      "workers.cuda",    "tasks.restriction",
                                         "tasks.basis",      "tasks.qfunction", "tasks.geometry",
                                         "tasks.split_form", "bytes_moved",     "compilations"};
    for (int i = 0; i < COUNT(counts); i++)
        assert_true(json_number(result, counts[i]) >= 0);
}

static void table_has_the_results(void **state)
{
    (void)state;
    const outcome finished = run("elstar-poisson", "--box 3");
    assert_int_equal(finished.status, 0);
    assert_contains(finished.output, "\ndofs              13\n");
    assert_contains(finished.output, "\nenergy            0.08333333");
    assert_null(strchr(finished.errors, '\r'));
}

static void file_name_stays_text_in_json(void **state)
{
    (void)state;
    const char *folder = test_directory();
    const char *path = test_format("%s/\"\\\n\xff\xc3\xa9.msh", folder);
    assert_int_equal(rename(write_two_squares(0), path), 0);
    assert_contains(json_string(poisson("--mesh '%s'", path), "mesh"),
                    "/\\\"\\\\\\u000a\\ufffd\xc3\xa9.msh");
}

static void every_way_to_run_gives_the_solution(void **state)
{
    const char *flags = *state;
    const bool single = strstr(flags, "single") != NULL;
    const json *result = poisson("--box 7 --exact 'x*(1-x)/2' %s", flags);
    assert_near(json_number(result, "l2_error"), 0, single ? 1e-5 : 1e-10);
    if (single)
        assert_true(json_number(result, "l2_error") > 1e-11);
    if (strstr(flags, "staged")) {
        assert_string_equal(json_string(result, "graph"), "staged");
        assert_true(json_number(result, "tasks.qfunction") > json_number(result, "iterations"));
    }
    if (strstr(flags, "--geometry"))
        assert_contains(flags, json_string(result, "geometry"));
}

static void reproducible_runs_have_the_same_bits(void **state)
{
    (void)state;
    static const char flags[] = "--box 40 --batches 5 --reproducible";
    const char *first = json_string(poisson("%s", flags), "checksum");
    test_setenv("STARPU_SCHED", "random");
    assert_string_equal(json_string(poisson("%s", flags), "checksum"), first);
    assert_string_not_equal(json_string(poisson("%s --source 2", flags), "checksum"), first);
}

static void second_run_compiles_nothing_even_with_other_constants(void **state)
{
    (void)state;
    test_setenv("ELSTAR_CACHE_DIR", test_directory());
    assert_true(json_number(poisson("--box 3"), "compilations") > 0);
    assert_near(json_number(poisson("--box 3"), "compilations"), 0, 0);
    assert_near(json_number(poisson("--box 3 --source pi --conductivity 1/3"), "compilations"), 0,
                0);
}

static void files_are_written(void **state)
{
    (void)state;
    const char *folder = test_directory();
    poisson("--box 2 --output '%s/u.vtu' --trace '%s/trace.json' --dag '%s/graph.dot'", folder,
            folder, folder);
    assert_contains(test_read_file(test_format("%s/u.vtu", folder), NULL), "Name=\"u\"");
    assert_contains(test_read_file(test_format("%s/graph.dot", folder), NULL), "->");
    assert_contains(test_read_file(test_format("%s/trace.json", folder), NULL), "fused");
}

static void info_describes_the_machine(void **state)
{
    (void)state;
    test_setenv("STARPU_NCPU", "1");
    const json *result = json_of(run("elstar-info", "--json"));
    assert_string_equal(json_string(result, "version"), elstar_version());
    assert_near(json_number(result, "workers.cpu"), 1, 0);
    assert_true(json_number(result, "devices.0.memory_bytes") > 0);
    assert_contains(run("elstar-info", " ").output, json_string(result, "cache_directory"));
}

static void example_finds_the_exact_sag(void **state)
{
    (void)state;
    const outcome finished = run("membrane/membrane", " ");
    assert_int_equal(finished.status, 0);
    assert_contains(finished.output, test_format("sag %.8f", floor(1e8 - 1e8 / cosh(2)) / 1e8));
}

/* With a wrong Jacobian it would converge linearly, if at all. */
static void newton_finds_the_exact_depth_in_few_steps(void **state)
{
    (void)state;
    const outcome finished = run("newton/newton", " ");
    assert_int_equal(finished.status, 0);
    assert_contains(finished.output, test_format("depth %.8f", floor(-2e8 * log(cos(1))) / 1e8));
    assert_null(strstr(finished.output, "step 8"));
}

int main(void)
{
    TEST_WITH(help_and_version_succeed, "elstar-poisson");
    TEST_WITH(help_and_version_succeed, "elstar-elasticity");
    TEST_WITH(help_and_version_succeed, "elstar-euler");
    TEST_WITH(help_and_version_succeed, "elstar-info");
    TEST(wrong_flags_give_status_2);
    TEST(json_has_every_key);
    TEST(table_has_the_results);
    TEST(file_name_stays_text_in_json);
    TEST_WITH(every_way_to_run_gives_the_solution, "--graph staged --batches 3");
    TEST_WITH(every_way_to_run_gives_the_solution, "--geometry stored --devices cpu");
    TEST_WITH(every_way_to_run_gives_the_solution, "--geometry recomputed --batches 9");
    TEST_WITH(every_way_to_run_gives_the_solution, "--placement free --batches 2");
    TEST_WITH(every_way_to_run_gives_the_solution, "--precision single");
    TEST(reproducible_runs_have_the_same_bits);
    TEST(second_run_compiles_nothing_even_with_other_constants);
    TEST(files_are_written);
    TEST(info_describes_the_machine);
    TEST(example_finds_the_exact_sag);
    TEST(newton_finds_the_exact_depth_in_few_steps);
    return test_run();
}
