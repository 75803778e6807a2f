/* Another thread may read the environment while Elstar gives StarPU its settings. */
#include "support/test.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/environment.h"

static int changes;

// NOLINTBEGIN(bugprone-reserved-identifier)
int __real_setenv(const char *name, const char *value, int overwrite);
int __real_unsetenv(const char *name);

int __wrap_setenv(const char *name, const char *value, int overwrite)
{
    changes++;
    return __real_setenv(name, value, overwrite);
}

int __wrap_unsetenv(const char *name)
{
    changes++;
    return __real_unsetenv(name);
}
// NOLINTEND(bugprone-reserved-identifier)

static const char *listed(char *const *entries)
{
    const char *text = "";
    while (*entries)
        text = test_format("%s\n%s", text, *entries++);
    return text;
}

/* A reader may be anywhere in any array that has ever been the environment. */
static void no_array_that_a_reader_may_hold_changes(void **state)
{
    (void)state;
    test_setenv("ELSTAR_TEST_GIVEN", "user");
    struct defaults defaults = {0};
    char **before = environ;
    const char *all_before = listed(before);
    assert_ok(defaults_add(&defaults, "ELSTAR_TEST_GIVEN", "default"));
    assert_ok(defaults_add(&defaults, "ELSTAR_TEST_FIRST", "1"));
    assert_ok(defaults_add(&defaults, "ELSTAR_TEST_SECOND", "2"));
    char **during = environ;
    const char *all_during = listed(during), *value = getenv("ELSTAR_TEST_FIRST");
    assert_string_equal(getenv("ELSTAR_TEST_GIVEN"), "user");
    defaults_remove(&defaults);
    assert_string_equal(value, "1");
    assert_string_equal(listed(before), all_before);
    assert_string_equal(listed(during), all_during);
    assert_string_equal(listed(environ), all_before);
}

/* As MPI and hwloc do while they start. */
static void what_a_library_sets_meanwhile_stays(void **state)
{
    (void)state;
    struct defaults defaults = {0};
    assert_ok(defaults_add(&defaults, "ELSTAR_TEST_FIRST", "1"));
    test_setenv("ELSTAR_TEST_LIBRARY", "set");
    defaults_remove(&defaults);
    assert_null(getenv("ELSTAR_TEST_FIRST"));
    assert_string_equal(getenv("ELSTAR_TEST_LIBRARY"), "set");
}

static void a_runtime_starts_without_setenv(void **state)
{
    (void)state;
    changes = 0;
    test_runtime(NULL);
    assert_int_equal(changes, 0);
}

int main(void)
{
    TEST(no_array_that_a_reader_may_hold_changes);
    TEST(what_a_library_sets_meanwhile_stays);
    TEST(a_runtime_starts_without_setenv);
    return test_run();
}
