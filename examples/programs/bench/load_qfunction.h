/* The right-hand side of the bake-off's solves. Before it comes common/geometry.h. */

/* In: Jacobian, weight, position. Out: w J 3π² sin πx sin πy sin πz. */
ELSTAR_QFUNCTION(sine_load)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    (void)context;
    const elstar_scalar pi = (elstar_scalar)3.14159265358979323846;
    for (int i = 0; i < n; i++) {
        elstar_scalar cofactors[3][3];
        const point at = point_at(in[2], n, i);
        out[0][i] = in[1][i] * cell_cofactors(in[0], n, i, cofactors) * 3 * pi * pi *
                    sin(pi * at.x) * sin(pi * at.y) * sin(pi * at.z);
    }
    return 0;
}
