/* The problem as the command line states it. */
#include "elasticity/problem.h"

#include "common/program.h"

#include <math.h>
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
    "  --young [GROUP=]E              Young's modulus (1)\n"
    "  --poisson-ratio [GROUP=]NU     above -1 and below 0.5 (0.3)\n"
    "  --clamp GROUP                  hold these sides still\n"
    "  --fix GROUP=x|y|z[:EXPR]       set one component of their displacement (0)\n"
    "  --traction GROUP=TX,TY[,TZ]    a force per area, as an EXPR for each axis\n"
    "  --body-force FX,FY[,FZ]        a force per volume, likewise\n"
    "  --output FILE.vtu              write displacement and von Mises stress for ParaView\n";

static const char *const axes[] = {"x", "y", "z", NULL};

/* Takes the flag's value, and returns its group's material. What no flag sets there is NaN. */
static material *take_material(problem *posed, flags *line, double *value)
{
    char *group = NULL;
    *value = parse_real(line->name, flag_after_group(line, &group));
    if (!group)
        return &posed->materials[0];
    for (int i = 1; i < posed->material_count; i++)
        if (strcmp(posed->materials[i].group, group) == 0) {
            free(group);
            return &posed->materials[i];
        }
    posed->materials[posed->material_count] = (material){group, NAN, NAN};
    return &posed->materials[posed->material_count++];
}

static void take_young(problem *posed, flags *line)
{
    double value = 0;
    material *own = take_material(posed, line, &value);
    if (value <= 0)
        fail_usage("--young must be positive, not %g", value);
    own->young = value;
}

static void take_poisson_ratio(problem *posed, flags *line)
{
    double value = 0;
    material *own = take_material(posed, line, &value);
    if (value <= -1 || value >= 0.5)
        fail_usage("--poisson-ratio must be above -1 and below 0.5, not %g", value);
    own->poisson_ratio = value;
}

static void take_clamp(problem *posed, flags *line)
{
    posed->supports[posed->support_count++] =
        (support){.flag = line->name,
                  .group = format_text("%s", flag_text(line)),
                  .axis = ELSTAR_ALL_COMPONENTS,
                  .displacement = expression_parse(line->name, "0")};
}

static void take_fix(problem *posed, flags *line)
{
    support *item = &posed->supports[posed->support_count++];
    const char *text = flag_after_group(line, &item->group);
    if (!item->group)
        fail_usage("--fix needs GROUP=x|y|z[:EXPR], not '%s'", text);
    const size_t length = strcspn(text, ":");
    char *axis = format_text("%.*s", (int)length, text);
    item->flag = line->name;
    item->axis = parse_choice("--fix's axis", axis, axes);
    item->displacement = expression_parse(item->flag, text[length] ? &text[length + 1] : "0");
    free(axis);
}

/* Commas inside parentheses belong to a function. */
static const char *component_end(const char *text)
{
    for (int depth = 0; *text && (*text != ',' || depth > 0); text++)
        depth += (*text == '(') - (*text == ')');
    return text;
}

static void take_force(problem *posed, flags *line, bool on_sides)
{
    force *item = &posed->forces[posed->force_count++];
    const char *text = on_sides ? flag_after_group(line, &item->group) : flag_text(line);
    item->flag = line->name;
    if (on_sides && !item->group)
        fail_usage("--traction needs GROUP=TX,TY[,TZ], not '%s'", text);
    do {
        if (item->count == MOST_AXES)
            fail_usage("%s has more than %d components", item->flag, MOST_AXES);
        const char *end = component_end(text);
        char *component = format_text("%.*s", (int)(end - text), text);
        item->components[item->count++] = expression_parse(item->flag, component);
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
        take_force(posed, line, true);
    else if (flag_is(line, "--body-force"))
        take_force(posed, line, false);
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
    problem posed = {.material_count = 1,
                     .materials = allocate(argc, sizeof(material)),
                     .supports = allocate(argc, sizeof(support)),
                     .forces = allocate(argc, sizeof(force))};
    posed.materials[0] = (material){.young = 1, .poisson_ratio = 0.3};
    for (flags line = flags_begin(argc, argv, help); flags_next(&line);)
        if (!take_problem_flag(&posed, &line) && !mesh_flags_take(&posed.mesh, &line) &&
            !solver_flags_take(&posed.solver, &line) && !run_flags_take(&posed.run, &line))
            flag_unknown(&line);
    for (int i = 1; i < posed.material_count; i++) {
        material *own = &posed.materials[i];
        if (isnan(own->young))
            own->young = posed.materials[0].young;
        if (isnan(own->poisson_ratio))
            own->poisson_ratio = posed.materials[0].poisson_ratio;
    }
    return posed;
}

void problem_require_dimension(const problem *posed, int dimension)
{
    if (dimension < 2)
        fail_usage("the mesh must have 2 or 3 dimensions");
    for (int i = 0; i < posed->support_count; i++)
        if (posed->supports[i].axis >= dimension)
            fail_usage("--fix names the axis z, which a mesh of 2 dimensions lacks");
    for (int i = 0; i < posed->force_count; i++)
        if (posed->forces[i].count != dimension)
            fail_usage("%s needs %d components on this mesh, not %d", posed->forces[i].flag,
                       dimension, posed->forces[i].count);
}

void problem_destroy(problem *posed)
{
    for (int i = 0; i < posed->material_count; i++)
        free(posed->materials[i].group);
    for (int i = 0; i < posed->support_count; i++) {
        free(posed->supports[i].group);
        expression_destroy(posed->supports[i].displacement);
    }
    for (int i = 0; i < posed->force_count; i++) {
        free(posed->forces[i].group);
        for (int axis = 0; axis < posed->forces[i].count; axis++)
            expression_destroy(posed->forces[i].components[axis]);
    }
    free(posed->materials);
    free(posed->supports);
    free(posed->forces);
}
