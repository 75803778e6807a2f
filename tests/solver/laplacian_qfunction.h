/* In: the weight and the gradient. */
typedef struct laplacian_context {
    double factor;
    int dimension;
} laplacian_context;

#ifndef DIMENSION
#define DIMENSION given->dimension
#endif

ELSTAR_QFUNCTION(diffuse)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    const laplacian_context *given = (const laplacian_context *)context;
    for (int i = 0; i < n; i++)
        for (int r = 0; r < DIMENSION; r++)
            out[0][i + n * r] = (elstar_scalar)given->factor * in[0][i] * in[1][i + n * r];
    return given->factor == 0;
}
