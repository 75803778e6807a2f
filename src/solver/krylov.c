/* Krylov methods: how a solve begins, and when it is done.
 *
 * A small |r| / |b| says nothing of rows that are far smaller than those which fill b. So where b
 * exceeds what the small rows make of a vector like the solution, the residual must be smaller.
 *
 * The recurrence for r can also drift away from b - A x. Where it has drifted far, the iteration
 * starts again from the true residual, and the change in x shows how much rounding has mattered. */
#include "solver/krylov.h"

#include <float.h>
#include <inttypes.h>

#include "solver/probe.h"

/* For each precision. */
static const struct limits {
    double epsilon;
    double tolerance; /* smaller ones count as this */
    double reduction; /* of the residual in one run, before it could underflow */
    double rounding;  /* the relative error that it may leave, unless the tolerance allows more */
} limits[] = {[ELSTAR_DOUBLE] = {DBL_EPSILON, 1e-50, 1e-100, 1e-6},
              [ELSTAR_SINGLE] = {FLT_EPSILON, 1e-15, 1e-25, 1e-3}};

struct solve {
    struct krylov *k;
    struct limits limits;
    struct row_sizes rows;
    bool skew;
    double load; /* |b|, or what is left of it once the identity's rows hold, if that is less */
    double start, values; /* the 1-norms of the x given, and of b in the identity's rows */
    double norm_of_x;
    /* The latest b - A x, which is in r, or is b itself, and its norm. */
    elstar_vector *remainder;
    double residual;
};

/* ---- The beginning ---- */

static elstar_status find_residual(struct solve *solve, elstar_vector *x)
{
    const struct krylov *k = solve->k;
    solve->remainder = k->r;
    TRY(elstar_map_apply(k->map, x, k->spare[1]));
    TRY(vector_combine(VECTOR_AXPBY, 1, k->b, -1, k->spare[1], k->r));
    return elstar_vector_norm(k->r, ELSTAR_NORM_2, &solve->residual);
}

/* Measures b, x and, with a tolerance, the rows, all before the host waits for any. It leaves the
 * rows' sizes in r, and in spare[0] the values that b gives to the identity's rows. */
static elstar_status survey(struct solve *solve)
{
    struct krylov *k = solve->k;
    elstar_vector *sizes = k->r, *values = k->spare[0];
    const bool probes = k->given.tolerance > 0;
    const struct vector_term terms[] = {{VECTOR_SUM_OF_SQUARES, 1, k->b, NULL},
                                        {VECTOR_SUM_OF_MAGNITUDES, 1, k->x, NULL},
                                        {VECTOR_SUM_OF_MAGNITUDES, 1, values, NULL}};
    struct row_probe probe __attribute__((cleanup(row_probe_clear))) = {0};
    double sums[3] = {0};
    if (probes) {
        TRY(probe_rows_submit(&probe, k->map, k->spare[0], k->spare[1], sizes));
        TRY(elstar_vector_fill(values, 0));
        TRY(vector_combine(VECTOR_IDENTITY_ROWS, 0, k->b, 0, sizes, values));
    }
    TRY(vector_measure_all(probes ? 3 : 2, terms, sums));
    if (probes)
        TRY(probe_rows_wait(&probe, &solve->rows));
    solve->start = sums[1];
    solve->values = sums[2];
    return vector_length(k->b, sums[0], &solve->load);
}

/* Solves the identity's rows, and finds the first residual. Their part of b has the solution's
 * units, and the rest has not. If nothing else is left of b, the load is 0 and x is the solution.
 */
static elstar_status begin(struct solve *solve)
{
    struct krylov *k = solve->k;
    elstar_vector *sizes = k->r, *values = k->spare[0];
    TRY(survey(solve));
    const bool has_start = solve->start != 0, has_values = solve->values != 0;
    if (solve->load == 0)
        return elstar_vector_fill(k->x, 0);
    k->norm_of_b = solve->residual = solve->load;
    solve->remainder = k->b;
    if (k->method->needs_symmetry && solve->rows.may_be_skew)
        TRY(probe_skew(k->map, sizes, &solve->skew));
    if (k->given.tolerance > 0 && (has_start || has_values))
        TRY(vector_combine(VECTOR_IDENTITY_ROWS, 0, k->b, 0, sizes, k->x));
    if (has_values) {
        TRY(find_residual(solve, values));
        solve->load = MIN(solve->residual, solve->load);
    }
    if (solve->load == 0)
        return elstar_vector_copy(values, k->x);
    return has_start ? find_residual(solve, k->x) : ELSTAR_OK;
}

/* ---- Runs ---- */

/* Scales the residual into r by a power of two, which changes no digit, so that the operator's
 * input and output lie equally far from 1. */
static elstar_status scale_residual(const struct solve *solve)
{
    enum { HIGHEST_EXPONENT = 1000 };
    struct krylov *k = solve->k;
    const double exponent = log2(solve->residual) - log2((double)k->unknowns) / 2 -
                            log2(solve->rows.largest) / (k->preconditioner ? 2 : -2);
    k->unit = isfinite(exponent)
                  ? exp2(round(fmax(-HIGHEST_EXPONENT, fmin(exponent, HIGHEST_EXPONENT))))
                  : 1;
    k->residual = solve->residual;
    return elstar_vector_axpby(1 / k->unit, solve->remainder, 0, k->r);
}

/* The residual that meets a tolerance. Where all rows are alike, the excess is at most 1 or 2.
 * Otherwise the goal falls by the excess, for the small rows, and then by as much again, up to the
 * number of unknowns: a conductor inside an insulator can be at a wrong level with a residual that
 * is so much smaller still, and the iteration finds that out last of all. */
static double goal(const struct solve *solve, double tolerance)
{
    const double small_load = 2 * solve->rows.small * solve->norm_of_x;
    const double excess = small_load > 0 ? fmax(1, solve->load / small_load) : 1;
    return tolerance * solve->load / excess / fmin(excess, (double)solve->k->unknowns);
}

static elstar_status explain_shortfall(const struct krylov *k)
{
    const double residual = k->residual / k->norm_of_b;
    if (residual > k->given.tolerance)
        return FAIL(ELSTAR_ERROR_CONVERGENCE,
                    "%s did not converge in %" PRId64
                    " iterations: the residual is %.3g, and the tolerance %.3g; allow more "
                    "iterations or loosen the tolerance",
                    k->method->name, k->iterations, residual, k->given.tolerance);
    return FAIL(ELSTAR_ERROR_CONVERGENCE,
                "%s did not converge in %" PRId64
                " iterations: the residual is %.3g, but the operator's rows differ so much in size "
                "that the smallest need %.3g; allow more iterations or use a stronger "
                "preconditioner",
                k->method->name, k->iterations, residual, k->threshold / k->norm_of_b);
}

/* From the latest true residual, until the recurrence meets the tolerance or would underflow. */
static elstar_status converge(struct solve *solve, bool *met)
{
    struct krylov *k = solve->k;
    const double tolerance = MAX(k->given.tolerance, solve->limits.tolerance);
    const double floor = solve->limits.reduction * solve->residual;
    TRY(scale_residual(solve));
    k->threshold = MAX(goal(solve, tolerance), floor);
    for (bool resumes = false;; resumes = true) {
        TRY(k->method->run(k, resumes));
        if (k->abandoned)
            return ELSTAR_OK;
        if (!(k->residual <= k->threshold))
            return explain_shortfall(k);
        TRY(elstar_vector_norm(k->x, ELSTAR_NORM_2, &solve->norm_of_x));
        if (!isfinite(solve->norm_of_x))
            return FAIL(ELSTAR_ERROR_BREAKDOWN,
                        "%s: the solution is too large for this precision; change the units, or "
                        "check the coefficients",
                        k->method->name);
        if (solve->norm_of_x > k->ceiling)
            return krylov_fail_for_growth(k, solve->norm_of_x);
        *met = k->residual <= goal(solve, tolerance) * (1 + 1e-12);
        if (*met || k->threshold <= floor)
            return ELSTAR_OK;
        /* The goal moves with x, so a run aims a little lower. */
        k->threshold = MAX(goal(solve, tolerance) / 2, floor);
    }
}

/* ---- The end ---- */

/* Converges once more, and gives the largest change in x, relative to its largest entry. */
static elstar_status refine(struct solve *solve, double *change)
{
    elstar_vector *x = solve->k->x;
    SCOPED_OBJECT elstar_vector *before = NULL;
    double largest = 0;
    bool met = false;
    TRY(vector_new(x->layout, &before));
    TRY(elstar_vector_copy(x, before));
    TRY(converge(solve, &met));
    if (!met && !solve->k->abandoned)
        return FAIL(ELSTAR_ERROR_CONVERGENCE,
                    "%s: the operator's rows differ in size by a factor of %.0e, which is too much "
                    "for this precision",
                    solve->k->method->name, solve->rows.largest / solve->rows.small);
    TRY(elstar_vector_axpby(-1, x, 1, before));
    TRY(elstar_vector_norm(before, ELSTAR_NORM_MAX, change));
    TRY(elstar_vector_norm(x, ELSTAR_NORM_MAX, &largest));
    *change = largest > 0 ? *change / largest : INFINITY;
    return ELSTAR_OK;
}

/* How many times larger than a refinement's change the error may be. A method that minimises the
 * residual finds an eigenvalue only to within the rounding errors of the largest rows. If the true
 * one is smaller, as for a conductor inside an insulator, each correction falls short. */
static double understatement(const struct solve *solve)
{
    enum { MARGIN = 16 };
    const double contrast = solve->rows.largest / solve->rows.small;
    return solve->k->method->minimises_residual ? fmax(1, MARGIN * solve->limits.epsilon * contrast)
                                                : 1;
}

/* Refines until the true residual or the change is as small as rounding may leave it. */
static elstar_status confirm(struct solve *solve, bool met)
{
    const struct krylov *k = solve->k;
    const double allowed = MAX(k->given.tolerance, solve->limits.rounding);
    const double trusted = k->method->minimises_residual ? k->given.tolerance : allowed;
    for (double previous = INFINITY, change = 0;; previous = change, met = true) {
        TRY(find_residual(solve, k->x));
        if (!isfinite(solve->residual))
            return krylov_fail_for_nan(k);
        if (met && solve->residual <= 2 * goal(solve, trusted))
            return ELSTAR_OK;
        if (solve->rows.small * solve->norm_of_x > krylov_singular_growth(k) * solve->load)
            return krylov_fail_for_growth(k, solve->norm_of_x);
        TRY(refine(solve, &change));
        change *= understatement(solve);
        if (change <= allowed || k->abandoned)
            return ELSTAR_OK;
        if (!(change < previous / 2))
            return FAIL(ELSTAR_ERROR_CONVERGENCE,
                        "%s stagnated after %" PRId64
                        " iterations: rounding leaves a relative error of about %.0e in the "
                        "solution; %s, or accept it with a larger tolerance",
                        k->method->name, k->iterations, change,
                        k->x->layout->precision == ELSTAR_SINGLE
                            ? "use double precision and check the units and the boundary conditions"
                            : "check that the operator is linear and that its boundary conditions "
                              "keep it from being singular");
    }
}

/* Beyond this, the rounding errors in A x are larger than all that there is to solve for. */
static double ceiling(const struct solve *solve)
{
    if (!solve->k->method->minimises_residual)
        return INFINITY;
    return solve->start + solve->values +
           MAX(solve->load, solve->residual) / solve->rows.small / solve->limits.epsilon;
}

static elstar_status find_solution(struct krylov *k)
{
    struct solve solve = {k, limits[k->x->layout->precision], .rows = {1, 1, false}};
    bool met = false;
    TRY(begin(&solve));
    if (solve.load == 0)
        return ELSTAR_OK;
    k->residual = solve.residual;
    if (!isfinite(solve.residual) || !isfinite(solve.load))
        return krylov_fail_for_nan(k);
    if (solve.skew)
        return FAIL(ELSTAR_ERROR_BREAKDOWN,
                    "%s: the operator is not symmetric, which this method needs; solve with GMRES, "
                    "elstar_gmres_solve(), or look for a mistake if it should be symmetric",
                    k->method->name);
    k->ceiling = ceiling(&solve);
    if (k->given.tolerance < 0) {
        TRY(scale_residual(&solve));
        k->threshold = solve.limits.reduction * solve.residual;
        return k->method->run(k, false);
    }
    TRY(converge(&solve, &met));
    return k->abandoned || (met && k->iterations == 0) ? ELSTAR_OK : confirm(&solve, met);
}

/* ---- A whole solve ---- */

static elstar_status check_options(elstar_krylov_options *given, const char *name,
                                   const elstar_runtime *runtime)
{
    REQUIRE(!given->op != !given->map, "%s: give one of op and map", name);
    REQUIRE((given->op ? given->op->runtime : given->map->layout->runtime) == runtime,
            "%s: the operator and the vectors are of different runtimes", name);
    REQUIRE(!given->jacobi || !given->preconditioner, "%s: give at most one preconditioner", name);
    REQUIRE(isfinite(given->tolerance), "%s: the tolerance is %g", name, given->tolerance);
    REQUIRE(given->max_iterations >= 0, "%s: max_iterations is negative", name);
    given->tolerance = given->tolerance != 0 ? given->tolerance : 1e-8;
    given->max_iterations =
        given->max_iterations ? given->max_iterations : KRYLOV_DEFAULT_ITERATIONS;
    return ELSTAR_OK;
}

elstar_status krylov_prepare(struct krylov *k, elstar_vector *b, elstar_vector *x)
{
    SCOPED_OBJECT elstar_vector *inverse_diagonal = NULL;
    REQUIRE(b != x, "%s: b and x are the same vector", k->method->name);
    TRY(check_options(&k->given, k->method->name, x->layout->runtime));
    k->map = object_retain(k->given.map);
    k->preconditioner = object_retain(k->given.preconditioner);
    if (k->given.op)
        TRY(elstar_map_from_operator(k->given.op, &k->map));
    if (k->given.jacobi) {
        TRY(map_inverse_diagonal(k->map, &inverse_diagonal));
        TRY(elstar_map_from_diagonal(inverse_diagonal, &k->preconditioner));
    }
    k->norm_of_b = 1;
    TRY(vector_take(b, k->map->layout, ACCESS_READ, &k->b));
    return vector_take(x, k->map->layout, ACCESS_UPDATE, &k->x);
}

void krylov_clear(struct krylov *k)
{
    object_release(k->x);
    object_release(k->b);
    object_release(k->preconditioner);
    object_release(k->map);
}

elstar_status krylov_solve(struct krylov *k, elstar_vector *x, elstar_krylov_result *result)
{
    k->unknowns = layout_total_length(k->x->layout);
    const elstar_status status = find_solution(k);
    *result = (elstar_krylov_result){sizeof *result, k->iterations, k->residual / k->norm_of_b};
    TRY(vector_put_back(x, k->x));
    return status;
}

elstar_status krylov_solve_for_caller(struct krylov *k, elstar_vector *x,
                                      elstar_krylov_result *result)
{
    elstar_krylov_result ours;
    const elstar_status status = krylov_solve(k, x, &ours);
    if (result)
        TRY(INFO_WRITE(ours, result));
    return status;
}
