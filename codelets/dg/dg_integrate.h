/* Integrates a function of the state and its gradient over each cell, for the CPU and for CUDA. A
 * team shares out the nodes. */

/* Of the cell's own polynomial, as [axis][variable]. dg_split lacks the ends' own terms. */
ELSTAR_STAGE void dg_find_gradient(const struct dg_cells *cells, unsigned node, const dg_value *u,
                                   dg_value *gradient)
{
    DG_FOR(r, DG_DIMENSION) {
        const int stride = dg_stride(r), i = node / stride % DG_N, start = node - i * stride;
        const elstar_scalar own = ((i == DG_N - 1) - (i == 0)) * dg_inverse_weights[0] / 2;
        dg_value along[DG_VARIABLES], metrics[DG_DIMENSION];
        DG_FOR(v, DG_VARIABLES)
            along[v] = own * u[v];
        DG_FOR_LINE(m)
            DG_FOR(v, DG_VARIABLES)
                along[v] +=
                    dg_split[i * DG_N + m] * DG_AT(cells->u, v * DG_NODES + start + m * stride);
        dg_read(cells->metrics, r * DG_DIMENSION, DG_DIMENSION, node, metrics);
        DG_FOR(axis, DG_DIMENSION) {
            const dg_value slope = DG_AT(cells->inverse_jacobian, node) * metrics[axis];
            DG_FOR(v, DG_VARIABLES) {
                const int place = axis * DG_VARIABLES + v;
                gradient[place] = r == 0 ? slope * along[v] : gradient[place] + slope * along[v];
            }
        }
    }
}

ELSTAR_STAGE void dg_integrate(const struct dg_arguments *a, struct dg_law *law,
                               const struct dg_cells *cells)
{
    const dg_value t = dg_splat((elstar_scalar)a->time);
    dg_value sums[ELSTAR_INTEGRANDS];
    DG_FOR(k, ELSTAR_INTEGRANDS)
        sums[k] = dg_splat(0);
    DG_FOR_TEAM(node, DG_NODES) {
        dg_value given[DG_GIVEN], gradient[DG_DIMENSION * DG_VARIABLES], x[DG_DIMENSION];
        dg_value values[ELSTAR_INTEGRANDS];
        dg_expect_geometry(cells, node);
        dg_read_given(cells, node, given);
        dg_find_gradient(cells, node, given, gradient);
        dg_read(cells->coordinates, 0, DG_DIMENSION, node, x);
        DG_CALL(ELSTAR_DG_INTEGRAND, law, values, 0, DG_IN(given), DG_IN(gradient), DG_IN(x),
                DG_IN(&t));
        const dg_value mass = dg_mass(cells, node);
        DG_FOR(k, ELSTAR_INTEGRANDS)
            sums[k] += mass * values[k];
    }
    DG_FOR(k, ELSTAR_INTEGRANDS) {
        const dg_value total = dg_team_sum(sums[k]);
        for (int lane = 0; DG_RANK == 0 && lane < cells->width; lane++)
            a->integrals[(int64_t)k * a->count + cells->start + lane] = DG_LANE(total, lane);
    }
}
