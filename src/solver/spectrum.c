/* Lanczos's method, in the form of conjugate gradients, whose coefficients are the factors L D Lᵀ
 * of its tridiagonal matrix. */
#include "solver/spectrum.h"

#include <float.h>

#include "base/hash.h"
#include "linalg/node_exchange.h"
#include "solver/cg_steps.h"

enum { FEWEST_STEPS = 12, MOST_STEPS_AT_ONCE = 32 };

struct lanczos {
    struct cg cg;
    double negligible; /* as r·D⁻¹r */
    bool exhausted;    /* more steps would find nothing */
    int count;
    struct lanczos_row {
        double diagonal, squared_neighbour; /* the latter in the row before */
    } * rows;
};

static void lanczos_clear(struct lanczos *l)
{
    cg_clear(&l->cg);
    free(l->rows);
}

/* In [-1, 1). */
static double noise_at(int rank, int64_t entry)
{
    return (double)(hash_word(((uint64_t)rank << 40) + (uint64_t)entry) >> 11) * 0x1p-52 - 1;
}

/* Turns D⁻¹ in x into its root times noise that depends on the caller's numbering only. So all
 * eigenvectors weigh about the same, whatever the coefficients and the batches. */
static elstar_status write_noise(const elstar_map *map, elstar_vector *x, int b)
{
    const elstar_layout *layout = x->layout;
    const bool single = layout->precision == ELSTAR_SINGLE;
    const int node = layout_host_node(layout, b);
    void *values = NULL;
    if (layout->batches[b].length == 0)
        return ELSTAR_OK;
    TRY(buffer_open(&x->buffers[b], ACCESS_UPDATE, node, &values));
    double inverse = 0;
    int64_t i = 0;
    for (; i < layout->batches[b].length; i++) {
        inverse = elstar_load(values, i, single);
        if (!(inverse >= 0 && inverse <= DBL_MAX))
            break;
        elstar_store(values, i,
                     sqrt(inverse) *
                         noise_at(team_rank(layout->runtime->team), layout_entry(layout, b, i)),
                     single);
    }
    buffer_close(&x->buffers[b], node);
    if (i < layout->batches[b].length)
        return FAIL(ELSTAR_ERROR_BREAKDOWN,
                    "%s: entry %lld of its diagonal is %g, but Chebyshev's iteration needs "
                    "a positive operator; check its signs and coefficients",
                    map->name, (long long)layout_entry(layout, b, i), 1 / inverse);
    return ELSTAR_OK;
}

static elstar_status make_noise(const elstar_map *map, elstar_vector *x)
{
    elstar_status status = elstar_vector_wait(x);
    for (int b = 0; b < x->layout->batch_count && status == ELSTAR_OK; b++)
        status = write_noise(map, x, b);
    TRY_TOGETHER(x->layout->runtime->team, status);
    SUBMISSION(submission, x->layout->runtime);
    return node_exchange_from_owners(&submission, x);
}

/* The first residual is in the operator's range, which leaves out any null space. */
static elstar_status start(struct lanczos *l, elstar_map *map, elstar_map *relaxation,
                           elstar_vector *noise)
{
    TRY(cg_create(&l->cg, map, relaxation, noise, MOST_STEPS_AT_ONCE + 1));
    TRY(elstar_map_apply(map, noise, l->cg.r));
    return cg_submit_start(&l->cg, CG_START, true);
}

/* Completes a row from a step's report, and begins the next. */
static elstar_status add_row(struct lanczos *l, const struct cg_state *state)
{
    const elstar_map *map = l->cg.map;
    if (state->stop == CG_NOT_A_NUMBER || state->stop == CG_INDEFINITE)
        return FAIL(ELSTAR_ERROR_BREAKDOWN,
                    "%s: the estimate of its eigenvalues met %s; Chebyshev's iteration "
                    "needs a positive operator, so check its signs and coefficients",
                    map->name, state->stop == CG_INDEFINITE ? "a negative one" : "a NaN");
    if (state->iterations == 0) {
        /* What is left of a smaller residual is rounding, which is not in the range. */
        l->negligible = state->rho * pow(64 * precision_epsilon(map->layout->precision), 2);
    } else {
        const double pivot = 1 / state->alpha;
        l->rows[l->count++].diagonal += pivot;
        l->rows[l->count] = (struct lanczos_row){state->beta * pivot, state->beta * pivot * pivot};
    }
    l->exhausted = state->stop != CG_RUNNING || state->rho <= l->negligible;
    return ELSTAR_OK;
}

/* All steps are submitted before the host waits for any. */
static elstar_status take_steps(struct lanczos *l, int count)
{
    struct cg_report *reports = l->cg.reports;
    for (int i = 1; i <= count; i++)
        TRY(cg_submit_iterations(&l->cg, 1, &reports[i]));
    buffer_wait(&reports[count].buffer);
    for (int i = !reports[0].pending; i <= count && !l->exhausted; i++) {
        struct cg_state state = {0};
        TRY(cg_read_report(&l->cg, &reports[i], &state));
        TRY(add_row(l, &state));
    }
    return ELSTAR_OK;
}

/* By Sylvester's law of inertia. */
static int count_eigenvalues_below(const struct lanczos *l, double shift)
{
    int count = 0;
    double pivot = 1;
    for (int i = 0; i < l->count; i++) {
        pivot = l->rows[i].diagonal - shift - l->rows[i].squared_neighbour / pivot;
        pivot = pivot != 0 ? pivot : -DBL_MIN;
        count += pivot < 0;
    }
    return count;
}

/* Number `index`, from the smallest. All are positive, so none exceeds the trace. */
static double eigenvalue(const struct lanczos *l, int index)
{
    enum { HALVINGS = 64 };
    double lower = 0, upper = 0;
    for (int i = 0; i < l->count; i++)
        upper += l->rows[i].diagonal;
    for (int i = 0; i < HALVINGS; i++) {
        const double middle = (lower + upper) / 2;
        *(count_eigenvalues_below(l, middle) > index ? &upper : &lower) = middle;
    }
    return upper;
}

/* While m steps cannot tell the lowest eigenvalues apart, the estimate falls like 1 / m²: the
 * product below stays at half the first zero of a Bessel function, 2.9 in three dimensions and less
 * in fewer. It grows once the estimate has come to rest. */
static bool has_settled(struct spectrum spectrum, int steps)
{
    return steps * sqrt(spectrum.smallest / spectrum.largest) >= 3.5;
}

static elstar_status estimate(elstar_map *map, elstar_map *relaxation, elstar_vector *noise,
                              int fewest_steps, int most_steps, struct spectrum *spectrum)
{
    struct lanczos l __attribute__((cleanup(lanczos_clear))) = {0};
    most_steps = MAX(most_steps, fewest_steps);
    TRY(ALLOCATE(l.rows, most_steps + 1));
    TRY(start(&l, map, relaxation, noise));
    *spectrum = (struct spectrum){1, 1}; /* for an operator without entries */
    do {
        const int count = l.count == 0 ? fewest_steps : MIN(l.count / 4, MOST_STEPS_AT_ONCE);
        TRY(take_steps(&l, MIN(count, most_steps - l.count)));
        if (l.count > 0)
            *spectrum = (struct spectrum){eigenvalue(&l, 0), eigenvalue(&l, l.count - 1)};
    } while (!l.exhausted && l.count < most_steps && !has_settled(*spectrum, l.count));
    return ELSTAR_OK;
}

elstar_status spectrum_estimate(elstar_map *map, elstar_vector *inverse_diagonal, int most_steps,
                                struct spectrum *spectrum)
{
    SCOPED_OBJECT elstar_vector *noise = NULL;
    SCOPED_OBJECT elstar_map *jacobi = NULL;
    TRY(vector_new(map->layout, &noise));
    TRY(elstar_vector_copy(inverse_diagonal, noise));
    TRY(make_noise(map, noise));
    TRY(elstar_map_from_diagonal(inverse_diagonal, &jacobi));
    return estimate(map, jacobi, noise, FEWEST_STEPS, most_steps, spectrum);
}

elstar_status spectrum_estimate_largest(elstar_map *map, elstar_vector *inverse_diagonal,
                                        struct relaxation relaxation, double *largest)
{
    SCOPED_OBJECT elstar_vector *noise = NULL;
    SCOPED_OBJECT elstar_map *applied = NULL;
    struct spectrum spectrum = {0};
    TRY(map_from_relaxation(relaxation, &applied));
    TRY(vector_new(map->layout, &noise));
    TRY(make_scaled_noise(inverse_diagonal, noise));
    /* With Schwarz's method the largest belongs to the few worst cells, and shows later. */
    TRY(estimate(map, applied, noise, relaxation.inner ? 2 * FEWEST_STEPS : FEWEST_STEPS, 0,
                 &spectrum));
    *largest = spectrum.largest;
    return ELSTAR_OK;
}
