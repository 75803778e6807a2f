/* The problem as the command line states it. */
#include "elasticity/problem.h"

#include "common/program.h"

#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: elstar-elasticity (--mesh FILE | --box 8x8x8) [FLAG...]\n"
    "Solves for the small displacements of an isotropic elastic body; in 2-D, in plane strain.\n"
    "\n"
    "An EXPR is arithmetic in x, y, z and pi, with ^, comparisons, ?: and the functions of\n"
    "math.h. A GROUP is a physical name or number, or xmin ... zmax on a box. All flags of the\n"
    "problem may be repeated.\n"
    "\nProblem:\n"
    "  --young [GROUP=]E              Young's modulus (1, if no group has one)\n"
    "  --poisson-ratio [GROUP=]NU     above -1 and below 0.5 (0.3)\n"
    "  --clamp GROUP                  hold these sides still\n"
    "  --fix GROUP=x|y|z[:EXPR]       set one component of their displacement (0)\n"
    "  --traction GROUP=TX,TY[,TZ]    a force per area, as an EXPR for each axis\n"
    "  --body-force FX,FY[,FZ]        a force per volume, likewise\n"
    "  --output FILE.vtu              write displacement and von Mises stress for ParaView\n";

static const char *const axes[] = {"x", "y", "z", NULL};

static property property_create(const char *flag, double general, int capacity)
{
    const property made = {.flag = flag,
                           .count = 1,
                           .groups = allocate(capacity, sizeof(char *)),
                           .values = allocate(capacity, sizeof(double))};
    made.values[0] = general;
    return made;
}

static void property_destroy(property *given)
{
    for (int i = 0; i < given->count; i++)
        free(given->groups[i]);
    free((void *)given->groups);
    free(given->values);
}

/* Returns the flag's value. */
static double take_property(property *given, flags *line)
{
    char *group = NULL;
    const double value = parse_real(line->name, flag_after_group(line, &group));
    const int i = group ? given->count++ : 0;
    given->groups[i] = group;
    given->values[i] = value;
    given->has_general = given->has_general || !group;
    return value;
}

static void take_young(problem *posed, flags *line)
{
    const double value = take_property(&posed->young, line);
    if (value <= 0)
        fail_usage("--young must be positive, not %g", value);
}

static void take_poisson_ratio(problem *posed, flags *line)
{
    const double value = take_property(&posed->poisson_ratio, line);
    if (value <= -1 || value >= 0.5)
        fail_usage("--poisson-ratio must be above -1 and below 0.5, not %g", value);
}

static condition *add_condition(conditions *given, const flags *line)
{
    given->items[given->count] = (condition){.flag = line->name};
    return &given->items[given->count++];
}

static void take_clamp(problem *posed, flags *line)
{
    condition *item = add_condition(&posed->supports, line);
    item->group = format_text("%s", flag_text(line));
    for (int axis = 0; axis < MOST_AXES; axis++)
        item->values[axis] = expression_parse(item->flag, "0");
}

static void take_fix(problem *posed, flags *line)
{
    condition *item = add_condition(&posed->supports, line);
    const char *text = flag_after_group(line, &item->group);
    if (!item->group)
        fail_usage("--fix needs GROUP=x|y|z[:EXPR], not '%s'", text);
    const size_t length = strcspn(text, ":");
    char *name = format_text("%.*s", (int)length, text);
    const int axis = parse_choice("--fix's axis", name, axes);
    item->values[axis] = expression_parse(item->flag, text[length] ? &text[length + 1] : "0");
    free(name);
}

/* Commas inside parentheses belong to a function. */
static const char *component_end(const char *text)
{
    for (int depth = 0; *text && (*text != ',' || depth > 0); text++)
        depth += (*text == '(') - (*text == ')');
    return text;
}

static void take_force(conditions *forces, flags *line)
{
    condition *item = add_condition(forces, line);
    const char *text = forces->on_sides ? flag_after_group(line, &item->group) : flag_text(line);
    if (forces->on_sides && !item->group)
        fail_usage("--traction needs GROUP=TX,TY[,TZ], not '%s'", text);
    int count = 0;
    do {
        if (count == MOST_AXES)
            fail_usage("%s has more than %d components", item->flag, MOST_AXES);
        const char *end = component_end(text);
        char *component = format_text("%.*s", (int)(end - text), text);
        item->values[count++] = expression_parse(item->flag, component);
        free(component);
        text = end;
    } while (*text++);
}

static bool take_problem_flag(problem *posed, flags *line)
{
    if (flag_is(line, "--young"))
        take_young(posed, line);
    else if (flag_is(line, "--poisson-ratio"))
        take_poisson_ratio(posed, line);
    else if (flag_is(line, "--clamp"))
        take_clamp(posed, line);
    else if (flag_is(line, "--fix"))
        take_fix(posed, line);
    else if (flag_is(line, "--traction"))
        take_force(&posed->tractions, line);
    else if (flag_is(line, "--body-force"))
        take_force(&posed->body_forces, line);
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
    problem posed = {.young = property_create("--young", 1, argc + 1),
                     .poisson_ratio = property_create("--poisson-ratio", 0.3, argc + 1),
                     .supports = {.flags = "--clamp or --fix", .on_sides = true},
                     .tractions = {.flags = "--traction", .on_sides = true, .add_up = true},
                     .body_forces = {.flags = "--body-force", .add_up = true}};
    posed.supports.items = allocate(argc, sizeof(condition));
    posed.tractions.items = allocate(argc, sizeof(condition));
    posed.body_forces.items = allocate(argc, sizeof(condition));
    for (flags line = flags_begin(argc, argv, help); flags_next(&line);)
        if (!take_problem_flag(&posed, &line) && !mesh_flags_take(&posed.mesh, &line) &&
            !solver_flags_take(&posed.solver, &line) && !run_flags_take(&posed.run, &line))
            flag_unknown(&line);
    return posed;
}

static void require_components(const conditions *forces, int dimension)
{
    for (int i = 0; i < forces->count; i++) {
        int count = 0;
        while (count < MOST_AXES && forces->items[i].values[count])
            count++;
        if (count != dimension)
            fail_usage("%s needs %d components on this mesh, not %d", forces->flags, dimension,
                       count);
    }
}

void problem_require_dimension(const problem *posed, int dimension)
{
    if (dimension < 2)
        fail_usage("the mesh must have 2 or 3 dimensions");
    for (int i = 0; dimension == 2 && i < posed->supports.count; i++)
        if (!posed->supports.items[i].values[0] && !posed->supports.items[i].values[1])
            fail_usage("--fix names the axis z, which a mesh of 2 dimensions lacks");
    require_components(&posed->tractions, dimension);
    require_components(&posed->body_forces, dimension);
}

void problem_destroy(problem *posed)
{
    property_destroy(&posed->young);
    property_destroy(&posed->poisson_ratio);
    conditions_destroy(&posed->supports);
    conditions_destroy(&posed->tractions);
    conditions_destroy(&posed->body_forces);
}
