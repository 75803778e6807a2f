/* A tensor basis at one point that has a place of its own, for both kinds of device. The basis's
 * part of fused_table is then its Chebyshev coefficients, and it is `folded` if it is mirrored. */

/* The 1-D functions, along each axis. An axis that the dimension lacks has the one function 1. */
struct fused_shapes {
    fused_lane values[3][FUSED_LONGEST_LINE], slopes[3][FUSED_LONGEST_LINE];
};

ELSTAR_STAGE int fused_nodes_along(const struct fused_basis basis, int axis)
{
    return axis < ELSTAR_DIMENSION ? basis.nodes : 1;
}

ELSTAR_STAGE void fused_sum_series(const struct fused_basis basis, bool derivative,
                                   const fused_lane *chebyshev, fused_lane *out)
{
    const int P = basis.nodes, terms = P - derivative;
    ELSTAR_UNROLL
    for (int i = 0; i < (basis.folded ? (P + 1) / 2 : P); i++) {
        const elstar_scalar *own = fused_table + basis.table + (derivative * P + i) * P;
        fused_lane even = FUSED_LANE(own[0]),
                   odd = terms > 1 ? own[1] * chebyshev[1] : FUSED_LANE(0);
        ELSTAR_UNROLL
        for (int k = 2; k < terms; k++)
            *(k % 2 ? &odd : &even) += own[k] * chebyshev[k];
        if (basis.folded)
            out[P - 1 - i] = derivative ? odd - even : even - odd;
        out[i] = even + odd;
    }
}

ELSTAR_STAGE void fused_find_shapes(const struct fused_basis basis, const fused_lane *place,
                                    struct fused_shapes *shapes)
{
    ELSTAR_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        shapes->values[axis][0] = FUSED_LANE(1);
        shapes->slopes[axis][0] = FUSED_LANE(0);
        if (axis >= ELSTAR_DIMENSION)
            continue;
        fused_lane chebyshev[FUSED_LONGEST_LINE];
        chebyshev[0] = FUSED_LANE(1);
        chebyshev[1] = place[axis];
        ELSTAR_UNROLL
        for (int k = 2; k < basis.nodes; k++)
            chebyshev[k] = (place[axis] + place[axis]) * chebyshev[k - 1] - chebyshev[k - 2];
        fused_sum_series(basis, false, chebyshev, shapes->values[axis]);
        fused_sum_series(basis, true, chebyshev, shapes->slopes[axis]);
    }
}

/* One component's value, and then its three derivatives. The compiler drops those not used. */
ELSTAR_STAGE void fused_interpolate(const struct fused_basis basis, const struct fused_shapes *s,
                                    const fused_lane *nodes, fused_lane *result)
{
    const int P = basis.nodes, PY = fused_nodes_along(basis, 1);
    result[0] = result[1] = result[2] = result[3] = FUSED_LANE(0);
    FUSED_UNROLL_PLANES
    for (int k = 0; k < fused_nodes_along(basis, 2); k++) {
        fused_lane plain = FUSED_LANE(0), dx = plain, dy = plain;
        ELSTAR_UNROLL
        for (int j = 0; j < PY; j++) {
            const fused_lane *line = nodes + (k * PY + j) * P;
            fused_lane value = s->values[0][0] * line[0], slope = s->slopes[0][0] * line[0];
            ELSTAR_UNROLL
            for (int i = 1; i < P; i++) {
                value += s->values[0][i] * line[i];
                slope += s->slopes[0][i] * line[i];
            }
            plain += s->values[1][j] * value;
            dx += s->values[1][j] * slope;
            dy += s->slopes[1][j] * value;
        }
        result[0] += s->values[2][k] * plain;
        result[1] += s->values[2][k] * dx;
        result[2] += s->values[2][k] * dy;
        result[3] += s->slopes[2][k] * plain;
    }
}

/* The transpose, added to the line of nodes (j, k). `given` is as `result` above. */
ELSTAR_STAGE void fused_spread(const struct fused_basis basis, const struct fused_shapes *s,
                               bool has_value, bool has_gradient, const fused_lane *given, int j,
                               int k, fused_lane *line)
{
    const fused_lane y = s->values[1][j], z = s->values[2][k];
    fused_lane plain = has_value ? given[0] * z : FUSED_LANE(0);
    if (has_gradient && ELSTAR_DIMENSION > 2)
        plain += given[3] * s->slopes[2][k];
    fused_lane value = plain * y;
    if (has_gradient && ELSTAR_DIMENSION > 1)
        value += given[2] * z * s->slopes[1][j];
    ELSTAR_UNROLL
    for (int i = 0; i < basis.nodes; i++) {
        line[i] += value * s->values[0][i];
        if (has_gradient)
            line[i] += given[1] * z * y * s->slopes[0][i];
    }
}
