/* The sizes and tables of a method, and the calls of its law, for the CPU and for CUDA.
 *
 * A dg_value is one scalar for each of DG_LANES cells. The generator defines ELSTAR_DG_<FUNCTION>
 * as the number of the call, for each function that the law has. */
enum {
    DG_DIMENSION = ELSTAR_DIMENSION,
    DG_N = ELSTAR_NODES, /* along a line */
    DG_FACE = DG_DIMENSION == 3   ? DG_N * DG_N
              : DG_DIMENSION == 2 ? DG_N
                                  : 1,
    DG_NODES = DG_FACE * DG_N,
    DG_SIDES = 2 * DG_DIMENSION,
    DG_ON_SIDES = DG_SIDES * DG_FACE,
    DG_VARIABLES = ELSTAR_VARIABLES,
    DG_FIELDS = ELSTAR_FIELDS,
    DG_GIVEN = DG_VARIABLES + DG_FIELDS, /* a node's u, followed by its g */
    DG_PREPARED = ELSTAR_PREPARED,
    DG_POSITIVE = ELSTAR_POSITIVE,
    DG_GRADIENTS = ELSTAR_GRADIENTS, /* values of φ, or 0 without viscous terms */
    DG_VISCOUS_ITEMS = DG_GRADIENTS > 0 ? DG_NODES + DG_ON_SIDES : 0, /* of a cell and a variable */
    /* A flux has the left node's view, and from here on the right node's, which may be the same. */
    DG_RIGHT = ELSTAR_TWO_SIDED ? DG_VARIABLES : 0,
    DG_FLUXES = DG_RIGHT + DG_VARIABLES
};

/* Half of S[i][m], as it goes with the sum of two nodes' metric terms. */
DG_TABLE dg_split[DG_N * DG_N] = {ELSTAR_SPLIT};
/* [i][m]: from a line's metric terms to the normal between its nodes i and i + 1. */
DG_TABLE dg_subcell[DG_N * DG_N] = {ELSTAR_SUBCELL};
/* [k][i]: from nodal values to the coefficients of orthonormal Legendre polynomials. */
DG_TABLE dg_modal[DG_N * DG_N] = {ELSTAR_MODAL};
DG_TABLE dg_weights[DG_N] = {ELSTAR_WEIGHTS};
DG_TABLE dg_inverse_weights[DG_N] = {ELSTAR_INVERSE_WEIGHTS};

#define DG_FOR(i, count) ELSTAR_UNROLL for (int i = 0; i < (count); i++)

/* Between the nodes of a line in direction r. */
ELSTAR_STAGE int dg_stride(int r)
{
    return r == 0 ? 1 : r == 1 ? DG_N : DG_N * DG_N;
}

/* Lines are numbered like the nodes of the sides that they join. */
ELSTAR_STAGE int dg_line_start(int r, int line)
{
    return r == 0 ? line * DG_N : r == 1 ? line % DG_N + line / DG_N * DG_N * DG_N : line;
}

ELSTAR_STAGE int dg_side_node(int side, int node)
{
    return dg_line_start(side / 2, node) + side % 2 * (DG_N - 1) * dg_stride(side / 2);
}

ELSTAR_STAGE double dg_time(const struct dg_arguments *a)
{
    return a->clock ? a->clock->time + a->time * a->clock->step : a->time;
}

ELSTAR_STAGE bool dg_has_stopped(const struct dg_arguments *a)
{
    return a->clock && !a->clock->running;
}

/* ---- Calls ---- */

struct dg_law {
    void *const *contexts;
    int faults[DG_MOST_CALLS]; /* what each function returned, if not 0 */
};

#define DG_DECLARE_CALL(number) ELSTAR_DECLARE_CALL(number);
ELSTAR_CALLS(DG_DECLARE_CALL)

#define DG_IN(values) ((const elstar_scalar *)(values))
#define DG_CALL_NUMBER(number, law, first_out, second_out, ...)                                    \
    do {                                                                                           \
        const elstar_scalar *const in[] = {__VA_ARGS__};                                           \
        elstar_scalar *const out[] = {(elstar_scalar *)(first_out),                                \
                                      (elstar_scalar *)(second_out)};                              \
        const int returned = elstar_call_##number((law)->contexts[number], DG_LANES, in, out);     \
        (law)->faults[number] = returned != 0 ? returned : (law)->faults[number];                  \
    } while (0)
#define DG_CALL(...) DG_CALL_NUMBER(__VA_ARGS__)

ELSTAR_STAGE void dg_prepare(struct dg_law *law, const dg_value *given, dg_value *q)
{
#ifdef ELSTAR_DG_PREPARE
    DG_CALL(ELSTAR_DG_PREPARE, law, q, 0, DG_IN(given), DG_IN(given + DG_VARIABLES));
#else
    DG_FOR(c, DG_GIVEN)
        q[c] = given[c];
#endif
}

ELSTAR_STAGE void dg_volume_flux(struct dg_law *law, const dg_value *left, const dg_value *right,
                                 const dg_value *n, dg_value *flux)
{
#ifdef ELSTAR_DG_VOLUME_FLUX
    DG_CALL(ELSTAR_DG_VOLUME_FLUX, law, flux, flux + DG_RIGHT, DG_IN(left), DG_IN(right), DG_IN(n));
#endif
}

ELSTAR_STAGE void dg_surface_flux(struct dg_law *law, const dg_value *left, const dg_value *right,
                                  const dg_value *n, dg_value *flux)
{
#ifdef ELSTAR_DG_SURFACE_FLUX
    DG_CALL(ELSTAR_DG_SURFACE_FLUX, law, flux, flux + DG_RIGHT, DG_IN(left), DG_IN(right),
            DG_IN(n));
#endif
}

/* The law's view of a node on the boundary, with the outward n. */
struct dg_boundary_node {
    dg_value q[DG_PREPARED], n[DG_DIMENSION], x[DG_DIMENSION], t, number;
};

#define DG_IN_BOUNDARY(at)                                                                         \
    DG_IN((at)->q), DG_IN((at)->n), DG_IN((at)->x), DG_IN(&(at)->t), DG_IN(&(at)->number)

/* All that flows out, f·n - f_v·n. `inner` is the node's own f_v·n, with viscous terms. */
ELSTAR_STAGE void dg_boundary_flux(struct dg_law *law, const struct dg_boundary_node *at,
                                   const dg_value *inner, dg_value *flux)
{
#ifdef ELSTAR_DG_BOUNDARY_FLUX
    DG_CALL(ELSTAR_DG_BOUNDARY_FLUX, law, flux, 0, DG_IN_BOUNDARY(at));
#endif
#ifdef ELSTAR_DG_VISCOUS_BOUNDARY_FLUX
    dg_value viscous[DG_VARIABLES];
    DG_CALL(ELSTAR_DG_VISCOUS_BOUNDARY_FLUX, law, viscous, 0, DG_IN_BOUNDARY(at), DG_IN(inner));
    DG_FOR(v, DG_VARIABLES)
        flux[v] -= viscous[v];
#elif ELSTAR_GRADIENTS
    DG_FOR(v, DG_VARIABLES)
        flux[v] -= inner[v];
#endif
}

/* The gradient pass has counted half of a side's own outward f_v·n. This adds the neighbour's half
 * to what flows out. On the boundary, where `behind` is the side's own, it takes that half back. */
ELSTAR_STAGE void dg_add_viscous_half(const dg_value *behind, dg_value *flux)
{
#if ELSTAR_GRADIENTS
    DG_FOR(v, DG_VARIABLES)
        flux[v] += behind[v] / 2;
#endif
}

/* ---- One node ---- */

/* Of a group of cells, as the kernel's own header opens them. */
struct dg_cells {
    int32_t start, width;
    dg_array u, fields, coordinates, metrics, inverse_jacobian, old_sum, sum, result, viscous;
};

ELSTAR_STAGE void dg_read(const dg_array array, int first, int count, int node, dg_value *values)
{
    DG_FOR(c, count)
        values[c] = DG_AT(array, (first + c) * DG_NODES + node);
}

ELSTAR_STAGE void dg_read_given(const struct dg_cells *cells, int node, dg_value *given)
{
    dg_read(cells->u, 0, DG_VARIABLES, node, given);
    dg_read(cells->fields, 0, DG_FIELDS, node, given + DG_VARIABLES);
}

ELSTAR_STAGE void dg_read_outward(const struct dg_cells *cells, int side, int node, dg_value *n)
{
    dg_read(cells->metrics, side / 2 * DG_DIMENSION, DG_DIMENSION, node, n);
    DG_FOR(axis, DG_DIMENSION)
        n[axis] = side % 2 ? n[axis] : -n[axis];
}

ELSTAR_STAGE void dg_positive(struct dg_law *law, const dg_value *given, dg_value *values)
{
#ifdef ELSTAR_DG_POSITIVE
    DG_CALL(ELSTAR_DG_POSITIVE, law, values, 0, DG_IN(given), DG_IN(given + DG_VARIABLES));
#endif
}

ELSTAR_STAGE dg_mask dg_is_finite(const dg_value *u)
{
    dg_value zero = u[0] * 0;
    DG_FOR(v, DG_VARIABLES - 1)
        zero += u[v + 1] * 0;
    return zero == 0;
}

ELSTAR_STAGE dg_mask dg_is_unphysical(struct dg_law *law, const dg_value *given)
{
    dg_value values[DG_POSITIVE + 1];
    dg_positive(law, given, values);
    dg_mask good = dg_is_finite(given);
    DG_FOR(b, DG_POSITIVE)
        good &= values[b] > 0;
    return good == 0;
}

ELSTAR_STAGE void dg_report(const struct dg_arguments *a, const struct dg_cells *cells, int node,
                            dg_mask good, int cause)
{
    for (int lane = 0; lane < cells->width; lane++)
        if (!DG_LANE(good, lane))
            dg_keep_failure(a->findings,
                            dg_failure_pack(a->stage, cause, cells->start + lane, node));
}

/* Says what is wrong with a node, if anything. It is for when something is known to be. */
ELSTAR_STAGE void dg_diagnose(const struct dg_arguments *a, struct dg_law *law,
                              const struct dg_cells *cells, int node)
{
    dg_value given[DG_GIVEN], values[DG_POSITIVE + 1];
    dg_read_given(cells, node, given);
    dg_positive(law, given, values);
    dg_report(a, cells, node, dg_is_finite(given), DG_NOT_FINITE);
    DG_FOR(b, DG_POSITIVE)
        dg_report(a, cells, node, values[b] > 0, DG_NOT_POSITIVE + b);
}

/* From a node's divergence on the reference cell to its part of the result. */
ELSTAR_STAGE void dg_finish(const struct dg_arguments *a, struct dg_law *law,
                            const struct dg_cells *cells, int node, const dg_value *q,
                            const dg_value *divergence, elstar_scalar time, elstar_scalar step)
{
    const dg_value scale = -DG_AT(cells->inverse_jacobian, node);
    dg_value rate[DG_VARIABLES], u[DG_VARIABLES], old[DG_VARIABLES];
#ifdef ELSTAR_DG_SOURCE
    const dg_value t = dg_splat(time);
    dg_value x[DG_DIMENSION];
    dg_read(cells->coordinates, 0, DG_DIMENSION, node, x);
    DG_CALL(ELSTAR_DG_SOURCE, law, rate, 0, DG_IN(q), DG_IN(x), DG_IN(&t));
    DG_FOR(v, DG_VARIABLES)
        rate[v] += scale * divergence[v];
#else
    DG_FOR(v, DG_VARIABLES)
        rate[v] = scale * divergence[v];
#endif
#if ELSTAR_GRADIENTS
    DG_FOR(v, DG_VARIABLES)
        rate[v] -= scale * DG_AT(cells->viscous, v * DG_VISCOUS_ITEMS + node);
#endif
    if (!a->clock) {
        DG_FOR(v, DG_VARIABLES)
            DG_AT(cells->result, v * DG_NODES + node) = rate[v];
        return;
    }
    const elstar_scalar kept = (elstar_scalar)a->a, share = (elstar_scalar)a->b;
    const bool keeps_sum = a->sum;
    dg_read(cells->u, 0, DG_VARIABLES, node, u);
    DG_FOR(v, DG_VARIABLES)
        old[v] = dg_splat(0);
    if (a->old_sum)
        dg_read(cells->old_sum, 0, DG_VARIABLES, node, old);
    DG_FOR(v, DG_VARIABLES) {
        const dg_value sum = kept * old[v] + step * rate[v];
        if (keeps_sum)
            DG_AT(cells->sum, v * DG_NODES + node) = sum;
        DG_AT(cells->result, v * DG_NODES + node) = u[v] + share * sum;
    }
}

/* A cell's α, raised to half of its neighbours'. */
ELSTAR_STAGE elstar_scalar dg_smoothed_blend(const struct dg_arguments *a, int32_t cell)
{
    elstar_scalar blend = ((const elstar_scalar *)a->blend)[cell];
    DG_FOR(side, DG_SIDES) {
        const struct dg_link *link = &a->links[(int64_t)cell * DG_SIDES + side];
        const void *blends = link->kind == DG_LINK_HALO ? a->halo_blend : a->blend;
        const elstar_scalar half =
            link->kind == DG_LINK_BOUNDARY ? 0 : ((const elstar_scalar *)blends)[link->index] / 2;
        blend = half > blend ? half : blend;
    }
    return blend;
}

/* Component c of a side's node (a, b) in the neighbour is first[c * component + a * along[0] + …].
 */
struct dg_trace {
    const elstar_scalar *first;
    int32_t component, along[2];
};

/* Of an array with so many `items` for each cell and component. */
ELSTAR_STAGE struct dg_trace dg_trace_among(const struct dg_arguments *a, const struct dg_link link,
                                            const void *array, const void *halo, int components,
                                            int items)
{
    const bool is_local = link.kind == DG_LINK_LOCAL;
    const struct elstar_element_view view =
        elstar_element(link.index, components * items, a->count, DG_ARRAY_LANES(a));
    const int32_t stride = is_local ? view.stride : 1;
    const struct dg_trace trace = {
        is_local ? (const elstar_scalar *)array + view.first + link.first * stride
                 : (const elstar_scalar *)halo + (int64_t)link.index * components * DG_FACE,
        is_local ? items * stride : DG_FACE,
        {link.along[0] * stride, link.along[1] * stride}};
    return trace;
}

ELSTAR_STAGE struct dg_trace dg_trace_of(const struct dg_arguments *a, const struct dg_link link,
                                         const void *array, const void *halo, int components)
{
    return dg_trace_among(a, link, array, halo, components, DG_NODES);
}

/* Of the f_v·n that is outward for the neighbour. */
ELSTAR_STAGE struct dg_trace dg_viscous_trace(const struct dg_arguments *a, struct dg_link link)
{
    if (link.kind == DG_LINK_LOCAL) {
        link = dg_link_among_sides(link, DG_DIMENSION, DG_N);
        link.first += DG_NODES;
    }
    return dg_trace_among(a, link, a->viscous, a->halo_viscous, DG_VARIABLES, DG_VISCOUS_ITEMS);
}

/* On the boundary, a cell is its own neighbour. */
ELSTAR_STAGE struct dg_link dg_link_or_self(struct dg_link link, int32_t cell)
{
    if (link.kind == DG_LINK_BOUNDARY) {
        link.kind = DG_LINK_LOCAL;
        link.index = cell;
    }
    return link;
}

/* ---- A side of each cell of a group ---- */

/* Which lanes of a side are on the boundary, and with which numbers. */
struct dg_boundary {
    dg_mask lanes;
    dg_value numbers;
    int any_lane; /* one of them, or -1 */
};

ELSTAR_STAGE struct dg_boundary dg_no_boundary(void)
{
    const struct dg_boundary none = {dg_splat(0) != 0, dg_splat(0), -1};
    return none;
}

ELSTAR_STAGE void dg_put_on_boundary(struct dg_boundary *boundary, int lane, int32_t number)
{
    DG_LANE(boundary->lanes, lane) = -1;
    DG_LANE(boundary->numbers, lane) = (elstar_scalar)number;
    boundary->any_lane = lane;
}

/* Lanes inside the mesh repeat one that is on the boundary. */
ELSTAR_STAGE void dg_only_boundary(const struct dg_boundary *boundary, int count,
                                   const dg_value *values, dg_value *result)
{
    DG_FOR(c, count)
        result[c] =
            dg_select(boundary->lanes, values[c], dg_splat(DG_LANE(values[c], boundary->any_lane)));
}

ELSTAR_STAGE void dg_view_boundary(const struct dg_arguments *a, const struct dg_cells *cells,
                                   const struct dg_boundary *boundary, int side, int node,
                                   const dg_value *q, struct dg_boundary_node *at)
{
    dg_value n[DG_DIMENSION], x[DG_DIMENSION];
    dg_read_outward(cells, side, node, n);
    dg_read(cells->coordinates, 0, DG_DIMENSION, node, x);
    dg_only_boundary(boundary, DG_PREPARED, q, at->q);
    dg_only_boundary(boundary, DG_DIMENSION, n, at->n);
    dg_only_boundary(boundary, DG_DIMENSION, x, at->x);
    dg_only_boundary(boundary, 1, &boundary->numbers, &at->number);
    at->t = dg_splat((elstar_scalar)dg_time(a));
}

/* ---- Periodic sides that turn ---- */

ELSTAR_STAGE void dg_turn_vector(const elstar_scalar *rotation, elstar_scalar *vector, int stride)
{
    elstar_scalar turned[DG_DIMENSION];
    DG_FOR(row, DG_DIMENSION) {
        turned[row] = 0;
        DG_FOR(axis, DG_DIMENSION)
            turned[row] += rotation[row * DG_DIMENSION + axis] * vector[axis * stride];
    }
    DG_FOR(axis, DG_DIMENSION)
        vector[axis * stride] = turned[axis];
}

/* Turns the vectors among the first `count` values of one node behind a side. Value c is
 * given[c * stride]. */
ELSTAR_STAGE void dg_turn(const struct dg_arguments *a, int32_t cell, int side,
                          elstar_scalar *given, int count, int stride)
{
#if ELSTAR_TURNS
    const elstar_scalar *rotation = (const elstar_scalar *)a->rotations +
                                    ((int64_t)cell * DG_SIDES + side) * DG_DIMENSION * DG_DIMENSION;
#define DG_TURN_VECTOR(first)                                                                      \
    if ((first) < count)                                                                           \
        dg_turn_vector(rotation, given + (first)*stride, stride);
    ELSTAR_VECTORS(DG_TURN_VECTOR)
#endif
}
