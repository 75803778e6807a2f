/* Finds qfunction sources that would change each other's meaning in one kernel. C has no
 * namespaces. Two definitions of one name do not compile, which is caught later; but macros, and
 * the include guards among them, reach the next source silently. The sources are bundles. */
#include <string.h>

#include "jit/bundle.h"
#include "jit/lexer.h"
#include "plan/plan.h"

/* Whole lines. */
struct lines {
    const char *first, *end;
};

static struct lines all_of(const char *text)
{
    return (struct lines){text, text + strlen(text)};
}

static size_t length_of(const char *line)
{
    return (size_t)(line_after(line) - line);
}

static bool mentions(struct lines lines, struct token name)
{
    for (const char *at = lines.first;
         (at = memmem(at, (size_t)(lines.end - at), name.text, (size_t)name.length)); at++)
        if (token_equals(token_at(at), name) &&
            (at == lines.first || !token_is_name((struct token){at - 1, 1})))
            return true;
    return false;
}

/* What a directive names; of length 0 if the line is another. */
static struct token named_by(const char *line, const char *directive)
{
    const struct token word = directive_of(line);
    return token_is(word, directive) ? token_after(word) : (struct token){line, 0};
}

static bool starts_with(const char *line, const char *start)
{
    return strncmp(line, start, strlen(start)) == 0;
}

/* The order of a bundle's files is not known, so only an #undef in the same file counts. */
static bool leaves_defined(const char *source, struct token macro)
{
    bool defined = false;
    for (const char *line = source; macro.length > 0 && *line; line = line_after(line)) {
        if (defined && (starts_with(line, BUNDLE_BEGIN) || starts_with(line, BUNDLE_END)))
            return true;
        if (token_equals(named_by(line, "define"), macro))
            defined = true;
        else if (token_equals(named_by(line, "undef"), macro))
            defined = false;
    }
    return defined;
}

/* From an #if to its #endif. */
static struct lines branches_from(const char *first)
{
    const char *line = first;
    for (int depth = 0; *line && (line == first || depth > 0); line = line_after(line)) {
        const struct token word = directive_of(line);
        depth += starts_with(word.text, "if") - token_is(word, "endif");
    }
    return (struct lines){first, line};
}

/* Whether a part of `second` that a guard of `first` skips, and so stands in for, has the macro. */
static bool skipped_part_mentions(const char *first, const char *second, struct token macro)
{
    const char *files = strstr(second, BUNDLE_BEGIN);
    for (const char *line = second; *line; line = line_after(line)) {
        if (!leaves_defined(first, named_by(line, "ifndef")))
            continue;
        const struct lines skipped = branches_from(line);
        const bool includes =
            memmem(line, (size_t)(skipped.end - line), BUNDLE_PREFIX, strlen(BUNDLE_PREFIX));
        if (mentions(skipped, macro) || (includes && files && mentions(all_of(files), macro)))
            return true;
    }
    return false;
}

static const char *next_code(const char *line, const char *end)
{
    while (line < end && (token_at(line).length == 0 || token_is(directive_of(line), "line")))
        line = line_after(line);
    return line;
}

static bool have_same_code(struct lines a, struct lines b)
{
    for (;; a.first = line_after(a.first), b.first = line_after(b.first)) {
        a.first = next_code(a.first, a.end);
        b.first = next_code(b.first, b.end);
        if (a.first == a.end || b.first == b.end)
            return a.first == a.end && b.first == b.end;
        if (strncmp(a.first, b.first, length_of(a.first)) != 0)
            return false;
    }
}

/* The next part from `text` on that begins with #ifndef and #define of `guard`, or an empty one. */
static struct lines guarded_by(const char *text, struct token guard)
{
    const char *end = all_of(text).end;
    for (const char *line = text; *line; line = line_after(line))
        if (token_equals(named_by(line, "ifndef"), guard) &&
            token_equals(named_by(next_code(line_after(line), end), "define"), guard))
            return branches_from(line);
    return (struct lines){end, end};
}

/* Whether the two have different headers under one include guard, of which one would be skipped. */
static bool guard_hides_other_code(const char *first, const char *second, struct token guard)
{
    const struct lines ours = guarded_by(first, guard), theirs = guarded_by(second, guard);
    return ours.first < ours.end && theirs.first < theirs.end && !have_same_code(ours, theirs);
}

static bool disagree(const char *first, const char *second, const char *line, struct token macro)
{
    if (macro.length == 0 || !mentions(all_of(second), macro))
        return false;
    if (memmem(second, strlen(second), line, length_of(line)))
        return guard_hides_other_code(first, second, macro);
    return leaves_defined(first, macro) || skipped_part_mentions(first, second, macro);
}

/* Looks for a macro of `first` that reaches `second`, which does not define it alike. */
static elstar_status check_macros(const struct plan_call *first, const struct plan_call *second)
{
    for (const char *line = first->source; *line; line = line_after(line)) {
        const struct token macro = named_by(line, "define");
        if (disagree(first->source, second->source, line, macro))
            return FAIL(ELSTAR_ERROR_COMPILE, "the sources of %s and %s disagree on the macro %.*s",
                        first->name, second->name, macro.length, macro.text);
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
