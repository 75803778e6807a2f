/* The physics of elstar-info --check: -∇²u + u, and a wave that is carried along. */

/* In: weight, Jacobian. Out: w det J, and the upper triangle of w det J J⁻¹J⁻ᵀ, row by row. */
ELSTAR_QFUNCTION(coefficients)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    const elstar_scalar reaction = 1;
    for (int i = 0; i < n; i++) {
        elstar_scalar tangent[3][3], normal[3][3], determinant = 0;
        for (int k = 0; k < 9; k++)
            tangent[k / 3][k % 3] = in[1][i + k * n];
        for (int d = 0; d < 3; d++) {
            const elstar_scalar *a = tangent[(d + 1) % 3], *b = tangent[(d + 2) % 3];
            normal[d][0] = a[1] * b[2] - a[2] * b[1];
            normal[d][1] = a[2] * b[0] - a[0] * b[2];
            normal[d][2] = a[0] * b[1] - a[1] * b[0];
        }
        for (int axis = 0; axis < 3; axis++)
            determinant += tangent[0][axis] * normal[0][axis];
        out[0][i] = reaction * in[0][i] * determinant;
        for (int d = 0, k = 1; d < 3; d++)
            for (int e = d; e < 3; e++, k++)
                out[0][i + k * n] = in[0][i] / determinant *
                                    (normal[d][0] * normal[e][0] + normal[d][1] * normal[e][1] +
                                     normal[d][2] * normal[e][2]);
    }
    return 0;
}

/* In: the coefficients, u, ∇u. Out: what multiplies v, and what multiplies ∇v. */
ELSTAR_QFUNCTION(helmholtz)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    const elstar_scalar *k = in[0];
    for (int i = 0; i < n; i++) {
        const elstar_scalar a = in[2][i], b = in[2][i + n], c = in[2][i + 2 * n];
        out[0][i] = k[i] * in[1][i];
        out[1][i] = k[i + n] * a + k[i + 2 * n] * b + k[i + 3 * n] * c;
        out[1][i + n] = k[i + 2 * n] * a + k[i + 4 * n] * b + k[i + 5 * n] * c;
        out[1][i + 2 * n] = k[i + 3 * n] * a + k[i + 5 * n] * b + k[i + 6 * n] * c;
    }
    return 0;
}

/* The velocity is (1, 1/2, 1/4). */
static inline elstar_scalar speed_along(const elstar_scalar *direction, int n, int i)
{
    return direction[i] + direction[i + n] / 2 + direction[i + 2 * n] / 4;
}

/* In: left, right, direction. */
ELSTAR_QFUNCTION(central_flux)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    for (int i = 0; i < n; i++)
        out[0][i] = speed_along(in[2], n, i) * (in[0][i] + in[1][i]) / 2;
    return 0;
}

ELSTAR_QFUNCTION(upwind_flux)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    for (int i = 0; i < n; i++) {
        const elstar_scalar speed = speed_along(in[2], n, i);
        out[0][i] = speed * (speed > 0 ? in[0][i] : in[1][i]);
    }
    return 0;
}
