/* The qfunctions of linear elasticity. Before them comes common/geometry.h. For a force there are
 * then ON_SIDES and force_x() … force_z(). For the material there is BY_CELL, and if that is 0,
 * Lamé's constants lambda() and mu(). With SCALES_LENGTHS, the stiffness takes the Jacobian times
 * inverse_length(). */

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
        out[0][i + n] = measure * force_y(context, at);
#if DIMENSION == 3
        out[0][i + 2 * n] = measure * force_z(context, at);
#endif
    }
    return 0;
}

#elif !defined(BY_CELL)

/* In: Jacobian, weight. Out: wJ. */
ELSTAR_QFUNCTION(elastic_measure)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    for (int i = 0; i < n; i++) {
        elstar_scalar cofactors[DIMENSION][DIMENSION];
        out[0][i] = in[1][i] * cell_cofactors(in[0], n, i, cofactors);
    }
    return 0;
}

#else

typedef elstar_scalar matrix[DIMENSION][DIMENSION];

typedef struct material {
    elstar_scalar lambda, mu;
} material;

/* With BY_CELL the constants are this input, the qfunction's last. */
static inline material material_at(const void *context, const elstar_scalar *const *in, int input,
                                   int n, int i)
{
#if BY_CELL
    const material own = {in[input][i], in[input][i + n]};
#else
    const material own = {lambda(context), mu(context)};
#endif
    return own;
}

/* The stress for ∇u = Σ_r ∂u/∂ξ_r ⊗ metric[r]. Returns λ ∇·u, which in plane strain is σ_zz. */
static inline elstar_scalar find_stress(material own, const elstar_scalar *derivatives, int n,
                                        int i, matrix metric, matrix stress)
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
            stress[c][axis] = own.mu * (gradient[c][axis] + gradient[axis][c]);
        stress[c][c] += own.lambda * divergence;
    }
    return own.lambda * divergence;
}

/* In: Jacobian, weight. Out: √(wJ) ∇ξ_r, which serves both u and the test function. */
ELSTAR_QFUNCTION(elastic_factors)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    for (int i = 0; i < n; i++) {
        elstar_scalar jacobian[DIMENSION * DIMENSION];
        for (int k = 0; k < DIMENSION * DIMENSION; k++)
            jacobian[k] = in[0][i + n * k] * (SCALES_LENGTHS ? inverse_length(context) : 1);
        matrix cofactors;
        const elstar_scalar scale = sqrt(in[1][i] / cell_cofactors(jacobian, 1, 0, cofactors));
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
        find_stress(material_at(context, in, 2, n, i), in[1], n, i, factors, stress);
        for (int r = 0; r < DIMENSION; r++)
            for (int c = 0; c < DIMENSION; c++)
                out[0][i + n * (r * DIMENSION + c)] = dot(stress[c], factors[r]);
    }
    return 0;
}

/* In: Jacobian, weight, u's derivatives. Out: wJ σ:ε / 2. The strain is the stress of a material
 * with λ = 0 and μ = 1/2. */
ELSTAR_QFUNCTION(elastic_energy)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    for (int i = 0; i < n; i++) {
        const material own = material_at(context, in, 3, n, i), halves = {0, 0.5};
        matrix cofactors, strain;
        const elstar_scalar determinant = cell_cofactors(in[0], n, i, cofactors);
        find_stress(halves, in[2], n, i, cofactors, strain);
        elstar_scalar trace = 0, squares = 0;
        for (int c = 0; c < DIMENSION; c++) {
            trace += strain[c][c];
            squares += dot(strain[c], strain[c]);
        }
        out[0][i] = in[1][i] * (own.lambda / 2 * trace * trace + own.mu * squares) / determinant;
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
        const elstar_scalar across =
            find_stress(material_at(context, in, 3, n, i), in[2], n, i, cofactors, stress);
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
