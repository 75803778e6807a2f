/* MINRES (Paige and Saunders, 1975). Lanczos's process, with z = M v, is
 *
 *     A z_j = beta_j v_(j-1) + alpha_j v_j + beta_(j+1) v_(j+1)
 *
 * Givens's rotations turn its matrix into a triangle with the columns (epsilon, delta, gamma), and
 * x moves along d_j = z_j - delta_j / gamma_(j-1) d_(j-1) - epsilon_j / gamma_(j-2) d_(j-2).
 *
 * That makes r·Mr least, but a solve is judged by r·r, so r has a recurrence too. All v·z are the
 * first residual's, whose size suits the operator's units. Alpha is used on the devices, so the
 * host waits once in an iteration. */
#include <float.h>

#include "linalg/number.h"
#include "linalg/sums.h"
#include "solver/krylov.h"

/* What an iteration leaves for the next two. */
struct step {
    elstar_vector *d;
    double cosine, sine, gamma;
};

struct minres {
    struct krylov krylov;
    elstar_vector *r, *v, *other_v; /* the last is v_(j-1), and then beta v_(j+1) */
    elstar_vector *z;               /* NULL without a preconditioner, when it is v */
    elstar_vector *scratch;
    elstar_number *product; /* z·Az */
    struct step last, before_last;
    double length; /* the root of each v·z */
    double beta;
    double phi; /* the root of r·Mr, over the length, with a sign */
    double first_residual;
    /* The latest phi that counted as progress. */
    double progress;
    int64_t progress_at;
};

/* Of an iteration, where w = beta v_(j+1). Without a preconditioner, only the first is needed. */
enum { W_MW, R_R, R_W, W_W, SUM_COUNT };

static void minres_clear(struct minres *s)
{
    object_release(s->r);
    object_release(s->v);
    object_release(s->other_v);
    object_release(s->z);
    object_release(s->scratch);
    object_release(s->last.d);
    object_release(s->before_last.d);
    object_release(s->product);
    krylov_clear(&s->krylov);
}

static elstar_status start(struct minres *s)
{
    const struct krylov *k = &s->krylov;
    double square = 0;
    s->last = (struct step){s->last.d, 1, 0, 1};
    s->before_last = (struct step){s->before_last.d, 1, 0, 1};
    s->beta = 0;
    s->phi = s->progress = 1;
    s->progress_at = k->iterations;
    s->first_residual = k->residual;
    TRY(elstar_vector_copy(s->r, s->v));
    if (s->z)
        TRY(elstar_map_apply(k->preconditioner, s->v, s->z));
    TRY(elstar_vector_dot(s->v, s->z ? s->z : s->v, &square));
    if (!isfinite(square))
        return krylov_fail_for_nan(k);
    s->length = sqrt(square);
    return square > 0 || k->residual == 0 ? ELSTAR_OK : krylov_fail_for_preconditioner(k);
}

/* Leaves w in `other_v`, and with a preconditioner M w in `scratch`. */
static elstar_status extend_basis(struct minres *s, double *alpha, double *sums)
{
    const struct krylov *k = &s->krylov;
    const double square = s->length * s->length;
    elstar_vector *z = s->z ? s->z : s->v, *w = s->other_v;
    const struct vector_term terms[] = {[W_MW] = {VECTOR_DOT, 1, w, s->z ? s->scratch : w},
                                        [R_R] = {VECTOR_SUM_OF_SQUARES, 1, s->r, NULL},
                                        [R_W] = {VECTOR_DOT, 1, s->r, w},
                                        [W_W] = {VECTOR_SUM_OF_SQUARES, 1, w, NULL}};
    TRY(elstar_map_apply(k->map, z, s->scratch));
    TRY(elstar_vector_axpby(1, s->scratch, -s->beta, w));
    TRY(elstar_vector_dots(1, &z, &w, &s->product));
    TRY(elstar_vector_update((elstar_factor){-1 / square, s->product, NULL}, s->v,
                             (elstar_factor){.constant = 1}, w));
    if (s->z)
        TRY(elstar_map_apply(k->preconditioner, w, s->scratch));
    TRY(vector_measure_all(s->z ? SUM_COUNT : 1, terms, sums));
    TRY(elstar_number_read(s->product, alpha));
    *alpha /= square;
    return isfinite(*alpha + sums[W_MW] + sums[W_W]) ? ELSTAR_OK : krylov_fail_for_nan(k);
}

/* Rotates the new column, and moves x along the new direction. */
static elstar_status update_solution(struct minres *s, double alpha, double next_beta)
{
    const struct krylov *k = &s->krylov;
    const struct step last = s->last, before = s->before_last;
    const double epsilon = before.sine * s->beta, upper = before.cosine * s->beta;
    const double delta = last.cosine * upper + last.sine * alpha;
    const double lower = last.cosine * alpha - last.sine * upper;
    const double gamma = hypot(lower, next_beta);
    if (gamma <= DBL_EPSILON * hypot(epsilon, delta))
        return krylov_fail(k, ELSTAR_ERROR_CONVERGENCE, "stagnated",
                           "the operator is singular, or too nearly so for this precision; check "
                           "the boundary conditions");
    s->before_last = last;
    s->last = (struct step){before.d, lower / gamma, next_beta / gamma, gamma};
    elstar_vector *d = s->last.d;
    SEQUENCE(sequence, d->layout->runtime, true);
    TRY(elstar_vector_axpby(1, s->z ? s->z : s->v, -epsilon / before.gamma, d));
    if (delta != 0)
        TRY(elstar_vector_axpby(-delta / last.gamma, last.d, 1, d));
    return elstar_vector_axpby(s->last.cosine * s->phi / gamma * k->unit, d, 1, k->x);
}

/* r = sine² r - phi cosine / gamma w. Its norm follows from the sums, and is rounded up by what
 * they may have lost in cancelling. */
static elstar_status update_residual(struct minres *s, const double *sums)
{
    struct krylov *k = &s->krylov;
    const double of_r = s->last.sine * s->last.sine,
                 of_w = -s->phi * s->last.cosine / s->last.gamma;
    s->phi *= -s->last.sine;
    if (!s->z) {
        k->residual = fabs(s->phi) * s->first_residual;
        return ELSTAR_OK;
    }
    const double squares = of_r * of_r * sums[R_R] + of_w * of_w * sums[W_W];
    const double square = squares + 2 * of_r * of_w * sums[R_W];
    k->residual = sqrt(fmax(square, 0) + 64 * DBL_EPSILON * squares) * k->unit;
    return elstar_vector_axpby(of_w, s->other_v, of_r, s->r);
}

static elstar_status advance_basis(struct minres *s, double next_beta)
{
    elstar_vector *w = s->other_v;
    s->other_v = s->v;
    s->v = w;
    s->beta = next_beta;
    const double factor = next_beta > 0 ? 1 / next_beta : 0;
    TRY(elstar_vector_axpby(factor, w, 0, w));
    return s->z ? elstar_vector_axpby(factor, s->scratch, 0, s->z) : ELSTAR_OK;
}

static elstar_status require_progress(struct minres *s)
{
    enum { GROWTH_INTERVAL = 32 };
    struct krylov *k = &s->krylov;
    /* Then r·Mr has vanished, and r has not. */
    if (k->residual / s->first_residual > krylov_singular_growth(k) * fabs(s->phi))
        return krylov_fail_for_preconditioner(k);
    if (k->given.tolerance < 0)
        return ELSTAR_OK;
    if ((k->iterations + 1) % GROWTH_INTERVAL == 0)
        TRY(krylov_check_growth(k));
    if (fabs(s->phi) < 0.9 * s->progress) {
        s->progress = fabs(s->phi);
        s->progress_at = k->iterations;
    }
    if (k->iterations - s->progress_at > KRYLOV_SUSPICIOUS_PAUSE)
        TRY(krylov_require_symmetry(k));
    return krylov_check_pause(k, k->iterations - s->progress_at);
}

static elstar_status iterate(struct minres *s)
{
    struct krylov *k = &s->krylov;
    double alpha = 0, sums[SUM_COUNT] = {0};
    TRY(krylov_check_interruption(k));
    TRY(require_progress(s));
    TRY(extend_basis(s, &alpha, sums));
    if (sums[W_MW] < 0)
        return krylov_fail_for_preconditioner(k);
    const double next_beta = sqrt(sums[W_MW]) / s->length;
    TRY(update_solution(s, alpha, next_beta));
    TRY(update_residual(s, sums));
    TRY(advance_basis(s, next_beta));
    k->iterations++;
    krylov_report(k);
    return ELSTAR_OK;
}

static elstar_status run_to_threshold(struct krylov *k, bool resumes)
{
    struct minres *s = (struct minres *)k;
    if (!resumes) {
        TRY(start(s));
        krylov_report(k);
    }
    while (krylov_goes_on(k))
        TRY(iterate(s));
    return ELSTAR_OK;
}

static elstar_status make_vectors(struct minres *s)
{
    struct krylov *k = &s->krylov;
    elstar_layout *layout = k->map->layout;
    TRY(elstar_vector_create(layout, &s->r));
    TRY(elstar_vector_create(layout, &s->v));
    TRY(elstar_vector_create(layout, &s->other_v));
    TRY(elstar_vector_create(layout, &s->scratch));
    TRY(elstar_vector_create(layout, &s->last.d));
    TRY(elstar_vector_create(layout, &s->before_last.d));
    if (k->preconditioner)
        TRY(elstar_vector_create(layout, &s->z));
    k->r = s->r;
    k->spare[0] = s->v;
    k->spare[1] = s->scratch;
    return number_new(layout->runtime, &s->product);
}

elstar_status elstar_minres_solve(const elstar_krylov_options *options, elstar_vector *b,
                                  elstar_vector *x, elstar_krylov_result *result)
{
    static const struct krylov_method method = {.name = "MINRES",
                                                .needs_symmetry = true,
                                                .minimises_residual = true,
                                                .run = run_to_threshold};
    REQUIRE_GIVEN(options);
    REQUIRE_GIVEN(b);
    REQUIRE_GIVEN(x);
    struct minres s __attribute__((cleanup(minres_clear))) = {.krylov.method = &method};
    TRY(OPTIONS_READ(s.krylov.given, options));
    TRY(krylov_prepare(&s.krylov, b, x));
    TRY(make_vectors(&s));
    return krylov_solve_for_caller(&s.krylov, x, result);
}
