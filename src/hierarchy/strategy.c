/* The solver's choices. */
#include "hierarchy/strategy.h"

/* A solve is slow if it will take more iterations than this. */
enum { ENOUGH_ITERATIONS = 45 };

static bool may_factor(const struct strategy *strategy)
{
    return factor_is_built() && !strategy->lacks_memory;
}

/* A small problem is factored in less time than its levels' kernels take to load. Degree 1 has no
 * such levels. */
struct choice strategy_begin(struct strategy *strategy)
{
    const double small_seconds = 0.15, assembly_limit = 1;
    const int degree = strategy->problem->space->numbering->degree;
    struct choice choice = strategy->asked;
    strategy->application_seconds = application_seconds(strategy->problem);
    if (choice.method == ELSTAR_METHOD_AUTOMATIC)
        choice.method =
            may_factor(strategy) && degree > 1 &&
                    factor_seconds_on_cube(strategy->problem, degree) <= small_seconds &&
                    assembly_seconds(strategy->problem, degree) <= assembly_limit
                ? ELSTAR_METHOD_DIRECT
                : ELSTAR_METHOD_MULTIGRID;
    return choice;
}

/* A solid with cells of about 5:1 or flatter. Only a factor helps it; smoothing more does not. */
static bool is_thin_solid(const struct problem *problem)
{
    return problem->space->components > 1 && problem->most_stretch >= 2.5;
}

/* The time that a stronger method may take. A residual often stays level at first, so an estimate
 * from few iterations is not believed beyond their cube. An iteration counts as at least 10 ms: a
 * rate that is so poor may get worse, and then a few seconds are well spent. */
static double find_budget(const struct strategy *strategy, const elstar_multigrid_info *cycle,
                          struct progress progress)
{
    const double least_seconds = 10e-3;
    const double applications = 3 * cycle->smoother_degree + 4;
    const double generosity = is_thin_solid(strategy->problem) ? 6 : 1;
    return generosity * MIN(progress.remaining, pow((double)progress.iterations, 3) / 5) *
           MAX(applications * strategy->application_seconds, least_seconds);
}

static bool could_refine(const struct strategy *strategy, const elstar_multigrid_info *cycle)
{
    const double least_stretch = 10;
    return !strategy->asked.multigrid.coarsening && !cycle->refined && !strategy->lacks_memory &&
           strategy->problem->space->components == 1 &&
           strategy->problem->most_stretch >= least_stretch;
}

/* Degree 1 locks on thin solids, and aggregates follow a slender body's bending poorly. For scalars
 * a factor is no better than aggregation. The result is 0 if no degree is left to try. */
static int degree_to_factor(const struct strategy *strategy, const struct choice *choice)
{
    const elstar_space *space = strategy->problem->space;
    const int asked = strategy->asked.multigrid.lowest_degree;
    if (space->components == 1 || choice->multigrid.direct || !may_factor(strategy))
        return 0;
    return asked ? MIN(asked, space->numbering->degree) : space->numbering->degree > 2 ? 2 : 1;
}

/* A higher degree saves iterations but little time, and starting again loses what conjugate
 * gradients have learnt. So a large problem must be slower before it gets one. */
static bool needs_higher_degree(const struct problem *problem, struct progress progress)
{
    enum { LEAST_EVIDENCE = 15, LARGE = 1000000 };
    const double excess =
        problem->space->total_length < LARGE && !is_thin_solid(problem) ? 1.15 : 3;
    return progress.iterations >= LEAST_EVIDENCE &&
           (double)progress.iterations + progress.remaining > excess * ENOUGH_ITERATIONS;
}

elstar_status strategy_strengthen(struct strategy *strategy, const elstar_multigrid_info *cycle,
                                  struct progress progress, struct choice *choice, bool *changed)
{
    enum { DIRECT_SOLVES = 3, CYCLES = 25, HIGHEST_FACTOR = 4 };
    const double sure_seconds = 1; /* worth spending, since a whole factor is sure to help */
    struct problem *problem = strategy->problem;
    const double total = (double)progress.iterations + progress.remaining;
    const double budget = find_budget(strategy, cycle, progress);
    const int degree = problem->space->numbering->degree;
    const int coarse_degree = degree_to_factor(strategy, choice);
    double direct = INFINITY, partial = INFINITY;
    *changed = false;
    if (total <= ENOUGH_ITERATIONS || progress.remaining < ENOUGH_ITERATIONS / 2.0)
        return ELSTAR_OK;
    if (strategy->asked.method == ELSTAR_METHOD_AUTOMATIC && may_factor(strategy))
        TRY(factor_seconds(problem, degree, DIRECT_SOLVES, budget + sure_seconds,
                           &strategy->vertices, &direct));
    /* Another cycle must leave half of the budget for its own iterations. */
    if (could_refine(strategy, cycle))
        partial = 2 * refinement_seconds(problem);
    else if (coarse_degree > 0)
        TRY(factor_seconds(problem, coarse_degree, CYCLES, budget / 2, &strategy->vertices,
                           &partial));
    *changed = true;
    /* In cells from about 30:1 on, degree 2 leaves much to the smoother. */
    const bool partial_suffices = coarse_degree == 0 || problem->most_stretch < 15;
    if (direct <= (partial_suffices ? MIN(budget, 4 * partial) : budget) + sure_seconds) {
        choice->method = ELSTAR_METHOD_DIRECT;
    } else if (2 * partial <= budget && coarse_degree == 0) {
        choice->multigrid.coarsening = ELSTAR_COARSENING_REFINED;
    } else if (2 * partial <= budget) {
        choice->multigrid.lowest_degree = coarse_degree;
        choice->multigrid.direct = true;
    } else if (needs_higher_degree(problem, progress) && choice->degree_factor == 1 &&
               !strategy->asked.multigrid.smoother_degree && !cycle->refined &&
               cycle->smoother_degree > 0) {
        choice->degree_factor = (int)MAX(2, MIN(total / ENOUGH_ITERATIONS, HIGHEST_FACTOR));
    } else {
        *changed = false;
    }
    return ELSTAR_OK;
}

/* A cycle turns indefinite if rounding spoils it, or if an estimate has missed an eigenvalue. */
bool strategy_retreat(const elstar_multigrid_info *cycle, struct choice *choice)
{
    const double margin = 1.5;
    if (choice->bound_factor > 1)
        return false;
    choice->bound_factor = margin;
    if (cycle->precision == ELSTAR_SINGLE)
        choice->multigrid.precision = ELSTAR_CYCLE_SAME;
    return true;
}
