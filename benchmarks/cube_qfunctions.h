/* The physics of endurance.c and vast.c: a mass operator on reference cells, with the density
 * 1 + x + 2 y + 3 z stored in six unequal parts. */

/* In: position, weight. */
ELSTAR_QFUNCTION(weigh)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    (void)context;
    for (int part = 0; part < 6; part++)
        for (int i = 0; i < n; i++)
            out[0][i + n * part] = (elstar_scalar)(part + 1) / 21 * in[1][i] *
                                   (1 + in[0][i] + 2 * in[0][i + n] + 3 * in[0][i + 2 * n]);
    return 0;
}

/* In: the parts, value. */
ELSTAR_QFUNCTION(mass)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    (void)context;
    for (int i = 0; i < n; i++) {
        elstar_scalar density = 0;
        for (int part = 0; part < 6; part++)
            density += in[0][i + n * part];
        out[0][i] = density * in[1][i];
    }
    return 0;
}
