/* The gradient pass of a block's cells on a GPU. A thread has one node, or one node of a side, at a
 * time. Each phase writes arrays of the work that it does not read. */
enum { DG_GRADIENT_THREADS = ELSTAR_GRADIENT_THREADS, DG_GRADIENT_CELLS = ELSTAR_GRADIENT_CELLS };

static_assert(DG_GRADIENT_CELLS * sizeof(dg_gradient_work) == ELSTAR_GRADIENT_WORK_BYTES,
              "the host has sized a block's memory");

#define DG_FOR_GRADIENT_BLOCK(i, count)                                                            \
    for (unsigned i = threadIdx.x; i < (count); i += DG_GRADIENT_THREADS)

ELSTAR_STAGE void dg_find_behind(const dg_arguments *a, dg_law *law, int32_t cell, int side, int i,
                                 dg_gradient_work *work)
{
    const dg_link link = a->links[(int64_t)cell * DG_SIDES + side];
    dg_value given[DG_GIVEN], values[DG_GRADIENTS];
    dg_read_behind(a, dg_link_or_self(link, cell), cell, side, i, given);
    dg_gradient_variables(law, given, values);
#ifdef ELSTAR_DG_BOUNDARY_VALUES
    if (link.kind == DG_LINK_BOUNDARY) {
        const dg_cells own = dg_open(a, cell);
        const int node = dg_side_node(side, i);
        dg_boundary_node at;
        dg_prepare(law, given, at.q);
        dg_read_outward(&own, side, node, at.n);
        dg_place_on_boundary(a, own, link, node, &at);
        dg_reflect(law, &at, values, values);
    }
#endif
    DG_FOR(c, DG_GRADIENTS)
        work->behind[c][side * DG_FACE + i] = values[c];
}

/* For cell `first` and the `count` - 1 after it, each with its own work. */
ELSTAR_STAGE void dg_gradient(const dg_arguments *a, dg_law *law, dg_gradient_work *works,
                              int32_t first, int32_t count)
{
    dg_prefetch_geometry<DG_GRADIENT_THREADS>(a, first, count);
    DG_FOR_GRADIENT_BLOCK(i, count * DG_NODES) {
        const dg_cells own = dg_open(a, first + i / DG_NODES);
        dg_find_values(law, &own, i % DG_NODES, works + i / DG_NODES);
    }
    DG_FOR_GRADIENT_BLOCK(i, count * DG_ON_SIDES)
        dg_find_behind(a, law, first + i / DG_ON_SIDES, i / DG_FACE % DG_SIDES, i % DG_FACE,
                       works + i / DG_ON_SIDES);
    __syncthreads();
    DG_FOR_GRADIENT_BLOCK(i, count * DG_NODES) {
        const dg_cells own = dg_open(a, first + i / DG_NODES);
        dg_find_fluxes(law, &own, i % DG_NODES, works + i / DG_NODES);
    }
    __syncthreads();
    DG_FOR_GRADIENT_BLOCK(i, count * DG_ON_SIDES) {
        const dg_cells own = dg_open(a, first + i / DG_ON_SIDES);
        dg_store_outward(&own, i / DG_FACE % DG_SIDES, i % DG_FACE, works + i / DG_ON_SIDES);
    }
    DG_FOR_GRADIENT_BLOCK(i, count * DG_NODES) {
        const dg_cells own = dg_open(a, first + i / DG_NODES);
        dg_store_divergence(&own, i % DG_NODES, works + i / DG_NODES);
    }
}
