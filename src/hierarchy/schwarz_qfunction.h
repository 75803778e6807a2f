/* The qfunction of Schwarz's smoother. In: a cell's values in the eigenvectors, and the
 * eigenvalues. Out: their quotients. */
#ifndef COMPONENTS
#define COMPONENTS (*(const int *)context)
#endif

ELSTAR_QFUNCTION(schwarz_divide)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    (void)context;
    for (int i = 0; i < n; i++)
        for (int c = 0; c < COMPONENTS; c++)
            out[0][i + n * c] = in[0][i + n * c] / in[1][i + n * c];
    return 0;
}
