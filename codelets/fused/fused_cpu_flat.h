/* The bases of the fused CPU kernel in the dense and the scattered form, which have no planes.
 *
 * A dense field is multiplied for one line of points at a time, whose sums stay in registers while
 * the nodes pass. A scattered one is evaluated at each point. The arrays are
 *
 *     cell    [component][node]
 *     line    [row][component][point], for a dense field */
#define FUSED_UNROLL_PLANES
#include "codelets/fused/fused_scattered.h"

/* For each component. */
#define FUSED_CELL_SIZE(kind, P)                                                                   \
    (kind == FUSED_DENSE || kind == FUSED_SCATTERED ? FUSED_NODES(kind, P) : 1)
#define FUSED_PLANE_SIZE(kind, P) 1
#define FUSED_LINE_SIZE(kind, rows) (kind == FUSED_DENSE ? (rows)*FUSED_QX : 1)

enum { FUSED_PADDED_POINTS = FUSED_QX * FUSED_QY };

ELSTAR_STAGE int fused_held_components(const struct fused_field f)
{
    return f.kind == FUSED_DENSE || f.kind == FUSED_SCATTERED ? f.components : 0;
}

/* A cell is read and written in one step. */
ELSTAR_STAGE int fused_cell_steps(const struct fused_field f)
{
    return 1;
}

ELSTAR_STAGE void fused_cell_in(const struct fused_field f, const struct fused_state s, int step)
{
    for (int c = 0; c < fused_held_components(f); c++)
        for (int node = 0; node < f.nodes; node++)
            f.cell[c * f.nodes + node] = fused_read(f, s, c, node, false);
}

ELSTAR_STAGE void fused_cell_clear(const struct fused_field f)
{
    for (int i = 0; i < fused_held_components(f) * f.nodes; i++)
        f.cell[i] = FUSED_LANE(0);
}

ELSTAR_STAGE void fused_cell_out(const struct fused_field f, const struct fused_state s, int step)
{
    for (int c = 0; c < fused_held_components(f); c++)
        for (int node = 0; node < f.nodes; node++)
            fused_write(f, s, c, node, false, f.cell[c * f.nodes + node]);
}

ELSTAR_STAGE int fused_plane_steps(const struct fused_field f)
{
    return 0;
}

ELSTAR_STAGE void fused_plane_in(const struct fused_field f, int k, int i)
{
}

ELSTAR_STAGE void fused_plane_out(const struct fused_field f, int k, int i)
{
}

/* Values and derivatives of all components. */
ELSTAR_STAGE int fused_dense_arrays(const struct fused_field f)
{
    return f.kind == FUSED_DENSE ? (f.value_rows + f.derivative_rows) * f.components : 0;
}

ELSTAR_STAGE int fused_slot_of(const struct fused_field f, int array)
{
    const int values = f.value_rows * f.components;
    return array < values ? f.value + array : f.gradient + array - values;
}

/* The entries of node 0 at line j. */
ELSTAR_STAGE const elstar_scalar *fused_entries_of(const struct fused_field f, int array, int j)
{
    const int own = array / f.components;
    const int row = own < f.value_rows ? own : f.first_derivative_row + own - f.value_rows;
    return f.matrices + row * f.nodes * FUSED_PADDED_POINTS + j * FUSED_QX;
}

ELSTAR_STAGE void fused_line_in(const struct fused_field f, int k, int j)
{
#pragma GCC unroll 1
    for (int array = 0; array < fused_dense_arrays(f); array++) {
        const elstar_scalar *entries = fused_entries_of(f, array, j);
        const fused_lane *nodes = f.cell + array % f.components * f.nodes;
        fused_lane sums[FUSED_QX];
        ELSTAR_UNROLL
        for (int i = 0; i < FUSED_QX; i++)
            sums[i] = entries[i] * nodes[0];
#pragma GCC unroll 1
        for (int node = 1; node < f.nodes; node++) {
            ELSTAR_UNROLL
            for (int i = 0; i < FUSED_QX; i++)
                sums[i] += entries[node * FUSED_PADDED_POINTS + i] * nodes[node];
        }
        fused_copy_line(FUSED_QX, sums, 1, f.line + array * FUSED_QX, 1);
    }
}

/* What a short line keeps of the line before meets the zeros that pad the matrices. */
ELSTAR_STAGE void fused_line_out(const struct fused_field f, int k, int j)
{
#pragma GCC unroll 1
    for (int array = 0; array < fused_dense_arrays(f); array++) {
        const elstar_scalar *entries = fused_entries_of(f, array, j);
        fused_lane *nodes = f.cell + array % f.components * f.nodes, line[FUSED_QX];
        fused_copy_line(FUSED_QX, f.line + array * FUSED_QX, 1, line, 1);
#pragma GCC unroll 2
        for (int node = 0; node < f.nodes; node++) {
            fused_lane sum = nodes[node];
            ELSTAR_UNROLL
            for (int i = 0; i < FUSED_QX; i++)
                sum += entries[node * FUSED_PADDED_POINTS + i] * line[i];
            nodes[node] = sum;
        }
    }
}

/* The first source has put the point's place at the start of `values`. */
ELSTAR_STAGE void fused_scattered_in(const struct fused_field f, fused_lane *values)
{
    struct fused_shapes shapes;
    fused_find_shapes(f.x, values, &shapes);
    ELSTAR_UNROLL
    for (int c = 0; c < f.components; c++) {
        fused_lane result[4];
        fused_interpolate(f.x, &shapes, f.cell + c * f.nodes, result);
        if (f.value >= 0)
            values[f.value + c] = result[0];
        ELSTAR_UNROLL
        for (int axis = 0; axis < f.derivative_rows; axis++)
            values[f.gradient + axis * f.components + c] = result[1 + axis];
    }
}

ELSTAR_STAGE void fused_scattered_out(const struct fused_field f, const fused_lane *values)
{
    const int PY = fused_nodes_along(f.x, 1);
    const fused_lane real = values[ELSTAR_DIMENSION];
    struct fused_shapes shapes;
    fused_find_shapes(f.x, values, &shapes);
    ELSTAR_UNROLL
    for (int c = 0; c < f.components; c++) {
        fused_lane given[4];
        if (f.value >= 0)
            given[0] = real * values[f.value + c];
        ELSTAR_UNROLL
        for (int axis = 0; axis < f.derivative_rows; axis++)
            given[1 + axis] = real * values[f.gradient + axis * f.components + c];
        for (int k = 0; k < fused_nodes_along(f.x, 2); k++) {
            ELSTAR_UNROLL
            for (int j = 0; j < PY; j++)
                fused_spread(f.x, &shapes, f.value >= 0, f.gradient >= 0, given, j, k,
                             f.cell + c * f.nodes + (k * PY + j) * f.x.nodes);
        }
    }
}

ELSTAR_STAGE void fused_point_in(const struct fused_field f, int k, int j, int i,
                                 fused_lane *values)
{
    const int weights = f.all_rows * f.x.nodes * (FUSED_PADDED_POINTS + FUSED_ALL_POINTS);
    if (f.kind == FUSED_WEIGHT)
        values[f.value] = FUSED_LANE(
            ELSTAR_FORM == FUSED_FORM_DENSE ? f.matrices[weights + j * FUSED_QX + i] : 1);
    if (f.kind == FUSED_SCATTERED)
        fused_scattered_in(f, values);
    ELSTAR_UNROLL
    for (int array = 0; array < fused_dense_arrays(f); array++)
        values[fused_slot_of(f, array)] = f.line[array * FUSED_QX + i];
}

ELSTAR_STAGE void fused_point_out(const struct fused_field f, int i, const fused_lane *values)
{
    if (f.kind == FUSED_SCATTERED)
        fused_scattered_out(f, values);
    ELSTAR_UNROLL
    for (int array = 0; array < fused_dense_arrays(f); array++)
        f.line[array * FUSED_QX + i] = values[fused_slot_of(f, array)];
}
