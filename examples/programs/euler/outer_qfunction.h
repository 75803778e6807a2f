/* The gas beyond the boundary, by which the library sizes a step and checks the boundary's values.
 * Before it comes boundary_qfunctions.h. */

/* Whether a wall's temperature is positive, and it moves along itself. Rounding errors in a
 * velocity that vanishes have no direction, so they count against the speed of sound. */
static inline bool wall_is_valid(const void *context, const side_point *side)
{
    real v[DIMENSION];
    side_velocity(context, side, v);
    const real through = dot(v, side->normal), slant = given_wall_slant(context);
    const real noise = REAL(1e-10) * squared_sound_speed(given_law(context), &side->inside);
    return (through * through <=
            (slant * slant * dot(v, v) + noise) * dot(side->normal, side->normal)) &
           (!side_is(side, BOUNDARY_ISOTHERMAL) |
            (side_value(context, side, GIVEN_TEMPERATURE) > 0));
}

/* Nothing enters faster than the inner waves where the gas leaves faster than sound, or expands to
 * an outlet's pressure. */
static inline bool lets_waves_in(const void *context, const side_point *side)
{
    const real sound = MATH(sqrt, squared_sound_speed(given_law(context), &side->inside) *
                                      dot(side->normal, side->normal));
    const real p = side_value(context, side, GIVEN_PRESSURE);
    const bool expands = side_is(side, BOUNDARY_PRESSURE) & (p > 0) & (p < side->inside.p);
    return side_is(side, BOUNDARY_STATE) | ((side->kind > REAL(BOUNDARY_STATE)) &
                                            (dot(side->inside.v, side->normal) < sound) & !expands);
}

ELSTAR_QFUNCTION(outer_state)(void *context, int n, const real *const *in, real *const *out)
{
    for (int i = 0; i < n; i++) {
        const side_point side = side_point_load(context, n, in, i);
        const bool is_valid = (side.kind >= REAL(BOUNDARY_STATE)) | wall_is_valid(context, &side);
        const conserved inner =
            conserved_of(given_law(context), is_valid ? side.inside.rho : REAL(NAN), side.inside.v,
                         side.inside.p);
        conserved_store(
            conserved_select(lets_waves_in(context, &side), gas_beyond(context, &side), inner),
            out[0], n, i);
    }
    return 0;
}
