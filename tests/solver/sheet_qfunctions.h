/* Diffusion and plane strain. In: the weight, the Jacobian, a coefficient and the gradient. */
#ifndef COEFFICIENT
#define COEFFICIENT in[2][i]
#endif
#ifndef LAMBDA
#define LAMBDA 1
#endif

/* Sets inverse[direction][axis] to dξ/dx, and returns the measure. */
static inline elstar_scalar invert(const elstar_scalar *const *in, int n, int i,
                                   elstar_scalar inverse[2][2])
{
    const elstar_scalar *jacobian = in[1] + i;
    const elstar_scalar determinant = jacobian[0] * jacobian[3 * n] - jacobian[n] * jacobian[2 * n];
    inverse[0][0] = jacobian[3 * n] / determinant;
    inverse[0][1] = -jacobian[2 * n] / determinant;
    inverse[1][0] = -jacobian[n] / determinant;
    inverse[1][1] = jacobian[0] / determinant;
    return in[0][i] * determinant;
}

ELSTAR_QFUNCTION(conduct)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    (void)context;
    for (int i = 0; i < n; i++) {
        elstar_scalar inverse[2][2], flux[2];
        const elstar_scalar factor = invert(in, n, i, inverse) * (elstar_scalar)(COEFFICIENT);
        for (int a = 0; a < 2; a++)
            flux[a] = factor * (in[3][i] * inverse[0][a] + in[3][i + n] * inverse[1][a]);
        for (int r = 0; r < 2; r++)
            out[0][i + n * r] = inverse[r][0] * flux[0] + inverse[r][1] * flux[1];
    }
    return 0;
}

/* Lamé's μ is the coefficient, and his λ is LAMBDA times that. */
ELSTAR_QFUNCTION(strain)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    (void)context;
    for (int i = 0; i < n; i++) {
        elstar_scalar inverse[2][2], du[2][2];
        const elstar_scalar factor = invert(in, n, i, inverse) * (elstar_scalar)(COEFFICIENT);
        for (int c = 0; c < 2; c++)
            for (int a = 0; a < 2; a++)
                du[c][a] =
                    in[3][i + n * c] * inverse[0][a] + in[3][i + n * (c + 2)] * inverse[1][a];
        const elstar_scalar shear = du[0][1] + du[1][0];
        const elstar_scalar swelling = LAMBDA * (du[0][0] + du[1][1]);
        const elstar_scalar stress[2][2] = {{swelling + 2 * du[0][0], shear},
                                            {shear, swelling + 2 * du[1][1]}};
        for (int c = 0; c < 2; c++)
            for (int r = 0; r < 2; r++)
                out[0][i + n * (c + 2 * r)] =
                    factor * (inverse[r][0] * stress[c][0] + inverse[r][1] * stress[c][1]);
    }
    return 0;
}
