/* No output replaces an input or another output, however its path is spelled. */
#include "examples/programs.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void go_back(void *descriptor)
{
    const int folder = *(const int *)descriptor;
    assert_int_equal(fchdir(folder), 0);
    close(folder);
}

/* Moves into a new folder with a mesh and other ways to it, and returns the mesh's text. */
static const char *enter_folder(void)
{
    static int previous;
    const char *mesh = write_two_squares(0), *folder = test_directory();
    char *build = realpath(test_build_path("."), NULL);
    test_defer(free, build);
    test_setenv("builddir", build);
    previous = open(".", O_RDONLY | O_CLOEXEC);
    test_defer(go_back, &previous);
    assert_int_equal(chdir(folder), 0);
    assert_int_equal(rename(mesh, "a.msh"), 0);
    assert_int_equal(mkdir("inner", S_IRWXU), 0);
    assert_int_equal(link("a.msh", "hard"), 0);
    static const char *const links[][2] = {{"a.msh", "soft"},
                                           {"..", "inner/up"},
                                           {"../new", "inner/dangling"},
                                           {"inner/dangling", "chain"}};
    for (int i = 0; i < COUNT(links); i++)
        assert_int_equal(symlink(links[i][0], links[i][1]), 0);
    return test_read_file("a.msh", NULL);
}

static void no_output_replaces_the_mesh(void **state)
{
    (void)state;
    static const char *const cases[] = {
        "--output a.msh", "--output ./a.msh", "--trace inner/../a.msh", "--dag \"$PWD\"/a.msh",
        "--output soft",  "--trace hard",     "--dag inner/up/soft",    ">>a.msh"};
    const char *text = enter_folder();
    for (int i = 0; i < COUNT(cases); i++)
        assert_refused(run("elstar-poisson", "--mesh a.msh %s", cases[i]), 2, "the same file");
    assert_refused(run("elstar-poisson", "--mesh /dev/stdin --output a.msh <hard"), 2,
                   "--mesh /dev/stdin and --output a.msh are the same file");
    assert_refused(run("elstar-elasticity", "--mesh soft --output hard"), 2, "the same file");
    assert_refused(run("elstar-bench", "--mesh soft --trace a.msh"), 2, "the same file");
    assert_string_equal(test_read_file("a.msh", NULL), text);
}

static void no_output_replaces_another_that_is_not_yet_there(void **state)
{
    (void)state;
    static const char *const spellings[] = {"new",          ".//new",         "inner/../new",
                                            "inner/up/new", "inner/dangling", "chain"};
    enter_folder();
    for (int i = 0; i < COUNT(spellings); i++)
        assert_refused(run("elstar-poisson", "--box 3 --output new --dag %s", spellings[i]), 2,
                       "the same file");
    assert_refused(run("elstar-elasticity", "--box 2x2 --output new --trace chain"), 2,
                   "the same file");
    assert_refused(run("elstar-bench", "--trace chain --dag inner/dangling"), 2, "the same file");
    assert_int_equal(access("new", F_OK), -1);
}

static void no_output_replaces_the_results(void **state)
{
    if (*state)
        use_ranks(2);
    enter_folder();
    assert_refused(run("elstar-poisson", "--box 3 --output inner/up/log >log"), 2,
                   "--output inner/up/log and standard output are the same file");
    if (!*state)
        assert_refused(run("elstar-poisson", "--box 3 --dag /dev/stdout"), 2, "standard output");
}

static void devices_and_names_in_other_folders_are_no_clash(void **state)
{
    (void)state;
    enter_folder();
    poisson("--box 3 --output new --trace inner/new");
    assert_int_equal(
        run("elstar-poisson", "--box 3 --trace /dev/null --dag /dev/null >log 2>&1").status, 0);
}

int main(void)
{
    TEST(no_output_replaces_the_mesh);
    TEST(no_output_replaces_another_that_is_not_yet_there);
    TEST(no_output_replaces_the_results);
    TEST_WITH(no_output_replaces_the_results, "on two ranks");
    TEST(devices_and_names_in_other_folders_are_no_clash);
    return test_run();
}
