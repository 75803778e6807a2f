/* The problem as the command line states it. */
#include "euler/problem.h"

#include "common/files.h"
#include "common/program.h"
#include "euler/box.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEGREE = 15 };
static const int64_t most_steps = INT64_C(1) << 53;

static const char usage[] =
    "Usage: elstar-euler (--mesh FILE | --box 8x8x8) (--state NAME | --initial ...) [FLAG...]\n"
    "Solves the compressible Euler equations in 2-D or 3-D, by a split-form DG method.\n"
    "\n"
    "An EXPR is arithmetic in x, y, z, t and pi, with ^, comparisons, ?: and the functions of\n"
    "math.h. A GROUP is a physical name or number, or xmin ... zmax on a box, whose sides are\n"
    "periodic unless they are named. A named state brings its own domain and boundaries.\n"
    "\nProblem:\n"
    "  --state NAME                   blast, manufactured, taylor-green, density-wave, constant,\n"
    "                                 vortex, sod or sedov\n"
    "  --initial 'RHO;VX;VY[;VZ];P'   or EXPRs; with t, also the solution to compare with\n"
    "  --boundary [GROUP=]KIND        wall, state or outflow; without a group, for all others\n"
    "  --gamma G                      the ratio of specific heats, such as 5/3 (1.4)\n"
    "  --warp                         curve the box\n"
    "\nMethod:\n"
    "  --degree P                     1 to 15 (3)\n"
    "  --volume-flux NAME             central, ranocha, shima, kennedy-gruber or chandrashekar\n"
    "                                 (ranocha)\n"
    "  --surface-flux NAME            llf, hll, or any volume flux (llf)\n"
    "  --shock-capturing              blend with subcell finite volumes where the flow is rough\n"
    "  --positivity-floor F           limit density and pressure to at least F\n"
    "  --cfl C                        the size of the time steps (at most 0.5: 3/P, or 1/P\n"
    "                                 with shock capturing or a floor)\n"
    "  --time-step DT                 or steps of a fixed size\n"
    "  --final-time T                 (1, or none with --max-steps)\n"
    "  --max-steps N                  stop at step N, counted from t = 0\n"
    "\nFiles and results:\n"
    "  --output FILE.vtu|FILE.pvd     the final state, or a time series, for ParaView\n"
    "  --output-interval DT           between the series' frames, and between checkpoints\n"
    "  --history FILE.csv             mass, momentum, energy and entropy at each step\n"
    "  --checkpoint FILE              written at each interval, at the end, and on SIGTERM,\n"
    "                                 SIGINT and SIGUSR1; the first two then end the run\n"
    "  --restart FILE                 go on from a checkpoint, with the same mesh and method\n"
    "  --no-errors                    do not compare the result with the state's formula\n";

const char *const flux_names[] = {"central",       "ranocha", "shima", "kennedy-gruber",
                                  "chandrashekar", "llf",     "hll",   NULL};
static const char *const state_names[] = {"blast",        "manufactured", "taylor-green",
                                          "density-wave", "constant",     "vortex",
                                          "sod",          "sedov",        NULL};
static const char *const kind_names[] = {"wall", "state", "outflow", NULL};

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
    const char *end = strrchr(text, '=');
    const boundary_kind kind =
        (boundary_kind)parse_choice("--boundary's kind", end ? end + 1 : text, kind_names);
    if (end == text)
        fail_usage("--boundary has no group before its '='");
    if (end) {
        posed->groups[posed->group_count] = format_text("%.*s", (int)(end - text), text);
        posed->group_kinds[posed->group_count++] = kind;
    } else {
        posed->has_other_kind = true;
        posed->other_kind = kind;
    }
}

static double parse_gamma(const char *text)
{
    const double origin[EXPRESSION_VARIABLES] = {0};
    expression *formula = expression_parse("--gamma", text);
    const double gamma = expression_evaluate(formula, origin);
    if (!expression_is_constant(formula) || !isfinite(gamma) || gamma <= 1)
        fail_usage("--gamma needs a number above 1, not '%s'", text);
    expression_destroy(formula);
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
        posed->gamma = parse_gamma(flag_text(line));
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
    if (posed->state == STATE_NONE && problem_has_open_boundary(posed))
        fail_usage("a boundary of the kind 'state' or 'outflow' needs --state or --initial, for "
                   "the gas beyond it");
}

static void settle_steps(problem *posed)
{
    if (posed->run.runtime.graph == ELSTAR_GRAPH_STAGED)
        fail_usage("there is no --graph staged here: two-point fluxes are evaluated inside one "
                   "kernel, and never stored");
    if (posed->cfl > 0 && posed->time_step > 0)
        fail_usage("give either --cfl or --time-step");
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
                     .group_kinds = allocate(argc + BOX_SIDES, sizeof(boundary_kind)),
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
    settle_files(&posed);
    return posed;
}

void problem_destroy(problem *posed)
{
    for (int i = 0; i < MAX_VARIABLES; i++)
        expression_destroy(posed->initial[i]);
    for (int i = 0; i < posed->group_count; i++)
        free(posed->groups[i]);
    free(posed->groups);
    free(posed->group_kinds);
}

void problem_require_dimension(const problem *posed, int dimension)
{
    if (dimension == 1)
        fail_usage("the mesh must have 2 or 3 dimensions; for a tube, use a box such as 100x1");
    if (posed->initial_count > 0 && posed->initial_count != dimension + 2)
        fail_usage("--initial needs '%s' in %d-D",
                   dimension == 2 ? "RHO;VX;VY;P" : "RHO;VX;VY;VZ;P", dimension);
}

bool problem_has_open_boundary(const problem *posed)
{
    for (int i = 0; i < posed->group_count; i++)
        if (posed->group_kinds[i] != BOUNDARY_WALL)
            return true;
    return posed->has_other_kind && posed->other_kind != BOUNDARY_WALL;
}

bool problem_steps_need_places(const problem *posed)
{
    bool varies = posed->state != STATE_CONSTANT && posed->state != STATE_EXPRESSIONS;
    for (int i = 0; posed->state == STATE_EXPRESSIONS && i < MAX_VARIABLES; i++)
        varies |= !expression_is_constant(posed->initial[i]);
    return posed->state == STATE_MANUFACTURED || (varies && problem_has_open_boundary(posed));
}

char *problem_method(const problem *posed)
{
    return format_text("Euler, gamma %.*g, volume flux %s, surface flux %s%s%s", DBL_DIG,
                       posed->gamma, flux_names[posed->volume_flux],
                       flux_names[posed->surface_flux],
                       posed->shock_capturing ? ", shock capturing" : "",
                       posed->state == STATE_MANUFACTURED ? ", manufactured source" : "");
}
