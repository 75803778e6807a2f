/* The qfunction of the reported integrals. Before it come common/geometry.h and the functions
 * conductivity() and exact(). */

/* In: Jacobian, weight, position, u, ∇u. Out: measure, energy and squared error. */
ELSTAR_QFUNCTION(poisson_norms)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    for (int i = 0; i < n; i++) {
        const point at = point_at(in[2], n, i);
        elstar_scalar cofactors[DIMENSION][AXES];
        const elstar_scalar determinant = cell_cofactors(in[0], n, i, cofactors);
        elstar_scalar gradient[AXES];
        for (int axis = 0; axis < AXES; axis++) {
            gradient[axis] = 0;
            for (int r = 0; r < DIMENSION; r++)
                gradient[axis] += cofactors[r][axis] * in[4][i + n * r] / determinant;
        }
        const elstar_scalar measure = in[1][i] * determinant;
        const elstar_scalar error = in[3][i] - exact(context, at);
        out[0][i] = measure;
        out[0][i + n] = measure * conductivity(context, at) * dot(gradient, gradient);
        out[0][i + 2 * n] = measure * error * error;
    }
    return 0;
}
