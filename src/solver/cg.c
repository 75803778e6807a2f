/* Conjugate gradients: when a solve is done.
 *
 * A small |r| / |b| says nothing of rows that are far smaller than those which fill b. So where b
 * exceeds what the small rows make of a vector like the solution, the residual must be smaller.
 *
 * The recurrence for r can also drift away from b - A x. Where it has drifted far, the iteration
 * starts again from the true residual, and the change in x shows how much rounding has mattered. */
#include "solver/cg.h"

#include <inttypes.h>

#include "solver/probe.h"

/* For each precision. */
static const struct limits {
    double tolerance; /* smaller ones count as this */
    double reduction; /* of the residual in one run, before it could underflow */
    double rounding;  /* the relative error that it may leave, unless the tolerance allows more */
} limits[] = {[ELSTAR_DOUBLE] = {1e-50, 1e-100, 1e-6}, [ELSTAR_SINGLE] = {1e-15, 1e-25, 1e-3}};

struct solve {
    struct cg_run run;
    struct limits limits;
    elstar_vector *b;
    struct row_sizes rows;
    double load; /* |b|, or what is left of it once the identity's rows hold, if that is less */
    double norm_of_x;
    double residual; /* the norm of the latest b - A x */
};

static elstar_status check_options(elstar_cg_options *given, const elstar_runtime *runtime)
{
    REQUIRE(!!given->op + !!given->apply + !!given->map == 1,
            "conjugate gradients: give one of op, apply and map");
    REQUIRE((!given->op || given->op->runtime == runtime) &&
                (!given->map || given->map->layout->runtime == runtime),
            "conjugate gradients: the operator and the vectors are of different runtimes");
    REQUIRE(given->jacobi + !!given->inverse_diagonal + !!given->precondition +
                    !!given->preconditioner <=
                1,
            "conjugate gradients: give at most one preconditioner");
    REQUIRE(!given->jacobi || !given->apply,
            "conjugate gradients: jacobi needs op; with a callback, give inverse_diagonal");
    REQUIRE(isfinite(given->tolerance), "conjugate gradients: the tolerance is %g",
            given->tolerance);
    REQUIRE(given->max_iterations >= 0, "conjugate gradients: max_iterations is negative");
    given->tolerance = given->tolerance != 0 ? given->tolerance : 1e-8;
    given->max_iterations = given->max_iterations ? given->max_iterations : 10000;
    return ELSTAR_OK;
}

/* r = b - A x */
static elstar_status find_residual(struct solve *solve, elstar_vector *x)
{
    struct cg *s = &solve->run.cg;
    TRY(elstar_map_apply(s->map, x, s->q));
    TRY(vector_combine(VECTOR_AXPBY, 1, solve->b, -1, s->q, s->r));
    return elstar_vector_norm(s->r, ELSTAR_NORM_2, &solve->residual);
}

/* Measures the rows, and solves those of the identity. Their part of b has the solution's units,
 * and the rest has not. */
static elstar_status survey(struct solve *solve)
{
    struct cg *s = &solve->run.cg;
    elstar_vector *sizes = s->r, *given = s->p;
    double largest = 0;
    TRY(probe_rows(s->map, s->p, s->q, sizes, &solve->rows));
    TRY(vector_combine(VECTOR_IDENTITY_ROWS, 0, solve->b, 0, sizes, s->x));
    TRY(elstar_vector_fill(given, 0));
    TRY(vector_combine(VECTOR_IDENTITY_ROWS, 0, solve->b, 0, sizes, given));
    TRY(elstar_vector_norm(given, ELSTAR_NORM_MAX, &largest));
    if (largest == 0)
        return ELSTAR_OK;
    TRY(find_residual(solve, given));
    solve->load = MIN(solve->residual, solve->load);
    return solve->load == 0 ? elstar_vector_copy(given, s->x) : ELSTAR_OK;
}

/* Scales r by a power of two, which changes no digit, so that the operator's input and output lie
 * equally far from 1. */
static elstar_status scale_residual(struct solve *solve)
{
    enum { HIGHEST_EXPONENT = 1000 };
    struct cg *s = &solve->run.cg;
    const bool preconditioned = s->inverse_diagonal || s->preconditioner;
    const double exponent = log2(solve->residual) - log2((double)solve->run.unknowns) / 2 -
                            log2(solve->rows.largest) / (preconditioned ? 2 : -2);
    s->settings.unit = isfinite(exponent)
                           ? exp2(round(fmax(-HIGHEST_EXPONENT, fmin(exponent, HIGHEST_EXPONENT))))
                           : 1;
    return elstar_vector_axpby(1 / s->settings.unit, s->r, 0, s->r);
}

/* The residual that meets a tolerance. Where all rows are alike, the excess is at most 1 or 2.
 * Otherwise the goal falls by the excess, for the small rows, and then by as much again, up to the
 * number of unknowns: a conductor inside an insulator can be at a wrong level with a residual that
 * is so much smaller still, and the iteration finds that out last of all. */
static double goal(const struct solve *solve, double tolerance)
{
    const double small_load = 2 * solve->rows.small * solve->norm_of_x;
    const double excess = small_load > 0 ? fmax(1, solve->load / small_load) : 1;
    return tolerance * solve->load / excess / fmin(excess, (double)solve->run.unknowns);
}

/* From the residual in r, until the recurrence meets the tolerance or would underflow. */
static elstar_status converge(struct solve *solve, bool *met)
{
    struct cg_run *run = &solve->run;
    const double tolerance = MAX(run->given.tolerance, solve->limits.tolerance);
    const double floor = solve->limits.reduction * solve->residual;
    TRY(scale_residual(solve));
    double threshold = MAX(goal(solve, tolerance), floor);
    for (enum cg_stage opening = CG_START;; opening = CG_RESUME) {
        TRY(cg_run(run, opening, threshold));
        TRY(elstar_vector_norm(run->cg.x, ELSTAR_NORM_2, &solve->norm_of_x));
        if (!isfinite(solve->norm_of_x))
            return FAIL(ELSTAR_ERROR_BREAKDOWN,
                        "conjugate gradients: the solution is too large for this precision; change "
                        "the units, or check the coefficients");
        /* The goal moves with x, so a run aims a little lower. */
        *met = cg_run_residual(run) <= goal(solve, tolerance) * (1 + 1e-12);
        if (*met || threshold <= floor || run->abandoned)
            return ELSTAR_OK;
        threshold = MAX(goal(solve, tolerance) / 2, floor);
    }
}

/* Converges once more, and gives the largest change in x, relative to its largest entry. */
static elstar_status refine(struct solve *solve, double *change)
{
    elstar_vector *x = solve->run.cg.x;
    SCOPED_OBJECT elstar_vector *before = NULL;
    double largest = 0;
    bool met = false;
    TRY(vector_new(x->layout, &before));
    TRY(elstar_vector_copy(x, before));
    TRY(converge(solve, &met));
    if (!met && !solve->run.abandoned)
        return FAIL(ELSTAR_ERROR_CONVERGENCE,
                    "conjugate gradients: the operator's rows differ in size by a factor of %.0e, "
                    "which is too much for this precision",
                    solve->rows.largest / solve->rows.small);
    TRY(elstar_vector_axpby(-1, x, 1, before));
    TRY(elstar_vector_norm(before, ELSTAR_NORM_MAX, change));
    TRY(elstar_vector_norm(x, ELSTAR_NORM_MAX, &largest));
    *change = largest > 0 ? *change / largest : INFINITY;
    return ELSTAR_OK;
}

/* Refines until the true residual or the change is as small as rounding may leave it. */
static elstar_status confirm(struct solve *solve, bool met)
{
    struct cg_run *run = &solve->run;
    const double allowed = MAX(run->given.tolerance, solve->limits.rounding);
    for (double previous = INFINITY, change = 0;; previous = change, met = true) {
        TRY(find_residual(solve, run->cg.x));
        if (met && solve->residual <= 2 * goal(solve, allowed))
            return ELSTAR_OK;
        if (solve->rows.small * solve->norm_of_x > cg_run_singular_growth(run) * solve->load)
            return FAIL(
                ELSTAR_ERROR_CONVERGENCE,
                "conjugate gradients: the solution grew to %.3g, so the operator is "
                "singular, or too nearly so for this precision; check the boundary conditions",
                solve->norm_of_x);
        TRY(refine(solve, &change));
        if (change <= allowed || run->abandoned)
            return ELSTAR_OK;
        if (!(change < previous / 2))
            return FAIL(ELSTAR_ERROR_CONVERGENCE,
                        "conjugate gradients stagnated after %" PRId64
                        " iterations: rounding leaves a relative error of about %.0e in the "
                        "solution; %s, or accept it with a larger tolerance",
                        run->state.iterations, change,
                        run->cg.x->layout->precision == ELSTAR_SINGLE
                            ? "use double precision and check the units"
                            : "check that the operator is linear and not singular");
    }
}

static elstar_status find_solution(struct solve *solve)
{
    struct cg_run *run = &solve->run;
    struct cg *s = &run->cg;
    bool met = false;
    TRY(elstar_vector_norm(solve->b, ELSTAR_NORM_2, &solve->load));
    if (solve->load == 0)
        return elstar_vector_fill(s->x, 0);
    run->norm_of_b = solve->load;
    run->unknowns = layout_total_length(s->x->layout);
    if (run->given.tolerance > 0)
        TRY(survey(solve));
    if (solve->load == 0)
        return ELSTAR_OK;
    TRY(find_residual(solve, s->x));
    if (run->given.tolerance < 0) {
        TRY(scale_residual(solve));
        return cg_run(run, CG_START, solve->limits.reduction * solve->residual);
    }
    TRY(converge(solve, &met));
    return run->abandoned || (met && run->state.iterations == 0) ? ELSTAR_OK : confirm(solve, met);
}

static elstar_status find_map(const elstar_cg_options *given, const elstar_vector *x,
                              elstar_map **map)
{
    if (given->op)
        return elstar_map_from_operator(given->op, map);
    if (given->apply)
        return map_from_callback(&(elstar_callback_options){.layout = vector_counted_layout(x),
                                                            .apply = given->apply,
                                                            .data = given->data},
                                 "conjugate gradients: the caller's operator", map);
    *map = object_retain(given->map);
    return ELSTAR_OK;
}

/* It is NULL if there is none. */
static elstar_status find_preconditioner(const elstar_cg_options *given, elstar_map *map,
                                         elstar_map **preconditioner)
{
    SCOPED_OBJECT elstar_vector *entries = object_retain(given->inverse_diagonal);
    if (given->jacobi)
        TRY(map_inverse_diagonal(map, &entries));
    if (entries)
        return elstar_map_from_diagonal(entries, preconditioner);
    if (given->precondition)
        return map_from_callback(
            &(elstar_callback_options){
                .layout = map->layout, .apply = given->precondition, .data = given->data},
            "conjugate gradients: the caller's preconditioner", preconditioner);
    *preconditioner = object_retain(given->preconditioner);
    return ELSTAR_OK;
}

static elstar_status prepare(struct solve *solve, elstar_vector *b, elstar_vector *x)
{
    const elstar_cg_options *given = &solve->run.given;
    SCOPED_OBJECT elstar_map *map = NULL, *preconditioner = NULL;
    SCOPED_OBJECT elstar_vector *native = NULL;
    TRY(find_map(given, x, &map));
    TRY(find_preconditioner(given, map, &preconditioner));
    TRY(vector_take(b, map->layout, ACCESS_READ, &solve->b));
    TRY(vector_take(x, map->layout, ACCESS_UPDATE, &native));
    solve->limits = limits[map->layout->precision];
    solve->run.cg.has_tolerance = given->tolerance > 0;
    return cg_create(&solve->run.cg, map, preconditioner, native, 2);
}

static void solve_clear(struct solve *solve)
{
    object_release(solve->b);
    cg_clear(&solve->run.cg);
}

elstar_status cg_solve(const elstar_cg_options *given, const struct patience *patience,
                       elstar_vector *b, elstar_vector *x, elstar_cg_result *result,
                       bool *abandoned)
{
    struct solve solve __attribute__((cleanup(solve_clear))) = {
        .run = {.given = *given, .patience = patience, .norm_of_b = 1}, .rows = {1, 1}};
    *abandoned = false;
    REQUIRE(b != x, "conjugate gradients: b and x are the same vector");
    TRY(check_options(&solve.run.given, x->layout->runtime));
    TRY(prepare(&solve, b, x));
    const elstar_status status = find_solution(&solve);
    TRY(vector_put_back(x, solve.run.cg.x));
    *result = (elstar_cg_result){sizeof *result, solve.run.state.iterations,
                                 cg_run_residual(&solve.run) / solve.run.norm_of_b};
    *abandoned = solve.run.abandoned;
    return status;
}

elstar_status elstar_cg_solve(const elstar_cg_options *options, elstar_vector *b, elstar_vector *x,
                              elstar_cg_result *result)
{
    REQUIRE_GIVEN(options);
    REQUIRE_GIVEN(b);
    REQUIRE_GIVEN(x);
    elstar_cg_options given;
    elstar_cg_result ours = {0};
    bool abandoned = false;
    TRY(OPTIONS_READ(given, options));
    const elstar_status status = cg_solve(&given, NULL, b, x, &ours, &abandoned);
    if (result && ours.size > 0)
        TRY(INFO_WRITE(ours, result));
    return status;
}
