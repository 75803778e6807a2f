/* The problem as the command line states it. */
#include "elasticity/problem.h"

#include "common/program.h"

#include <stdlib.h>
#include <string.h>

enum { ON_SIDES = USES_PLACE | USES_NORMAL };

static const char usage[] =
    "Usage: elstar-elasticity (--mesh FILE | --box 8x8x8) [FLAG...]\n"
    "Solves for the displacements, stresses and vibrations of an isotropic elastic body.\n"
    "\n"
    "An EXPR is arithmetic in x, y, z and pi, with ^, comparisons, ?: and the functions of\n"
    "math.h. In a traction or a pressure it may hold the outward normal nx, ny, nz. A GROUP is a\n"
    "physical name or number, or xmin ... zmax on a box. Flags with a group may be repeated.\n"
    "\nBody:\n"
    "  --young [GROUP=]E              Young's modulus (1, if no group has one)\n"
    "  --poisson-ratio [GROUP=]NU     above -1 and below 0.5 (0.3)\n"
    "  --density [GROUP=]RHO          for --modes (1, if no group has one)\n"
    "  --expansion [GROUP=]ALPHA      the strain per degree of --temperature (0)\n"
    "  --material linear|neo-hookean  the latter with large displacements (linear)\n"
    "  --plane stress|strain          for a mesh of 2 dimensions (strain)\n"
    "  --axisymmetric                 or its x is the radius, and its y the axis\n"
    "\nSupports and loads:\n"
    "  --clamp GROUP                  hold these sides, curves or points still\n"
    "  --fix GROUP=x|y|z[:EXPR]       set one component of their displacement (0)\n"
    "  --fix GROUP=normal             let them slide along themselves, as on rollers\n"
    "  --traction GROUP=TX,TY[,TZ]    a force per area, as an EXPR for each axis\n"
    "  --pressure GROUP=EXPR          a force per area against the outward normal\n"
    "  --body-force [GROUP=]FX,FY[,FZ]  a force per volume\n"
    "  --temperature [GROUP=]EXPR     above that at which the body has no thermal strain\n"
    "\nResults:\n"
    "  --probe X,Y[,Z]                report displacement and stress at this point\n"
    "  --modes N                      the lowest natural frequencies, and their shapes\n"
    "  --output FILE.vtu              write displacement and stress for ParaView\n";

double problem_constant(const conditions *given, int index)
{
    return expression_constant(given->items[index].values[0]);
}

/* Returns the flag's value. */
static double take_constant(conditions *given, flags *line)
{
    char *group = NULL;
    const double value = parse_real(line->name, flag_after_group(line, &group));
    condition *item = conditions_add(given, line->name, group);
    char *text = format_text("%.17g", value);
    item->values[item->count++] = expression_parse(item->flag, text);
    free(text);
    return value;
}

static void take_positive(conditions *given, flags *line)
{
    const double value = take_constant(given, line);
    if (value <= 0)
        fail_usage("%s must be positive, not %g", line->name, value);
}

static void take_poisson_ratio(problem *posed, flags *line)
{
    const double value = take_constant(&posed->poisson_ratio, line);
    if (value <= -1 || value >= 0.5)
        fail_usage("--poisson-ratio must be above -1 and below 0.5, not %g", value);
}

static void take_section(problem *posed, section chosen)
{
    if (posed->section && (posed->section == AXISYMMETRIC) != (chosen == AXISYMMETRIC))
        fail_usage("give either --plane or --axisymmetric");
    posed->section = chosen;
}

static bool take_body_flag(problem *posed, flags *line)
{
    static const char *const planes[] = {"strain", "stress", NULL};
    static const char *const materials[] = {"linear", "neo-hookean", NULL};
    if (flag_is(line, "--young"))
        take_positive(&posed->young, line);
    else if (flag_is(line, "--poisson-ratio"))
        take_poisson_ratio(posed, line);
    else if (flag_is(line, "--density"))
        take_positive(&posed->density, line);
    else if (flag_is(line, "--expansion"))
        take_constant(&posed->expansion, line);
    else if (flag_is(line, "--material"))
        posed->neo_hookean = flag_choice(line, materials) == 1;
    else if (flag_is(line, "--plane"))
        take_section(posed, (section)(PLANE_STRAIN + flag_choice(line, planes)));
    else if (flag_is(line, "--axisymmetric"))
        take_section(posed, AXISYMMETRIC);
    else if (flag_is(line, "--modes"))
        posed->mode_count = flag_integer(line, 1, MOST_MODES);
    else
        return false;
    return true;
}

static void add_support(problem *posed, const char *flag, char *group, int component,
                        const char *text)
{
    condition *item = conditions_add(&posed->supports, flag, group);
    item->component = component;
    item->values[item->count++] = expression_parse_using(flag, text, USES_PLACE);
}

static void take_fix(problem *posed, flags *line)
{
    static const char *const directions[] = {"normal", "x", "y", "z", NULL};
    char *group = NULL;
    const char *text = flag_after_group(line, &group);
    if (!group)
        fail_usage("--fix needs GROUP=x|y|z[:EXPR] or GROUP=normal, not '%s'", text);
    const size_t length = strcspn(text, ":");
    char *name = format_text("%.*s", (int)length, text);
    const int axis = parse_choice("--fix's axis", name, directions) - 1;
    if (axis < 0 && text[length])
        fail_usage("--fix GROUP=normal takes no value, since rollers stay in their place");
    add_support(posed, line->name, group, axis < 0 ? ELSTAR_NORMAL_COMPONENT : axis,
                text[length] ? &text[length + 1] : "0");
    free(name);
}

static void take_surface_force(conditions *forces, flags *line, int most, const char *pattern)
{
    if (!conditions_take(forces, line, most, ON_SIDES)->group)
        fail_usage("%s needs GROUP=%s", line->name, pattern);
}

static bool take_load_flag(problem *posed, flags *line)
{
    if (flag_is(line, "--clamp"))
        add_support(posed, line->name, format_text("%s", flag_text(line)), ELSTAR_ALL_COMPONENTS,
                    "0");
    else if (flag_is(line, "--fix"))
        take_fix(posed, line);
    else if (flag_is(line, "--traction"))
        take_surface_force(&posed->tractions, line, MOST_AXES, "TX,TY[,TZ]");
    else if (flag_is(line, "--pressure"))
        take_surface_force(&posed->pressures, line, 1, "EXPR");
    else if (flag_is(line, "--body-force"))
        conditions_take(&posed->body_forces, line, MOST_AXES, USES_PLACE);
    else if (flag_is(line, "--temperature"))
        conditions_take(&posed->temperature, line, 1, USES_PLACE);
    else
        return false;
    return true;
}

problem problem_from_flags(int argc, char *const *argv)
{
    static const char *const help[] = {usage, mesh_flags_help, solver_flags_help, run_flags_help,
                                       NULL};
    problem posed = {.young = conditions_with_default("--young", "1"),
                     .poisson_ratio = conditions_with_default("--poisson-ratio", "0.3"),
                     .density = conditions_with_default("--density", "1"),
                     .expansion = conditions_with_default("--expansion", "0"),
                     .temperature = conditions_with_default("--temperature", "0"),
                     .supports = {.flags = "--clamp or --fix", .on_sides = true},
                     .tractions = {.flags = "--traction", .on_sides = true, .add_up = true},
                     .pressures = {.flags = "--pressure", .on_sides = true, .add_up = true},
                     .body_forces = {.flags = "--body-force", .add_up = true}};
    for (flags line = flags_begin(argc, argv, help); flags_next(&line);)
        if (!take_body_flag(&posed, &line) && !take_load_flag(&posed, &line))
            study_flags_take(&posed.common, &line);
    if (!conditions_are_zero(&posed.temperature, 0, 1) && posed.expansion.count == 1 &&
        posed.expansion.is_default)
        fail_usage("--temperature needs --expansion");
    if (posed.neo_hookean || posed.mode_count > 0)
        study_flags_widen(&posed.common);
    return posed;
}

static void require_components(const conditions *forces, int dimension)
{
    for (int i = 0; i < forces->count; i++)
        if (forces->items[i].count != dimension)
            fail_usage("%s needs %d components on this mesh, not %d", forces->flags, dimension,
                       forces->items[i].count);
}

void problem_fit(problem *posed, const study *on)
{
    const int dimension = on->mesh_info.dimension;
    if (dimension < 2)
        fail_usage("the mesh must have 2 or 3 dimensions");
    if (dimension == 3 && posed->section)
        fail_usage("%s needs a mesh of 2 dimensions, and this one has 3",
                   posed->section == AXISYMMETRIC ? "--axisymmetric" : "--plane");
    for (int i = 0; i < posed->supports.count; i++)
        if (posed->supports.items[i].component == dimension)
            fail_usage("--fix names the axis z, which a mesh of 2 dimensions lacks");
    require_components(&posed->tractions, dimension);
    require_components(&posed->body_forces, dimension);
    if (on->mesh_info.axes > dimension)
        fail("the mesh is a surface in 3-D, and there is no model of shells; give a solid, or for "
             "a plane problem a mesh at constant z");
    conditions_merge(&posed->tractions, on->mesh);
    conditions_merge(&posed->pressures, on->mesh);
    conditions_merge(&posed->body_forces, on->mesh);
}

bool problem_has_loads(const problem *posed)
{
    const conditions *const all[] = {&posed->supports,    &posed->tractions,   &posed->pressures,
                                     &posed->body_forces, &posed->temperature, NULL};
    for (int k = 0; all[k]; k++)
        if (!conditions_are_zero(all[k], 0, MOST_AXES))
            return true;
    return false;
}

bool problem_has_rollers(const problem *posed)
{
    for (int i = 0; i < posed->supports.count; i++)
        if (posed->supports.items[i].component == ELSTAR_NORMAL_COMPONENT)
            return true;
    return false;
}

bool problem_has_follower(const problem *posed)
{
    return posed->neo_hookean && !conditions_are_zero(&posed->pressures, 0, 1);
}

void problem_destroy(problem *posed)
{
    conditions *const all[] = {&posed->young,       &posed->poisson_ratio,
                               &posed->density,     &posed->expansion,
                               &posed->temperature, &posed->supports,
                               &posed->tractions,   &posed->pressures,
                               &posed->body_forces, NULL};
    for (int k = 0; all[k]; k++)
        conditions_destroy(all[k]);
}
