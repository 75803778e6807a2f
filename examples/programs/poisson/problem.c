/* The problem as the command line states it. */
#include "poisson/problem.h"

#include "common/program.h"

#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: elstar-poisson (--mesh FILE | --box 8x8x8) [FLAG...]\n"
    "Solves -div(k grad u) + c u = f. Without a boundary flag, u = 0 on the whole boundary.\n"
    "With one, the boundaries that are not named are insulated.\n"
    "\n"
    "An EXPR is arithmetic in x, y, z and pi, with ^, comparisons, ?: and the functions of\n"
    "math.h. A GROUP is a physical name or number, or xmin ... zmax on a box. Flags with a\n"
    "group may be repeated.\n"
    "\nProblem:\n"
    "  --source EXPR                  f (1)\n"
    "  --conductivity [GROUP=]EXPR    k, which must be positive (1)\n"
    "  --reaction EXPR                c, which must not be negative (0)\n"
    "  --dirichlet [GROUP=]EXPR       u, on a group or on the whole boundary\n"
    "  --neumann GROUP=EXPR           k du/dn, along the outward normal\n"
    "  --robin 'GROUP=ALPHA;G'        k du/dn + ALPHA u = G\n"
    "  --exact EXPR                   report the L2 error against this solution\n"
    "  --output FILE.vtu              write the solution for ParaView\n";

/* Sets the flag and the group, and returns the text after the group. */
static const char *take_group(flags *line, condition *item)
{
    item->flag = line->name;
    return flag_after_group(line, &item->group);
}

static void replace(expression **slot, const char *flag, const char *text)
{
    expression_destroy(*slot);
    *slot = expression_parse(flag, text);
}

static void take_material(problem *posed, flags *line)
{
    condition item = {0};
    const char *text = take_group(line, &item);
    if (!item.group) {
        replace(&posed->materials.items[0].values[VALUE], item.flag, text);
        posed->default_conductivity = false;
        return;
    }
    item.values[VALUE] = expression_parse(item.flag, text);
    posed->materials.items[posed->materials.count++] = item;
}

static void take_dirichlet(problem *posed, flags *line)
{
    condition *item = &posed->dirichlet.items[posed->dirichlet.count++];
    const char *text = take_group(line, item);
    item->values[VALUE] = expression_parse(item->flag, text);
}

static void take_neumann(problem *posed, flags *line)
{
    condition *item = &posed->fluxes.items[posed->fluxes.count++];
    const char *text = take_group(line, item);
    if (!item->group)
        fail_usage("--neumann needs GROUP=EXPR, not '%s'", text);
    item->values[ALPHA] = expression_parse(item->flag, "0");
    item->values[VALUE] = expression_parse(item->flag, text);
}

static void take_robin(problem *posed, flags *line)
{
    condition *item = &posed->fluxes.items[posed->fluxes.count++];
    const char *text = take_group(line, item);
    const char *separator = strchr(text, ';');
    if (!item->group || !separator)
        fail_usage("--robin needs 'GROUP=ALPHA;G', in quotes");
    char *alpha = format_text("%.*s", (int)(separator - text), text);
    item->values[ALPHA] = expression_parse("--robin's ALPHA", alpha);
    item->values[VALUE] = expression_parse("--robin's G", separator + 1);
    free(alpha);
}

static bool take_problem_flag(problem *posed, flags *line)
{
    if (flag_is(line, "--source"))
        replace(&posed->source, line->name, flag_text(line));
    else if (flag_is(line, "--reaction"))
        replace(&posed->reaction, line->name, flag_text(line));
    else if (flag_is(line, "--exact"))
        replace(&posed->exact, line->name, flag_text(line));
    else if (flag_is(line, "--conductivity"))
        take_material(posed, line);
    else if (flag_is(line, "--dirichlet"))
        take_dirichlet(posed, line);
    else if (flag_is(line, "--neumann"))
        take_neumann(posed, line);
    else if (flag_is(line, "--robin"))
        take_robin(posed, line);
    else if (flag_is(line, "--output"))
        posed->output_path = flag_text(line);
    else
        return false;
    return true;
}

problem problem_from_flags(int argc, char *const *argv)
{
    static const char *const help[] = {usage, mesh_flags_help, solver_flags_help, run_flags_help,
                                       NULL};
    problem posed = {.source = expression_parse("--source", "1"),
                     .reaction = expression_parse("--reaction", "0"),
                     .materials = {.flags = "--conductivity",
                                   .count = 1,
                                   .items = allocate(argc, sizeof(condition))},
                     .dirichlet = {.flags = "--dirichlet",
                                   .on_sides = true,
                                   .items = allocate(argc, sizeof(condition))},
                     .fluxes = {.flags = "--neumann or --robin",
                                .on_sides = true,
                                .items = allocate(argc, sizeof(condition))},
                     .default_conductivity = true};
    posed.materials.items[0] =
        (condition){.flag = "--conductivity", .values = {expression_parse("--conductivity", "1")}};
    for (flags line = flags_begin(argc, argv, help); flags_next(&line);)
        if (!take_problem_flag(&posed, &line) && !mesh_flags_take(&posed.mesh, &line) &&
            !solver_flags_take(&posed.solver, &line) && !run_flags_take(&posed.run, &line))
            flag_unknown(&line);
    posed.default_boundary = posed.dirichlet.count + posed.fluxes.count == 0;
    if (posed.default_boundary)
        posed.dirichlet.items[posed.dirichlet.count++] =
            (condition){.flag = "--dirichlet", .values = {expression_parse("--dirichlet", "0")}};
    return posed;
}

void problem_destroy(problem *posed)
{
    expression_destroy(posed->source);
    expression_destroy(posed->reaction);
    expression_destroy(posed->exact);
    conditions_destroy(&posed->materials);
    conditions_destroy(&posed->dirichlet);
    conditions_destroy(&posed->fluxes);
}
