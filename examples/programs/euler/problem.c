/* The problem as the command line states it. */
#include "euler/problem.h"

#include "common/files.h"
#include "common/program.h"
#include "euler/box.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEGREE = 15 };
static const int64_t most_steps = INT64_C(1) << 53;

static const char usage[] =
    "Usage: elstar-euler (--mesh FILE | --box 8x8x8) (--state NAME | --initial ...) [FLAG...]\n"
    "Solves the compressible Euler or Navier-Stokes equations in 2-D or 3-D, by a split-form DG\n"
    "method.\n"
    "\n"
    "An EXPR is arithmetic in x, y, z, t and pi, with ^, comparisons, ?: and the functions of\n"
    "math.h. A GROUP is a physical name or number, or xmin ... zmax on a box, whose sides are\n"
    "periodic unless they are named. A named state brings its own domain and boundaries.\n"
    "\nProblem:\n"
    "  --state NAME                   blast, manufactured, viscous-manufactured, taylor-green,\n"
    "                                 density-wave, constant, vortex, sod or sedov\n"
    "  --initial 'RHO;VX;VY[;VZ];P'   or EXPRs; with t, also the solution to compare with\n"
    "  --boundary [GROUP=]KIND        without a group, for all others; each value is an EXPR:\n"
    "                                 wall, 'no-slip[:VX;VY[;VZ]]', 'isothermal:T[;VX;VY[;VZ]]',\n"
    "                                 state, outflow, pressure:P, 'total:P0;T0' or\n"
    "                                 'far-field:RHO;VX;VY[;VZ];P'\n"
    "  --gamma G                      the ratio of specific heats, such as 5/3 (1.4)\n"
    "  --viscosity MU                 a number, or arithmetic in the temperature T = p/rho (0)\n"
    "  --prandtl PR                   (0.72)\n"
    "  --gravity GX,GY[,GZ]           an acceleration of all the gas\n"
    "  --warp                         curve the box\n"
    "\nMethod:\n"
    "  --degree P                     1 to 15 (3)\n"
    "  --volume-flux NAME             central, ranocha, shima, kennedy-gruber or chandrashekar\n"
    "                                 (ranocha)\n"
    "  --surface-flux NAME            llf, hll, hllc, or any volume flux (llf)\n"
    "  --gradients primitive|entropy  the variables of the viscous terms (primitive)\n"
    "  --shock-capturing              blend with subcell finite volumes where the flow is rough\n"
    "  --shock-limit ALPHA            their largest share, up to 1 (0.5)\n"
    "  --positivity-floor F           limit density and pressure to at least F\n"
    "  --cfl C                        the size of the time steps (at most 0.5: 3/P, or 1/P\n"
    "                                 with shock capturing or a floor)\n"
    "  --time-step DT                 or steps of a fixed size\n"
    "  --final-time T                 (1, or none with --max-steps)\n"
    "  --max-steps N                  stop at step N, counted from t = 0\n"
    "\nFiles and results:\n"
    "  --output FILE.vtu|FILE.pvd     the final state, or a time series, for ParaView\n"
    "  --output-interval DT           between the series' frames, and between checkpoints\n"
    "  --history FILE.csv             integrals, forces and probes at each step\n"
    "  --force GROUP                  the force of the gas on a group that --boundary names\n"
    "  --probe X,Y[,Z]                the density, velocity and pressure at a point\n"
    "  --checkpoint FILE              written at each interval, at the end, and on SIGTERM,\n"
    "                                 SIGINT and SIGUSR1; the first two then end the run\n"
    "  --restart FILE                 go on from a checkpoint, with the same mesh and method\n"
    "  --no-errors                    do not compare the result with the state's formula\n";

const char *const flux_names[] = {
    "central", "ranocha", "shima", "kennedy-gruber", "chandrashekar", "llf", "hll", "hllc", NULL};
static const char *const state_names[] = {"blast",
                                          "manufactured",
                                          "viscous-manufactured",
                                          "taylor-green",
                                          "density-wave",
                                          "constant",
                                          "vortex",
                                          "sod",
                                          "sedov",
                                          NULL};
static const char *const gradient_names[] = {"primitive", "entropy", NULL};

static void set_initial(problem *posed, int slot, const char *flag, const char *text)
{
    expression_destroy(posed->initial[slot]);
    posed->initial[slot] = expression_parse(flag, text);
}

static void take_initial(problem *posed, const char *text)
{
    static const char *const labels[] = {"--initial's RHO", "--initial's VX", "--initial's VY",
                                         "--initial's VZ", "--initial's P"};
    int count = 1;
    for (const char *at = text; *at; at++)
        count += *at == ';';
    if (count != MAX_VARIABLES - 1 && count != MAX_VARIABLES)
        fail_usage("--initial needs 'RHO;VX;VY;P' or 'RHO;VX;VY;VZ;P', in quotes, not '%s'", text);
    posed->initial_count = count;
    set_initial(posed, 3, labels[3], "0");
    for (int i = 0; i < count; i++) {
        const int slot = i == count - 1 ? MAX_VARIABLES - 1 : i;
        const size_t length = strcspn(text, ";");
        char *part = format_text("%.*s", (int)length, text);
        set_initial(posed, slot, labels[slot], part);
        free(part);
        text += length + 1;
    }
}

static void take_boundary(problem *posed, const char *text)
{
    char *group = NULL;
    const boundary side = boundary_parse(text, &group);
    if (group) {
        posed->groups[posed->group_count] = group;
        posed->group_sides[posed->group_count++] = side;
    } else {
        boundary_destroy(&posed->other_sides);
        posed->has_other_kind = true;
        posed->other_sides = side;
    }
}

static double viscosity_at(const problem *posed, double temperature)
{
    return expression_evaluate(posed->viscosity, (double[EXPRESSION_VARIABLES]){[3] = temperature});
}

static void take_viscosity(problem *posed, const char *text)
{
    expression_destroy(posed->viscosity);
    posed->viscosity = expression_parse_in("--viscosity", text, 'T');
    const double value = viscosity_at(posed, 1);
    if (expression_is_constant(posed->viscosity) && !(value >= 0 && isfinite(value)))
        fail_usage("--viscosity must be finite and not negative, unlike '%s'", text);
}

static triple take_triple(flags *line)
{
    const char *text = flag_text(line);
    list parts;
    parse_list(line->name, text, ',', &parts);
    if (parts.count != 2 && parts.count != 3)
        fail_usage("%s needs 2 or 3 numbers with commas between them, not '%s'", line->name, text);
    triple found = {.axes = parts.count};
    for (int axis = 0; axis < parts.count; axis++)
        found.values[axis] = parse_real(line->name, parts.items[axis]);
    return found;
}

static double take_gamma(flags *line)
{
    const char *text = flag_text(line);
    const double gamma = parse_real(line->name, text);
    if (gamma <= 1)
        fail_usage("--gamma needs a number above 1, not '%s'", text);
    return gamma;
}

static bool take_problem_flag(problem *posed, flags *line)
{
    if (flag_is(line, "--state"))
        posed->state = (state_name)flag_choice(line, state_names);
    else if (flag_is(line, "--initial"))
        take_initial(posed, flag_text(line));
    else if (flag_is(line, "--boundary"))
        take_boundary(posed, flag_text(line));
    else if (flag_is(line, "--gamma"))
        posed->gamma = take_gamma(line);
    else if (flag_is(line, "--viscosity"))
        take_viscosity(posed, flag_text(line));
    else if (flag_is(line, "--prandtl"))
        posed->prandtl = flag_positive(line);
    else if (flag_is(line, "--gravity"))
        posed->gravity = take_triple(line);
    else if (flag_is(line, "--warp"))
        posed->warp = true;
    else
        return false;
    return true;
}

static flux_name take_volume_flux(flags *line)
{
    const char *symmetric[FLUX_LLF + 1] = {NULL};
    memcpy(symmetric, flux_names, FLUX_LLF * sizeof *flux_names);
    return (flux_name)flag_choice(line, symmetric);
}

static double take_final_time(flags *line)
{
    const char *text = flag_text(line);
    const double time = parse_real(line->name, text);
    if (time < 0)
        fail_usage("%s must not be negative, as %s is", line->name, text);
    return time;
}

static bool take_method_flag(problem *posed, flags *line)
{
    if (flag_is(line, "--degree"))
        posed->degree = flag_integer(line, 1, MAX_DEGREE);
    else if (flag_is(line, "--volume-flux"))
        posed->volume_flux = take_volume_flux(line);
    else if (flag_is(line, "--surface-flux"))
        posed->surface_flux = (flux_name)flag_choice(line, flux_names);
    else if (flag_is(line, "--shock-capturing"))
        posed->shock_capturing = true;
    else if (flag_is(line, "--shock-limit"))
        posed->shock_limit = flag_positive(line);
    else if (flag_is(line, "--gradients"))
        posed->entropy_gradients = flag_choice(line, gradient_names) == 1;
    else if (flag_is(line, "--positivity-floor"))
        posed->floor = flag_positive(line);
    else if (flag_is(line, "--cfl"))
        posed->cfl = flag_positive(line);
    else if (flag_is(line, "--time-step"))
        posed->time_step = flag_positive(line);
    else if (flag_is(line, "--final-time"))
        posed->final_time = take_final_time(line);
    else if (flag_is(line, "--max-steps"))
        posed->max_steps = parse_integer(line->name, flag_text(line), 0, most_steps);
    else
        return false;
    return true;
}

static bool take_file_flag(problem *posed, flags *line)
{
    if (flag_is(line, "--output"))
        posed->output_path = flag_text(line);
    else if (flag_is(line, "--output-interval"))
        posed->interval = flag_positive(line);
    else if (flag_is(line, "--history"))
        posed->history_path = flag_text(line);
    else if (flag_is(line, "--checkpoint"))
        posed->checkpoint_path = flag_text(line);
    else if (flag_is(line, "--restart"))
        posed->restart_path = flag_text(line);
    else if (flag_is(line, "--force"))
        posed->forces[posed->force_count++] = flag_text(line);
    else if (flag_is(line, "--probe"))
        posed->probes[posed->probe_count++] = take_triple(line);
    else if (flag_is(line, "--no-errors"))
        posed->no_errors = true;
    else
        return false;
    return true;
}

static void settle_state(problem *posed)
{
    if (posed->initial_count > 0 && posed->state != STATE_NONE)
        fail_usage("give either --state or --initial");
    if (posed->initial_count > 0)
        posed->state = STATE_EXPRESSIONS;
    if (posed->state == STATE_NONE && !posed->restart_path)
        fail_usage("give a state, with --state NAME or --initial 'RHO;VX;VY[;VZ];P'");
    if (posed->state == STATE_NONE && problem_has_state_boundary(posed))
        fail_usage("a boundary of the kind 'state' or 'outflow' needs --state or --initial, for "
                   "the gas beyond it");
}

static void settle_viscosity(problem *posed)
{
    if (!posed->viscosity && (posed->prandtl > 0 || posed->entropy_gradients))
        fail_usage("%s goes with --viscosity", posed->prandtl > 0 ? "--prandtl" : "--gradients");
    if (posed->viscosity && expression_is_zero(posed->viscosity)) {
        expression_destroy(posed->viscosity);
        posed->viscosity = NULL;
    }
    if (posed->prandtl == 0)
        posed->prandtl = 0.72;
    if (posed->state == STATE_VISCOUS_MANUFACTURED &&
        !(posed->viscosity && expression_is_constant(posed->viscosity)))
        fail_usage("--state viscous-manufactured needs a --viscosity that is a positive number");
    for (boundary_kind kind = BOUNDARY_NO_SLIP; kind <= BOUNDARY_ISOTHERMAL; kind++)
        if (!posed->viscosity && problem_has_kind(posed, kind))
            fail_usage("a boundary of the kind '%s' needs a positive --viscosity; without one, the "
                       "gas slips along a 'wall'",
                       boundary_kind_names[kind]);
}

static void check_forces(const problem *posed)
{
    for (int i = 0; i < posed->force_count; i++) {
        const char *name = posed->forces[i];
        if (problem_find_group(posed, name) < 0)
            fail_usage("--force %s needs a --boundary %s=KIND, with the group spelled alike", name,
                       name);
        for (int earlier = 0; earlier < i; earlier++)
            if (strcmp(posed->forces[earlier], name) == 0)
                fail_usage("--force %s is given twice", name);
    }
}

static void settle_steps(problem *posed)
{
    if (posed->run.runtime.graph == ELSTAR_GRAPH_STAGED)
        fail_usage("there is no --graph staged here: two-point fluxes are evaluated inside one "
                   "kernel, and never stored");
    if (posed->cfl > 0 && posed->time_step > 0)
        fail_usage("give either --cfl or --time-step");
    if (posed->shock_limit > 0 && !posed->shock_capturing)
        fail_usage("--shock-limit goes with --shock-capturing");
    if (posed->shock_limit > 1)
        fail_usage("--shock-limit is a share, of at most 1, not %g", posed->shock_limit);
    if (isinf(posed->final_time) && posed->max_steps == INT64_MAX)
        posed->final_time = 1;
}

static void settle_files(problem *posed)
{
    const char *output = posed->output_path;
    posed->series = output && files_has_suffix(output, ".pvd");
    if (output && !posed->series && !files_has_suffix(output, ".vtu") &&
        !files_has_suffix(output, ".pvtu"))
        fail_usage("--output needs FILE.vtu or FILE.pvtu, or FILE.pvd for a time series, not '%s'",
                   output);
    for (const char *at = output; posed->series && *at; at++)
        if ((unsigned char)*at < ' ')
            fail_usage("--output has a control character, which a .pvd file cannot hold");
}

problem problem_from_flags(int argc, char *const *argv)
{
    static const char *const help[] = {usage, mesh_flags_help, run_flags_help, NULL};
    problem posed = {.gamma = 1.4,
                     .state = STATE_NONE,
                     .groups = allocate(argc + BOX_SIDES, sizeof(char *)),
                     .group_sides = allocate(argc + BOX_SIDES, sizeof(boundary)),
                     .forces = allocate(argc, sizeof(char *)),
                     .probes = allocate(argc, sizeof(triple)),
                     .degree = 3,
                     .volume_flux = FLUX_RANOCHA,
                     .surface_flux = FLUX_LLF,
                     .final_time = INFINITY,
                     .max_steps = INT64_MAX};
    for (flags line = flags_begin(argc, argv, help); flags_next(&line);)
        if (!take_problem_flag(&posed, &line) && !take_method_flag(&posed, &line) &&
            !take_file_flag(&posed, &line) && !mesh_flags_take(&posed.mesh, &line) &&
            !run_flags_take(&posed.run, &line))
            flag_unknown(&line);
    mesh_flags_check(&posed.mesh);
    if (!posed.mesh.path)
        problem_require_dimension(&posed, posed.mesh.box.dimension);
    settle_state(&posed);
    settle_steps(&posed);
    box_settle(&posed);
    settle_viscosity(&posed);
    check_forces(&posed);
    settle_files(&posed);
    return posed;
}

void problem_destroy(problem *posed)
{
    for (int i = 0; i < MAX_VARIABLES; i++)
        expression_destroy(posed->initial[i]);
    for (int i = 0; i < posed->group_count; i++) {
        free(posed->groups[i]);
        boundary_destroy(&posed->group_sides[i]);
    }
    boundary_destroy(&posed->other_sides);
    expression_destroy(posed->viscosity);
    free(posed->groups);
    free(posed->group_sides);
    free(posed->forces);
    free(posed->probes);
}

static void require_axes(const char *what, int axes, int dimension)
{
    if (axes > 0 && axes != dimension)
        fail_usage("%s needs %d components in %d-D, not %d", what, dimension, dimension, axes);
}

void problem_require_dimension(const problem *posed, int dimension)
{
    if (dimension == 1)
        fail_usage("the mesh must have 2 or 3 dimensions; for a tube, use a box such as 100x1");
    if (posed->initial_count > 0 && posed->initial_count != dimension + 2)
        fail_usage("--initial needs '%s' in %d-D",
                   dimension == 2 ? "RHO;VX;VY;P" : "RHO;VX;VY;VZ;P", dimension);
    require_axes("--gravity", posed->gravity.axes, dimension);
    for (int i = 0; i < posed->probe_count; i++)
        require_axes("--probe", posed->probes[i].axes, dimension);
    for (int i = -1; i < posed->group_count; i++)
        require_axes("--boundary's velocity", problem_boundary(posed, i)->axes, dimension);
}

const boundary *problem_boundary(const problem *posed, int number)
{
    return number < 0 ? &posed->other_sides : &posed->group_sides[number];
}

bool problem_has_kind(const problem *posed, boundary_kind kind)
{
    for (int i = posed->has_other_kind ? -1 : 0; i < posed->group_count; i++)
        if (problem_boundary(posed, i)->kind == kind)
            return true;
    return false;
}

int problem_find_group(const problem *posed, const char *name)
{
    int number = posed->group_count - 1;
    while (number >= 0 && strcmp(posed->groups[number], name) != 0)
        number--;
    return number;
}

bool problem_has_state_boundary(const problem *posed)
{
    return problem_has_kind(posed, BOUNDARY_STATE) || problem_has_kind(posed, BOUNDARY_OUTFLOW);
}

bool problem_is_manufactured(const problem *posed)
{
    return posed->state == STATE_MANUFACTURED || posed->state == STATE_VISCOUS_MANUFACTURED;
}

bool problem_boundary_uses(const problem *posed, unsigned variables)
{
    for (int i = -1; i < posed->group_count; i++)
        if (boundary_variables(problem_boundary(posed, i)) & variables)
            return true;
    return false;
}

bool problem_steps_need_places(const problem *posed)
{
    if (problem_boundary_uses(posed, USES_PLACE))
        return true;
    bool varies = posed->state != STATE_CONSTANT && posed->state != STATE_EXPRESSIONS;
    for (int i = 0; posed->state == STATE_EXPRESSIONS && i < MAX_VARIABLES; i++)
        varies |= !expression_is_constant(posed->initial[i]);
    return problem_is_manufactured(posed) || (varies && problem_has_state_boundary(posed));
}

/* A formula goes by its text, without the spaces, so that it stays on one line. */
static void write_viscosity(FILE *stream, const problem *posed)
{
    if (expression_is_constant(posed->viscosity)) {
        fprintf(stream, ", viscosity %.*g", DBL_DIG, viscosity_at(posed, 1));
    } else {
        fputs(", viscosity ", stream);
        for (const char *at = strchr(expression_label(posed->viscosity), '\''); *at; at++)
            if (!isspace((unsigned char)*at))
                fputc(*at, stream);
    }
    fprintf(stream, ", Prandtl number %.*g, %s gradients", DBL_DIG, posed->prandtl,
            gradient_names[posed->entropy_gradients]);
}

/* What a run does not use is not named, so that checkpoints from before it existed still fit. */
char *problem_method(const problem *posed)
{
    const double *g = posed->gravity.values;
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    if (!stream)
        fail("out of memory");
    fprintf(stream, "Euler, gamma %.*g, volume flux %s, surface flux %s%s%s", DBL_DIG, posed->gamma,
            flux_names[posed->volume_flux], flux_names[posed->surface_flux],
            posed->shock_capturing ? ", shock capturing" : "",
            posed->state == STATE_MANUFACTURED           ? ", manufactured source"
            : posed->state == STATE_VISCOUS_MANUFACTURED ? ", viscous manufactured source"
                                                         : "");
    if (posed->viscosity)
        write_viscosity(stream, posed);
    if (g[0] != 0 || g[1] != 0 || g[2] != 0)
        fprintf(stream, ", gravity (%.*g, %.*g, %.*g)", DBL_DIG, g[0], DBL_DIG, g[1], DBL_DIG,
                g[2]);
    if (fclose(stream) != 0)
        fail("out of memory");
    return text;
}
