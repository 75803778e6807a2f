/* What elstar-euler writes, and how it goes on from a checkpoint. */
#include "examples/programs.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char blast[] = "--box 6x6 --domain -1:1 --state blast";

static char *in_new_folder(const char *name)
{
    return test_format("%s/%s", test_directory(), name);
}

static char *text_in(const char *folder, const char *name)
{
    return test_read_file(test_format("%s/%s", folder, name), NULL);
}

static void json_has_every_key(void **state)
{
    (void)state;
    const json *result = euler("%s --refine 1 --batches 2 --max-steps 3", blast);
    assert_near(json_number(result, "cells"), 144, 0);
    assert_near(json_number(result, "dofs"), 144 * 16 * 4, 0);
    assert_near(json_number(result, "batches"), 2, 0);
    assert_near(json_number(result, "steps"), 3, 0);
    assert_close(json_number(result, "measure"), 4, 1e-13);
    assert_close(json_number(result, "ns_per_node") * 3 * 5 * json_number(result, "nodes"),
                 1e9 * json_number(result, "solve_seconds"), 1e-12);
    assert_string_equal(json_string(result, "graph"), "fused");
    assert_int_equal(strlen(json_string(result, "checksum")), 16);
    static const char *const positive[] = {"time",           "l1.3",         "l2.3",
                                           "linf.3",         "ranks",        "setup_seconds",
                                           "tasks.geometry", "tasks.mirror", "tasks.split_form"};
    for (int i = 0; i < COUNT(positive); i++)
        assert_that(json_number(result, positive[i]) > 0, "%s is not positive", positive[i]);
    static const char *const others[] = {"conservation_error", "entropy_rate",
                                         "bytes_moved",        "workers.cpu",
                                         "compilations",       "peak_bytes_per_node"};
    for (int i = 0; i < COUNT(others); i++)
        assert_that(json_has(result, others[i]), "%s is missing", others[i]);
    assert_false(json_has(result, "l2.4"));
    assert_false(json_has(euler("%s --max-steps 0 --no-errors", blast), "l2.0"));
}

static void other_constants_compile_nothing(void **state)
{
    (void)state;
    euler("--box 2x2 --initial '1;0;0;1' --boundary wall --boundary xmax=outflow --max-steps 1");
    const json *result = euler("--box 2x2 --initial '2;1;0;pi' --gamma 1.3 --boundary outflow "
                               "--boundary ymin=wall --max-steps 1");
    assert_near(json_number(result, "compilations"), 0, 0);
}

/* With ρ = 2, v = (3, 4) and p = 10 on an area of 6. */
static void history_has_the_integrals_of_each_step(void **state)
{
    (void)state;
    const char *path = in_new_folder("history.csv");
    euler("--box 2x2 --domain 0:2,0:3 --initial '2;3;4;10' --time-step 0.004 --final-time 0.01 "
          "--history '%s'",
          path);
    char *text = test_read_file(path, NULL);
    assert_contains(
        text, "step,time,mass,momentum_x,momentum_y,energy,kinetic_energy,entropy,enstrophy\n0,");
    assert_int_equal(count_of(text, "\n"), 5);
    char *at = strchr(text, '\n');
    for (int step = 0; step <= 3; step++) {
        const double expected[] = {step, fmin(0.004 * step, 0.01),   12, 36, 48, 300,
                                   150,  -30 * log(10 / pow(2, 1.4))};
        for (int k = 0; k < COUNT(expected); k++)
            assert_close(strtod(at + 1, &at), expected[k], 1e-13);
        assert_near(strtod(at + 1, &at), 0, 1e-20);
    }
}

static void a_history_without_enstrophy_is_continued(void **state)
{
    (void)state;
    const char *folder = test_directory(), *path = test_format("%s/rows", folder);
    const char *flags = test_format(
        "--box 2x2 --initial '1;0;0;1' --time-step 0.01 --checkpoint '%s/saved'", folder);
    const char *old =
        "step,time,mass,momentum_x,momentum_y,energy,kinetic_energy,entropy\n0,0,1,0,0,2.5,0,0\n";
    euler("%s --max-steps 0", flags);
    test_write_file(path, old, strlen(old));
    euler("%s --max-steps 2 --restart '%s/saved' --history '%s'", flags, folder, path);
    const char *text = test_read_file(path, NULL);
    assert_contains(text, old);
    assert_int_equal(count_of(text, "\n"), 4);
    assert_int_equal(count_of(text, ","), 4 * 7);
}

static void files_are_written(void **state)
{
    (void)state;
    const char *folder = test_directory();
    euler("%s --max-steps 1 --output '%s/u.vtu' --trace '%s/trace.json' --dag '%s/graph.dot'",
          blast, folder, folder, folder);
    assert_contains(text_in(folder, "u.vtu"), "Name=\"density\"");
    assert_contains(text_in(folder, "graph.dot"), "->");
    assert_contains(text_in(folder, "trace.json"), "split form");
}

static void series_has_a_frame_at_each_interval_and_names_stay_text(void **state)
{
    (void)state;
    const char *folder = test_directory();
    euler("%s --time-step 0.0078125 --final-time 0.04 --output-interval 0.015625 "
          "--output '%s/a<\"&b.pvd'",
          blast, folder);
    const char *list = text_in(folder, "a<\"&b.pvd");
    assert_int_equal(count_of(list, "<DataSet"), 4);
    assert_contains(list, "timestep=\"0.03125\" file=\"a&#60;&#34;&#38;b_000004.vtu\"/>");
    for (int step = 0; step <= 6; step += 2)
        assert_contains(text_in(folder, test_format("a<\"&b_%06d.vtu", step)), "Name=\"pressure\"");
}

static void restart_ends_on_the_same_bits(void **state)
{
    const char *flags = test_format("%s --boundary wall --shock-capturing --reproducible "
                                    "--final-time 0.3 %s",
                                    blast, devices_flag(*state));
    const char *saved = in_new_folder("checkpoint");
    const json *unbroken = euler("%s --batches 3", flags);
    euler("%s --batches 3 --max-steps 7 --checkpoint '%s'", flags, saved);
    const json *same = euler("%s --batches 3 --restart '%s'", flags, saved);
    assert_string_equal(json_string(same, "checksum"), json_string(unbroken, "checksum"));
    assert_near(json_number(same, "steps"), json_number(unbroken, "steps"), 0);

    const json *other = euler("%s --batches 7 --devices cpu --restart '%s'", flags, saved);
    assert_near(json_number(other, "steps"), json_number(unbroken, "steps"), 0);
    for (int k = 0; k < 4; k++) {
        const char *key = test_format("l2.%d", k);
        assert_close(json_number(other, key), json_number(unbroken, key), 1e-12);
    }
}

/* The file is never written anew: every later release must read it. It holds the first three steps.
 */
static void checkpoint_of_format_1_is_continued(void **state)
{
    (void)state;
    static const char flags[] = "--box 3x2 --domain 0:2 --state manufactured --max-steps 6";
    const json *unbroken = euler("%s", flags);
    const json *continued =
        euler("%s --restart '%s'", flags, test_source_path("tests/examples/format-1.checkpoint"));
    assert_near(json_number(continued, "steps"), 6, 0);
    assert_close(json_number(continued, "time"), json_number(unbroken, "time"), 1e-12);
    for (int k = 0; k < 4; k++) {
        const char *key = test_format("l2.%d", k);
        assert_close(json_number(continued, key), json_number(unbroken, key), 1e-9);
    }
}

static const json *run_in(const char *folder, const char *flags)
{
    return euler("%s --reproducible --output-interval 0.1 --output '%s/u.pvd' --history "
                 "'%s/history.csv' %s",
                 blast, folder, folder, flags);
}

/* 3 × 0.1 is not 0.3. The second run goes past the checkpoint, and dies in the middle of a row. */
static void restart_continues_the_series_and_the_history(void **state)
{
    (void)state;
    const char *whole = test_directory(), *parts = test_directory();
    const json *unbroken = run_in(whole, "--final-time 0.5");
    assert_int_equal(count_of(text_in(whole, "u.pvd"), "<DataSet"), 6);

    run_in(parts, test_format("--final-time 0.3 --checkpoint '%s/saved'", parts));
    run_in(parts, test_format("--final-time 0.45 --restart '%s/saved'", parts));
    const char *rows = text_in(parts, "history.csv");
    test_write_file(test_format("%s/history.csv", parts), rows, strlen(rows) - 9);
    for (int again = 0; again < 2; again++) {
        const json *resumed = run_in(
            parts, test_format("--final-time 0.5 --restart '%s/saved' --checkpoint '%s/saved'",
                               parts, parts));
        assert_string_equal(json_string(resumed, "checksum"), json_string(unbroken, "checksum"));
        assert_string_equal(text_in(parts, "u.pvd"), text_in(whole, "u.pvd"));
        assert_string_equal(text_in(parts, "history.csv"), text_in(whole, "history.csv"));
    }
}

/* With a byte order mark, carriage returns and a blank line at the end. */
static void save_as_on_windows(const char *folder, const char *name)
{
    char *text = test_format("\xef\xbb\xbf");
    for (char *line = strtok(text_in(folder, name), "\n"); line; line = strtok(NULL, "\n"))
        text = test_format("%s%s\r\n", text, line);
    text = test_format("%s\r\n", text);
    test_write_file(test_format("%s/%s", folder, name), text, strlen(text));
}

static char *without_returns(char *text)
{
    for (char *at; (at = strchr(text, '\r'));)
        memmove(at, at + 1, strlen(at));
    return text;
}

static void restart_continues_files_that_an_editor_has_saved(void **state)
{
    (void)state;
    const char *whole = test_directory(), *parts = test_directory();
    run_in(whole, "--final-time 0.2");
    run_in(parts, test_format("--final-time 0.1 --checkpoint '%s/saved'", parts));
    save_as_on_windows(parts, "u.pvd");
    save_as_on_windows(parts, "history.csv");
    run_in(parts, test_format("--final-time 0.2 --restart '%s/saved'", parts));
    assert_string_equal(text_in(parts, "u.pvd"), text_in(whole, "u.pvd"));
    assert_string_equal(without_returns(text_in(parts, "history.csv")) + 3,
                        text_in(whole, "history.csv"));
}

static void the_names_of_groups_stay_text_in_a_history(void **state)
{
    (void)state;
    const char *mesh = write_two_squares(0), *path = in_new_folder("rows");
    char *text = test_read_file(mesh, NULL);
    static const char *const names[][2] = {{"left side", "=SUM(1,2)"},
                                           {"right side", "-x side #2"}};
    for (int i = 0; i < COUNT(names); i++)
        memcpy(strstr(text, names[i][0]), names[i][1], strlen(names[i][0]));
    test_write_file(mesh, text, strlen(text));
    euler(
        "--mesh '%s' --initial '1;0;0;1' --max-steps 0 --boundary wall --boundary '=SUM(1,2)=wall' "
        "--boundary '-x side #2=wall' --force '=SUM(1,2)' --force '-x side #2' --history '%s'",
        mesh, path);
    assert_contains(test_read_file(path, NULL),
                    ",\"'=SUM(1,2)_force_x\",\"'=SUM(1,2)_force_y\",'-x side #2_force_x,");
}

static void restart_needs_no_state_and_spares_other_files(void **state)
{
    (void)state;
    const char *folder = test_directory();
    euler("%s --max-steps 2 --checkpoint '%s/saved'", blast, folder);
    const char *flags = test_format("--box 6x6 --domain -1:1 --restart '%s/saved'", folder);
    const json *resumed =
        euler("%s --max-steps 4 --reproducible --output '%s/new.pvd'", flags, folder);
    assert_string_equal(json_string(resumed, "checksum"),
                        json_string(euler("%s --max-steps 4 --reproducible", blast), "checksum"));
    assert_false(json_has(resumed, "l2.0"));
    assert_int_equal(count_of(text_in(folder, "new.pvd"), "<DataSet"), 2);

    const char *other = test_format("%s/other.pvd", folder);
    test_write_file(other, "mine\n", 5);
    assert_refused(run("elstar-euler", "%s --output '%s'", flags, other), 1, "cannot continue");
    assert_refused(run("elstar-euler", "%s --history '%s'", flags, other), 1, "cannot continue");
    assert_string_equal(test_read_file(other, NULL), "mine\n");
    assert_refused(run("elstar-euler", "%s --final-time 0", flags), 1, "later --final-time");
}

static void damaged_checkpoint_is_refused(void **state)
{
    (void)state;
    const char *path = in_new_folder("saved");
    euler("%s --max-steps 1 --checkpoint '%s'", blast, path);
    const char *flags = test_format("%s --restart '%s'", blast, path);
    size_t bytes = 0;
    char *contents = test_read_file(path, &bytes);
    const size_t lengths[] = {0, 20, bytes / 2, bytes - 1, bytes + 1};
    for (int i = 0; i < COUNT(lengths); i++) {
        test_write_file(path, contents, lengths[i]);
        assert_refused(run("elstar-euler", "%s", flags), 1, path);
    }
    const size_t places[] = {0, 12, 40, bytes / 2, bytes - 1};
    for (int i = 0; i < COUNT(places); i++) {
        contents[places[i]] ^= 1;
        test_write_file(path, contents, bytes);
        assert_refused(run("elstar-euler", "%s", flags), 1, places[i] > 40 ? "damaged" : path);
        contents[places[i]] ^= 1;
    }
    assert_int_equal(unlink(path), 0);
    assert_refused(run("elstar-euler", "%s", flags), 1, "No such file");
}

static void checkpoint_of_another_problem_is_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"--box 6x5", "mesh"},
        {"--box 9x4", "mesh"},
        {"--domain -1:2", "mesh"},
        {"--warp", "mesh"},
        {"--boundary wall", "mesh"},
        {"--degree 2", "degree"},
        {"--gamma 1.5", "gamma 1.4"},
        {"--surface-flux hll", "surface flux llf"},
        {"--shock-capturing", "shock capturing"},
    };
    const char *path = in_new_folder("saved");
    euler("%s --max-steps 1 --checkpoint '%s'", blast, path);
    for (int i = 0; i < COUNT(cases); i++)
        assert_refused(run("elstar-euler", "%s --restart '%s' %s", blast, path, cases[i][0]), 1,
                       cases[i][1]);
}

/* The state on the boundary becomes a NaN after t = 0.025. */
static void failed_run_keeps_the_last_checkpoint(void **state)
{
    const char *flags = test_format("--box 4x4 --initial '1+sqrt(0.025-t)*x;0;0;1' --boundary "
                                    "state --output-interval 0.01 --reproducible %s",
                                    devices_flag(*state));
    const char *folder = test_directory();
    const outcome failed = run("elstar-euler", "%s --checkpoint '%s/saved' --output '%s/u.pvd'",
                               flags, folder, folder);
    assert_refused(failed, 1, "saved holds the state at t = 0.02\n");
    assert_int_equal(count_of(text_in(folder, "u.pvd"), "<DataSet"), 3);
    const json *kept = euler("%s --restart '%s/saved' --max-steps 0", flags, folder);
    assert_near(json_number(kept, "time"), 0.02, 0);
    assert_string_equal(json_string(kept, "checksum"),
                        json_string(euler("%s --final-time 0.02", flags), "checksum"));
}

int main(void)
{
    TEST(json_has_every_key);
    TEST(other_constants_compile_nothing);
    TEST(history_has_the_integrals_of_each_step);
    TEST(a_history_without_enstrophy_is_continued);
    TEST(files_are_written);
    TEST(series_has_a_frame_at_each_interval_and_names_stay_text);
    TEST_ON_DEVICES(restart_ends_on_the_same_bits);
    TEST(restart_continues_the_series_and_the_history);
    TEST(restart_continues_files_that_an_editor_has_saved);
    TEST(the_names_of_groups_stay_text_in_a_history);
    TEST(restart_needs_no_state_and_spares_other_files);
    TEST(checkpoint_of_format_1_is_continued);
    TEST(damaged_checkpoint_is_refused);
    TEST(checkpoint_of_another_problem_is_refused);
    TEST_ON_DEVICES(failed_run_keeps_the_last_checkpoint);
    return test_run();
}
