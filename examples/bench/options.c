/* The benchmark's command line. */
#include "bench/options.h"

#include "bench/peer.h"
#include "common/mesh_flags.h"
#include "common/program.h"
#include "common/solver.h"

enum { GPU_DOFS = 10000000, CPU_DOFS = 2000000, DEFAULT_ROUNDS = 5, MAX_ROUNDS = 99 };

static const double default_seconds = 0.05;
static const int64_t max_dofs = INT64_C(1000000000000);

static const bake_off problems[] = {
    {"bp1", false, 1, false}, {"bp2", false, 3, false}, {"bp3", true, 1, false},
    {"bp4", true, 3, false},  {"bp5", true, 1, true},   {"bp6", true, 3, true},
};

static const char usage[] =
    "Usage: elstar-bench [FLAG...]\n"
    "Checks and times the CEED bake-off problems. A LIST has commas, and every combination is\n"
    "run. Without --problem, those are bp1, bp3 and bp5 at degrees 2, 4 and 7.\n"
    "\nCases:\n"
    "  --problem LIST                 of bp1 ... bp6\n"
    "  --degree LIST                  of 1 ... 16 (4)\n"
    "  --dofs LIST                    unknowns of a perturbed box (1e7 on a GPU, 2e6 on CPUs)\n"
    "  --geometry LIST                of stored and recomputed (stored)\n"
    "  --mesh FILE, --refine N        a Gmsh file of hexahedra instead of the box\n"
    "\nTiming:\n"
    "  --seconds S                    the length of one measurement (0.05)\n"
    "  --rounds N                     measurements of each figure, for the median (5)\n"
    "  --no-cg                        time the application only\n"
    "  --peer LIST                    libCEED's resources, of which the fastest is reported\n";

static void take_integers(flags *line, int64_t most, numbers *values)
{
    list given;
    parse_list(line->name, flag_text(line), ',', &given);
    values->count = given.count;
    for (int i = 0; i < given.count; i++)
        values->items[i] = parse_integer(line->name, given.items[i], 1, most);
}

static void take_choices(flags *line, const char *const *choices, numbers *values)
{
    list given;
    parse_list(line->name, flag_text(line), ',', &given);
    values->count = given.count;
    for (int i = 0; i < given.count; i++)
        values->items[i] = parse_choice(line->name, given.items[i], choices);
}

static bool take_flag(options *chosen, flags *line)
{
    const char *problem_names[COUNT(problems) + 1] = {NULL};
    for (int i = 0; i < COUNT(problems); i++)
        problem_names[i] = problems[i].name;

    if (flag_is(line, "--problem"))
        take_choices(line, problem_names, &chosen->problems);
    else if (flag_is(line, "--degree"))
        take_integers(line, ELSTAR_MAX_NODES - 1, &chosen->degrees);
    else if (flag_is(line, "--dofs"))
        take_integers(line, max_dofs, &chosen->sizes);
    else if (flag_is(line, "--geometry"))
        take_choices(line, geometry_names, &chosen->geometries);
    else if (flag_is(line, "--mesh"))
        chosen->mesh_path = flag_text(line);
    else if (flag_is(line, "--refine"))
        chosen->refinements = flag_integer(line, 0, MAX_REFINEMENTS);
    else if (flag_is(line, "--seconds"))
        chosen->seconds = flag_positive(line);
    else if (flag_is(line, "--rounds"))
        chosen->rounds = flag_integer(line, 1, MAX_ROUNDS);
    else if (flag_is(line, "--no-cg"))
        chosen->no_cg = true;
    else if (flag_is(line, "--peer"))
        parse_list(line->name, flag_text(line), ',', &chosen->peers);
    else
        return run_flags_take(&chosen->run, line);
    return true;
}

void options_from_flags(int argc, char *const *argv, options *chosen)
{
    static const char *const help[] = {usage, run_flags_help, NULL};
    *chosen = (options){.geometries = {1}, .seconds = default_seconds, .rounds = DEFAULT_ROUNDS};
    for (flags line = flags_begin(argc, argv, help); flags_next(&line);)
        if (!take_flag(chosen, &line))
            flag_unknown(&line);

    if (chosen->mesh_path && chosen->sizes.count > 0)
        fail_usage("--dofs sizes the box; a --mesh grows with --refine");
    if (!chosen->mesh_path && chosen->refinements > 0)
        fail_usage("--refine goes with --mesh; the box grows with --dofs");
    if (chosen->peers.count > 0 && chosen->run.precision != ELSTAR_DOUBLE)
        fail_usage("--peer runs in double precision only");
    for (int i = 0; i < chosen->peers.count; i++)
        peer_require(chosen->peers.items[i]);
    if (chosen->degrees.count == 0)
        chosen->degrees = chosen->problems.count > 0 ? (numbers){1, {4}} : (numbers){3, {2, 4, 7}};
    if (chosen->problems.count == 0)
        chosen->problems = (numbers){3, {0, 2, 4}};
}

bench_case *options_cases(const options *chosen, bool on_gpu, int *count)
{
    const numbers sizes =
        chosen->sizes.count > 0 ? chosen->sizes : (numbers){1, {on_gpu ? GPU_DOFS : CPU_DOFS}};
    *count =
        chosen->problems.count * chosen->degrees.count * chosen->geometries.count * sizes.count;
    bench_case *cases = allocate(*count, sizeof *cases);
    bench_case *next = cases;
    for (int p = 0; p < chosen->problems.count; p++)
        for (int d = 0; d < chosen->degrees.count; d++)
            for (int g = 0; g < chosen->geometries.count; g++)
                for (int s = 0; s < sizes.count; s++)
                    *next++ = (bench_case){.problem = &problems[chosen->problems.items[p]],
                                           .degree = (int)chosen->degrees.items[d],
                                           .recomputed = chosen->geometries.items[g] != 0,
                                           .dofs = sizes.items[s]};
    return cases;
}
