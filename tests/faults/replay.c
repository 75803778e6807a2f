/* Stands in for libFuzzer: gives a harness each of its inputs once. */
#include <glob.h>

#include "faults/fuzz.h"
#include "support/test.h"

static void inputs_pass(void **state)
{
    glob_t *files = NEW(glob_t, 1);
    assert_int_equal(glob(test_source_path(*state), 0, NULL, files), 0);
    DEFER(globfree, files);
    for (size_t i = 0; i < files->gl_pathc; i++) {
        size_t bytes = 0;
        const char *contents = test_read_file(files->gl_pathv[i], &bytes);
        printf("# %s\n", files->gl_pathv[i]);
        LLVMFuzzerTestOneInput((const uint8_t *)contents, bytes);
    }
}

int main(void)
{
    for (const char *const *pattern = fuzz_inputs; *pattern; pattern++)
        TEST_WITH(inputs_pass, *pattern);
    return test_run();
}
