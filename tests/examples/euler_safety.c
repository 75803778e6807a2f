/* elstar-euler loses no work to a signal or to a slip on the command line, and its files are true.
 */
#include "examples/programs.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "mesh/vtk.h"

static const char blast[] = "--box 6x6 --domain -1:1 --state blast --devices cpu --reproducible";

static char *path_in(const char *folder, const char *name)
{
    return test_format("%s/%s", folder, name);
}

static char *text_in(const char *folder, const char *name)
{
    return test_read_file(path_in(folder, name), NULL);
}

static elstar_clock clock_in(const char *path)
{
    elstar_clock clock = {.size = sizeof clock};
    assert_ok(elstar_dg_read_checkpoint_clock(path, &clock));
    return clock;
}

static void a_blast_has_no_negative_pressure_in_its_file(void **state)
{
    enum { POINTS = 12 * 12 * 16 };
    const char *path = path_in(test_directory(), "s.vtu");
    euler("--box 12x12 --domain -1.5:1.5 --state sedov --shock-capturing --positivity-floor 1e-6 "
          "--final-time 0.5 --output '%s' %s",
          path, devices_flag(*state));
    const double *pressure = vtu_array(path, "pressure", POINTS);
    const double *density = vtu_array(path, "density", POINTS);
    for (int i = 0; i < POINTS; i++)
        assert_that(pressure[i] > 0 && density[i] > 0, "point %d has %g and %g", i, density[i],
                    pressure[i]);
}

/* ---- Signals --------------------------------------------------------------------------------- */

/* A run that would take for ever. */
typedef struct running {
    FILE *messages;
    pid_t process; /* of its last rank */
} running;

static void end_run(void *data)
{
    const running *job = data;
    if (job->messages && job->process > 0)
        kill(job->process, SIGKILL);
    if (job->messages)
        pclose(job->messages);
}

static const char *await(const running *job, const char *words)
{
    char *line = NEW(char, 4096);
    while (!strstr(line, words))
        assert_that(fgets(line, 4096, job->messages), "no message has '%s'; the last: %s", words,
                    line);
    return line;
}

/* Its warning about a checkpoint that is there already shows that it has begun. */
static running *start_run(const char *path, int ranks)
{
    const char *program = test_format("'%s' %s --final-time 1e30 --checkpoint '%s'",
                                      test_build_path("examples/elstar-euler"), blast, path);
    const char *last = test_format("sh -c 'echo process $$ >&2; exec \"$@\"' sh %s", program);
    const char *command =
        ranks == 1 ? last
                   : test_format("env ASAN_OPTIONS=detect_leaks=0 $MPIEXEC -n %d %s : -n 1 %s",
                                 ranks - 1, program, last);
    running *job = NEW(running, 1);
    // NOLINTNEXTLINE(cert-env33-c): the shell splits the launcher's words
    job->messages = popen(test_format("exec %s 2>&1 </dev/null", command), "r");
    assert_non_null(job->messages);
    test_defer(end_run, job);
    job->process = (pid_t)strtol(strchr(await(job, "process "), ' '), NULL, 10);
    await(job, "which this run replaces");
    return job;
}

static void assert_ended_by(running *job, int number)
{
    assert_int_equal(kill(job->process, number), 0);
    assert_contains(await(job, "go on with --restart"), number == SIGINT ? "SIGINT" : "SIGTERM");
    while (fgetc(job->messages) != EOF)
        continue;
    const int status = pclose(job->messages);
    job->messages = NULL;
    assert_true(WIFEXITED(status));
    assert_int_equal(WEXITSTATUS(status), 128 + number);
}

static void assert_signals_save_the_run(int ranks, int ending)
{
    const char *path = path_in(test_directory(), "saved");
    euler("%s --final-time 1e-6 --checkpoint '%s'", blast, path);
    running *job = start_run(path, ranks);
    for (int i = 0; i < 2; i++) {
        assert_int_equal(kill(job->process, SIGUSR1), 0);
        await(job, "the run goes on");
    }
    const elstar_clock asked = clock_in(path);
    assert_true(asked.time > 1e-6);
    assert_ended_by(job, ending);
    const int steps = (int)clock_in(path).steps;
    assert_true(steps > asked.steps);
    assert_agree(euler("%s --max-steps %d --restart '%s'", blast, steps + 2, path),
                 euler("%s --max-steps %d", blast, steps + 2), "time l2.0 l2.3", 1e-9);
}

static void signals_save_the_run(void **state)
{
    (void)state;
    assert_signals_save_the_run(1, SIGTERM);
    assert_signals_save_the_run(1, SIGINT);
}

static void a_signal_to_one_rank_saves_the_run_of_all(void **state)
{
    (void)state;
    use_ranks(1); /* which skips the case without MPI */
    assert_signals_save_the_run(2, SIGTERM);
}

/* The gas is so cold that one step takes it further than the blast will ever get. */
static void a_signal_spares_a_later_checkpoint(void **state)
{
    (void)state;
    const char *folder = test_directory(), *path = path_in(folder, "saved");
    euler("--box 2x2 --initial '1;0;0;1e-40' --max-steps 1 --checkpoint '%s'", path);
    test_write_file(path_in(folder, "saved.1"), "mine", 4);
    assert_ended_by(start_run(path, 1), SIGTERM);
    assert_true(clock_in(path).time > 1e15);
    assert_string_equal(text_in(folder, "saved.1"), "mine");
    assert_true(clock_in(path_in(folder, "saved.2")).time < 1e15);
}

/* ---- Other runs' files ----------------------------------------------------------------------- */

static void a_later_checkpoint_is_not_replaced(void **state)
{
    (void)state;
    const char *folder = test_directory(), *path = path_in(folder, "saved");
    const char *flags =
        test_format("%s --checkpoint '%s' --history '%s/rows'", blast, path, folder);
    euler("%s --final-time 0.1", flags);
    const char *rows = text_in(folder, "rows");
    static const char *const earlier[] = {"--final-time 0.05", "--max-steps 1",
                                          "--final-time 1 --output-interval 0.05"};
    for (int i = 0; i < COUNT(earlier); i++)
        assert_refused(run("elstar-euler", "%s %s", flags, earlier[i]), 1, "later checkpoint");
    assert_near(clock_in(path).time, 0.1, 0);
    assert_string_equal(text_in(folder, "rows"), rows);
    assert_contains(run("elstar-euler", "%s --final-time 0.2", flags).errors, "--restart");
    assert_near(clock_in(path).time, 0.2, 0);
}

/* The runs differ only in their speed or their step. */
static void a_restart_spares_the_files_of_another_run(void **state)
{
    (void)state;
    static const char box[] = "--box 2x2 --time-step 0.01 --output-interval 0.02";
    const char *folder = test_directory(), *saved = path_in(folder, "saved");
    const char *files[] = {test_format("--history '%s/rows'", folder),
                           test_format("--output '%s/u.pvd'", folder)};
    euler("%s --initial '1;0.5;0;1' --max-steps 6 %s %s", box, files[0], files[1]);
    const char *rows = text_in(folder, "rows"), *list = text_in(folder, "u.pvd");
    static const struct {
        const char *first, *second, *words;
    } cases[] = {{"--initial '1;0.6;0;1' --max-steps 2", "", "another run"},
                 {"--initial '1;0.6;0;1' --max-steps 3", "--initial '1;0.6;0;1'", "another run"},
                 {"--initial '1;0.6;0;1' --max-steps 8", "--initial '1;0.6;0;1'", "another run"},
                 {"--initial '1;0.5;0;1' --max-steps 4 --time-step 0.005", "", "another run"},
                 {"--initial '1;0.5;0;1' --max-steps 2", "--max-steps 4", "would be lost"}};
    for (int i = 0; i < 2 * COUNT(cases); i++) {
        if (i % 2 == 0) {
            unlink(saved);
            euler("%s %s --checkpoint '%s'", box, cases[i / 2].first, saved);
        }
        assert_refused(run("elstar-euler", "%s --restart '%s' %s %s", box, saved,
                           cases[i / 2].second, files[i % 2]),
                       1, cases[i / 2].words);
    }
    assert_string_equal(text_in(folder, "rows"), rows);
    assert_string_equal(text_in(folder, "u.pvd"), list);
    euler("%s --restart '%s' --max-steps 7 --precision single %s %s", box, saved, files[0],
          files[1]);
    assert_int_equal(count_of(text_in(folder, "rows"), "\n"), 9);
}

static void no_output_replaces_another_file_of_the_run(void **state)
{
    (void)state;
    const char *folder = test_directory(), *mesh = write_two_squares(0);
    const char *before = test_read_file(mesh, NULL);
    assert_int_equal(symlink(mesh, path_in(folder, "link")), 0);
    assert_int_equal(symlink(mesh, path_in(folder, "t_000000.vtu")), 0);
    static const char *const cases[][4] = {{"--history", "rows", "--checkpoint", "link"},
                                           {"--history", "link", "--checkpoint", "saved"},
                                           {"--history", "rows", "--trace", "./rows"},
                                           {"--history", "s_000003.vtu", "--output", "s.pvd"},
                                           {"--checkpoint", "./s.pvd", "--output", "s.pvd"},
                                           {"--history", "s_part0.vtu", "--output", "s.pvtu"},
                                           {"--restart", "s_000000.vtu", "--output", "s.pvd"},
                                           {"--history", "rows", "--output", "t.pvd"}};
    const char *flags =
        test_format("--mesh '%s' --initial '1;0;0;1' --boundary wall --max-steps 3", mesh);
    for (int i = 0; i < COUNT(cases); i++)
        assert_refused(run("elstar-euler", "%s %s '%s' %s '%s'", flags, cases[i][0],
                           path_in(folder, cases[i][1]), cases[i][2], path_in(folder, cases[i][3])),
                       2, "the same file");
    assert_string_equal(test_read_file(mesh, NULL), before);
    euler("%s --output '%s/s.pvd' --history '%s/s.pvd.1.part'", flags, folder, folder);
    assert_contains(text_in(folder, "s.pvd.1.part"), "step,time");
}

int main(void)
{
    TEST_ON_DEVICES(a_blast_has_no_negative_pressure_in_its_file);
    TEST(signals_save_the_run);
    TEST(a_signal_to_one_rank_saves_the_run_of_all);
    TEST(a_signal_spares_a_later_checkpoint);
    TEST(a_later_checkpoint_is_not_replaced);
    TEST(a_restart_spares_the_files_of_another_run);
    TEST(no_output_replaces_another_file_of_the_run);
    return test_run();
}
