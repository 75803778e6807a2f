/* The qfunctions of linear elasticity. Before them comes common/geometry.h. For a force there are
 * then ON_SIDES, COMPONENTS and force_x() … force_z(), and else Lamé's constants, lambda() and
 * mu(). */

#ifdef ON_SIDES

/* In: Jacobian, weight, position. Out: the load. */
ELSTAR_QFUNCTION(elastic_load)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    for (int i = 0; i < n; i++) {
        const point at = point_at(in[2], n, i);
#if ON_SIDES
        const elstar_scalar measure = in[1][i] * side_measure(in[0], n, i);
#else
        elstar_scalar cofactors[DIMENSION][DIMENSION];
        const elstar_scalar measure = in[1][i] * cell_cofactors(in[0], n, i, cofactors);
#endif
        out[0][i] = measure * force_x(context, at);
#if COMPONENTS > 1
        out[0][i + n] = measure * force_y(context, at);
#endif
#if COMPONENTS > 2
        out[0][i + 2 * n] = measure * force_z(context, at);
#endif
    }
    return 0;
}

#else

typedef elstar_scalar matrix[DIMENSION][DIMENSION];

/* The stress for ∇u = Σ_r ∂u/∂ξ_r ⊗ metric[r]. Returns λ ∇·u, which in plane strain is σ_zz. */
static inline elstar_scalar find_stress(const void *context, const elstar_scalar *derivatives,
                                        int n, int i, matrix metric, matrix stress)
{
    matrix gradient;
    elstar_scalar divergence = 0;
    for (int c = 0; c < DIMENSION; c++) {
        for (int axis = 0; axis < DIMENSION; axis++) {
            gradient[c][axis] = derivatives[i + n * c] * metric[0][axis];
            for (int r = 1; r < DIMENSION; r++)
                gradient[c][axis] += derivatives[i + n * (r * DIMENSION + c)] * metric[r][axis];
        }
        divergence += gradient[c][c];
    }
    for (int c = 0; c < DIMENSION; c++) {
        for (int axis = 0; axis < DIMENSION; axis++)
            stress[c][axis] = mu(context) * (gradient[c][axis] + gradient[axis][c]);
        stress[c][c] += lambda(context) * divergence;
    }
    return lambda(context) * divergence;
}

/* In: Jacobian, weight. Out: √(wJ) ∇ξ_r, which serves both u and the test function. */
ELSTAR_QFUNCTION(elastic_factors)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    for (int i = 0; i < n; i++) {
        matrix cofactors;
        const elstar_scalar scale = sqrt(in[1][i] / cell_cofactors(in[0], n, i, cofactors));
        for (int r = 0; r < DIMENSION; r++)
            for (int axis = 0; axis < DIMENSION; axis++)
                out[0][i + n * (r * DIMENSION + axis)] = scale * cofactors[r][axis];
    }
    return 0;
}

/* In: the factors, and u's derivatives. Out: what multiplies the test function's. */
ELSTAR_QFUNCTION(elastic_apply)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    for (int i = 0; i < n; i++) {
        matrix factors, stress;
        for (int r = 0; r < DIMENSION; r++)
            for (int axis = 0; axis < DIMENSION; axis++)
                factors[r][axis] = in[0][i + n * (r * DIMENSION + axis)];
        find_stress(context, in[1], n, i, factors, stress);
        for (int r = 0; r < DIMENSION; r++)
            for (int c = 0; c < DIMENSION; c++)
                out[0][i + n * (r * DIMENSION + c)] = dot(stress[c], factors[r]);
    }
    return 0;
}

/* In: Jacobian, weight, u's derivatives. Out: wJ times the von Mises stress, and wJ. Nothing is
 * divided by J, which may vanish at a cell's corner. */
ELSTAR_QFUNCTION(elastic_von_mises)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    for (int i = 0; i < n; i++) {
        matrix cofactors, stress;
        const elstar_scalar determinant = cell_cofactors(in[0], n, i, cofactors);
        const elstar_scalar across = find_stress(context, in[2], n, i, cofactors, stress);
        const elstar_scalar normal[3] = {stress[0][0], stress[1][1],
                                         DIMENSION == 3 ? stress[DIMENSION - 1][DIMENSION - 1]
                                                        : across};
        elstar_scalar squares = 0;
        for (int k = 0; k < 3; k++)
            squares += (normal[k] - normal[(k + 1) % 3]) * (normal[k] - normal[(k + 1) % 3]) / 2;
        for (int k = 0; k < DIMENSION * (DIMENSION - 1) / 2; k++)
            squares += 3 * stress[k][(k + 1) % DIMENSION] * stress[k][(k + 1) % DIMENSION];
        out[0][i] = in[1][i] * sqrt(squares);
        out[1][i] = in[1][i] * fabs(determinant);
    }
    return 0;
}

#endif
