/* One stage of a block's cells on a GPU. In the volume term a line lies within one warp, each of
 * its threads has one node or two neighbours, and they trade states and fluxes by shuffles. In
 * round k, a thread pairs its nodes with those of the k-th thread after it around the line, and so
 * every pair comes up once. */
enum {
    DG_THREADS = ELSTAR_THREADS,
    DG_CELLS = ELSTAR_CELLS, /* of a block */
    DG_OWN = ELSTAR_NODES_PER_THREAD,
    DG_LINE_THREADS = DG_N / DG_OWN,
    DG_LINES_PER_WARP = 32 / DG_LINE_THREADS,
    /* Rows and planes of odd length in shared memory spread every direction over the banks. */
    DG_PADDING = DG_N % 2 == 0,
    DG_PADDED = DG_NODES + DG_PADDING * (DG_NODES / DG_N + DG_NODES / (DG_N * DG_N))
};

struct dg_work {
    dg_value q[DG_PREPARED][DG_CELLS * DG_PADDED];
    dg_value divergence[DG_VARIABLES][DG_CELLS * DG_PADDED];
    dg_value outflow[DG_VARIABLES][DG_CELLS * DG_SIDES * DG_FACE]; /* [cell][side][node] */
    dg_value blend[DG_CELLS];
    dg_value split[DG_N * DG_N]; /* as the small first-level cache would lose it */
};

static_assert(sizeof(dg_work) == ELSTAR_WORK_BYTES, "the host has sized a block's memory");

/* A block's cells are `first` and the `count` - 1 after it. */
struct dg_block {
    const dg_arguments *a;
    dg_law *law;
    dg_work *work;
    int32_t first, count;
};

ELSTAR_STAGE int dg_place(int cell, int node)
{
    const unsigned n = node;
    return cell * DG_PADDED + n + DG_PADDING * (n / DG_N + n / (DG_N * DG_N));
}

ELSTAR_STAGE void dg_recall(const dg_block &block, int cell, int node, dg_value *q)
{
    DG_FOR(c, DG_PREPARED)
        q[c] = block.work->q[c][dg_place(cell, node)];
}

#define DG_FOR_BLOCK(i, count) for (unsigned i = threadIdx.x; i < (count); i += DG_THREADS)

ELSTAR_STAGE void dg_prepare_nodes(const dg_block &block)
{
    DG_FOR_BLOCK(i, block.count * DG_NODES) {
        const int cell = i / DG_NODES, node = i % DG_NODES;
        const dg_cells own = dg_open(block.a, block.first + cell);
        dg_value given[DG_GIVEN], q[DG_PREPARED];
        dg_read_given(&own, node, given);
        dg_prepare(block.law, given, q);
        DG_FOR(c, DG_PREPARED)
            block.work->q[c][dg_place(cell, node)] = q[c];
        if (dg_is_unphysical(block.law, given) && block.a->findings)
            dg_diagnose(block.a, block.law, &own, node);
    }
#ifdef ELSTAR_DG_SENSOR
    DG_FOR_BLOCK(cell, block.count)
        block.work->blend[cell] = dg_smoothed_blend(block.a, block.first + cell);
#endif
}

ELSTAR_STAGE void dg_read_trace(const dg_trace trace, int components, int i, dg_value *values)
{
    const elstar_scalar *node = trace.first + i % DG_N * trace.along[0] + i / DG_N * trace.along[1];
    DG_FOR(c, components)
        values[c] = node[c * trace.component];
}

/* u and g behind node i of a side. The link must lead to a cell or a halo. */
ELSTAR_STAGE void dg_read_behind(const dg_arguments *a, const dg_link link, int32_t cell, int side,
                                 int i, dg_value *given)
{
    dg_read_trace(dg_trace_of(a, link, a->u, a->halo_u, DG_VARIABLES), DG_VARIABLES, i, given);
    dg_read_trace(dg_trace_of(a, link, a->fields, a->halo_fields, DG_FIELDS), DG_FIELDS, i,
                  given + DG_VARIABLES);
    if (ELSTAR_TURNS && link.turns)
        dg_turn(a, cell, side, given, DG_GIVEN, 1);
}

/* Fills in all but q and n. */
ELSTAR_STAGE void dg_place_on_boundary(const dg_arguments *a, const dg_cells &own,
                                       const dg_link link, int node, dg_boundary_node *at)
{
    dg_read(own.coordinates, 0, DG_DIMENSION, node, at->x);
    at->t = (dg_value)dg_time(a);
    at->number = (dg_value)link.index;
}

ELSTAR_STAGE void dg_evaluate_sides(const dg_block &block)
{
    const dg_arguments *a = block.a;
    DG_FOR_BLOCK(item, block.count * DG_ON_SIDES) {
        const int cell = item / DG_ON_SIDES, side = item / DG_FACE % DG_SIDES;
        const int i = item % DG_FACE, node = dg_side_node(side, i);
        const dg_cells own = dg_open(a, block.first + cell);
        const dg_link link = a->links[(int64_t)own.start * DG_SIDES + side];
        dg_boundary_node at;
        dg_value viscous[DG_VARIABLES], flux[DG_FLUXES];
        dg_read_outward(&own, side, node, at.n);
        dg_recall(block, cell, node, at.q);
#if ELSTAR_GRADIENTS
        dg_read_trace(dg_viscous_trace(a, dg_link_or_self(link, own.start)), DG_VARIABLES, i,
                      viscous);
        if (ELSTAR_TURNS && link.turns)
            dg_turn(a, own.start, side, viscous, DG_VARIABLES, 1);
#endif
#ifdef ELSTAR_DG_BOUNDARY_FLUX
        if (link.kind == DG_LINK_BOUNDARY) {
            dg_place_on_boundary(a, own, link, node, &at);
            dg_boundary_flux(block.law, &at, viscous, flux);
        } else
#endif
        {
            dg_value given[DG_GIVEN], outside[DG_PREPARED];
            dg_read_behind(a, link, own.start, side, i, given);
            dg_prepare(block.law, given, outside);
            dg_surface_flux(block.law, at.q, outside, at.n, flux);
        }
        dg_add_viscous_half(viscous, flux);
        DG_FOR(v, DG_VARIABLES)
            block.work->outflow[v][item] = dg_inverse_weights[0] * flux[v];
    }
}

/* A thread's part of a line. The line's thread m is the warp's lane `first_lane` + m, and has the
 * nodes from DG_OWN * m on. */
struct dg_line_part {
    int thread, first_lane;
    const dg_value *split;
    dg_value q[DG_OWN][DG_PREPARED], metrics[DG_OWN][DG_DIMENSION], sums[DG_OWN][DG_VARIABLES];

    ELSTAR_STAGE dg_value from(int m, dg_value value) const
    {
        return __shfl_sync(DG_WHOLE_WARP, value, first_lane + m);
    }

    ELSTAR_STAGE int node(int own) const
    {
        return DG_OWN * thread + own;
    }
};

/* Adds the flux between one of the thread's nodes and the line's node m to the sums of both. */
ELSTAR_STAGE void dg_add_pair(dg_law *law, dg_line_part &part, int own, int m, const dg_value *q,
                              const dg_value *metrics, dg_value *sums)
{
    dg_value n[DG_DIMENSION], flux[DG_FLUXES];
    DG_FOR(axis, DG_DIMENSION)
        n[axis] = part.metrics[own][axis] + metrics[axis];
    dg_volume_flux(law, part.q[own], q, n, flux);
    const dg_value to_other = part.split[part.node(own) * DG_N + m];
    const dg_value to_own = part.split[m * DG_N + part.node(own)];
    DG_FOR(v, DG_VARIABLES) {
        part.sums[own][v] += to_other * flux[v];
        sums[v] += to_own * flux[DG_RIGHT + v];
    }
}

/* Threads that are opposite on the line meet from both sides, and share their pairs: the lower one
 * takes those of like nodes, and the upper one those across. */
template <bool Opposite>
ELSTAR_STAGE void dg_add_round(dg_law *law, dg_line_part &part, int k)
{
    const int ahead = part.thread + k - (part.thread + k < DG_LINE_THREADS ? 0 : DG_LINE_THREADS);
    const int behind = part.thread - k + (part.thread >= k ? 0 : DG_LINE_THREADS);
    const bool is_upper = Opposite && part.thread >= k, gives_across = Opposite && !is_upper;
    DG_FOR(s, DG_OWN) {
        const int across = DG_OWN - 1 - s, m = DG_OWN * ahead + (is_upper ? across : s);
        dg_value q[DG_PREPARED], metrics[DG_DIMENSION], sums[DG_VARIABLES];
        DG_FOR(c, DG_PREPARED)
            q[c] = part.from(ahead, gives_across ? part.q[across][c] : part.q[s][c]);
        DG_FOR(axis, DG_DIMENSION)
            metrics[axis] =
                part.from(ahead, gives_across ? part.metrics[across][axis] : part.metrics[s][axis]);
        DG_FOR(v, DG_VARIABLES)
            sums[v] = -(dg_value)0; /* to which adding costs nothing */
        DG_FOR(own, DG_OWN)
            if (!Opposite || (own == s && (DG_OWN > 1 || !is_upper)))
                dg_add_pair(law, part, own, m, q, metrics, sums);
        DG_FOR(v, DG_VARIABLES) {
            const dg_value returned = part.from(behind, sums[v]);
            if (gives_across)
                part.sums[across][v] += returned;
            else
                part.sums[s][v] += returned;
        }
    }
}

ELSTAR_STAGE void dg_add_pairs(dg_law *law, dg_line_part &part)
{
    if constexpr (DG_OWN == 2)
        dg_add_pair(law, part, 0, part.node(1), part.q[1], part.metrics[1], part.sums[1]);
#pragma unroll(DG_N <= 5 ? 2 : 1)
    for (int k = 1; 2 * k < DG_LINE_THREADS; k++)
        dg_add_round<false>(law, part, k);
    if constexpr (DG_LINE_THREADS % 2 == 0)
        dg_add_round<true>(law, part, DG_LINE_THREADS / 2);
}

ELSTAR_STAGE void dg_blend_subcells(dg_law *law, dg_line_part &part, dg_value blend)
{
    const bool is_last = part.thread == DG_LINE_THREADS - 1;
    dg_value next[DG_PREPARED], n[DG_OWN][DG_DIMENSION] = {}, flux[DG_OWN][DG_FLUXES] = {};
    DG_FOR(c, DG_PREPARED)
        next[c] = part.from(is_last ? 0 : part.thread + 1, part.q[0][c]);
    for (int m = 0; m < DG_LINE_THREADS; m++)
        DG_FOR(i, DG_OWN * DG_DIMENSION) {
            const int s = i / DG_DIMENSION, axis = i % DG_DIMENSION;
            const dg_value metric = part.from(m, part.metrics[s][axis]);
            DG_FOR(own, DG_OWN)
                n[own][axis] += dg_subcell[part.node(own) * DG_N + DG_OWN * m + s] * metric;
        }
    DG_FOR(own, DG_OWN)
        if (part.node(own) < DG_N - 1 && blend > 0)
            dg_surface_flux(law, part.q[own], own + 1 < DG_OWN ? part.q[DG_OWN - 1] : next, n[own],
                            flux[own]);
    /* The first node takes the last one's flux, which is 0. */
    const int left = part.thread == 0 ? DG_LINE_THREADS - 1 : part.thread - 1;
    DG_FOR(v, DG_VARIABLES) {
        dg_value entering = part.from(left, flux[DG_OWN - 1][DG_RIGHT + v]);
        DG_FOR(own, DG_OWN) {
            part.sums[own][v] =
                (1 - blend) * part.sums[own][v] +
                blend * dg_inverse_weights[part.node(own)] * (flux[own][v] - entering);
            entering = flux[own][DG_RIGHT + v];
        }
    }
}

/* Threads without nodes of their own repeat another's, so that whole warps shuffle. */
ELSTAR_STAGE void dg_add_direction(const dg_block &block, int r)
{
    const unsigned lane = DG_RANK, lines = block.count * DG_FACE, in_warp = lane / DG_LINE_THREADS;
    for (unsigned first = threadIdx.x / 32 * DG_LINES_PER_WARP; first < lines;
         first += DG_THREADS / 32 * DG_LINES_PER_WARP) {
        const bool has_nodes = in_warp < DG_LINES_PER_WARP && first + in_warp < lines;
        const unsigned slot = has_nodes ? in_warp : 0;
        const int cell = (first + slot) / DG_FACE, line = (first + slot) % DG_FACE;
        dg_line_part part = {(int)(lane % DG_LINE_THREADS), (int)slot * DG_LINE_THREADS,
                             block.work->split};
        const auto node = [&](int own) {
            return dg_line_start(r, line) + part.node(own) * dg_stride(r);
        };
        DG_FOR(own, DG_OWN) {
            dg_read(dg_open(block.a, block.first + cell).metrics, r * DG_DIMENSION, DG_DIMENSION,
                    node(own), part.metrics[own]);
            dg_recall(block, cell, node(own), part.q[own]);
        }
        dg_add_pairs(block.law, part);
#ifdef ELSTAR_DG_SENSOR
        const dg_value blend = block.work->blend[cell];
        if (dg_any(blend > 0))
            dg_blend_subcells(block.law, part, blend);
#endif
        if (!has_nodes)
            continue;
        DG_FOR(own, DG_OWN) {
            const int i = part.node(own),
                      end = (cell * DG_SIDES + 2 * r + (i > 0)) * DG_FACE + line;
            DG_FOR(v, DG_VARIABLES) {
                dg_value &total = block.work->divergence[v][dg_place(cell, node(own))];
                if (i == 0 || i == DG_N - 1)
                    part.sums[own][v] += block.work->outflow[v][end];
                total = r == 0 ? part.sums[own][v] : total + part.sums[own][v];
            }
        }
    }
}

ELSTAR_STAGE void dg_finish_nodes(const dg_block &block)
{
    const dg_arguments *a = block.a;
    const dg_value time = (dg_value)dg_time(a), step = a->clock ? (dg_value)a->clock->step : 0;
    DG_FOR_BLOCK(i, block.count * DG_NODES) {
        const int cell = i / DG_NODES, node = i % DG_NODES;
        const dg_cells own = dg_open(a, block.first + cell);
        dg_value q[DG_PREPARED], divergence[DG_VARIABLES];
        dg_recall(block, cell, node, q);
        DG_FOR(v, DG_VARIABLES)
            divergence[v] = block.work->divergence[v][dg_place(cell, node)];
        dg_finish(a, block.law, &own, node, q, divergence, time, step);
    }
}

/* Starts what the later phases will read on its way, as each of them would wait for it in turn. The
 * array has `size` values for each of `count` cells. */
template <int THREADS>
ELSTAR_STAGE void dg_prefetch(const void *array, int size, int32_t first_cell, int32_t count)
{
    constexpr int PER_LINE = 128 / sizeof(dg_value);
    const dg_value *first = (const dg_value *)array + (int64_t)first_cell * size;
    if (ELSTAR_LANES == 1)
        for (unsigned i = threadIdx.x; i < count * size / PER_LINE; i += THREADS)
            asm volatile("prefetch.global.L2 [%0];" ::"l"(first + i * PER_LINE));
}

template <int THREADS>
ELSTAR_STAGE void dg_prefetch_geometry(const dg_arguments *a, int32_t first, int32_t count)
{
    dg_prefetch<THREADS>(a->metrics, DG_DIMENSION * DG_DIMENSION * DG_NODES, first, count);
    dg_prefetch<THREADS>(a->inverse_jacobian, DG_NODES, first, count);
}

ELSTAR_STAGE void dg_stage(const dg_block &block)
{
    const dg_arguments *a = block.a;
    dg_prefetch_geometry<DG_THREADS>(a, block.first, block.count);
    if (a->old_sum)
        dg_prefetch<DG_THREADS>(a->old_sum, DG_VARIABLES * DG_NODES, block.first, block.count);
    if (DG_GRADIENTS > 0)
        dg_prefetch<DG_THREADS>(a->viscous, DG_VARIABLES * DG_VISCOUS_ITEMS, block.first,
                                block.count);
    DG_FOR_BLOCK(i, DG_N * DG_N)
        block.work->split[i] = dg_split[i];
    dg_prepare_nodes(block);
    __syncthreads();
    dg_evaluate_sides(block);
    DG_FOR(r, DG_DIMENSION) {
        __syncthreads();
        dg_add_direction(block, r);
    }
    __syncthreads();
    dg_finish_nodes(block);
}
