/* The qfunction of both directions of a transfer. In: values at the fine nodes, and the inverses of
 * the nodes' multiplicities, from which a restriction's signs are taken off. Out: the products. */
#ifndef COMPONENTS
#define COMPONENTS (*(const int *)context)
#endif

ELSTAR_QFUNCTION(transfer_weigh)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    (void)context;
    for (int i = 0; i < n; i++)
        for (int c = 0; c < COMPONENTS; c++) {
            const elstar_scalar weight = in[1][i + n * c];
            out[0][i + n * c] = in[0][i + n * c] * (weight < 0 ? -weight : weight);
        }
    return 0;
}
