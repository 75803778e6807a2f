/* What several ranks write and read: one file each, as on one rank. */
#include "examples/programs.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mesh/vtk.h"

static const char blast[] = "--box 5x4 --domain -1:1 --state blast --shock-capturing";

static void checkpoints_restart_on_any_number_of_ranks(void **state)
{
    const char *flags = test_format("%s --refine 1 --boundary xmin=wall --boundary xmax=outflow %s",
                                    blast, devices_flag(*state));
    const char *path = test_format("%s/saved", test_directory());
    const json *unbroken = euler("%s --max-steps 8", flags);
    euler("%s --max-steps 2 --checkpoint '%s'", flags, path);
    static const int counts[] = {3, 2, 1};
    const json *continued = NULL;
    for (int i = 0; i < COUNT(counts); i++) {
        use_ranks(counts[i]);
        continued = euler("%s --max-steps %d --restart '%s' --checkpoint '%s'", flags, 4 + 2 * i,
                          path, path);
    }
    assert_agree(continued, unbroken, "steps time l2.0 l2.1 l2.3", 1e-12);
}

static void history_and_series_are_written_once(void **state)
{
    (void)state;
    const char *texts[2][2];
    for (int k = 0; k < 2; k++) {
        const char *folder = test_directory();
        use_ranks(1 + 2 * k);
        euler("%s --time-step 0.0078125 --final-time 0.04 --output-interval 0.015625 "
              "--output '%s/u.pvd' --history '%s/history'",
              blast, folder, folder);
        texts[k][0] = test_read_file(test_format("%s/u.pvd", folder), NULL);
        texts[k][1] = test_read_file(test_format("%s/history", folder), NULL);
    }
    assert_string_equal(texts[1][0], texts[0][0]);
    char *alone = strchr(texts[0][1], '\n'), *shared = strchr(texts[1][1], '\n');
    assert_int_equal(count_of(texts[1][1], "\n"), 8);
    while (alone[1] != '\0')
        assert_near(strtod(shared + 1, &shared), strtod(alone + 1, &alone), 1e-12);
}

static const char bilinear[] = "--degree 2 --source 0 --dirichlet '1+x*y'";

/* Three of the nine ranks have no cells. */
static void vtk_and_meshio_read_one_data_set(void **state)
{
    const char *folder = test_directory(), *path = test_format("%s/u.%s", folder, (char *)*state);
    use_ranks(9);
    poisson("--box 3x2 %s --output '%s'", bilinear, path);
    assert_vtk_script_passes("tests/ranks/check_pieces.py", path);
    use_ranks(2);
    euler("%s --max-steps 1 --output '%s/flow.%s'", blast, folder, (char *)*state);
    assert_meshio_agrees_with_vtk(folder);
}

/* Each rank has several blocks of each array, and shares one with the next. */
static void assert_all_cells_are_right(const char *path)
{
    enum { SIDE = 96, CELLS = SIDE * SIDE };
    static const int steps[9][2] = {{0, 0}, {2, 0}, {2, 2}, {0, 2}, {1, 0},
                                    {2, 1}, {1, 2}, {0, 1}, {1, 1}};
    const int64_t count = vtu_point_count(path);
    const double *points = vtu_array(path, "Points", 3 * count), *u = vtu_array(path, "u", count);
    const int64_t *nodes = vtu_array(path, "connectivity", 9 * CELLS);
    const int64_t *ends = vtu_array(path, "offsets", CELLS);
    int *uses = NEW(int, CELLS);
    for (int cell = 0; cell < CELLS; cell++, nodes += 9) {
        const double *corner = &points[3 * nodes[0]];
        assert_int_equal(ends[cell], 9 * (cell + 1));
        assert_int_equal(uses[(int)(SIDE * (corner[0] + SIDE * corner[1]) + 0.5)]++, 0);
        for (int n = 0; n < 9; n++) {
            const double *x = &points[3 * nodes[n]];
            for (int axis = 0; axis < 2; axis++)
                assert_near(x[axis], corner[axis] + steps[n][axis] / (2.0 * SIDE), 1e-14);
            assert_near(u[nodes[n]], 1 + x[0] * x[1], 1e-6);
        }
    }
}

static void ranks_write_their_parts_of_one_file(void **state)
{
    (void)state;
    const char *path = test_format("%s/u.vtu", test_directory());
    use_ranks(3);
    poisson("--box 96x96 %s --output '%s'", bilinear, path);
    assert_all_cells_are_right(path);
}

/* As a folder that only rank 0 sees, a pipe makes the others send their parts. */
static void parts_that_ranks_cannot_write_go_through_the_first(void **state)
{
    (void)state;
    const char *folder = test_directory(), *pipe = test_format("%s/pipe", folder);
    use_ranks(3);
    assert_refused(run("elstar-poisson", "--box 3x2 %s --output /dev/full", bilinear), 1,
                   "No space");
    assert_int_equal(mkfifo(pipe, 0600), 0);
    /* NOLINTNEXTLINE(cert-env33-c): the test made the path */
    FILE *reader = popen(test_format("cd '%s' && timeout 600 cat pipe >u.vtu", folder), "w");
    assert_non_null(reader);
    poisson("--box 96x96 %s --output '%s'", bilinear, pipe);
    assert_int_equal(pclose(reader), 0);
    assert_all_cells_are_right(test_format("%s/u.vtu", folder));
}

static void a_part_that_fails_leaves_all_old_files(void **state)
{
    (void)state;
    static const char *const kept[] = {"u.pvtu", "u_part0.vtu"};
    const char *folder = test_directory();
    for (int i = 0; i < COUNT(kept); i++)
        test_write_file(test_format("%s/%s", folder, kept[i]), "old", 3);
    assert_int_equal(symlink("/dev/full", test_format("%s/u_part1.vtu", folder)), 0);
    use_ranks(2);
    assert_refused(run("elstar-poisson", "--box 3x2 %s --output '%s/u.pvtu'", bilinear, folder), 1,
                   "u_part1.vtu: No space");
    for (int i = 0; i < COUNT(kept); i++)
        assert_string_equal(test_read_file(test_format("%s/%s", folder, kept[i]), NULL), "old");
    glob_t left;
    assert_int_equal(glob(test_format("%s/*.part", folder), 0, NULL, &left), GLOB_NOMATCH);
}

static void the_trace_has_every_rank_and_its_messages(void **state)
{
    (void)state;
    const char *path = test_format("%s/trace.json", test_directory());
    use_ranks(2);
    euler("%s --max-steps 1 --trace '%s'", blast, path);
    const char *text = test_read_file(path, NULL);
    assert_true(json_has(json_parse(text), "traceEvents.0.pid"));
    assert_true(count_of(text, "\"to\":0") >= 5 && count_of(text, "\"to\":1") >= 5);
}

static void ranks_share_a_cold_cache(void **state)
{
    (void)state;
    use_ranks(4);
    test_setenv("ELSTAR_CACHE_DIR", test_directory());
    test_setenv("STARPU_HOME", test_directory());
    static const char flags[] = "--box 9 --degree 2 --source 2";
    const json *cold = poisson("%s", flags);
    assert_close(json_number(cold, "energy"), 1.0 / 3, 1e-10);
    assert_true(json_number(cold, "compilations") > 0);
    assert_near(json_number(poisson("%s", flags), "compilations"), 0, 0);
}

int main(void)
{
    TEST_ON_DEVICES(checkpoints_restart_on_any_number_of_ranks);
    TEST(history_and_series_are_written_once);
    TEST_WITH(vtk_and_meshio_read_one_data_set, "vtu");
    TEST_WITH(vtk_and_meshio_read_one_data_set, "pvtu");
    TEST(ranks_write_their_parts_of_one_file);
    TEST(parts_that_ranks_cannot_write_go_through_the_first);
    TEST(a_part_that_fails_leaves_all_old_files);
    TEST(the_trace_has_every_rank_and_its_messages);
    TEST(ranks_share_a_cold_cache);
    return test_run();
}
