/* elstar-bench: its cases, its checks and its keys. No figure is held against a speed. */
#include "examples/programs.h"

#include <math.h>
#include <string.h>

#include "bench/timing.h"

const char program_name[] = "bench";

#define bench(...) json_of(run("elstar-bench", "--json --seconds 1e-4 --rounds 1 " __VA_ARGS__))

static void a_figure_is_a_median_with_its_spread(void **state)
{
    (void)state;
    const figure seconds = figure_of_rounds(5, (double[]){5, NAN, 2, 3, 10});
    assert_near(seconds.value, 4, 0);
    assert_near(figure_spread(seconds), 1.5, 0);
    const figure ratio = figure_ratio((figure){8, 6, 9}, seconds);
    assert_true(ratio.value == 2 && ratio.least == 0.6 && ratio.most == 4.5);
    assert_true(isnan(figure_spread(figure_of_rounds(1, (double[]){3}))));
    assert_true(isnan(figure_of_rounds(4, (double[]){1, NAN, 2, NAN}).value));
}

/* The solves have 4 and 10 iterations, and an application takes 1. */
static void no_iteration_is_shorter_than_its_application(void **state)
{
    (void)state;
    assert_near(timing_of_iteration(11, 23, 6, 1), 2, 0);
    assert_near(timing_of_iteration(18, 23, 6, 1), 2.3, 0);
    assert_near(timing_of_iteration(40, 23, 6, 1), 2.3, 0);
    assert_true(isnan(timing_of_iteration(4, 9, 6, 1)));
}

static void wrong_flags_give_status_2(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"--problem bp1,bp7", "neo-hookean, bps3 or bps5"},
        {"--degree 2,0", "from 1 to 16"},
        {"--dofs many", "whole number"},
        {"--geometry affine", "stored or recomputed"},
        {"--mesh a.msh --dofs 1e3", "--refine"},
        {"--refine 1", "--mesh"},
        {"--elements points --problem bp3,bp6", "bp6"},
        {"--elements tetrahedra --problem bp1 --mesh a.msh", "no --mesh"},
        {"--peer /cpu/self --precision single", "double precision"},
        {"--peer /abacus", ""},
        {"--cells 6 --dofs 1e3", "one of them"},
        {"--kershaw 0.3", "go with --problem bps3"},
        {"--problem bp3 --preconditioner jacobi", "go with --problem bps3"},
        {"--problem bp3,bps3", "apart"},
        {"--problem bps3 --kershaw 0.3,0", "above 0 and up to 1"},
        {"--problem bps3 --kershaw 1.5", "above 0 and up to 1"},
        {"--problem bps3 --mesh a.msh", "no --mesh"},
        {"--problem bps3 --elements tetrahedra", "other --elements"},
        {"--problem bps5 --precision single", "--precision double"},
        {"--problem bp3,bp5 --form", "--form goes with"},
        {"--problem bp3 --elements points --form", "--form goes with"},
        {"--problem bps5 --no-cg", "no --no-cg"},
    };
    for (int i = 0; i < COUNT(cases); i++)
        assert_refused(run("elstar-bench", "%s", cases[i][0]), 2, cases[i][1]);
    assert_contains(run("elstar-bench", "--help").output, "Usage: elstar-bench");
}

static void mesh_must_have_hexahedra(void **state)
{
    (void)state;
    assert_refused(run("elstar-bench", "--mesh '%s'", write_two_squares(0)), 1, "need hexahedra");
}

/* 5³ cells of degree 2 have 11³ unknowns, and each has 27 nodes and 64 points. */
static void one_case_has_its_keys_at_the_top(void **state)
{
    (void)state;
    const json *result = bench("--problem bp3 --degree 2 --dofs 1.3e3 --batches 2 --rounds 2");
    const double cell_bytes = 125 * (4 * 27 + 48 * 64);
    assert_near(json_number(result, "cells"), 125, 0);
    assert_near(json_number(result, "dofs"), 1331, 0);
    assert_near(json_number(result, "batches"), 2, 0);
    assert_near(json_number(result, "check_error"), 0, 1e-12);
    assert_near(json_number(result, "needed_bytes"), 40 * 1331 + cell_bytes, 0);
    assert_close(json_number(result, "bytes_per_second") /
                     json_number(result, "apply_dofs_per_second"),
                 16 + cell_bytes / 1331, 1e-12);
    assert_true(json_number(result, "limit_bytes_per_second") > 0);
    assert_true(json_number(result, "setup_applications") > 0);
    assert_true(json_number(result, "exchange_bytes") >= 0);
    assert_true(json_has(result, "cg_dofs_per_second") && json_has(result, "bytes_moved") &&
                json_has(result, "peak_host_bytes"));
    assert_false(json_has(result, "cases.0.dofs"));
    static const char *const timed[] = {"apply_dofs_per_second", "bytes_per_second",
                                        "mesh_seconds",          "setup_seconds",
                                        "setup_applications",    "limit_bytes_per_second"};
    for (int i = 0; i < COUNT(timed); i++)
        assert_true(json_number(result, test_format("%s_spread", timed[i])) >= 0);
}

static void lists_give_every_combination(void **state)
{
    (void)state;
    const json *result = bench(
        "--problem bp1,bp2,bp4,bp5,bp6 --degree 1 --dofs 81,192 --geometry recomputed --no-cg");
    for (int i = 0; i < 10; i++) {
        assert_string_equal(json_string(result, test_format("cases.%d.problem", i)),
                            test_format("bp%c", "12456"[i / 2]));
        assert_near(json_number(result, test_format("cases.%d.check_error", i)), 0, 1e-12);
    }
    assert_near(json_number(result, "cases.2.dofs"), 3 * 27, 0);
    assert_near(json_number(result, "cases.3.dofs"), 3 * 64, 0);
    assert_false(json_has(result, "cases.10.problem"));
}

static void other_elements_pass_the_check_in_both_precisions(void **state)
{
    (void)state;
    const json *result = bench("--problem bp3 --degree 2 --dofs 343 --no-cg "
                               "--elements tetrahedra,points --precision double,single");
    for (int i = 0; i < 4; i++) {
        assert_string_equal(json_string(result, test_format("cases.%d.precision", i)),
                            i % 2 ? "single" : "double");
        assert_near(json_number(result, test_format("cases.%d.cells", i)), i < 2 ? 6 * 27 : 27, 0);
        assert_near(json_number(result, test_format("cases.%d.check_error", i)), 0,
                    i % 2 ? 1e-5 : 1e-12);
    }
}

/* The program holds a solid against differences of its stored energy. */
static void solids_and_forms_pass_the_check(void **state)
{
    (void)state;
    static const char *const flags[] = {"bp3,neo-hookean", "bp2,elasticity --elements tetrahedra"};
    for (int f = 0; f < COUNT(flags); f++) {
        const json *result = bench("--degree 1 --cells 3 --no-cg --form --problem %s", flags[f]);
        assert_near(json_number(result, "cases.1.dofs"), 3 * 64, 0);
        for (int i = 0; i < 2; i++) {
            assert_near(json_number(result, test_format("cases.%d.check_error", i)), 0, 1e-10);
            assert_near(json_number(result, test_format("cases.%d.form_difference", i)), 0, 1e-12);
            assert_string_equal(json_string(result, test_format("cases.%d.form_graph", i)),
                                "fused");
            assert_close(json_number(result, test_format("cases.%d.form_ratio", i)) *
                             json_number(result, test_format("cases.%d.apply_dofs_per_second", i)),
                         json_number(result, test_format("cases.%d.form_apply_dofs_per_second", i)),
                         1e-12);
        }
    }
}

/* The pipe's volume is 3π²/16 by Pappus's theorem, and its cells follow the wall closely. */
static void curved_mesh_passes_the_check(void **state)
{
    (void)state;
    const json *result = bench("--problem bp5 --degree 1,3 --no-cg --mesh '%s'",
                               test_source_path("meshes/elbow.msh"));
    assert_near(json_number(result, "cases.0.check_error"), 0, 1e-12);
    assert_near(json_number(result, "cases.1.check_error"), 0, 1e-12);
    assert_close(json_number(result, "cases.1.measure"), 1.8505508, 1e-3);
}

/* ∫ f u, as a series in the Laplacian's odd eigenfunctions, the products of √2 sin 2kπx. */
static double exact_energy(void)
{
    enum { TERMS = 60 };
    double squares[TERMS + 1], sum = 0;
    for (int k = 1; k <= TERMS; k++)
        squares[k] = 2 * pow(4 * k / (M_PI * (4 * k * k - 1)), 2);
    for (int i = 1; i <= TERMS; i++)
        for (int j = 1; j <= TERMS; j++)
            for (int k = 1; k <= TERMS; k++)
                sum += squares[i] * squares[j] * squares[k] / (i * i + j * j + k * k);
    return 9 * M_PI * M_PI / 4 * sum;
}

/* Galerkin's energy is below the exact one, by the square of the error, which distortion raises. */
static void solves_come_near_the_exact_energy(void **state)
{
    (void)state;
    const json *result =
        bench("--problem bps3 --degree 2 --cells 10 --kershaw 1,0.3 --preconditioner jacobi");
    double errors[2], iterations[2];
    for (int i = 0; i < 2; i++) {
        assert_near(json_number(result, test_format("cases.%d.cells", i)), 12 * 12 * 12, 0);
        assert_near(json_number(result, test_format("cases.%d.true_residual", i)), 0, 1.1e-8);
        assert_string_equal(json_string(result, test_format("cases.%d.preconditioner", i)),
                            "jacobi");
        assert_true(json_number(result, test_format("cases.%d.setup_seconds", i)) > 0);
        assert_true(json_number(result, test_format("cases.%d.solve_seconds", i)) > 0);
        errors[i] = 1 - json_number(result, test_format("cases.%d.energy", i)) / exact_energy();
        iterations[i] = json_number(result, test_format("cases.%d.iterations", i));
    }
    assert_near(errors[0], 0, 2e-3);
    assert_true(0 < errors[0] && 2 * errors[0] < errors[1] && errors[1] < 0.1);
    assert_true(iterations[1] > 2 * iterations[0]);
}

static void peer_gives_the_same_result(void **state)
{
    (void)state;
    if (strstr(run("elstar-info", "--json").output, "\"libceed\": false"))
        test_skip("built without libCEED");
    const json *result = bench("--problem bp1,bp4,bp5 --degree 1 --dofs 2e3 --geometry recomputed "
                               "--peer /cpu/self/ref/serial,/cpu/self/opt/blocked");
    for (int i = 0; i < 3; i++) {
        assert_near(json_number(result, test_format("cases.%d.peer_difference", i)), 0, 1e-12);
        assert_contains(json_string(result, test_format("cases.%d.peer_recomputed", i)), "/cpu/");
        assert_true(json_number(result, test_format("cases.%d.peer_apply_dofs_per_second", i)) > 0);
    }
    result = bench("--problem elasticity,neo-hookean --elements tetrahedra --degree 2 --dofs 1e3 "
                   "--geometry recomputed --peer /cpu/self/opt/blocked");
    assert_near(json_number(result, "cases.0.peer_difference"), 0, 1e-12);
    assert_near(json_number(result, "cases.1.peer_difference"), 0, 1e-12);
}

int main(void)
{
    TEST(a_figure_is_a_median_with_its_spread);
    TEST(no_iteration_is_shorter_than_its_application);
    TEST(wrong_flags_give_status_2);
    TEST(mesh_must_have_hexahedra);
    TEST(one_case_has_its_keys_at_the_top);
    TEST(lists_give_every_combination);
    TEST(other_elements_pass_the_check_in_both_precisions);
    TEST(solids_and_forms_pass_the_check);
    TEST(curved_mesh_passes_the_check);
    TEST(solves_come_near_the_exact_energy);
    TEST(peer_gives_the_same_result);
    return test_run();
}
