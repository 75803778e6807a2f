/* Flexible GMRES (Saad, 1993), with restarts. Step j of a cycle is
 *
 *     z_j = M v_j        A z_j = h_0j v_0 + ... + h_jj v_j + h_(j+1)j v_(j+1)
 *
 * with orthogonal v. Givens's rotations turn H into a triangle R, and e_0 into g. Then x + Z y,
 * with R y = g, has the least residual.
 *
 * All v are as long as the first residual, whose length suits the operator's units. The scalars are
 * on the host: a step launches a kernel for each v anyway, beside which its two waits are short. */
#include <float.h>

#include "base/memory.h"
#include "linalg/sums.h"
#include "solver/krylov.h"

struct step {
    elstar_vector *v;
    elstar_vector *z; /* NULL unless the solve is `flexible` */
    double *column;   /* [j + 2]: of H, and then of R */
    double cosine, sine, g;
    double y, applied; /* the latter is in x already */
};

struct gmres {
    struct krylov krylov;
    bool flexible;          /* M is more than a diagonal, so it is dear or may change */
    elstar_vector *scratch; /* one of the `spare` */
    /* Made as they are needed. The `count` steps of this cycle use one more, for its v and g. */
    struct step *steps;
    int64_t made, capacity;
    int count;
    bool exhausted; /* the cycle can find no new direction */
    double length;  /* of each v */
    double scale;   /* the residual at the cycle's start is this times v_0 */
    /* The latest residual, at the end of a cycle, that counted as progress. */
    double progress;
    int64_t progress_at;
};

static void gmres_clear(struct gmres *s)
{
    for (int64_t j = 0; j < s->made; j++) {
        object_release(s->steps[j].v);
        object_release(s->steps[j].z);
        free(s->steps[j].column);
    }
    free(s->steps);
    object_release(s->scratch);
    krylov_clear(&s->krylov);
}

static elstar_status make_steps(struct gmres *s, int count)
{
    TRY(RESERVE(s->steps, s->capacity, count));
    while (s->made < count) {
        struct step *step = &s->steps[s->made++];
        *step = (struct step){0};
        TRY(ALLOCATE(step->column, s->made + 1));
        TRY(elstar_vector_create(s->krylov.map->layout, &step->v));
    }
    return ELSTAR_OK;
}

/* ---- Arnoldi's process ---- */

/* parts[i] is the length of w along v_i, and parts[count] its whole length. */
static elstar_status project(const struct gmres *s, elstar_vector *w, int count, double *parts)
{
    SCOPED struct vector_term *terms = NULL;
    TRY(ALLOCATE(terms, count + 1));
    for (int i = 0; i < count; i++)
        terms[i] = (struct vector_term){VECTOR_DOT, 1, s->steps[i].v, w};
    terms[count] = (struct vector_term){VECTOR_SUM_OF_SQUARES, 1, w, NULL};
    TRY(vector_measure_all(count + 1, terms, parts));
    for (int i = 0; i < count; i++)
        parts[i] /= s->length;
    TRY(vector_length(w, parts[count], &parts[count]));
    return isfinite(parts[count]) ? ELSTAR_OK : krylov_fail_for_nan(&s->krylov);
}

/* Takes these parts out of w and into h, and multiplies what is left by `factor`. */
static elstar_status subtract(const struct gmres *s, elstar_vector *w, int count,
                              const double *parts, double factor, double *h)
{
    SEQUENCE(sequence, w->layout->runtime, true);
    for (int i = 0; i < count; i++) {
        const double weight = parts[i] / s->length, last = i == count - 1 ? factor : 1;
        h[i] += weight;
        TRY(elstar_vector_axpby(-weight * last, s->steps[i].v, last, w));
    }
    return ELSTAR_OK;
}

/* Turns w into v_count. Classical Gram-Schmidt takes all products at once. Where it cancels much of
 * w, rounding spoils the rest, and a second pass mends that (Daniel, Gragg, Kaufman and Stewart,
 * 1976). If that cancels too, w lies in the span of the others. */
static elstar_status orthogonalise(struct gmres *s, elstar_vector *w, int count, double *h)
{
    SCOPED double *parts = NULL;
    TRY(ALLOCATE(parts, count + 1));
    for (int i = 0; i <= count; i++)
        h[i] = 0;
    for (int pass = 0; pass < 2; pass++) {
        if (pass > 0)
            TRY(subtract(s, w, count, parts, 1, h));
        TRY(project(s, w, count, parts));
        double left = parts[count] > 0; /* of its square */
        for (int i = 0; i < count && left > 0; i++)
            left -= pow(parts[i] / parts[count], 2);
        if (left >= 0.5) {
            h[count] = sqrt(left) * parts[count] / s->length;
            return subtract(s, w, count, parts, 1 / h[count], h);
        }
    }
    s->exhausted = true;
    h[count] = parts[count] / s->length;
    return h[count] > DBL_MIN ? elstar_vector_axpby(1 / h[count], w, 0, w) : ELSTAR_OK;
}

/* Sets column j of H, and v_(j+1). */
static elstar_status extend_basis(struct gmres *s, int j)
{
    const struct krylov *k = &s->krylov;
    TRY(make_steps(s, j + 2));
    struct step *step = &s->steps[j];
    if (s->flexible && !step->z)
        TRY(elstar_vector_create(k->map->layout, &step->z));
    elstar_vector *z = s->flexible ? step->z : k->preconditioner ? s->scratch : step->v;
    if (k->preconditioner)
        TRY(elstar_map_apply(k->preconditioner, step->v, z));
    TRY(elstar_map_apply(k->map, z, step[1].v));
    return orthogonalise(s, step[1].v, j + 1, step->column);
}

/* ---- The least squares ---- */

/* Turns column j of H into that of R, unless it depends on those before it. */
static bool rotate(struct gmres *s, int j)
{
    struct step *step = &s->steps[j];
    double *h = step->column, size = 0;
    for (int i = 0; i < j; i++) {
        const struct step *earlier = &s->steps[i];
        const double upper = earlier->cosine * h[i] + earlier->sine * h[i + 1];
        h[i + 1] = earlier->cosine * h[i + 1] - earlier->sine * h[i];
        h[i] = upper;
        size = hypot(size, upper);
    }
    const double pivot = hypot(h[j], h[j + 1]);
    if (pivot <= DBL_EPSILON * size)
        return false;
    step->cosine = h[j] / pivot;
    step->sine = h[j + 1] / pivot;
    h[j] = pivot;
    step[1].g = -step->sine * step->g;
    step->g *= step->cosine;
    step->applied = 0;
    return true;
}

/* x += Z y, less what has been added before. */
static elstar_status update_solution(struct gmres *s)
{
    const struct krylov *k = &s->krylov;
    if (s->count == 0)
        return ELSTAR_OK;
    for (int i = s->count - 1; i >= 0; i--) {
        double sum = s->steps[i].g;
        for (int j = i + 1; j < s->count; j++)
            sum -= s->steps[j].column[i] * s->steps[j].y;
        s->steps[i].y = sum / s->steps[i].column[i];
    }
    /* The sum is formed apart, so that x is rounded once. It leaves out the size of the first
     * column, with which it could leave the range of single precision. */
    const double size = s->steps[0].column[0];
    SEQUENCE(sequence, k->x->layout->runtime, true);
    for (int j = 0; j < s->count; j++) {
        struct step *step = &s->steps[j];
        TRY(elstar_vector_axpby((step->y - step->applied) * size, s->flexible ? step->z : step->v,
                                j > 0, s->scratch));
        step->applied = step->y;
    }
    if (k->preconditioner && !s->flexible)
        TRY(elstar_vector_multiply(map_entries(k->preconditioner), s->scratch, s->scratch));
    return elstar_vector_axpby(s->scale / size, s->scratch, 1, k->x);
}

/* ---- Cycles ---- */

static void begin_cycle(struct gmres *s, double scale)
{
    s->scale = scale;
    s->count = 0;
    s->exhausted = false;
    s->steps[0].g = 1;
}

static elstar_status require_progress(struct gmres *s)
{
    const struct krylov *k = &s->krylov;
    TRY(krylov_check_growth(k));
    if (k->residual < 0.999 * s->progress) {
        s->progress = k->residual;
        s->progress_at = k->iterations;
    }
    if (k->given.tolerance < 0 ||
        (s->count > 0 && k->iterations - s->progress_at < KRYLOV_SUSPICIOUS_PAUSE))
        return ELSTAR_OK;
    return krylov_fail(k, ELSTAR_ERROR_CONVERGENCE, "stagnated",
                       "it needs a larger restart or a stronger preconditioner, or else the "
                       "operator or the preconditioner is singular; check the boundary conditions");
}

/* The next cycle starts from the recurrence's residual, which is the last g rotated back. The true
 * one would bring back the rounding errors of large rows each time, and hide the small rows. */
static elstar_status restart(struct gmres *s)
{
    double weight = 1, length = 0;
    TRY(update_solution(s));
    TRY(require_progress(s));
    for (int j = s->count; j >= 0; j--) {
        const double cosine = j > 0 ? s->steps[j - 1].cosine : 1;
        TRY(elstar_vector_axpby(weight * cosine, s->steps[j].v, j < s->count, s->scratch));
        weight *= j > 0 ? -s->steps[j - 1].sine : 0;
    }
    TRY(elstar_vector_norm(s->scratch, ELSTAR_NORM_2, &length));
    begin_cycle(s, s->scale * s->steps[s->count].g * (length / s->length));
    return elstar_vector_axpby(length > 0 ? s->length / length : 0, s->scratch, 0, s->steps[0].v);
}

static elstar_status iterate(struct gmres *s)
{
    struct krylov *k = &s->krylov;
    TRY(krylov_check_interruption(k));
    if (s->count == k->given.restart || s->exhausted)
        TRY(restart(s));
    TRY(extend_basis(s, s->count));
    if (rotate(s, s->count))
        s->count++;
    else
        s->exhausted = true;
    k->iterations++;
    k->residual = fabs(s->scale * s->steps[s->count].g * s->length);
    krylov_report(k);
    return ELSTAR_OK;
}

static elstar_status run_to_threshold(struct krylov *k, bool resumes)
{
    struct gmres *s = (struct gmres *)k;
    if (!resumes) {
        s->length = k->residual / k->unit;
        s->progress = k->residual;
        s->progress_at = k->iterations;
        begin_cycle(s, k->unit);
        krylov_report(k);
    }
    while (krylov_goes_on(k))
        TRY(iterate(s));
    return update_solution(s);
}

elstar_status elstar_gmres_solve(const elstar_krylov_options *options, elstar_vector *b,
                                 elstar_vector *x, elstar_krylov_result *result)
{
    enum { DEFAULT_RESTART = 30 };
    static const struct krylov_method method = {
        .name = "GMRES", .minimises_residual = true, .run = run_to_threshold};
    REQUIRE_GIVEN(options);
    REQUIRE_GIVEN(b);
    REQUIRE_GIVEN(x);
    struct gmres s __attribute__((cleanup(gmres_clear))) = {.krylov.method = &method};
    struct krylov *k = &s.krylov;
    TRY(OPTIONS_READ(k->given, options));
    REQUIRE(k->given.restart >= 0, "GMRES: restart is negative");
    k->given.restart = k->given.restart ? k->given.restart : DEFAULT_RESTART;
    TRY(krylov_prepare(k, b, x));
    s.flexible = k->preconditioner && !map_entries(k->preconditioner);
    TRY(make_steps(&s, 2));
    TRY(elstar_vector_create(k->map->layout, &s.scratch));
    k->r = s.steps[0].v;
    k->spare[0] = s.steps[1].v;
    k->spare[1] = s.scratch;
    return krylov_solve_for_caller(k, x, result);
}
