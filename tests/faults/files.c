/* Output and kernels when the disk is full, the process is killed, or a path is awkward. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "faults/advection.h"
#include "faults/child.h"

/* Every kind of file is longer than the room. */
enum { SIDE = 12, LENGTH = SIDE * SIDE * ADVECTION_NODES, ROOM_BYTES = 200 };

static const char *const kinds[] = {"checkpoint", "state", "mesh", "timeline", "graph"};
static const char awkward_name[] = "it's \"a\" $(b) `c`; %s d\\ *\n\xc3\xa9";

static advection scene;
static const char *folder;

static void begin(void)
{
    setenv("STARPU_NCPU", "1", 1);
    assert_ok(advection_create(SIDE, &scene));
    assert_ok(elstar_vector_fill(scene.u, 1));
}

static elstar_status write_kind(const char *kind, const char *path)
{
    if (strcmp(kind, "checkpoint") == 0)
        return elstar_dg_write_checkpoint(scene.dg, path, NULL, scene.u,
                                          ELSTAR_OPTIONS(elstar_clock, .steps = 3));
    if (strcmp(kind, "state") == 0)
        return elstar_dg_write_vtu(scene.dg, path, 0, NULL);
    if (strcmp(kind, "mesh") == 0)
        return elstar_mesh_write_vtu(scene.mesh, path, 0, NULL);
    assert_ok(elstar_runtime_record(scene.runtime));
    for (int i = 0; i < 4; i++)
        assert_ok(elstar_vector_invert(scene.u));
    const bool timeline = strcmp(kind, "timeline") == 0;
    return elstar_runtime_write_record(scene.runtime, timeline ? path : NULL,
                                       timeline ? NULL : path);
}

static void limit_files(rlim_t bytes)
{
    struct rlimit limit;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &limit), 0);
    limit.rlim_cur = bytes < limit.rlim_max ? bytes : limit.rlim_max;
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
}

static void run_in_child(void (*work)(void *))
{
    folder = test_directory();
    child_finish(child_start(work, NULL));
}

static void fill_the_disk(void *unused)
{
    (void)unused;
    begin();
    signal(SIGXFSZ, SIG_IGN);
    for (int k = 0; k < COUNT(kinds); k++) {
        const char *path = test_format("%s/%s", folder, kinds[k]);
        test_write_file(path, "old", 3);
        limit_files(ROOM_BYTES);
        const elstar_status status = write_kind(kinds[k], path);
        limit_files(RLIM_INFINITY);
        assert_fails(status, ELSTAR_ERROR_FILE, path, "too large");
        assert_string_equal(test_read_file(path, NULL), "old");
        assert_int_equal(files_in(folder), k + 1);
        assert_fails(write_kind(kinds[k], "/dev/full"), ELSTAR_ERROR_FILE, "No space");
        assert_ok(write_kind(kinds[k], path));
        assert_string_not_equal(test_read_file(path, NULL), "old");
    }
}

static void a_full_disk_is_reported_and_spares_the_old_file(void **state)
{
    (void)state;
    run_in_child(fill_the_disk);
}

static void die(int signal)
{
    (void)signal;
    raise(SIGKILL);
}

/* The limit's signal comes in the middle of the file, on every run. */
static void die_while_writing(void *kind)
{
    const char *path = test_format("%s/file", folder);
    begin();
    assert_ok(write_kind(kind, path));
    size_t bytes = 0;
    const char *whole = test_read_file(path, &bytes);
    test_write_file(test_format("%s/copy", folder), whole, bytes);
    assert_ok(elstar_vector_fill(scene.u, 2));
    signal(SIGXFSZ, die);
    limit_files(bytes / 2);
    write_kind(kind, path);
}

static void restart(void *unused)
{
    (void)unused;
    const char *path = test_format("%s/file", folder);
    elstar_clock clock = {.size = sizeof clock};
    double sum = 0;
    begin();
    assert_ok(elstar_vector_fill(scene.u, 0));
    assert_ok(elstar_dg_read_checkpoint(scene.dg, path, NULL, scene.u, &clock));
    assert_ok(elstar_vector_sum(scene.u, &sum));
    assert_true(sum == LENGTH && clock.steps == 3);
    assert_ok(write_kind("checkpoint", path));
}

static void a_kill_while_writing_spares_the_old_file(void **state)
{
    folder = test_directory();
    child *writer = child_start(die_while_writing, *state);
    const int status = child_wait(writer);
    assert_that(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL, "status %#x:\n%s", status,
                test_read_file(writer->output_path, NULL));
    size_t bytes = 0, copied = 0;
    const char *file = test_read_file(test_format("%s/file", folder), &bytes);
    const char *copy = test_read_file(test_format("%s/copy", folder), &copied);
    assert_int_equal(bytes, copied);
    assert_memory_equal(file, copy, bytes);
    if (strcmp(*state, "checkpoint") == 0)
        child_finish(child_start(restart, NULL));
}

static elstar_status square_state(const elstar_qfunction_options *options)
{
    elstar_dg_info info = {.size = sizeof info};
    elstar_qfunction *square = NULL;
    elstar_vector *result = NULL;
    double sum = 0;
    assert_ok(elstar_dg_describe(scene.dg, &info));
    assert_ok(elstar_vector_create(info.layout, &result));
    assert_ok(elstar_vector_fill(scene.u, 3));
    assert_ok(elstar_qfunction_create(scene.runtime, options, &square));
    const elstar_status status =
        elstar_qfunction_apply(square, 2, (elstar_vector *[]){scene.u, scene.u}, 1, &result);
    if (status == ELSTAR_OK) {
        assert_ok(elstar_vector_sum(result, &sum));
        assert_near(sum, 9 * LENGTH, 0);
    }
    return status;
}

/* The source is new to the cache, because it holds the name of a new folder. */
static void compile_on_a_full_disk(void *unused)
{
    (void)unused;
    setenv("TMPDIR", folder, 1);
    begin();
    const elstar_qfunction_options options = {
        .size = sizeof options, .name = "mass", .source = physics_text, .source_name = folder};
    signal(SIGXFSZ, SIG_IGN);
    limit_files(ROOM_BYTES);
    const elstar_status status = square_state(&options);
    limit_files(RLIM_INFINITY);
    assert_fails(status, ELSTAR_ERROR_FILE, folder, "too large", "TMPDIR");
    assert_int_equal(files_in(folder), 0);
    assert_ok(square_state(&options));
}

static void a_full_disk_under_the_compiler_is_reported(void **state)
{
    (void)state;
    run_in_child(compile_on_a_full_disk);
}

static void use_awkward_paths(void *unused)
{
    (void)unused;
    folder = test_format("%s/%s", folder, awkward_name);
    assert_int_equal(mkdir(folder, 0700), 0);
    assert_int_equal(chdir(folder), 0);
    begin();
    for (int k = 0; k < COUNT(kinds); k++)
        assert_ok(write_kind(kinds[k], test_format("%s/-%s%s", folder, awkward_name, kinds[k])));
    assert_int_equal(files_in(folder), COUNT(kinds));
    elstar_clock clock = {.size = sizeof clock};
    assert_ok(elstar_dg_read_checkpoint(scene.dg, test_format("-%scheckpoint", awkward_name), NULL,
                                        scene.u, &clock));
    assert_int_equal(clock.steps, 3);

    static const char outer[] = "#include \"it's inner.h\"\n";
    const char *path = test_format("%s/%s", awkward_name, awkward_name);
    assert_int_equal(mkdir(awkward_name, 0700), 0);
    test_write_file(path, outer, sizeof outer - 1);
    test_write_file(test_format("%s/it's inner.h", awkward_name), physics_text,
                    strlen(physics_text));
    assert_ok(square_state(ELSTAR_OPTIONS(elstar_qfunction_options, .name = "mass", .path = path)));
}

static void paths_may_hold_spaces_and_quotes(void **state)
{
    (void)state;
    run_in_child(use_awkward_paths);
}

int main(void)
{
    TEST(a_full_disk_is_reported_and_spares_the_old_file);
    TEST_WITH(a_kill_while_writing_spares_the_old_file, "checkpoint");
    TEST_WITH(a_kill_while_writing_spares_the_old_file, "state");
    TEST(a_full_disk_under_the_compiler_is_reported);
    TEST(paths_may_hold_spaces_and_quotes);
    return test_run();
}
