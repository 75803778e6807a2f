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

/* (u, w J) → each node's part of the integrals of integrals.h, one output for each */
ELSTAR_QFUNCTION(integrands)(void *context, int n, const real *const *in, real *const *out)
{
    const gas_law law = given_law(context);
    for (int i = 0; i < n; i++) {
        const gas q = gas_from_conserved(law, conserved_load(in[0], n, i));
        const real weight = in[1][i];
        for (int k = 0; k < DIMENSION + 2; k++)
            out[k][i] = weight * in[0][i + n * k];
        out[DIMENSION + 2][i] = weight * q.rho * dot(q.v, q.v) / 2;
        out[DIMENSION + 3][i] = -weight * q.rho * specific_entropy(law, &q) * law.heat_capacity;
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

/* (u, its derivatives on the reference cell, Ja, 1 / J, w J) → each node's part of ∫ ρ |∇ × v|² / 2
 */
ELSTAR_QFUNCTION(enstrophy)(void *context, int n, const real *const *in, real *const *out)
{
    (void)context;
    for (int i = 0; i < n; i++) {
        const conserved u = conserved_load(in[0], n, i);
        const real volume = 1 / u.mass;
        real slopes[DIMENSION][DIMENSION] = {{0}}, squares = 0; /* ρ ∇v, by axis and component */
        for (int r = 0; r < DIMENSION; r++) {
            const conserved along = conserved_load(in[1] + n * r * (DIMENSION + 2), n, i);
            for (int axis = 0; axis < DIMENSION; axis++)
                for (int k = 0; k < DIMENSION; k++)
                    slopes[axis][k] += in[3][i] * in[2][i + n * (r * DIMENSION + axis)] *
                                       (along.momentum[k] - volume * u.momentum[k] * along.mass);
        }
        for (int axis = 0; axis < DIMENSION; axis++)
            for (int k = 0; k < axis; k++)
                squares +=
                    (slopes[axis][k] - slopes[k][axis]) * (slopes[axis][k] - slopes[k][axis]);
        out[0][i] = in[4][i] * volume * squares / 2;
    }
    return 0;
}
