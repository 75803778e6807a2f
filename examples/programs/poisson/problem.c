/* The problem as the command line states it. */
#include "poisson/problem.h"

#include "common/files.h"
#include "common/program.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_EIGENVALUES = 1000, MOST_OUTPUTS = 1000000 };
enum { GIVEN = USES_PLACE | USES_TIME, IN_CELLS = GIVEN | USES_SOLUTION };
enum { ON_SIDES = IN_CELLS | USES_NORMAL };

static const char usage[] =
    "Usage: elstar-poisson (--mesh FILE | --box 8x8x8) [FLAG...]\n"
    "Solves m du/dt + w . grad u - div(k grad u) + c u = f. Without a boundary flag, u = 0 on the\n"
    "whole boundary. With one, the boundaries that are not named are insulated.\n"
    "\n"
    "An EXPR is arithmetic in x, y, z, t and pi, with ^, comparisons, ?: and the functions of\n"
    "math.h. Coefficients, sources and fluxes may hold u, and fluxes the normal nx, ny, nz.\n"
    "A GROUP is a physical name or number, or xmin ... zmax on a box. Flags with a group may be\n"
    "repeated.\n"
    "\nProblem:\n"
    "  --source [GROUP=]EXPR          f (1; 0 beside a group that has one)\n"
    "  --conductivity [GROUP=]EXPR    k, which must be positive (1); or KX,KY[,KZ]\n"
    "  --reaction [GROUP=]EXPR        c, which must not be negative (0)\n"
    "  --velocity [GROUP=]WX,WY[,WZ]  w (0)\n"
    "  --capacity [GROUP=]EXPR        m, which must be positive (1)\n"
    "  --dirichlet [GROUP=]EXPR       u, on a group or on the whole boundary\n"
    "  --neumann GROUP=EXPR           k du/dn, along the outward normal\n"
    "  --robin 'GROUP=ALPHA;G'        k du/dn + ALPHA u = G\n"
    "\nTime:\n"
    "  --final-time T                 step from t = 0 to T (the problem is steady)\n"
    "  --initial EXPR                 u at t = 0 (0), or where Newton's method starts\n"
    "  --time-step DT                 a fixed step (chosen from its error)\n"
    "  --time-tolerance E             the relative error that a step may make\n"
    "  --output-interval DT           record probes, and frames of --output FILE.pvd, so often\n"
    "\nResults:\n"
    "  --probe X,Y[,Z]                report u and its gradient at this point\n"
    "  --eigenvalues N                the lowest L of -div(k grad u) + c u = L m u\n"
    "  --exact EXPR                   report the L2 error against this solution\n"
    "  --output FILE.vtu              write the solution for ParaView\n";

static void take_flux(problem *posed, flags *line, bool is_robin)
{
    char *group = NULL;
    const char *text = flag_after_group(line, &group), *separator = strchr(text, ';');
    if (is_robin && (!group || !separator))
        fail_usage("--robin needs 'GROUP=ALPHA;G', in quotes");
    if (!group)
        fail_usage("--neumann needs GROUP=EXPR, not '%s'", text);
    condition *item = conditions_add(&posed->fluxes, line->name, group);
    char *alpha = is_robin ? format_text("%.*s", (int)(separator - text), text) : NULL;
    item->count = 2;
    item->values[ALPHA] = expression_parse_using("--robin's ALPHA", alpha ? alpha : "0", ON_SIDES);
    item->values[VALUE] = is_robin ? expression_parse_using("--robin's G", separator + 1, ON_SIDES)
                                   : expression_parse_using(line->name, text, ON_SIDES);
    free(alpha);
}

static void set_general(conditions *given, const char *text, unsigned variables)
{
    condition *item = conditions_add(given, given->flags, NULL);
    item->values[item->count++] = expression_parse_using(given->flags, text, variables);
}

static bool take_problem_flag(problem *posed, flags *line)
{
    if (flag_is(line, "--source"))
        conditions_take(&posed->source, line, 1, IN_CELLS);
    else if (flag_is(line, "--conductivity"))
        conditions_take(&posed->conductivity, line, MOST_AXES, IN_CELLS);
    else if (flag_is(line, "--reaction"))
        conditions_take(&posed->reaction, line, 1, IN_CELLS);
    else if (flag_is(line, "--velocity"))
        conditions_take(&posed->velocity, line, MOST_AXES, IN_CELLS);
    else if (flag_is(line, "--capacity"))
        conditions_take(&posed->capacity, line, 1, IN_CELLS);
    else if (flag_is(line, "--dirichlet"))
        conditions_take(&posed->dirichlet, line, 1, GIVEN);
    else if (flag_is(line, "--neumann") || flag_is(line, "--robin"))
        take_flux(posed, line, strcmp(line->name, "--robin") == 0);
    else if (flag_is(line, "--exact"))
        set_general(&posed->exact, flag_text(line), GIVEN);
    else if (flag_is(line, "--eigenvalues"))
        posed->eigenvalue_count = flag_integer(line, 1, MOST_EIGENVALUES);
    else
        return false;
    return true;
}

static bool take_time_flag(problem *posed, flags *line)
{
    if (flag_is(line, "--initial")) {
        expression_destroy(posed->initial);
        posed->initial = expression_parse(line->name, flag_text(line));
    } else if (flag_is(line, "--final-time"))
        posed->final_time = flag_positive(line);
    else if (flag_is(line, "--time-step"))
        posed->time_step = flag_positive(line);
    else if (flag_is(line, "--time-tolerance"))
        posed->time_tolerance = flag_positive(line);
    else if (flag_is(line, "--output-interval"))
        posed->output_interval = flag_positive(line);
    else
        return false;
    return true;
}

static void refuse_time(const expression *formula)
{
    if (formula && expression_variables(formula) & USES_TIME)
        fail_usage("%s holds t, which needs --final-time", expression_label(formula));
}

static void check_steady(const problem *posed, const conditions *const *all)
{
    for (int k = 0; all[k]; k++)
        for (int i = 0; i < all[k]->count; i++)
            for (int v = 0; v < all[k]->items[i].count; v++)
                refuse_time(all[k]->items[i].values[v]);
    refuse_time(posed->initial);
    const char *stray = posed->time_step > 0                     ? "--time-step"
                        : posed->time_tolerance > 0              ? "--time-tolerance"
                        : posed->output_interval > 0             ? "--output-interval"
                        : posed->common.writes_series            ? "--output FILE.pvd"
                        : posed->initial && !posed->is_nonlinear ? "--initial of a linear problem"
                                                                 : NULL;
    if (stray)
        fail_usage("%s needs --final-time", stray);
    if (!posed->eigenvalue_count && (posed->capacity.count > 1 || !posed->capacity.is_default))
        warning("--capacity has no effect without --final-time or --eigenvalues");
}

static void classify(problem *posed)
{
    const conditions *const all[] = {&posed->source,   &posed->conductivity, &posed->reaction,
                                     &posed->velocity, &posed->capacity,     &posed->dirichlet,
                                     &posed->fluxes,   &posed->exact,        NULL};
    for (int k = 0; all[k]; k++)
        posed->is_nonlinear |= (conditions_variables(all[k]) & USES_SOLUTION) != 0;
    posed->is_simple = posed->final_time == 0 && !posed->is_nonlinear &&
                       conditions_are_zero(&posed->velocity, 0, MOST_AXES);
    const char *output = posed->common.output_path;
    posed->common.writes_series = output && files_has_suffix(output, ".pvd");
    if (posed->final_time == 0)
        check_steady(posed, all);
    if (posed->eigenvalue_count && !posed->is_simple)
        fail_usage("--eigenvalues needs a problem that is steady, linear and symmetric, so it goes "
                   "with no --final-time, no --velocity and no u in an expression");
    if (posed->time_step > 0 && posed->time_tolerance > 0)
        fail_usage("give either --time-step or --time-tolerance");
    if (posed->output_interval > 0 && output && !posed->common.writes_series)
        fail_usage("--output-interval writes a series, so it needs --output FILE.pvd");
    if (posed->output_interval > 0 && posed->final_time > MOST_OUTPUTS * posed->output_interval)
        fail_usage("--output-interval may divide --final-time into %d parts at most", MOST_OUTPUTS);
    if (!posed->is_simple || posed->eigenvalue_count ||
        (conditions_variables(&posed->fluxes) & USES_NORMAL &&
         !conditions_are_zero(&posed->fluxes, ALPHA, 1)))
        study_flags_widen(&posed->common);
}

problem problem_from_flags(int argc, char *const *argv)
{
    static const char *const help[] = {usage, mesh_flags_help, solver_flags_help, run_flags_help,
                                       NULL};
    problem posed = {.source = conditions_with_default("--source", "1"),
                     .conductivity = conditions_with_default("--conductivity", "1"),
                     .reaction = conditions_with_default("--reaction", "0"),
                     .velocity = conditions_with_default("--velocity", "0"),
                     .capacity = conditions_with_default("--capacity", "1"),
                     .exact = conditions_with_default("--exact", "0"),
                     .dirichlet = {.flags = "--dirichlet", .on_sides = true},
                     .fluxes = {.flags = "--neumann or --robin", .on_sides = true}};
    for (flags line = flags_begin(argc, argv, help); flags_next(&line);)
        if (!take_problem_flag(&posed, &line) && !take_time_flag(&posed, &line))
            study_flags_take(&posed.common, &line);
    if (posed.source.is_default && (posed.source.count > 1 || posed.eigenvalue_count))
        set_general(&posed.source, "0", 0);
    posed.default_boundary = posed.dirichlet.count + posed.fluxes.count == 0;
    if (posed.default_boundary)
        set_general(&posed.dirichlet, "0", 0);
    classify(&posed);
    return posed;
}

void problem_require_axes(const problem *posed, int axes)
{
    for (int i = 0; i < posed->conductivity.count; i++) {
        const int count = posed->conductivity.items[i].count;
        if (count != 1 && count != axes)
            fail_usage("--conductivity needs one value, or one for each of the mesh's axes, which "
                       "are %d and not %d",
                       axes, count);
    }
    for (int i = posed->velocity.is_default; i < posed->velocity.count; i++)
        if (posed->velocity.items[i].count != axes)
            fail_usage("--velocity needs %d components on this mesh, not %d", axes,
                       posed->velocity.items[i].count);
}

void problem_destroy(problem *posed)
{
    expression_destroy(posed->initial);
    conditions *const all[] = {&posed->source,   &posed->conductivity, &posed->reaction,
                               &posed->velocity, &posed->capacity,     &posed->dirichlet,
                               &posed->fluxes,   &posed->exact,        NULL};
    for (int k = 0; all[k]; k++)
        conditions_destroy(all[k]);
}
