/* The inviscid fluxes through the boundary. Before it come law_qfunctions.h, and from physics.c the
 * boundary's table and formulas. KINDS has a bit for each kind that a side may have. */

#define MAY_BE(kind) (KINDS >> (kind)&1)

/* `group` is a group's number plus 1. */
static inline real given_kind(const void *context, int group)
{
    return given_boundary(context, group * BOUNDARY_ROW);
}

static inline real given_value(const void *context, int group, int number, point at)
{
    real value = BOUNDARY_ROW > 1 ? given_boundary(context, group * BOUNDARY_ROW + 1 + number) : 0;
#define TAKE_FORMULA(g, k)                                                                         \
    if (number == (k)) {                                                                           \
        const real found = given_value_##g##_##k(context, at);                                     \
        value = group == (g) ? found : value;                                                      \
    }
    VARYING_VALUES(TAKE_FORMULA)
    return value;
}

/* Point i of the inputs that all functions of the boundary share. */
typedef struct side_point {
    gas inside;
    real normal[DIMENSION]; /* outward */
    point at;
    int group;
    real kind;
} side_point;

static inline side_point side_point_load(const void *context, int n, const real *const *in, int i)
{
    side_point side;
    side.inside = gas_load(given_law(context), in[0], n, i);
    direction_load(in[1], n, i, side.normal);
    side.at = point_at(in[2], n, i);
    side.at.t = in[3][i];
    side.group = (int)in[4][i] + 1;
    side.kind = given_kind(context, side.group);
    return side;
}

static inline bool side_is(const side_point *side, int kind)
{
    return MAY_BE(kind) && side->kind == REAL(kind);
}

static inline real side_value(const void *context, const side_point *side, int number)
{
    return given_value(context, side->group, number, side->at);
}

static inline void side_velocity(const void *context, const side_point *side, real v[DIMENSION])
{
    for (int axis = 0; axis < DIMENSION; axis++)
        v[axis] = side_value(context, side, GIVEN_VELOCITY + axis);
}

/* The gas beyond an open end. */
static inline conserved gas_beyond(const void *context, const side_point *side)
{
    const gas_law law = given_law(context);
    const real scale = 1 / MATH(sqrt, dot(side->normal, side->normal));
    const real p = side_value(context, side, GIVEN_PRESSURE);
    real unit[DIMENSION], v[DIMENSION];
    for (int axis = 0; axis < DIMENSION; axis++)
        unit[axis] = scale * side->normal[axis];
    side_velocity(context, side, v);
    conserved u = given_state(context, side->at);
    if (MAY_BE(BOUNDARY_PRESSURE))
        u = conserved_select(side_is(side, BOUNDARY_PRESSURE),
                             gas_at_pressure(law, &side->inside, unit, p), u);
    if (MAY_BE(BOUNDARY_TOTAL))
        u = conserved_select(side_is(side, BOUNDARY_TOTAL),
                             gas_from_reservoir(law, &side->inside, unit, p,
                                                side_value(context, side, GIVEN_TEMPERATURE)),
                             u);
    if (MAY_BE(BOUNDARY_FAR_FIELD))
        u = conserved_select(side_is(side, BOUNDARY_FAR_FIELD),
                             conserved_of(law, side_value(context, side, GIVEN_DENSITY), v, p), u);
    return u;
}

/* Sets the flux at the points whose kinds are `first` to `last`, and costs nothing if there are
 * none. */
static inline void add_boundary(int first, int last, const void *context, int n,
                                const real *const *in, real *flux)
{
    bool is_present = false;
    for (int i = 0; i < n; i++) {
        const real kind = given_kind(context, (int)in[4][i] + 1);
        is_present |= (kind >= REAL(first)) & (kind <= REAL(last));
    }
    if (!is_present)
        return;
    const gas_law law = given_law(context);
    for (int i = 0; i < n; i++) {
        const side_point side = side_point_load(context, n, in, i);
        const gas *inside = &side.inside;
        const gas outside =
            gas_from_conserved(law, first == BOUNDARY_STATE ? given_state(context, side.at)
                                                            : gas_beyond(context, &side));
        const conserved own =
            first == BOUNDARY_WALL
                ? transport(inside, inside, side.normal, 0, wall_pressure(law, inside, side.normal))
            : first == BOUNDARY_STATE
                ? two_point_flux(SURFACE_FLUX, law, inside, &outside, side.normal)
                : outflow_flux(law, inside, &outside, side.normal);
        conserved_store(conserved_select((side.kind >= REAL(first)) & (side.kind <= REAL(last)),
                                         own, conserved_load(flux, n, i)),
                        flux, n, i);
    }
}

ELSTAR_QFUNCTION(boundary_flux)(void *context, int n, const real *const *in, real *const *out)
{
    for (int i = 0; i < n * (DIMENSION + 2); i++)
        out[0][i] = 0;
    add_boundary(BOUNDARY_WALL, BOUNDARY_ISOTHERMAL, context, n, in, out[0]);
    add_boundary(BOUNDARY_STATE, BOUNDARY_STATE, context, n, in, out[0]);
    add_boundary(BOUNDARY_OUTFLOW, BOUNDARY_FAR_FIELD, context, n, in, out[0]);
    return 0;
}
