/* The qfunctions of the operator. Before them come common/geometry.h, the functions conductivity()
 * and reaction(), and these constants:
 *   ON_SIDES        it is a Robin term, whose reaction is α and which has no diffusion
 *   REACTS          the reaction is not zero
 *   NEEDS_POSITION  a coefficient is computed from the position
 *   SCALES_LENGTHS  the Jacobian is to be multiplied by the function inverse_length() */

#define JACOBIAN_ENTRIES ((DIMENSION - ON_SIDES) * AXES)
#define FACTORS (DIMENSION * (DIMENSION + 1) / 2)

/* Where entry (r, s) of a symmetric matrix is, among the rows of its lower triangle. */
static inline int packed(int r, int s)
{
    return r > s ? r * (r + 1) / 2 + s : s * (s + 1) / 2 + r;
}

/* In: Jacobian, weight, and position if that is needed.
 * Out: κ w J ∇ξ_r·∇ξ_s on cells, then c w J if it reacts. */
ELSTAR_QFUNCTION(poisson_factors)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    for (int i = 0; i < n; i++) {
#if NEEDS_POSITION
        const point at = point_at(in[2], n, i);
#else
        const point at = {0, 0, 0, 0};
#endif
#if SCALES_LENGTHS
        elstar_scalar jacobian[JACOBIAN_ENTRIES];
        for (int k = 0; k < JACOBIAN_ENTRIES; k++)
            jacobian[k] = in[0][i + n * k] * inverse_length(context);
        const int stride = 1, first = 0;
#else
        const elstar_scalar *jacobian = in[0];
        const int stride = n, first = i;
#endif
#if ON_SIDES
        out[0][i] = reaction(context, at) * in[1][i] * side_measure(jacobian, stride, first);
#else
        elstar_scalar cofactors[DIMENSION][AXES];
        const elstar_scalar determinant = cell_cofactors(jacobian, stride, first, cofactors);
        const elstar_scalar scale = conductivity(context, at) * in[1][i] / determinant;
        for (int r = 0; r < DIMENSION; r++)
            for (int s = 0; s < DIMENSION; s++)
                if (s <= r)
                    out[0][i + n * packed(r, s)] = scale * dot(cofactors[r], cofactors[s]);
#if REACTS
        out[0][i + n * FACTORS] = reaction(context, at) * in[1][i] * determinant;
#endif
#endif
    }
    return 0;
}

/* In: the factors, ∇u on cells, and u if it reacts. Out: the same of the test function. */
ELSTAR_QFUNCTION(poisson_apply)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    for (int i = 0; i < n; i++) {
#if ON_SIDES
        out[0][i] = in[0][i] * in[1][i];
#else
        for (int r = 0; r < DIMENSION; r++) {
            elstar_scalar flux = in[0][i + n * packed(r, 0)] * in[1][i];
            for (int s = 1; s < DIMENSION; s++)
                flux += in[0][i + n * packed(r, s)] * in[1][i + n * s];
            out[0][i + n * r] = flux;
        }
#if REACTS
        out[1][i] = in[0][i + n * FACTORS] * in[2][i];
#endif
#endif
    }
    return 0;
}
