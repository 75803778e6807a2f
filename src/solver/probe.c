/* What a linear map shows of itself when it is applied to random vectors.
 *
 * For two of them, u·Av - v·Au is about as large as the Frobenius norm of A - Aᵀ, and |Av| as that
 * of A. */
#include "solver/probe.h"

#include <float.h>

/* The skew part that passes, relative to the whole, for each precision of the vectors. Even in
 * double precision, a matrix's entries may have been found in single. */
static const double tolerated_skew[] = {[ELSTAR_DOUBLE] = 3e-6, [ELSTAR_SINGLE] = 3e-5};

enum seed { ROWS_U, ROWS_V, SKEW_U, SKEW_V, SYMMETRY_U, SYMMETRY_V };

/* ---- The sizes of the rows ---- */

void row_probe_clear(struct row_probe *probe)
{
    reading_clear(&probe->first_product);
    reading_clear(&probe->sums);
    reading_clear(&probe->largest);
}

/* A row's terms can cancel for one vector, which would spoil the harmonic mean, but hardly for two.
 * The first is drawn again for the second product, which saves keeping it. */
elstar_status probe_rows_submit(struct row_probe *probe, elstar_map *map, elstar_vector *v,
                                elstar_vector *w, elstar_vector *sizes)
{
    const struct vector_term sums[] = {{VECTOR_DOT, 1, v, w},
                                       {VECTOR_SUM_OF_INVERSES, 1, sizes, NULL},
                                       {VECTOR_POSITIVE_COUNT, 1, sizes, NULL}};
    probe->precision = map->layout->precision;
    TRY(vector_randomize(v, ROWS_U));
    TRY(elstar_map_apply(map, v, w));
    TRY(vector_combine(VECTOR_ROW_SIZES, 0, w, 0, v, sizes));
    TRY(vector_randomize(v, ROWS_V));
    TRY(reading_submit(&probe->first_product, 1, sums));
    TRY(elstar_map_apply(map, v, w));
    TRY(vector_combine(VECTOR_ROW_SIZES, 0, w, 0, v, sizes));
    TRY(vector_randomize(v, ROWS_U));
    TRY(reading_submit(&probe->sums, 3, sums));
    return reading_submit(&probe->largest, 1,
                          &(struct vector_term){VECTOR_LARGEST_ENTRY, 1, sizes, NULL});
}

elstar_status probe_rows_wait(const struct row_probe *probe, struct row_sizes *found)
{
    double first = 0, sums[3] = {0}, largest = 0;
    TRY(reading_wait(&probe->first_product, &first));
    TRY(reading_wait(&probe->sums, sums));
    TRY(reading_wait(&probe->largest, &largest));
    const double second = sums[0], inverses = sums[1], count = sums[2];
    *found = (struct row_sizes){1, 1, false};
    if (count == 0)
        return ELSTAR_OK;
    /* The products of large rows can agree in all their digits, and hide those of small ones. */
    const double doubt = fabs(first - second) + 16 * DBL_EPSILON * (fabs(first) + fabs(second));
    const double small = count / inverses;
    *found = (struct row_sizes){small, largest,
                                doubt > tolerated_skew[probe->precision] * small * sqrt(count)};
    return ELSTAR_OK;
}

/* ---- Symmetry ---- */

struct trial {
    elstar_map *map;
    elstar_vector *sizes;   /* the caller's */
    elstar_vector *weights; /* their inverses, or 0 in the identity's rows */
    elstar_vector *input, *image;
};

/* A random vector that is zero in the identity's rows. If it is `weighted`, each entry is divided
 * by its row's size, so that all rows count alike. */
struct noise {
    enum seed seed;
    bool weighted;
};

static void trial_clear(struct trial *t)
{
    object_release(t->weights);
    object_release(t->input);
    object_release(t->image);
}

static elstar_status trial_create(struct trial *t, elstar_map *map, elstar_vector *sizes)
{
    *t = (struct trial){.map = map, .sizes = sizes};
    TRY(vector_new(map->layout, &t->weights));
    TRY(vector_new(map->layout, &t->input));
    return elstar_vector_create(map->layout, &t->image);
}

static elstar_status find_weights(const struct trial *t)
{
    TRY(vector_combine(VECTOR_INVERT, 0, t->sizes, 0, NULL, t->weights));
    TRY(elstar_vector_fill(t->input, 0));
    return vector_combine(VECTOR_IDENTITY_ROWS, 0, t->input, 0, t->sizes, t->weights);
}

static elstar_status draw(const struct trial *t, struct noise noise, elstar_vector *v)
{
    TRY(vector_randomize(v, (int)noise.seed));
    TRY(elstar_vector_multiply(t->weights, v, v));
    return noise.weighted ? ELSTAR_OK : elstar_vector_multiply(t->sizes, v, v);
}

static elstar_status apply_to_noise(const struct trial *t, struct noise noise)
{
    TRY(draw(t, noise, t->input));
    return elstar_map_apply(t->map, t->input, t->image);
}

/* The size that the product of y with such noise typically has. It overwrites the input. */
static elstar_status size_against(const struct trial *t, struct noise noise, elstar_vector *y,
                                  double *size)
{
    TRY(draw(t, noise, t->input));
    TRY(elstar_vector_multiply(y, t->input, t->input));
    return elstar_vector_norm(t->input, ELSTAR_NORM_2, size);
}

/* |u·Av - v·Au|, and the typical size of either. */
static elstar_status compare(const struct trial *t, struct noise u, struct noise v,
                             double *difference, double *size)
{
    double products[2] = {0};
    for (int i = 0; i < 2; i++) {
        TRY(apply_to_noise(t, i ? v : u));
        TRY(draw(t, i ? u : v, t->input));
        TRY(elstar_vector_dot(t->input, t->image, &products[i]));
    }
    *difference = fabs(products[0] - products[1]);
    return size_against(t, u, t->image, size);
}

/* The error in u·Av, by that of A(v + w) = Av + Aw. Nothing else tells of a map that works in less
 * precision than its vectors have, or that holds an inexact solve. */
static elstar_status find_error(const struct trial *t, struct noise u, struct noise v,
                                double *error)
{
    const struct noise w = {u.seed, v.weighted};
    SCOPED_OBJECT elstar_vector *defect = NULL;
    TRY(vector_new(t->map->layout, &defect));
    TRY(apply_to_noise(t, v));
    TRY(elstar_vector_copy(t->image, defect));
    TRY(apply_to_noise(t, w));
    TRY(elstar_vector_axpby(1, t->image, 1, defect));
    TRY(draw(t, v, t->image));
    TRY(elstar_vector_axpby(1, t->image, 1, t->input));
    TRY(elstar_map_apply(t->map, t->input, t->image));
    TRY(elstar_vector_axpby(-1, t->image, 1, defect));
    return size_against(t, u, defect, error);
}

elstar_status probe_skew(elstar_map *map, elstar_vector *sizes, bool *skew)
{
    enum { MARGIN = 10 };
    const struct noise u = {SKEW_U, true}, v = {SKEW_V, false};
    struct trial t __attribute__((cleanup(trial_clear))) = {0};
    double difference = 0, size = 0, errors[2] = {0};
    TRY(trial_create(&t, map, sizes));
    TRY(find_weights(&t));
    TRY(compare(&t, u, v, &difference, &size));
    *skew = difference > tolerated_skew[map->layout->precision] * size;
    if (!*skew)
        return ELSTAR_OK;
    TRY(find_error(&t, u, v, &errors[0]));
    TRY(find_error(&t, v, u, &errors[1]));
    *skew = difference > MARGIN * (errors[0] + errors[1]);
    return ELSTAR_OK;
}

elstar_status probe_symmetry(elstar_map *map, bool *symmetric)
{
    const double tolerated = 1e-3;
    const struct noise u = {SYMMETRY_U, false}, v = {SYMMETRY_V, false};
    SCOPED_OBJECT elstar_vector *sizes = NULL;
    struct trial t __attribute__((cleanup(trial_clear))) = {0};
    struct row_probe rows __attribute__((cleanup(row_probe_clear))) = {0};
    double difference = 0, size = 0;
    TRY(elstar_vector_create(map->layout, &sizes));
    TRY(trial_create(&t, map, sizes));
    TRY(probe_rows_submit(&rows, map, t.input, t.image, sizes));
    TRY(find_weights(&t));
    TRY(compare(&t, u, v, &difference, &size));
    *symmetric = !(difference > tolerated * size);
    return ELSTAR_OK;
}
