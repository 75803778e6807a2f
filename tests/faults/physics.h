/* The least physics for an operator and for a conservation law. */

/* In: value, weight. */
ELSTAR_QFUNCTION(mass)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    (void)context;
    for (int i = 0; i < n; i++)
        out[0][i] = in[0][i] * in[1][i];
    return 0;
}

/* Advection along x. In: left, right, direction. */
ELSTAR_QFUNCTION(no_flux)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    (void)context;
    (void)in;
    for (int i = 0; i < n; i++)
        out[0][i] = 0;
    return 0;
}

ELSTAR_QFUNCTION(flux)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    (void)context;
    for (int i = 0; i < n; i++)
        out[0][i] = (in[0][i] + in[1][i]) / 2 * in[2][i];
    return 0;
}
