/* Oseen's equations on reference cells. In: the weight, the velocity's gradient and the pressure.
 * Out: what is tested by the velocity's gradient and value, and by the pressure. */
ELSTAR_QFUNCTION(oseen)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    const double *numbers = (const double *)context;
    const elstar_scalar viscosity = (elstar_scalar)numbers[0], wind = (elstar_scalar)numbers[1];
    const elstar_scalar mass_unit = (elstar_scalar)numbers[2];
    for (int i = 0; i < n; i++) {
        const elstar_scalar w = in[0][i], *du = in[1] + i;
        for (int c = 0; c < 2; c++) {
            for (int a = 0; a < 2; a++)
                out[0][i + n * (c + 2 * a)] =
                    w * (viscosity * du[n * (c + 2 * a)] - (a == c ? in[2][i] : 0));
            out[1][i + n * c] = w * viscosity * wind * (du[n * c] + du[n * (c + 2)] / 2);
        }
        out[2][i] = w * mass_unit * (du[0] + du[3 * n]);
    }
    return 0;
}
