/* Cases of the tests of sparse matrices, multigrid and the solver, on several ranks. Each rank
 * checks its own part. The test's time limit catches a hang. */
#include "examples/programs.h"

typedef struct sample {
    const char *program;
    int ranks;
    const char *cases; /* alternatives, each of which begins the name of one case */
} sample;

/* The smallest meshes leave ranks without cells, and the largest keep a coarse level spread. */
static const sample samples[] = {
    {"sparse", 2, "iterations_stay_for_a_solid|the_rows_of_a_vector"},
    {"sparse", 4,
     "the_rows_of_a_scalar|the_factor_is|an_operator_that_is_not|iterations_stay_on_a_finer"},
    {"sparse", 9, "a_small_matrix"},
    {"lu", 3, "a_saddle_point|gmres_needs|entries_that_are_not|a_limit_on"},
    {"hierarchy", 3, "flat_cells|a_wide_range|a_failed_renewal"},
    {"strategy", 2, "a_slow_solve"},
};

static const sample whole_programs[] = {
    {"sparse", 2, ""},    {"sparse", 4, ""},   {"hierarchy", 2, ""},
    {"hierarchy", 3, ""}, {"strategy", 2, ""}, {"strategy", 4, ""},
};

typedef struct variant {
    sample chosen;
    const char *devices;
} variant;

static void cases_hold_on_ranks(void **state)
{
    const variant *given = *state;
    const sample *chosen = &given->chosen;
    devices_flag(given->devices);
    use_ranks(chosen->ranks);
    /* A rank that went on to its next case would leave the others waiting. */
    test_setenv("CMOCKA_TEST_ABORT", "1");
    test_setenv("CMOCKA_MESSAGE_OUTPUT", "TAP");
    test_setenv("ELSTAR_TEST_EXCLUDE", NULL);
    test_setenv("ELSTAR_TEST_FILTER",
                test_format("^(%s).*/%s$", *chosen->cases ? chosen->cases : ".", given->devices));
    const outcome finished = run(test_format("../tests/solver/%s", chosen->program), " ");
    test_setenv("CMOCKA_TEST_ABORT", NULL);
    assert_that(finished.status == 0, "status %d: %s%s", finished.status, finished.output,
                finished.errors);
    const int ended = count_of(finished.output, test_format("/%s", given->devices));
    assert_in_range(ended, (1 + count_of(chosen->cases, "|")) * chosen->ranks, 1000);
    if (count_of(finished.output, "# SKIP") == ended)
        test_skip("this build has no CHOLMOD");
}

static void add(sample chosen, const char *devices)
{
    test_add(cases_hold_on_ranks, &(variant){chosen, devices}, sizeof(variant),
             "cases_hold_on_ranks %s %d %s", chosen.program, chosen.ranks, devices);
}

int main(void)
{
    for (int i = 0; i < COUNT(samples); i++) {
        if (!test_all_requested() || samples[i].ranks > 4)
            add(samples[i], "cpu");
        if (samples[i].ranks == 2)
            add(samples[i], "cuda");
    }
    for (int i = 0; test_all_requested() && i < COUNT(whole_programs); i++)
        add(whole_programs[i], "cpu");
    return test_run();
}
