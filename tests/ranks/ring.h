/* u v + u' v' on cells of length 1. In: weight, u, du/dξ, where ξ runs from -1 to 1. */
ELSTAR_QFUNCTION(ring)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    (void)context;
    for (int i = 0; i < n; i++) {
        out[0][i] = in[0][i] * in[1][i] / 2;
        out[1][i] = in[0][i] * in[2][i] * 2;
    }
    return 0;
}
