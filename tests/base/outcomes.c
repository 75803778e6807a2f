/* Cases that pass, skip, fail and crash on purpose, for harness.sh. */
#include <math.h>
#include <pthread.h>
#include <signal.h>

#include "support/test.h"

static void passes(void **state)
{
    (void)state;
    assert_close(0.1 + 0.2, 0.3, 1e-15);
}

static void skips(void **state)
{
    (void)state;
    test_skip("for a reason");
}

static void is_too_far(void **state)
{
    (void)state;
    assert_close(1 + 1e-11, 1, 1e-12);
}

static void compares_a_nan(void **state)
{
    (void)state;
    const double actual[] = {1, NAN, 3}, expected[] = {1, 2, 3};
    assert_all_close(3, actual, expected, INFINITY);
}

static void expects_a_failure(void **state)
{
    (void)state;
    assert_fails(ELSTAR_OK, ELSTAR_ERROR_ARGUMENT);
}

static void *crash(void *unused)
{
    raise(SIGSEGV);
    return unused;
}

static void crashes_in_a_thread(void **state)
{
    (void)state;
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, crash, NULL), 0);
    pthread_join(thread, NULL);
}

int main(void)
{
    TEST(passes);
    TEST(skips);
    TEST(is_too_far);
    TEST(compares_a_nan);
    TEST(expects_a_failure);
    TEST(crashes_in_a_thread);
    return test_run();
}
