/* The Euler equations as an elstar_law. physics.c defines VOLUME_FLUX and SURFACE_FLUX, and the
 * KEEPS_… that say what those fluxes need beside ρ, v and p. SOURCE is the state whose source is
 * added. */

/* The values that `prepare` keeps for each node. */
enum {
    KEPT_DENSITY,
    KEPT_VELOCITY,
    KEPT_PRESSURE = KEPT_VELOCITY + DIMENSION,
    KEPT_LOGARITHMS,
    KEPT_BETA = KEPT_LOGARITHMS + 2 * KEEPS_LOGARITHMS,
    KEPT_ENERGY = KEPT_BETA + KEEPS_BETA
};

static inline void gas_store(const gas *q, real *values, int n, int i)
{
    values[i + n * KEPT_DENSITY] = q->rho;
    for (int axis = 0; axis < DIMENSION; axis++)
        values[i + n * (KEPT_VELOCITY + axis)] = q->v[axis];
    values[i + n * KEPT_PRESSURE] = q->p;
    if (KEEPS_LOGARITHMS) {
        values[i + n * KEPT_LOGARITHMS] = q->log_rho;
        values[i + n * (KEPT_LOGARITHMS + 1)] = q->log_beta;
    }
    if (KEEPS_BETA)
        values[i + n * KEPT_BETA] = q->beta;
    if (KEEPS_ENERGY)
        values[i + n * KEPT_ENERGY] = q->specific_energy;
}

static inline gas gas_load(gas_law law, const real *values, int n, int i)
{
    gas q;
    q.rho = values[i + n * KEPT_DENSITY];
    for (int axis = 0; axis < DIMENSION; axis++)
        q.v[axis] = values[i + n * (KEPT_VELOCITY + axis)];
    q.p = values[i + n * KEPT_PRESSURE];
    q.log_rho = KEEPS_LOGARITHMS ? values[i + n * KEPT_LOGARITHMS] : 0;
    q.log_beta = KEEPS_LOGARITHMS ? values[i + n * (KEPT_LOGARITHMS + 1)] : 0;
    q.beta = KEEPS_BETA ? values[i + n * KEPT_BETA] : 0;
    q.specific_energy = KEEPS_ENERGY ? values[i + n * KEPT_ENERGY] : 0;
    q.energy = KEEPS_ENERGY ? q.rho * q.specific_energy
                            : law.heat_capacity * q.p + q.rho / 2 * dot(q.v, q.v);
    return q;
}

static inline void direction_load(const real *values, int n, int i, real direction[DIMENSION])
{
    for (int axis = 0; axis < DIMENSION; axis++)
        direction[axis] = values[i + n * axis];
}

ELSTAR_QFUNCTION(prepare)(void *context, int n, const real *const *in, real *const *out)
{
    const gas_law law = given_law(context);
    for (int i = 0; i < n; i++) {
        const gas q = gas_from_conserved(law, conserved_load(in[0], n, i));
        gas_store(&q, out[0], n, i);
    }
    return 0;
}

static inline int flux_of_pairs(int name, void *context, int n, const real *const *in,
                                real *const *out)
{
    const gas_law law = given_law(context);
    for (int i = 0; i < n; i++) {
        const gas left = gas_load(law, in[0], n, i), right = gas_load(law, in[1], n, i);
        real direction[DIMENSION];
        direction_load(in[2], n, i, direction);
        conserved_store(two_point_flux(name, law, &left, &right, direction), out[0], n, i);
    }
    return 0;
}

ELSTAR_QFUNCTION(volume_flux)(void *context, int n, const real *const *in, real *const *out)
{
    return flux_of_pairs(VOLUME_FLUX, context, n, in, out);
}

ELSTAR_QFUNCTION(surface_flux)(void *context, int n, const real *const *in, real *const *out)
{
    return flux_of_pairs(SURFACE_FLUX, context, n, in, out);
}

ELSTAR_QFUNCTION(source)(void *context, int n, const real *const *in, real *const *out)
{
    const gas_law law = given_law(context);
    for (int i = 0; i < n; i++) {
        point at = point_at(in[1], n, i);
        at.t = in[2][i];
        conserved s = {0, {0}, 0};
        if (SOURCE == STATE_MANUFACTURED)
            s = manufactured_source(law, at);
#if HAS_VISCOSITY
        if (SOURCE == STATE_VISCOUS_MANUFACTURED)
            s = viscous_manufactured_source(
                law, given_viscosity(context, at),
                given_viscosity(context, at) * given_conduction(context), at);
#endif
#if HAS_GRAVITY
        const gas q = gas_load(law, in[0], n, i);
        for (int axis = 0; axis < DIMENSION; axis++) {
            s.momentum[axis] += q.rho * given_gravity(context, axis);
            s.energy += q.rho * given_gravity(context, axis) * q.v[axis];
        }
#endif
        conserved_store(s, out[0], n, i);
    }
    return 0;
}

ELSTAR_QFUNCTION(wave_speed)(void *context, int n, const real *const *in, real *const *out)
{
    const gas_law law = given_law(context);
    for (int i = 0; i < n; i++) {
        const gas q = gas_load(law, in[0], n, i);
        real direction[DIMENSION];
        direction_load(in[1], n, i, direction);
        out[0][i] = MATH(fabs, dot(q.v, direction)) +
                    MATH(sqrt, squared_sound_speed(law, &q) * dot(direction, direction));
    }
    return 0;
}

ELSTAR_QFUNCTION(sensor)(void *context, int n, const real *const *in, real *const *out)
{
    for (int i = 0; i < n; i++)
        out[0][i] = in[0][i + n * KEPT_DENSITY] * in[0][i + n * KEPT_PRESSURE];
    return 0;
}

ELSTAR_QFUNCTION(positive)(void *context, int n, const real *const *in, real *const *out)
{
    const gas_law law = given_law(context);
    for (int i = 0; i < n; i++) {
        const gas q = gas_from_conserved(law, conserved_load(in[0], n, i));
        out[0][i] = q.rho;
        out[0][i + n] = q.p;
    }
    return 0;
}
