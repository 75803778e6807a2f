/* The physics of algebraic.c. Before it come common/geometry.h and jump(). Both functions take the
 * Jacobian, the weight, the position and ∇u, and give what multiplies ∇v. */

/* The conductivity is jump() on the black fields of a board of 4 a side, and 1 on the white ones.
 */
ELSTAR_QFUNCTION(diffusion)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    for (int i = 0; i < n; i++) {
        elstar_scalar cofactors[DIMENSION][AXES], flux[AXES] = {0};
        const elstar_scalar scale = in[1][i] / cell_cofactors(in[0], n, i, cofactors);
        int field = 0;
        for (int axis = 0; axis < AXES; axis++) {
            field += (int)(4 * in[2][i + n * axis]);
            for (int r = 0; r < DIMENSION; r++)
                flux[axis] += cofactors[r][axis] * in[3][i + n * r];
        }
        for (int r = 0; r < DIMENSION; r++)
            out[0][i + n * r] = (field % 2 ? jump(context) : 1) * scale * dot(cofactors[r], flux);
    }
    return 0;
}

/* Hooke's law, with a shear modulus of 1 and Poisson's ratio 0.3. */
ELSTAR_QFUNCTION(elasticity)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    (void)context;
    const elstar_scalar lambda = (elstar_scalar)1.5;
    for (int i = 0; i < n; i++) {
        elstar_scalar cofactors[DIMENSION][AXES], gradient[AXES][AXES] = {{0}}, trace = 0;
        const elstar_scalar scale = in[1][i] / cell_cofactors(in[0], n, i, cofactors);
        for (int c = 0; c < AXES; c++) {
            for (int axis = 0; axis < AXES; axis++)
                for (int r = 0; r < DIMENSION; r++)
                    gradient[c][axis] += cofactors[r][axis] * in[3][i + n * (c + AXES * r)];
            trace += gradient[c][c];
        }
        for (int c = 0; c < AXES; c++) {
            elstar_scalar stress[AXES];
            for (int axis = 0; axis < AXES; axis++)
                stress[axis] = gradient[c][axis] + gradient[axis][c];
            stress[c] += lambda * trace;
            for (int r = 0; r < DIMENSION; r++)
                out[0][i + n * (c + AXES * r)] = scale * dot(cofactors[r], stress);
        }
    }
    return 0;
}
