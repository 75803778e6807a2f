/* The gradient pass of a group of cells on a CPU. */
ELSTAR_STAGE void dg_find_behind(const struct dg_arguments *a, struct dg_law *law,
                                 const struct dg_cells *cells, int side, struct dg_work *gathered,
                                 struct dg_gradient_work *work)
{
    const struct dg_boundary boundary = dg_gather_side(a, cells, side, false, gathered);
#pragma GCC unroll 1
    for (int i = 0; i < DG_FACE; i++) {
        dg_value values[DG_GRADIENTS];
        dg_gradient_variables(law, gathered->outside[i], values);
#ifdef ELSTAR_DG_BOUNDARY_VALUES
        if (boundary.any_lane >= 0) {
            struct dg_boundary_node at;
            dg_value q[DG_PREPARED], reflected[DG_GRADIENTS];
            dg_prepare(law, gathered->outside[i], q);
            dg_view_boundary(a, cells, &boundary, side, dg_side_node(side, i), q, &at);
            dg_reflect(law, &at, values, reflected);
            DG_FOR(c, DG_GRADIENTS)
                values[c] = dg_select(boundary.lanes, reflected[c], values[c]);
        }
#endif
        DG_FOR(c, DG_GRADIENTS)
            work->behind[c][side * DG_FACE + i] = values[c];
    }
}

ELSTAR_STAGE void dg_gradient(const struct dg_arguments *a, struct dg_law *law,
                              const struct dg_cells *cells, struct dg_work *gathered,
                              struct dg_gradient_work *work)
{
#pragma GCC unroll 1
    for (int node = 0; node < DG_NODES; node++)
        dg_find_values(law, cells, node, work);
#pragma GCC unroll 1
    for (int side = 0; side < DG_SIDES; side++)
        dg_find_behind(a, law, cells, side, gathered, work);
#pragma GCC unroll 1
    for (int node = 0; node < DG_NODES; node++)
        dg_find_fluxes(law, cells, node, work);
#pragma GCC unroll 1
    for (int node = 0; node < DG_NODES; node++)
        dg_store_divergence(cells, node, work);
#pragma GCC unroll 1
    for (int item = 0; item < DG_ON_SIDES; item++)
        dg_store_outward(cells, item / DG_FACE, item % DG_FACE, work);
}
