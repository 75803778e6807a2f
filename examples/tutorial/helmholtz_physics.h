/* The physics of helmholtz.c: -∇·(a∇u) + c u = f, with a = 1 + x² and c = 2 + y. */

static inline elstar_scalar determinant(const elstar_scalar *J, int n, int i)
{
    return J[i] * J[i + 3 * n] - J[i + n] * J[i + 2 * n];
}

/* In: weight, Jacobian, position. Out: w c det J, and the three entries of w a det J J⁻¹J⁻ᵀ. */
ELSTAR_QFUNCTION(coefficients)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    const elstar_scalar *w = in[0], *J = in[1], *x = in[2], *y = in[2] + n;
    for (int i = 0; i < n; i++) {
        const elstar_scalar x0 = J[i], y0 = J[i + n], x1 = J[i + 2 * n], y1 = J[i + 3 * n];
        const elstar_scalar a = 1 + x[i] * x[i], c = 2 + y[i], det = determinant(J, n, i);
        out[0][i] = w[i] * c * det;
        out[0][i + n] = w[i] * a / det * (x1 * x1 + y1 * y1);
        out[0][i + 2 * n] = -w[i] * a / det * (x0 * x1 + y0 * y1);
        out[0][i + 3 * n] = w[i] * a / det * (x0 * x0 + y0 * y0);
    }
    return 0;
}

/* In: the coefficients, u, ∇u. Out: what multiplies v, and what multiplies ∇v. */
ELSTAR_QFUNCTION(helmholtz)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    const elstar_scalar *k = in[0], *u = in[1], *du = in[2];
    for (int i = 0; i < n; i++) {
        out[0][i] = k[i] * u[i];
        out[1][i] = k[i + n] * du[i] + k[i + 2 * n] * du[i + n];
        out[1][i + n] = k[i + 2 * n] * du[i] + k[i + 3 * n] * du[i + n];
    }
    return 0;
}

/* In: weight, Jacobian, position. Out: w f det J, for the f that makes u = sin x cos 2y. */
ELSTAR_QFUNCTION(load)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    const elstar_scalar *w = in[0], *J = in[1], *x = in[2], *y = in[2] + n;
    for (int i = 0; i < n; i++) {
        const elstar_scalar a = 1 + x[i] * x[i], c = 2 + y[i];
        const elstar_scalar f = ((5 * a + c) * sin(x[i]) - 2 * x[i] * cos(x[i])) * cos(2 * y[i]);
        out[0][i] = w[i] * f * determinant(J, n, i);
    }
    return 0;
}
