/* Runs the built programs as a user would. */
#include "examples/programs.h"

#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int ranks = 1;

static void use_one_rank(void *unused)
{
    (void)unused;
    ranks = 1;
}

void use_ranks(int count)
{
    if (!getenv("MPIEXEC"))
        test_skip("this build has no MPI, or MPIEXEC is not set");
    ranks = count;
    test_defer(use_one_rank, NULL);
}

/* Open MPI leaks from plug-ins that it unloads before a suppression could name them. */
static const char *launcher(void)
{
    return ranks == 1 ? "" : test_format("env ASAN_OPTIONS=detect_leaks=0 $MPIEXEC -n %d", ranks);
}

outcome run(const char *program, const char *format, ...)
{
    char *flags = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&flags, format, arguments);
    va_end(arguments);
    assert_true(length >= 0);
    test_defer(free, flags);

    const char *folder = test_directory();
    char *output = test_format("%s/output", folder);
    char *errors = test_format("%s/errors", folder);
    char *const command[] = {
        "sh",
        "-c",
        test_format("exec %s \"$0\" </dev/null >\"$1\" 2>\"$2\" %s", launcher(), flags),
        test_format("%s/%s", test_build_path("examples"), program),
        output,
        errors,
        NULL};
    pid_t child = 0;
    int status = 0;
    assert_int_equal(posix_spawnp(&child, "sh", NULL, NULL, command, environ), 0);
    assert_int_equal(waitpid(child, &status, 0), child);
    const outcome finished = {.status = WEXITSTATUS(status),
                              .output = test_read_file(output, NULL),
                              .errors = test_read_file(errors, NULL)};
    assert_that(WIFEXITED(status), "%s %s was killed by signal %d: %s", program, flags,
                WTERMSIG(status), finished.errors);
    return finished;
}

const json *json_of(outcome finished)
{
    assert_that(finished.status == 0, "status %d: %s", finished.status, finished.errors);
    return json_parse(finished.output);
}

void assert_agree(const json *actual, const json *expected, const char *paths, double tolerance)
{
    char *rest = test_format("%s", paths);
    for (const char *path; (path = strsep(&rest, " "));) {
        const double value = json_number(expected, path);
        test_check_near(__FILE__, __LINE__, path, json_number(actual, path), value,
                        tolerance * fabs(value));
    }
}

int count_of(const char *text, const char *words)
{
    int count = 0;
    for (const char *at = text; (at = strstr(at, words)); at++)
        count++;
    return count;
}

void assert_refused(outcome finished, int status, const char *words)
{
    assert_that(finished.status == status, "status %d instead of %d, for '%s': %s", finished.status,
                status, words, finished.errors);
    assert_string_equal(finished.output, "");
    assert_contains(finished.errors, words);
}

const char *shared_mesh(const char *name)
{
    const char *shared = getenv("ELSTAR_SHARED");
    const char *path =
        test_format("%s/meshes/%s", shared ? shared : test_source_path("../shared"), name);
    if (access(path, R_OK) != 0)
        test_skip("the mesh is not there; set ELSTAR_SHARED");
    return path;
}

const char *devices_flag(const char *devices)
{
    /* Another process asks, so that this one holds no GPU and no cores. */
    static double cuda_workers = -1;
    if (strstr(devices, "cuda") && cuda_workers < 0)
        cuda_workers = json_number(json_of(run("elstar-info", "--json")), "workers.cuda");
    if (strstr(devices, "cuda") && cuda_workers == 0)
        test_skip("there is no GPU, or this build has no CUDA");
    return test_format("--devices %s", devices);
}

const char *write_two_squares(int gap)
{
    const int lower = gap ? 5 : 2;
    const int upper = gap ? 8 : 3;
    const char *text = test_format(
        "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
        "$PhysicalNames\n4\n1 6 \"left side\"\n1 7 \"right side\"\n2 1 \"west\"\n2 2 \"east\"\n"
        "$EndPhysicalNames\n"
        "$Nodes\n8\n1 0 0 0\n2 1 0 0\n3 1 1 0\n4 0 1 0\n5 %d 0 0\n6 %d 0 0\n7 %d 1 0\n8 %d 1 0\n"
        "$EndNodes\n"
        "$Elements\n4\n1 1 2 6 1 4 1\n2 1 2 7 2 6 7\n3 3 2 1 1 1 2 3 4\n4 3 2 2 2 %d 6 7 %d\n"
        "$EndElements\n",
        1 + gap, 2 + gap, 2 + gap, 1 + gap, lower, upper);
    const char *path = test_format("%s/squares.msh", test_directory());
    test_write_file(path, text, strlen(text));
    return path;
}

const char *case_mesh(const char *name)
{
    return test_format("--mesh '%s'", test_source_path(test_format("tests/cases/%s.msh", name)));
}
