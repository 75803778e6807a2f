/* What flows out through the sides on the boundary, for the CPU and for CUDA. Each lane has one
 * side, whose nodes a team shares out. */

/* Into one lane, from an array with so many `items` for each cell and component. */
ELSTAR_STAGE void dg_pick(const struct dg_arguments *a, const void *array, int components,
                          int items, int32_t cell, int item, int count, int lane, dg_value *values)
{
    const struct elstar_element_view view =
        elstar_element(cell, components * items, a->count, DG_ARRAY_LANES(a));
    for (int c = 0; c < count; c++)
        DG_LANE(values[c], lane) =
            ((const elstar_scalar *)array)[view.first + (item + c * items) * view.stride];
}

/* Node i of a side, into one lane of all but q and t. */
ELSTAR_STAGE void dg_pick_node(const struct dg_arguments *a, const struct dg_side side, int i,
                               int lane, dg_value *given, dg_value *inner,
                               struct dg_boundary_node *at)
{
    const int node = dg_side_node(side.number, i);
    dg_pick(a, a->u, DG_VARIABLES, DG_NODES, side.cell, node, DG_VARIABLES, lane, given);
    dg_pick(a, a->fields, DG_FIELDS, DG_NODES, side.cell, node, DG_FIELDS, lane,
            given + DG_VARIABLES);
    dg_pick(a, a->coordinates, DG_DIMENSION, DG_NODES, side.cell, node, DG_DIMENSION, lane, at->x);
    dg_pick(a, a->metrics, DG_DIMENSION * DG_DIMENSION, DG_NODES, side.cell,
            side.number / 2 * DG_DIMENSION * DG_NODES + node, DG_DIMENSION, lane, at->n);
    if (DG_GRADIENTS > 0)
        dg_pick(a, a->viscous, DG_VARIABLES, DG_VISCOUS_ITEMS, side.cell,
                DG_NODES + side.number * DG_FACE + i, DG_VARIABLES, lane, inner);
    DG_FOR(axis, DG_DIMENSION)
        DG_LANE(at->n[axis], lane) *= side.number % 2 ? 1 : -1;
    DG_LANE(at->number, lane) =
        (elstar_scalar)a->links[(int64_t)side.cell * DG_SIDES + side.number].index;
}

/* For side `first` and the `width` - 1 after it. The other lanes repeat the last. */
ELSTAR_STAGE void dg_outflow(const struct dg_arguments *a, struct dg_law *law, int32_t first,
                             int32_t width)
{
    dg_value sums[DG_VARIABLES];
    DG_FOR(v, DG_VARIABLES)
        sums[v] = dg_splat(0);
    DG_FOR_TEAM(i, DG_FACE) {
        struct dg_boundary_node at;
        dg_value given[DG_GIVEN], inner[DG_VARIABLES], flux[DG_VARIABLES];
        for (int lane = 0; lane < DG_LANES; lane++)
            dg_pick_node(a, a->boundary[first + (lane < width ? lane : width - 1)], i, lane, given,
                         inner, &at);
        at.t = dg_splat((elstar_scalar)a->time);
        dg_prepare(law, given, at.q);
        dg_boundary_flux(law, &at, inner, flux);
        elstar_scalar weight = 1;
        DG_FOR(r, DG_DIMENSION - 1)
            weight *= dg_weights[i / dg_stride(r) % DG_N];
        DG_FOR(v, DG_VARIABLES)
            sums[v] += weight * flux[v];
    }
    DG_FOR(v, DG_VARIABLES) {
        const dg_value total = dg_team_sum(sums[v]);
        for (int lane = 0; DG_RANK == 0 && lane < width; lane++)
            a->integrals[(int64_t)(first + lane) * DG_VARIABLES + v] = DG_LANE(total, lane);
    }
}
