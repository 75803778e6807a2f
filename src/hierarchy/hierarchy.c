/* Multigrid for an operator on a space: the choice of its smoothers, and the joining of its parts.
 */
#include "hierarchy/hierarchy.h"

#include "hierarchy/costs.h"
#include "hierarchy/refined.h"
#include "hierarchy/rotations.h"
#include "hierarchy/schwarz.h"
#include "sparse/factor.h"

enum { HIGHEST_SMOOTHER_DEGREE = 1000 };

struct hierarchy {
    struct recipe recipe;
    struct problem *problem;
    elstar_hierarchy_options given;
};

static void hierarchy_clear(void *self)
{
    object_release(((struct hierarchy *)self)->problem);
}

/* What one building of it needs. */
struct parts {
    elstar_hierarchy_options chosen;
    struct degree_levels levels;
    struct cell_survey survey;
    double widening; /* of the polynomials' intervals */
    struct schwarz smoothers[MOST_DEGREES];
};

static void parts_clear(struct parts *parts)
{
    for (int l = 0; l < MOST_DEGREES; l++)
        schwarz_clear(&parts->smoothers[l]);
    cell_survey_clear(&parts->survey);
    degree_levels_clear(&parts->levels);
}

/* ---- Choices ---- */

/* On a single periodic cell, degree 1 may have only the constants, for an operator of zero. */
static elstar_status choose_lowest_degree(const struct problem *problem, int *lowest)
{
    elstar_mesh_info mesh = {.size = sizeof mesh};
    const elstar_mesh *own = problem->space->domain->mesh;
    TRY(elstar_mesh_describe(own, &mesh));
    const bool collapses =
        mesh.periodic && (double)mesh.total_cell_count * mesh_cubes_per_cell(own) <= 1.001;
    *lowest = MIN(MAX(*lowest, collapses ? 2 : 1), problem->space->numbering->degree);
    return ELSTAR_OK;
}

/* The copy in single precision saves a third of a solve, whose length grows like the square of the
 * smoother's degree. That must repay its tables and kernels. */
static bool tries_single(const struct problem *problem, const elstar_hierarchy_options *given)
{
    const double least_seconds = 3e-3;
    const int64_t least_length = 200000;
    if (given->precision == ELSTAR_CYCLE_SAME || !problem->freedom.of_precision ||
        (problem->freedom.has_context && !given->portable_contexts))
        return false;
    return given->precision == ELSTAR_CYCLE_SINGLE ||
           (application_seconds(problem) * pow(given->smoother_degree, 2) >= least_seconds &&
            problem->space->total_length >= least_length);
}

/* Where the operator is tied to its points, a survey takes several times its memory. */
static bool needs_survey(const struct problem *problem, const elstar_hierarchy_options *chosen)
{
    return schwarz_suits(problem->space) &&
           chosen->lowest_degree < problem->space->numbering->degree &&
           (problem->freedom.of_points || chosen->smoother == ELSTAR_SMOOTHER_SCHWARZ ||
            chosen->coarsening == ELSTAR_COARSENING_REFINED);
}

static elstar_status survey(struct problem *problem, int lowest_degree, struct cell_survey *survey)
{
    elstar_space *space = NULL;
    SCOPED_OBJECT elstar_operator *probe = NULL;
    TRY(problem_space(problem, lowest_degree, problem->space->precision, &space));
    TRY_TOGETHER(problem->op->runtime->team,
                 operator_rediscretize(problem->op, space, POINTS_ONE, &probe));
    TRY(elstar_operator_set_graph(probe, ELSTAR_GRAPH_STAGED));
    TRY(cell_survey_create(probe, problem->space, problem->space->numbering->degree, survey));
    problem->most_stretch = survey->most_stretch;
    return ELSTAR_OK;
}

/* A distorted cell has errors that no lower degree sees, and that the smoother must reach: with a
 * higher degree, and a wider interval than for cubes. A solid has such errors on any cell. */
static void choose_from_survey(const elstar_space *space, struct parts *parts)
{
    const double schwarz_from = 1.5, refined_from = 10, widest = 4, highest_degree = 8;
    elstar_hierarchy_options *chosen = &parts->chosen;
    const bool surveyed = parts->survey.coefficients;
    const double distortion = MAX(parts->survey.distortion, 1);
    const double difficulty =
        distortion * (space->kind == ELSTAR_VECTOR && space->components > 1 ? 1.5 : 1);
    const bool goes_by_degree = chosen->coarsening == ELSTAR_COARSENING_BY_DEGREE ||
                                (!chosen->coarsening && parts->survey.stretch < refined_from);
    chosen->coarsening = !surveyed || space->components > 1 || goes_by_degree
                             ? ELSTAR_COARSENING_BY_DEGREE
                             : ELSTAR_COARSENING_REFINED;
    const bool is_refined = chosen->coarsening == ELSTAR_COARSENING_REFINED;
    if (!surveyed || (!chosen->smoother && (distortion < schwarz_from || is_refined)))
        chosen->smoother = ELSTAR_SMOOTHER_JACOBI;
    if (chosen->smoother_degree == 0)
        chosen->smoother_degree = is_refined ? 2 : (int)lround(MIN(2 * difficulty, highest_degree));
    parts->widening = is_refined ? 1 : MIN(difficulty, widest);
}

/* ---- Building ---- */

static elstar_status create_smoothers(struct parts *parts, int level_count)
{
    elstar_operator *ops[2 * MOST_DEGREES] = {NULL};
    int count = 0;
    if (parts->chosen.smoother == ELSTAR_SMOOTHER_JACOBI)
        return ELSTAR_OK;
    for (int l = 0; l < level_count; l++) {
        TRY(schwarz_create(parts->levels.items[l].space, &parts->survey, &parts->smoothers[l]));
        ops[count++] = parts->smoothers[l].solve;
        ops[count++] = parts->smoothers[l].jacobi;
    }
    return operators_prepare(count, ops, NULL);
}

static elstar_status add_level(const struct parts *parts, int l, elstar_multigrid *multigrid)
{
    const struct degree_level *own = &parts->levels.items[l];
    const int degree = parts->chosen.smoother_degree;
    SCOPED_RELAXATION struct relaxation relaxation = {0};
    struct level *level = NULL;
    if (parts->smoothers[l].solve)
        TRY(schwarz_weigh(&parts->smoothers[l], own->inverse_diagonal, &relaxation));
    else
        relaxation.weights = object_retain(own->inverse_diagonal);
    TRY(multigrid_add_level(multigrid, own->map->layout, &level));
    level->transfer = object_retain(own->transfer);
    return chebyshev_create_smoother(own->map, own->inverse_diagonal, relaxation, degree,
                                     parts->widening * pow(degree + 1, 2), &level->chebyshev);
}

static elstar_status add_last_levels(const struct parts *parts, int asked_degree,
                                     elstar_multigrid *multigrid)
{
    const struct degree_level *last = &parts->levels.items[parts->levels.count - 1];
    SCOPED_SUMMED struct summed summed = {0};
    struct modes modes __attribute__((cleanup(modes_clear))) = {0};
    TRY(summed_create(last->op, &summed));
    if (parts->chosen.direct)
        return algebraic_add_factor(multigrid, &summed);
    TRY(space_rotations(last->space, &modes));
    return algebraic_add_levels(multigrid, last->map, &summed, modes,
                                parts->levels.count == 1 ? asked_degree : 0);
}

static elstar_status build_refined(struct problem *problem, struct parts *parts,
                                   elstar_multigrid *multigrid)
{
    TRY(degree_levels_create(problem, problem->space->numbering->degree, false, &parts->levels));
    struct degree_level *finest = parts->levels.items;
    TRY(map_inverse_diagonal(finest->map, &finest->inverse_diagonal));
    TRY_TOGETHER(problem->op->runtime->team, create_smoothers(parts, 1));
    TRY(add_level(parts, 0, multigrid));
    return refined_add_levels(multigrid, problem->op, problem->space, &parts->survey,
                              parts->chosen.direct);
}

static elstar_status build(struct recipe *recipe, elstar_multigrid *multigrid)
{
    const struct hierarchy *self = (const struct hierarchy *)recipe;
    struct problem *problem = self->problem;
    struct parts parts __attribute__((cleanup(parts_clear))) = {.chosen = self->given};
    TRY(choose_lowest_degree(problem, &parts.chosen.lowest_degree));
    if (needs_survey(problem, &parts.chosen))
        TRY(survey(problem, parts.chosen.lowest_degree, &parts.survey));
    choose_from_survey(problem->space, &parts);
    if (parts.chosen.coarsening == ELSTAR_COARSENING_REFINED)
        return build_refined(problem, &parts, multigrid);
    TRY(degree_levels_create(problem, parts.chosen.lowest_degree,
                             tries_single(problem, &parts.chosen), &parts.levels));
    TRY_TOGETHER(problem->op->runtime->team, create_smoothers(&parts, parts.levels.count - 1));
    for (int l = 0; l + 1 < parts.levels.count; l++)
        TRY(add_level(&parts, l, multigrid));
    return add_last_levels(&parts, self->given.smoother_degree, multigrid);
}

elstar_status hierarchy_check_options(const elstar_hierarchy_options *given)
{
    REQUIRE((unsigned)given->smoother <= ELSTAR_SMOOTHER_SCHWARZ,
            "multigrid: there is no smoother %d", (int)given->smoother);
    REQUIRE((unsigned)given->precision <= ELSTAR_CYCLE_SINGLE,
            "multigrid: %d is no elstar_cycle_precision", (int)given->precision);
    REQUIRE(given->smoother_degree >= 0 && given->smoother_degree <= HIGHEST_SMOOTHER_DEGREE,
            "multigrid: the smoother's degree is 1 to %d, not %d", HIGHEST_SMOOTHER_DEGREE,
            given->smoother_degree);
    REQUIRE((unsigned)given->coarsening <= ELSTAR_COARSENING_REFINED,
            "multigrid: %d is no elstar_coarsening", (int)given->coarsening);
    REQUIRE(given->lowest_degree >= 0, "multigrid: the lowest degree cannot be %d",
            given->lowest_degree);
    return given->direct ? factor_require() : ELSTAR_OK;
}

elstar_status hierarchy_create(struct problem *problem, const elstar_hierarchy_options *given,
                               elstar_multigrid **multigrid)
{
    SCOPED_OBJECT struct hierarchy *self = NULL;
    TRY_TOGETHER(problem->op->runtime->team, OBJECT_CREATE(self, hierarchy_clear));
    self->recipe.build = build;
    self->problem = object_retain(problem);
    self->given = *given;
    return multigrid_create(&self->recipe, multigrid);
}

elstar_status elstar_multigrid_create_for(elstar_operator *op, elstar_space *space,
                                          const elstar_hierarchy_options *options,
                                          elstar_multigrid **multigrid)
{
    REQUIRE_GIVEN(multigrid);
    *multigrid = NULL;
    REQUIRE_GIVEN(op);
    REQUIRE_GIVEN(space);
    elstar_hierarchy_options given;
    SCOPED_OBJECT struct problem *problem = NULL;
    TRY(OPTIONS_READ(given, options));
    TRY(hierarchy_check_options(&given));
    TRY_TOGETHER(op->runtime->team, problem_create(op, space, &problem));
    return hierarchy_create(problem, &given, multigrid);
}
