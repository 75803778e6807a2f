/* The lowest eigenpairs of K x = λ M x, by Knyazev's LOBPCG (2001).
 *
 * Each iteration takes the best vectors X from the span of the present ones, the directions P in
 * which they last moved, and their preconditioned residuals W. That basis is kept M-orthonormal, as
 * Hetmaniuk and Lehoucq do (2006), since it would otherwise lose its rank near the end. The maps
 * are applied to it anew each time, so no errors gather, and no images are stored.
 *
 * X has some guards beyond the wanted pairs, which widen the gap to the rest of the spectrum. A
 * pair that has converged is locked: it stays in X, but adds nothing to P and W. */
#include <inttypes.h>

#include "linalg/sums.h"
#include "solver/pencil.h"
#include "solver/ritz.h"

struct pair {
    double value, residual; /* the latter is absolute */
    double noise;           /* the residual that rounding x to its precision leaves */
    double earlier_value;   /* when the noise was measured */
    bool has_stalled, locked;
};

struct lobpcg {
    elstar_eigen_options given; /* with the defaults */
    struct pencil pencil;
    struct ritz ritz;
    int wanted, block;  /* the pairs, without and with the guards */
    struct pair *pairs; /* [block] */
    /* X, P and W in a row, with room for ritz.capacity. The spare ones hold the residuals, and
     * then the next X and P. */
    elstar_vector **basis, **spare;
    int size, spare_count;
    elstar_vector *stiffness_image, *mass_image;
    struct vector_term *terms; /* [2 ritz.capacity] */
    double *sums;
    int seed;
    elstar_eigen_result result;
};

static void lobpcg_clear(struct lobpcg *s)
{
    for (int i = 0; s->basis && i < s->ritz.capacity; i++)
        object_release(s->basis[i]);
    for (int i = 0; s->spare && i < s->spare_count; i++)
        object_release(s->spare[i]);
    object_release(s->stiffness_image);
    object_release(s->mass_image);
    free(s->basis);
    free(s->spare);
    free(s->pairs);
    free(s->terms);
    free(s->sums);
    ritz_clear(&s->ritz);
    pencil_clear(&s->pencil);
}

static elstar_status allocate(struct lobpcg *s)
{
    elstar_layout *layout = s->pencil.layout;
    const int capacity = (int)MIN(3 * (int64_t)s->block, s->pencil.free_count);
    s->spare_count = MIN(2 * s->block, capacity);
    TRY(ritz_create(&s->ritz, layout->runtime->team, capacity));
    TRY(ALLOCATE(s->pairs, s->block));
    TRY(ALLOCATE(s->terms, 2 * (int64_t)capacity));
    TRY(ALLOCATE(s->sums, 2 * (int64_t)capacity));
    TRY(ALLOCATE(s->basis, capacity));
    TRY(ALLOCATE(s->spare, s->spare_count));
    for (int i = 0; i < capacity; i++)
        TRY(elstar_vector_create(layout, &s->basis[i]));
    for (int i = 0; i < s->spare_count; i++)
        TRY(elstar_vector_create(layout, &s->spare[i]));
    TRY(elstar_vector_create(layout, &s->stiffness_image));
    return elstar_vector_create(layout, &s->mass_image);
}

static elstar_status fail_for_nan(const struct lobpcg *s)
{
    return FAIL(ELSTAR_ERROR_BREAKDOWN,
                "LOBPCG met a NaN or an infinity after %" PRId64
                " iterations; check the coefficients and the preconditioner",
                s->result.iterations);
}

/* ---- The basis ---- */

/* sums[i] = basis[i]·first for i up to j, and then the same for `second` if it is given. */
static elstar_status project(const struct lobpcg *s, int j, elstar_vector *first,
                             elstar_vector *second)
{
    const int count = second ? 2 * (j + 1) : j + 1;
    for (int i = 0; i < count; i++)
        s->terms[i] =
            (struct vector_term){VECTOR_DOT, 1, s->basis[i % (j + 1)], i <= j ? first : second};
    TRY(vector_measure_all(count, s->terms, s->sums));
    for (int i = 0; i < count; i++)
        if (!isfinite(s->sums[i]))
            return fail_for_nan(s);
    return ELSTAR_OK;
}

/* y = weights[0] basis[0] + ... + beta y */
static elstar_status combine(const struct lobpcg *s, int count, const double *weights, double beta,
                             elstar_vector *y)
{
    SEQUENCE(sequence, y->layout->runtime, true);
    if (count == 0)
        return elstar_vector_axpby(beta, y, 0, y);
    for (int i = 0; i < count; i++)
        TRY(elstar_vector_axpby(weights[i], s->basis[i], i == 0 ? beta : 1, y));
    return ELSTAR_OK;
}

/* Sets column j of the small pencil, and leaves the two images of that vector. */
static elstar_status find_column(struct lobpcg *s, int j)
{
    TRY(elstar_map_apply(s->pencil.stiffness, s->basis[j], s->stiffness_image));
    TRY(elstar_map_apply(s->pencil.mass, s->basis[j], s->mass_image));
    TRY(project(s, j, s->stiffness_image, s->mass_image));
    for (int i = 0; i <= j; i++) {
        *ritz_entry(&s->ritz, s->ritz.stiffness, i, j) = s->sums[i];
        *ritz_entry(&s->ritz, s->ritz.mass, i, j) = s->sums[j + 1 + i];
    }
    return ELSTAR_OK;
}

/* |D^(-1/2) v|. It overwrites v. */
static elstar_status weighted_norm(const struct lobpcg *s, elstar_vector *v, double *norm)
{
    TRY(elstar_vector_multiply(s->pencil.weights, v, v));
    TRY(elstar_vector_norm(v, ELSTAR_NORM_2, norm));
    return isfinite(*norm) ? ELSTAR_OK : fail_for_nan(s);
}

/* The vector after the basis joins it, unless it lies in its span. Classical Gram-Schmidt is
 * repeated until a pass leaves most of the vector. */
static elstar_status extend_basis(struct lobpcg *s)
{
    enum { MOST_PASSES = 4 };
    const int j = s->size;
    elstar_vector *w = s->basis[j];
    double length = 0, *parts = s->sums;
    /* In any units, the products below stay in range. */
    TRY(elstar_vector_multiply(s->pencil.free, w, w));
    TRY(elstar_vector_multiply(s->pencil.diagonal, w, s->mass_image));
    TRY(weighted_norm(s, s->mass_image, &length));
    if (!isfinite(1 / length))
        return ELSTAR_OK;
    TRY(elstar_vector_axpby(1 / length, w, 0, w));
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        TRY(elstar_map_apply(s->pencil.mass, w, s->mass_image));
        TRY(project(s, j, s->mass_image, NULL));
        double left = parts[j];
        for (int i = 0; i < j; i++)
            left -= parts[i] * parts[i];
        if (!(parts[j] > 0))
            break;
        const bool is_last = left > parts[j] / 4;
        const double factor = 1 / sqrt(is_last ? left : parts[j]);
        for (int i = 0; i < j; i++)
            parts[i] *= -factor;
        TRY(combine(s, j, parts, factor, w));
        if (is_last)
            return find_column(s, s->size++);
    }
    return ELSTAR_OK;
}

/* A problem that the basis can span is solved at once. */
static elstar_status begin(struct lobpcg *s)
{
    const int size = s->ritz.capacity == s->pencil.free_count ? s->ritz.capacity : s->block;
    while (s->size < size) {
        if (s->seed > 2 * size + 10)
            return FAIL(ELSTAR_ERROR_BREAKDOWN,
                        "LOBPCG: the pencil is singular, since only %d vectors have a mass",
                        s->size);
        TRY(vector_randomize(s->basis[s->size], s->seed++));
        TRY(elstar_vector_multiply(s->pencil.weights, s->basis[s->size], s->basis[s->size]));
        TRY(extend_basis(s));
    }
    return ELSTAR_OK;
}

/* The Rayleigh-Ritz step, after which the basis is the new X and P. */
static elstar_status rotate(struct lobpcg *s)
{
    int count = s->block;
    TRY(ritz_solve(&s->ritz, s->size, s->block));
    for (int j = 0; j < s->block && s->result.iterations > 0; j++)
        if (!s->pairs[j].locked)
            count += ritz_add_direction(&s->ritz, s->size, s->block, j, count);
    for (int j = 0; j < count; j++)
        TRY(combine(s, s->size, ritz_entry(&s->ritz, s->ritz.vectors, 0, j), 0, s->spare[j]));
    for (int j = 0; j < count; j++) {
        elstar_vector *old = s->basis[j];
        s->basis[j] = s->spare[j];
        s->spare[j] = old;
    }
    s->size = count;
    return ELSTAR_OK;
}

/* ---- The residuals ---- */

static elstar_status find_residual(struct lobpcg *s, int j)
{
    struct pair *pair = &s->pairs[j];
    TRY(find_column(s, j));
    pair->value = s->sums[j] / s->sums[2 * j + 1];
    TRY(elstar_vector_axpby(-pair->value, s->mass_image, 1, s->stiffness_image));
    TRY(elstar_vector_multiply(s->pencil.free, s->stiffness_image, s->spare[j]));
    return weighted_norm(s, s->stiffness_image, &pair->residual);
}

/* What a pair's errors are relative to. A rigid motion has no scale of its own. */
static double scale_of(const struct lobpcg *s, int j)
{
    const double largest = fmax(fabs(s->pairs[0].value), fabs(s->pairs[s->wanted - 1].value));
    return fmax(fabs(s->pairs[j].value), 1e-4 * largest);
}

/* Rounding leaves a residual of about ε times the highest eigenvalue, which on a thin body exceeds
 * the tolerance. Near that floor, a value that has stopped falling is as good as it can be. */
static elstar_status look_for_floor(struct lobpcg *s, int j)
{
    struct pair *pair = &s->pairs[j];
    const double fall = pair->earlier_value - pair->value;
    TRY(vector_randomize(s->mass_image, s->seed));
    TRY(elstar_vector_multiply(s->basis[j], s->mass_image, s->mass_image));
    TRY(elstar_map_apply(s->pencil.stiffness, s->mass_image, s->stiffness_image));
    TRY(weighted_norm(s, s->stiffness_image, &pair->noise));
    pair->noise *= s->pencil.epsilon;
    pair->has_stalled =
        s->result.iterations > 0 && fall <= 1e-2 * s->given.tolerance * scale_of(s, j);
    pair->earlier_value = pair->value;
    return ELSTAR_OK;
}

/* Decides which pairs are locked, and counts those among the wanted ones. */
static elstar_status lock_pairs(struct lobpcg *s, int *converged)
{
    enum { INTERVAL = 5, MARGIN = 100 };
    const bool spans_all = s->ritz.capacity == s->pencil.free_count;
    *converged = 0;
    s->result.residual = 0;
    for (int j = 0; j < s->block; j++) {
        struct pair *pair = &s->pairs[j];
        const double relative = pair->residual > 0 ? pair->residual / scale_of(s, j) : 0;
        if (s->result.iterations % INTERVAL == 0 && (!pair->locked || !pair->has_stalled))
            TRY(look_for_floor(s, j));
        const bool is_at_floor =
            pair->residual <= MARGIN * pair->noise && (pair->has_stalled || spans_all);
        pair->locked = relative <= s->given.tolerance || is_at_floor;
        if (j < s->wanted) {
            *converged += pair->locked;
            s->result.residual =
                fmax(s->result.residual, is_at_floor ? fmin(relative, 1) : relative);
        }
    }
    return ELSTAR_OK;
}

/* The default is the inverse diagonal of |K| + σ M, with the block's largest value for σ. */
static elstar_status precondition(const struct lobpcg *s, elstar_vector *r, elstar_vector *w)
{
    if (s->given.preconditioner)
        return elstar_map_apply(s->given.preconditioner, r, w);
    const double shift = fmax(fabs(s->pairs[0].value), fabs(s->pairs[s->block - 1].value));
    TRY(vector_combine(VECTOR_AXPBY, 1, s->pencil.stiffness_diagonal, shift, s->pencil.diagonal,
                       w));
    TRY(elstar_vector_invert(w));
    return elstar_vector_multiply(r, w, w);
}

static elstar_status add_residuals(struct lobpcg *s)
{
    for (int j = s->block; j < s->size; j++)
        TRY(find_column(s, j));
    for (int j = 0; j < s->block && s->size < s->ritz.capacity; j++) {
        const struct pair *pair = &s->pairs[j];
        if (pair->locked)
            continue;
        TRY(elstar_vector_axpby(1 / pair->residual, s->spare[j], 0, s->spare[j]));
        TRY(precondition(s, s->spare[j], s->basis[s->size]));
        TRY(extend_basis(s));
    }
    return ELSTAR_OK;
}

/* ---- A whole solve ---- */

static elstar_status iterate(struct lobpcg *s)
{
    const elstar_eigen_options *given = &s->given;
    TRY(begin(s));
    for (int converged = 0;; s->result.iterations++) {
        TRY_TOGETHER(s->ritz.team, error_check_interruption());
        TRY(rotate(s));
        for (int j = 0; j < s->block; j++)
            TRY(find_residual(s, j));
        TRY(lock_pairs(s, &converged));
        if (given->monitor)
            given->monitor(given->data, s->result.iterations, converged, s->result.residual);
        if (converged == s->wanted)
            return ELSTAR_OK;
        if (s->result.iterations < given->max_iterations)
            TRY(add_residuals(s));
        if (s->result.iterations == given->max_iterations || s->size == s->block)
            return FAIL(ELSTAR_ERROR_CONVERGENCE,
                        "LOBPCG did not converge in %" PRId64
                        " iterations: %d of %d pairs have, the largest residual is %.3g, and the "
                        "tolerance %.3g; %s",
                        s->result.iterations, converged, s->wanted, s->result.residual,
                        given->tolerance,
                        s->result.iterations == given->max_iterations
                            ? "allow more iterations or use a stronger preconditioner"
                            : "the preconditioner gives no new direction, so it is singular");
    }
}

/* Rounding can leave the values of a multiple eigenvalue out of order. */
static void sort_pairs(struct lobpcg *s)
{
    for (int j = 1; j < s->wanted; j++)
        for (int i = j; i > 0 && s->pairs[i].value < s->pairs[i - 1].value; i--) {
            const struct pair pair = s->pairs[i];
            elstar_vector *x = s->basis[i];
            s->pairs[i] = s->pairs[i - 1];
            s->basis[i] = s->basis[i - 1];
            s->pairs[i - 1] = pair;
            s->basis[i - 1] = x;
        }
}

static elstar_status find_pairs(struct lobpcg *s, double *values, elstar_vector *const *vectors)
{
    const int count = s->given.count;
    TRY(pencil_prepare(&s->pencil, &s->given));
    s->wanted = s->result.count = (int)MIN(count, s->pencil.free_count);
    s->block = (int)MIN(count + MAX(3, count / 5), s->pencil.free_count);
    TRY_TOGETHER(s->pencil.layout->runtime->team, allocate(s));
    if (s->wanted > 0)
        TRY(iterate(s));
    sort_pairs(s);
    for (int j = 0; j < count; j++) {
        values[j] = j < s->wanted ? s->pairs[j].value : INFINITY;
        if (vectors)
            TRY(j < s->wanted ? elstar_vector_copy(s->basis[j], vectors[j])
                              : elstar_vector_fill(vectors[j], 0));
    }
    return ELSTAR_OK;
}

static elstar_status check_fit(const elstar_eigen_options *given, const elstar_layout *layout,
                               const char *what)
{
    const elstar_layout *own = given->stiffness->layout;
    REQUIRE(layout->runtime == own->runtime,
            "LOBPCG: %s and the stiffness are of different runtimes", what);
    REQUIRE(layout->length == own->length,
            "LOBPCG: the length of %s is %" PRId64 ", and that of the stiffness %" PRId64, what,
            layout->length, own->length);
    return ELSTAR_OK;
}

static elstar_status check_options(elstar_eigen_options *given, elstar_vector *const *vectors)
{
    enum { MOST_PAIRS = 1000, DEFAULT_ITERATIONS = 2000 };
    REQUIRE(given->stiffness && given->mass, "LOBPCG: the %s is NULL",
            given->stiffness ? "mass" : "stiffness");
    REQUIRE(given->count >= 1 && given->count <= MOST_PAIRS,
            "LOBPCG: count is %d, but must be from 1 to %d", given->count, MOST_PAIRS);
    REQUIRE(given->tolerance >= 0 && given->tolerance < 1,
            "LOBPCG: the tolerance is %g, but must lie between 0 and 1", given->tolerance);
    REQUIRE(given->max_iterations >= 0, "LOBPCG: max_iterations is negative");
    TRY(check_fit(given, given->mass->layout, "the mass"));
    if (given->preconditioner)
        TRY(check_fit(given, given->preconditioner->layout, "the preconditioner"));
    if (given->free)
        TRY(check_fit(given, given->free->layout, "free"));
    for (int j = 0; vectors && j < given->count; j++) {
        REQUIRE(vectors[j], "LOBPCG: vectors[%d] is NULL", j);
        TRY(check_fit(given, vectors[j]->layout, "a vector"));
    }
    if (given->tolerance == 0)
        given->tolerance = given->stiffness->layout->precision == ELSTAR_SINGLE ? 1e-3 : 1e-6;
    given->max_iterations = given->max_iterations ? given->max_iterations : DEFAULT_ITERATIONS;
    return ELSTAR_OK;
}

elstar_status elstar_eigen_solve(const elstar_eigen_options *options, double *values,
                                 elstar_vector *const *vectors, elstar_eigen_result *result)
{
    REQUIRE_GIVEN(options);
    REQUIRE_GIVEN(values);
    struct lobpcg s __attribute__((cleanup(lobpcg_clear))) = {.result.size = sizeof s.result};
    TRY(OPTIONS_READ(s.given, options));
    TRY(check_options(&s.given, vectors));
    const elstar_status status = find_pairs(&s, values, vectors);
    if (result)
        TRY(INFO_WRITE(s.result, result));
    return status;
}
