/* The viscous terms of the Navier-Stokes equations. Before it comes boundary_qfunctions.h. φ is
 * (v, T), or with ENTROPY_GRADIENTS (v / T, -1 / T). given_conduction() is κ / μ. */

static inline real viscosity_at(const void *context, real temperature)
{
    const point at = {0, 0, 0, temperature};
    return given_viscosity(context, at);
}

/* With the reciprocal that the velocity has already needed. */
static inline real temperature_of(const gas *q)
{
    return q->p * (1 / q->rho);
}

static inline void gradient_variables_store(const real *v, real temperature, real *values, int n,
                                            int i)
{
    const real scale = ENTROPY_GRADIENTS ? 1 / temperature : 1;
    for (int axis = 0; axis < DIMENSION; axis++)
        values[i + n * axis] = scale * v[axis];
    values[i + n * DIMENSION] = ENTROPY_GRADIENTS ? -scale : temperature;
}

ELSTAR_QFUNCTION(gradient_variables)(void *context, int n, const real *const *in, real *const *out)
{
    for (int i = 0; i < n; i++) {
        const gas q = gas_load(given_law(context), in[0], n, i);
        gradient_variables_store(q.v, temperature_of(&q), out[0], n, i);
    }
    return 0;
}

ELSTAR_QFUNCTION(viscous_flux)(void *context, int n, const real *const *in, real *const *out)
{
    for (int i = 0; i < n; i++) {
        const gas q = gas_load(given_law(context), in[0], n, i);
        const real t = temperature_of(&q), mu = viscosity_at(context, t);
        real dv[DIMENSION][DIMENSION], dt[DIMENSION], divergence = 0; /* by axis, and component */
        for (int axis = 0; axis < DIMENSION; axis++) {
            const real *slopes = in[1] + i + n * axis * (DIMENSION + 1),
                       last = slopes[n * DIMENSION];
            for (int k = 0; k < DIMENSION; k++)
                dv[axis][k] =
                    ENTROPY_GRADIENTS ? t * (slopes[n * k] + q.v[k] * last) : slopes[n * k];
            dt[axis] = ENTROPY_GRADIENTS ? t * t * last : last;
            divergence += dv[axis][axis];
        }
        for (int axis = 0; axis < DIMENSION; axis++) {
            conserved flux;
            flux.mass = 0;
            for (int k = 0; k < DIMENSION; k++)
                flux.momentum[k] =
                    mu * (dv[axis][k] + dv[k][axis] - (k == axis ? REAL(2.0 / 3) * divergence : 0));
            flux.energy = dot(flux.momentum, q.v) + mu * given_conduction(context) * dt[axis];
            conserved_store(flux, out[0] + n * axis * (DIMENSION + 2), n, i);
        }
    }
    return 0;
}

/* The larger of that of momentum and that of heat. Waves in the open have at most 4/3 μ / ρ for the
 * first, but a pure strain beside an end without stress has 2 μ / ρ. */
ELSTAR_QFUNCTION(diffusivity)(void *context, int n, const real *const *in, real *const *out)
{
    const gas_law law = given_law(context);
    const real factor = larger(2, (law.gamma - 1) * given_conduction(context));
    for (int i = 0; i < n; i++) {
        const gas q = gas_load(law, in[0], n, i);
        out[0][i] = factor * viscosity_at(context, temperature_of(&q)) * (1 / q.rho);
    }
    return 0;
}

/* What a side does not prescribe is the inner value. */
ELSTAR_QFUNCTION(boundary_values)(void *context, int n, const real *const *in, real *const *out)
{
    for (int i = 0; i < n; i++) {
        const side_point side = side_point_load(context, n, in, i);
        const gas formula = gas_from_conserved(given_law(context), given_state(context, side.at));
        const bool is_far = side_is(&side, BOUNDARY_FAR_FIELD),
                   is_state = side_is(&side, BOUNDARY_STATE);
        const bool is_isothermal = side_is(&side, BOUNDARY_ISOTHERMAL);
        const bool has_velocity = is_far | is_isothermal | side_is(&side, BOUNDARY_NO_SLIP);
        const real through = side_is(&side, BOUNDARY_WALL)
                                 ? dot(side.inside.v, side.normal) / dot(side.normal, side.normal)
                                 : 0;
        real v[DIMENSION];
        side_velocity(context, &side, v);
        for (int axis = 0; axis < DIMENSION; axis++)
            v[axis] = has_velocity ? v[axis]
                      : is_state   ? formula.v[axis]
                                   : side.inside.v[axis] - through * side.normal[axis];
        const real of_wall = side_value(context, &side, GIVEN_TEMPERATURE);
        const real far =
            side_value(context, &side, GIVEN_PRESSURE) / side_value(context, &side, GIVEN_DENSITY);
        gradient_variables_store(v,
                                 is_isothermal ? of_wall
                                 : is_far      ? far
                                 : is_state    ? temperature_of(&formula)
                                               : temperature_of(&side.inside),
                                 out[0], n, i);
    }
    return 0;
}

/* Where a value is prescribed, its flux is the inner one, and elsewhere its flux is prescribed. Any
 * other pairing could feed energy into the errors. So a slip wall, which prescribes the normal
 * velocity, keeps the normal stress. */
ELSTAR_QFUNCTION(viscous_boundary_flux)
(void *context, int n, const real *const *in, real *const *out)
{
    for (int i = 0; i < n; i++) {
        const side_point side = side_point_load(context, n, in, i);
        const conserved inner = conserved_load(in[5], n, i);
        const bool is_given = side_is(&side, BOUNDARY_ISOTHERMAL) | side_is(&side, BOUNDARY_STATE) |
                              side_is(&side, BOUNDARY_FAR_FIELD);
        const bool sticks = side_is(&side, BOUNDARY_NO_SLIP);
        const real push = side_is(&side, BOUNDARY_WALL)
                              ? dot(inner.momentum, side.normal) / dot(side.normal, side.normal)
                              : 0;
        real v[DIMENSION];
        side_velocity(context, &side, v);
        conserved flux;
        flux.mass = 0;
        for (int axis = 0; axis < DIMENSION; axis++)
            flux.momentum[axis] = sticks ? inner.momentum[axis] : push * side.normal[axis];
        flux.energy = sticks ? dot(v, inner.momentum) : 0;
        conserved_store(conserved_select(is_given, inner, flux), out[0], n, i);
    }
    return 0;
}
