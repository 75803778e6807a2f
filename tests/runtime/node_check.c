/* elstar-info --check passes on a sound machine, and names the cause on one that is not. */
#include "examples/programs.h"

#include <string.h>
#include <sys/stat.h>

static const json *check_node(void)
{
    const json *result = json_of(run("elstar-info", "--check --cells 64 --json"));
    assert_true(json_number(result, "together.speedup") > 0);
    assert_true(json_number(result, "together.operator") < 1e-12);
    assert_true(json_number(result, "together.solve") < 1e-8);
    assert_true(json_number(result, "together.flow") < 1e-12);
    return result;
}

static void each_device_is_checked(void **state)
{
    if (strcmp(*state, "two-nodes") == 0) {
        test_setenv("HWLOC_COMPONENTS", NULL); /* with which hwloc ignores the next */
        test_setenv("HWLOC_SYNTHETIC", "pack:2 numa:1(memory=4GB) core:1 pu:1");
        test_setenv("STARPU_USE_NUMA", "1");
        test_setenv("STARPU_HOSTNAME", "two-nodes");
        test_setenv("STARPU_NCPU", "2");
        test_setenv("STARPU_NCUDA", "0");
    } else {
        devices_flag("cuda");
    }
    const json *result = check_node();
    int d = 0;
    for (; json_has(result, test_format("devices.%d.name", d)); d++) {
        assert_string_equal(json_string(result, test_format("checks.%d.device", d)),
                            json_string(result, test_format("devices.%d.name", d)));
        assert_true(json_number(result, test_format("checks.%d.dofs_per_second", d)) > 0);
    }
    assert_true(d >= 2);
}

static void each_rank_is_checked(void **state)
{
    (void)state;
    use_ranks(2);
    test_setenv("STARPU_NCPU", "1");
    test_setenv("STARPU_NCUDA", "0");
    const json *result = check_node();
    assert_near(json_number(result, "checks.0.rank"), 0, 0);
    assert_near(json_number(result, "checks.1.rank"), 1, 0);
    assert_string_equal(json_string(result, "checks.1.device"), "cpu0");
}

static outcome check_with_compiler(const char *script)
{
    const char *compiler = test_format("%s/cc", test_directory());
    test_write_file(compiler, script, strlen(script));
    assert_int_equal(chmod(compiler, 0700), 0);
    test_setenv("ELSTAR_CC", compiler);
    test_setenv("ELSTAR_CFLAGS", "-O0");
    test_setenv("ELSTAR_CACHE_DIR", test_directory());
    test_setenv("STARPU_NCPU", "1");
    test_setenv("STARPU_NCUDA", "0");
    return run("elstar-info", "--check --cells 8 --json");
}

static void a_wrong_result_is_named(void **state)
{
    (void)state;
    const outcome failed =
        check_with_compiler("#!/bin/sh\n"
                            "for word; do case $word in *.c)\n"
                            "    sed -i 's/reaction = 1;/reaction = 1.01;/' \"$word\";;\n"
                            "esac; done\n"
                            "exec cc \"$@\"\n");
    assert_int_equal(failed.status, 1);
    assert_contains(failed.output, "\"passed\": false");
    assert_contains(failed.errors, "the operator on cpu0 of rank 0");
    assert_contains(failed.errors, "off the exact result by 3.3e-04");
}

static void a_failure_is_named(void **state)
{
    (void)state;
    const outcome failed = check_with_compiler("#!/bin/sh\necho 'no licence is left'\nexit 1\n");
    assert_refused(failed, 1, "the operator failed on cpu0 of rank 0");
    assert_contains(failed.errors, "no licence is left");
}

int main(void)
{
    TEST_WITH(each_device_is_checked, "two-nodes");
    TEST_WITH(each_device_is_checked, "cuda");
    TEST(each_rank_is_checked);
    TEST(a_wrong_result_is_named);
    TEST(a_failure_is_named);
    return test_run();
}
