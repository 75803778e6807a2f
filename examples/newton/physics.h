/* The physics of newton/main.c, on rectangular cells. */

/* In: Jacobian, weight, u, ∇u. Out: what multiplies v and ∇v, and their derivatives by u and ∇u. */
ELSTAR_QFUNCTION(residual)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    for (int i = 0; i < n; i++) {
        const elstar_scalar dx = in[0][i], dy = in[0][i + 3 * n];
        const elstar_scalar reaction = in[1][i] * dx * dy * 2 * exp(in[2][i]);
        const elstar_scalar along_x = in[1][i] * dy / dx, along_y = in[1][i] * dx / dy;
        out[0][i] = reaction;
        out[1][i] = along_x * in[3][i];
        out[1][i + n] = along_y * in[3][i + n];
        out[2][i] = reaction;
        out[2][i + n] = along_x;
        out[2][i + 2 * n] = along_y;
    }
    return 0;
}

/* In: those derivatives, du, ∇du. Out: what multiplies v and ∇v. */
ELSTAR_QFUNCTION(jacobian)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    for (int i = 0; i < n; i++) {
        out[0][i] = in[0][i] * in[1][i];
        out[1][i] = in[0][i + n] * in[2][i];
        out[1][i + n] = in[0][i + 2 * n] * in[2][i + n];
    }
    return 0;
}
