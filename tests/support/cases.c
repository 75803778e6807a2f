/* Collects a program's cases, runs the chosen ones under cmocka, and cleans up after each. */
#include <errno.h>
#include <regex.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/test.h"

typedef struct deferred {
    void (*release)(void *);
    void *pointer;
    struct deferred *earlier;
} deferred;

static deferred *after_case, *after_program;
static struct CMUnitTest *cases;
static size_t case_count;

static const int crash_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGSYS};
static struct sigaction crash_actions[COUNT(crash_signals)];

static void *allocated(void *pointer)
{
    if (!pointer) {
        puts("Bail out! The tests ran out of memory.");
        exit(EXIT_FAILURE);
    }
    return pointer;
}

static void push(deferred **list, void (*release)(void *), void *pointer)
{
    deferred *item = allocated(malloc(sizeof *item));
    *item = (deferred){release, pointer, *list};
    *list = item;
}

static void release_all(deferred **list)
{
    while (*list) {
        const deferred item = **list;
        free(*list);
        *list = item.earlier;
        item.release(item.pointer);
    }
}

void test_defer(void (*release)(void *), void *pointer)
{
    push(&after_case, release, pointer);
}

void test_defer_to_exit(void (*release)(void *), void *pointer)
{
    push(&after_program, release, pointer);
}

void *test_allocate(int64_t count, size_t item_bytes)
{
    void *items = allocated(calloc(count > 0 ? (size_t)count : 1, item_bytes));
    test_defer(free, items);
    return items;
}

static char *format_text(const char *format, va_list arguments)
{
    char *text = NULL;
    return allocated(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *test_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_text(format, arguments);
    va_end(arguments);
    test_defer(free, text);
    return text;
}

static bool variable_matches(const char *variable, const char *name, bool if_unset)
{
    const char *pattern = getenv(variable);
    if (!pattern || !*pattern)
        return if_unset;
    regex_t expression;
    if (regcomp(&expression, pattern, REG_EXTENDED | REG_NOSUB) != 0) {
        printf("Bail out! %s is not a regular expression.\n", variable);
        exit(EXIT_FAILURE);
    }
    const bool matches = regexec(&expression, name, 0, NULL, 0) == 0;
    regfree(&expression);
    return matches;
}

/* cmocka would answer a crash with a long jump, even from a worker thread, and carry on with locks
 * held. With the earlier handlers back, the program dies and a sanitizer gets to report. */
static void let_crashes_through(void)
{
    for (int i = 0; i < COUNT(crash_signals); i++)
        sigaction(crash_signals[i], &crash_actions[i], NULL);
}

typedef struct test_case {
    CMUnitTestFunction function;
    void *parameter;
    bool is_left_out;
} test_case;

static void run_case(void **state)
{
    const test_case *chosen = *state;
    void *parameter = chosen->parameter;
    if (chosen->is_left_out)
        test_skip("it is one of the longest cases; ELSTAR_TEST_LONG= runs them");
    let_crashes_through();
    test_random_restart();
    chosen->function(&parameter);
}

static int end_case(void **state)
{
    (void)state;
    let_crashes_through();
    release_all(&after_case);
    return 0;
}

static void *copy_until_exit(const void *original, size_t bytes)
{
    void *copy = memcpy(allocated(malloc(bytes)), original, bytes);
    test_defer_to_exit(free, copy);
    return copy;
}

void test_add(CMUnitTestFunction function, const void *parameter, size_t bytes, const char *name,
              ...)
{
    va_list arguments;
    va_start(arguments, name);
    char *full_name = format_text(name, arguments);
    va_end(arguments);
    test_defer_to_exit(free, full_name);
    if (!variable_matches("ELSTAR_TEST_FILTER", full_name, true) ||
        variable_matches("ELSTAR_TEST_EXCLUDE", full_name, false))
        return;

    const test_case added = {function, bytes > 0 ? copy_until_exit(parameter, bytes) : NULL,
                             !test_all_requested() &&
                                 variable_matches("ELSTAR_TEST_LONG", full_name, false)};
    cases = allocated(realloc(cases, (case_count + 1) * sizeof *cases));
    cases[case_count++] =
        (struct CMUnitTest){.name = full_name,
                            .test_func = run_case,
                            .teardown_func = end_case,
                            .initial_state = copy_until_exit(&added, sizeof added)};
}

void test_add_with_text(CMUnitTestFunction function, const char *name, const char *text)
{
    test_add(function, text, strlen(text) + 1, "%s/%s", name, text);
}

int test_run(void)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (int i = 0; i < COUNT(crash_signals); i++)
        sigaction(crash_signals[i], NULL, &crash_actions[i]);
    int failures = 0;
    if (case_count == 0)
        puts("1..0 # SKIP no case was chosen");
    else
        failures =
            _cmocka_run_group_tests(program_invocation_short_name, cases, case_count, NULL, NULL);
    release_all(&after_program);
    free(cases);
    return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

bool test_all_requested(void)
{
    const char *value = getenv("ELSTAR_TEST_ALL");
    return value && *value && strcmp(value, "0") != 0;
}

void test_skip(const char *reason)
{
    printf("# skipping: %s\n", reason);
    skip();
    abort();
}
