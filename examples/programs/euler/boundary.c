/* The kind of a part of the boundary, with its values, as --boundary states it. */
#include "euler/boundary.h"

#include "common/flags.h"
#include "common/program.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const boundary_kind_names[] = {"wall",     "no-slip", "isothermal", "state", "outflow",
                                           "pressure", "total",   "far-field",  NULL};

/* A letter for each value, in the order of their numbers. */
static const char letters[] = "rxyzpt";
static const char *const value_names[GIVEN_VALUES] = {"RHO", "VX", "VY", "VZ", "P", "T"};

/* The lists of values that each kind takes, and how a message shows them. */
static const struct form {
    const char *lists[3], *shown;
} forms[] = {[BOUNDARY_WALL] = {{""}, ""},
             [BOUNDARY_NO_SLIP] = {{"", "xy", "xyz"}, "[:VX;VY[;VZ]]"},
             [BOUNDARY_ISOTHERMAL] = {{"t", "txy", "txyz"}, ":T[;VX;VY[;VZ]]"},
             [BOUNDARY_STATE] = {{""}, ""},
             [BOUNDARY_OUTFLOW] = {{""}, ""},
             [BOUNDARY_PRESSURE] = {{"p"}, ":P"},
             [BOUNDARY_TOTAL] = {{"pt"}, ":P0;T0"},
             [BOUNDARY_FAR_FIELD] = {{"rxyp", "rxyzp"}, ":RHO;VX;VY[;VZ];P"}};

static bool begins_with_kind(const char *text)
{
    const size_t length = strcspn(text, ":");
    for (const char *const *name = boundary_kind_names; *name; name++)
        if (strlen(*name) == length && strncmp(text, *name, length) == 0)
            return true;
    return false;
}

/* Both a group's name and a value may hold a '='. */
static const char *find_kind(const char *text)
{
    const char *last = strrchr(text, '=');
    for (const char *at = text + strlen(text); at > text; at--)
        if (at[-1] == '=' && begins_with_kind(at))
            return at;
    return last && !begins_with_kind(text) ? last + 1 : text;
}

static const char *find_list(boundary_kind kind, const char *values)
{
    const struct form *form = &forms[kind];
    size_t count = *values ? 1 : 0;
    for (const char *at = values; *at; at++)
        count += *at == ';';
    for (int i = 0; i < COUNT(form->lists); i++)
        if (form->lists[i] && strlen(form->lists[i]) == count)
            return form->lists[i];
    const char *name = boundary_kind_names[kind];
    fail_usage("--boundary needs '%s%s', in quotes, not '%s%s'", name, form->shown, name, values);
}

static expression *parse_value(int number, const char *text, size_t length)
{
    const double origin[EXPRESSION_VARIABLES] = {0};
    const bool is_velocity = number >= GIVEN_VELOCITY && number < GIVEN_PRESSURE;
    char *label = format_text("--boundary's %s", value_names[number]);
    char *part = format_text("%.*s", (int)length, text);
    expression *formula = expression_parse(label, part);
    const double value = expression_evaluate(formula, origin);
    if (expression_is_constant(formula) && !(isfinite(value) && (is_velocity || value > 0)))
        fail_usage("%s must be %s, not '%s'", label, is_velocity ? "finite" : "positive and finite",
                   part);
    free(part);
    free(label);
    return formula;
}

boundary boundary_parse(const char *text, char **group)
{
    const char *start = find_kind(text), *values = start + strcspn(start, ":");
    char *name = format_text("%.*s", (int)(values - start), start);
    boundary side = {
        .kind = (boundary_kind)parse_choice("--boundary's kind", name, boundary_kind_names)};
    free(name);
    if (start == text + 1)
        fail_usage("--boundary has no group before its '='");
    for (const char *letter = find_list(side.kind, values); *letter; letter++) {
        const int number = (int)(strchr(letters, *letter) - letters);
        const size_t length = strcspn(++values, ";");
        side.values[number] = parse_value(number, values, length);
        side.axes += number >= GIVEN_VELOCITY && number < GIVEN_PRESSURE;
        values += length;
    }
    *group = start > text ? format_text("%.*s", (int)(start - text - 1), text) : NULL;
    return side;
}

void boundary_destroy(boundary *side)
{
    for (int i = 0; i < GIVEN_VALUES; i++)
        expression_destroy(side->values[i]);
}

unsigned boundary_variables(const boundary *side)
{
    unsigned variables = 0;
    for (int i = 0; i < GIVEN_VALUES; i++)
        variables |= side->values[i] ? expression_variables(side->values[i]) : 0;
    return variables;
}
