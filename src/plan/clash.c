/* Finds qfunction sources that would change each other's meaning in one kernel. C has no
 * namespaces. Two definitions of one name do not compile, which is caught later; but macros, and
 * the include guards among them, reach the next source silently. */
#include <ctype.h>
#include <string.h>

#include "jit/includes.h"
#include "plan/plan.h"

static bool is_in_name(char c)
{
    return c == '_' || isalnum((unsigned char)c);
}

/* Whether `text` has these characters, and not only as part of a longer name. */
static bool mentions(const char *text, const char *end, const char *words, size_t length)
{
    for (const char *at = text; (at = memmem(at, (size_t)(end - at), words, length)); at++)
        if ((at == text || !is_in_name(at[-1])) && !is_in_name(at[length]))
            return true;
    return false;
}

struct name {
    const char *text;
    size_t length;
};

static const char *next_line(const char *line)
{
    return line + strcspn(line, "\n") + 1; /* expanded sources end with a newline */
}

/* What a directive names; of length 0 if the line is another. */
static struct name named_by(const char *line, const char *directive)
{
    struct name name = {source_after_directive(line, directive), 0};
    while (name.text && is_in_name(name.text[name.length]))
        name.length++;
    return name;
}

static bool leaves_defined(const char *source, struct name macro)
{
    bool defined = false;
    for (const char *line = source; macro.length > 0 && *line; line = next_line(line))
        for (int defines = 0; defines < 2; defines++) {
            const struct name name = named_by(line, defines ? "define" : "undef");
            if (name.length == macro.length && memcmp(name.text, macro.text, macro.length) == 0)
                defined = defines;
        }
    return defined;
}

/* Whether a part of `second` that a guard of `first` skips, and so stands in for, has the macro. */
static bool skipped_part_mentions(const char *first, const char *second, struct name macro)
{
    int depth = 0;
    for (const char *line = second; *line; line = next_line(line)) {
        if (depth == 0) {
            depth = leaves_defined(first, named_by(line, "ifndef"));
            continue;
        }
        depth += !!source_after_directive(line, "if") - !!source_after_directive(line, "endif");
        if (mentions(line, next_line(line), macro.text, macro.length))
            return true;
    }
    return false;
}

/* Looks for a macro of `first` that reaches `second`, which does not define it alike. */
static elstar_status check_macros(const struct plan_call *first, const struct plan_call *second)
{
    const size_t length = strlen(second->source);
    for (const char *line = first->source; *line; line = next_line(line)) {
        const struct name macro = named_by(line, "define");
        if (macro.length == 0 ||
            !mentions(second->source, second->source + length, macro.text, macro.length) ||
            memmem(second->source, length, line, (size_t)(next_line(line) - line)))
            continue;
        if (leaves_defined(first->source, macro) ||
            skipped_part_mentions(first->source, second->source, macro))
            return FAIL(ELSTAR_ERROR_COMPILE, "the sources of %s and %s disagree on the macro %.*s",
                        first->name, second->name, (int)macro.length, macro.text);
    }
    return ELSTAR_OK;
}

elstar_status plan_check_sources(const struct plan *plan)
{
    for (int i = 0; i < plan->call_count; i++)
        if (!plan->calls[i].source)
            return FAIL(ELSTAR_ERROR_COMPILE, "qfunction %s has no source", plan->calls[i].name);
    for (int i = 0; i < plan->call_count; i++)
        for (int j = 0; j < plan->call_count; j++) {
            const struct plan_call *first = &plan->calls[i], *second = &plan->calls[j];
            if (strcmp(first->source, second->source) == 0)
                continue;
            if (strcmp(first->name, second->name) == 0)
                return FAIL(ELSTAR_ERROR_COMPILE, "two different qfunctions are both named %s",
                            first->name);
            TRY(check_macros(first, second));
        }
    return ELSTAR_OK;
}
