/* The gradient pass of Bassi and Rebay's first method at one node, for the CPU and for CUDA.
 *
 * With the mean of the two sides as a face's value, a derivative is dg_split along the line, plus
 * half of the value behind each end, over the end's weight. The pass so finds ∇φ and f_v, and all
 * of ∇·f_v but the neighbours' halves, which the stage adds. */
enum { DG_GRADIENT_ROW = DG_NODES + 1 }; /* so that rows do not compete for a cache's sets */

/* Of one cell, or of one in each lane. */
struct dg_gradient_work {
    dg_value values[DG_GRADIENTS][DG_GRADIENT_ROW];                /* φ */
    dg_value behind[DG_GRADIENTS][DG_ON_SIDES];                    /* 2 φ* - φ, at [side][node] */
    dg_value fluxes[DG_DIMENSION * DG_VARIABLES][DG_GRADIENT_ROW]; /* f_v·Ja^r, at [r][variable] */
};

ELSTAR_STAGE bool dg_needs_gradient(const struct dg_arguments *a, int32_t first, int32_t count)
{
    if (!a->only_boundary)
        return true;
    dg_mask needs = dg_splat(0) != 0;
    DG_FOR_TEAM(i, count * DG_SIDES)
        needs |= dg_splat(a->links[(int64_t)first * DG_SIDES + i].kind) ==
                 (elstar_scalar)DG_LINK_BOUNDARY;
    return dg_any(needs);
}

ELSTAR_STAGE void dg_gradient_variables(struct dg_law *law, const dg_value *given, dg_value *values)
{
#ifdef ELSTAR_DG_GRADIENT_VARIABLES
    dg_value q[DG_PREPARED];
    dg_prepare(law, given, q);
    DG_CALL(ELSTAR_DG_GRADIENT_VARIABLES, law, values, 0, DG_IN(q));
#else
    DG_FOR(c, DG_GRADIENTS)
        values[c] = given[c];
#endif
}

#ifdef ELSTAR_DG_BOUNDARY_VALUES
/* From a boundary node's own φ to the value whose mean with it is the boundary's. */
ELSTAR_STAGE void dg_reflect(struct dg_law *law, const struct dg_boundary_node *at,
                             const dg_value *own, dg_value *behind)
{
    dg_value on_side[DG_GRADIENTS];
    DG_CALL(ELSTAR_DG_BOUNDARY_VALUES, law, on_side, 0, DG_IN_BOUNDARY(at));
    DG_FOR(c, DG_GRADIENTS)
        behind[c] = 2 * on_side[c] - own[c];
}
#endif

ELSTAR_STAGE void dg_find_values(struct dg_law *law, const struct dg_cells *cells, int node,
                                 struct dg_gradient_work *work)
{
    dg_value given[DG_GIVEN], values[DG_GRADIENTS];
    dg_read_given(cells, node, given);
    dg_gradient_variables(law, given, values);
    DG_FOR(c, DG_GRADIENTS)
        work->values[c][node] = values[c];
}

/* Adds dg_split along direction r, for each of `count` rows. */
ELSTAR_STAGE void dg_add_derivatives(const dg_value (*rows)[DG_GRADIENT_ROW], int count, int r,
                                     unsigned node, dg_value *sums)
{
    const int stride = dg_stride(r), i = node / stride % DG_N, start = node - i * stride;
    DG_FOR_LINE(m) {
        const elstar_scalar entry = dg_split[i * DG_N + m];
        DG_FOR(c, count)
            sums[c] += entry * rows[c][start + m * stride];
    }
}

ELSTAR_STAGE void dg_find_derivatives(const struct dg_gradient_work *work, int r, unsigned node,
                                      dg_value *derivatives)
{
    const int stride = dg_stride(r), i = node / stride % DG_N;
    const int end = (2 * r + (i > 0)) * DG_FACE + node % stride + node / (stride * DG_N) * stride;
    const elstar_scalar lift = (i > 0 ? dg_inverse_weights[0] : -dg_inverse_weights[0]) / 2;
    DG_FOR(c, DG_GRADIENTS)
        derivatives[c] = i == 0 || i == DG_N - 1 ? lift * work->behind[c][end] : dg_splat(0);
    dg_add_derivatives(work->values, DG_GRADIENTS, r, node, derivatives);
}

/* It needs the cell's `values` and `behind`. */
ELSTAR_STAGE void dg_find_fluxes(struct dg_law *law, const struct dg_cells *cells, int node,
                                 struct dg_gradient_work *work)
{
    dg_value metrics[DG_DIMENSION * DG_DIMENSION], given[DG_GIVEN], q[DG_PREPARED];
    dg_value gradient[DG_DIMENSION * DG_GRADIENTS], flux[DG_DIMENSION * DG_VARIABLES];
    dg_read(cells->metrics, 0, DG_DIMENSION * DG_DIMENSION, node, metrics);
    const dg_value scale = DG_AT(cells->inverse_jacobian, node);
    DG_FOR(r, DG_DIMENSION) {
        dg_value derivatives[DG_GRADIENTS];
        dg_find_derivatives(work, r, node, derivatives);
        DG_FOR(axis, DG_DIMENSION)
            DG_FOR(c, DG_GRADIENTS) {
                const dg_value part = scale * metrics[r * DG_DIMENSION + axis] * derivatives[c];
                const int place = axis * DG_GRADIENTS + c;
                gradient[place] = r == 0 ? part : gradient[place] + part;
            }
    }
    dg_read_given(cells, node, given);
    dg_prepare(law, given, q);
    DG_CALL(ELSTAR_DG_VISCOUS_FLUX, law, flux, 0, DG_IN(q), DG_IN(gradient));
    DG_FOR(r, DG_DIMENSION)
        DG_FOR(v, DG_VARIABLES) {
            dg_value along = metrics[r * DG_DIMENSION] * flux[v];
            DG_FOR(axis, DG_DIMENSION - 1)
                along += metrics[r * DG_DIMENSION + axis + 1] * flux[(axis + 1) * DG_VARIABLES + v];
            work->fluxes[r * DG_VARIABLES + v][node] = along;
        }
}

/* This and the next need the cell's `fluxes`. */
ELSTAR_STAGE void dg_store_divergence(const struct dg_cells *cells, int node,
                                      const struct dg_gradient_work *work)
{
    dg_value sums[DG_VARIABLES];
    DG_FOR(v, DG_VARIABLES)
        sums[v] = dg_splat(0);
    DG_FOR(r, DG_DIMENSION)
        dg_add_derivatives(work->fluxes + r * DG_VARIABLES, DG_VARIABLES, r, node, sums);
    DG_FOR(v, DG_VARIABLES)
        DG_AT(cells->viscous, v * DG_VISCOUS_ITEMS + node) = sums[v];
}

ELSTAR_STAGE void dg_store_outward(const struct dg_cells *cells, int side, int i,
                                   const struct dg_gradient_work *work)
{
    const int node = dg_side_node(side, i);
    DG_FOR(v, DG_VARIABLES) {
        const dg_value along = work->fluxes[side / 2 * DG_VARIABLES + v][node];
        DG_AT(cells->viscous, v * DG_VISCOUS_ITEMS + DG_NODES + side * DG_FACE + i) =
            side % 2 ? along : -along;
    }
}
