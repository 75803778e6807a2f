/* Checks of statuses, messages and numbers. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/test.h"

void test_fail_at(const char *file, int line, const char *format, ...)
{
    char text[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    /* As TAP comments, so that no line of a message is taken for a result. */
    char *rest = NULL;
    for (char *part = strtok_r(text, "\n", &rest); part; part = strtok_r(NULL, "\n", &rest))
        printf("# %s\n", part);
    _fail(file, line);
    abort();
}

void test_check_contains(const char *file, int line, const char *text, const char *words)
{
    if (!text || !strstr(text, words))
        test_fail_at(file, line, "\"%s\" is missing from: %s", words, text ? text : "NULL");
}

void test_check_failure(const char *file, int line, const char *call, elstar_status actual,
                        int expected, ...)
{
    const char *message = elstar_error_message();
    if (actual == ELSTAR_OK)
        test_fail_at(file, line, "%s succeeded", call);
    if ((int)actual != expected)
        test_fail_at(file, line, "%s gave status %d, not %d: %s", call, actual, expected, message);
    if (!*message)
        test_fail_at(file, line, "%s failed without a message", call);

    const char *missing = NULL;
    va_list list;
    va_start(list, expected);
    for (const char *words; !missing && (words = va_arg(list, const char *));)
        missing = strstr(message, words) ? NULL : words;
    va_end(list);
    if (missing)
        test_check_contains(file, line, message, missing);
}

void test_check_near(const char *file, int line, const char *what, double actual, double expected,
                     double tolerance)
{
    if (!(fabs(actual - expected) <= tolerance))
        test_fail_at(file, line, "%s is %.17g, not within %g of %.17g", what, actual, tolerance,
                     expected);
}

void test_check_all_close(const char *file, int line, const char *what, int64_t count,
                          const double *actual, const double *expected, double tolerance)
{
    if (count < 1)
        test_fail_at(file, line, "%s has no values to compare", what);
    double largest = 0;
    for (int64_t i = 0; i < count; i++) {
        if (!isfinite(expected[i]))
            test_fail_at(file, line, "expected value %" PRId64 " is %g", i, expected[i]);
        largest = fmax(largest, fabs(expected[i]));
    }
    int64_t wrong = 0, first = 0;
    for (int64_t i = 0; i < count; i++)
        if (!(fabs(actual[i] - expected[i]) <= tolerance * largest) && wrong++ == 0)
            first = i;
    if (wrong > 0)
        test_fail_at(file, line,
                     "%s: %" PRId64 " of %" PRId64 " values are off by more than %g of %g;\n"
                     "the first, number %" PRId64 ", is %.17g and should be %.17g",
                     what, wrong, count, tolerance, largest, first, actual[first], expected[first]);
}
