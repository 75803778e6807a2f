/* What the command line gave, as a kernel sees it. physics.c writes the functions of the context,
 * and STATE, before it. */

static inline gas_law given_law(const void *context)
{
    const gas_law law = {given_gamma(context), given_heat_capacity(context)};
    return law;
}

static inline conserved given_state(const void *context, point at)
{
    const gas_law law = given_law(context);
    if (STATE == STATE_EXPRESSIONS)
        return from_primitive(law, given_density(context, at), given_vx(context, at),
                              given_vy(context, at), given_vz(context, at),
                              given_pressure(context, at));
    const setting given = {law, DIMENSION, given_period_x(context), given_period_y(context),
                           given_sod_pressure(context)};
    return named_state(STATE, given, at);
}
