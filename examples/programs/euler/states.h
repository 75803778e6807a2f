/* The named states, for kernels and for the host. Before it come names.h and gas.h. The host
 * compiles it with a DIMENSION of 3, whatever the mesh has. */
#ifndef EULER_STATES_H
#define EULER_STATES_H

#define PI REAL(3.14159265358979323846)

typedef struct setting {
    gas_law law;
    int dimension;
    real period_x, period_y; /* of a periodic box, or 0 */
    real sod_pressure;       /* between the tube's rarefaction and its shock */
} setting;

static inline conserved from_primitive(gas_law law, real rho, real vx, real vy, real vz, real p)
{
    const real v[3] = {vx, vy, vz};
    return conserved_of(law, rho, v, p);
}

static inline real radius(point at)
{
    return MATH(sqrt, at.x * at.x + at.y * at.y + at.z * at.z);
}

static inline conserved blast(setting given, point at)
{
    const real r = radius(at);
    const bool outside = r > REAL(0.5);
    const real speed = outside ? 0 : REAL(0.1882);
    const real x = r > 0 ? at.x / r : REAL(given.dimension == 2);
    const real y = r > 0 ? at.y / r : 0;
    const real z = r > 0 ? at.z / r : REAL(given.dimension == 3);
    return from_primitive(given.law, outside ? 1 : REAL(1.1691), speed * x, speed * y, speed * z,
                          outside ? 1 : REAL(1.245));
}

/* The manufactured wave, `shift` half periods on. Its cosine is taken this way, since a sine and a
 * cosine of one argument become a call that does not vectorise. */
static inline real manufactured_wave(point at, real shift)
{
    return REAL(0.1) * MATH(sin, PI * (at.x + at.y + at.z - at.t + shift));
}

static inline conserved manufactured(setting given, point at)
{
    const real g = 2 + manufactured_wave(at, 0);
    conserved u;
    u.mass = g;
    for (int axis = 0; axis < DIMENSION; axis++)
        u.momentum[axis] = axis < given.dimension ? g : 0;
    u.energy = g * g;
    return u;
}

static inline conserved manufactured_source(gas_law law, point at)
{
    const real d = DIMENSION;
    const real g = 2 + manufactured_wave(at, 0), slope = PI * manufactured_wave(at, REAL(0.5));
    const real q = (2 * g - d / 2) * (law.gamma - 1);
    conserved s;
    s.mass = slope * (d - 1);
    for (int axis = 0; axis < DIMENSION; axis++)
        s.momentum[axis] = slope * (d - 1 + q);
    s.energy = slope * (2 * (d - 1) * g + d * q);
    return s;
}

/* A field of the viscous manufactured solution, with its derivatives. */
typedef struct smooth_field {
    real value, rate, gradient[3], hessian[3][3];
} smooth_field;

/* Sets a value and its first two derivatives: of sin π(x + shift). */
static inline void sine_factor(real x, real shift, real factor[3])
{
    factor[0] = MATH(sin, PI * (x + shift));
    factor[1] = PI * MATH(sin, PI * (x + shift + REAL(0.5)));
    factor[2] = -PI * PI * factor[0];
}

/* sin πx · Y(y) · sin πz · cos πt, from Y and its derivatives. In 2-D it has no factor in z. */
static inline smooth_field separated_field(int dimension, point at, const real y[3])
{
    real x[3], z[3] = {1, 0, 0}, t[3];
    sine_factor(at.x, 0, x);
    sine_factor(at.t, REAL(0.5), t);
    if (dimension == 3)
        sine_factor(at.z, 0, z);
    const smooth_field field = {
        x[0] * y[0] * z[0] * t[0],
        x[0] * y[0] * z[0] * t[1],
        {x[1] * y[0] * z[0] * t[0], x[0] * y[1] * z[0] * t[0], x[0] * y[0] * z[1] * t[0]},
        {{x[2] * y[0] * z[0] * t[0], x[1] * y[1] * z[0] * t[0], x[1] * y[0] * z[1] * t[0]},
         {x[1] * y[1] * z[0] * t[0], x[0] * y[2] * z[0] * t[0], x[0] * y[1] * z[1] * t[0]},
         {x[1] * y[0] * z[1] * t[0], x[0] * y[1] * z[1] * t[0], x[0] * y[0] * z[2] * t[0]}}};
    return field;
}

/* It is also the temperature. */
static inline smooth_field viscous_density(int dimension, point at)
{
    real y[3];
    sine_factor(at.y, REAL(0.5), y);
    const real half[3] = {y[0] / 2, y[1] / 2, y[2] / 2};
    smooth_field rho = separated_field(dimension, at, half);
    rho.value += 2;
    return rho;
}

/* Of each component. */
static inline smooth_field viscous_velocity(int dimension, point at)
{
    const real a = MATH(log, at.y + 2), slope = 1 / (at.y + 2), e = MATH(exp, (1 - at.y) / 2);
    const real y[3] = {a * (1 - e), slope * (1 - e) + a * e / 2,
                       slope * (e - slope * (1 - e)) - a * e / 4};
    return separated_field(dimension, at, y);
}

static inline conserved viscous_manufactured(setting given, point at)
{
    const real rho = viscous_density(given.dimension, at).value;
    const real v = viscous_velocity(given.dimension, at).value;
    return from_primitive(given.law, rho, v, v, given.dimension == 3 ? v : 0, rho * rho);
}

/* As all components of the velocity are v, a divergence is a sum of derivatives, `along`. */
static inline conserved viscous_manufactured_source(gas_law law, real viscosity, real conductivity,
                                                    point at)
{
    const smooth_field density = viscous_density(DIMENSION, at);
    const smooth_field velocity = viscous_velocity(DIMENSION, at);
    const real d = DIMENSION, rho = density.value, v = velocity.value;
    real rho_along = 0, v_along = 0, rho_laplacian = 0, v_laplacian = 0;
    for (int axis = 0; axis < DIMENSION; axis++) {
        rho_along += density.gradient[axis];
        v_along += velocity.gradient[axis];
        rho_laplacian += density.hessian[axis][axis];
        v_laplacian += velocity.hessian[axis][axis];
    }
    const real rho_change = density.rate + v * rho_along, v_change = velocity.rate + v * v_along;
    const real heating =
        viscosity * (d * dot(velocity.gradient, velocity.gradient) + v_along * v_along / 3);
    conserved s;
    s.mass = rho_change + rho * v_along;
    s.energy = law.heat_capacity * rho * (2 * rho_change + law.gamma * rho * v_along) -
               d * v * v / 2 * s.mass - heating - conductivity * rho_laplacian;
    for (int axis = 0; axis < DIMENSION; axis++) {
        const real *row = velocity.hessian[axis];
        s.momentum[axis] = v * s.mass + rho * v_change + 2 * rho * density.gradient[axis] -
                           viscosity * (v_laplacian + (row[0] + row[1] + row[2]) / 3);
        s.energy += v * s.momentum[axis];
    }
    return s;
}

static inline conserved taylor_green(setting given, point at)
{
    const real cx = MATH(cos, at.x), cy = MATH(cos, at.y), cz = MATH(cos, at.z);
    const real c2x = 2 * cx * cx - 1, c2y = 2 * cy * cy - 1, c2z = 2 * cz * cz - 1;
    return from_primitive(given.law, 1, MATH(sin, at.x) * cy * cz, -cx * MATH(sin, at.y) * cz, 0,
                          100 / given.law.gamma + (c2x + c2y) * (c2z + 2) / 16);
}

static inline conserved density_wave(setting given, point at)
{
    const real rho = 1 + REAL(0.98) * MATH(sin, 2 * PI * (at.x + at.y - REAL(0.3) * at.t));
    return from_primitive(given.law, rho, REAL(0.1), REAL(0.2), 0, 20);
}

static inline conserved constant_flow(setting given)
{
    conserved u = from_primitive(given.law, 1, REAL(0.1), REAL(-0.2),
                                 given.dimension == 3 ? REAL(0.7) : 0, 0);
    u.energy = 10;
    return u;
}

static inline real nearest_image(real x, real period)
{
    return period > 0 ? x - period * MATH(floor, x / period + REAL(0.5)) : x;
}

/* Isentropic, of strength 5, and carried from the origin by the flow (1, 1). */
static inline conserved vortex(setting given, point at)
{
    const gas_law law = given.law;
    const real x = nearest_image(at.x - at.t, given.period_x);
    const real y = nearest_image(at.y - at.t, given.period_y);
    const real swirl = 5 / (2 * PI) * MATH(exp, (1 - x * x - y * y) / 2);
    const real temperature = 1 - swirl * swirl / (2 * law.gamma * law.heat_capacity);
    const real rho = power(temperature, law.heat_capacity);
    return from_primitive(law, rho, 1 - swirl * y, 1 + swirl * x, 0, rho * temperature);
}

#define SOD_RIGHT_DENSITY REAL(0.125)
#define SOD_RIGHT_PRESSURE REAL(0.1)

/* The velocity behind the rarefaction of Sod's tube, if the pressure there is p. */
static inline real sod_rarefaction_velocity(gas_law law, real p)
{
    const real sound_ratio = power(p, 1 / (2 * law.gamma * law.heat_capacity));
    return 2 * law.heat_capacity * MATH(sqrt, law.gamma) * (1 - sound_ratio);
}

/* The mass that crosses its shock, likewise. */
static inline real sod_shock_mass_flux(gas_law law, real p)
{
    return MATH(sqrt, SOD_RIGHT_DENSITY / 2 *
                          ((law.gamma + 1) * p + (law.gamma - 1) * SOD_RIGHT_PRESSURE));
}

/* The exact solution for a tube without ends, whose membrane is at x = 1/2. */
static inline conserved sod(setting given, point at)
{
    const gas_law law = given.law;
    const real x = at.x - REAL(0.5), sound = MATH(sqrt, law.gamma);
    const real contact = sod_rarefaction_velocity(law, given.sod_pressure);
    const real mass_flux = sod_shock_mass_flux(law, given.sod_pressure);
    const real shock = mass_flux / SOD_RIGHT_DENSITY;
    if (x >= shock * at.t)
        return from_primitive(law, SOD_RIGHT_DENSITY, 0, 0, 0, SOD_RIGHT_PRESSURE);
    if (x >= contact * at.t)
        return from_primitive(law, mass_flux / (shock - contact), contact, 0, 0,
                              given.sod_pressure);
    const real v =
        x <= -sound * at.t ? 0 : smaller(2 / (law.gamma + 1) * (sound + x / at.t), contact);
    const real sound_ratio = 1 - (law.gamma - 1) / 2 * v / sound;
    const real rho = power(sound_ratio, 2 * law.heat_capacity);
    return from_primitive(law, rho, v, 0, 0, rho * sound_ratio * sound_ratio);
}

/* One unit of energy around the origin, in a cold gas at rest. It is spread as a Gaussian, since
 * the first step from a jump of that size needs the positivity limiter. */
static inline conserved sedov(setting given, point at)
{
    const real spread = 2 * REAL(0.15 * 0.15), r = radius(at);
    const real volume = power(PI * spread, REAL(given.dimension) / 2);
    const real energy = MATH(exp, -r * r / spread) / volume;
    return from_primitive(given.law, 1, 0, 0, 0, REAL(1e-5) + (given.law.gamma - 1) * energy);
}

static inline conserved named_state(int name, setting given, point at)
{
    switch (name) {
    case STATE_BLAST:
        return blast(given, at);
    case STATE_MANUFACTURED:
        return manufactured(given, at);
    case STATE_VISCOUS_MANUFACTURED:
        return viscous_manufactured(given, at);
    case STATE_TAYLOR_GREEN:
        return taylor_green(given, at);
    case STATE_DENSITY_WAVE:
        return density_wave(given, at);
    case STATE_VORTEX:
        return vortex(given, at);
    case STATE_SOD:
        return sod(given, at);
    case STATE_SEDOV:
        return sedov(given, at);
    default:
        return constant_flow(given);
    }
}

#endif
