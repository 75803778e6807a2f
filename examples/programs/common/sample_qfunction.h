/* The qfunction that takes values to the host. Before it come common/geometry.h, the constant
 * POSITIONS and, unless that is set, the function sampled(). */

/* In: position. Out: the same, or the function's value there. */
ELSTAR_QFUNCTION(sample)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    for (int i = 0; i < n; i++) {
#if POSITIONS
        for (int axis = 0; axis < AXES; axis++)
            out[0][i + n * axis] = in[0][i + n * axis];
#else
        out[0][i] = sampled(context, point_at(in[0], n, i));
#endif
    }
    return 0;
}
