/* The kernel cache, and machines without a compiler. Each run is a process of its own: this
 * program again, with the arguments DEVICES FORM REPORT. */
#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/model.h"

typedef struct report {
    elstar_status status; /* of preparing the operator */
    elstar_graph graph;
    int64_t compilations;
    bool has_compiler, has_cache;
    char message[512]; /* why it failed, or why it is staged */
} report;

/* ---- The child ------------------------------------------------------------------------------- */

static void apply_two_operators(void **state)
{
    char **arguments = *(char ***)*state;
    elstar_runtime *runtime = test_runtime(arguments[0]);
    const elstar_runtime_info info = test_runtime_info(runtime);
    report made = {.has_compiler = info.compiler, .has_cache = info.cache_directory};
    for (int i = 0; i < 2; i++) {
        const grid *cells =
            grid_create((grid){.runtime = runtime, .dimension = 2, .batch_count = 3});
        const field u = {.mode = ELSTAR_GRADIENT,
                         .gather = gather_nodes(cells, 2, 1),
                         .shape = shape_gauss(cells, 2, 3)};
        const model *op = model_create_from(strcmp(arguments[1], "both") ? FROM_SOURCE : FROM_BOTH,
                                            cells, FIELDS(u), FIELDS(u));
        const char *reason = "";
        made.status = elstar_operator_prepare(op->op, &made.graph, &reason);
        snprintf(made.message, sizeof made.message, "%s",
                 made.status == ELSTAR_OK ? reason : elstar_error_message());
        if (made.status == ELSTAR_OK)
            assert_applies(op);
    }
    made.compilations = test_statistics(runtime).compilations;
    test_write_file(arguments[2], &made, sizeof made);
}

/* ---- The parent ------------------------------------------------------------------------------ */

typedef struct child {
    pid_t id;
    const char *report_path, *output_path;
} child;

static child start(const char *devices, const char *form)
{
    const char *directory = test_directory();
    child started = {.report_path = test_format("%s/report", directory),
                     .output_path = test_format("%s/output", directory)};
    const char *arguments[] = {"cache", devices, form, started.report_path, NULL};
    test_setenv("ELSTAR_TEST_FILTER", NULL);
    test_setenv("ELSTAR_TEST_EXCLUDE", NULL);
    if (strcmp(devices, "cpu") == 0)
        test_setenv("STARPU_NCUDA", "0");

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, started.output_path,
                                     O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    const int error =
        posix_spawn(&started.id, "/proc/self/exe", &actions, NULL, (char **)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    assert_that(error == 0, "cannot start a run: %s", strerror(error));
    return started;
}

/* `output`, if not NULL, receives all that the run printed. */
static report finish(child started, const char **output)
{
    int status = 0;
    assert_int_equal(waitpid(started.id, &status, 0), started.id);
    const char *text = test_read_file(started.output_path, NULL);
    assert_that(status == 0, "a run ended with status %#x:\n%s", status, text);
    if (strstr(text, "# skipping: "))
        test_skip("there is no GPU");
    if (output)
        *output = text;
    return *(const report *)test_read_file(started.report_path, NULL);
}

/* Returns the number of kernels that it compiled. */
static int64_t run_fused(const char *devices)
{
    const report ran = finish(start(devices, "source"), NULL);
    assert_that(ran.status == ELSTAR_OK && ran.graph == ELSTAR_GRAPH_FUSED, "%s", ran.message);
    return ran.compilations;
}

static const char *use_new_cache(void)
{
    const char *path = test_format("%s/with space/kernels", test_directory());
    test_setenv("ELSTAR_CACHE_DIR", path);
    return path;
}

static const char *files[64];
static int file_count;

static int note_file(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)walk;
    if (kind == FTW_F && file_count < COUNT(files))
        files[file_count++] = test_format("%s", path);
    return 0;
}

static int list_files(const char *directory)
{
    file_count = 0;
    assert_int_equal(nftw(directory, note_file, 16, FTW_PHYS), 0);
    return file_count;
}

static void a_second_run_compiles_nothing(void **state)
{
    const char *cache = use_new_cache();
    assert_true(run_fused(*state) > 0);
    const int count = list_files(cache);
    assert_int_equal(run_fused(*state), 0);
    assert_int_equal(list_files(cache), count);
}

static void damaged_entries_are_compiled_again(void **state)
{
    const char *cache = use_new_cache();
    const int64_t kernels = run_fused(*state);
    for (int truncated = 0; truncated <= 1; truncated++) {
        assert_true(list_files(cache) > 0);
        for (int i = 0; i < file_count; i++) {
            size_t bytes = 0;
            char *contents = test_read_file(files[i], &bytes);
            memset(contents + bytes / 3, 0x5a, bytes / 3);
            test_write_file(files[i], contents, truncated ? bytes / 3 : bytes);
        }
        assert_int_equal(run_fused(*state), kernels);
    }
    assert_int_equal(run_fused(*state), 0);
}

static void runs_side_by_side_fill_one_cache(void **state)
{
    (void)state;
    use_new_cache();
    const child first = start("cpu", "source"), second = start("cpu", "source");
    assert_int_equal(finish(first, NULL).graph, ELSTAR_GRAPH_FUSED);
    assert_int_equal(finish(second, NULL).graph, ELSTAR_GRAPH_FUSED);
    assert_int_equal(run_fused("cpu"), 0);
}

static void a_cache_that_others_can_write_to_is_not_used(void **state)
{
    (void)state;
    const char *cache = use_new_cache(), *output = NULL;
    const int64_t kernels = run_fused("cpu");
    assert_int_equal(chmod(cache, 0777), 0);
    const report ran = finish(start("cpu", "source"), &output);
    assert_int_equal(ran.status, ELSTAR_OK);
    assert_false(ran.has_cache);
    assert_int_equal(ran.compilations, kernels);
    assert_contains(output, cache);
}

static void without_a_cache_a_run_works_and_leaves_no_files(void **state)
{
    (void)state;
    const char *obstacle = test_format("%s/file", test_directory()), *scratch = test_directory();
    test_write_file(obstacle, "", 0);
    test_setenv("ELSTAR_CACHE_DIR", test_format("%s/kernels", obstacle));
    test_setenv("TMPDIR", scratch);
    const report ran = finish(start("cpu", "source"), NULL);
    assert_int_equal(ran.status, ELSTAR_OK);
    assert_int_equal(ran.graph, ELSTAR_GRAPH_FUSED);
    assert_false(ran.has_cache);
    /* The run's report and its output. */
    assert_int_equal(list_files(scratch), 2);
}

static void the_default_cache_follows_xdg(void **state)
{
    (void)state;
    const char *home = test_directory();
    test_setenv("ELSTAR_CACHE_DIR", NULL);
    test_setenv("XDG_CACHE_HOME", home);
    assert_true(run_fused("cpu") > 0);
    assert_true(list_files(test_format("%s/elstar", home)) > 0);
}

static void without_a_compiler_a_compiled_in_function_runs_staged_and_says_so_once(void **state)
{
    (void)state;
    use_new_cache();
    test_setenv("ELSTAR_CC", "/nonexistent");
    const char *output = NULL;
    const report ran = finish(start("cpu", "both"), &output);
    assert_that(ran.status == ELSTAR_OK, "%s", ran.message);
    assert_int_equal(ran.graph, ELSTAR_GRAPH_STAGED);
    assert_false(ran.has_compiler);
    assert_contains(ran.message, "compiler");
    const char *warning = strstr(output, "elstar: ");
    assert_contains(warning, "compiler");
    assert_null(strstr(warning + 1, "elstar: "));
}

static void without_a_compiler_a_source_alone_is_an_error(void **state)
{
    (void)state;
    use_new_cache();
    test_setenv("ELSTAR_CC", "/nonexistent");
    const report ran = finish(start("cpu", "source"), NULL);
    assert_int_equal(ran.status, ELSTAR_ERROR_COMPILE);
    assert_contains(ran.message, "compiler");
}

static void without_a_compiler_a_warm_cache_runs_fused_until_a_header_changes(void **state)
{
    (void)state;
    use_new_cache();
    const char *folder = test_directory(), *header = test_format("%s/law.h", folder);
    test_setenv("CPATH", folder);
    test_setenv("ELSTAR_CFLAGS", "-include law.h");
    test_write_file(header, "#define A 1", strlen("#define A 1"));
    assert_true(run_fused("cpu") > 0);
    test_setenv("ELSTAR_CC", "/nonexistent");
    assert_int_equal(run_fused("cpu"), 0);
    test_write_file(header, "#define A 2", strlen("#define A 2"));
    assert_int_equal(finish(start("cpu", "source"), NULL).status, ELSTAR_ERROR_COMPILE);
}

static void a_fused_kernel_that_does_not_compile_is_reported_once(void **state)
{
    (void)state;
    use_new_cache();
    test_setenv("ELSTAR_CFLAGS", "--no-such-flag");
    const char *output = NULL;
    const report ran = finish(start("cpu", "both"), &output);
    assert_int_equal(ran.graph, ELSTAR_GRAPH_STAGED);
    assert_contains(ran.message, "--no-such-flag");
    const char *warning = strstr(output, "elstar: ");
    assert_contains(warning, "runs staged, which is slower");
    assert_contains(warning, "--no-such-flag");
    assert_null(strstr(warning + 1, "elstar: "));
}

int main(int argc, char **argv)
{
    if (argc == 4) {
        char **arguments = argv + 1;
        test_add(apply_two_operators, &arguments, sizeof arguments, "a_run");
        return test_run();
    }
    TEST_ON_DEVICES(a_second_run_compiles_nothing);
    TEST_ON_DEVICES(damaged_entries_are_compiled_again);
    TEST(runs_side_by_side_fill_one_cache);
    TEST(a_cache_that_others_can_write_to_is_not_used);
    TEST(without_a_cache_a_run_works_and_leaves_no_files);
    TEST(the_default_cache_follows_xdg);
    TEST(without_a_compiler_a_compiled_in_function_runs_staged_and_says_so_once);
    TEST(without_a_compiler_a_source_alone_is_an_error);
    TEST(without_a_compiler_a_warm_cache_runs_fused_until_a_header_changes);
    TEST(a_fused_kernel_that_does_not_compile_is_reported_once);
    return test_run();
}
