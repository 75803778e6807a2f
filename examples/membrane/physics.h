/* The physics of membrane/main.c. In: Jacobian, weight, u, ∇u. Out: what multiplies v and ∇v. */
ELSTAR_QFUNCTION(membrane)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    const elstar_scalar stiffness = (elstar_scalar)((const double *)context)[0];
    for (int i = 0; i < n; i++) {
        const elstar_scalar dx = in[0][i], dy = in[0][i + 3 * n]; /* the cells are rectangles */
        const elstar_scalar area = in[1][i] * dx * dy;
        out[0][i] = area * stiffness * in[2][i];
        out[1][i] = area * in[3][i] / (dx * dx);
        out[1][i + n] = area * in[3][i + n] / (dy * dy);
    }
    return 0;
}
