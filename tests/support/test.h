/* What every test program uses: cmocka, the list of cases, checks, and shared runtimes.
 *
 *     int main(void)
 *     {
 *         TEST(sum_of_ones_is_the_length);
 *         TEST_ON_DEVICES(dot_is_symmetric);
 *         return test_run();
 *     }
 *
 * A program also runs by hand, from any folder. It reads these variables:
 *
 *     ELSTAR_TEST_FILTER   an extended regular expression: run only the cases that it matches
 *     ELSTAR_TEST_EXCLUDE  the same, for cases to leave out
 *     ELSTAR_TEST_LONG     the same, for cases to skip as too long
 *     ELSTAR_TEST_ALL=1    run every degree and size, where the default is a sample
 *     srcdir, builddir     the tops of the two trees; by default the current folder */
#ifndef ELSTAR_TESTS_TEST_H
#define ELSTAR_TESTS_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <elstar.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))

/* ---- Cases ----------------------------------------------------------------------------------- */

/* `*state` is a copy of the `bytes` bytes at `parameter`, or NULL. */
void test_add(CMUnitTestFunction function, const void *parameter, size_t bytes, const char *name,
              ...) PRINTF_LIKE(4);

#define TEST(function) test_add(function, NULL, 0, #function)

/* `*state` is the string `text`, which also ends the case's name. */
void test_add_with_text(CMUnitTestFunction function, const char *name, const char *text);
#define TEST_WITH(function, text) test_add_with_text(function, #function, text)

/* For a function that begins with test_runtime(*state). */
#define TEST_ON_DEVICES(function) (TEST_WITH(function, "cpu"), TEST_WITH(function, "cuda"))

/* Runs the cases that were added, and returns the program's exit status. */
int test_run(void);

bool test_all_requested(void);

/* Ends the case as skipped. */
_Noreturn void test_skip(const char *reason);

/* ---- What ends with the case ----------------------------------------------------------------- */

/* Calls `release(pointer)` when the case ends, however it ends, latest first. */
void test_defer(void (*release)(void *), void *pointer);

/* The same, after the last case. */
void test_defer_to_exit(void (*release)(void *), void *pointer);

/* Destroys an object when the case ends: DEFER(elstar_vector_destroy, x). */
#define DEFER(destroy, object) test_defer((void (*)(void *))(destroy), object)

/* `count` zeroed items. */
void *test_allocate(int64_t count, size_t item_bytes) __attribute__((returns_nonnull));
#define NEW(type, count) ((type *)test_allocate(count, sizeof(type)))

char *test_format(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

/* Sets a variable of the environment, or with NULL removes it. */
void test_setenv(const char *name, const char *value);

/* A new, empty folder, under $TMPDIR. */
const char *test_directory(void);

/* `relative` under the top of the source tree, and of the build tree. */
const char *test_source_path(const char *relative);
const char *test_build_path(const char *relative);

/* The text has a NUL after its `*bytes` bytes. `bytes` may be NULL. */
char *test_read_file(const char *path, size_t *bytes);
void test_write_file(const char *path, const void *contents, size_t bytes);

/* ---- Runtimes -------------------------------------------------------------------------------- */

/* A runtime with these `devices`, or with NULL the default ones, that all cases share and none
 * destroys. It skips the case if `devices` names CUDA and there is no GPU. */
elstar_runtime *test_runtime(const char *devices);

/* A runtime that ends with the case, and skips in the same way. StarPU stays started. */
elstar_runtime *test_new_runtime(const elstar_runtime_options *options);

elstar_runtime_info test_runtime_info(elstar_runtime *runtime);
elstar_statistics test_statistics(elstar_runtime *runtime);

/* ---- Checks. A NaN fails every one that compares numbers. ------------------------------------ */

_Noreturn void test_fail_at(const char *file, int line, const char *format, ...) PRINTF_LIKE(3);
#define fail_with(...) test_fail_at(__FILE__, __LINE__, __VA_ARGS__)

/* assert_that(count > 0, "only %d tasks", count) */
#define assert_that(condition, ...) ((condition) ? (void)0 : fail_with(__VA_ARGS__))

#define assert_ok(call)                                                                            \
    assert_that((call) == ELSTAR_OK, "%s failed: %s", #call, elstar_error_message())

/* The call returns `status`, with a message that holds each of the strings that follow, if any:
 * assert_fails(elstar_mesh_read(...), ELSTAR_ERROR_MESH, "pipe.msh:9120", "folded"). */
#define assert_fails(call, ...)                                                                    \
    test_check_failure(__FILE__, __LINE__, #call, call, __VA_ARGS__, (const char *)NULL)

#define assert_contains(text, words) test_check_contains(__FILE__, __LINE__, text, words)

/* |actual - expected| <= tolerance */
#define assert_near(actual, expected, tolerance)                                                   \
    test_check_near(__FILE__, __LINE__, #actual, actual, expected, tolerance)

/* |actual - expected| <= tolerance |expected| */
#define assert_close(actual, expected, tolerance)                                                  \
    assert_all_close(1, (double[]){actual}, (double[]){expected}, tolerance)

/* max |actual - expected| <= tolerance max |expected|, over at least one value */
#define assert_all_close(count, actual, expected, tolerance)                                       \
    test_check_all_close(__FILE__, __LINE__, #actual, count, actual, expected, tolerance)

void test_check_failure(const char *file, int line, const char *call, elstar_status actual,
                        int expected, ...) __attribute__((sentinel));
void test_check_contains(const char *file, int line, const char *text, const char *words);
void test_check_near(const char *file, int line, const char *what, double actual, double expected,
                     double tolerance);
void test_check_all_close(const char *file, int line, const char *what, int64_t count,
                          const double *actual, const double *expected, double tolerance);

/* ---- Random numbers, which start from the same seed in every case ---------------------------- */

/* In [-1, 1), and exact in single precision. */
double test_random(void);
double *test_random_array(int64_t count);

/* In [0, limit). */
int64_t test_random_below(int64_t limit);

/* 0 to count - 1, shuffled. */
int64_t *test_random_order(int64_t count);

void test_random_restart(void);

#endif
