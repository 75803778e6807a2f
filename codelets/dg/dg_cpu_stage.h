/* One stage of a group of cells on a CPU: prepare, the lines of each direction, the sides, and the
 * update. Each node's values lie together in scratch memory. */
struct dg_work {
    dg_value q[DG_NODES][DG_PREPARED];
    dg_value divergence[DG_NODES][DG_VARIABLES];
    dg_value outside[DG_FACE][DG_GIVEN];     /* the neighbours' nodes on one side */
    dg_value viscous[DG_FACE][DG_VARIABLES]; /* and their outward f_v·n */
};

/* Fetches one line's share of what the next group will stream, while this one computes. */
ELSTAR_STAGE void dg_prefetch(const dg_array array, int components, int line)
{
    enum { LINES = DG_DIMENSION * DG_FACE, CACHE_LINE = 64 };
    const int bytes = components * DG_NODES * (int)sizeof(dg_value);
    const int share = ((bytes + CACHE_LINE - 1) / CACHE_LINE + LINES - 1) / LINES;
    const char *first = (const char *)array + bytes + line * share * CACHE_LINE;
    DG_FOR(i, share)
        __builtin_prefetch(first + i * CACHE_LINE, 0, 2);
}

ELSTAR_STAGE void dg_prefetch_next(const struct dg_cells *cells, int line)
{
    dg_prefetch(cells->u, DG_VARIABLES, line);
    dg_prefetch(cells->fields, DG_FIELDS, line);
    dg_prefetch(cells->metrics, DG_DIMENSION * DG_DIMENSION, line);
    dg_prefetch(cells->inverse_jacobian, 1, line);
    dg_prefetch(cells->old_sum, DG_VARIABLES, line);
    dg_prefetch(cells->result, DG_VARIABLES, line);
}

/* A line's nodes are start + i * stride. */
struct dg_line {
    int start, stride;
    dg_value metrics[DG_N][DG_DIMENSION];
};

/* `share` is 1 - α. */
ELSTAR_STAGE void dg_add_pairs(struct dg_law *law, const struct dg_line *line, dg_value share,
                               struct dg_work *work)
{
#pragma GCC unroll 1
    for (int i = 0; i < DG_N - 1; i++) {
        const int own = line->start + i * line->stride;
        dg_value sums[DG_VARIABLES];
        DG_FOR(v, DG_VARIABLES)
            sums[v] = work->divergence[own][v];
#pragma GCC unroll 1
        for (int m = i + 1; m < DG_N; m++) {
            const int other = line->start + m * line->stride;
            dg_value n[DG_DIMENSION], flux[DG_FLUXES];
            DG_FOR(axis, DG_DIMENSION)
                n[axis] = line->metrics[i][axis] + line->metrics[m][axis];
            dg_volume_flux(law, work->q[own], work->q[other], n, flux);
            const dg_value to_own = share * dg_split[i * DG_N + m];
            const dg_value to_other = share * dg_split[m * DG_N + i];
            DG_FOR(v, DG_VARIABLES) {
                sums[v] += to_own * flux[v];
                work->divergence[other][v] += to_other * flux[DG_RIGHT + v];
            }
        }
        DG_FOR(v, DG_VARIABLES)
            work->divergence[own][v] = sums[v];
    }
}

/* A lane whose α is 0 keeps its bits, so that no cell's result depends on its group. */
ELSTAR_STAGE void dg_add_subcells(struct dg_law *law, const struct dg_line *line, dg_value blend,
                                  struct dg_work *work)
{
#pragma GCC unroll 1
    for (int i = 0; i < DG_N - 1; i++) {
        const int left = line->start + i * line->stride, right = left + line->stride;
        dg_value n[DG_DIMENSION], flux[DG_FLUXES];
        DG_FOR(axis, DG_DIMENSION) {
            n[axis] = dg_splat(0);
            DG_FOR(m, DG_N)
                n[axis] += dg_subcell[i * DG_N + m] * line->metrics[m][axis];
        }
        dg_surface_flux(law, work->q[left], work->q[right], n, flux);
        DG_FOR(c, DG_FLUXES)
            flux[c] = dg_select(blend > 0, blend * flux[c], dg_splat(0));
        DG_FOR(v, DG_VARIABLES) {
            work->divergence[left][v] += dg_inverse_weights[i] * flux[v];
            work->divergence[right][v] -= dg_inverse_weights[i + 1] * flux[DG_RIGHT + v];
        }
    }
}

ELSTAR_STAGE void dg_add_volume(const struct dg_arguments *a, struct dg_law *law,
                                const struct dg_cells *cells, bool has_next, struct dg_work *work)
{
    dg_value blend = dg_splat(0);
#ifdef ELSTAR_DG_SENSOR
    for (int lane = 0; lane < cells->width; lane++)
        blend[lane] = dg_smoothed_blend(a, cells->start + lane);
#endif
    const bool blends = dg_any(blend > 0);
#pragma GCC unroll 1
    for (int r = 0; r < DG_DIMENSION; r++)
#pragma GCC unroll 1
        for (int number = 0; number < DG_FACE; number++) {
            struct dg_line line;
            line.start = dg_line_start(r, number);
            line.stride = dg_stride(r);
            DG_FOR(i, DG_N)
                dg_read(cells->metrics, r * DG_DIMENSION, DG_DIMENSION,
                        line.start + i * line.stride, line.metrics[i]);
            if (has_next)
                dg_prefetch_next(cells, r * DG_FACE + number);
            dg_add_pairs(law, &line, 1 - blend, work);
            if (blends)
                dg_add_subcells(law, &line, blend, work);
        }
}

/* Into one lane of nodes[node][width]. */
ELSTAR_STAGE void dg_gather(const struct dg_trace trace, int components, int lane, dg_value *nodes,
                            int width)
{
    enum { ROW = DG_DIMENSION > 1 ? DG_N : 1 };
#pragma GCC unroll 1
    for (int b = 0; b < DG_FACE / ROW; b++)
#pragma GCC unroll 1
        for (int i = 0; i < ROW; i++) {
            const elstar_scalar *node = trace.first + i * trace.along[0] + b * trace.along[1];
            DG_FOR(c, components)
                nodes[(b * ROW + i) * width + c][lane] = node[c * trace.component];
        }
}

/* A lane on the boundary gets its own nodes, so that the law sees only real states. */
ELSTAR_STAGE struct dg_boundary dg_gather_side(const struct dg_arguments *a,
                                               const struct dg_cells *cells, int side,
                                               bool with_viscous, struct dg_work *work)
{
    struct dg_boundary boundary = dg_no_boundary();
    dg_value *outside = (dg_value *)work->outside;
#pragma GCC unroll 1
    for (int lane = 0; lane < DG_LANES; lane++) {
        const int32_t cell = cells->start + (lane < cells->width ? lane : cells->width - 1);
        struct dg_link link = a->links[(int64_t)cell * DG_SIDES + side];
        if (link.kind == DG_LINK_BOUNDARY) {
            dg_put_on_boundary(&boundary, lane, link.index);
            link = dg_link_or_self(link, cell);
        }
        dg_gather(dg_trace_of(a, link, a->u, a->halo_u, DG_VARIABLES), DG_VARIABLES, lane, outside,
                  DG_GIVEN);
        if (DG_FIELDS > 0)
            dg_gather(dg_trace_of(a, link, a->fields, a->halo_fields, DG_FIELDS), DG_FIELDS, lane,
                      outside + DG_VARIABLES, DG_GIVEN);
        if (with_viscous)
            dg_gather(dg_viscous_trace(a, link), DG_VARIABLES, lane, (dg_value *)work->viscous,
                      DG_VARIABLES);
        if (ELSTAR_TURNS && link.turns)
#pragma GCC unroll 1
            for (int i = 0; i < DG_FACE; i++) {
                dg_turn(a, cell, side, (elstar_scalar *)work->outside[i] + lane, DG_GIVEN,
                        DG_LANES);
                if (with_viscous)
                    dg_turn(a, cell, side, (elstar_scalar *)work->viscous[i] + lane, DG_VARIABLES,
                            DG_LANES);
            }
    }
    return boundary;
}

/* For node i of a side that has just been gathered. */
ELSTAR_STAGE void dg_take_boundary_flux(const struct dg_arguments *a, struct dg_law *law,
                                        const struct dg_cells *cells,
                                        const struct dg_boundary *boundary, int side, int i,
                                        const struct dg_work *work, dg_value *flux)
{
    const int node = dg_side_node(side, i);
    struct dg_boundary_node at;
    dg_value inner[DG_VARIABLES], found[DG_VARIABLES];
    dg_view_boundary(a, cells, boundary, side, node, work->q[node], &at);
    if (DG_GRADIENTS > 0)
        dg_only_boundary(boundary, DG_VARIABLES, work->viscous[i], inner);
    dg_boundary_flux(law, &at, inner, found);
    DG_FOR(v, DG_VARIABLES)
        flux[v] = dg_select(boundary->lanes, found[v], flux[v]);
}

ELSTAR_STAGE void dg_add_side(const struct dg_arguments *a, struct dg_law *law,
                              const struct dg_cells *cells, int side, struct dg_work *work)
{
    const struct dg_boundary boundary = dg_gather_side(a, cells, side, DG_GRADIENTS > 0, work);
    const elstar_scalar sign = side % 2 ? 1 : -1;
#pragma GCC unroll 1
    for (int i = 0; i < DG_FACE; i++) {
        const int node = dg_side_node(side, i);
        dg_value outside[DG_PREPARED], n[DG_DIMENSION], flux[DG_FLUXES];
        dg_prepare(law, work->outside[i], outside);
        dg_read(cells->metrics, side / 2 * DG_DIMENSION, DG_DIMENSION, node, n);
        DG_FOR(axis, DG_DIMENSION)
            n[axis] *= sign;
        dg_surface_flux(law, work->q[node], outside, n, flux);
#ifdef ELSTAR_DG_BOUNDARY_FLUX
        if (boundary.any_lane >= 0)
            dg_take_boundary_flux(a, law, cells, &boundary, side, i, work, flux);
#endif
        dg_add_viscous_half(work->viscous[i], flux);
        DG_FOR(v, DG_VARIABLES)
            work->divergence[node][v] += dg_inverse_weights[0] * flux[v];
    }
}

/* `has_next` says that the next group follows this one in each array. */
ELSTAR_STAGE void dg_stage(const struct dg_arguments *a, struct dg_law *law,
                           const struct dg_cells *cells, bool has_next, struct dg_work *work)
{
    dg_mask suspect = dg_splat(0) != 0;
#pragma GCC unroll 1
    for (int node = 0; node < DG_NODES; node++) {
        dg_value given[DG_GIVEN];
        dg_read_given(cells, node, given);
        suspect |= dg_is_unphysical(law, given);
        dg_prepare(law, given, work->q[node]);
        DG_FOR(v, DG_VARIABLES)
            work->divergence[node][v] = dg_splat(0);
    }
    if (a->findings && dg_any(suspect))
#pragma GCC unroll 1
        for (int node = 0; node < DG_NODES; node++)
            dg_diagnose(a, law, cells, node);
    dg_add_volume(a, law, cells, has_next, work);
#pragma GCC unroll 1
    for (int side = 0; side < DG_SIDES; side++)
        dg_add_side(a, law, cells, side, work);
    const elstar_scalar time = (elstar_scalar)dg_time(a);
    const elstar_scalar step = a->clock ? (elstar_scalar)a->clock->step : 0;
#pragma GCC unroll 1
    for (int node = 0; node < DG_NODES; node++)
        dg_finish(a, law, cells, node, work->q[node], work->divergence[node], time, step);
}
