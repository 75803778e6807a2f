/* elstar-bench: its cases, its checks and its keys. No figure is held against a speed. */
#include "examples/programs.h"

#include <string.h>

#define bench(...) json_of(run("elstar-bench", "--json --seconds 1e-4 --rounds 1 " __VA_ARGS__))

static void wrong_flags_give_status_2(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"--problem bp1,bp7", "bp5 or bp6"},
        {"--degree 2,0", "from 1 to 16"},
        {"--dofs many", "whole number"},
        {"--geometry affine", "stored or recomputed"},
        {"--mesh a.msh --dofs 1e3", "--refine"},
        {"--refine 1", "--mesh"},
        {"--elements points --problem bp3,bp6", "bp6"},
        {"--elements tetrahedra --problem bp1 --mesh a.msh", "no --mesh"},
        {"--peer /cpu/self --precision single", "double precision"},
        {"--peer /abacus", ""},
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
    const json *result = bench("--problem bp3 --degree 2 --dofs 1.3e3 --batches 2");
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
}

int main(void)
{
    TEST(wrong_flags_give_status_2);
    TEST(mesh_must_have_hexahedra);
    TEST(one_case_has_its_keys_at_the_top);
    TEST(lists_give_every_combination);
    TEST(other_elements_pass_the_check_in_both_precisions);
    TEST(curved_mesh_passes_the_check);
    TEST(peer_gives_the_same_result);
    return test_run();
}
