/* The two maps of an eigenvalue problem: their free entries, their scales, and their faults. */
#include "solver/pencil.h"

#include <inttypes.h>

#include "solver/probe.h"

enum { SPARE_COUNT = 3 };

struct spares {
    elstar_vector *v[SPARE_COUNT];
};

static void spares_clear(struct spares *spares)
{
    for (int i = 0; i < SPARE_COUNT; i++)
        object_release(spares->v[i]);
}

/* ---- The free entries ---- */

/* An operator's constrained rows are the identity's, and would give false eigenvalues. */
static elstar_status find_free(const struct pencil *p, const struct spares *s)
{
    struct row_probe probe __attribute__((cleanup(row_probe_clear))) = {0};
    TRY(elstar_vector_fill(p->free, 1));
    if (!map_operator(p->stiffness))
        return ELSTAR_OK;
    TRY(elstar_vector_fill(s->v[2], 0));
    TRY(probe_rows_submit(&probe, p->stiffness, s->v[0], s->v[1], s->v[2]));
    TRY(elstar_vector_fill(s->v[0], 0));
    return vector_combine(VECTOR_IDENTITY_ROWS, 0, s->v[0], 0, s->v[2], p->free);
}

static elstar_status count_free(struct pencil *p, const struct spares *s)
{
    double count = 0, defect = 0;
    TRY(elstar_vector_multiply(p->free, p->free, s->v[0]));
    TRY(elstar_vector_axpby(-1, p->free, 1, s->v[0]));
    TRY(elstar_vector_norm(s->v[0], ELSTAR_NORM_MAX, &defect));
    REQUIRE(defect == 0, "LOBPCG: each entry of free must be 0 or 1");
    TRY(vector_measure(VECTOR_POSITIVE_COUNT, 1, p->free, NULL, &count));
    p->free_count = (int64_t)count;
    return ELSTAR_OK;
}

/* ---- Scales ---- */

/* sizes = max(sizes, |a|). It overwrites `spare`. */
static elstar_status raise_sizes(elstar_vector *a, elstar_vector *spare, elstar_vector *sizes)
{
    TRY(elstar_vector_fill(spare, NAN)); /* so that no row is taken for the identity's */
    return vector_combine(VECTOR_ROW_SIZES, 0, a, 0, spare, sizes);
}

/* A map that does not know its diagonal shows its rows' sizes on a few random vectors. */
static elstar_status find_diagonal(const struct pencil *p, const struct spares *s, elstar_map *map,
                                   elstar_vector *diagonal)
{
    enum { SAMPLES = 6 };
    const elstar_status status = elstar_map_diagonal(map, diagonal);
    if (status != ELSTAR_ERROR_ARGUMENT) {
        TRY(status);
        return elstar_vector_multiply(p->free, diagonal, diagonal);
    }
    SCOPED_OBJECT elstar_map *restricted = NULL;
    TRY(map_from_scaled(map, p->free, &restricted));
    TRY(elstar_vector_fill(diagonal, 0));
    for (int i = 0; i < SAMPLES; i++) {
        TRY(vector_randomize(s->v[0], i));
        TRY(elstar_map_apply(restricted, s->v[0], s->v[1]));
        TRY(raise_sizes(s->v[1], s->v[0], diagonal));
    }
    return ELSTAR_OK;
}

static elstar_status find_weights(const struct pencil *p, const struct spares *s)
{
    double positive = 0;
    TRY(find_diagonal(p, s, p->mass, p->diagonal));
    TRY(vector_measure(VECTOR_POSITIVE_COUNT, 1, p->diagonal, NULL, &positive));
    if ((int64_t)positive < p->free_count)
        return FAIL(ELSTAR_ERROR_BREAKDOWN,
                    "LOBPCG: the pencil is singular or indefinite, since the mass is not positive "
                    "at %" PRId64 " of %" PRId64
                    " free entries; give every part a density, or constrain it",
                    p->free_count - (int64_t)positive, p->free_count);
    TRY(vector_combine(VECTOR_ROOT, 0, p->diagonal, 0, NULL, p->weights));
    return elstar_vector_invert(p->weights);
}

/* ---- Faults ---- */

static elstar_status require_symmetry(const struct pencil *p, const struct spares *s,
                                      elstar_map *map, const char *name)
{
    struct row_probe probe __attribute__((cleanup(row_probe_clear))) = {0};
    SCOPED_OBJECT elstar_map *restricted = NULL;
    struct row_sizes rows;
    double length = 0;
    bool skew = false;
    TRY(map_from_scaled(map, p->free, &restricted));
    TRY(elstar_vector_fill(s->v[2], 0));
    TRY(probe_rows_submit(&probe, restricted, s->v[0], s->v[1], s->v[2]));
    TRY(probe_rows_wait(&probe, &rows));
    TRY(elstar_vector_norm(s->v[1], ELSTAR_NORM_MAX, &length));
    if (!isfinite(length))
        return FAIL(ELSTAR_ERROR_BREAKDOWN,
                    "LOBPCG: %s gives a NaN or an infinity; check its coefficients", name);
    /* A free row that happens to be the identity's counts like any other. */
    TRY(vector_combine(VECTOR_IDENTITY_ROWS, 0, p->free, 0, s->v[2], s->v[2]));
    if (rows.may_be_skew)
        TRY(probe_skew(restricted, s->v[2], &skew));
    return skew ? FAIL(ELSTAR_ERROR_BREAKDOWN,
                       "LOBPCG: %s is not symmetric, which this method needs", name)
                : ELSTAR_OK;
}

/* The iteration itself would never notice a null vector that the two maps share. Conjugate
 * gradients on the scaled mass do: they either reach a residual far below what a random vector has
 * along any one direction, or meet a direction without curvature. */
static elstar_status require_positive_mass(const struct pencil *p, const struct spares *s)
{
    enum { MOST_ITERATIONS = 500 };
    elstar_vector *r = s->v[0], *direction = s->v[1], *image = s->v[2];
    SCOPED_OBJECT elstar_map *mass = NULL;
    const struct vector_term terms[] = {{VECTOR_DOT, 1, direction, image},
                                        {VECTOR_DOT, 1, direction, direction}};
    double rho = 0, previous = INFINITY, sums[2] = {0};
    TRY(map_from_scaled(p->mass, p->weights, &mass));
    TRY(vector_randomize(r, 0));
    TRY(elstar_vector_multiply(p->free, r, r));
    TRY(elstar_vector_dot(r, r, &rho));
    for (int i = 0; i < MOST_ITERATIONS && rho > 1e-6; i++) {
        TRY(elstar_vector_axpby(1, r, rho / previous, direction));
        TRY(elstar_map_apply(mass, direction, image));
        TRY(vector_measure_all(2, terms, sums));
        if (!(sums[0] > 4 * p->epsilon * sums[1]))
            return FAIL(ELSTAR_ERROR_BREAKDOWN,
                        "LOBPCG: the pencil is singular or indefinite, since the mass is not "
                        "positive: some vector has %s; check the density, and that the mass has "
                        "enough quadrature points",
                        sums[0] < -sqrt(p->epsilon) * sums[1] ? "a negative mass" : "no mass");
        TRY(elstar_vector_axpby(-rho / sums[0], image, 1, r));
        previous = rho;
        TRY(elstar_vector_dot(r, r, &rho));
    }
    return ELSTAR_OK;
}

elstar_status pencil_prepare(struct pencil *p, const elstar_eigen_options *given)
{
    struct spares s __attribute__((cleanup(spares_clear))) = {0};
    p->stiffness = given->stiffness;
    p->mass = given->mass;
    p->layout = given->stiffness->layout;
    p->epsilon = precision_epsilon(p->layout->precision);
    for (int i = 0; i < SPARE_COUNT; i++)
        TRY(elstar_vector_create(p->layout, &s.v[i]));
    TRY(vector_new(p->layout, &p->free));
    TRY(elstar_vector_create(p->layout, &p->diagonal));
    TRY(vector_new(p->layout, &p->weights));
    TRY(given->free ? elstar_vector_copy(given->free, p->free) : find_free(p, &s));
    TRY(count_free(p, &s));
    TRY(require_symmetry(p, &s, p->stiffness, "the stiffness"));
    TRY(require_symmetry(p, &s, p->mass, "the mass"));
    TRY(find_weights(p, &s));
    TRY(require_positive_mass(p, &s));
    if (given->preconditioner)
        return ELSTAR_OK;
    TRY(elstar_vector_create(p->layout, &p->stiffness_diagonal));
    TRY(find_diagonal(p, &s, p->stiffness, s.v[2]));
    return raise_sizes(s.v[2], s.v[0], p->stiffness_diagonal);
}

void pencil_clear(struct pencil *p)
{
    object_release(p->free);
    object_release(p->diagonal);
    object_release(p->weights);
    object_release(p->stiffness_diagonal);
}
