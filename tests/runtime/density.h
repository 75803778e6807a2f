/* The qfunctions of memory.c: a mass operator with the density 1 + x, stored at each point. */

/* In: position, Jacobian, weight. The cells are boxes. */
ELSTAR_QFUNCTION(weigh)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    (void)context;
    for (int i = 0; i < n; i++)
        out[0][i] = (1 + in[0][i]) * in[1][i] * in[1][i + 4 * n] * in[1][i + 8 * n] * in[2][i];
    return 0;
}

ELSTAR_QFUNCTION(mass)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    (void)context;
    for (int i = 0; i < n; i++)
        out[0][i] = in[0][i] * in[1][i];
    return 0;
}
