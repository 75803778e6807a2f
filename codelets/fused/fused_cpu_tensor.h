/* The bases of the fused CPU kernel in the tensor form.
 *
 * A field is contracted along z for the whole element, along y for one plane of points, and along x
 * for one line, so that all but the first of these stay in the first-level cache. The axes that a
 * lower dimension lacks are z, then y. Its arrays are
 *
 *     cell    [component][value, d/dz][point z][node y][node x]
 *     plane   [component][value, d/dz, d/dy][point y][node x]
 *     line    [component][value, d/dx, d/dy, d/dz][point x] */

/* Odd, or a line across the planes would fall into few sets of the cache. */
#define FUSED_PLANE_STRIDE(P) ((P) * (ELSTAR_DIMENSION > 1 ? (P) : 1) | 1)

/* For each component. */
#define FUSED_CELL_SIZE(kind, P) (kind == FUSED_TENSOR ? 2 * FUSED_QZ * FUSED_PLANE_STRIDE(P) : 1)
#define FUSED_PLANE_SIZE(kind, P) (kind == FUSED_TENSOR ? 3 * FUSED_QY * P : 1)
#define FUSED_LINE_SIZE(kind, rows) (kind == FUSED_TENSOR ? 4 * FUSED_QX : 1)

ELSTAR_STAGE bool fused_has(const struct fused_field f, int axis)
{
    return f.gradient >= 0 && axis < ELSTAR_DIMENSION;
}

enum { FUSED_PLAIN, FUSED_DZ, FUSED_DY };

ELSTAR_STAGE fused_lane *fused_cell(const struct fused_field f, int c, int channel, int k)
{
    return f.cell + ((c * 2 + channel) * FUSED_QZ + k) * FUSED_PLANE_STRIDE(f.x.nodes);
}

/* Where nodes are points, a plane of the cell needs no contraction and is used where it is. */
ELSTAR_STAGE fused_lane *fused_plane(const struct fused_field f, int c, int channel, int k)
{
    return f.y.collocated && channel != FUSED_DY
               ? fused_cell(f, c, channel, k)
               : f.plane + (c * 3 + channel) * FUSED_QY * f.x.nodes;
}

/* `direction` is -1 for the values. */
ELSTAR_STAGE fused_lane *fused_line(const struct fused_field f, int c, int direction)
{
    return f.line + (c * 4 + direction + 1) * FUSED_QX;
}

/* A cell is read and written in steps, each of which is one line along z. */
ELSTAR_STAGE int fused_cell_steps(const struct fused_field f)
{
    return f.kind == FUSED_TENSOR ? f.x.nodes * f.y.nodes : 0;
}

ELSTAR_STAGE bool fused_is_run(const struct fused_field f, const struct fused_state s, int ij,
                               int k)
{
    return fused_is_inner(f.z, k) && s.has_runs && fused_is_inner(f.x, ij % f.x.nodes) &&
           fused_is_inner(f.y, ij / f.x.nodes);
}

ELSTAR_STAGE void fused_cell_in(const struct fused_field f, const struct fused_state s, int ij)
{
    const int per_plane = fused_cell_steps(f), stride = FUSED_PLANE_STRIDE(f.x.nodes);
    for (int c = 0; ij < per_plane && c < f.components; c++) {
        fused_lane nodes[FUSED_LONGEST_LINE];
        ELSTAR_UNROLL
        for (int k = 0; k < f.z.nodes; k++)
            nodes[k] = fused_read(f, s, c, k * per_plane + ij, fused_is_run(f, s, ij, k));
        fused_evaluate(f.z, false, nodes, fused_cell(f, c, FUSED_PLAIN, 0) + ij, stride);
        if (fused_has(f, 2))
            fused_evaluate(f.z, true, nodes, fused_cell(f, c, FUSED_DZ, 0) + ij, stride);
    }
}

ELSTAR_STAGE void fused_cell_out(const struct fused_field f, const struct fused_state s, int ij)
{
    const int per_plane = fused_cell_steps(f), stride = FUSED_PLANE_STRIDE(f.x.nodes);
    for (int c = 0; ij < per_plane && c < f.components; c++) {
        fused_lane nodes[FUSED_LONGEST_LINE];
        fused_project(f.z, true, fused_cell(f, c, FUSED_PLAIN, 0) + ij, fused_has(f, 2),
                      fused_cell(f, c, FUSED_DZ, 0) + ij, stride, nodes, 1);
        ELSTAR_UNROLL
        for (int k = 0; k < f.z.nodes; k++)
            fused_write(f, s, c, k * per_plane + ij, fused_is_run(f, s, ij, k), nodes[k]);
    }
}

/* Each step of a plane is one line along y. */
ELSTAR_STAGE int fused_plane_steps(const struct fused_field f)
{
    return f.kind == FUSED_TENSOR ? f.x.nodes : 0;
}

ELSTAR_STAGE void fused_plane_in(const struct fused_field f, int k, int i)
{
    const int P = f.x.nodes;
    for (int c = 0; i < fused_plane_steps(f) && c < f.components; c++) {
        fused_lane nodes[FUSED_LONGEST_LINE];
        fused_copy_line(f.y.nodes, fused_cell(f, c, FUSED_PLAIN, k) + i, P, nodes, 1);
        if (!f.y.collocated)
            fused_evaluate(f.y, false, nodes, fused_plane(f, c, FUSED_PLAIN, k) + i, P);
        if (fused_has(f, 1))
            fused_evaluate(f.y, true, nodes, fused_plane(f, c, FUSED_DY, k) + i, P);
        if (fused_has(f, 2) && !f.y.collocated) {
            fused_copy_line(f.y.nodes, fused_cell(f, c, FUSED_DZ, k) + i, P, nodes, 1);
            fused_evaluate(f.y, false, nodes, fused_plane(f, c, FUSED_DZ, k) + i, P);
        }
    }
}

ELSTAR_STAGE void fused_plane_out(const struct fused_field f, int k, int i)
{
    const int P = f.x.nodes;
    for (int c = 0; i < fused_plane_steps(f) && c < f.components; c++) {
        if (!f.y.collocated || fused_has(f, 1))
            fused_project(f.y, true, fused_plane(f, c, FUSED_PLAIN, k) + i, fused_has(f, 1),
                          fused_plane(f, c, FUSED_DY, k) + i, P,
                          fused_cell(f, c, FUSED_PLAIN, k) + i, P);
        if (fused_has(f, 2) && !f.y.collocated)
            fused_project(f.y, true, fused_plane(f, c, FUSED_DZ, k) + i, false, NULL, P,
                          fused_cell(f, c, FUSED_DZ, k) + i, P);
    }
}

ELSTAR_STAGE void fused_line_in(const struct fused_field f, int k, int j)
{
    const int P = f.x.nodes;
    for (int c = 0; f.kind == FUSED_TENSOR && c < f.components; c++) {
        fused_lane nodes[FUSED_LONGEST_LINE];
        fused_copy_line(P, fused_plane(f, c, FUSED_PLAIN, k) + j * P, 1, nodes, 1);
        if (f.value >= 0)
            fused_evaluate(f.x, false, nodes, fused_line(f, c, -1), 1);
        if (fused_has(f, 0))
            fused_evaluate(f.x, true, nodes, fused_line(f, c, 0), 1);
        ELSTAR_UNROLL
        for (int axis = 1; axis < 3; axis++)
            if (fused_has(f, axis)) {
                fused_copy_line(P, fused_plane(f, c, axis == 1 ? FUSED_DY : FUSED_DZ, k) + j * P, 1,
                                nodes, 1);
                fused_evaluate(f.x, false, nodes, fused_line(f, c, axis), 1);
            }
    }
}

ELSTAR_STAGE void fused_line_out(const struct fused_field f, int k, int j)
{
    const int P = f.x.nodes;
    for (int c = 0; f.kind == FUSED_TENSOR && c < f.components; c++) {
        fused_project(f.x, f.value >= 0, fused_line(f, c, -1), fused_has(f, 0), fused_line(f, c, 0),
                      1, fused_plane(f, c, FUSED_PLAIN, k) + j * P, 1);
        ELSTAR_UNROLL
        for (int axis = 1; axis < 3; axis++)
            if (fused_has(f, axis))
                fused_project(f.x, true, fused_line(f, c, axis), false, NULL, 1,
                              fused_plane(f, c, axis == 1 ? FUSED_DY : FUSED_DZ, k) + j * P, 1);
    }
}

/* Contractions set the nodes, and need no zeros to add to. */
ELSTAR_STAGE void fused_cell_clear(const struct fused_field f)
{
}

ELSTAR_STAGE void fused_point_in(const struct fused_field f, int k, int j, int i,
                                 fused_lane *values)
{
    if (f.kind == FUSED_WEIGHT) {
        const elstar_scalar across = (ELSTAR_DIMENSION > 1 ? fused_weight(f.x, j) : 1) *
                                     (ELSTAR_DIMENSION > 2 ? fused_weight(f.x, k) : 1);
        values[f.value] = FUSED_LANE(across * fused_weight(f.x, i));
        return;
    }
    ELSTAR_UNROLL
    for (int c = 0; c < f.components; c++) {
        if (f.value >= 0)
            values[f.value + c] = fused_line(f, c, -1)[i];
        ELSTAR_UNROLL
        for (int axis = 0; axis < ELSTAR_DIMENSION; axis++)
            if (f.gradient >= 0)
                values[f.gradient + axis * f.components + c] = fused_line(f, c, axis)[i];
    }
}

ELSTAR_STAGE void fused_point_out(const struct fused_field f, int i, const fused_lane *values)
{
    ELSTAR_UNROLL
    for (int c = 0; c < f.components; c++) {
        if (f.value >= 0)
            fused_line(f, c, -1)[i] = values[f.value + c];
        ELSTAR_UNROLL
        for (int axis = 0; axis < ELSTAR_DIMENSION; axis++)
            if (f.gradient >= 0)
                fused_line(f, c, axis)[i] = values[f.gradient + axis * f.components + c];
    }
}
