/* Tests of spaces and forms, on several ranks. Each rank checks its own answers. */
#include "examples/programs.h"

static void cases_hold_on_three_ranks(void **state)
{
    use_ranks(3);
    /* A rank that went on to its next case would leave the others waiting. */
    test_setenv("CMOCKA_TEST_ABORT", "1");
    test_setenv("CMOCKA_MESSAGE_OUTPUT", "TAP");
    test_setenv("ELSTAR_TEST_EXCLUDE", NULL);
    test_setenv("ELSTAR_TEST_FILTER", NULL);
    const outcome finished = run(test_format("../tests/%s", (const char *)*state), " ");
    test_setenv("CMOCKA_TEST_ABORT", NULL);
    assert_that(finished.status == 0, "status %d: %s%s", finished.status, finished.output,
                finished.errors);
    assert_int_equal(count_of(finished.output, "ok 1 "), 3);
}

int main(void)
{
    TEST_WITH(cases_hold_on_three_ranks, "mesh/probes");
    TEST_WITH(cases_hold_on_three_ranks, "mesh/rollers");
    TEST_WITH(cases_hold_on_three_ranks, "form/changes");
    TEST_WITH(cases_hold_on_three_ranks, "form/steps");
    TEST_WITH(cases_hold_on_three_ranks, "form/results");
    TEST_WITH(cases_hold_on_three_ranks, "form/solves");
    TEST_WITH(cases_hold_on_three_ranks, "form/systems");
    return test_run();
}
