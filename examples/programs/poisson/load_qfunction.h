/* The qfunction of the right-hand side. Before it come common/geometry.h, poisson/survey.h, the
 * constant ON_SIDES, and the functions conductivity(), reaction() and supply(). On sides the last
 * two are the α and g of a flux. */

/* In: Jacobian, weight, position. Out: the load, the cells' measure, the reaction, the survey. */
ELSTAR_QFUNCTION(poisson_load)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    for (int i = 0; i < n; i++) {
        const point at = point_at(in[2], n, i);
        elstar_scalar diffusion = 0;
#if ON_SIDES
        const elstar_scalar measure = in[1][i] * side_measure(in[0], n, i);
        const elstar_scalar k = 1;
#else
        elstar_scalar cofactors[DIMENSION][AXES];
        const elstar_scalar determinant = cell_cofactors(in[0], n, i, cofactors);
        const elstar_scalar measure = in[1][i] * determinant;
        const elstar_scalar k = conductivity(context, at);
        for (int r = 0; r < DIMENSION; r++)
            diffusion += k * in[1][i] * (dot(cofactors[r], cofactors[r]) / determinant);
#endif
        const elstar_scalar c = reaction(context, at);
        const elstar_scalar f = supply(context, at);
        out[0][i] = measure * f;
        out[1][i] = ON_SIDES ? 0 : measure;
        out[2][i] = measure * c;
        out[3][i + n * SURVEY_MEASURE] = ON_SIDES ? 0 : measure;
        out[3][i + n * SURVEY_NET_SUPPLY] = measure * f;
        out[3][i + n * SURVEY_GROSS_SUPPLY] = measure * fabs(f);
        out[3][i + n * SURVEY_REACTION] = measure * c;
        out[3][i + n * SURVEY_DIFFUSION] = diffusion;
        out[3][i + n * SURVEY_FAULTS] =
            k > 0 && isfinite(k) && c >= 0 && isfinite(c) && isfinite(f) ? 0 : 1;
    }
    return 0;
}
