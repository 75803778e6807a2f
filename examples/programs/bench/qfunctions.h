/* The qfunctions of the bake-off problems, which the peer compiles too. Before them comes
 * common/geometry.h, for three dimensions. A name ends with its number of components. */

/* The peer puts its compiler's hint for vectorising here. */
#ifndef INDEPENDENT_POINTS
#define INDEPENDENT_POINTS
#endif

#define POINTWISE(name, statement)                                                                 \
    ELSTAR_QFUNCTION(name)                                                                         \
    (void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)              \
    {                                                                                              \
        (void)context;                                                                             \
        INDEPENDENT_POINTS                                                                         \
        for (int i = 0; i < n; i++)                                                                \
            statement;                                                                             \
        return 0;                                                                                  \
    }

/* w J, from the Jacobian and the weight. */
static inline elstar_scalar mass_factor_at(const elstar_scalar *const *in, int n, int i)
{
    elstar_scalar cofactors[3][3];
    return in[1][i] * cell_cofactors(in[0], n, i, cofactors);
}

static inline void mass_at(elstar_scalar factor, int components, const elstar_scalar *u,
                           elstar_scalar *v, int n, int i)
{
    for (int c = 0; c < components; c++)
        v[i + n * c] = factor * u[i + n * c];
}

/* The symmetric matrix w J ∇ξ_r·∇ξ_s. */
typedef struct metric {
    elstar_scalar g00, g01, g02, g11, g12, g22;
} metric;

static inline metric metric_at(const elstar_scalar *const *in, int n, int i)
{
    elstar_scalar c[3][3];
    const elstar_scalar scale = in[1][i] / cell_cofactors(in[0], n, i, c);
    const metric g = {scale * dot(c[0], c[0]), scale * dot(c[0], c[1]), scale * dot(c[0], c[2]),
                      scale * dot(c[1], c[1]), scale * dot(c[1], c[2]), scale * dot(c[2], c[2])};
    return g;
}

static inline void metric_store(metric g, elstar_scalar *factors, int n, int i)
{
    factors[i] = g.g00;
    factors[i + n] = g.g01;
    factors[i + 2 * n] = g.g02;
    factors[i + 3 * n] = g.g11;
    factors[i + 4 * n] = g.g12;
    factors[i + 5 * n] = g.g22;
}

static inline metric metric_load(const elstar_scalar *factors, int n, int i)
{
    const metric g = {factors[i],         factors[i + n],     factors[i + 2 * n],
                      factors[i + 3 * n], factors[i + 4 * n], factors[i + 5 * n]};
    return g;
}

static inline void laplace_at(metric g, int components, const elstar_scalar *du, elstar_scalar *dv,
                              int n, int i)
{
    for (int c = 0; c < components; c++) {
        const elstar_scalar d0 = du[i + n * c];
        const elstar_scalar d1 = du[i + n * (c + components)];
        const elstar_scalar d2 = du[i + n * (c + 2 * components)];
        dv[i + n * c] = g.g00 * d0 + g.g01 * d1 + g.g02 * d2;
        dv[i + n * (c + components)] = g.g01 * d0 + g.g11 * d1 + g.g12 * d2;
        dv[i + n * (c + 2 * components)] = g.g02 * d0 + g.g12 * d1 + g.g22 * d2;
    }
}

/* In: Jacobian, weight. Out: the factors. */
POINTWISE(mass_factors, out[0][i] = mass_factor_at(in, n, i))
POINTWISE(laplace_factors, metric_store(metric_at(in, n, i), out[0], n, i))

/* In: the factors, and u or ∇u. Out: the same of the test function. */
POINTWISE(mass_1, mass_at(in[0][i], 1, in[1], out[0], n, i))
POINTWISE(mass_3, mass_at(in[0][i], 3, in[1], out[0], n, i))
POINTWISE(laplace_1, laplace_at(metric_load(in[0], n, i), 1, in[1], out[0], n, i))
POINTWISE(laplace_3, laplace_at(metric_load(in[0], n, i), 3, in[1], out[0], n, i))

/* For the peer, which has no derived fields. In: Jacobian, weight, and u or ∇u. */
POINTWISE(mass_recomputed_1, mass_at(mass_factor_at(in, n, i), 1, in[2], out[0], n, i))
POINTWISE(mass_recomputed_3, mass_at(mass_factor_at(in, n, i), 3, in[2], out[0], n, i))
POINTWISE(laplace_recomputed_1, laplace_at(metric_at(in, n, i), 1, in[2], out[0], n, i))
POINTWISE(laplace_recomputed_3, laplace_at(metric_at(in, n, i), 3, in[2], out[0], n, i))

/* To read a basis's matrices. */
POINTWISE(copy_1, mass_at(1, 1, in[0], out[0], n, i))
POINTWISE(copy_3, mass_at(1, 3, in[0], out[0], n, i))
