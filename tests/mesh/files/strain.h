/* Linear elasticity in AXES dimensions, with both of Lamé's constants 1. In: the weight, the
 * Jacobian and the gradient. */
ELSTAR_QFUNCTION(strain)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    (void)context;
    for (int i = 0; i < n; i++) {
        elstar_scalar j[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, cofactors[3][3];
        elstar_scalar du[3][3] = {{0}}, determinant = 0;
        for (int k = 0; k < AXES * AXES; k++)
            j[k / AXES][k % AXES] = in[1][i + n * k];
        for (int k = 0; k < 9; k++) {
            const int r = (k / 3 + 1) % 3, s = (k / 3 + 2) % 3, a = (k + 1) % 3, b = (k + 2) % 3;
            cofactors[k / 3][k % 3] = j[r][a] * j[s][b] - j[r][b] * j[s][a];
        }
        for (int a = 0; a < 3; a++)
            determinant += j[0][a] * cofactors[0][a];
        for (int k = 0; k < AXES * AXES; k++)
            for (int a = 0; a < AXES; a++)
                du[k % AXES][a] += in[2][i + n * k] * cofactors[k / AXES][a] / determinant;
        for (int k = 0; k < AXES * AXES; k++) {
            const int r = k / AXES, c = k % AXES;
            elstar_scalar sum = (du[0][0] + du[1][1] + du[2][2]) * cofactors[r][c];
            for (int a = 0; a < AXES; a++)
                sum += (du[c][a] + du[a][c]) * cofactors[r][a];
            out[0][i + n * k] = in[0][i] * sum;
        }
    }
    return 0;
}
