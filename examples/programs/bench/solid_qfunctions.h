/* The qfunctions of the elastic problems, which follow qfunctions.h and material.h. Gradients are
 * [direction][component]. */

/* √(w J) dξ/dx, as [direction][axis]. It is applied twice, which gives the weight. */
typedef struct frame {
    elstar_scalar a[3][3];
} frame;

static inline frame frame_scaled(frame f, elstar_scalar scale)
{
    for (int r = 0; r < 3; r++)
        for (int axis = 0; axis < 3; axis++)
            f.a[r][axis] *= scale;
    return f;
}

static inline frame frame_at(const elstar_scalar *const *in, int n, int i)
{
    frame f;
    const elstar_scalar measure = cell_cofactors(in[0], n, i, f.a);
    return frame_scaled(f, sqrt(in[1][i] / measure));
}

static inline void frame_store(frame f, elstar_scalar *factors, int n, int i)
{
    for (int r = 0; r < 3; r++)
        for (int axis = 0; axis < 3; axis++)
            factors[i + n * (3 * r + axis)] = f.a[r][axis];
}

static inline frame frame_load(const elstar_scalar *factors, int n, int i)
{
    frame f;
    for (int r = 0; r < 3; r++)
        for (int axis = 0; axis < 3; axis++)
            f.a[r][axis] = factors[i + n * (3 * r + axis)];
    return f;
}

/* g[component][axis] */
static inline void gradient_in_frame(frame f, const elstar_scalar *du, int n, int i,
                                     elstar_scalar g[3][3])
{
    for (int c = 0; c < 3; c++)
        for (int axis = 0; axis < 3; axis++)
            g[c][axis] = du[i + n * c] * f.a[0][axis] + du[i + n * (c + 3)] * f.a[1][axis] +
                         du[i + n * (c + 6)] * f.a[2][axis];
}

static inline void elasticity_at(frame f, const elstar_scalar *du, elstar_scalar *dv, int n, int i)
{
    elstar_scalar g[3][3], stress[3][3];
    gradient_in_frame(f, du, n, i, g);
    const elstar_scalar pressure = SOLID_LAMBDA * (g[0][0] + g[1][1] + g[2][2]);
    for (int c = 0; c < 3; c++) {
        const int next = (c + 1) % 3;
        stress[c][c] = 2 * SOLID_MU * g[c][c] + pressure;
        stress[c][next] = stress[next][c] = SOLID_MU * (g[c][next] + g[next][c]);
    }
    for (int r = 0; r < 3; r++)
        for (int c = 0; c < 3; c++)
            dv[i + n * (c + 3 * r)] = dot(stress[c], f.a[r]);
}

/* The second derivative of the energy μ (|F|² - 3) / 2 - μ ln J + λ (ln J)² / 2 is
 *
 *     μ ∇u : ∇v + (μ - λ ln J) gᵀ : h + λ tr g tr h,
 *
 * where g and h are the gradients of u and v in the deformed body. That takes 16 numbers. */
typedef struct tangent {
    metric undeformed; /* times μ */
    frame deformed;    /* with the undeformed body's measure */
    elstar_scalar modulus;
} tangent;

static inline tangent tangent_at(const elstar_scalar *const *in, const elstar_scalar *state, int n,
                                 int i)
{
    elstar_scalar cofactors[3][3], moved[9];
    frame f;
    for (int k = 0; k < 9; k++)
        moved[k] = in[0][i + n * k] + state[i + n * k];
    const elstar_scalar before = cell_cofactors(in[0], n, i, cofactors);
    const elstar_scalar after = cell_cofactors(moved, 1, 0, f.a);
    const metric g = metric_at(in, n, i);
    const tangent t = {{SOLID_MU * g.g00, SOLID_MU * g.g01, SOLID_MU * g.g02, SOLID_MU * g.g11,
                        SOLID_MU * g.g12, SOLID_MU * g.g22},
                       frame_scaled(f, sqrt(in[1][i] * before) / after),
                       SOLID_MU - SOLID_LAMBDA * log(after / before)};
    return t;
}

static inline void tangent_store(tangent t, elstar_scalar *factors, int n, int i)
{
    metric_store(t.undeformed, factors, n, i);
    frame_store(t.deformed, factors, n, i + 6 * n);
    factors[i + 15 * n] = t.modulus;
}

static inline tangent tangent_load(const elstar_scalar *factors, int n, int i)
{
    const tangent t = {metric_load(factors, n, i), frame_load(factors, n, i + 6 * n),
                       factors[i + 15 * n]};
    return t;
}

static inline void neo_hookean_at(tangent t, const elstar_scalar *du, elstar_scalar *dv, int n,
                                  int i)
{
    const metric m = t.undeformed;
    const elstar_scalar rows[3][3] = {
        {m.g00, m.g01, m.g02}, {m.g01, m.g11, m.g12}, {m.g02, m.g12, m.g22}};
    elstar_scalar g[3][3];
    gradient_in_frame(t.deformed, du, n, i, g);
    const elstar_scalar pressure = SOLID_LAMBDA * (g[0][0] + g[1][1] + g[2][2]);
    for (int c = 0; c < 3; c++) {
        const elstar_scalar slopes[3] = {du[i + n * c], du[i + n * (c + 3)], du[i + n * (c + 6)]};
        elstar_scalar stress[3] = {t.modulus * g[0][c], t.modulus * g[1][c], t.modulus * g[2][c]};
        stress[c] += pressure;
        for (int r = 0; r < 3; r++)
            dv[i + n * (c + 3 * r)] = dot(rows[r], slopes) + dot(stress, t.deformed.a[r]);
    }
}

/* In: Jacobian, weight, and for the second the displacement's gradient. Out: the factors. */
POINTWISE(elasticity_factors, frame_store(frame_at(in, n, i), out[0], n, i))
POINTWISE(neo_hookean_factors, tangent_store(tangent_at(in, in[2], n, i), out[0], n, i))

/* In: the factors and ∇u. */
POINTWISE(elasticity_3, elasticity_at(frame_load(in[0], n, i), in[1], out[0], n, i))
POINTWISE(neo_hookean_3, neo_hookean_at(tangent_load(in[0], n, i), in[1], out[0], n, i))

/* For the peer. In: Jacobian, weight, ∇u, and for the second the displacement's gradient. */
POINTWISE(elasticity_recomputed_3, elasticity_at(frame_at(in, n, i), in[2], out[0], n, i))
POINTWISE(neo_hookean_recomputed_3,
          neo_hookean_at(tangent_at(in, in[3], n, i), in[2], out[0], n, i))
