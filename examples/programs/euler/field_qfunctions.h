/* What the program evaluates at the nodes between time steps. */

/* (x) → u at t = 0 */
ELSTAR_QFUNCTION(initial_state)(void *context, int n, const real *const *in, real *const *out)
{
    for (int i = 0; i < n; i++)
        conserved_store(given_state(context, point_at(in[0], n, i)), out[0], n, i);
    return 0;
}

/* (u) → v, p. The solver has found p positive, but it may have rounded otherwise. */
ELSTAR_QFUNCTION(primitives)(void *context, int n, const real *const *in, real *const *out)
{
    const gas_law law = given_law(context);
    for (int i = 0; i < n; i++) {
        const gas q = gas_from_conserved(law, conserved_load(in[0], n, i));
        for (int axis = 0; axis < DIMENSION; axis++)
            out[0][i + n * axis] = q.v[axis];
        out[0][i + n * DIMENSION] = larger(q.p, 0);
    }
    return 0;
}

/* ρ |∇ × v|² / 2, from the gradient of the conserved variables. */
static inline real enstrophy_at(const gas *q, const real *gradient, int n, int i)
{
    real slopes[DIMENSION][DIMENSION], squares = 0; /* ρ ∇v, by axis and component */
    for (int axis = 0; axis < DIMENSION; axis++) {
        const conserved along = conserved_load(gradient + n * axis * (DIMENSION + 2), n, i);
        for (int k = 0; k < DIMENSION; k++)
            slopes[axis][k] = along.momentum[k] - q->v[k] * along.mass;
    }
    for (int axis = 0; axis < DIMENSION; axis++)
        for (int k = 0; k < axis; k++)
            squares += (slopes[axis][k] - slopes[k][axis]) * (slopes[axis][k] - slopes[k][axis]);
    return squares * (1 / q->rho) / 2;
}

/* (u, ∇u) → the densities of the members of integrals.h, in their order */
ELSTAR_QFUNCTION(integrands)(void *context, int n, const real *const *in, real *const *out)
{
    const gas_law law = given_law(context);
    for (int i = 0; i < n; i++) {
        const conserved u = conserved_load(in[0], n, i);
        const gas q = gas_from_conserved(law, u);
        conserved_store(u, out[0], n, i);
        out[0][i + n * (DIMENSION + 2)] = q.rho * dot(q.v, q.v) / 2;
        out[0][i + n * (DIMENSION + 3)] = -q.rho * specific_entropy(law, &q) * law.heat_capacity;
        out[0][i + n * (DIMENSION + 4)] = enstrophy_at(&q, in[1], n, i);
        out[0][i + n * (DIMENSION + 5)] = 1;
    }
    return 0;
}

/* (u, du/dt, w J) → each node's part of the entropy's rate: the entropy variables times du/dt */
ELSTAR_QFUNCTION(entropy_rate)(void *context, int n, const real *const *in, real *const *out)
{
    const gas_law law = given_law(context);
    for (int i = 0; i < n; i++) {
        const gas q = gas_from_conserved(law, conserved_load(in[0], n, i));
        const conserved rate = conserved_load(in[1], n, i);
        const real heating = rate.energy - dot(q.v, rate.momentum) + dot(q.v, q.v) / 2 * rate.mass;
        const real carried = (law.gamma - specific_entropy(law, &q)) * law.heat_capacity;
        out[0][i] = in[2][i] * (carried * rate.mass - q.beta * heating);
    }
    return 0;
}
