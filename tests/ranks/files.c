/* What several ranks write and read: one file each, as on one rank. */
#include "examples/programs.h"

#include <stdlib.h>
#include <string.h>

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

/* Three of the nine ranks have no cells. */
static void vtk_reads_one_data_set(void **state)
{
    (void)state;
    const char *path = test_format("%s/u.vtu", test_directory());
    for (int ranks = 2; ranks <= 9; ranks += 7) {
        use_ranks(ranks);
        poisson("--box 3x2 --degree 2 --source 0 --dirichlet '1+x*y' --output '%s'", path);
        assert_vtk_script_passes("tests/ranks/check_pieces.py", path);
    }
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
    TEST(vtk_reads_one_data_set);
    TEST(the_trace_has_every_rank_and_its_messages);
    TEST(ranks_share_a_cold_cache);
    return test_run();
}
