/* Lanczos's method, in the form of conjugate gradients, whose coefficients are the factors L D Lᵀ
 * of its tridiagonal matrix. */
#include "solver/spectrum.h"

#include <float.h>

enum { FEWEST_STEPS = 12 };

struct lanczos {
    elstar_operator *op;
    elstar_vector *inverse_diagonal, *r, *p, *q;
    double rho; /* r·D⁻¹r */
    int count;
    struct lanczos_row {
        double diagonal, squared_neighbour; /* the latter in the row before */
    } * rows;
};

static void lanczos_clear(struct lanczos *l)
{
    object_release(l->r);
    object_release(l->p);
    object_release(l->q);
    free(l->rows);
}

/* In [-1, 1), by the mixing function of SplitMix64. */
static double noise_at(int64_t entry)
{
    uint64_t bits = ((uint64_t)entry + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return (double)(bits >> 11) * 0x1p-52 - 1;
}

/* p = D^(-1/2) times noise that depends on the caller's numbering only. So all eigenvectors weigh
 * about the same, whatever the coefficients and the batches. */
static elstar_status write_noise(const struct lanczos *l, int b)
{
    const elstar_layout *layout = l->p->layout;
    const bool single = layout->precision == ELSTAR_SINGLE;
    const int node = layout_host_node(layout, b);
    void *values = NULL;
    if (layout->batches[b].length == 0)
        return ELSTAR_OK;
    TRY(buffer_open(&l->p->buffers[b], ACCESS_UPDATE, node, &values));
    double inverse = 0;
    int64_t i = 0;
    for (; i < layout->batches[b].length; i++) {
        inverse = elstar_load(values, i, single);
        if (!(inverse >= 0 && inverse <= DBL_MAX))
            break;
        elstar_store(values, i, sqrt(inverse) * noise_at(layout_entry(layout, b, i)), single);
    }
    buffer_close(&l->p->buffers[b], node);
    if (i < layout->batches[b].length)
        return FAIL(
            ELSTAR_ERROR_BREAKDOWN,
            "operator %s: entry %lld of its diagonal is %g, but Chebyshev's iteration needs "
            "a positive operator; check its signs and coefficients",
            operator_name(l->op), (long long)layout_entry(layout, b, i), 1 / inverse);
    return ELSTAR_OK;
}

/* Leaves D⁻¹r in q. */
static elstar_status precondition(struct lanczos *l)
{
    TRY(elstar_vector_multiply(l->inverse_diagonal, l->r, l->q));
    return elstar_vector_dot(l->r, l->q, &l->rho);
}

/* The first residual is in the operator's range, which leaves out any null space. */
static elstar_status start(struct lanczos *l)
{
    elstar_layout *layout = l->op->y_layout;
    TRY(vector_new(layout, &l->r));
    TRY(vector_new(layout, &l->p));
    TRY(vector_new(layout, &l->q));
    TRY(elstar_vector_copy(l->inverse_diagonal, l->p));
    TRY(elstar_vector_wait(l->p));
    for (int b = 0; b < layout->batch_count; b++)
        TRY(write_noise(l, b));
    TRY(elstar_operator_apply(l->op, l->p, l->r));
    TRY(precondition(l));
    return elstar_vector_copy(l->q, l->p);
}

/* Completes a row, and begins the next. */
static elstar_status step(struct lanczos *l)
{
    double energy = 0;
    TRY(elstar_operator_apply(l->op, l->p, l->q));
    TRY(elstar_vector_dot(l->p, l->q, &energy));
    const double rho = l->rho, pivot = energy / rho;
    if (!(pivot > 0 && pivot <= DBL_MAX))
        return FAIL(ELSTAR_ERROR_BREAKDOWN,
                    "operator %s: the estimate of its eigenvalues met %s; Chebyshev's iteration "
                    "needs a positive operator, so check its signs and coefficients",
                    operator_name(l->op), pivot <= 0 ? "one that is negative" : "a NaN");
    TRY(elstar_vector_axpby(-1 / pivot, l->q, 1, l->r));
    TRY(precondition(l));
    const double beta = l->rho / rho;
    l->rows[l->count++].diagonal += pivot;
    l->rows[l->count] = (struct lanczos_row){beta * pivot, beta * pivot * pivot};
    return elstar_vector_axpby(1, l->q, beta, l->p);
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

elstar_status spectrum_estimate(elstar_operator *op, elstar_vector *inverse_diagonal,
                                int most_steps, struct spectrum *spectrum)
{
    enum { STEPS_BETWEEN_CHECKS = 4 };
    struct lanczos l
        __attribute__((cleanup(lanczos_clear))) = {.op = op, .inverse_diagonal = inverse_diagonal};
    most_steps = MAX(most_steps, FEWEST_STEPS);
    TRY(ALLOCATE(l.rows, most_steps + 1));
    TRY(start(&l));
    /* What is left of a smaller residual is rounding, which is not in the range. */
    const double epsilon = op->y_layout->precision == ELSTAR_SINGLE ? FLT_EPSILON : DBL_EPSILON;
    const double negligible = l.rho * pow(64 * epsilon, 2);
    *spectrum = (struct spectrum){1, 1}; /* for an operator without entries */
    for (bool done = l.rho == 0; !done;) {
        TRY(step(&l));
        done = l.count == most_steps || l.rho <= negligible;
        if (!done && (l.count < FEWEST_STEPS || l.count % STEPS_BETWEEN_CHECKS != 0))
            continue;
        *spectrum = (struct spectrum){eigenvalue(&l, 0), eigenvalue(&l, l.count - 1)};
        done = done || has_settled(*spectrum, l.count);
    }
    return ELSTAR_OK;
}
