/* Any text is refused, or becomes source that holds nothing but arithmetic on earlier steps. This
 * file stands in for examples/programs/common/program.c, whose refusal would end the process. */
#include <ctype.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include "common/expression_steps.h"
#include "common/program.h"
#include "faults/fuzz.h"

const char *const fuzz_inputs[] = {"tests/faults/inputs/expression/*", NULL};

static jmp_buf refusal;
static void *allocations[8]; /* by one parse */
static int allocation_count;

static void *noted(void *memory)
{
    INSIST(memory && allocation_count < COUNT(allocations));
    return allocations[allocation_count++] = memory;
}

void *allocate(int64_t count, size_t size)
{
    return noted(calloc(count > 0 ? (size_t)count : 1, size));
}

char *format_text(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    INSIST(vasprintf(&text, format, arguments) >= 0);
    va_end(arguments);
    return noted(text);
}

void fail_usage(const char *format, ...)
{
    char *message = NULL;
    va_list arguments;
    va_start(arguments, format);
    INSIST(vasprintf(&message, format, arguments) >= 0);
    va_end(arguments);
    INSIST(strstr(noted(message), "--flag: ") == message);
    longjmp(refusal, 1);
}

static bool is_allowed_word(const char *word, size_t length, int line)
{
    static const char *const words[] = {"const", "elstar_scalar", "return", "at.x",
                                        "at.y",  "at.z",          "at.t"};
    for (int i = 0; i < COUNT(words); i++)
        if (strlen(words[i]) == length && memcmp(words[i], word, length) == 0)
            return true;
    if (word[0] == 'v' && length > 1 && strspn(word + 1, "0123456789") == length - 1)
        return strtol(word + 1, NULL, 10) <= line;
    return word[length] == '(' && math_function_find(word, length);
}

static void check_source(char *source)
{
    int line = 0;
    for (char *at = source; *at;) {
        if (isdigit((unsigned char)*at)) {
            strtod(at, &at);
        } else if (isalpha((unsigned char)*at)) {
            const size_t length = strspn(at, "abcdefghijklmnopqrstuvwxyz0123456789_.");
            INSIST(is_allowed_word(at, length, line));
            at += length;
        } else {
            INSIST(strchr(" \n(),;=+-*/<>!&|?:", *at));
            line += *at++ == '\n';
        }
    }
}

static void use(expression *formula)
{
    const double here[] = {0.25, -3, 0, 1e3}, there[] = {-1, 2, 7, 0};
    const double a = expression_evaluate(formula, here), b = expression_evaluate(formula, there);
    if (expression_is_constant(formula))
        INSIST((a == b && a == expression_constant(formula)) || (a != a && b != b));
    INSIST(!expression_is_zero(formula) || a == 0);

    char *source = NULL;
    size_t bytes = 0;
    FILE *stream = open_memstream(&source, &bytes);
    INSIST(stream);
    expression_write(formula, stream);
    INSIST(fclose(stream) == 0);
    check_source(source);
    free(source);
    expression_destroy(formula);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    char *text = strndup((const char *)data, bytes);
    INSIST(text);
    allocation_count = 0;
    if (setjmp(refusal) == 0)
        use(expression_parse("--flag", text));
    else
        while (allocation_count > 0)
            free(allocations[--allocation_count]);
    free(text);
    return 0;
}
