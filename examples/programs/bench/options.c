/* The benchmark's command line. */
#include "bench/options.h"

#include "bench/peer.h"
#include "common/mesh_flags.h"
#include "common/program.h"
#include "common/solver.h"

enum {
    GPU_DOFS = 10000000,
    CPU_DOFS = 2000000,
    DEFAULT_ROUNDS = 5,
    MAX_ROUNDS = 99,
    MAX_SIDE = 10000,
    MAX_CASES = 100000
};

static const double default_seconds = 0.05;
static const int64_t max_dofs = INT64_C(1000000000000);

static const point_physics mass = {"mass", "elstar_mass", 1, false, false, false};
static const point_physics laplace = {"laplace", "elstar_diffusion", 6, true, false, false};
static const point_physics elasticity = {"elasticity", "elstar_linear_elasticity", 9, true, true,
                                         false};
static const point_physics neo_hookean = {"neo_hookean", "elstar_neo_hookean", 16, true, true,
                                          true};

static const bake_off problems[] = {
    {"bp1", &mass, 1, false, false},
    {"bp2", &mass, 3, false, false},
    {"bp3", &laplace, 1, false, false},
    {"bp4", &laplace, 3, false, false},
    {"bp5", &laplace, 1, true, false},
    {"bp6", &laplace, 3, true, false},
    {"elasticity", &elasticity, 3, false, false},
    {"neo-hookean", &neo_hookean, 3, false, false},
    {"bps3", &laplace, 1, false, true},
    {"bps5", &laplace, 1, true, true},
};

const char *const element_names[] = {
    [HEXAHEDRA] = "hexahedra", [TETRAHEDRA] = "tetrahedra", [AT_POINTS] = "points", NULL};

static const char usage[] =
    "Usage: elstar-bench [FLAG...]\n"
    "Checks and times the CEED bake-off problems. A LIST has commas, and every combination is\n"
    "run. Without --problem, those are bp1, bp3 and bp5 at degrees 2, 4 and 7.\n"
    "\nCases:\n"
    "  --problem LIST                 of bp1 ... bp6, elasticity and neo-hookean,\n"
    "                                 or of the solves bps3 and bps5\n"
    "  --elements LIST                of hexahedra, tetrahedra and points (hexahedra)\n"
    "  --degree LIST                  of 1 ... 16 (4)\n"
    "  --dofs LIST                    unknowns of the box (1e7 on a GPU, 2e6 on CPUs)\n"
    "  --cells LIST                   or its cells a side, for solves to the nearest multiple of "
    "6\n"
    "  --geometry LIST                of stored and recomputed (stored)\n"
    "  --precision LIST               of double and single (double)\n"
    "  --mesh FILE, --refine N        a Gmsh file of hexahedra instead of the box\n"
    "\nSolves:\n"
    "  --kershaw LIST                 the distortion's epsilon, above 0 and up to 1, for cubes "
    "(1)\n"
    "  --preconditioner LIST          of jacobi, multigrid and direct (the solver chooses)\n"
    "\nTiming:\n"
    "  --seconds S                    the length of one measurement (0.05)\n"
    "  --rounds N                     measurements of each figure, for its median and spread (5)\n"
    "  --no-cg                        time the application only\n"
    "  --form                         also time the Jacobian of the ready-made form\n"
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

static void take_epsilons(flags *line, options *chosen)
{
    list given;
    parse_list(line->name, flag_text(line), ',', &given);
    chosen->epsilon_count = given.count;
    for (int i = 0; i < given.count; i++) {
        chosen->epsilons[i] = parse_real(line->name, given.items[i]);
        if (!(chosen->epsilons[i] > 0 && chosen->epsilons[i] <= 1))
            fail_usage("--kershaw takes numbers above 0 and up to 1, not %s", given.items[i]);
    }
}

static bool take_flag(options *chosen, flags *line)
{
    const char *problem_names[COUNT(problems) + 1] = {NULL};
    for (int i = 0; i < COUNT(problems); i++)
        problem_names[i] = problems[i].name;

    if (flag_is(line, "--problem"))
        take_choices(line, problem_names, &chosen->problems);
    else if (flag_is(line, "--elements"))
        take_choices(line, element_names, &chosen->elements);
    else if (flag_is(line, "--precision"))
        take_choices(line, precision_names, &chosen->precisions);
    else if (flag_is(line, "--degree"))
        take_integers(line, ELSTAR_MAX_NODES - 1, &chosen->degrees);
    else if (flag_is(line, "--dofs"))
        take_integers(line, max_dofs, &chosen->sizes);
    else if (flag_is(line, "--cells"))
        take_integers(line, MAX_SIDE, &chosen->sides);
    else if (flag_is(line, "--kershaw"))
        take_epsilons(line, chosen);
    else if (flag_is(line, "--preconditioner"))
        take_choices(line, preconditioner_names, &chosen->preconditioners);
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
    else if (flag_is(line, "--form"))
        chosen->form = true;
    else if (flag_is(line, "--peer"))
        parse_list(line->name, flag_text(line), ',', &chosen->peers);
    else
        return run_flags_take(&chosen->run, line);
    return true;
}

static bool holds(const numbers *values, int64_t value)
{
    for (int i = 0; i < values->count; i++)
        if (values->items[i] == value)
            return true;
    return false;
}

static void check_elements(const options *chosen)
{
    if (!holds(&chosen->elements, TETRAHEDRA) && !holds(&chosen->elements, AT_POINTS))
        return;
    for (int i = 0; i < chosen->problems.count; i++)
        if (problems[chosen->problems.items[i]].collocated)
            fail_usage("%s has its points at the nodes of hexahedra; it takes no other --elements",
                       problems[chosen->problems.items[i]].name);
    if (chosen->mesh_path && holds(&chosen->elements, TETRAHEDRA))
        fail_usage("--elements tetrahedra cuts the box, and takes no --mesh");
}

static void check_form(const options *chosen)
{
    bool fits = !chosen->solves && !holds(&chosen->elements, AT_POINTS);
    for (int i = 0; i < chosen->problems.count; i++)
        fits = fits && !problems[chosen->problems.items[i]].collocated;
    if (chosen->form && !fits)
        fail_usage("--form goes with --problem bp1 to bp4, elasticity or neo-hookean, on hexahedra "
                   "or tetrahedra");
}

static void check_solves(const options *chosen)
{
    for (int i = 0; i < chosen->problems.count; i++)
        if (problems[chosen->problems.items[i]].solved != chosen->solves)
            fail_usage("bps3 and bps5 have figures of their own; run them apart from the others");
    if (!chosen->solves) {
        if (chosen->epsilon_count > 0 || chosen->preconditioners.count > 0)
            fail_usage("--kershaw and --preconditioner go with --problem bps3 or bps5");
        return;
    }
    if (chosen->mesh_path || holds(&chosen->elements, TETRAHEDRA) ||
        holds(&chosen->elements, AT_POINTS))
        fail_usage(
            "bps3 and bps5 are on Kershaw's hexahedra, and take no --mesh or other --elements");
    if (holds(&chosen->precisions, ELSTAR_SINGLE))
        fail_usage("bps3 and bps5 solve to 1e-8, which needs --precision double");
    if (chosen->no_cg || chosen->peers.count > 0)
        fail_usage("bps3 and bps5 time Elstar's whole solve, and take no --no-cg or --peer");
}

void options_from_flags(int argc, char *const *argv, options *chosen)
{
    static const char *const help[] = {usage, run_flags_help, NULL};
    *chosen = (options){.elements = {1},
                        .geometries = {1},
                        .precisions = {1},
                        .epsilons = {1},
                        .seconds = default_seconds,
                        .rounds = DEFAULT_ROUNDS};
    for (flags line = flags_begin(argc, argv, help); flags_next(&line);)
        if (!take_flag(chosen, &line))
            flag_unknown(&line);

    chosen->solves = chosen->problems.count > 0 && problems[chosen->problems.items[0]].solved;
    check_solves(chosen);
    if (chosen->sizes.count > 0 && chosen->sides.count > 0)
        fail_usage("--dofs and --cells both size the box; give one of them");
    if (chosen->mesh_path && chosen->sizes.count + chosen->sides.count > 0)
        fail_usage("--dofs and --cells size the box; a --mesh grows with --refine");
    if (!chosen->mesh_path && chosen->refinements > 0)
        fail_usage("--refine goes with --mesh; the box grows with --dofs");
    if (chosen->peers.count > 0 && holds(&chosen->precisions, ELSTAR_SINGLE))
        fail_usage("--peer runs in double precision only");
    if (chosen->peers.count > 0 && ranks_count() > 1)
        fail_usage("--peer runs on one rank only");
    for (int i = 0; i < chosen->peers.count; i++)
        peer_require(chosen->peers.items[i]);
    if (chosen->degrees.count == 0)
        chosen->degrees = chosen->problems.count > 0 ? (numbers){1, {4}} : (numbers){3, {2, 4, 7}};
    if (chosen->problems.count == 0)
        chosen->problems = (numbers){3, {0, 2, 4}};
    check_elements(chosen);
    check_form(chosen);
    chosen->run.precision = (elstar_precision)chosen->precisions.items[0];
}

bench_case *options_cases(const options *chosen, bool on_gpu, int *count)
{
    const numbers sizes =
        chosen->sizes.count > 0 ? chosen->sizes : (numbers){1, {on_gpu ? GPU_DOFS : CPU_DOFS}};
    const bool by_side = chosen->sides.count > 0;
    const numbers methods = chosen->preconditioners.count > 0
                                ? chosen->preconditioners
                                : (numbers){1, {ELSTAR_METHOD_AUTOMATIC - ELSTAR_METHOD_JACOBI}};
    numbers epsilons = {.count = chosen->epsilon_count > 0 ? chosen->epsilon_count : 1};
    for (int i = 0; i < epsilons.count; i++)
        epsilons.items[i] = i;
    enum { PROBLEM, ELEMENTS, DEGREE, GEOMETRY, PRECISION, SIZE, EPSILON, METHOD, LISTS };
    const numbers *const lists[LISTS] = {&chosen->problems,   &chosen->elements,
                                         &chosen->degrees,    &chosen->geometries,
                                         &chosen->precisions, by_side ? &chosen->sides : &sizes,
                                         &epsilons,           &methods};
    int64_t product = 1;
    for (int i = 0; i < LISTS; i++)
        product *= lists[i]->count;
    if (product > MAX_CASES)
        fail_usage("the lists make more than %d cases", MAX_CASES);
    *count = (int)product;
    bench_case *cases = allocate(*count, sizeof *cases);
    for (int c = 0; c < *count; c++) {
        int64_t items[LISTS];
        for (int i = LISTS - 1, rest = c; i >= 0; rest /= lists[i--]->count)
            items[i] = lists[i]->items[rest % lists[i]->count];
        cases[c] =
            (bench_case){.problem = &problems[items[PROBLEM]],
                         .elements = (element_kind)items[ELEMENTS],
                         .precision = (elstar_precision)items[PRECISION],
                         .degree = (int)items[DEGREE],
                         .recomputed = items[GEOMETRY] != 0,
                         .dofs = by_side ? 0 : items[SIZE],
                         .side = by_side ? items[SIZE] : 0,
                         .epsilon = chosen->epsilons[items[EPSILON]],
                         .preconditioner = (elstar_method)(ELSTAR_METHOD_JACOBI + items[METHOD])};
    }
    return cases;
}
