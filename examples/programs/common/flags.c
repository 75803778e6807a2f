/* A cursor over the command line, and the values that flags take. */
#include "common/flags.h"

#include "common/expression.h"
#include "common/program.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

flags flags_begin(int argc, char *const *argv, const char *const *help)
{
    return (flags){.rest = argc > 0 ? argv + 1 : argv, .help = help};
}

bool flags_next(flags *line)
{
    if (line->attached)
        fail_usage("%s takes no value", line->name);
    if (!*line->rest)
        return false;
    line->argument = *line->rest++;
    if (strcmp(line->argument, "--help") == 0 || strcmp(line->argument, "-h") == 0) {
        for (const char *const *piece = line->help; *piece; piece++)
            fputs(*piece, stdout);
        puts("  --help, --version");
        exit(finish_output());
    }
    if (strcmp(line->argument, "--version") == 0) {
        printf("%s %s\n", program_name, elstar_version());
        exit(finish_output());
    }
    return true;
}

bool flag_is(flags *line, const char *name)
{
    const size_t length = strlen(name);
    if (strncmp(line->argument, name, length) != 0)
        return false;
    const char *after = line->argument + length;
    if (*after != '\0' && *after != '=')
        return false;
    line->name = name;
    line->attached = *after ? after + 1 : NULL;
    return true;
}

void flag_unknown(const flags *line)
{
    if (line->argument[0] == '-')
        fail_usage("unknown flag %s", line->argument);
    fail_usage("'%s' belongs to no flag; put a value with spaces in quotes", line->argument);
}

const char *flag_text(flags *line)
{
    const char *text = line->attached;
    line->attached = NULL;
    if (!text && *line->rest && strncmp(*line->rest, "--", 2) != 0)
        text = *line->rest++;
    if (!text || !*text)
        fail_usage("%s needs a value", line->name);
    return text;
}

int flag_integer(flags *line, int least, int most)
{
    return (int)parse_integer(line->name, flag_text(line), least, most);
}

double flag_positive(flags *line)
{
    const char *text = flag_text(line);
    const double value = parse_real(line->name, text);
    if (value <= 0)
        fail_usage("%s must be positive, not %s", line->name, text);
    return value;
}

int flag_choice(flags *line, const char *const *choices)
{
    return parse_choice(line->name, flag_text(line), choices);
}

/* `demand` begins the message if the text is no arithmetic. */
static double evaluate(const char *demand, const char *text)
{
    char *end = NULL;
    const double plain = strtod(text, &end);
    if (end != text && !*end)
        return plain;
    expression *formula = expression_parse_using(demand, text, 0);
    const double value = expression_constant(formula);
    expression_destroy(formula);
    return value;
}

int64_t parse_integer(const char *flag, const char *text, int64_t least, int64_t most)
{
    char *demand = format_text("%s needs a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
                               flag, least, most, text);
    const double value = evaluate(demand, text);
    if (value != floor(value) || value < (double)least || value > (double)most)
        fail_usage("%s", demand);
    free(demand);
    return (int64_t)value;
}

double parse_real(const char *flag, const char *text)
{
    char *demand = format_text("%s needs a number, not '%s'", flag, text);
    const double value = evaluate(demand, text);
    if (!isfinite(value))
        fail_usage("%s", demand);
    free(demand);
    return value;
}

size_t parse_item_length(const char *text, char separator)
{
    size_t length = 0;
    for (int depth = 0; text[length] && (text[length] != separator || depth > 0); length++)
        depth += (text[length] == '(') - (text[length] == ')');
    return length;
}

int parse_choice(const char *flag, const char *text, const char *const *choices)
{
    for (int i = 0; choices[i]; i++)
        if (strcmp(text, choices[i]) == 0)
            return i;
    char *known = format_text("%s", choices[0]);
    for (int i = 1; choices[i]; i++) {
        char *longer = format_text("%s%s%s", known, choices[i + 1] ? ", " : " or ", choices[i]);
        free(known);
        known = longer;
    }
    fail_usage("%s must be %s, not '%s'", flag, known, text);
}

void parse_list(const char *flag, const char *text, char separator, list *result)
{
    const size_t length = strlen(text);
    if (length >= LIST_BYTES)
        fail_usage("%s takes at most %d characters", flag, LIST_BYTES - 1);
    memcpy(result->text, text, length + 1);
    result->count = 0;
    for (char *item = result->text; item;) {
        if (result->count == LIST_CAPACITY)
            fail_usage("%s takes at most %d items", flag, LIST_CAPACITY);
        result->items[result->count++] = item;
        char *end = item + parse_item_length(item, separator);
        item = *end ? end + 1 : NULL;
        *end = '\0';
    }
}

/* An expression has '=' only in comparisons, so the last other one ends the group's name. */
static const char *find_group_end(const char *text)
{
    const char *end = NULL;
    for (const char *at = text; *at; at++) {
        if (strchr("<>!=", *at) && at[1] == '=')
            at++;
        else if (*at == '=')
            end = at;
    }
    return end;
}

const char *flag_after_group(flags *line, char **group)
{
    const char *text = flag_text(line);
    const char *end = find_group_end(text);
    if (end == text)
        fail_usage("%s has no group before its '='", line->name);
    *group = end ? format_text("%.*s", (int)(end - text), text) : NULL;
    return end ? end + 1 : text;
}
